package java.runsayer;

import java.runsayer.Wire.Option;
import java.util.Arrays;
import java.util.List;

/** What the recorder asks for, and how the JVM was started. It is read before the program runs. */
final class Settings {
    private static final List<String> OPTIONS =
            Arrays.asList(String.valueOf(System.getenv(Wire.OPTIONS_VARIABLE)).split(" "));

    static final boolean IS_EXACT = OPTIONS.contains(Option.EXACT);
    static final boolean IGNORES_ASSERTIONS = OPTIONS.contains(Option.IGNORE_ASSERTIONS);

    /** If a test started this process, all that it does is part of that test. */
    static final boolean SPLITS_TESTS =
            OPTIONS.contains(Option.TESTS) && System.getenv(Wire.TEST_VARIABLE) == null;

    static final boolean SPLITS_REQUESTS = OPTIONS.contains(Option.REQUESTS);

    /** Calls or requests become runs, and nothing is recorded outside them. */
    static final boolean SPLITS_CALLS = SPLITS_REQUESTS || OPTIONS.contains(Option.CALLS);

    /** Null unless calls are noted for a search. */
    static final String NOTES_FOLDER = System.getenv("RUNSAYER_CARVE");

    static final boolean HAS_MODULES =
            !System.getProperty("java.specification.version").startsWith("1.");
    static final String FOLDER = System.getProperty("user.dir");
    static final String CLASS_PATH = System.getProperty("java.class.path");

    static volatile boolean hasLoadedAFramework;

    /** Whether a test framework has been loaded or could be, while tests are to be told apart. */
    static boolean mayRunTests() {
        return SPLITS_TESTS
                && (hasLoadedAFramework
                        || isOnClassPath("junit/framework/Test")
                        || isOnClassPath("org/junit/platform/launcher/Launcher")
                        || isOnClassPath("org/testng/TestNG"));
    }

    private static boolean isOnClassPath(String type) {
        return ClassLoader.getSystemResource(type + ".class") != null;
    }
}
