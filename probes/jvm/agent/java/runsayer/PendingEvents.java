package java.runsayer;

/** The events that one probe adds to the sample, between being chosen and being sent. */
final class PendingEvents {
    static final Object NO_VALUE = new Object();

    /** Two operands and their comparison. */
    private static final int MOST_EVENTS = 3;

    private final int[] tallies = new int[MOST_EVENTS];
    private final int[] outcomes = new int[MOST_EVENTS];
    private final long[] counts = new long[MOST_EVENTS];
    private final Object[] values = new Object[MOST_EVENTS];
    private final int[] ends = new int[MOST_EVENTS];
    private final Encoder encoded = new Encoder();

    int size;
    long epoch;

    void add(long epoch, int tally, int outcome, long count, Object value) {
        this.epoch = epoch;
        tallies[size] = tally;
        outcomes[size] = outcome;
        counts[size] = count;
        values[size++] = value;
    }

    /** Not under a lock, since finding an object's fields may load classes. */
    void encodeValues(boolean isLean) {
        encoded.clear();
        for (int i = 0; i < size; i++) {
            Object value = values[i];
            values[i] = null;
            if (value != NO_VALUE) {
                ValueWriter.write(encoded, value, isLean);
            }
            ends[i] = encoded.length;
        }
    }

    /** Adds what follows the tag in an event's record. */
    void write(int event, int frame, Encoder record) {
        record.varint(tallies[event]).tag(outcomes[event]).varint(counts[event]).varint(frame);
        record.raw(encoded.array, event == 0 ? 0 : ends[event - 1], ends[event]);
    }
}
