package runsayer.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;

/** Passes the fields of the JSON object on stdin to a method, and writes its result to a file. */
public final class Main {
    /** Null in a JVM that is not recorded. */
    private static final Method SET_PAUSED = pauseOfTheAgent();

    private Main() {}

    /** Takes "call", "describe" or "replay", the file of settings, and any file to write. */
    public static void main(String[] words) throws Throwable {
        Map<?, ?> settings;
        try (InputStream file = new FileInputStream(words[1])) {
            settings = (Map<?, ?>) Json.read(textOf(file));
        }
        if (words[0].equals("replay")) {
            new Replay(settings).callOnEachLine();
            if (isAnotherThreadAwaited()) {
                System.exit(0);
            }
            return;
        }
        Target target = new Target(settings);
        if (words[0].equals("describe")) {
            write(words[2], Json.write(describe(target, textOf(System.in))));
            return;
        }
        Throwable failure = call(target, textOf(System.in), words[2]);
        if (failure != null) {
            dropOwnFrames(failure);
        }
        if (isAnotherThreadAwaited()) {
            if (failure != null) {
                Thread thread = Thread.currentThread();
                thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
            }
            System.exit(failure == null ? 0 : 1);
        } else if (failure != null) {
            // Unlike an exit, this leaves the JVM alive for the next row.
            throw failure;
        }
    }

    /** Says which parameter each column goes to, or why no method takes them. */
    private static Object describe(Target target, String columns) {
        try {
            return Json.object("Ok", target.describe((Object[]) Json.read(columns)));
        } catch (Unfit unfit) {
            return Json.object("Err", unfit.getMessage());
        } catch (LinkageError | TypeNotPresentException missing) {
            return Json.object("Err", cannotLink(missing).getMessage());
        }
    }

    /** Returns what the program ends with, or null. */
    private static Throwable call(Target target, String row, String resultFile)
            throws IOException, ReflectiveOperationException {
        Throwable failure;
        setPaused(true);
        try {
            Invocation invocation = target.bind(row);
            Object result;
            setPaused(false);
            try {
                result = invocation.run();
            } finally {
                setPaused(true);
            }
            write(resultFile, Results.textOf(result));
            return null;
        } catch (InvocationTargetException thrown) {
            failure = thrown.getCause();
        } catch (Unfit | LinkageError | TypeNotPresentException cannotCall) {
            failure = cannotCall;
        }
        // A class that is missing says nothing about the method, so it must not count as a result.
        if (failure instanceof TypeNotPresentException
                || failure instanceof UnsupportedClassVersionError
                || failure instanceof NoClassDefFoundError
                        && failure.getCause() instanceof ClassNotFoundException) {
            failure = cannotLink(failure);
        }
        write(resultFile, Results.textOfRaised(failure));
        return failure;
    }

    private static Unfit cannotLink(Throwable failure) {
        return new Unfit(
                failure instanceof UnsupportedClassVersionError
                        ? "its class needs a newer Java; set JAVA_HOME to one"
                        : "a class that it needs cannot be loaded ("
                                + failure.getMessage()
                                + "); add its jar with --class-path");
    }

    /** Such as those of a pool that was never shut down. */
    private static boolean isAnotherThreadAwaited() {
        Thread[] threads = new Thread[2 * Thread.activeCount()];
        for (Thread thread : Arrays.copyOf(threads, Thread.enumerate(threads))) {
            if (!thread.isDaemon() && thread != Thread.currentThread()) {
                return true;
            }
        }
        return false;
    }

    private static void dropOwnFrames(Throwable failure) {
        StackTraceElement[] frames = failure.getStackTrace();
        int end = frames.length;
        while (end > 0 && isOwn(frames[end - 1].getClassName())) {
            end--;
        }
        failure.setStackTrace(Arrays.copyOf(frames, end));
    }

    private static boolean isOwn(String className) {
        return className.contains("runsayer.") || className.contains(".reflect.");
    }

    private static Method pauseOfTheAgent() {
        try {
            return Class.forName("java.runsayer.JobThread").getMethod("setPaused", boolean.class);
        } catch (ReflectiveOperationException noAgent) {
            return null;
        }
    }

    static void setPaused(boolean isPaused) throws ReflectiveOperationException {
        if (SET_PAUSED != null) {
            SET_PAUSED.invoke(null, isPaused);
        }
    }

    private static String textOf(InputStream in) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        for (int count; (count = in.read(buffer)) >= 0; ) {
            bytes.write(buffer, 0, count);
        }
        String text = new String(bytes.toByteArray(), UTF_8);
        return text.startsWith("\ufeff") ? text.substring(1) : text;
    }

    private static void write(String path, String text) throws IOException {
        try (OutputStream file = new FileOutputStream(path)) {
            file.write(text.getBytes(UTF_8));
        }
    }
}
