package java.runsayer;

import java.io.IOException;

/**
 * What the methods of test frameworks call, once {@code hooks.rs} has rewritten them. A fault here
 * must never fail the user's test.
 *
 * <p>Frameworks run each other, and pass their news on. The first to announce a test is the one
 * that is listened to, and nothing that a test itself runs is another test.
 */
public final class Hooks {
    /** What is to be done when a hooked method ends. */
    interface Ending {
        /** Takes what the method returned or threw. */
        void end(Object result) throws IOException;
    }

    private Hooks() {}

    /** Gets the method's receiver and its first arguments. */
    public static void notify(String event, Object self, Object a, Object b, Object c, Object d) {
        hear(event, self, new Object[] {a, b, c, d});
    }

    /** As {@link #notify}, for a method that will call {@link #leave}. */
    public static void enter(String event, Object self, Object a, Object b, Object c, Object d) {
        Ending ending = hear(event, self, new Object[] {a, b, c, d});
        Strand.current().endings.add(ending);
    }

    public static void leave(Object result) {
        Strand strand = Strand.current();
        strand.pauses++;
        try {
            Ending ending = strand.endings.remove(strand.endings.size() - 1);
            if (ending != null) {
                ending.end(result);
            }
        } catch (Throwable ignored) {
        } finally {
            strand.pauses--;
        }
    }

    private static Ending hear(String event, Object self, Object[] arguments) {
        Strand strand = Strand.current();
        boolean isEcho = strand.pauses++ > 0;
        try {
            if (isEcho || !Agent.SPLITS_TESTS) {
                return null;
            } else if (event.endsWith(".<clinit>")) {
                return beginInitialiser(strand, event);
            } else if (event.startsWith("platform.")) {
                JUnitPlatform.hear(event, self, arguments);
            } else if (event.startsWith("junit.")) {
                return JUnit4.hear(event, self, arguments);
            } else if (event.startsWith("testng.")) {
                return TestNg.hear(event, self, arguments);
            } else if (event.equals("leadIn")) {
                beginLeadIn(strand);
            }
        } catch (Throwable ignored) {
        } finally {
            strand.pauses--;
        }
        return null;
    }

    /** The framework starts work on a test that it will announce later, on the same thread. */
    private static void beginLeadIn(Strand strand) throws IOException {
        if (strand.leadIn == null && !strand.isInATest()) {
            Scope container = strand.container();
            strand.leadIn = new Scope(null, container == null ? "set-up" : container.name, false);
            strand.leadIn.enter();
        }
    }

    /** A test class is initialised once, for all of its tests. The event is the fixture's name. */
    private static Ending beginInitialiser(Strand strand, String name) throws IOException {
        Scope current = strand.scope();
        if (current == null ? Tests.outside() == null : current.isUnderWay()) {
            return null;
        }
        // It may be the class of a helper, which only this test is known to need.
        if (current != null) {
            synchronized (current) {
                current.needs.add(name);
            }
        }
        return new Fixture(name, name).begin();
    }
}
