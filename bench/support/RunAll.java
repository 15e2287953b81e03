import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Base64;

/**
 * Runs a program on every file of a folder, each time in a fresh class loader.
 *
 * <p>Usage: java RunAll CLASS_PATH MAIN_CLASS INPUTS
 *
 * <p>Prints a line for each file: its name, the exit status and stdout in Base64, with tabs
 * between. The program must not call System.exit.
 */
public final class RunAll {
    private RunAll() {}

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        String[] entries = args[0].split(File.pathSeparator);
        URL[] classPath = new URL[entries.length];
        for (int i = 0; i < entries.length; i++) {
            classPath[i] = new File(entries[i]).toURI().toURL();
        }
        File[] inputs = new File(args[2]).listFiles();
        Arrays.sort(inputs);
        PrintStream report = System.out;
        for (File input : inputs) {
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            System.setOut(new PrintStream(output, true, "UTF-8"));
            int status = run(classPath, args[1], input);
            String encoded = Base64.getEncoder().encodeToString(output.toByteArray());
            report.println(input.getName() + "\t" + status + "\t" + encoded);
        }
    }

    private static int run(URL[] classPath, String main, File input)
            throws IOException, ReflectiveOperationException {
        try (URLClassLoader loader = new URLClassLoader(classPath)) {
            Object arguments = new String[] {input.getPath()};
            loader.loadClass(main).getMethod("main", String[].class).invoke(null, arguments);
            return 0;
        } catch (InvocationTargetException uncaught) {
            return 1;
        }
    }
}
