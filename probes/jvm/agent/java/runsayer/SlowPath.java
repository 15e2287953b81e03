package java.runsayer;

import static java.runsayer.HotSites.STEP;

import java.runsayer.Recording.Call;
import jdk.internal.vm.annotation.DontInline;

/**
 * Where a probe goes when its site is not hot. Nothing is ever thrown from here: when the stack or
 * the heap runs out, the program's own next step will find that out.
 *
 * <p>Numbers are boxed here and not by the probes, so that hot code holds no allocation.
 */
final class SlowPath {
    private static int slot(int site) {
        return site / STEP;
    }

    @DontInline
    static int enter(int site) {
        int token = 0;
        try {
            ThreadState thread = ThreadState.current();
            Calls.endIfConstructionFailed(thread);
            Recording recording = thread.recording();
            if (recording != null) {
                token = thread.enter(slot(site));
                recording.enter(thread.pending, slot(site), thread.call(token));
                thread.send(recording, token);
            }
        } catch (Throwable ignored) {
        }
        return token;
    }

    @DontInline
    static void leave(int site, int token) {
        try {
            ThreadState thread = ThreadState.current();
            Recording recording = thread.recording();
            if (recording != null) {
                recording.leave(thread.pending, slot(site), thread.call(token));
                thread.send(recording, token);
            }
            thread.leave(token);
        } catch (Throwable ignored) {
        }
    }

    /** The site of what a function raises follows the function's own. */
    static void raise(Throwable exception, int site, int token) {
        try {
            Call call = ThreadState.current().call(token);
            boolean wasDelegatedTo = call != null && call.wasDelegatedTo;
            if (!(Settings.IGNORES_ASSERTIONS && exception instanceof AssertionError)) {
                value(exception, site + STEP, token, true);
            }
            if (token > 0) {
                leave(site, token);
            }
            if (wasDelegatedTo) {
                raise(exception, ThreadState.current().call(token - 1).entrySlot * STEP, token - 1);
                if (token == 2 && Settings.SPLITS_CALLS && !Settings.SPLITS_REQUESTS) {
                    Calls.raised(exception, Calls.OUTERMOST);
                }
            }
        } catch (Throwable ignored) {
        }
    }

    @DontInline
    static void delegate(boolean hasBegun, int token) {
        Call call = ThreadState.current().call(token);
        if (call != null) {
            call.isDelegating = hasBegun;
        }
    }

    @DontInline
    static void turn(int site, int outcome) {
        try {
            Recording recording = ThreadState.current().recording();
            if (recording != null) {
                recording.turn(slot(site), outcome);
            }
        } catch (Throwable ignored) {
        }
    }

    @DontInline
    static void decide(int site, int outcome, int token, long left, long right) {
        if ((TracedClass.traits(slot(site)) & TracedClass.HAS_OPERANDS) == 0) {
            decide(site, outcome, token, null, null);
        } else {
            decide(site, outcome, token, box(left, site - 2 * STEP), box(right, site - STEP));
        }
    }

    @DontInline
    static void decide(int site, int outcome, int token, double left, double right) {
        decide(site, outcome, token, (Object) left, (Object) right);
    }

    @DontInline
    static void decide(int site, int outcome, int token, Object left, Object right) {
        try {
            ThreadState thread = ThreadState.current();
            Recording recording = thread.recording();
            if (recording != null) {
                recording.decide(thread.pending, slot(site), outcome, left, right);
                thread.send(recording, token);
            }
        } catch (Throwable ignored) {
        }
    }

    @DontInline
    static void operands(long left, long right, int site, int token) {
        operands(box(left, site - 2 * STEP), box(right, site - STEP), site, token);
    }

    @DontInline
    static void operands(double left, double right, int site, int token) {
        operands((Object) left, (Object) right, site, token);
    }

    @DontInline
    static void operands(Object left, Object right, int site, int token) {
        try {
            ThreadState thread = ThreadState.current();
            Recording recording = thread.recording();
            if (recording != null) {
                recording.operands(thread.pending, slot(site), left, right);
                thread.send(recording, token);
            }
        } catch (Throwable ignored) {
        }
    }

    @DontInline
    static void value(long value, int site, int token, boolean isPassed) {
        value(box(value, site), site, token, isPassed);
    }

    @DontInline
    static void value(double value, int site, int token, boolean isPassed) {
        value((Object) value, site, token, isPassed);
    }

    @DontInline
    static void value(Object value, int site, int token, boolean isPassed) {
        try {
            ThreadState thread = ThreadState.current();
            Recording recording = thread.recording();
            if (recording != null) {
                Call call = isPassed ? thread.call(token) : null;
                recording.value(thread.pending, slot(site), value, call != null && call.isSampled);
                thread.send(recording, token);
            }
        } catch (Throwable ignored) {
        }
    }

    /** Booleans and characters reach a probe as numbers. */
    private static Object box(long value, int site) {
        switch (TracedClass.traits(slot(site))) {
            case TracedClass.BOOL:
                return value != 0;
            case TracedClass.CHAR:
                return String.valueOf((char) value);
            default:
                return value;
        }
    }
}
