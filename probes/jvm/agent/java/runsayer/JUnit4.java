package java.runsayer;

import static java.runsayer.Reflection.get;
import static java.runsayer.Reflection.text;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.runsayer.TestScope.ThreadScopes;
import java.runsayer.Wire.TestEnd;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Follows the tests of JUnit 4, and of JUnit 3, which it includes. */
final class JUnit4 {
    private static final String DESCRIPTION = "org.junit.runner.Description";
    private static final String RUNNER = "org.junit.runner.Runner";
    private static final String FAILURE = "org.junit.runner.notification.Failure";

    /** By description: the running container that declares it, for a child on another thread. */
    private static final Map<Object, Node> CONTAINERS = new ConcurrentHashMap<>();

    static MethodEnd onEvent(String event, Object self, Object[] arguments) throws IOException {
        Object subject = arguments[0];
        switch (event) {
            case "junit.failed3":
                failed(subject, (Throwable) arguments[1]);
                return null;
            case "junit.failed":
                Throwable failure = (Throwable) get(subject, FAILURE, "getException");
                failed(get(subject, FAILURE, "getDescription"), failure);
                return null;
            case "junit.aborted":
                Node aborted = running(get(subject, FAILURE, "getDescription"));
                if (aborted != null) {
                    aborted.skip();
                }
                return null;
            case "junit.finished":
                Node finished = running(subject);
                if (finished != null && finished.isTest) {
                    finished.finish();
                }
                return null;
            default:
                return ThreadScopes.current().isInATest() ? null : begin(event, self, arguments);
        }
    }

    private static MethodEnd begin(String event, Object self, Object[] arguments)
            throws IOException {
        Object subject = arguments[0];
        switch (event) {
            case "junit.started":
                Node test = node(subject, false);
                if (test.isTest) {
                    test.enter();
                }
                return null;
            case "junit.ignored":
                Node ignored = node(subject, false);
                ignored.skip();
                ignored.finish();
                return null;
            case "junit.runner":
                return node(get(self, RUNNER, "getDescription"), true).open();
            case "junit.anyRunner":
                // One that is no ParentRunner has no hook of its own.
                boolean hasHook =
                        get(subject, "org.junit.runners.ParentRunner", "getTestClass") != null;
                Object description = hasHook ? null : get(subject, RUNNER, "getDescription");
                return description == null ? null : node(description, true).open();
            case "junit.decorator":
                return node(self, true).open();
            case "junit.makeRunner":
                return construct(((Class<?>) subject).getName());
            case "junit.makeCase":
                return construct(((Class<?>) subject).getName() + "." + arguments[1]);
            default:
                return null;
        }
    }

    private static MethodEnd construct(String name) throws IOException {
        return new Fixture(name + ".<init>", name + ".<init>").enter();
    }

    /** A runner may report a failure of something that it never started. */
    private static void failed(Object key, Throwable failure) throws IOException {
        Node running = running(key);
        if (running != null) {
            running.fail(failure);
        } else if (!ThreadScopes.current().isInATest()) {
            Node unannounced = node(key, false);
            unannounced.declared.inOrder.clear();
            unannounced.fail(failure);
            unannounced.finish();
        }
    }

    /** Null unless this thread is in it. */
    private static Node running(Object key) {
        for (TestScope scope = ThreadScopes.current().scope(); scope != null; scope = scope.below) {
            if (scope instanceof Node && !scope.isOver && ((Node) scope).is(key)) {
                return (Node) scope;
            } else if (scope.isTest) {
                break;
            }
        }
        return null;
    }

    private static boolean isDescription(Object key) {
        return key.getClass().getName().equals(DESCRIPTION);
    }

    private static Node node(Object key, boolean isContainer) {
        TestScope parent = ThreadScopes.current().container();
        if (!isDescription(key)) {
            Object inner = get(key, "junit.extensions.TestDecorator", "getTest");
            String method = text(key, "junit.framework.TestCase", "getName");
            if (inner != null) {
                return new Node(parent, key, null, inner.toString(), null, false);
            } else if (method == null) {
                return new Node(parent, key, null, key.toString(), null, true);
            }
            return new Node(parent, key, key.getClass(), key.getClass().getName(), method, true);
        }
        if (!(parent instanceof Node && ((Node) parent).declared.counts.containsKey(key))) {
            Node elsewhere = CONTAINERS.get(key);
            parent = elsewhere == null ? parent : elsewhere;
        }
        return described(parent, key, isContainer);
    }

    private static Node described(TestScope parent, Object description, boolean isContainer) {
        String method = isContainer ? null : text(description, DESCRIPTION, "getMethodName");
        String className = text(description, DESCRIPTION, "getClassName");
        Class<?> type = classOf(description, className);
        // The container of one row of a parameterised class is called `[0]`.
        if (type == null && className.startsWith("[") && parent instanceof Node) {
            className = ((Node) parent).className + className;
        }
        return new Node(parent, description, type, className, method, method != null);
    }

    /** Null if it names none. The description's own getter would initialise the class. */
    private static Class<?> classOf(Object description, String className) {
        Class<?> known = (Class<?>) Reflection.field(description, "fTestClass");
        try {
            ClassLoader loader = description.getClass().getClassLoader();
            return known != null ? known : Class.forName(className, false, loader);
        } catch (ClassNotFoundException | LinkageError noSuchClass) {
            return null;
        }
    }

    private static final class Node extends TestScope {
        /** A description, or a test of JUnit 3. Null for a method of an ignored class. */
        private final Object key;

        private final Class<?> type;
        private final String className;
        private final String method;
        private final Children declared = new Children();

        Node(
                TestScope parent,
                Object key,
                Class<?> type,
                String className,
                String method,
                boolean isTest) {
            super(parent, method == null ? className : className + "." + method, isTest);
            this.key = key;
            this.type = type;
            this.className = className;
            this.method = method;
            needsClass(type);
            needs.add(name + ".<init>");
            if (key != null && isDescription(key)) {
                declared.addAll((Collection<?>) get(key, DESCRIPTION, "getChildren"));
                identity += parent instanceof Node ? ((Node) parent).declared.nextNumber(key) : "";
            }
            // The outermost class is a suite to the tests of other classes.
            if (suite == null && parent instanceof Node && type != null) {
                Class<?> outer = ((Node) parent).type;
                suite = outer == null || outer == type ? null : outer.getName();
            }
        }

        boolean is(Object other) {
            return other == key || key != null && isDescription(key) && key.equals(other);
        }

        MethodEnd open() throws IOException {
            for (Object child : declared.inOrder) {
                CONTAINERS.put(child, this);
            }
            return enter();
        }

        @Override
        public void end(Object result) throws IOException {
            for (Object child : declared.inOrder) {
                CONTAINERS.remove(child, this);
            }
            finish();
        }

        @Override
        List<TestScope> declaredChildren() {
            List<TestScope> children = new ArrayList<>();
            for (Object child : declared.inOrder) {
                children.add(described(this, child, false));
            }
            // An ignored class does not describe its methods.
            if (children.isEmpty() && outcome == TestEnd.SKIPPED && type != null) {
                for (Method test : type.getMethods()) {
                    if (Reflection.isAnnotated(test, "org.junit.Test")) {
                        children.add(new Node(this, null, type, className, test.getName(), true));
                    }
                }
            }
            return children;
        }

        @Override
        boolean isDisabled() {
            Collection<?> annotations = (Collection<?>) get(key, DESCRIPTION, "getAnnotations");
            for (Object each : annotations == null ? Collections.emptyList() : annotations) {
                if (((Annotation) each).annotationType().getName().equals("org.junit.Ignore")) {
                    return true;
                }
            }
            return false;
        }

        @Override
        void addAliases() {
            if (method == null) {
                aliasAsClass(className);
            } else {
                aliasAsMethod(className, method);
            }
        }
    }

    /** The descriptions in a container. Rows of a parameterised class may well be equal. */
    private static final class Children {
        final List<Object> inOrder = new ArrayList<>();

        /** How many there are like it, and how many of those have started. */
        final Map<Object, int[]> counts = new HashMap<>();

        void addAll(Collection<?> descriptions) {
            for (Object description : descriptions) {
                inOrder.add(description);
                counts.putIfAbsent(description, new int[2]);
                counts.get(description)[0]++;
            }
        }

        /** Empty for the first of its kind. One that starts once too often is being retried. */
        synchronized String nextNumber(Object description) {
            int[] count = counts.get(description);
            int number = count == null ? 1 : Math.min(count[0], ++count[1]);
            return number == 1 ? "" : "/" + number;
        }
    }
}
