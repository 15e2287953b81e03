package java.runsayer;

import java.runsayer.Recording.Call;
import java.runsayer.TestScope.ThreadScopes;
import java.runsayer.Wire.RecordTag;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One thread's part in a recording: its test, and the calls that it is in. */
final class ThreadState {
    private static final ThreadLocal<ThreadState> CURRENT = new ThreadLocal<>();

    final PendingEvents pending = new PendingEvents();
    final ThreadScopes scopes = ThreadScopes.current();

    /** While above zero, nothing that this thread does is recorded. */
    int pauses;

    /** One for each hooked method that it is in; null where nothing is to be done. */
    final List<MethodEnd> endings = new ArrayList<>();

    /** The call or request that it is in, where those become runs. */
    CallRun run;

    private long runToken;

    private final StartingCall startedBy =
            Settings.SPLITS_CALLS ? StartingCall.ofThisThread() : null;

    /** The call whose task it is running, or null. */
    StartingCall helped;

    boolean isPrinting;

    private Call[] calls = new Call[16];
    private int depth;
    private int number;
    private long numberedIn;

    static ThreadState current() {
        ThreadState thread = CURRENT.get();
        if (thread == null) {
            thread = new ThreadState();
            CURRENT.set(thread);
        }
        return thread;
    }

    /** Null if nothing is recorded here now. Otherwise the sample is empty. */
    Recording recording() {
        if (pauses > 0) {
            return null;
        }
        pending.size = 0;
        Recording recording;
        if (Settings.SPLITS_CALLS) {
            CallRun served = served();
            recording = served == null || !served.isWatched ? null : served.recording;
        } else {
            recording = scopes.recording();
        }
        return recording == null || recording.isClosed ? null : recording;
    }

    /** The call or request that it is in or works for, or null. */
    CallRun served() {
        CallRun tasks = helped == null ? null : helped.run();
        if (tasks != null) {
            return tasks;
        } else if (run != null) {
            // Another thread may have ended a request.
            return run.token == runToken ? run : null;
        }
        return startedBy == null ? null : startedBy.run();
    }

    boolean isInItsOwnRun() {
        return run != null && helped == null;
    }

    /** Null leaves the run that it is in. */
    void switchTo(CallRun next) {
        HotSites.release();
        run = next;
        runToken = next == null ? 0 : next.token;
        depth = 0;
    }

    /**
     * The outermost call, if it is a constructor whose {@code super(…)} runs no traced code now.
     */
    Call delegatingCall() {
        return depth == 1 && calls[0].isDelegating ? calls[0] : null;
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
        boolean inDelegation = caller != null && caller.isDelegating;
        call.wasDelegatedTo =
                inDelegation && TracedClass.traits(entrySlot) == TracedClass.CONSTRUCTOR;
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
        if (pending.size == 0) {
            return;
        }
        pauses++;
        try {
            pending.encodeValues(recording.isLean());
            Call call = call(token);
            boolean isNew = call != null && call.epoch != pending.epoch;
            TracedClass.Function caller = isNew ? callerOf(token, recording) : null;
            synchronized (recording) {
                if (recording.epoch == pending.epoch) {
                    if (isNew) {
                        announce(recording, token, caller);
                    }
                    recording.send(pending, call == null ? 0 : call.number);
                }
            }
        } finally {
            pauses--;
        }
    }

    private TracedClass.Function callerOf(int token, Recording recording) {
        if (!recording.hasHotCalls) {
            return token > 1 ? TracedClass.enteredAt(call(token - 1).entrySlot) : null;
        }
        // A stack trace takes too long to get one for every call.
        if (!call(token).isFirst || recording.isLean()) {
            return null;
        }
        boolean isPastCallee = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            TracedClass.Function function = isPastCallee ? TracedClass.runningIn(frame) : null;
            if (function != null) {
                return function;
            }
            isPastCallee |= !frame.getClassName().startsWith("java.runsayer.");
        }
        return null;
    }

    private void announce(Recording recording, int token, TracedClass.Function caller) {
        if (numberedIn != recording.epoch) {
            numberedIn = recording.epoch;
            number = recording.threads++;
        }
        Call parent = call(token - 1);
        boolean isParent = caller != null && parent != null && parent.entrySlot == caller.entrySlot;
        Encoder record = recording.begin(RecordTag.FRAME).varint(number);
        record.varint(isParent && parent.epoch == recording.epoch ? parent.number : 0);
        if (caller != null) {
            record.varint(caller.unit).varint(caller.index);
        }
        Call call = call(token);
        recording.send();
        call.number = ++recording.frames;
        call.epoch = recording.epoch;
    }
}
