package java.runsayer;

import static java.runsayer.Wire.Sampler.*;

import java.runsayer.Wire.Limits;
import java.runsayer.Wire.TallyLayout;

/** Which calls become runs. It follows {@code PartSampler} in {@code sampler.rs} step by step. */
final class CallSampler {
    enum Decision {
        KEEP,
        REPEAT,
        LEAVE_OUT
    }

    private long limit = Long.parseUnsignedLong(System.getenv(Wire.MOST_PARTS_VARIABLE));
    private long offered;
    private long rare;
    private long keptBytes;
    private long credit = Limits.MOST_PART_BYTES;
    private final byte[] features = new byte[FEATURE_SLOTS];

    /** The digests of the kept calls and of their inputs, by open addressing. 0 is a free place. */
    private long[] kept = new long[1024];

    private int keptCount;

    CallSampler() {
        limit = limit < 0 ? Long.MAX_VALUE : limit;
    }

    /** Whether the next call is to be looked at. Few are, after many with large arguments. */
    boolean watchesNext() {
        // Threads that race here lose a little credit, or gain some.
        return (credit += BYTES_FOR_A_CALL) > 0;
    }

    /** The caller holds the recording's lock. The error is 0 unless the call raised one. */
    synchronized Decision decide(
            long input, long digest, long error, Recording recording, long read, long bytes) {
        credit -= read;
        if (isKept(digest)) {
            return Decision.REPEAT;
        }
        boolean isRare = error != 0 && isRare(error);
        for (int number = 0; number < recording.tallyCount(); number++) {
            isRare |= isRare(featureOf(recording.segment.tally(number)));
        }
        boolean isUsual = offered < limit || isDrawn(isKept(input) ? digest : input);
        offered++;
        if (!isUsual) {
            if (!isRare || 2 * rare >= limit) {
                return Decision.LEAVE_OUT;
            }
            rare++;
        }
        keep(input);
        keep(digest);
        keptBytes += bytes;
        if (keptBytes >= Limits.MOST_PART_BYTES) {
            limit = Math.min(limit, offered);
        }
        return Decision.KEEP;
    }

    private boolean isDrawn(long lot) {
        return (lot >>> 11) * 0x1p-53 * offered * THINNING < limit;
    }

    private boolean isRare(long feature) {
        int slot = (int) feature & FEATURE_SLOTS - 1;
        boolean isRare = features[slot] < RARE_BELOW;
        if (isRare) {
            features[slot]++;
        }
        return isRare;
    }

    private static long featureOf(long tally) {
        long outcomes = 0;
        for (int at = TallyLayout.COUNTS; at < TallyLayout.MIN; at += Long.BYTES) {
            outcomes = outcomes << 1 | Long.signum(Memory.getLong(tally + at));
        }
        long site = (long) Memory.getInt(tally + TallyLayout.SITE) << 32;
        long unit = Memory.getLong(tally + TallyLayout.UNIT);
        return mix(unit ^ (site | (long) Tally.flags(tally) << 3 | outcomes));
    }

    private int placeOf(long digest) {
        int place = (int) digest & kept.length - 1;
        while (kept[place] != 0 && kept[place] != digest) {
            place = place + 1 & kept.length - 1;
        }
        return place;
    }

    private boolean isKept(long digest) {
        return kept[placeOf(digest)] != 0;
    }

    private void keep(long digest) {
        if (++keptCount > kept.length / 2) {
            long[] earlier = kept;
            kept = new long[2 * earlier.length];
            for (long known : earlier) {
                if (known != 0) {
                    kept[placeOf(known)] = known;
                }
            }
        }
        kept[placeOf(digest)] = digest;
    }

    static long hash(long seed, Encoder text) {
        long hash = mix(seed ^ text.length);
        int at = 0;
        for (; at + Long.BYTES <= text.length; at += Long.BYTES) {
            hash = mix(hash ^ Memory.longAt(text.array, at));
        }
        long rest = 0;
        for (; at < text.length; at++) {
            rest = rest << 8 | text.array[at] & 0xff;
        }
        return mix(hash ^ rest);
    }

    static long mix(long word) {
        word += 0x9e3779b97f4a7c15L;
        word = (word ^ word >>> 30) * 0xbf58476d1ce4e5b9L;
        word = (word ^ word >>> 27) * 0x94d049bb133111ebL;
        return word ^ word >>> 31;
    }
}
