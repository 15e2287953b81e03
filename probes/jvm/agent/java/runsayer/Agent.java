package java.runsayer;

import java.lang.instrument.Instrumentation;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/**
 * Where the JVM starts the probe. The package is below {@code java} since every class loader passes
 * those names on to the boot loader, even one that hides all others.
 */
public final class Agent {
    private static boolean hasStarted;

    private Agent() {}

    public static void premain(String arguments, Instrumentation instrumentation) {
        // A program may pass its own options on to a child, which gets the agent anyway.
        if (hasStarted) {
            return;
        }
        hasStarted = true;
        try {
            RecorderPipe.open(System.getenv("RUNSAYER_CLASSES"));
            if (Settings.HAS_MODULES) {
                exportUnsafe(instrumentation);
            }
            if (Settings.SPLITS_CALLS) {
                // A logger may keep the stream that it finds.
                CopyingStream.install();
            }
            // Transformers that can retransform come after the others. So JaCoCo and weavers see
            // the classes that were compiled, and mocking libraries wrap the probes.
            instrumentation.addTransformer(new Transformer(), true);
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
