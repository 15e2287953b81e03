package java.runsayer;

import java.lang.instrument.Instrumentation;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Where the JVM starts the probe. The package is below {@code java} since every class loader passes
 * those names on to the boot loader, even one that hides all others.
 */
public final class Agent {
    private static final List<String> OPTIONS =
            Arrays.asList(String.valueOf(System.getenv("RUNSAYER_OPTIONS")).split(" "));

    static final boolean IS_EXACT = OPTIONS.contains("exact");

    /** Names the test that started this process, if one did. All that it does is part of that. */
    static final String TEST_VARIABLE = "RUNSAYER_TEST";

    static final boolean SPLITS_TESTS =
            OPTIONS.contains("tests") && System.getenv(TEST_VARIABLE) == null;
    static final boolean IGNORES_ASSERTIONS = OPTIONS.contains("ignore-assertions");
    static final boolean HAS_MODULES =
            !System.getProperty("java.specification.version").startsWith("1.");

    /** As they were before the program could change them. */
    static final String FOLDER = System.getProperty("user.dir");

    static final String CLASS_PATH = System.getProperty("java.class.path");

    private static boolean hasStarted;

    private Agent() {}

    public static void premain(String arguments, Instrumentation instrumentation) {
        // A program may pass its own options on to a child, which gets the agent anyway.
        if (hasStarted) {
            return;
        }
        hasStarted = true;
        try {
            Link link = Link.open(System.getenv("RUNSAYER_CLASSES"));
            if (HAS_MODULES) {
                exportUnsafe(instrumentation);
            }
            // Transformers that can retransform come after the others. So JaCoCo and weavers see
            // the classes that were compiled, and mocking libraries wrap the probes.
            instrumentation.addTransformer(new Transformer(link), true);
        } catch (Exception recorderHasGone) {
            // A JVM that outlives the recording, such as a build tool's daemon, runs as it is.
        }
    }

    /** The public {@code sun.misc.Unsafe} prints a warning from Java 24 on. */
    private static void exportUnsafe(Instrumentation instrumentation) throws Exception {
        Object base = Class.class.getMethod("getModule").invoke(Object.class);
        Object own = Class.class.getMethod("getModule").invoke(Agent.class);
        Map<String, Set<Object>> exports =
                Collections.singletonMap("jdk.internal.misc", Collections.singleton(own));
        Set<?> noSet = Collections.emptySet();
        Map<?, ?> noMap = Collections.emptyMap();
        Class<?>[] types = {base.getClass(), Set.class, Map.class, Map.class, Set.class, Map.class};
        Instrumentation.class
                .getMethod("redefineModule", types)
                .invoke(instrumentation, base, noSet, exports, noMap, noSet, noMap);
    }
}
