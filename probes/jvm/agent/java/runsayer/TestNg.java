package java.runsayer;

import static java.runsayer.Reflection.field;
import static java.runsayer.Reflection.get;
import static java.runsayer.Reflection.is;
import static java.runsayer.Reflection.text;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.runsayer.TestScope.ThreadScopes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;

/** Follows the tests of TestNG 6 and 7. */
final class TestNg {
    private static final String METHOD = "org.testng.ITestNGMethod";
    private static final String RESULT = "org.testng.ITestResult";
    private static final String XML = "org.testng.xml.Xml";
    private static final String TEST = "org.testng.annotations.Test";
    private static final String SKIP = "org.testng.SkipException";

    private static final Integer FAILURE = 2;
    private static final Integer SKIPPED = 3;
    private static final Integer FAILURE_WITHIN_PERCENTAGE = 4;
    private static final Integer STARTED = 16;

    /** By instance: the factory that made it, and its place among that factory's. */
    private static final Map<Object, FactoryProduct> PRODUCTS =
            Collections.synchronizedMap(new IdentityHashMap<>());

    /** The test methods that are running, since their cases may run on other threads. */
    private static final Map<String, TestMethod> RUNNING = new ConcurrentHashMap<>();

    static MethodEnd onEvent(String event, Object self, Object[] arguments) throws IOException {
        ThreadScopes thread = ThreadScopes.current();
        TestScope current = thread.scope();
        // This is how the JUnit Platform discovers them.
        if (Boolean.getBoolean("testng.mode.dryrun")) {
            return null;
        } else if (event.equals("testng.configure")) {
            return configure(new MethodInfo(self, arguments[1]));
        } else if (event.equals("testng.result")) {
            if (current instanceof Invocation) {
                ((Invocation) current).onResult(arguments[0]);
            } else if (current instanceof TestMethod) {
                ((TestMethod) current).onResultWithoutInvocation(arguments[0]);
            }
            return null;
        } else if (thread.isInATest()) {
            return null;
        }
        switch (event) {
            case "testng.makeInstance":
                Object type = get(self, "org.testng.IClass", "getRealClass");
                return new Construction(((Class<?>) type).getName() + ".<init>").enter();
            case "testng.factory":
                Class<?> maker = (Class<?>) get(self, METHOD, "getRealClass");
                String factory = maker.getName() + "." + text(self, METHOD, "getMethodName");
                return new Construction(factory).enter();
            case "testng.method":
                MethodInfo info = new MethodInfo(self, arguments[0]);
                return RUNNING.containsKey(info.key) ? null : new TestMethod(info).open();
            default:
                return invoke(self, arguments);
        }
    }

    private static MethodEnd invoke(Object invoker, Object[] arguments) throws IOException {
        // Version 7 has its arguments in one object.
        boolean isPacked = arguments[3] == null;
        Object method = isPacked ? field(arguments[0], "tm") : arguments[1];
        Number row = (Number) (isPacked ? field(arguments[0], "parametersIndex") : arguments[3]);
        return RUNNING.get(new MethodInfo(invoker, method).key).next(row.intValue()).enter();
    }

    private static MethodEnd configure(MethodInfo info) throws IOException {
        ThreadScopes thread = ThreadScopes.current();
        TestScope current = thread.scope();
        Object method = info.method;
        boolean isForGroups = is(method, METHOD, "isBeforeGroupsConfiguration");
        if (thread.isInATest()) {
            Invocation test = current instanceof Invocation ? (Invocation) current : null;
            if (test == null || test.method.info.context != info.context) {
                return null;
            } else if (!isForGroups || test.isUnderWay()) {
                return test.new OwnConfiguration(info);
            }
        }
        List<String> keys = new ArrayList<>();
        if (is(method, METHOD, "isBeforeSuiteConfiguration")) {
            keys.add(info.suiteKey);
        } else if (is(method, METHOD, "isBeforeTestConfiguration")) {
            keys.add(info.testKey);
        } else if (is(method, METHOD, "isBeforeClassConfiguration")) {
            keys.add(info.instanceKey);
        } else if (isForGroups) {
            keys.addAll(info.groupKeys("getBeforeGroups"));
        }
        return new Configuration(info, keys.toArray(new String[0])).enter();
    }

    private static Object status(Object result) {
        return get(result, RESULT, "getStatus");
    }

    private static Throwable throwable(Object result) {
        return (Throwable) get(result, RESULT, "getThrowable");
    }

    /** What a configuration method failed with, given how its invoker ended. Null if it did not. */
    private static Throwable failureIn(Object ending) {
        Throwable failure = ending instanceof Throwable ? (Throwable) ending : null;
        while (failure != null
                && failure.getCause() != null
                && (failure instanceof InvocationTargetException
                        || failure.getClass().getName().equals("org.testng.TestNGException"))) {
            failure = failure.getCause();
        }
        return is(failure, SKIP, "isSkip") ? null : failure;
    }

    private static final class FactoryProduct {
        final String factory;
        final int number;

        FactoryProduct(String factory, int number) {
            this.factory = factory;
            this.number = number;
        }
    }

    /** A test or configuration method, on one instance and in one {@code <test>} of a suite. */
    private static final class MethodInfo {
        final Object context;
        final Object method;
        final Method declared;
        final Class<?> type;
        final FactoryProduct product;
        final String testName;

        /** The keys of the shared work at each level, and of the method itself. */
        final String suiteKey;

        final String testKey;
        final String instanceKey;
        final String key;

        MethodInfo(Object invoker, Object method) {
            this.method = method;
            context = field(invoker, "m_testContext");
            Object wrapped = get(method, METHOD, "getConstructorOrMethod");
            declared =
                    (Method) get(wrapped, "org.testng.internal.ConstructorOrMethod", "getMethod");
            Object instance = get(method, METHOD, "getInstance");
            Object testClass = get(method, METHOD, "getTestClass");
            Object real = get(testClass, "org.testng.IClass", "getRealClass");
            type = real == null ? declared.getDeclaringClass() : (Class<?>) real;
            product = PRODUCTS.get(instance);
            // The context's getters cannot be looked up without Guice, which is optional.
            Object xmlTest = get(testClass, "org.testng.IClass", "getXmlTest");
            Object xmlSuite = get(xmlTest, XML + "Test", "getSuite");
            testName = text(xmlTest, XML + "Test", "getName");
            suiteKey = text(xmlSuite, XML + "Suite", "getName") + "\n";
            testKey = suiteKey + testName + "\n";
            String made = product == null ? "" : product.factory + product.number;
            instanceKey = testKey + type.getName() + "\n" + made;
            key = instanceKey + "\n" + declared;
        }

        String name() {
            StringJoiner parameters = new StringJoiner(", ", "(", ")").setEmptyValue("");
            if (declared.getParameterCount() > 0
                    && Reflection.overloads(type, declared.getName(), TEST).size() > 1) {
                for (Class<?> parameter : declared.getParameterTypes()) {
                    parameters.add(parameter.getSimpleName());
                }
            }
            String made = product == null ? "" : "[" + product.number + "]";
            return type.getName() + "." + declared.getName() + parameters + made;
        }

        List<String> groupKeys(String getter) {
            List<String> keys = new ArrayList<>();
            for (String group : (String[]) get(method, METHOD, getter)) {
                keys.add(testKey + "group " + group);
            }
            return keys;
        }

        /** An attribute of its {@code @Test}, or null. */
        Object annotated(String attribute) {
            for (Annotation annotation : declared.getAnnotations()) {
                if (annotation.annotationType().getName().equals(TEST)) {
                    return get(annotation, TEST, attribute);
                }
            }
            return null;
        }

        /** Each {@code <test>} has its own parameters, so a class in two of them is two tests. */
        void describe(TestScope scope) {
            scope.suite = testName;
            scope.identity = declared + (product == null ? "" : product.factory);
            scope.needs.addAll(Arrays.asList(suiteKey, testKey));
            scope.needsClass(type);
            if (product != null) {
                scope.needs.add(product.factory);
            }
            scope.needs.add(instanceKey);
            scope.alias(type.getName(), declared.getName());
        }
    }

    /** Makes instances of a test class. If that fails, TestNG runs nothing. */
    private static final class Construction extends Fixture {
        Construction(String name) {
            super(name, name);
        }

        @Override
        public void end(Object result) throws IOException {
            if (result instanceof Throwable) {
                fail((Throwable) result);
            } else if (result instanceof Object[]) {
                int number = 0;
                for (Object made : (Object[]) result) {
                    for (String wrapper :
                            Arrays.asList("internal.IParameterInfo", "IInstanceInfo")) {
                        Object inner = get(made, "org.testng." + wrapper, "getInstance");
                        made = inner == null ? made : inner;
                    }
                    PRODUCTS.put(made, new FactoryProduct(name, ++number));
                }
            }
            super.end(result);
        }
    }

    /** A configuration method that is not part of one test. */
    private static final class Configuration extends Fixture {
        Configuration(MethodInfo info, String[] keys) {
            super(info.name(), keys);
            info.describe(this);
        }

        @Override
        public void end(Object result) throws IOException {
            if (failureIn(result) != null) {
                fail(failureIn(result));
            }
            super.end(result);
        }
    }

    /** All invocations of a test method. What its data provider does is their set-up. */
    private static final class TestMethod extends TestScope {
        private final MethodInfo info;
        private final boolean hasRows;
        private final boolean isRepeated;

        /** By row: how many invocations it has had. */
        private final Map<Integer, Integer> counts = new HashMap<>();

        /** By thread: the name of the invocation that it is about to try again. */
        private final Map<Thread, String> retries = new ConcurrentHashMap<>();

        TestMethod(MethodInfo info) {
            super(ThreadScopes.current().container(), info.name(), false);
            this.info = info;
            info.describe(this);
            needs.addAll(info.groupKeys("getGroups"));
            Object provider = info.annotated("dataProvider");
            hasRows =
                    is(info.method, METHOD, "isDataDriven")
                            || provider != null && !provider.equals("");
            isRepeated = (Integer) get(info.method, METHOD, "getInvocationCount") > 1;
        }

        MethodEnd open() throws IOException {
            RUNNING.put(info.key, this);
            return enter();
        }

        synchronized Invocation next(int row) {
            String cases = retries.remove(Thread.currentThread());
            if (cases == null) {
                counts.put(row, counts.getOrDefault(row, 0) + 1);
                cases = name + (hasRows ? "[" + (row + 1) + "]" : "");
                cases += isRepeated ? "[" + counts.get(row) + "]" : "";
            }
            return new Invocation(this, cases, row);
        }

        /** A test that it depends on has failed, or its data provider has. */
        void onResultWithoutInvocation(Object result) {
            if (FAILURE.equals(status(result))) {
                fail(throwable(result));
            } else if (SKIPPED.equals(status(result))) {
                skip();
            }
        }

        @Override
        public void end(Object result) throws IOException {
            RUNNING.remove(info.key);
            finish();
        }
    }

    /** One call of a test method, with its {@code @BeforeMethod} and {@code @AfterMethod}. */
    private static final class Invocation extends TestScope {
        private final TestMethod method;
        private final int row;
        private final Map<MethodInfo, Throwable> failedConfigurations = new LinkedHashMap<>();
        private boolean hasStarted;
        private boolean hasEnded;

        Invocation(TestMethod method, String name, int row) {
            super(method, name, true);
            this.method = method;
            this.row = row;
            aliases.addAll(method.aliases);
        }

        /** Listeners get this next, so a count in an alias is the one that they will see. */
        void onResult(Object result) {
            if (STARTED.equals(status(result))) {
                hasStarted = true;
            } else if (!hasEnded) {
                hasEnded = true;
                addAliases(result);
            }
        }

        final class OwnConfiguration implements MethodEnd {
            private final MethodInfo info;

            OwnConfiguration(MethodInfo info) {
                this.info = info;
            }

            @Override
            public void end(Object result) {
                if (failureIn(result) != null) {
                    failedConfigurations.put(info, failureIn(result));
                }
            }
        }

        @Override
        public void end(Object result) throws IOException {
            Object status = status(result);
            if (result instanceof Throwable) {
                fail((Throwable) result);
            } else if (SKIPPED.equals(status) && isToBeRetried(result)) {
                method.retries.put(Thread.currentThread(), name);
                fail(throwable(result));
            } else if (SKIPPED.equals(status)) {
                skip();
            } else if (FAILURE.equals(status) || FAILURE_WITHIN_PERCENTAGE.equals(status)) {
                fail(throwable(result));
            }
            // TestNG reports a configuration's failure beside the test's own outcome.
            if (!failedConfigurations.isEmpty()) {
                share();
            }
            for (Map.Entry<MethodInfo, Throwable> failed : failedConfigurations.entrySet()) {
                TestScope run = new TestScope(this, failed.getKey().name(), true);
                failed.getKey().describe(run);
                run.fail(failed.getValue());
                run.finish();
            }
            finish();
        }

        /** TestNG calls a failed attempt skipped. Version 6 does not say why. */
        private boolean isToBeRetried(Object result) {
            Object wasRetried = get(result, RESULT, "wasRetried");
            if (wasRetried != null) {
                return (Boolean) wasRetried;
            }
            return hasStarted && failureIn(throwable(result)) != null;
        }

        /**
         * Only the build tool's own form is made, since it calls each argument's {@code toString}.
         */
        private void addAliases(Object result) {
            String className = method.info.type.getName();
            String caseName = text(result, RESULT, "getName");
            Object[] arguments = (Object[]) get(result, RESULT, "getParameters");
            if (caseName == null) {
                return;
            }
            alias(className, caseName);
            boolean hasArguments = arguments != null && arguments.length > 0;
            try {
                if (hasArguments && TestNames.isUnderGradle()) {
                    String listed = Arrays.toString(arguments);
                    listed = listed.substring(1, listed.length() - 1);
                    alias(className, caseName + "[" + row + "](" + listed + ")");
                } else if (hasArguments && TestNames.isUnderSurefire()) {
                    Object invoked = get(result, RESULT, "getMethod");
                    Object count = get(invoked, METHOD, "getCurrentInvocationCount");
                    alias(className, caseName + Arrays.toString(arguments) + "(" + count + ")");
                }
            } catch (Throwable anArgumentHasNoText) {
                // The report's case is then matched by its name alone.
            }
        }
    }
}
