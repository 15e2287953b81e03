import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Loads and verifies every class of a jar on the class path, and runs none of its code.
 *
 * <p>Usage: java LinkAll JAR REPORT
 *
 * <p>The report's first line is the time taken, in nanoseconds. Each other line has a class and its
 * outcome, with a tab between.
 */
public final class LinkAll {
    private LinkAll() {}

    public static void main(String[] args) throws IOException {
        List<String> names = classNames(args[0]);
        List<String> report = new ArrayList<>();
        long start = System.nanoTime();
        for (String name : names) {
            report.add(name + "\t" + link(name));
        }
        report.add(0, Long.toString(System.nanoTime() - start));
        Files.write(Paths.get(args[1]), report);
    }

    private static List<String> classNames(String jar) throws IOException {
        try (ZipFile archive = new ZipFile(jar)) {
            return archive.stream()
                    .map(ZipEntry::getName)
                    .filter(path -> path.endsWith(".class") && !path.startsWith("META-INF/"))
                    .map(path -> path.substring(0, path.lastIndexOf('.')).replace('/', '.'))
                    .filter(name -> !name.equals("module-info"))
                    .sorted()
                    .collect(Collectors.toList());
        }
    }

    private static String link(String name) {
        try {
            // HotSpot links a class before it lists the fields, and does not initialise it.
            Class.forName(name, false, LinkAll.class.getClassLoader()).getDeclaredFields();
            return "linked";
        } catch (ClassNotFoundException | LinkageError failure) {
            return failure.toString().replaceAll("\\s+", " ");
        }
    }
}
