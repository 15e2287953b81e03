package java.runsayer;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * JUnit's notifiers call these methods first, from their own of the same name. Where one framework
 * runs another, the first to announce a test is the one that is listened to until it ends.
 */
public final class JUnit {
    private static final String DESCRIPTOR = "org.junit.platform.engine.TestDescriptor";
    private static final String METHOD_SOURCE =
            "org.junit.platform.engine.support.descriptor.MethodSource";
    private static final Pattern INVOCATION = Pattern.compile(":#(\\d+)]");

    private enum News {
        STARTED,
        FAILED,
        ASSUMED_WRONGLY,
        IGNORED,
        FINISHED
    }

    private JUnit() {}

    public static void startTest(Object test) {
        hear(3, News.STARTED, test, null);
    }

    public static void addError(Object test, Object error) {
        hear(3, News.FAILED, test, error);
    }

    public static void addFailure(Object test, Object error) {
        hear(3, News.FAILED, test, error);
    }

    public static void endTest(Object test) {
        hear(3, News.FINISHED, test, null);
    }

    public static void fireTestStarted(Object description) {
        hear(4, News.STARTED, description, null);
    }

    public static void fireTestFailure(Object failure) {
        hear(4, News.FAILED, get(failure, "getDescription"), get(failure, "getException"));
    }

    public static void fireTestAssumptionFailed(Object failure) {
        hear(4, News.ASSUMED_WRONGLY, get(failure, "getDescription"), null);
    }

    public static void fireTestIgnored(Object description) {
        hear(4, News.IGNORED, description, null);
    }

    public static void fireTestFinished(Object description) {
        hear(4, News.FINISHED, description, null);
    }

    public static void executionStarted(Object descriptor) {
        hear(5, News.STARTED, descriptor, null);
    }

    public static void executionSkipped(Object descriptor, Object reason) {
        hear(5, News.IGNORED, descriptor, null);
    }

    public static void executionFinished(Object descriptor, Object result) {
        String status = String.valueOf(get(result, "getStatus"));
        if (!status.equals("SUCCESSFUL")) {
            News news = status.equals("ABORTED") ? News.ASSUMED_WRONGLY : News.FAILED;
            hear(5, news, descriptor, get(result, "getThrowable"));
        }
        hear(5, News.FINISHED, descriptor, null);
    }

    /** A fault here must never fail the user's test. */
    private static void hear(int version, News news, Object key, Object failure) {
        Strand strand = Strand.current();
        strand.pauses++;
        try {
            Tests.Test test = strand.test;
            if (test == null && (news == News.STARTED || news == News.IGNORED)) {
                String name = version == 3 ? name3(key) : version == 4 ? name4(key) : name5(key);
                if (name != null) {
                    Tests.begin(key, name);
                }
                if (name != null && news == News.IGNORED) {
                    strand.test.outcome = Tests.SKIPPED;
                    Tests.end(strand.test);
                }
            } else if (test != null && (key == test.key || version == 4 && key.equals(test.key))) {
                if (news == News.FAILED) {
                    Tests.fail(test, (Throwable) failure);
                } else if (news == News.ASSUMED_WRONGLY && test.outcome == Tests.PASSED) {
                    test.outcome = Tests.SKIPPED;
                } else if (news == News.FINISHED) {
                    Tests.end(test);
                }
            }
        } catch (Throwable ignored) {
        } finally {
            strand.pauses--;
        }
    }

    private static String name3(Object test) {
        Object method = get(test, "junit.framework.TestCase", "getName");
        return method == null ? test.toString() : test.getClass().getName() + "." + method;
    }

    /** Null for a whole class, which is what an ignored one is announced as. */
    private static String name4(Object description) {
        Object method = get(description, "getMethodName");
        return method == null ? null : get(description, "getClassName") + "." + method;
    }

    /** Null for a container, and for a JUnit 4 test, which its own notifier announces. */
    private static String name5(Object descriptor) {
        String id = String.valueOf(get(descriptor, DESCRIPTOR, "getUniqueId"));
        if (!Boolean.TRUE.equals(get(descriptor, DESCRIPTOR, "isTest"))
                || id.contains("[engine:junit-vintage]")) {
            return null;
        }
        Object source = get(descriptor, DESCRIPTOR, "getSource");
        Object method = get(source, METHOD_SOURCE, "getMethodName");
        if (method == null) {
            Object parent = get(descriptor, DESCRIPTOR, "getParent");
            return get(parent, DESCRIPTOR, "getLegacyReportingName")
                    + "."
                    + get(descriptor, DESCRIPTOR, "getDisplayName");
        }
        StringBuilder name = new StringBuilder(get(source, "getClassName") + "." + method);
        for (Matcher invocation = INVOCATION.matcher(id); invocation.find(); ) {
            name.append('[').append(invocation.group(1)).append(']');
        }
        return name.toString();
    }

    private static Object get(Object owner, String getter) {
        return owner == null ? null : get(owner, owner.getClass().getName(), getter);
    }

    /** Calls a getter of a public type. Null if the object is no such thing, or has no answer. */
    private static Object get(Object owner, String type, String getter) {
        try {
            Class<?> declaring = Class.forName(type, false, owner.getClass().getClassLoader());
            Object value = declaring.getMethod(getter).invoke(owner);
            return value instanceof Optional ? ((Optional<?>) value).orElse(null) : value;
        } catch (ReflectiveOperationException | RuntimeException noSuchThing) {
            return null;
        }
    }
}
