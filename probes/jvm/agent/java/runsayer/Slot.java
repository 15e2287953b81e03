package java.runsayer;

/**
 * A site's few bytes at a fixed address, through which hot code avoids a call. All zeros, which is
 * how each run starts, send every hit to the {@link Observer}.
 *
 * <p>A counter's slot holds credit: hits that its tally already includes. A value's slot holds an
 * envelope: values that would tell nothing new.
 */
final class Slot {
    static final int BYTES = 32;
    static final int OUTCOMES = 3;

    /** The envelope holds what lies from LOW to HIGH and is not HOLE: at first, nothing. */
    static final int LOW = 0;

    static final int HIGH = 8;
    static final int HOLE = 16;

    /** The flags of the site's tally, and {@link #IS_HOT}. */
    static final int SEEN = 24;

    static final int IS_HOT = 1 << 30;

    private static final int TALLY = 28;

    /** A number that no program is likely to go round on. */
    private static final long NO_HOLE = 0x5a5a_1234_5a5a_4321L;

    /** An envelope reaches past what was seen by this share of its width, so it seldom grows. */
    private static final double SLACK = 1.0 / 16;

    /** How a probe is given its values. */
    enum Envelope {
        WHOLE,
        REAL,
        /** A number that stands for a boolean or a character. */
        CODE,
        NONE
    }

    private Slot() {}

    static long address(int slot) {
        return Probes.SLOTS + (long) slot * BYTES;
    }

    static void clear(int slot) {
        for (int offset = 0; offset < BYTES; offset += Long.BYTES) {
            Memory.putLong(address(slot) + offset, 0);
        }
    }

    static void grant(int slot, int outcome, int tallyNumber, int credit) {
        Memory.putInt(address(slot) + TALLY, tallyNumber + 1);
        Memory.putInt(address(slot) + outcome * Integer.BYTES, credit);
    }

    /** Returns the credit that was left. */
    static int revoke(int slot, int outcome) {
        if (Memory.getInt(address(slot) + TALLY) == 0) {
            return 0;
        }
        int credit = Memory.getInt(address(slot) + outcome * Integer.BYTES);
        Memory.putInt(address(slot) + outcome * Integer.BYTES, 0);
        return credit;
    }

    static void markHot(int slot, long tally, Envelope envelope) {
        Memory.putInt(address(slot) + SEEN, Tally.flags(tally) | IS_HOT);
        if (envelope == Envelope.CODE) {
            envelopCodes(slot, tally);
        } else if (envelope != Envelope.NONE) {
            envelop(slot, tally, envelope == Envelope.WHOLE);
        }
    }

    /** Slack never reaches a sign that was not seen, so flags stay exact. */
    private static void envelop(int slot, long tally, boolean isIntegral) {
        int seen = Tally.flags(tally);
        double min = Math.max(Tally.min(tally), -Double.MAX_VALUE);
        double max = Math.min(Tally.max(tally), Double.MAX_VALUE);
        if (min > max) {
            return;
        }
        double slack = max * SLACK - min * SLACK;
        double low = Math.max(min - slack, (seen & Tally.NEGATIVE) == 0 ? 0 : -Double.MAX_VALUE);
        double high = Math.min(max + slack, (seen & Tally.POSITIVE) == 0 ? 0 : Double.MAX_VALUE);
        boolean hasZero = (seen & Tally.ZERO) != 0;
        long address = address(slot);
        if (isIntegral) {
            Memory.putLong(address + HOLE, hasZero ? NO_HOLE : 0);
            Memory.putLong(address + LOW, (long) low);
            Memory.putLong(address + HIGH, (long) high);
        } else {
            Memory.putDouble(address + HOLE, hasZero ? Double.NaN : 0);
            Memory.putDouble(address + LOW, low);
            Memory.putDouble(address + HIGH, high);
        }
    }

    private static void envelopCodes(int slot, long tally) {
        int seen = Tally.flags(tally);
        boolean isBool = (seen & (Tally.FALSE | Tally.TRUE)) != 0;
        long address = address(slot);
        Memory.putLong(address + HOLE, NO_HOLE);
        Memory.putLong(address + LOW, isBool && (seen & Tally.FALSE) == 0 ? 1 : 0);
        Memory.putLong(
                address + HIGH, isBool && (seen & Tally.TRUE) == 0 ? 0 : Character.MAX_VALUE);
    }
}
