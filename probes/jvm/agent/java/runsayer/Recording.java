package java.runsayer;

import java.io.File;
import java.io.IOException;
import java.runsayer.Wire.Limits;
import java.runsayer.Wire.Outcome;
import java.runsayer.Wire.RecordTag;
import java.runsayer.Wire.TallyLayout;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** One run's tallies, and the choice of what its sample takes. Threads share it under its lock. */
final class Recording {
    private static final AtomicLong EPOCHS = new AtomicLong();

    final Segment segment;
    private final Encoder record = new Encoder();

    /** By slot: its tally's number plus one. */
    private int[] tallyNumbers = new int[1024];

    /** By tally. */
    private int[] slots = new int[1024];

    private int tallyCount;
    private long calls;
    private boolean mayBeHot;

    /** Differs from run to run, and between recordings. */
    long epoch = EPOCHS.incrementAndGet();

    boolean isTest;
    long events;
    int frames;
    int threads;

    /** Whether some calls have gone unseen, so that a thread's own list of calls has gaps. */
    volatile boolean hasHotCalls;

    volatile boolean isClosed;

    /** Where in the segment the last shared work ended, and the last work of any kind. */
    private volatile long sharedEnd;

    private volatile long lastEnd;

    /** A call that the slow path saw start. */
    static final class Call {
        int entrySlot;

        /** Its start is in the sample, so its arguments and result must be too. */
        boolean isSampled;

        /** Of its function, in this run. */
        boolean isFirst;

        /** It is a constructor, within its call of {@code super(…)} or {@code this(…)}. */
        boolean isDelegating;

        boolean wasDelegatedTo;

        /** Its frame's number, and the run that the number is for. */
        int number;

        long epoch;
    }

    Recording(Segment segment, boolean mayBeHot) {
        this.segment = segment;
        this.mayBeHot = mayBeHot && !Settings.IS_EXACT;
    }

    synchronized void enter(PendingEvents pending, int slot, Call call) {
        long count = count(slot, Outcome.CALLED);
        hasHotCalls |= mayBeHot && count >= hot();
        call.isFirst = count == 1;
        boolean isEarly = ++calls <= Limits.FIRST_CALLS && !isLean();
        call.isSampled = isEarly || isDue(count, Limits.VALUE_BUDGET);
        if (call.isSampled) {
            pending.add(epoch, tallyNumber(slot), Outcome.CALLED, count, PendingEvents.NO_VALUE);
        }
    }

    /** Every call that has a number is seen to end. */
    synchronized void leave(PendingEvents pending, int slot, Call call) {
        long count = count(slot, Outcome.LEFT);
        if (call != null && call.epoch == epoch) {
            pending.add(epoch, tallyNumber(slot), Outcome.LEFT, count, PendingEvents.NO_VALUE);
        }
    }

    synchronized void decide(
            PendingEvents pending, int slot, int outcome, Object left, Object right) {
        if ((TracedClass.traits(slot) & TracedClass.HAS_OPERANDS) != 0) {
            operands(pending, slot, left, right);
        }
        long count = count(slot, outcome);
        if (isDue(count, Limits.BRANCH_BUDGET)) {
            pending.add(epoch, tallyNumber(slot), outcome, count, PendingEvents.NO_VALUE);
        }
    }

    /** The sample has both or neither. */
    synchronized void operands(PendingEvents pending, int parent, Object left, Object right) {
        int first = tallyNumber(parent - 2);
        int second = tallyNumber(parent - 1);
        count(parent - 2, 0);
        long count = count(parent - 1, 0);
        boolean isNew =
                Tally.addValue(segment.tally(first), left)
                        | Tally.addValue(segment.tally(second), right);
        if (isNew || isDue(count, Limits.VALUE_BUDGET)) {
            pending.add(epoch, first, 0, count, left);
            pending.add(epoch, second, 0, count, right);
        }
    }

    synchronized void value(PendingEvents pending, int slot, Object value, boolean isWanted) {
        int number = tallyNumber(slot);
        boolean isNew = Tally.addValue(segment.tally(number), value);
        long count = count(slot, 0);
        if (isNew || isWanted || isDue(count, Limits.VALUE_BUDGET)) {
            pending.add(epoch, number, 0, count, value);
        }
    }

    /** A loop has no events, so nothing is gained by waiting. */
    synchronized void turn(int slot, int outcome) {
        count(slot, outcome);
        if (mayBeHot && !Settings.SPLITS_CALLS) {
            HotSites.add(slot, segment.tally(tallyNumber(slot)));
        }
    }

    /** Returns the count. */
    private long count(int slot, int outcome) {
        long tally = segment.tally(tallyNumber(slot));
        long count = Tally.add(tally, outcome);
        if (count >= hot() && mayBeHot && hasHotSites()) {
            HotSites.add(slot, tally);
        }
        return count;
    }

    /** A thread that only works for a call has none, since it does not see that call end. */
    private boolean hasHotSites() {
        return !Settings.SPLITS_CALLS
                || ThreadState.current().isInItsOwnRun() && HotSites.claim(segment.start);
    }

    private boolean isDue(long count, int budget) {
        if (isLean()) {
            return count <= Limits.JVM_LEAN_BUDGET;
        }
        boolean survivesThinning = count >>> Long.numberOfTrailingZeros(count) < Limits.THINNING;
        return count <= budget || survivesThinning || Settings.IS_EXACT;
    }

    boolean isLean() {
        return isTest && events > Limits.JVM_TEST_LEAN_AFTER && !Settings.IS_EXACT;
    }

    private int hot() {
        return isLean() ? Limits.JVM_LEAN_HOT_AFTER : Limits.JVM_HOT_AFTER;
    }

    private int tallyNumber(int slot) {
        int known = slot < tallyNumbers.length ? tallyNumbers[slot] : 0;
        return known > 0 ? known - 1 : newTally(slot);
    }

    private int newTally(int slot) {
        if (tallyCount == Wire.MAX_TALLIES) {
            segment.noteOverflow();
            isClosed = true;
            throw new IllegalStateException("no tally is left");
        }
        if (slot >= tallyNumbers.length) {
            tallyNumbers = Arrays.copyOf(tallyNumbers, 2 * slot);
        }
        if (tallyCount == slots.length) {
            slots = Arrays.copyOf(slots, 2 * tallyCount);
        }
        TracedClass unit = TracedClass.of(slot);
        Tally.begin(segment.tally(tallyCount), unit.id, slot - unit.firstSlot);
        segment.setTallyCount(tallyCount + 1);
        slots[tallyCount] = slot;
        tallyNumbers[slot] = ++tallyCount;
        return tallyCount - 1;
    }

    /** The caller holds the lock from here until {@link #send}. */
    Encoder begin(int tag) {
        return record.clear().tag(tag);
    }

    void send() {
        isClosed = isClosed || !segment.write(record);
    }

    void send(PendingEvents pending, int frame) {
        events += pending.size;
        for (int event = 0; event < pending.size; event++) {
            pending.write(event, frame, begin(RecordTag.EVENT));
            send();
        }
    }

    void noteEnd(boolean isShared) {
        lastEnd = segment.written();
        sharedEnd = isShared ? lastEnd : sharedEnd;
    }

    /**
     * Waits until the recorder knows the shared work that has ended here, and perhaps the tests.
     */
    void awaitEnds(boolean ofTestsToo) {
        segment.awaitRead(ofTestsToo ? lastEnd : sharedEnd);
    }

    private void resetHotSites() {
        for (int number = 0; number < tallyCount && mayBeHot; number++) {
            HotSites.set(slots[number], 0);
        }
    }

    int tallyCount() {
        return tallyCount;
    }

    /** A hot site has one tally for all threads, so it cannot serve two runs at once. */
    synchronized void disableHotSites() {
        resetHotSites();
        mayBeHot = false;
    }

    synchronized void sendTallies() {
        for (int number = 0; number < tallyCount; number++) {
            begin(RecordTag.TALLY);
            for (int offset = 0; offset < TallyLayout.BYTES; offset += Long.BYTES) {
                record.fixed(Memory.getLong(segment.tally(number) + offset));
            }
            send();
        }
    }

    synchronized void startAfresh() {
        if (!Settings.SPLITS_CALLS) {
            resetHotSites();
        }
        for (int number = 0; number < tallyCount; number++) {
            tallyNumbers[slots[number]] = 0;
        }
        tallyCount = frames = threads = 0;
        segment.setTallyCount(0);
        calls = events = 0;
        hasHotCalls = false;
        epoch = EPOCHS.incrementAndGet();
    }

    synchronized void restartIn(File folder) throws IOException {
        startAfresh();
        isClosed = false;
        segment.reopenIn(folder);
    }
}
