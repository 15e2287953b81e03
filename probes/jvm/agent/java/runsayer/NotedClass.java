package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What the recorder has said about a class whose calls are noted. */
final class NotedClass {
    static final int HAS_CHANGED = 0;
    static final int NAME = 1;
    static final int DESCRIPTOR = 2;
    static final int PARAMETERS = 3;

    private static final Map<String, NotedClass> BY_NAME = new ConcurrentHashMap<>();

    /** Those with a changed method, until they are described. None can be while it is loaded. */
    static final Queue<NotedClass> CHANGED = new ConcurrentLinkedQueue<>();

    final String name;
    final ClassLoader loader;

    /** For each method, as {@code searching.rs} lists them: the fields above, and then names. */
    final String[][] methods;

    private NotedClass(String name, ClassLoader loader, String[] lines) {
        this.name = name;
        this.loader = loader;
        methods = new String[lines.length][];
        for (int at = 0; at < lines.length; at++) {
            methods[at] = lines[at].split("\t");
        }
    }

    static void register(String name, ClassLoader loader, byte[] listing) {
        NotedClass noted = new NotedClass(name, loader, new String(listing, UTF_8).split("\n"));
        BY_NAME.put(name, noted);
        for (int at = 0; at < noted.methods.length; at++) {
            if (noted.hasChanged(at)) {
                CHANGED.add(noted);
                break;
            }
        }
    }

    static NotedClass named(String name) {
        return BY_NAME.get(name);
    }

    /** Whether it is the project's own. */
    static boolean has(Class<?> type) {
        return BY_NAME.containsKey(type.getName());
    }

    boolean hasChanged(int method) {
        return methods[method][HAS_CHANGED].equals("true");
    }
}
