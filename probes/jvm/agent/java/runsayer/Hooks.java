package java.runsayer;

import java.io.IOException;
import java.runsayer.TestScope.ThreadScopes;

/**
 * What the methods of test frameworks, web servers and tasks call, once {@code hooks.rs} has
 * rewritten them. A fault here must never fail the user's test.
 *
 * <p>Frameworks run each other, and pass their events on. The first to announce a test is the one
 * that is listened to, and nothing that a test itself runs is another test.
 */
public final class Hooks {
    private Hooks() {}

    /** Gets the method's receiver and its first arguments. */
    public static void notify(String event, Object self, Object a, Object b, Object c, Object d) {
        onEvent(event, self, new Object[] {a, b, c, d});
    }

    /** As {@link #notify}, for a method that will call {@link #leave}. */
    public static void enter(String event, Object self, Object a, Object b, Object c, Object d) {
        MethodEnd ending = onEvent(event, self, new Object[] {a, b, c, d});
        ThreadState.current().endings.add(ending);
    }

    public static void leave(Object result) {
        ThreadState thread = ThreadState.current();
        thread.pauses++;
        try {
            MethodEnd ending = thread.endings.remove(thread.endings.size() - 1);
            if (ending != null) {
                ending.end(result);
            }
        } catch (Throwable ignored) {
        } finally {
            thread.pauses--;
        }
    }

    private static MethodEnd onEvent(String event, Object self, Object[] arguments) {
        ThreadState thread = ThreadState.current();
        boolean isNested = thread.pauses++ > 0;
        try {
            if (!isNested && event.startsWith("task.")) {
                return Tasks.onEvent(event, self);
            } else if (!isNested && Settings.SPLITS_REQUESTS) {
                return Servers.onEvent(event, self, arguments);
            } else if (isNested || !Settings.SPLITS_TESTS) {
                return null;
            } else if (event.endsWith(".<clinit>")) {
                return beginInitialiser(thread.scopes.scope(), event);
            } else if (event.startsWith("platform.")) {
                JUnitPlatform.onEvent(event, self, arguments);
            } else if (event.startsWith("junit.")) {
                return JUnit4.onEvent(event, self, arguments);
            } else if (event.startsWith("testng.")) {
                return TestNg.onEvent(event, self, arguments);
            } else if (event.equals("beforeTest")) {
                beginBeforeTest(thread.scopes);
            }
        } catch (Throwable ignored) {
        } finally {
            thread.pauses--;
        }
        return null;
    }

    /** The framework starts work on a test that it will announce later, on the same thread. */
    private static void beginBeforeTest(ThreadScopes thread) throws IOException {
        if (thread.beforeTest == null && !thread.isInATest()) {
            TestScope container = thread.container();
            thread.beforeTest =
                    new TestScope(null, container == null ? "set-up" : container.name, false);
            thread.beforeTest.enter();
        }
    }

    /** A test class is initialised once, for all of its tests. The event is the fixture's name. */
    private static MethodEnd beginInitialiser(TestScope current, String name) throws IOException {
        if (current == null ? RecordingPool.outside() == null : current.isUnderWay()) {
            return null;
        }
        // It may be the class of a helper, which only this test is known to need.
        if (current != null) {
            synchronized (current) {
                current.needs.add(name);
            }
        }
        return new Fixture(name, name).enter();
    }
}
