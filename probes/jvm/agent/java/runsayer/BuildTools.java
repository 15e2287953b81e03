package java.runsayer;

import java.io.File;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;

/** Tells the jars that Maven or Gradle loads for itself from those that it runs for the project. */
final class BuildTools {
    /** As in {@code traced_classes.rs}. */
    private static final String MARK = "tool:";

    private static final String MAVENS_LOADERS = "org.codehaus.plexus.classworlds.";
    private static final String GRADLES_LOADERS = "org.gradle.";
    private static final String SUREFIRES_LOADERS = "org.apache.maven.surefire.";

    /** The main class or jar, and its arguments. */
    private static final String COMMAND = System.getProperty("sun.java.command", "");

    private static final boolean IS_A_TOOL =
            startsWithAny(
                            COMMAND,
                            MAVENS_LOADERS,
                            "org.apache.maven.wrapper.",
                            "org.gradle.launcher.",
                            "org.gradle.wrapper.",
                            "org.jetbrains.kotlin.daemon.")
                    || startsWithAny(
                            new File(COMMAND.substring(0, COMMAND.indexOf(".jar") + 1)).getName(),
                            "gradle-wrapper",
                            "gradle-gradle-cli-")
                    || isForkedByAPlugin();
    private static final boolean IS_A_GRADLE_WORKER = COMMAND.startsWith("worker.org.gradle.");
    private static final Map<String, Boolean> IS_GRADLES_BY_URL = new HashMap<>();

    /** What goes before the location of a class, when the recorder is asked about it. */
    static String markOf(ClassLoader loader, String url) {
        if (!IS_A_TOOL && !IS_A_GRADLE_WORKER || !url.endsWith(".jar") || isBuiltHere(url)) {
            return "";
        }
        boolean isTheTools =
                startsWithAny(loader.getClass().getName(), MAVENS_LOADERS, GRADLES_LOADERS)
                        || (IS_A_TOOL ? !runsTheProject(loader) : isInGradle(url));
        return isTheTools ? MARK : "";
    }

    /** As for SpotBugs or a compiler: Maven started it, with none of the project's classes. */
    private static boolean isForkedByAPlugin() {
        if (System.getenv("MAVEN_PROJECTBASEDIR") == null) {
            return false;
        }
        for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator)) {
            if (!entry.contains("/.m2/") || isBuiltHere(entry)) {
                return false;
            }
        }
        return true;
    }

    /** A plugin may be a module of the build, or an installed snapshot of one. */
    private static boolean isBuiltHere(String url) {
        String folder = url.substring(0, url.lastIndexOf('/') + 1);
        return url.startsWith("-SNAPSHOT/", folder.length() - "-SNAPSHOT/".length())
                || folder.endsWith("/target/")
                || folder.endsWith("/build/libs/");
    }

    /** As for {@code exec:java}, or tests that are not forked: it has a folder of classes. */
    private static boolean runsTheProject(ClassLoader loader) {
        if (loader == ClassLoader.getSystemClassLoader()) {
            return false;
        } else if (!(loader instanceof URLClassLoader)
                || loader.getClass().getName().startsWith(SUREFIRES_LOADERS)) {
            return true;
        }
        for (URL url : ((URLClassLoader) loader).getURLs()) {
            if (url.getPath().endsWith("/")) {
                return true;
            }
        }
        return false;
    }

    /** Gradle's jars lie in its {@code lib} and {@code lib/plugins}. */
    private static boolean isInGradle(String url) {
        Boolean isGradles = IS_GRADLES_BY_URL.get(url);
        if (isGradles == null) {
            File folder = new File(path(url)).getAbsoluteFile().getParentFile();
            String[] names =
                    (folder.getName().equals("plugins") ? new File(folder, "..") : folder).list();
            isGradles = false;
            for (String name : names == null ? new String[0] : names) {
                isGradles |= name.startsWith("gradle-launcher");
            }
            IS_GRADLES_BY_URL.put(url, isGradles);
        }
        return isGradles;
    }

    private static boolean startsWithAny(String text, String... starts) {
        for (String start : starts) {
            if (text.startsWith(start)) {
                return true;
            }
        }
        return false;
    }

    /** The file or folder in a URL. For a jar within a jar, that is the outer one. */
    static String path(String url) {
        int start = url.indexOf('/');
        int end = url.indexOf('!');
        String escaped = start < 0 ? "" : url.substring(start, end > start ? end : url.length());
        try {
            return new File(new URI("file:" + escaped)).getPath();
        } catch (URISyntaxException | IllegalArgumentException neverEscaped) {
            return escaped;
        }
    }
}
