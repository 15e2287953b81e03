package java.runsayer;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.net.URI;
import java.net.URISyntaxException;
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

    private final Link link;
    private final Map<String, Boolean> wantedPackages = new HashMap<>();

    Transformer(Link link) {
        this.link = link;
        Tests.link = link;
    }

    @Override
    public byte[] transform(
            ClassLoader loader,
            String name,
            Class<?> redefined,
            ProtectionDomain domain,
            byte[] bytes) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL url = source == null ? null : source.getLocation();
        try {
            if (loader == null && STARTS_PROCESSES.equals(name)) {
                return link.rewrite("", name, bytes);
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
            Tests.hasLoadedAFramework |=
                    name.startsWith("org/junit/")
                            || name.startsWith("junit/")
                            || name.startsWith("org/testng/");
            isWanted = link.wants(mark + path(url), packageName);
            wantedPackages.put(key, isWanted);
        }
        if (!isWanted) {
            return null;
        }
        descend(SPARE_FRAMES);
        Tests.prepare();
        return link.rewrite(mark + path(url), name, bytes);
    }

    private static int descend(int frames) {
        return frames == 0 ? 0 : descend(frames - 1) + 1;
    }

    private static boolean isTheJdks(String name, URL url) {
        return name.startsWith("jdk/internal/")
                || name.startsWith("sun/reflect/")
                || url != null && url.getProtocol().equals("jrt");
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
