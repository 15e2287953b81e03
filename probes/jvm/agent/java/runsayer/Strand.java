package java.runsayer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One thread's part in a recording: its test, and the calls that it is in. */
final class Strand {
    private static final int FRAME_RECORD = 2;
    private static final ThreadLocal<Strand> CURRENT = new ThreadLocal<>();

    final Sample sample = new Sample();

    /** While above zero, nothing that this thread does is recorded. */
    int pauses;

    /** What it does for a test that is yet to be announced, or null. */
    Scope leadIn;

    /** One for each hooked method that it is in; null where nothing is to be done. */
    final List<Hooks.Ending> endings = new ArrayList<>();

    private Scope scope;
    private boolean runsTests;
    private final Scope startedIn = Tests.INHERITED.get();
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
        Scope served = served();
        Recording recording = served == null ? Tests.outside() : served.recording(served == scope);
        return recording == null || recording.isClosed ? null : recording;
    }

    /** The scope that it works for, or null. Only a sole one can have asked it from afar. */
    Scope served() {
        if (scope() != null || runsTests) {
            return scope;
        }
        return startedIn != null && startedIn.isRunning ? startedIn : Tests.sole();
    }

    /** The innermost that it has entered, or null. Another thread may have ended some. */
    Scope scope() {
        while (scope != null && scope.isOver) {
            scope = scope.below;
        }
        return scope;
    }

    /** Where a test that starts here belongs, or null. */
    Scope container() {
        Scope container = scope();
        while (container != null && (container == leadIn || container.isOver)) {
            container = container.below;
        }
        return container;
    }

    boolean isInATest() {
        Scope own = scope() != null || runsTests ? scope : startedIn;
        return own != null && own.isTest && !own.isOver;
    }

    void enter(Scope entered) {
        scope = entered;
        runsTests |= entered.isTest;
        Tests.INHERITED.set(entered);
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
