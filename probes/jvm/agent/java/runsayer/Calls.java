package java.runsayer;

import java.runsayer.Recording.Call;
import java.util.IdentityHashMap;
import java.util.Map;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * What the method calls whose outermost calls become runs. A token is what {@link #begin} returned.
 * Nothing is ever thrown from here.
 */
public final class Calls {
    /** The token of any other call is 0. */
    static final int OUTERMOST = 1;

    /** The name under which a Kotlin {@code suspend} function passes its continuation. */
    private static final String CONTINUATION = "$completion";

    /** The same for one that only passes it on, and so is never called again to be resumed. */
    private static final String PASSED_ON = "$passedOn";

    private static final long LONGEST_WAIT_MILLIS = 1000;

    /** By the continuation that each was first given; null while it runs. */
    private static final Map<Object, CallRun> SUSPENDED = new IdentityHashMap<>();

    private Calls() {}

    @DontInline
    public static int begin() {
        try {
            ThreadState thread = ThreadState.current();
            endIfConstructionFailed(thread);
            if (thread.pauses == 0 && thread.run == null && thread.served() == null) {
                thread.switchTo(CallPool.take());
                return thread.run == null ? 0 : OUTERMOST;
            }
        } catch (Throwable ignored) {
        }
        return 0;
    }

    @ForceInline
    public static void argument(Object value, String name, int token) {
        if (token != 0) {
            addArgument(value, name);
        }
    }

    /** All arguments have been passed. */
    @ForceInline
    public static void start(int token) {
        if (token != 0) {
            start();
        }
    }

    @ForceInline
    public static void returned(Object result, int token) {
        if (token != 0) {
            end(result, false);
        }
    }

    public static void raised(Throwable exception, int token) {
        if (token != 0) {
            end(exception, true);
        }
    }

    @DontInline
    private static void addArgument(Object value, String name) {
        try {
            CallRun run = ThreadState.current().run;
            if (name.equals(CONTINUATION) || name.equals(PASSED_ON)) {
                run.continuation = value;
                run.canBeResumed = name.equals(CONTINUATION);
            } else {
                run.addArgument(name, value);
            }
        } catch (Throwable ignored) {
        }
    }

    @DontInline
    private static void start() {
        ThreadState thread = ThreadState.current();
        thread.pauses++;
        try {
            CallRun run = thread.run;
            if (!run.canBeResumed || !resume(thread, run)) {
                CopyingStream.install();
                run.startCall();
            }
        } catch (Throwable ignored) {
        } finally {
            thread.pauses--;
        }
    }

    /**
     * A {@code suspend} function is resumed by a call with a continuation of its own, which holds
     * the one that it was first given. The last thread may not have left it yet.
     */
    private static boolean resume(ThreadState thread, CallRun fresh) {
        Object first = Reflection.field(fresh.continuation, "completion");
        Object label = Reflection.field(fresh.continuation, "label");
        boolean isResumption = label instanceof Long && (Long) label < 0;
        CallRun resumed = null;
        synchronized (SUSPENDED) {
            if (!isResumption) {
                SUSPENDED.put(fresh.continuation, null);
                return false;
            }
            long deadline = System.currentTimeMillis() + LONGEST_WAIT_MILLIS;
            while (SUSPENDED.containsKey(first)
                    && (resumed = SUSPENDED.put(first, null)) == null
                    && System.currentTimeMillis() < deadline) {
                try {
                    SUSPENDED.wait(1);
                } catch (InterruptedException meantForTheProgram) {
                    Thread.currentThread().interrupt();
                }
            }
        }
        thread.switchTo(resumed);
        fresh.cancel();
        return true;
    }

    @DontInline
    private static void end(Object result, boolean hasRaised) {
        ThreadState thread = ThreadState.current();
        CallRun run = thread.run;
        if (run == null) {
            return;
        }
        thread.pauses++;
        try {
            thread.switchTo(null);
            if (run.continuation != null) {
                synchronized (SUSPENDED) {
                    if (isSuspension(result) && run.canBeResumed) {
                        SUSPENDED.put(run.continuation, run);
                        return;
                    }
                    SUSPENDED.remove(run.continuation);
                }
                result = isSuspension(result) ? new Unread("a result that came later") : result;
            }
            run.endCall(result, hasRaised);
        } catch (Throwable ignored) {
        } finally {
            thread.pauses--;
        }
    }

    private static boolean isSuspension(Object result) {
        return result instanceof Enum && ((Enum<?>) result).name().equals("COROUTINE_SUSPENDED");
    }

    /** No handler sees what an untraced {@code super(…)} throws, so it is found out afterwards. */
    static void endIfConstructionFailed(ThreadState thread) {
        Call call = thread.run == null || Settings.SPLITS_REQUESTS ? null : thread.delegatingCall();
        if (call == null || thread.pauses > 0) {
            return;
        }
        boolean isPastCallee = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            TracedClass.Function function = isPastCallee ? TracedClass.runningIn(frame) : null;
            if (function != null
                    && function.name.equals("<init>")
                    && function.unit == TracedClass.of(call.entrySlot).id) {
                return;
            }
            isPastCallee |= !frame.getClassName().startsWith("java.runsayer.");
        }
        end(new Unread("what a superclass's constructor threw"), true);
    }
}
