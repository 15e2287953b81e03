package runsayer.relations;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import runsayer.call.Names;

/** The classes in a jar or folder, loaded apart from ours and not initialised. */
final class Subject {
    private static final String SUFFIX = ".class";

    /** In the order of their names. */
    final List<Class<?>> classes = new ArrayList<>();

    /** For each class that cannot be loaded, written like {@code shop/Cart}: why not. */
    final Map<String, String> obstacles = new TreeMap<>();

    private final URLClassLoader loader;

    Subject(String[] classPath) throws IOException {
        URL[] urls = new URL[classPath.length];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(classPath[i]).toURI().toURL();
        }
        loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
        Thread.currentThread().setContextClassLoader(loader);
        for (String name : classNames(Paths.get(classPath[0]))) {
            load(name);
        }
    }

    private void load(String name) throws IOException {
        try {
            Class<?> type = Class.forName(name, false, loader);
            // These load the classes that it mentions, so that any that is missing shows here.
            type.getDeclaredMethods();
            type.getMethods();
            type.getConstructors();
            type.getCanonicalName();
            classes.add(type);
        } catch (UnsupportedClassVersionError tooNew) {
            throw new IOException(
                    String.format(
                            "%s needs a newer Java than this one, which is version %s",
                            name, System.getProperty("java.specification.version")));
        } catch (ClassNotFoundException | LinkageError | SecurityException failure) {
            obstacles.put(name.replace('.', '/'), obstacle(failure));
        }
    }

    static String needs(String missingClass) {
        return "it needs " + missingClass + ", which is not on the class path";
    }

    static String obstacle(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause instanceof ClassNotFoundException
                ? needs(cause.getMessage())
                : "loading its class raises " + withArticle(failure.getClass());
    }

    /** An anonymous class or a lambda goes by what it implements. */
    static String withArticle(Class<?> type) {
        if (type.isAnonymousClass() || type.isSynthetic()) {
            Class<?>[] interfaces = type.getInterfaces();
            return withArticle(interfaces.length > 0 ? interfaces[0] : type.getSuperclass());
        }
        String name = Names.simple(type);
        return ("AEIOaeio".indexOf(name.charAt(0)) < 0 ? "a " : "an ") + name;
    }

    private static List<String> classNames(Path location) throws IOException {
        try {
            if (Files.isDirectory(location)) {
                try (Stream<Path> files = Files.walk(location, FileVisitOption.FOLLOW_LINKS)) {
                    return classNames(files.map(file -> location.relativize(file).toString()));
                }
            }
            try (ZipFile jar = new ZipFile(location.toFile())) {
                return classNames(jar.stream().map(ZipEntry::getName));
            }
        } catch (IOException | UncheckedIOException failure) {
            throw new IOException("it is not a readable jar or folder: " + failure.getMessage());
        }
    }

    /** A hyphen marks what is no class of the program's: module-info, package-info, META-INF. */
    private static List<String> classNames(Stream<String> files) {
        return files.filter(file -> file.endsWith(SUFFIX) && !file.contains("-"))
                .map(file -> file.substring(0, file.length() - SUFFIX.length()).replace('/', '.'))
                .sorted()
                .collect(Collectors.toList());
    }
}
