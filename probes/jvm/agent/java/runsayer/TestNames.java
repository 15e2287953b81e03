package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps tests that have the same name apart, since the recorder takes runs of one name for attempts
 * at one test. The first to claim a name keeps it, and the others get a qualifier in parentheses.
 */
final class TestNames {
    private static final int LONGEST = 1000;

    /** Gradle gives each task its own: {@code build/tmp/TASK/work}. */
    private static final String GRADLE_FOLDER =
            System.getProperty("org.gradle.internal.worker.tmpdir");

    /** The owner of each name that was claimed in this JVM, both hashed. */
    private static final Map<Long, Long> OWNERS = new HashMap<>();

    /** By module and test method: what tells this JVM's from those of other JVMs. */
    private static final Map<Long, String> QUALIFIERS = new HashMap<>();

    private static String mavenProcess;

    static boolean isUnderGradle() {
        return GRADLE_FOLDER != null;
    }

    static boolean isUnderSurefire() {
        return System.getProperty("surefire.test.class.path") != null;
    }

    /** Names are sent a line each, and aliases in two columns. */
    static String asLine(String name) {
        String kept = name.substring(0, Math.min(name.length(), LONGEST));
        return kept.replace('\n', ' ').replace('\r', ' ').replace('\t', ' ');
    }

    /** A test that runs in no suite is the same test as in the first suite that includes it. */
    static synchronized String distinct(String wanted, String identity, String suite) {
        String name = asLine(wanted);
        String qualifiers = qualifier("test " + name, identity, null, false);
        if (suite != null) {
            qualifiers += qualifier("suite " + name + qualifiers, suite, asLine(suite), false);
        }
        int firstCase = name.indexOf('[');
        return name + qualifiers + amongJvms(firstCase < 0 ? name : name.substring(0, firstCase));
    }

    /**
     * Gradle retries a test in a new JVM of the same task. Surefire does it in the same JVM, so
     * another JVM of the same Maven is another execution.
     */
    private static String amongJvms(String method) {
        boolean isSurefire = isUnderSurefire();
        String folder =
                isSurefire ? System.getProperty("basedir", Settings.FOLDER) : Settings.FOLDER;
        long key = hash(folder + method);
        String qualifier = QUALIFIERS.get(key);
        if (qualifier == null) {
            String label = new File(folder).getName();
            String module = folder;
            if (isUnderGradle()) {
                label += ":" + new File(GRADLE_FOLDER).getAbsoluteFile().getParentFile().getName();
                module += GRADLE_FOLDER;
            } else if (!isSurefire) {
                module += Settings.CLASS_PATH;
            }
            qualifier = qualifier(method, module, asLine(label), true);
            if (isSurefire) {
                String execution = mavenProcess() + module + method;
                qualifier += qualifier(execution, RecorderPipe.own.process, null, true);
            }
            QUALIFIERS.put(key, qualifier);
        }
        return qualifier;
    }

    /** The first that no other owner has with this name. Without a label, it is a number. */
    private static String qualifier(String name, String owner, String label, boolean isAmongJvms) {
        for (int nth = 1; ; nth++) {
            String text = label == null ? "" + nth : nth == 2 ? label : label + " " + (nth - 1);
            String qualifier = nth == 1 ? "" : " (" + text + ")";
            long claimed = hash(name + qualifier);
            if (isAmongJvms ? claimOnDisk(claimed, hash(owner)) : claim(claimed, hash(owner))) {
                return qualifier;
            }
        }
    }

    private static boolean claim(long name, long owner) {
        Long earlier = OWNERS.putIfAbsent(name, owner);
        return earlier == null || earlier == owner;
    }

    /** A link is made at once with its target, so JVMs need no lock. */
    private static boolean claimOnDisk(long name, long owner) {
        try {
            File folder = new File(System.getenv(Wire.FOLDER_VARIABLE), "test-names");
            folder.mkdir();
            Path link = new File(folder, Long.toHexString(name)).toPath();
            Path target = Paths.get(Long.toHexString(owner));
            try {
                Files.createSymbolicLink(link, target);
                return true;
            } catch (FileAlreadyExistsException claimedBefore) {
                return Files.readSymbolicLink(link).equals(target);
            }
        } catch (IOException | SecurityException cannotKnow) {
            return true;
        }
    }

    /** The nearest JVM above this one. Surefire starts its own through a shell. */
    private static String mavenProcess() {
        try {
            for (String id = RecorderPipe.own.process; mavenProcess == null; ) {
                String status =
                        new String(Files.readAllBytes(Paths.get("/proc", id, "stat")), UTF_8);
                if (status.contains(" (java) ") && !id.equals(RecorderPipe.own.process)) {
                    mavenProcess = id;
                }
                id = status.substring(status.lastIndexOf(')')).split(" ")[2];
            }
        } catch (IOException | SecurityException noneAbove) {
            mavenProcess = RecorderPipe.own.process;
        }
        return mavenProcess;
    }

    /** FNV-1a. A message digest would load the security providers before the program does. */
    private static long hash(String text) {
        long hash = 0xcbf29ce484222325L;
        for (int at = 0; at < text.length(); at++) {
            hash = (hash ^ text.charAt(at)) * 0x100000001b3L;
        }
        return hash;
    }
}
