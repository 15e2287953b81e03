package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.runsayer.Wire.RecordTag;
import java.runsayer.Wire.Stream;
import java.runsayer.Wire.TestEnd;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Gives each running test a recording of its own, and says which one other code records into. */
final class RecordingPool {
    private static final int LONGEST_STREAM = 1 << 15;

    private static final List<Recording> ALL = new CopyOnWriteArrayList<>();
    private static final Deque<Recording> IDLE = new ArrayDeque<>();

    /** The only recording until tests run at once. */
    static Recording first;

    private static volatile boolean isIdle = true;

    /** The running scopes and the open runs. */
    private static int users;

    private static long count;

    /** A test or a piece of shared work, while it is being recorded. */
    static final class OpenRun {
        final String name;
        final long token;
        final Recording recording;
        private final boolean dependsOnOthers;

        private OpenRun(String name, long token, Recording recording, boolean dependsOnOthers) {
            this.name = name;
            this.token = token;
            this.recording = recording;
            this.dependsOnOthers = dependsOnOthers;
        }

        void send(int stream, String text) {
            byte[] bytes = text.getBytes(UTF_8);
            if (bytes.length > 0) {
                synchronized (recording) {
                    Encoder record = recording.begin(RecordTag.TEST_OUTPUT).tag(stream);
                    record.raw(bytes, 0, Math.min(bytes.length, LONGEST_STREAM));
                    recording.send();
                }
            }
        }
    }

    static synchronized void start(Segment segment) {
        first = new Recording(segment, true);
        if (!HotSites.IS_PERMANENT) {
            ALL.add(first);
            IDLE.push(first);
        }
    }

    /** For a thread that works for no test. Null while any runs. */
    static Recording outside() {
        return isIdle ? first : null;
    }

    static synchronized void countUser(int step) {
        users += step;
        isIdle = users == 0;
    }

    static OpenRun begin(String name, Collection<String> dependsOn) throws IOException {
        OpenRun work;
        synchronized (RecordingPool.class) {
            if (IDLE.isEmpty()) {
                first.disableHotSites();
                IDLE.push(new Recording(new Segment(), false));
                ALL.add(IDLE.peek());
            }
            long token = Long.parseLong(RecorderPipe.own.process) << 32 | ++count;
            work = new OpenRun(name, token, IDLE.pop(), !dependsOn.isEmpty());
            countUser(1);
        }
        synchronized (work.recording) {
            work.recording.isTest = true;
            work.recording.begin(RecordTag.TEST_BEGIN).varint(work.token).sized(name);
            work.recording.send();
            work.recording.startAfresh();
        }
        work.send(Stream.SHARED_WORK, String.join("\n", dependsOn));
        return work;
    }

    static void end(OpenRun work, int outcome) {
        // The recorder reads segments in any order. It must know shared work before a test that
        // depends on it ends, and must have ended that test before the work is replaced.
        if (outcome == TestEnd.SHARED || work.dependsOnOthers) {
            for (Recording other : ALL) {
                if (other != work.recording) {
                    other.awaitEnds(outcome == TestEnd.SHARED);
                }
            }
        }
        synchronized (work.recording) {
            work.recording.sendTallies();
            work.recording.begin(RecordTag.TEST_END).tag(outcome);
            work.recording.send();
            work.recording.noteEnd(outcome == TestEnd.SHARED);
            work.recording.startAfresh();
        }
        synchronized (RecordingPool.class) {
            IDLE.push(work.recording);
            countUser(-1);
        }
    }
}
