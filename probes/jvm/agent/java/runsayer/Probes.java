package java.runsayer;

import static java.runsayer.HotSites.STEP;

import java.runsayer.Wire.Flag;
import java.runsayer.Wire.Outcome;
import jdk.internal.vm.annotation.ForceInline;

/**
 * What rewritten code calls. Each method is inlined there, where its site is a constant. A hot site
 * updates its tally and no more; any other goes to the {@link SlowPath}.
 *
 * <p>A site is its slot, and below that an outcome, an operator or a type. A token is what {@link
 * #enter} returned: the call's depth among those that the slow path saw start, or else 0. Where
 * calls become runs, 0 stands for a call outside any run, and a hot one has a token below that.
 */
public final class Probes {
    private static final int DETAIL = STEP - 1;

    private static final int EQUAL = 0;
    private static final int UNEQUAL = 1;
    private static final int LESS = 2;
    private static final int AT_LEAST = 3;
    private static final int GREATER = 4;
    private static final int AT_MOST = 5;

    /** With this and the one before it, a mutant decides a test whatever its operands are. */
    private static final int ALWAYS = 7;

    private static final int ADD = 0;
    private static final int SUBTRACT = 1;

    private static final int HOT_CALL = Settings.SPLITS_CALLS ? -1 : 0;

    private Probes() {}

    @ForceInline
    private static boolean isOutsideRuns(int token) {
        return Settings.SPLITS_CALLS && token == 0;
    }

    /** For a probe that has no token. */
    @ForceInline
    private static boolean isBetweenRuns() {
        return Settings.SPLITS_CALLS && CallPool.open == 0;
    }

    /** Where probes cannot be compiled away, a hot call's values are not worth their cost. */
    @ForceInline
    private static boolean recordsValues(int token) {
        return HotSites.IS_PERMANENT || token > 0;
    }

    /** Counts an outcome if the site is hot. */
    @ForceInline
    private static boolean counted(int site, int outcome) {
        int entry = HotSites.entry(site);
        if (entry != 0) {
            Tally.add(HotSites.tally(entry), outcome);
        }
        return entry != 0;
    }

    @ForceInline
    public static int enter(int site) {
        if (isBetweenRuns()) {
            return 0;
        }
        // A hot call's end is counted at its start, so that leaving it costs nothing.
        int entry = HotSites.entry(site);
        if (entry == 0) {
            return SlowPath.enter(site);
        }
        Tally.add(HotSites.tally(entry), Outcome.CALLED);
        Tally.add(HotSites.tally(entry), Outcome.LEFT);
        return HOT_CALL;
    }

    @ForceInline
    public static void leave(int site, int token) {
        if (token > 0) {
            SlowPath.leave(site, token);
        }
    }

    public static void raise(Throwable exception, int site, int token) {
        if (!isOutsideRuns(token)) {
            SlowPath.raise(exception, site, token);
        }
    }

    /** Around a constructor's call of {@code super(…)} or {@code this(…)}. */
    @ForceInline
    public static void delegate(boolean hasBegun, int token) {
        if (token > 0) {
            SlowPath.delegate(hasBegun, token);
        }
    }

    public static void pause() {
        ThreadState.current().pauses++;
    }

    public static void resume() {
        ThreadState.current().pauses--;
    }

    @ForceInline
    public static void count(int site, int token) {
        if (!isOutsideRuns(token) && !counted(site, site & DETAIL)) {
            SlowPath.decide(site, site & DETAIL, token, null, null);
        }
    }

    /** Returns the turns so far. */
    @ForceInline
    public static int startLoop(int site) {
        return turn(-1, site);
    }

    /** Returns the turns so far, up to two. */
    @ForceInline
    public static int turn(int turns, int site) {
        if (turns >= 2) {
            return turns;
        }
        if (!isBetweenRuns() && !counted(site, turns + 1)) {
            SlowPath.turn(site, turns + 1);
        }
        return turns + 1;
    }

    /** A value that counts towards its site's flags and range, however hot that is. */
    @ForceInline
    public static void assign(long value, int site, int token) {
        if (!recordsValues(token)) {
            return;
        }
        int entry = HotSites.entry(site);
        if (entry == 0) {
            SlowPath.value(value, site, token, false);
        } else if ((site & DETAIL) == TracedClass.BOOL) {
            Tally.flag(HotSites.tally(entry), value == 0 ? Flag.FALSE : Flag.TRUE);
        } else if ((site & DETAIL) != TracedClass.CHAR) {
            Tally.addNumber(HotSites.tally(entry), value, HotSites.sawZeroOrNull(entry));
        }
    }

    @ForceInline
    public static void assign(double value, int site, int token) {
        if (!recordsValues(token)) {
            return;
        }
        int entry = HotSites.entry(site);
        if (entry == 0) {
            SlowPath.value(value, site, token, false);
        } else {
            Tally.addNumber(HotSites.tally(entry), value, HotSites.sawZeroOrNull(entry));
        }
    }

    @ForceInline
    public static void assign(Object value, int site, int token) {
        if (!recordsValues(token)) {
            return;
        }
        int entry = HotSites.entry(site);
        if (entry == 0 || (entry & HotSites.SAW_NON_NULL) == 0 && value != null) {
            SlowPath.value(value, site, token, false);
        } else if (!HotSites.sawZeroOrNull(entry) && value == null) {
            Tally.flag(HotSites.tally(entry), Flag.NULL);
        }
    }

    /** An argument or a result: in the sample whenever its call is. */
    @ForceInline
    public static void pass(long value, int site, int token) {
        if (token > 0) {
            SlowPath.value(value, site, token, true);
        } else if (HotSites.IS_PERMANENT) {
            assign(value, site, token);
        }
    }

    @ForceInline
    public static void pass(double value, int site, int token) {
        if (token > 0) {
            SlowPath.value(value, site, token, true);
        } else if (HotSites.IS_PERMANENT) {
            assign(value, site, token);
        }
    }

    @ForceInline
    public static void pass(Object value, int site, int token) {
        if (token > 0) {
            SlowPath.value(value, site, token, true);
        } else if (HotSites.IS_PERMANENT) {
            assign(value, site, token);
        }
    }

    /** A value that is no longer looked at once its site is hot. */
    @ForceInline
    public static void valueIfCold(long value, int site, int token) {
        if (recordsValues(token) && HotSites.entry(site) == 0) {
            SlowPath.value(value, site, token, false);
        }
    }

    @ForceInline
    public static void valueIfCold(double value, int site, int token) {
        if (recordsValues(token) && HotSites.entry(site) == 0) {
            SlowPath.value(value, site, token, false);
        }
    }

    @ForceInline
    public static void valueIfCold(Object value, int site, int token) {
        if (recordsValues(token) && HotSites.entry(site) == 0) {
            SlowPath.value(value, site, token, false);
        }
    }

    /** The operands of a division or of {@code equals}, whose sites come before this one. */
    @ForceInline
    public static void operands(int left, int right, int site, int token) {
        if (recordsValues(token) && HotSites.entry(site - STEP) == 0) {
            SlowPath.operands(left, right, site, token);
        }
    }

    @ForceInline
    public static void operands(long left, long right, int site, int token) {
        if (recordsValues(token) && HotSites.entry(site - STEP) == 0) {
            SlowPath.operands(left, right, site, token);
        }
    }

    @ForceInline
    public static void operands(float left, float right, int site, int token) {
        if (recordsValues(token) && HotSites.entry(site - STEP) == 0) {
            SlowPath.operands(left, right, site, token);
        }
    }

    @ForceInline
    public static void operands(double left, double right, int site, int token) {
        if (recordsValues(token) && HotSites.entry(site - STEP) == 0) {
            SlowPath.operands(left, right, site, token);
        }
    }

    @ForceInline
    public static void operands(Object left, Object right, int site, int token) {
        if (recordsValues(token) && HotSites.entry(site - STEP) == 0) {
            SlowPath.operands(left, right, site, token);
        }
    }

    /** Makes the comparison that the next jump will make. */
    @ForceInline
    public static void test(int left, int right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!isOutsideRuns(token) && !counted(site, outcome)) {
            SlowPath.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    public static void test(long left, long right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!isOutsideRuns(token) && !counted(site, outcome)) {
            SlowPath.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    public static void test(float left, float right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!isOutsideRuns(token) && !counted(site, outcome)) {
            SlowPath.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    public static void test(double left, double right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!isOutsideRuns(token) && !counted(site, outcome)) {
            SlowPath.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    public static void test(Object left, Object right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!isOutsideRuns(token) && !counted(site, outcome)) {
            SlowPath.decide(site, outcome, token, left, right);
        }
    }

    /** A mutant's jumps call these too. */
    @ForceInline
    public static boolean holds(Object left, Object right, int site) {
        return holds(left == right ? 0 : 1, 0, site);
    }

    @ForceInline
    public static boolean holds(int left, int right, int site) {
        switch (site & DETAIL) {
            case EQUAL:
                return left == right;
            case UNEQUAL:
                return left != right;
            case LESS:
                return left < right;
            case AT_LEAST:
                return left >= right;
            case GREATER:
                return left > right;
            case AT_MOST:
                return left <= right;
            default:
                return (site & DETAIL) == ALWAYS;
        }
    }

    @ForceInline
    private static boolean holds(long left, long right, int site) {
        switch (site & DETAIL) {
            case EQUAL:
                return left == right;
            case UNEQUAL:
                return left != right;
            case LESS:
                return left < right;
            case AT_LEAST:
                return left >= right;
            case GREATER:
                return left > right;
            case AT_MOST:
                return left <= right;
            default:
                return (site & DETAIL) == ALWAYS;
        }
    }

    @ForceInline
    private static boolean holds(double left, double right, int site) {
        switch (site & DETAIL) {
            case EQUAL:
                return left == right;
            case UNEQUAL:
                return left != right;
            case LESS:
                return left < right;
            case AT_LEAST:
                return left >= right;
            case GREATER:
                return left > right;
            case AT_MOST:
                return left <= right;
            default:
                return (site & DETAIL) == ALWAYS;
        }
    }

    /** Counts it if the addition, subtraction or multiplication that comes next will wrap round. */
    @ForceInline
    public static void overflow(int left, int right, int site, int token) {
        long wide = left;
        int operator = site & DETAIL;
        long exact =
                operator == ADD ? wide + right : operator == SUBTRACT ? wide - right : wide * right;
        narrow(exact, site, token);
    }

    @ForceInline
    public static void overflow(long left, long right, int site, int token) {
        boolean wraps;
        if ((site & DETAIL) == ADD) {
            wraps = ((left ^ left + right) & (right ^ left + right)) < 0;
        } else if ((site & DETAIL) == SUBTRACT) {
            wraps = ((left ^ right) & (left ^ left - right)) < 0;
        } else {
            // A product that has wrapped is off by a multiple of 2^64, which rounding cannot hide.
            wraps = Math.abs((double) left * right - left * right) > 0x1p62;
        }
        if (wraps) {
            count(site & ~DETAIL, token);
        }
    }

    /** Counts it if the value does not fit the {@code int} that it is about to become. */
    @ForceInline
    public static void narrow(long value, int site, int token) {
        if (value != (int) value) {
            count(site & ~DETAIL, token);
        }
    }
}
