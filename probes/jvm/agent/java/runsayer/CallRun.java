package java.runsayer;

import java.io.File;
import java.io.IOException;
import java.runsayer.CallSampler.Decision;
import java.runsayer.Wire.CallEnd;
import java.runsayer.Wire.CallStream;
import java.runsayer.Wire.RecordTag;
import java.util.Arrays;

/**
 * One call or request after another, on their way to becoming runs.
 *
 * <p>A call's records are held back in the segment. So one that is left out costs the recorder
 * nothing, while one in which the JVM dies is still there to be read.
 */
final class CallRun {
    private static final int LONGEST_PIECE = Wire.MAX_RECORD_BYTES / 2;

    final Recording recording;

    /** Differs from call to call, and is 0 between them. */
    long token;

    /** False for a call that is passed over unread. */
    boolean isWatched;

    /** Only for a Kotlin {@code suspend} function. */
    Object continuation;

    boolean canBeResumed;

    private final Segment segment;
    private CallSampler sampler;

    private String[] names = new String[8];
    private Object[] arguments = new Object[8];
    private int argumentCount;
    private final TypedJson input = new TypedJson();
    private final TypedJson afterwards = new TypedJson();
    private final TypedJson result = new TypedJson();

    /** Stands for its stdout, however that was cut into pieces. */
    private long printed;

    /** Where in the segment its records start. */
    private long start;

    /** The count in the last record of calls that were left out, and where that record lies. */
    private long leftOut;

    private long leftOutStart;
    private long leftOutEnd = -1;

    CallRun(Recording recording) {
        this.recording = recording;
        segment = recording.segment;
    }

    /** Takes how many calls found no room since the last one began. */
    void open(long token, CallSampler sampler, long missed) {
        this.token = token;
        this.sampler = sampler;
        isWatched = sampler.watchesNext();
        printed = 0;
        start = segment.written();
        if (missed > 0) {
            countLeftOut(missed);
            start = segment.written();
        }
    }

    void addArgument(String name, Object value) {
        if (argumentCount == names.length) {
            names = Arrays.copyOf(names, 2 * argumentCount);
            arguments = Arrays.copyOf(arguments, 2 * argumentCount);
        }
        names[argumentCount] = name;
        arguments[argumentCount++] = value;
    }

    void startCall() {
        if (isWatched) {
            start(input.ofFields(names, arguments, argumentCount));
        }
    }

    void start(JsonText json) {
        synchronized (recording) {
            recording.begin(RecordTag.CALL).varint(token);
            recording.send();
            send(CallStream.INPUT, json.array, 0, json.length);
        }
    }

    /** Adds to its stdout or stderr. */
    void print(int stream, byte[] bytes, int from, int to) {
        synchronized (recording) {
            if (isWatched) {
                send(stream, bytes, from, to);
                for (int at = from; at < to && stream == CallStream.STDOUT; at++) {
                    printed = CallSampler.mix(printed ^ bytes[at]);
                }
            }
        }
    }

    /** The value is what it returned or threw. */
    void endCall(Object value, boolean hasRaised) {
        if (!isWatched) {
            end(input.out, CallStream.INPUT_AFTERWARDS, null, null, 0);
            return;
        }
        JsonText later = null;
        if (input.mayChange()) {
            later = afterwards.ofFields(names, arguments, argumentCount);
            later = later.isSameAs(input.out) ? null : later;
        }
        JsonText json = hasRaised ? result.ofRaised(value) : result.of(value);
        end(input.out, CallStream.INPUT_AFTERWARDS, later, json, hasRaised ? errorOf(value) : 0);
    }

    /** The feature of having raised an error of this type; never 0. */
    static long errorOf(Object exception) {
        return CallSampler.mix(exception.getClass().getName().hashCode()) | Long.MIN_VALUE;
    }

    /**
     * Sends it if the sample takes it, and gives it back to the pool.
     *
     * @param later null, or what goes into the stream {@code laterStream}
     * @param error 0 unless it raised one
     */
    void end(JsonText first, int laterStream, JsonText later, JsonText outcome, long error) {
        try {
            synchronized (recording) {
                Decision decision = Decision.LEAVE_OUT;
                long digest = 0;
                if (isWatched) {
                    long inputHash = CallSampler.hash(0, first);
                    digest = CallSampler.hash(inputHash ^ printed ^ error, outcome);
                    digest = later == null ? digest : CallSampler.hash(digest, later);
                    long read = first.length + outcome.length;
                    long bytes = segment.written() - start + outcome.length;
                    decision = sampler.decide(inputHash, digest, error, recording, read, bytes);
                }
                if (decision == Decision.LEAVE_OUT) {
                    countLeftOut(1);
                } else if (decision == Decision.REPEAT) {
                    segment.takeBack(start);
                    sendEnd(CallEnd.REPEATED, digest);
                    segment.publish();
                } else {
                    if (later != null) {
                        send(laterStream, later.array, 0, later.length);
                    }
                    send(CallStream.RESULT, outcome.array, 0, outcome.length);
                    recording.sendTallies();
                    sendEnd(error == 0 ? CallEnd.RETURNED : CallEnd.RAISED, digest);
                    segment.publish();
                }
                close();
            }
        } finally {
            CallPool.giveBack(this);
        }
    }

    /** It was no call of its own after all, and has sent nothing. */
    void cancel() {
        close();
        CallPool.giveBack(this);
    }

    void restartIn(File folder) throws IOException {
        close();
        leftOutEnd = -1;
        recording.restartIn(folder);
    }

    private void close() {
        token = 0;
        isWatched = canBeResumed = false;
        continuation = null;
        Arrays.fill(arguments, 0, argumentCount, null);
        argumentCount = 0;
        recording.startAfresh();
    }

    /**
     * Replaces its records with a count, which is held back too, so that the next can add to it.
     */
    private void countLeftOut(long count) {
        boolean hasCount = start == leftOutEnd && segment.isHeld(leftOutStart);
        segment.takeBack(hasCount ? leftOutStart : start);
        leftOut = hasCount ? leftOut + count : count;
        leftOutStart = segment.written();
        sendEnd(CallEnd.LEFT_OUT, leftOut);
        leftOutEnd = segment.written();
    }

    private void send(int stream, byte[] bytes, int from, int to) {
        for (; from < to; from += LONGEST_PIECE) {
            Encoder record = recording.begin(RecordTag.CALL_OUTPUT).tag(stream);
            record.raw(bytes, from, Math.min(to, from + LONGEST_PIECE));
            recording.send();
        }
    }

    private void sendEnd(int ending, long number) {
        recording.begin(RecordTag.CALL_END).tag(ending).varint(number);
        recording.send();
    }
}
