package java.runsayer;

import jdk.internal.vm.annotation.DontInline;

/**
 * Where a probe goes when its site is not hot. Nothing is ever thrown from here: when the stack or
 * the heap runs out, the program's own next step will find that out.
 *
 * <p>Numbers are boxed here and not by the probes, so that hot code holds no allocation.
 */
final class Observer {
    static final int CALLED = 0;
    static final int LEFT = 1;

    private Observer() {}

    private static int slot(int site) {
        return site / Probes.STEP;
    }

    @DontInline
    static int enter(int site) {
        int token = 0;
        try {
            Strand strand = Strand.current();
            Recording recording = strand.recording();
            if (recording != null) {
                token = strand.enter(slot(site));
                recording.enter(strand.sample, slot(site), strand.call(token));
                strand.send(recording, token);
            }
        } catch (Throwable ignored) {
        }
        return token;
    }

    @DontInline
    static void leave(int site, int token) {
        try {
            Strand strand = Strand.current();
            Recording recording = strand.recording();
            if (recording != null) {
                recording.leave(strand.sample, slot(site), strand.call(token));
                strand.send(recording, token);
            }
            strand.leave(token);
        } catch (Throwable ignored) {
        }
    }

    /** The site of what a function raises follows the function's own. */
    static void raise(Throwable exception, int site, int token) {
        try {
            Strand.Call call = Strand.current().call(token);
            boolean wasDelegatedTo = call != null && call.wasDelegatedTo;
            if (!(Agent.IGNORES_ASSERTIONS && exception instanceof AssertionError)) {
                value(exception, site + Probes.STEP, token, true);
            }
            if (token != 0) {
                leave(site, token);
            }
            if (wasDelegatedTo) {
                raise(
                        exception,
                        Strand.current().call(token - 1).entrySlot * Probes.STEP,
                        token - 1);
            }
        } catch (Throwable ignored) {
        }
    }

    @DontInline
    static void delegate(boolean hasBegun, int token) {
        Strand.Call call = Strand.current().call(token);
        if (call != null) {
            call.isDelegating = hasBegun;
        }
    }

    @DontInline
    static void turn(int site, int outcome) {
        try {
            Recording recording = Strand.current().recording();
            if (recording != null) {
                recording.turn(slot(site), outcome);
            }
        } catch (Throwable ignored) {
        }
    }

    @DontInline
    static void decide(int site, int outcome, int token, long left, long right) {
        if ((Unit.traits(slot(site)) & Unit.HAS_OPERANDS) == 0) {
            decide(site, outcome, token, null, null);
        } else {
            decide(
                    site,
                    outcome,
                    token,
                    box(left, site - 2 * Probes.STEP),
                    box(right, site - Probes.STEP));
        }
    }

    @DontInline
    static void decide(int site, int outcome, int token, double left, double right) {
        decide(site, outcome, token, (Object) left, (Object) right);
    }

    @DontInline
    static void decide(int site, int outcome, int token, Object left, Object right) {
        try {
            Strand strand = Strand.current();
            Recording recording = strand.recording();
            if (recording != null) {
                recording.decide(strand.sample, slot(site), outcome, left, right);
                strand.send(recording, token);
            }
        } catch (Throwable ignored) {
        }
    }

    @DontInline
    static void operands(long left, long right, int site, int token) {
        operands(box(left, site - 2 * Probes.STEP), box(right, site - Probes.STEP), site, token);
    }

    @DontInline
    static void operands(double left, double right, int site, int token) {
        operands((Object) left, (Object) right, site, token);
    }

    @DontInline
    static void operands(Object left, Object right, int site, int token) {
        try {
            Strand strand = Strand.current();
            Recording recording = strand.recording();
            if (recording != null) {
                recording.operands(strand.sample, slot(site), left, right);
                strand.send(recording, token);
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
            Strand strand = Strand.current();
            Recording recording = strand.recording();
            if (recording != null) {
                Strand.Call call = isPassed ? strand.call(token) : null;
                recording.value(strand.sample, slot(site), value, call != null && call.isSampled);
                strand.send(recording, token);
            }
        } catch (Throwable ignored) {
        }
    }

    /** Booleans and characters reach a probe as numbers. */
    private static Object box(long value, int site) {
        switch (Unit.traits(slot(site))) {
            case Unit.BOOL:
                return value != 0;
            case Unit.CHAR:
                return String.valueOf((char) value);
            default:
                return value;
        }
    }
}
