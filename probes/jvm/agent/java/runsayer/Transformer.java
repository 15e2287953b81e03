package java.runsayer;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.Map;

/** Passes the classes that the recorder wants through it, as they are loaded. */
final class Transformer implements ClassFileTransformer {
    /** Enough stack that a question is never cut off halfway by an overflow. */
    private static final int SPARE_FRAMES = 200;

    private static final String STARTS_PROCESSES = "java/lang/ProcessBuilder";

    private static final String CONCURRENT = "java/util/concurrent/";

    /** As in {@code hooks.rs}. */
    private static final String TASKS =
            " FutureTask CountedCompleter RecursiveTask RecursiveAction CompletableFuture$AsyncRun"
                    + " CompletableFuture$AsyncSupply CompletableFuture$Completion"
                    + " CompletableFuture$UniCompletion ForkJoinTask ";

    private final Map<String, Boolean> wantedPackages = new HashMap<>();

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL url = source == null ? null : source.getLocation();
        try {
            if (loader == null && (STARTS_PROCESSES.equals(name) || isATask(name))) {
                return withProbes("", null, name, bytes);
            } else if (loader == null || name == null || isTheJdks(name, url)) {
                return null;
            }
            return rewrite(url == null ? "" : url.toString(), loader, name, bytes);
        } catch (IOException | StackOverflowError cannotAsk) {
            return null;
        }
    }

    private synchronized byte[] rewrite(String url, ClassLoader loader, String name, byte[] bytes)
            throws IOException {
        String mark = BuildTools.markOf(loader, url);
        String packageName = name.substring(0, Math.max(name.lastIndexOf('/'), 0));
        String key = packageName + " " + mark + url;
        Boolean isWanted = wantedPackages.get(key);
        if (isWanted == null) {
            descend(SPARE_FRAMES);
            Settings.hasLoadedAFramework |=
                    name.startsWith("org/junit/")
                            || name.startsWith("junit/")
                            || name.startsWith("org/testng/");
            isWanted = RecorderPipe.own.wants(mark + BuildTools.path(url), packageName);
            wantedPackages.put(key, isWanted);
        }
        if (!isWanted) {
            return null;
        }
        descend(SPARE_FRAMES);
        Startup.prepare();
        return withProbes(mark + BuildTools.path(url), loader, name, bytes);
    }

    /** Null if the class stays as it is. */
    private static byte[] withProbes(String location, ClassLoader loader, String name, byte[] bytes)
            throws IOException {
        byte[][] answer = RecorderPipe.own.rewrite(location, bytes);
        if (answer[1].length > 0 && Settings.NOTES_FOLDER != null) {
            NotedClass.register(name.replace('/', '.'), loader, answer[1]);
        } else if (answer[1].length > 0) {
            TracedClass.register(name.replace('/', '.'), answer[1]);
        }
        return answer[0].length > 0 ? answer[0] : null;
    }

    private static boolean isATask(String name) {
        return Settings.SPLITS_CALLS
                && name != null
                && name.startsWith(CONCURRENT)
                && TASKS.contains(" " + name.substring(CONCURRENT.length()) + " ");
    }

    private static int descend(int frames) {
        return frames == 0 ? 0 : descend(frames - 1) + 1;
    }

    private static boolean isTheJdks(String name, URL url) {
        return name.startsWith("jdk/internal/")
                || name.startsWith("sun/reflect/")
                || url != null && url.getProtocol().equals("jrt");
    }
}
