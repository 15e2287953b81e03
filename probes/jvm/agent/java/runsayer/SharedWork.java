package java.runsayer;

import java.io.IOException;
import java.runsayer.Wire.TestEnd;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The pieces of shared work that the recorder holds for this JVM, by name.
 *
 * <p>A piece that was done in advance, outside the containers of the tests that need it, is filed
 * under a key that those tests can work out, such as the name of their class.
 */
final class SharedWork {
    private static final Set<String> NAMES = new HashSet<>();

    /** By key, and then by the fixture that did it. */
    private static final Map<String, Map<String, List<String>>> FILED = new HashMap<>();

    private static long duplicates;

    /** If the JVM dies in the work, its run gets this name. */
    static synchronized String newName(String wanted) {
        String name = TestNames.asLine(wanted);
        return NAMES.add(name) ? name : newName(++duplicates + " " + wanted);
    }

    /** Frees the recorder's memory, by putting empty work in the place of each piece. */
    static void forget(Collection<String> pieces) throws IOException {
        for (String name : pieces) {
            RecordingPool.end(RecordingPool.begin(name, Collections.emptyList()), TestEnd.SHARED);
            synchronized (SharedWork.class) {
                NAMES.remove(name);
            }
        }
    }

    /** They replace what the same fixture did before. */
    static void file(String key, String fixture, List<String> pieces) throws IOException {
        List<String> replaced;
        synchronized (SharedWork.class) {
            FILED.putIfAbsent(key, new LinkedHashMap<>());
            replaced = FILED.get(key).put(fixture, pieces);
        }
        if (replaced != null) {
            forget(replaced);
        }
    }

    static synchronized List<String> filedUnder(Collection<String> keys) {
        List<String> pieces = new ArrayList<>();
        for (String key : keys) {
            for (List<String> ofFixture :
                    FILED.getOrDefault(key, Collections.emptyMap()).values()) {
                pieces.addAll(ofFixture);
            }
        }
        return pieces;
    }
}
