package java.runsayer;

import jdk.internal.vm.annotation.ForceInline;

/**
 * What rewritten code calls. Each method is inlined there, where its site is a constant, so a hot
 * site costs a few loads from a fixed address. All else goes to the {@link Observer}.
 *
 * <p>A site is its slot's offset, plus an outcome or a relation in the low bits. A token is what
 * {@link #enter} returned: the call's depth among those that the observer saw start, or else 0.
 */
public final class Probes {
    static final long SLOTS = Tests.slots;

    private static final int EQUAL = 0;
    private static final int UNEQUAL = 1;
    private static final int LESS = 2;
    private static final int AT_LEAST = 3;
    private static final int GREATER = 4;

    private Probes() {}

    @ForceInline
    private static long address(int site) {
        return SLOTS + (site & -Slot.BYTES);
    }

    @ForceInline
    private static boolean spend(int site, int outcome) {
        long address = address(site) + outcome * Integer.BYTES;
        int left = Memory.getInt(address) - 1;
        if (left < 0) {
            return false;
        }
        Memory.putInt(address, left);
        return true;
    }

    @ForceInline
    private static int seen(int site) {
        return Memory.getInt(address(site) + Slot.SEEN);
    }

    @ForceInline
    private static boolean isKnown(long value, int site) {
        long address = address(site);
        return value >= Memory.getLong(address + Slot.LOW)
                && value <= Memory.getLong(address + Slot.HIGH)
                && value != Memory.getLong(address + Slot.HOLE);
    }

    @ForceInline
    private static boolean isKnown(double value, int site) {
        long address = address(site);
        return value >= Memory.getDouble(address + Slot.LOW)
                && value <= Memory.getDouble(address + Slot.HIGH)
                && value != Memory.getDouble(address + Slot.HOLE);
    }

    @ForceInline
    private static boolean isKnown(Object value, int site) {
        return (seen(site) & (value == null ? Tally.NULL : ~(Tally.NULL | Slot.IS_HOT))) != 0;
    }

    @ForceInline
    public static int enter(int site) {
        return spend(site, Observer.CALLED) ? 0 : Observer.enter(site);
    }

    @ForceInline
    public static void leave(int site, int token) {
        if (token != 0 || !spend(site, Observer.LEFT)) {
            Observer.leave(site, token);
        }
    }

    public static void raise(Throwable exception, int site, int token) {
        Observer.raise(exception, site, token);
    }

    /** Around a constructor's call of {@code super(…)} or {@code this(…)}. */
    @ForceInline
    public static void delegate(boolean hasBegun, int token) {
        if (token != 0) {
            Observer.delegate(hasBegun, token);
        }
    }

    public static void pause() {
        Strand.current().pauses++;
    }

    public static void resume() {
        Strand.current().pauses--;
    }

    @ForceInline
    public static void count(int site, int token) {
        if (!spend(site, site & 3)) {
            Observer.decide(site, site & 3, token, null, null);
        }
    }

    /** Returns the turns so far. */
    @ForceInline
    public static int startLoop(int site) {
        if (!spend(site, 0)) {
            Observer.count(site, 0);
        }
        return 0;
    }

    /** Returns the turns so far, up to two. */
    @ForceInline
    public static int turn(int turns, int site) {
        if (turns >= 2) {
            return turns;
        }
        if (!spend(site, turns + 1)) {
            Observer.count(site, turns + 1);
        }
        return turns + 1;
    }

    /** An argument or a result: in the sample whenever its call is. */
    @ForceInline
    public static void pass(long value, int site, int token) {
        if (token != 0 || !isKnown(value, site)) {
            Observer.value(value, site, token, true);
        }
    }

    @ForceInline
    public static void pass(double value, int site, int token) {
        if (token != 0 || !isKnown(value, site)) {
            Observer.value(value, site, token, true);
        }
    }

    @ForceInline
    public static void pass(Object value, int site, int token) {
        if (token != 0 || !isKnown(value, site)) {
            Observer.value(value, site, token, true);
        }
    }

    @ForceInline
    public static void assign(long value, int site, int token) {
        if (!isKnown(value, site)) {
            Observer.value(value, site, token, false);
        }
    }

    @ForceInline
    public static void assign(double value, int site, int token) {
        if (!isKnown(value, site)) {
            Observer.value(value, site, token, false);
        }
    }

    @ForceInline
    public static void assign(Object value, int site, int token) {
        if (!isKnown(value, site)) {
            Observer.value(value, site, token, false);
        }
    }

    /** A value on its way, which is no longer looked at once its site is hot. */
    @ForceInline
    public static void glance(long value, int site, int token) {
        if (seen(site) == 0) {
            Observer.value(value, site, token, false);
        }
    }

    @ForceInline
    public static void glance(double value, int site, int token) {
        if (seen(site) == 0) {
            Observer.value(value, site, token, false);
        }
    }

    @ForceInline
    public static void glance(Object value, int site, int token) {
        if (seen(site) == 0) {
            Observer.value(value, site, token, false);
        }
    }

    /** The operands of a division or of {@code equals}, whose sites come before this one. */
    @ForceInline
    public static void operands(int left, int right, int site, int token) {
        if (seen(site - Slot.BYTES) == 0) {
            Observer.operands(left, right, site, token);
        }
    }

    @ForceInline
    public static void operands(long left, long right, int site, int token) {
        if (seen(site - Slot.BYTES) == 0) {
            Observer.operands(left, right, site, token);
        }
    }

    @ForceInline
    public static void operands(float left, float right, int site, int token) {
        if (seen(site - Slot.BYTES) == 0) {
            Observer.operands(left, right, site, token);
        }
    }

    @ForceInline
    public static void operands(double left, double right, int site, int token) {
        if (seen(site - Slot.BYTES) == 0) {
            Observer.operands(left, right, site, token);
        }
    }

    @ForceInline
    public static void operands(Object left, Object right, int site, int token) {
        if (seen(site - Slot.BYTES) == 0) {
            Observer.operands(left, right, site, token);
        }
    }

    /** Makes the comparison that the next jump will make. */
    @ForceInline
    public static void test(int left, int right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!spend(site, outcome)) {
            Observer.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    public static void test(long left, long right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!spend(site, outcome)) {
            Observer.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    public static void test(float left, float right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!spend(site, outcome)) {
            Observer.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    public static void test(double left, double right, int site, int token) {
        int outcome = holds(left, right, site) ? 1 : 0;
        if (!spend(site, outcome)) {
            Observer.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    public static void test(Object left, Object right, int site, int token) {
        int outcome = (left == right) == ((site & 7) == EQUAL) ? 1 : 0;
        if (!spend(site, outcome)) {
            Observer.decide(site, outcome, token, left, right);
        }
    }

    @ForceInline
    private static boolean holds(int left, int right, int site) {
        switch (site & 7) {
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
            default:
                return left <= right;
        }
    }

    @ForceInline
    private static boolean holds(long left, long right, int site) {
        switch (site & 7) {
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
            default:
                return left <= right;
        }
    }

    @ForceInline
    private static boolean holds(double left, double right, int site) {
        switch (site & 7) {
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
            default:
                return left <= right;
        }
    }
}
