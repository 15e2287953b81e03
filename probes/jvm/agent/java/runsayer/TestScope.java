package java.runsayer;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.runsayer.RecordingPool.OpenRun;
import java.runsayer.Wire.Stream;
import java.runsayer.Wire.TestEnd;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A test, a container of tests such as a class, or a fixture, in any framework. What a thread does
 * belongs to the innermost scope that it has entered.
 *
 * <p>What a container does before its first child is set-up, and every test in it depends on that.
 * What it does between two children prepares the next one. What it does after the last is kept only
 * if it fails.
 */
class TestScope implements MethodEnd {
    /** A thread that a test starts works for that test. */
    private static final ThreadLocal<TestScope> INHERITED = new InheritableThreadLocal<>();

    private static final List<TestScope> RUNNING = new ArrayList<>();

    /** Null unless exactly one test or fixture is running. */
    private static volatile TestScope sole;

    final TestScope parent;
    final String name;
    final boolean isTest;

    /** What reports may call it. */
    final Set<String> aliases = new LinkedHashSet<>();

    /** The keys of the {@link SharedWork} that was done for it in advance. */
    final Set<String> needs = new LinkedHashSet<>();

    /** The outermost suite that it is run in, or null. */
    String suite;

    /** Differs between tests that have the same name but are not the same. */
    String identity = "";

    int outcome = TestEnd.PASSED;
    boolean hasChildren;

    /** What its thread was in when it entered this. */
    TestScope below;

    /** Whether threads without a scope of their own may work for it. */
    volatile boolean isRunning;

    volatile boolean isOver;

    /** Pieces of shared work: all that it depends on, and those that end with it. */
    private final List<String> dependsOn = new ArrayList<>();

    private final List<String> owned = new ArrayList<>();

    /** Its pieces since its last child. */
    private final List<String> latest = new ArrayList<>();

    private final List<Throwable> failures = new ArrayList<>();
    private String failureText = "";
    private String runName;
    private boolean wasEntered;
    private boolean hasStartedAProcess;

    /** Only a test is recorded from its start. Most containers never run traced code. */
    private volatile OpenRun work;

    TestScope(TestScope parent, String name, boolean isTest) {
        this.parent = parent;
        this.name = name;
        this.isTest = isTest;
        if (parent != null) {
            parent.passOnTo(this);
        }
    }

    /** The children that were to run, had it not failed or been skipped. */
    List<TestScope> declaredChildren() {
        return Collections.emptyList();
    }

    /** Whether it is a test after all if it turns out to have no children. */
    boolean mayBeATest() {
        return false;
    }

    /** Called before it is reported. */
    void addAliases() {}

    final void alias(String className, String caseName) {
        aliases.add(TestNames.asLine(className) + "\t" + TestNames.asLine(caseName));
    }

    /** Surefire 2 lets no parentheses through from the JUnit Platform. */
    final void aliasAsMethod(String className, String caseName) {
        alias(className, caseName);
        alias(className, caseName.replace("()", "").replace('(', '{').replace(')', '}'));
    }

    /**
     * How Surefire 3, Surefire 2 and Gradle report what goes wrong in a class, outside its tests.
     */
    final void aliasAsClass(String className) {
        String phase = hasChildren ? "executionError" : "initializationError";
        for (String caseName : new String[] {"", className, phase, "classMethod"}) {
            alias(className, caseName);
        }
    }

    /** It needs the static initialisers of the class and of those above it, and its instances. */
    final void needsClass(Class<?> type) {
        if (type != null && type != Object.class) {
            needsClass(type.getSuperclass());
            needs.add(type.getName() + ".<clinit>");
            needs.add(type.getName() + ".<init>");
        }
    }

    private synchronized void passOnTo(TestScope child) {
        releaseRecording();
        child.suite = suite;
        child.identity = identity;
        child.needs.addAll(needs);
        child.dependsOn.addAll(dependsOn);
        child.dependsOn.addAll(latest);
        if (hasChildren) {
            child.owned.addAll(latest);
        } else {
            dependsOn.addAll(latest);
            owned.addAll(latest);
        }
        latest.clear();
        hasChildren = true;
    }

    /** Does nothing the second time. */
    final TestScope enter() throws IOException {
        if (wasEntered) {
            return this;
        }
        wasEntered = true;
        ThreadScopes thread = ThreadScopes.current();
        if (isTest && thread.beforeTest != null) {
            List<String> pieces = thread.beforeTest.stop();
            dependsOn.addAll(pieces);
            owned.addAll(pieces);
            thread.beforeTest = null;
        }
        below = thread.scope();
        if (below != null) {
            below.releaseRecording();
        }
        thread.enter(this);
        setRunning(true);
        if (isTest) {
            recording(true);
        }
        return this;
    }

    /** Null if it records nothing for this thread. */
    final Recording recording(boolean isOwnThread) {
        OpenRun known = work;
        OpenRun open = known != null ? known : open(isOwnThread);
        return open == null ? null : open.recording;
    }

    /** What a process must be told to belong to it. Null as for {@link #recording}. */
    final synchronized Long tokenForAProcess(boolean isOwnThread) {
        hasStartedAProcess = true;
        return open(isOwnThread) == null ? null : work.token;
    }

    private synchronized OpenRun open(boolean isOwnThread) {
        if (work == null && !isOver && (isOwnThread || isRunning)) {
            try {
                Set<String> earlier = new LinkedHashSet<>(SharedWork.filedUnder(needs));
                earlier.addAll(dependsOn);
                if (isTest && runName == null) {
                    runName = TestNames.distinct(name, identity, suite);
                }
                work = RecordingPool.begin(isTest ? runName : SharedWork.newName(name), earlier);
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
        }
        return work;
    }

    /** Null until its run has begun. */
    final synchronized String runName() {
        return runName;
    }

    /** Whether it is a test that has done something. */
    final synchronized boolean isUnderWay() {
        return isTest && work != null && (work.recording.events > 0 || hasStartedAProcess);
    }

    /** Gives up its recording, so that tests that run in turn need only the one with hot sites. */
    private synchronized void releaseRecording() {
        if (!isTest) {
            setRunning(false);
            endPiece(latest);
        } else if (!isUnderWay()) {
            endPiece(new ArrayList<>());
        }
    }

    /** Makes shared work of what this test has done, so that another run can depend on it too. */
    final synchronized void share() {
        endPiece(latest);
    }

    private void endPiece(List<String> pieces) {
        OpenRun open = work;
        if (open != null) {
            work = null;
            RecordingPool.end(open, TestEnd.SHARED);
            pieces.add(open.name);
        }
    }

    private synchronized void setRunning(boolean isNow) {
        if (isRunning != isNow) {
            isRunning = isNow;
            synchronized (RUNNING) {
                if (isNow) {
                    RUNNING.add(this);
                } else {
                    RUNNING.remove(this);
                }
                sole = RUNNING.size() == 1 ? RUNNING.get(0) : null;
                RecordingPool.countUser(isNow ? 1 : -1);
            }
        }
    }

    /** The failure's stack trace becomes the run's stderr. */
    final void fail(Throwable failure) {
        outcome = TestEnd.FAILED;
        boolean isNew = failure != null;
        for (Throwable known : failures) {
            isNew &= known != failure;
        }
        if (isNew) {
            failures.add(failure);
            StringWriter text = new StringWriter();
            try {
                failure.printStackTrace(new PrintWriter(text));
            } catch (Throwable itsMessageFails) {
                text.append(failure.getClass().getName()).append('\n');
            }
            failureText += text;
        }
    }

    final void skip() {
        outcome = outcome == TestEnd.FAILED ? outcome : TestEnd.SKIPPED;
    }

    /** Whether it is skipped whatever becomes of its container. */
    boolean isDisabled() {
        return false;
    }

    @Override
    public void end(Object result) throws IOException {
        finish();
    }

    final void finish() throws IOException {
        if (isOver) {
            return;
        }
        addAliases();
        if (isTest) {
            report();
        } else {
            close();
            for (TestScope test : affectedTests()) {
                test.outcome = test.isDisabled() ? TestEnd.SKIPPED : outcome;
                if (test.outcome == outcome) {
                    test.failureText = failureText;
                    test.aliases.addAll(aliases);
                }
                test.finish();
            }
        }
        owned.addAll(latest);
        SharedWork.forget(owned);
        INHERITED.set(ThreadScopes.current().scope());
    }

    /** Ends a fixture that was run in advance. Tests find its work by any one of the keys. */
    final void finishFor(String... keys) throws IOException {
        if (outcome == TestEnd.FAILED) {
            finish();
            return;
        }
        List<String> pieces = stop();
        for (int at = 0; at < keys.length && !pieces.isEmpty(); at++) {
            SharedWork.file(keys[at], name, pieces);
        }
        // A test that gave up its recording must be known to run, in case the JVM dies in it.
        TestScope current = ThreadScopes.current().scope();
        INHERITED.set(current);
        if (current != null && current.isTest) {
            current.recording(true);
        }
    }

    /** Those that get a container's outcome: the tests that it kept from running, or itself. */
    private List<TestScope> affectedTests() {
        boolean isEmpty = !hasChildren;
        List<TestScope> kept =
                isEmpty && outcome != TestEnd.PASSED ? declaredChildren() : Collections.emptyList();
        boolean isARun =
                outcome == TestEnd.FAILED
                        || isEmpty && (outcome == TestEnd.SKIPPED || mayBeATest());
        return kept.isEmpty() && isARun
                ? Collections.singletonList(new TestScope(this, name, true))
                : kept;
    }

    private void report() throws IOException {
        enter();
        OpenRun last;
        synchronized (this) {
            dependsOn.addAll(latest);
            last = open(true);
            isOver = true;
            work = null;
            setRunning(false);
        }
        last.send(Stream.STDERR, failureText);
        last.send(Stream.ALIASES, String.join("\n", aliases));
        RecordingPool.end(last, outcome);
    }

    private synchronized void close() {
        isOver = true;
        releaseRecording();
    }

    /** Ends one that is no test, and gives its pieces. */
    private List<String> stop() {
        close();
        List<String> pieces = new ArrayList<>(owned);
        pieces.addAll(latest);
        return pieces;
    }

    /** The scopes that one thread has entered. */
    static final class ThreadScopes {
        private static final ThreadLocal<ThreadScopes> CURRENT = new ThreadLocal<>();

        /** What it does for a test that is yet to be announced, or null. */
        TestScope beforeTest;

        private TestScope scope;
        private boolean runsTests;
        private final TestScope startedIn = INHERITED.get();

        static ThreadScopes current() {
            if (CURRENT.get() == null) {
                CURRENT.set(new ThreadScopes());
            }
            return CURRENT.get();
        }

        /** Null if nothing is recorded here now. */
        Recording recording() {
            TestScope served = served();
            return served == null ? RecordingPool.outside() : served.recording(served == scope);
        }

        /**
         * The scope that it works for, or null. With none of its own, that is the only one running.
         */
        TestScope served() {
            if (scope() != null || runsTests) {
                return scope;
            }
            return startedIn != null && startedIn.isRunning ? startedIn : sole;
        }

        /** The innermost that it has entered, or null. Another thread may have ended some. */
        TestScope scope() {
            while (scope != null && scope.isOver) {
                scope = scope.below;
            }
            return scope;
        }

        /** Where a test that starts here belongs, or null. */
        TestScope container() {
            TestScope container = scope();
            while (container != null && (container == beforeTest || container.isOver)) {
                container = container.below;
            }
            return container;
        }

        boolean isInATest() {
            TestScope own = scope() != null || runsTests ? scope : startedIn;
            return own != null && own.isTest && !own.isOver;
        }

        void enter(TestScope entered) {
            scope = entered;
            runsTests |= entered.isTest;
            INHERITED.set(entered);
        }
    }
}
