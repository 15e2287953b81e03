package runsayer.call;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Finds a class by its simple name, which is all that a recorded value has. */
final class ClassIndex {
    private static final String[] JDK_PACKAGES = {
        "java.lang.",
        "java.util.",
        "java.time.",
        "java.math.",
        "java.io.",
        "java.net.",
        "java.nio.file.",
        "java.nio.charset.",
        "java.time.temporal.",
        "java.util.regex.",
        "java.util.concurrent.",
        "java.util.concurrent.atomic.",
        "java.util.concurrent.locks."
    };

    private final Class<?> owner;
    private final Map<List<Object>, Class<?>> found = new HashMap<>();

    /** Of the class path. Null until it is needed. */
    private Map<String, Set<String>> bySimpleName;

    /** Takes the class whose method is called. */
    ClassIndex(Class<?> owner) {
        this.owner = owner;
    }

    /** The one that is a {@code declared}. If there are several, the one in the owner's package. */
    Class<?> find(String name, Class<?> declared) throws Unfit {
        List<Object> key = Arrays.asList(name, declared);
        if (!found.containsKey(key)) {
            boolean isDeclared = Names.simple(declared).equals(name);
            found.put(key, isDeclared ? declared : search(name, declared));
        }
        if (found.get(key) == null) {
            throw new Unfit("no one class is named " + name);
        }
        return found.get(key);
    }

    private Class<?> search(String name, Class<?> declared) {
        Set<String> names = new LinkedHashSet<>();
        for (String start : JDK_PACKAGES) {
            names.add(start + name);
        }
        names.addAll(index().getOrDefault(name, Collections.emptySet()));
        List<Class<?>> fitting = new ArrayList<>();
        for (String candidate : names) {
            try {
                Class<?> type = load(candidate);
                if (declared.isAssignableFrom(type)) {
                    fitting.add(type);
                }
            } catch (ClassNotFoundException | LinkageError unusable) {
                // It cannot have been that one.
            }
        }
        if (fitting.size() > 1) {
            fitting.removeIf(type -> !packageOf(type).equals(packageOf(owner)));
        }
        return fitting.size() == 1 ? fitting.get(0) : null;
    }

    /** It is not initialised. */
    Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, owner.getClassLoader());
    }

    private static String packageOf(Class<?> type) {
        return type.getName().substring(0, type.getName().lastIndexOf('.') + 1);
    }

    private Map<String, Set<String>> index() {
        if (bySimpleName == null) {
            bySimpleName = new HashMap<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
                addFolder(new File(entry), "");
                try (ZipFile jar = new ZipFile(entry)) {
                    jar.stream().map(ZipEntry::getName).forEach(this::add);
                } catch (IOException noJar) {
                    // It was a folder.
                }
            }
        }
        return bySimpleName;
    }

    private void addFolder(File folder, String path) {
        File[] files = folder.listFiles();
        for (File file : files == null ? new File[0] : files) {
            add(path + file.getName());
            // No package has such a name, as ".git" has.
            if (!file.getName().contains(".")) {
                addFolder(file, path + file.getName() + "/");
            }
        }
    }

    private void add(String file) {
        if (file.endsWith(".class")) {
            String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
            bySimpleName
                    .computeIfAbsent(Names.simple(name), unseen -> new LinkedHashSet<>())
                    .add(name);
        }
    }
}
