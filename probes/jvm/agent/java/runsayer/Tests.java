package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Gives each running test a recording of its own, and says which one other code records into. */
final class Tests {
    static final int PASSED = 0;
    static final int FAILED = 1;
    static final int SKIPPED = 2;

    /** It was no test, but work that tests may rest on. */
    static final int SHARED = 3;

    static final int STDERR = 2;
    static final int ALIASES = 3;

    /** A thread that a test starts works for that test. */
    static final ThreadLocal<Scope> INHERITED = new InheritableThreadLocal<>();

    private static final int BEGIN_RECORD = 3;
    private static final int OUTPUT_RECORD = 4;
    private static final int END_RECORD = 6;
    private static final int SHARED_WORK = 4;
    private static final int LONGEST_STREAM = 1 << 15;

    private static final List<Recording> ALL = new CopyOnWriteArrayList<>();
    private static final Deque<Recording> IDLE = new ArrayDeque<>();
    private static final List<Scope> RUNNING = new ArrayList<>();

    static Link link;
    static volatile boolean hasLoadedAFramework;
    static long firstSegment;

    /** The only recording until tests run at once. */
    static Recording first;

    private static volatile Scope sole;
    private static volatile boolean isIdle = true;
    private static int openWorks;
    private static long count;

    /** A test or a piece of shared work, while it is being recorded. */
    static final class Work {
        final String name;
        final long token;
        final Recording recording;
        private final boolean restsOnOthers;

        private Work(String name, long token, Recording recording, boolean restsOnOthers) {
            this.name = name;
            this.token = token;
            this.recording = recording;
            this.restsOnOthers = restsOnOthers;
        }

        void send(int stream, String text) {
            byte[] bytes = text.getBytes(UTF_8);
            if (bytes.length > 0) {
                synchronized (recording) {
                    Bytes record = recording.begin(OUTPUT_RECORD).tag(stream);
                    record.raw(bytes, 0, Math.min(bytes.length, LONGEST_STREAM));
                    recording.send();
                }
            }
        }
    }

    private Tests() {}

    /** Whether a test framework has been loaded or could be, while tests are to be told apart. */
    static boolean mayRun() {
        return Agent.SPLITS_TESTS
                && (hasLoadedAFramework
                        || isOnClassPath("junit/framework/Test")
                        || isOnClassPath("org/junit/platform/launcher/Launcher")
                        || isOnClassPath("org/testng/TestNG"));
    }

    private static boolean isOnClassPath(String type) {
        return ClassLoader.getSystemResource(type + ".class") != null;
    }

    /** Call it before any class with probes is loaded. */
    static synchronized void prepare() throws IOException {
        if (first == null) {
            Segment segment = new Segment(link);
            firstSegment = segment.start;
            Rehearsal.run();
            first = new Recording(segment, true);
            if (!HotSites.IS_FOR_GOOD) {
                ALL.add(first);
                IDLE.push(first);
            }
        }
    }

    /** For a thread that works for no test. Null while any runs. */
    static Recording outside() {
        return isIdle ? first : null;
    }

    /** Null unless exactly one test or fixture is running. */
    static Scope sole() {
        return sole;
    }

    static synchronized void setRunning(Scope scope, boolean isRunning) {
        if (isRunning) {
            RUNNING.add(scope);
        } else {
            RUNNING.remove(scope);
        }
        reroute();
    }

    static Work begin(String name, Collection<String> restsOn) throws IOException {
        Work work;
        synchronized (Tests.class) {
            if (IDLE.isEmpty()) {
                first.coolForGood();
                IDLE.push(new Recording(new Segment(link), false));
                ALL.add(IDLE.peek());
            }
            long token = Long.parseLong(link.process) << 32 | ++count;
            work = new Work(name, token, IDLE.pop(), !restsOn.isEmpty());
            openWorks++;
            reroute();
        }
        synchronized (work.recording) {
            work.recording.isTest = true;
            work.recording.begin(BEGIN_RECORD).varint(work.token).sized(name);
            work.recording.send();
            work.recording.startAfresh();
        }
        work.send(SHARED_WORK, String.join("\n", restsOn));
        return work;
    }

    static void end(Work work, int outcome) {
        // The recorder reads segments in any order. It must know shared work before a test that
        // rests on it ends, and must have ended that test before the work is replaced.
        if (outcome == SHARED || work.restsOnOthers) {
            for (Recording other : ALL) {
                if (other != work.recording) {
                    other.awaitEnds(outcome == SHARED);
                }
            }
        }
        synchronized (work.recording) {
            work.recording.sendTallies();
            work.recording.begin(END_RECORD).tag(outcome);
            work.recording.send();
            work.recording.noteEnd(outcome == SHARED);
            work.recording.startAfresh();
        }
        synchronized (Tests.class) {
            IDLE.push(work.recording);
            openWorks--;
            reroute();
        }
    }

    private static void reroute() {
        sole = RUNNING.size() == 1 ? RUNNING.get(0) : null;
        isIdle = RUNNING.isEmpty() && openWorks == 0;
    }
}
