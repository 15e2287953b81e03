package runsayer.relations;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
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

/** The classes in a jar or folder, loaded apart from ours and not initialised. */
final class Target {
    private static final String SUFFIX = ".class";

    /** In the order of their names. */
    final List<Class<?>> classes = new ArrayList<>();

    /** By the name of each class that cannot be loaded: why not. */
    final Map<String, String> obstacles = new TreeMap<>();

    private final URLClassLoader loader;

    Target(String[] classPath) throws IOException {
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

    InputStream open(String className) {
        return loader.getResourceAsStream(className.replace('.', '/') + SUFFIX);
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
            obstacles.put(name, obstacle(failure));
        }
    }

    static String needs(String missingClass) {
        return "it needs " + missingClass + ", which is not on the class path";
    }

    static String obstacle(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause instanceof ClassNotFoundException
                ? needs(cause.getMessage())
                : "loading its class raises " + Names.withArticle(failure.getClass());
    }

    private static List<String> classNames(Path target) throws IOException {
        try {
            if (Files.isDirectory(target)) {
                try (Stream<Path> files = Files.walk(target, FileVisitOption.FOLLOW_LINKS)) {
                    return classNames(files.map(file -> target.relativize(file).toString()));
                }
            }
            try (ZipFile jar = new ZipFile(target.toFile())) {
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
