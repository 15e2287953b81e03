package java.runsayer;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A test, a container of tests such as a class, or a fixture, in any framework. What a thread does
 * belongs to the innermost scope that it has entered.
 *
 * <p>What a container does before its first child is set-up, and every test in it rests on that.
 * What it does between two children prepares the next one. What it does after the last is kept only
 * if it fails.
 */
class Scope implements Hooks.Ending {
    final Scope parent;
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

    int outcome = Tests.PASSED;

    /** What its thread was in when it entered this. */
    Scope below;

    /** Whether threads without a scope of their own may work for it. */
    volatile boolean isRunning;

    volatile boolean isOver;

    /** Pieces of shared work: all that it rests on, and those that end with it. */
    private final List<String> restsOn = new ArrayList<>();

    private final List<String> owned = new ArrayList<>();

    /** Its pieces since its last child. */
    private final List<String> latest = new ArrayList<>();

    private final List<Throwable> failures = new ArrayList<>();
    private String failureText = "";
    private String runName;
    private boolean wasEntered;
    private boolean hasChildren;
    private boolean hasStartedAProcess;

    /** Only a test is recorded from its start. Most containers never run traced code. */
    private volatile Tests.Work work;

    Scope(Scope parent, String name, boolean isTest) {
        this.parent = parent;
        this.name = name;
        this.isTest = isTest;
        if (parent != null) {
            parent.handOverTo(this);
        }
    }

    /** The children that were to run, had it not failed or been skipped. */
    List<Scope> declaredChildren() {
        return Collections.emptyList();
    }

    /** Whether it is a test after all if it turns out to have no children. */
    boolean mayBeATest() {
        return false;
    }

    /** Called before it is reported. */
    void addAliases() {}

    final boolean hasChildren() {
        return hasChildren;
    }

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

    private synchronized void handOverTo(Scope child) {
        makeRoom();
        child.suite = suite;
        child.identity = identity;
        child.needs.addAll(needs);
        child.restsOn.addAll(restsOn);
        child.restsOn.addAll(latest);
        if (hasChildren) {
            child.owned.addAll(latest);
        } else {
            restsOn.addAll(latest);
            owned.addAll(latest);
        }
        latest.clear();
        hasChildren = true;
    }

    /** Does nothing the second time. */
    final void enter() throws IOException {
        if (wasEntered) {
            return;
        }
        wasEntered = true;
        Strand strand = Strand.current();
        if (isTest && strand.leadIn != null) {
            List<String> pieces = strand.leadIn.stop();
            restsOn.addAll(pieces);
            owned.addAll(pieces);
            strand.leadIn = null;
        }
        below = strand.scope();
        if (below != null) {
            below.makeRoom();
        }
        strand.enter(this);
        setRunning(true);
        if (isTest) {
            recording(true);
        }
    }

    /** Null if it records nothing for this thread. */
    final Recording recording(boolean isOwnThread) {
        Tests.Work open = work;
        if (open == null) {
            open = open(isOwnThread);
        }
        return open == null ? null : open.recording;
    }

    /** What a process must be told to belong to it. Null as for {@link #recording}. */
    final synchronized Long tokenForAProcess(boolean isOwnThread) {
        hasStartedAProcess = true;
        return open(isOwnThread) == null ? null : work.token;
    }

    private synchronized Tests.Work open(boolean isOwnThread) {
        if (work == null && !isOver && (isOwnThread || isRunning)) {
            try {
                Set<String> earlier = new LinkedHashSet<>(SharedWork.filedUnder(needs));
                earlier.addAll(restsOn);
                if (isTest && runName == null) {
                    runName = TestNames.distinct(name, identity, suite);
                }
                work = Tests.begin(isTest ? runName : SharedWork.newName(name), earlier);
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
        }
        return work;
    }

    /** Whether it is a test that has done something. */
    final synchronized boolean isUnderWay() {
        return isTest && work != null && (work.recording.events > 0 || hasStartedAProcess);
    }

    /** Gives up its recording, so that tests that run in turn need only the one with hot sites. */
    private synchronized void makeRoom() {
        if (!isTest) {
            setRunning(false);
            endPiece(latest);
        } else if (!isUnderWay()) {
            endPiece(new ArrayList<>());
        }
    }

    /** Makes shared work of what this test has done, so that another run can rest on it too. */
    final synchronized void share() {
        endPiece(latest);
    }

    private void endPiece(List<String> pieces) {
        Tests.Work open = work;
        if (open != null) {
            work = null;
            Tests.end(open, Tests.SHARED);
            pieces.add(open.name);
        }
    }

    private synchronized void setRunning(boolean isNow) {
        if (isRunning != isNow) {
            isRunning = isNow;
            Tests.setRunning(this, isNow);
        }
    }

    /** The failure's stack trace becomes the run's stderr. */
    final void fail(Throwable failure) {
        outcome = Tests.FAILED;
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
        outcome = outcome == Tests.FAILED ? outcome : Tests.SKIPPED;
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
            for (Scope heir : heirs()) {
                heir.outcome = heir.isDisabled() ? Tests.SKIPPED : outcome;
                if (heir.outcome == outcome) {
                    heir.failureText = failureText;
                    heir.aliases.addAll(aliases);
                }
                heir.finish();
            }
        }
        owned.addAll(latest);
        SharedWork.forget(owned);
        Tests.INHERITED.set(Strand.current().scope());
    }

    /** Ends a fixture that was run in advance. Tests find its work by any one of the keys. */
    final void finishFor(String... keys) throws IOException {
        if (outcome == Tests.FAILED) {
            finish();
            return;
        }
        List<String> pieces = stop();
        for (int at = 0; at < keys.length && !pieces.isEmpty(); at++) {
            SharedWork.file(keys[at], name, pieces);
        }
        // A test that made room for it must be known to run, in case the JVM dies in it.
        Scope current = Strand.current().scope();
        Tests.INHERITED.set(current);
        if (current != null && current.isTest) {
            current.recording(true);
        }
    }

    /**
     * The tests that get a container's outcome: those that it kept from running, or else itself.
     */
    private List<Scope> heirs() {
        boolean isEmpty = !hasChildren;
        List<Scope> kept =
                isEmpty && outcome != Tests.PASSED ? declaredChildren() : Collections.emptyList();
        boolean isARun =
                outcome == Tests.FAILED || isEmpty && (outcome == Tests.SKIPPED || mayBeATest());
        return kept.isEmpty() && isARun
                ? Collections.singletonList(new Scope(this, name, true))
                : kept;
    }

    private void report() throws IOException {
        enter();
        Tests.Work last;
        synchronized (this) {
            restsOn.addAll(latest);
            last = open(true);
            isOver = true;
            work = null;
            setRunning(false);
        }
        last.send(Tests.STDERR, failureText);
        last.send(Tests.ALIASES, String.join("\n", aliases));
        Tests.end(last, outcome);
    }

    private synchronized void close() {
        isOver = true;
        makeRoom();
    }

    /** Ends one that is no test, and gives its pieces. */
    private List<String> stop() {
        close();
        List<String> pieces = new ArrayList<>(owned);
        pieces.addAll(latest);
        return pieces;
    }
}
