package java.runsayer;

import static java.runsayer.Reflection.get;
import static java.runsayer.Reflection.is;
import static java.runsayer.Reflection.text;

import java.io.IOException;
import java.lang.reflect.Method;
import java.runsayer.TestScope.ThreadScopes;
import java.runsayer.Wire.TestEnd;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Follows the tests of the JUnit Platform's engines: Jupiter (JUnit 5 and 6), Spock and others. */
final class JUnitPlatform {
    private static final String ENGINE = "org.junit.platform.engine.";
    private static final String DESCRIPTOR = ENGINE + "TestDescriptor";
    private static final String RESULT = ENGINE + "TestExecutionResult";
    private static final String CLASS_SOURCE = ENGINE + "support.descriptor.ClassSource";
    private static final String METHOD_SOURCE = ENGINE + "support.descriptor.MethodSource";
    private static final String JUPITER = "org.junit.jupiter.api.";
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");
    private static final String[] SINGLE_TESTS = {JUPITER + "Test"};
    private static final String[] TESTS_WITH_CASES = {
        JUPITER + "TestTemplate", JUPITER + "TestFactory"
    };

    /** By descriptor: those that have begun and not finished. */
    private static final Map<Object, Node> NODES =
            Collections.synchronizedMap(new IdentityHashMap<>());

    /** A suite has listeners of its own, so the events of its tests come twice in a row. */
    private static final ThreadLocal<Object> LAST_FINISHED = new ThreadLocal<>();

    static void onEvent(String event, Object self, Object[] arguments) throws IOException {
        boolean isTask = event.equals("platform.task");
        Object descriptor = isTask ? Reflection.field(self, "testDescriptor") : arguments[0];
        if (descriptor == LAST_FINISHED.get()) {
            return;
        }
        Node node = NODES.get(descriptor);
        if (node == null && (node = admit(descriptor, isTask)) == null) {
            return;
        }
        if (event.equals("platform.skipped")) {
            node.skip();
        } else if (event.equals("platform.finished")) {
            String status = text(arguments[1], RESULT, "getStatus");
            if (status.equals("ABORTED")) {
                node.skip();
            } else if (status.equals("FAILED")) {
                node.fail((Throwable) get(arguments[1], RESULT, "getThrowable"));
            }
        } else {
            if (!event.equals("platform.registered")) {
                node.enter();
            }
            return;
        }
        NODES.remove(descriptor);
        LAST_FINISHED.set(descriptor);
        node.finish();
    }

    /** Null for what a test itself launches, and for the tests that another class follows. */
    private static Node admit(Object descriptor, boolean isTask) {
        Object above = get(descriptor, DESCRIPTOR, "getParent");
        Node parent = NODES.get(above);
        if (parent == null
                ? above != null || isTask || ThreadScopes.current().isInATest()
                : parent.isForAnotherFramework) {
            return null;
        }
        Node node = new Node(parent, new Naming(parent == null ? null : parent.naming, descriptor));
        NODES.put(descriptor, node);
        return node;
    }

    private static final class Node extends TestScope {
        private final Naming naming;
        private final boolean isForAnotherFramework;

        Node(Node parent, Naming naming) {
            super(parent, naming.name, !is(naming.descriptor, DESCRIPTOR, "isContainer"));
            this.naming = naming;
            isForAnotherFramework =
                    naming.segment.equals("engine:junit-vintage")
                            || naming.segment.equals("engine:testng");
            identity = naming.id.substring(Math.max(naming.id.lastIndexOf("[engine:"), 0));
            if (suite == null && naming.segment.startsWith("suite:")) {
                suite = naming.className;
            }
            needsClass(naming.type);
        }

        @Override
        List<TestScope> declaredChildren() {
            List<TestScope> children = new ArrayList<>();
            for (Object child : (Collection<?>) get(naming.descriptor, DESCRIPTOR, "getChildren")) {
                children.add(new Node(this, new Naming(naming, child)));
            }
            return children;
        }

        @Override
        boolean mayBeATest() {
            return is(naming.descriptor, DESCRIPTOR, "isTest");
        }

        @Override
        boolean isDisabled() {
            Method method = (Method) get(naming.source, METHOD_SOURCE, "getJavaMethod");
            return method != null && Reflection.isAnnotated(method, JUPITER + "Disabled");
        }

        @Override
        void addAliases() {
            String display = naming.display;
            String legacy = text(naming.descriptor, DESCRIPTOR, "getLegacyReportingName");
            Naming above = naming.parent;
            for (String className : naming.reportedClasses) {
                if (!isTest && (outcome != TestEnd.PASSED || hasChildren)) {
                    aliasAsClass(className);
                }
                if (isTest || naming.isWithinClass) {
                    aliasAsMethod(className, legacy);
                    alias(className, display);
                    alias(className, naming.phrasedMethod());
                    // Surefire 3.2 does not number the cases of a method without parameters.
                    if (naming.method != null && legacy.startsWith(naming.method + "()")) {
                        alias(className, naming.method);
                    }
                }
            }
            // Surefire 3 does not look for the class of a test that has no method.
            if (naming.method == null && above != null) {
                alias(above.display, display);
            }
        }
    }

    /** What a descriptor is called, from what its parent is. */
    private static final class Naming {
        final Naming parent;
        final Object descriptor;
        final Object source;
        final String id;
        final String display;

        /** The last part of its unique id, such as {@code nested-class:Inner}. */
        final String segment;

        /** Null unless its source is a method. */
        final String method;

        final String name;
        final boolean isWithinClass;
        Class<?> type;

        /** An inherited nested class is named after the class that inherits it. */
        String className;

        /** Its class as reports have it: the one that is declared, and any display name. */
        List<String> reportedClasses = Collections.emptyList();

        /** The display names of its class and of those around that. */
        private String phrasedClass;

        /** Its name, less the numbers of its cases, and those numbers. */
        private String stem;

        private String cases = "";
        private boolean isWithinMethod;

        Naming(Naming parent, Object descriptor) {
            this.parent = parent;
            this.descriptor = descriptor;
            source = get(descriptor, DESCRIPTOR, "getSource");
            id = text(descriptor, DESCRIPTOR, "getUniqueId");
            display = text(descriptor, DESCRIPTOR, "getDisplayName");
            segment = id.substring(id.lastIndexOf('[') + 1, id.length() - 1);
            method = text(source, METHOD_SOURCE, "getMethodName");
            if (parent != null && !segment.startsWith("engine:")) {
                type = parent.type;
                className = parent.className;
                reportedClasses = parent.reportedClasses;
                phrasedClass = parent.phrasedClass;
                stem = parent.stem;
                cases = parent.cases;
                isWithinMethod = parent.isWithinMethod;
            }
            String value = segment.substring(segment.indexOf(':') + 1);
            String ownClass = text(source, CLASS_SOURCE, "getClassName");
            boolean isClass = false;
            if (value.startsWith("#") && NUMBER.matcher(value.substring(1)).matches()) {
                cases += "[" + value.substring(1) + "]";
                if (!isWithinMethod) {
                    // Surefire 3.5.4 numbers the cases of a parameterised class in its name.
                    reportedClasses = new ArrayList<>(reportedClasses);
                    reportedClasses.add(text(descriptor, DESCRIPTOR, "getLegacyReportingName"));
                }
            } else if (isWithinMethod && NUMBER.matcher(value).matches()) {
                // Spock counts from 0.
                cases += "[" + (Integer.parseInt(value) + 1) + "]";
            } else if (method != null && !isWithinMethod) {
                nameMethod();
            } else if (ownClass != null && !isWithinMethod && isAnotherClass(ownClass)) {
                isClass = true;
                boolean isNested = segment.startsWith("nested-class") && className != null;
                setClass(isNested ? className + "$" + value : ownClass, ownClass);
                type = (Class<?>) get(source, CLASS_SOURCE, "getJavaClass");
            } else if (className != null) {
                stem += "." + display;
            } else {
                Object container = parent == null ? null : parent.descriptor;
                String above = text(container, DESCRIPTOR, "getLegacyReportingName");
                stem = above == null ? display : above + "." + display;
                reportedClasses = Collections.singletonList(above == null ? display : above);
            }
            isWithinClass = !isClass && parent != null;
            name = stem + cases;
        }

        /** Surefire puts the display names of the methods above it first, from the nearest. */
        String phrasedMethod() {
            StringJoiner methods = new StringJoiner(" ");
            for (Naming above = parent; above != null; above = above.parent) {
                if (above.method != null) {
                    methods.add(above.display);
                }
            }
            boolean needsSpace = methods.length() > 0 && !display.startsWith("[");
            return methods + (needsSpace ? " " : "") + display;
        }

        /** Some engines give a test its class for a source. */
        private boolean isAnotherClass(String declared) {
            return className == null || !reportedClasses.contains(declared);
        }

        private void setClass(String name, String declared) {
            className = stem = name;
            reportedClasses = new ArrayList<>(Collections.singleton(declared));
            if (method != null) {
                return;
            }
            phrasedClass = phrasedClass == null ? display : phrasedClass + " " + display;
            for (String shown : new String[] {display, phrasedClass}) {
                if (!declared.endsWith(shown.replace(' ', '$'))) {
                    reportedClasses.add(shown);
                }
            }
        }

        private void nameMethod() {
            String declared = text(source, METHOD_SOURCE, "getClassName");
            if (className == null) {
                setClass(declared, declared);
            }
            boolean isInherited = reportedClasses.contains(declared);
            stem = (isInherited ? className : declared) + "." + method;
            isWithinMethod = true;
            String parameters = text(source, METHOD_SOURCE, "getMethodParameterTypes");
            if (parameters != null && !parameters.isEmpty()) {
                // A test with cases cannot be mistaken for one without.
                boolean hasCases = is(descriptor, DESCRIPTOR, "isContainer");
                String[] rivals = hasCases ? TESTS_WITH_CASES : SINGLE_TESTS;
                if (Reflection.overloads(type, method, rivals).size() > 1) {
                    String legacy = text(descriptor, DESCRIPTOR, "getLegacyReportingName");
                    stem += legacy.substring(legacy.indexOf('('), legacy.indexOf(')') + 1);
                }
            }
        }
    }
}
