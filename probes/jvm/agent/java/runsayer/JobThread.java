package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.jar.JarFile;

/** Keeps one JVM alive for many inputs, and runs each through a class loader of its own. */
public final class JobThread extends Thread {
    /** It keeps nothing from one input to the next, so it is loaded only once. */
    private static final String PROGRAM_OF_A_CALL = "runsayer.call.Main";

    private final String mainClass;
    private final String[] arguments;
    private volatile int status;

    private JobThread(ThreadGroup group, String mainClass, String[] arguments) {
        super(group, "main");
        this.mainClass = mainClass;
        this.arguments = arguments;
    }

    /**
     * Takes the pipe of jobs, the pipe for their statuses, and the main class unless a jar has it.
     */
    public static void main(String[] words) throws IOException, InterruptedException {
        String[] classPath = System.getProperty("java.class.path").split(File.pathSeparator, -1);
        URL[] urls = new URL[classPath.length];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(classPath[i]).getCanonicalFile().toURI().toURL();
        }
        String mainClass = words.length > 2 ? words[2] : mainClassOf(classPath[0]);
        Startup.prepare();
        try (DataInputStream jobs =
                        new DataInputStream(
                                new BufferedInputStream(new FileInputStream(words[0])));
                OutputStream statuses = new FileOutputStream(words[1])) {
            while (true) {
                String[] job = new String[jobs.readInt()];
                for (int i = 0; i < job.length; i++) {
                    job[i] = new String(RecorderPipe.readSized(jobs), UTF_8);
                }
                if (Settings.SPLITS_CALLS) {
                    CallPool.restartIn(new File(job[0]));
                } else {
                    RecordingPool.first.restartIn(new File(job[0]));
                }
                statuses.write(
                        run(urls, mainClass, job[1], Arrays.copyOfRange(job, 2, job.length)));
            }
        } catch (EOFException noMoreJobs) {
            // The program's shutdown hooks belong to no run.
            Runtime.getRuntime().halt(0);
        }
    }

    /** For the program of a call, whose conversions may run traced code. */
    public static void setPaused(boolean isPaused) {
        ThreadState.current().pauses += isPaused ? 1 : -1;
    }

    private static String mainClassOf(String jar) throws IOException {
        try (JarFile file = new JarFile(jar)) {
            return file.getManifest().getMainAttributes().getValue("Main-Class");
        }
    }

    /** Puts back what a program commonly changes outside its own classes. */
    private static int run(URL[] classPath, String mainClass, String stdin, String[] arguments)
            throws IOException, InterruptedException {
        PrintStream out = System.out;
        PrintStream err = System.err;
        Properties properties = (Properties) System.getProperties().clone();
        Locale locale = Locale.getDefault();
        ClassLoader jdk = ClassLoader.getSystemClassLoader().getParent();
        try (InputStream in = new BufferedInputStream(new FileInputStream(stdin));
                URLClassLoader loader = new URLClassLoader(classPath, jdk)) {
            System.setIn(in);
            ThreadGroup threads = new ThreadGroup("main");
            JobThread job = new JobThread(threads, mainClass, arguments);
            job.setContextClassLoader(loader);
            job.start();
            boolean hasDaemons = awaitEnd(threads);
            out.flush();
            err.flush();
            if (hasDaemons) {
                // They would run on into the next input.
                System.exit(job.status);
            }
            return job.status;
        } finally {
            System.setOut(out);
            System.setErr(err);
            System.setProperties(properties);
            Locale.setDefault(locale);
            TimeZone.setDefault(null);
            Thread.setDefaultUncaughtExceptionHandler(null);
        }
    }

    /** Waits as the JVM would before it exits. Says whether daemon threads are left. */
    private static boolean awaitEnd(ThreadGroup group) throws InterruptedException {
        while (true) {
            Thread[] threads = new Thread[2 * group.activeCount() + 1];
            int count = group.enumerate(threads);
            int daemons = 0;
            for (Thread thread : Arrays.copyOf(threads, count)) {
                if (thread.isDaemon()) {
                    daemons++;
                } else {
                    thread.join();
                }
            }
            if (daemons == count) {
                return daemons > 0;
            }
        }
    }

    @Override
    public void run() {
        status = 1;
        try {
            boolean isOurs = mainClass.equals(PROGRAM_OF_A_CALL);
            ClassLoader loader =
                    isOurs ? ClassLoader.getSystemClassLoader() : getContextClassLoader();
            Class<?> program = Class.forName(mainClass, false, loader);
            Method main = program.getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) arguments);
            status = 0;
        } catch (InvocationTargetException thrown) {
            report(thrown.getCause());
        } catch (ReflectiveOperationException | LinkageError cannotStart) {
            report(cannotStart);
        }
    }

    /** As the JVM would have, without the frames below the program's {@code main}. */
    private void report(Throwable uncaught) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<Throwable, Boolean>());
        for (Throwable cause = uncaught;
                cause != null && seen.add(cause);
                cause = cause.getCause()) {
            StackTraceElement[] frames = cause.getStackTrace();
            int end = frames.length;
            while (end > 0 && isOwn(frames[end - 1].getClassName())) {
                end--;
            }
            cause.setStackTrace(Arrays.copyOf(frames, end));
        }
        getUncaughtExceptionHandler().uncaughtException(this, uncaught);
    }

    private static boolean isOwn(String className) {
        return className.equals(JobThread.class.getName()) || className.contains(".reflect.");
    }
}
