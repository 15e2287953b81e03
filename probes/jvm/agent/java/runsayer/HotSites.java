package java.runsayer;

import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * Which sites have had their share of the sample, so that their probes update a tally and call
 * nothing. Even a call that is never made keeps the JIT compiler from optimising the loop around
 * it.
 *
 * <p>So the table is declared stable: the compiler takes an entry that is set for a constant, and
 * drops the call. That cannot be undone, which rules it out where tests share their classes.
 */
final class HotSites {
    /** In an entry's low bits: what the site had seen when it became hot. */
    static final int SAW_NOTHING = 1;

    static final int SAW_SOMETHING = 2;

    static final boolean IS_FOR_GOOD = !Tests.mayRun();

    private static final int MAX_SLOTS = 1 << 22;
    private static final int PAGE_BITS = 10;
    private static final int PAGE_SLOTS = 1 << PAGE_BITS;
    @Stable private static final int[][] PAGES = new int[MAX_SLOTS / PAGE_SLOTS][];

    /** Where entries must be taken back. Raw memory needs no checks, which makes for less code. */
    private static final long TABLE = IS_FOR_GOOD ? 0 : Memory.allocate(MAX_SLOTS * Integer.BYTES);

    private HotSites() {}

    static synchronized void makeRoom(int firstSlot, int count) {
        for (int slot = firstSlot; slot < firstSlot + count; slot++) {
            if (!IS_FOR_GOOD) {
                set(slot, 0);
            } else if (PAGES[slot / PAGE_SLOTS] == null) {
                PAGES[slot / PAGE_SLOTS] = new int[PAGE_SLOTS];
            }
        }
    }

    /** 0 for a site that is not hot. */
    @ForceInline
    static int entry(int site) {
        int slot = site >>> Probes.DETAIL_BITS;
        if (IS_FOR_GOOD) {
            return PAGES[slot >>> PAGE_BITS][slot & PAGE_SLOTS - 1];
        }
        return Memory.getInt(TABLE + (long) slot * Integer.BYTES);
    }

    @ForceInline
    static long tally(int entry) {
        return Probes.SEGMENT + (entry & -Long.BYTES);
    }

    /** Zero and null are nothing. */
    static void add(int slot, long tally) {
        int flags = Tally.flags(tally);
        int nothing = (flags & (Tally.ZERO | Tally.NULL)) == 0 ? 0 : SAW_NOTHING;
        int something = flags == Tally.NULL ? 0 : SAW_SOMETHING;
        if (entry(slot * Probes.STEP) == 0) {
            set(slot, (int) (tally - Probes.SEGMENT) | nothing | something);
        }
    }

    static void set(int slot, int entry) {
        if (IS_FOR_GOOD) {
            PAGES[slot / PAGE_SLOTS][slot % PAGE_SLOTS] = entry;
        } else {
            Memory.putInt(TABLE + (long) slot * Integer.BYTES, entry);
        }
    }
}
