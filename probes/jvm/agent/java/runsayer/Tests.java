package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Gives each running test a recording of its own, and says which one other code records into. */
final class Tests {
    static final int PASSED = 0;
    static final int FAILED = 1;
    static final int SKIPPED = 2;

    /** A thread that a test starts works for that test. */
    static final ThreadLocal<Test> INHERITED = new InheritableThreadLocal<>();

    private static final int BEGIN_RECORD = 3;
    private static final int OUTPUT_RECORD = 4;
    private static final int END_RECORD = 6;
    private static final int STDERR = 2;
    private static final int LONGEST_FAILURE = 1 << 15;
    private static final int LONGEST_NAME = 1000;

    private static final Deque<Recording> IDLE = new ArrayDeque<>();
    private static final List<Test> RUNNING = new ArrayList<>();

    static Link link;
    static volatile boolean hasLoadedJUnit;
    static long firstSegment;

    /** The only recording until tests run at once. */
    static Recording first;

    private static volatile Recording forRunners;
    private static volatile Recording forOthers;
    private static long count;

    static final class Test {
        /** What the framework knows it by. */
        final Object key;

        final Recording recording;
        int outcome = PASSED;
        volatile boolean isRunning = true;

        Test(Object key, Recording recording) {
            this.key = key;
            this.recording = recording;
        }
    }

    private Tests() {}

    /** Whether JUnit has been loaded or could be, while tests are to be told apart. */
    static boolean mayRun() {
        String inAllButFive = "junit/framework/Test.class";
        String inFive = "org/junit/platform/launcher/Launcher.class";
        return Agent.SPLITS_TESTS
                && (hasLoadedJUnit
                        || ClassLoader.getSystemResource(inAllButFive) != null
                        || ClassLoader.getSystemResource(inFive) != null);
    }

    /** Call it before any class with probes is loaded. */
    static synchronized void prepare() throws IOException {
        if (first == null) {
            Segment segment = new Segment(link);
            firstSegment = segment.start;
            Rehearsal.run();
            forRunners = forOthers = first = new Recording(segment, true);
            if (!HotSites.IS_FOR_GOOD) {
                IDLE.push(first);
            }
        }
    }

    /** For a thread that is in no test. While tests run, only a sole test can have asked for it. */
    static Recording outside(boolean runsTests) {
        return runsTests ? forRunners : forOthers;
    }

    static void begin(Object key, String name) throws IOException {
        Test test;
        long token;
        synchronized (Tests.class) {
            if (IDLE.isEmpty()) {
                first.coolForGood();
                IDLE.push(new Recording(new Segment(link), false));
            }
            test = new Test(key, IDLE.pop());
            token = Long.parseLong(link.process) << 32 | ++count;
            RUNNING.add(test);
            reroute();
        }
        synchronized (test.recording) {
            String kept = name.substring(0, Math.min(name.length(), LONGEST_NAME));
            test.recording.isTest = true;
            test.recording.begin(BEGIN_RECORD).varint(token).sized(kept);
            test.recording.send();
            test.recording.startAfresh();
        }
        Strand strand = Strand.current();
        strand.test = test;
        strand.runsTests = true;
        INHERITED.set(test);
    }

    /** The failure's stack trace becomes the run's stderr. */
    static void fail(Test test, Throwable failure) {
        test.outcome = FAILED;
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        byte[] bytes = text.toString().getBytes(UTF_8);
        synchronized (test.recording) {
            Bytes record = test.recording.begin(OUTPUT_RECORD).tag(STDERR);
            record.raw(bytes, 0, Math.min(bytes.length, LONGEST_FAILURE));
            test.recording.send();
        }
    }

    static void end(Test test) {
        Strand.current().test = null;
        INHERITED.remove();
        test.isRunning = false;
        synchronized (test.recording) {
            test.recording.sendTallies();
            test.recording.begin(END_RECORD).tag(test.outcome);
            test.recording.send();
            test.recording.startAfresh();
        }
        synchronized (Tests.class) {
            RUNNING.remove(test);
            IDLE.push(test.recording);
            reroute();
        }
    }

    private static void reroute() {
        forRunners = RUNNING.isEmpty() ? first : null;
        forOthers = RUNNING.size() == 1 ? RUNNING.get(0).recording : forRunners;
    }
}
