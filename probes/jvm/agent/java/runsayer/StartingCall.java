package java.runsayer;

/** The call that made a thread or a task, which works for it until it ends. */
final class StartingCall {
    private static final ThreadLocal<StartingCall> INHERITED =
            new InheritableThreadLocal<StartingCall>() {
                /** It runs on the thread that makes the new one. */
                @Override
                protected StartingCall childValue(StartingCall parents) {
                    ThreadState thread = ThreadState.current();
                    CallRun run = thread.pauses > 0 ? null : thread.served();
                    return run != null && isMadeByTracedCode() ? new StartingCall(run) : null;
                }
            };

    private static final String[] THREAD_MAKERS = {
        "java.runsayer.", "java.lang.", "kotlin.concurrent."
    };

    private final CallRun run;
    private final long token;

    StartingCall(CallRun run) {
        this.run = run;
        token = run.token;
    }

    /** Null if none did. Only a thread that has asked passes its calls on. */
    static StartingCall ofThisThread() {
        return INHERITED.get();
    }

    /** Null once it has ended. */
    CallRun run() {
        return run.token == token ? run : null;
    }

    /** A pool's thread serves other calls too, whichever of them made it. */
    private static boolean isMadeByTracedCode() {
        boolean isTraced = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String type = frame.getClassName();
            if (TracedClass.isTraced(type) && !frame.getMethodName().equals("newThread")) {
                isTraced = true;
            } else if (isTraced || !ObjectReader.startsWithAny(type, THREAD_MAKERS)) {
                // The factory of a pool may be a lambda of the program's.
                boolean isInAPool = frame.getMethodName().equals("<init>") && type.contains("Pool");
                return isTraced && !isInAPool && !frame.getMethodName().equals("newThread");
            }
        }
        return isTraced;
    }
}
