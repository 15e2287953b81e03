package java.runsayer;

import java.runsayer.Wire.Flag;
import java.util.Arrays;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * Which sites have had their share of the sample, so that their probes update a tally and call
 * nothing. Even a call that is never made keeps the JIT compiler from optimising the loop around
 * it.
 *
 * <p>So the table is declared stable: the compiler takes an entry that is set for a constant, and
 * drops the call. That cannot be undone, which rules it out where tests share their classes.
 *
 * <p>Where calls become runs, the table serves one thread at a time. To the others, no site is hot.
 */
final class HotSites {
    /** In an entry's low bits: what the site had seen when it became hot. */
    static final int SAW_ZERO_OR_NULL = 1;

    static final int SAW_NON_NULL = 2;

    /** A site is its slot, and this many bits for an outcome, an operator or a type. */
    static final int DETAIL_BITS = 3;

    /** From one site to the next. */
    static final int STEP = 1 << DETAIL_BITS;

    static final boolean IS_PERMANENT = !Settings.SPLITS_CALLS && !Settings.mayRunTests();

    private static final long SEGMENT = Segment.firstStart;
    private static final int MAX_SLOTS = 1 << 22;
    private static final int PAGE_BITS = 10;
    private static final int PAGE_SLOTS = 1 << PAGE_BITS;
    @Stable private static final int[][] PAGES = new int[MAX_SLOTS / PAGE_SLOTS][];

    /** Where entries must be taken back. Raw memory needs no checks, which makes for less code. */
    private static final long TABLE = IS_PERMANENT ? 0 : Memory.allocate(MAX_SLOTS * Integer.BYTES);

    /** Only a thread itself sets or clears its name here, so it never reads a stale one. */
    private static Thread owner;

    private static long ownersSegment;
    private static int[] ownersSlots = new int[64];
    private static int ownersCount;

    /** Makes the table this thread's, unless it is another's. */
    static boolean claim(long segment) {
        if (owner == null) {
            synchronized (HotSites.class) {
                if (owner == null) {
                    owner = Thread.currentThread();
                    ownersSegment = segment;
                }
            }
        }
        return isOwner();
    }

    @ForceInline
    private static boolean isOwner() {
        return owner == Thread.currentThread();
    }

    /** Takes this thread's entries back, if it has any. */
    static void release() {
        if (isOwner()) {
            while (ownersCount > 0) {
                set(ownersSlots[--ownersCount], 0);
            }
            synchronized (HotSites.class) {
                owner = null;
            }
        }
    }

    @ForceInline
    private static long segment() {
        return Settings.SPLITS_CALLS ? ownersSegment : SEGMENT;
    }

    static synchronized void makeRoom(int firstSlot, int count) {
        for (int slot = firstSlot; slot < firstSlot + count; slot++) {
            if (!IS_PERMANENT) {
                set(slot, 0);
            } else if (PAGES[slot / PAGE_SLOTS] == null) {
                PAGES[slot / PAGE_SLOTS] = new int[PAGE_SLOTS];
            }
        }
    }

    /** 0 for a site that is not hot. */
    @ForceInline
    static int entry(int site) {
        int slot = site >>> DETAIL_BITS;
        if (IS_PERMANENT) {
            return PAGES[slot >>> PAGE_BITS][slot & PAGE_SLOTS - 1];
        } else if (Settings.SPLITS_CALLS && !isOwner()) {
            return 0;
        }
        return Memory.getInt(TABLE + (long) slot * Integer.BYTES);
    }

    @ForceInline
    static long tally(int entry) {
        return segment() + (entry & -Long.BYTES);
    }

    @ForceInline
    static boolean sawZeroOrNull(int entry) {
        return (entry & SAW_ZERO_OR_NULL) != 0;
    }

    /** Makes the site hot. */
    static void add(int slot, long tally) {
        int flags = Tally.flags(tally);
        int zero = (flags & (Flag.ZERO | Flag.NULL)) == 0 ? 0 : SAW_ZERO_OR_NULL;
        int nonNull = flags == Flag.NULL ? 0 : SAW_NON_NULL;
        if (entry(slot * STEP) == 0) {
            if (Settings.SPLITS_CALLS) {
                if (ownersCount == ownersSlots.length) {
                    ownersSlots = Arrays.copyOf(ownersSlots, 2 * ownersCount);
                }
                ownersSlots[ownersCount++] = slot;
            }
            set(slot, (int) (tally - segment()) | zero | nonNull);
        }
    }

    static void set(int slot, int entry) {
        if (IS_PERMANENT) {
            PAGES[slot / PAGE_SLOTS][slot % PAGE_SLOTS] = entry;
        } else {
            Memory.putInt(TABLE + (long) slot * Integer.BYTES, entry);
        }
    }
}
