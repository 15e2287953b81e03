package runsayer.relations;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import runsayer.call.Json;
import runsayer.call.Names;

/** Lists a subject's functions and calls them on request, with one JSON document on each line. */
public final class Main {
    private static final int LONGEST_MESSAGE = 200;
    private static final OutputStream ANSWERS = new FileOutputStream(FileDescriptor.out);

    private Main() {}

    /** Takes a jar or a folder of classes, then what it depends on. */
    public static void main(String[] classPath) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        hideStandardStreams();
        Subject subject;
        try {
            subject = new Subject(classPath);
        } catch (IOException failure) {
            send(Json.object("error", failure.getMessage()));
            return;
        }
        List<Function> functions = Listing.of(subject);
        Object[] listed = functions.stream().map(Function::describe).toArray();
        send(Json.object("functions", listed, "unloadable", subject.obstacles.keySet().toArray()));
        try {
            for (String line; (line = requests.readLine()) != null; ) {
                send(answer((Object[]) plain(Json.read(line)), subject, functions));
            }
        } finally {
            // The subject's threads and shutdown hooks are not waited for.
            Runtime.getRuntime().halt(0);
        }
    }

    /** Requests hold no objects, and null stands for NaN. */
    private static Object plain(Object json) {
        if (json instanceof Object[]) {
            return Arrays.stream((Object[]) json).map(Main::plain).toArray();
        } else if (json instanceof Json.Numeral) {
            return ((Json.Numeral) json).value();
        }
        return json == null ? Double.NaN : json;
    }

    private static Object answer(Object[] request, Subject subject, List<Function> functions) {
        if (request[0].equals("unloadable")) {
            return Listing.describeUnloadable((Object[]) request[1], subject);
        }
        Call call = functions.get(Plain.as(int.class, request[1])).in((Object[]) request[2]);
        if (request[0].equals("wrapper")) {
            return Json.object("imports", new Object[0], "code", call.source((String) request[3]));
        }
        try {
            Object[] values = (Object[]) request[3];
            Object result = call.run(values);
            return Json.object("value", result, "untouched", call.isUntouched(values, result));
        } catch (Plain.Unreadable result) {
            return Json.object("unreadable", "it returns " + Subject.withArticle(result.type));
        } catch (InvocationTargetException thrown) {
            return raised(thrown.getCause());
        } catch (Throwable thrown) {
            return raised(thrown);
        } finally {
            // A call that interrupts its own thread must not upset the next.
            Thread.interrupted();
        }
    }

    private static Object raised(Throwable thrown) {
        String message = thrown.getMessage();
        String text = Names.simple(thrown.getClass()) + (message == null ? "" : ": " + message);
        String line = text.substring(0, Math.min(text.length(), LONGEST_MESSAGE));
        return Json.object("raised", line.split("\n", 2)[0].trim());
    }

    private static void send(Object answer) throws IOException {
        ANSWERS.write((Json.write(answer) + "\n").getBytes(UTF_8));
    }

    private static void hideStandardStreams() {
        OutputStream nowhere =
                new OutputStream() {
                    @Override
                    public void write(int ignored) {}
                };
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(nowhere));
        System.setErr(new PrintStream(nowhere));
    }
}
