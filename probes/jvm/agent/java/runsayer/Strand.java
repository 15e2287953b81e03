package java.runsayer;

import java.util.Arrays;

/** One thread's part in a recording: its test, and the calls that it is in. */
final class Strand {
    private static final int FRAME_RECORD = 2;
    private static final ThreadLocal<Strand> CURRENT = new ThreadLocal<>();

    final Sample sample = new Sample();

    /** While above zero, nothing that this thread does is recorded. */
    int pauses;

    /** The test that it runs. */
    Tests.Test test;

    boolean runsTests;

    private final Tests.Test startedIn = Tests.INHERITED.get();
    private Call[] calls = new Call[16];
    private int depth;
    private int number;
    private long numberedIn;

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

    static Strand current() {
        Strand strand = CURRENT.get();
        if (strand == null) {
            strand = new Strand();
            CURRENT.set(strand);
        }
        return strand;
    }

    /** Null if nothing is recorded here now. Otherwise the sample is empty. */
    Recording recording() {
        if (pauses > 0) {
            return null;
        }
        sample.size = 0;
        Tests.Test own = test != null || runsTests ? test : startedIn;
        Recording recording =
                own != null && own.isRunning ? own.recording : Tests.outside(runsTests);
        return recording == null || recording.isClosed ? null : recording;
    }

    /** Returns the call's token. */
    int enter(int entrySlot) {
        if (depth == calls.length) {
            calls = Arrays.copyOf(calls, 2 * depth);
        }
        Call call = calls[depth] == null ? calls[depth] = new Call() : calls[depth];
        Call caller = call(depth);
        call.entrySlot = entrySlot;
        call.epoch = 0;
        call.isDelegating = false;
        call.wasDelegatedTo =
                caller != null && caller.isDelegating && Unit.traits(entrySlot) == Unit.CONSTRUCTOR;
        return ++depth;
    }

    void leave(int token) {
        depth = token > 0 ? Math.min(depth, token - 1) : depth;
    }

    /** Null for a call that was not seen to start. */
    Call call(int token) {
        return 0 < token && token <= depth ? calls[token - 1] : null;
    }

    /** Sends what the recording has put in the sample, as events of this call. */
    void send(Recording recording, int token) {
        // Calls below this one have ended, even if the stack was too full for them to say so.
        depth = token > 0 ? Math.min(depth, token) : depth;
        if (sample.size == 0) {
            return;
        }
        pauses++;
        try {
            sample.encodeValues(recording.isLean());
            Call call = call(token);
            boolean isNew = call != null && call.epoch != sample.epoch;
            Unit.Function caller = isNew ? callerOf(token, recording) : null;
            synchronized (recording) {
                if (recording.epoch == sample.epoch) {
                    if (isNew) {
                        announce(recording, token, caller);
                    }
                    sample.send(recording, call == null ? 0 : call.number);
                }
            }
        } finally {
            pauses--;
        }
    }

    private Unit.Function callerOf(int token, Recording recording) {
        if (!recording.hasHotCalls) {
            return token > 1 ? Unit.enteredAt(call(token - 1).entrySlot) : null;
        }
        // A stack trace takes too long to get one for every call.
        if (!call(token).isFirst || recording.isLean()) {
            return null;
        }
        boolean isPastCallee = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            Unit.Function function = isPastCallee ? Unit.runningIn(frame) : null;
            if (function != null) {
                return function;
            }
            isPastCallee |= !frame.getClassName().startsWith("java.runsayer.");
        }
        return null;
    }

    private void announce(Recording recording, int token, Unit.Function caller) {
        if (numberedIn != recording.epoch) {
            numberedIn = recording.epoch;
            number = recording.threads++;
        }
        Call parent = call(token - 1);
        boolean isParent = caller != null && parent != null && parent.entrySlot == caller.entrySlot;
        Bytes record = recording.begin(FRAME_RECORD).varint(number);
        record.varint(isParent && parent.epoch == recording.epoch ? parent.number : 0);
        if (caller != null) {
            record.varint(caller.unit()).varint(caller.index);
        }
        Call call = call(token);
        recording.send();
        call.number = ++recording.frames;
        call.epoch = recording.epoch;
    }
}
