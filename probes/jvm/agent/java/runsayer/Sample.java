package java.runsayer;

/** The events that one probe adds to the sample, between being chosen and being sent. */
final class Sample {
    static final Object NO_VALUE = new Object();

    private static final int EVENT_RECORD = 1;

    /** Two operands and their comparison. */
    private static final int MOST_EVENTS = 3;

    private final int[] tallies = new int[MOST_EVENTS];
    private final int[] outcomes = new int[MOST_EVENTS];
    private final long[] counts = new long[MOST_EVENTS];
    private final Object[] values = new Object[MOST_EVENTS];
    private final int[] ends = new int[MOST_EVENTS];
    private final Bytes encoded = new Bytes();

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
    void encodeValues(boolean isBrief) {
        encoded.clear();
        for (int i = 0; i < size; i++) {
            Object value = values[i];
            values[i] = null;
            if (value != NO_VALUE) {
                Values.write(encoded, value, isBrief);
            }
            ends[i] = encoded.length;
        }
    }

    void send(Recording recording, int frame) {
        recording.events += size;
        for (int i = 0; i < size; i++) {
            Bytes record = recording.begin(EVENT_RECORD).varint(tallies[i]).tag(outcomes[i]);
            record.varint(counts[i]).varint(frame);
            record.raw(encoded.array, i == 0 ? 0 : ends[i - 1], ends[i]);
            recording.send();
        }
    }
}
