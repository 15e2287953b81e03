package java.runsayer;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** One run's tallies, and the choice of what its sample takes. Threads share it under its lock. */
final class Recording {
    /** How many events of a site are kept before the sample thins out. */
    private static final int VALUE_BUDGET = 64;

    private static final int BRANCH_BUDGET = 512;

    /** This many calls at the start of a run are all kept, so small programs have every call. */
    private static final int FIRST_CALLS = 2000;

    /** From this many hits on, a site adds nothing to the sample. */
    private static final int HOT = 2048;

    /** A suite has thousands of tests, so each has a whole sample only for this many events. */
    private static final int EVENTS_OF_A_TEST = 2000;

    private static final int LEAN_BUDGET = 2;
    private static final int LEAN_HOT = 16;

    private static final int TALLY_RECORD = 5;
    private static final AtomicLong EPOCHS = new AtomicLong();

    private final Segment segment;
    private final Bytes record = new Bytes();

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

    /** Whether some calls have gone unseen, so that a strand's own list of calls has gaps. */
    volatile boolean hasHotCalls;

    volatile boolean isClosed;

    /** Where in the segment the last shared work ended, and the last work of any kind. */
    private volatile long sharedEnd;

    private volatile long lastEnd;

    Recording(Segment segment, boolean mayBeHot) {
        this.segment = segment;
        this.mayBeHot = mayBeHot && !Agent.IS_EXACT;
    }

    synchronized void enter(Sample sample, int slot, Strand.Call call) {
        long count = count(slot, Observer.CALLED);
        hasHotCalls |= mayBeHot && count >= hot();
        call.isFirst = count == 1;
        call.isSampled = ++calls <= FIRST_CALLS && !isLean() || isDue(count, VALUE_BUDGET);
        if (call.isSampled) {
            sample.add(epoch, tallyNumber(slot), Observer.CALLED, count, Sample.NO_VALUE);
        }
    }

    /** Every call that has a number is seen to end. */
    synchronized void leave(Sample sample, int slot, Strand.Call call) {
        long count = count(slot, Observer.LEFT);
        if (call != null && call.epoch == epoch) {
            sample.add(epoch, tallyNumber(slot), Observer.LEFT, count, Sample.NO_VALUE);
        }
    }

    synchronized void decide(Sample sample, int slot, int outcome, Object left, Object right) {
        if ((Unit.traits(slot) & Unit.HAS_OPERANDS) != 0) {
            operands(sample, slot, left, right);
        }
        long count = count(slot, outcome);
        if (isDue(count, BRANCH_BUDGET)) {
            sample.add(epoch, tallyNumber(slot), outcome, count, Sample.NO_VALUE);
        }
    }

    /** The sample has both or neither. */
    synchronized void operands(Sample sample, int parent, Object left, Object right) {
        int first = tallyNumber(parent - 2);
        int second = tallyNumber(parent - 1);
        count(parent - 2, 0);
        long count = count(parent - 1, 0);
        boolean isNew =
                Tally.glance(segment.tally(first), left)
                        | Tally.glance(segment.tally(second), right);
        if (isNew || isDue(count, VALUE_BUDGET)) {
            sample.add(epoch, first, 0, count, left);
            sample.add(epoch, second, 0, count, right);
        }
    }

    synchronized void value(Sample sample, int slot, Object value, boolean isWanted) {
        int number = tallyNumber(slot);
        boolean isNew = Tally.glance(segment.tally(number), value);
        long count = count(slot, 0);
        if (isNew || isWanted || isDue(count, VALUE_BUDGET)) {
            sample.add(epoch, number, 0, count, value);
        }
    }

    /** A loop has no events, so nothing is gained by waiting. */
    synchronized void turn(int slot, int outcome) {
        count(slot, outcome);
        if (mayBeHot) {
            HotSites.add(slot, segment.tally(tallyNumber(slot)));
        }
    }

    /** Returns the count. */
    private long count(int slot, int outcome) {
        long tally = segment.tally(tallyNumber(slot));
        long count = Tally.add(tally, outcome);
        if (count >= hot() && mayBeHot) {
            HotSites.add(slot, tally);
        }
        return count;
    }

    /** Past the budget, four in each doubling of the count. */
    private boolean isDue(long count, int budget) {
        if (isLean()) {
            return count <= LEAN_BUDGET;
        }
        return count <= budget || count >>> Long.numberOfTrailingZeros(count) < 8 || Agent.IS_EXACT;
    }

    boolean isLean() {
        return isTest && events > EVENTS_OF_A_TEST && !Agent.IS_EXACT;
    }

    private int hot() {
        return isLean() ? LEAN_HOT : HOT;
    }

    private int tallyNumber(int slot) {
        int known = slot < tallyNumbers.length ? tallyNumbers[slot] : 0;
        return known > 0 ? known - 1 : newTally(slot);
    }

    private int newTally(int slot) {
        if (tallyCount == Segment.MAX_TALLIES) {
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
        Unit unit = Unit.of(slot);
        Tally.begin(segment.tally(tallyCount), unit.id, slot - unit.firstSlot);
        segment.setTallyCount(tallyCount + 1);
        slots[tallyCount] = slot;
        tallyNumbers[slot] = ++tallyCount;
        return tallyCount - 1;
    }

    /** The caller holds the lock from here until {@link #send}. */
    Bytes begin(int tag) {
        return record.clear().tag(tag);
    }

    void send() {
        isClosed = isClosed || !segment.write(record);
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

    private void cool() {
        for (int number = 0; number < tallyCount && mayBeHot; number++) {
            HotSites.set(slots[number], 0);
        }
    }

    /** A hot site has one tally for all threads, so it cannot serve two runs at once. */
    synchronized void coolForGood() {
        cool();
        mayBeHot = false;
    }

    synchronized void sendTallies() {
        for (int number = 0; number < tallyCount; number++) {
            begin(TALLY_RECORD);
            for (int offset = 0; offset < Tally.BYTES; offset += Long.BYTES) {
                record.fixed(Memory.getLong(segment.tally(number) + offset));
            }
            send();
        }
    }

    synchronized void startAfresh() {
        cool();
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
