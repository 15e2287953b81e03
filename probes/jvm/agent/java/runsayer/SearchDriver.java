package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.runsayer.CallScript.Variable;
import java.runsayer.Observations.Accessor;
import java.runsayer.Wire.CallStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes the calls of a search, and says how each went, as {@code crates/record/src/search.rs} reads
 * it. In a JVM that is kept alive, each batch has the project's classes afresh.
 */
public final class SearchDriver {
    /** A batch that has taken so long skips its other calls, before the recorder gives it up. */
    private static final long BATCH_NANOS = 2_500_000_000L;

    private static final int MOST_PRINTED = 1 << 16;
    private static final String RESULT = "result";

    private final Map<Class<?>, List<Accessor>> accessors = new HashMap<>();

    private final ByteArrayOutputStream printed =
            new ByteArrayOutputStream() {
                @Override
                public synchronized void write(byte[] bytes, int start, int length) {
                    super.write(bytes, start, size() < MOST_PRINTED ? length : 0);
                }
            };

    private Observations observations;
    private String errorPackage;

    private SearchDriver() {}

    /** Takes a seed. */
    public static void main(String[] words) throws IOException, InterruptedException {
        Startup.prepare();
        // A thread draws identity hashes from a fixed sequence, and they decide the order of sets.
        for (int draws = 7 * Integer.parseInt(words[0]); draws > 0; draws--) {
            new Object().hashCode();
        }
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        CallTimer timer = new CallTimer((long) (1e9 * Double.parseDouble(in.readLine())));
        List<String> lines = new ArrayList<>();
        for (String line; (line = in.readLine()) != null; ) {
            lines.add(line);
        }
        timer.start();
        new SearchDriver().callEach(lines, timer);
        timer.interrupt();
        timer.join();
        if (Thread.activeCount() > 1) {
            // A thread that a call has left behind may keep the JVM waiting for ever.
            Runtime.getRuntime().halt(0);
        }
    }

    private void callEach(List<String> lines, CallTimer timer) throws IOException {
        PrintStream out = new PrintStream(printed, true, "UTF-8");
        long start = System.nanoTime();
        ThreadState thread = ThreadState.current();
        for (String line : lines) {
            int space = line.indexOf(' ');
            JsonText number = new JsonText().put(line.substring(0, space));
            System.setOut(out);
            System.setErr(new PrintStream(new ByteArrayOutputStream()));
            printed.reset();
            observations = new Observations(accessors);
            errorPackage = "";
            SearchedCall.readsClock = SearchedCall.usesChance = false;
            CallRun run = CallPool.take();
            // Every call has a run, however much the earlier ones have sent.
            run.isWatched = true;
            run.start(number);
            thread.switchTo(run);
            String ending = "skipped";
            if (System.nanoTime() - start < BATCH_NANOS) {
                timer.begin();
                ending = make(new CallScript(line.substring(space + 1)));
                String stopped = timer.end();
                if (stopped != null || ending.equals("skipped")) {
                    ending = stopped == null ? ending : stopped;
                    observations.seen.clear();
                }
            }
            thread.switchTo(null);
            thread.pauses = 0;
            run.end(number, CallStream.INPUT_AFTERWARDS, null, outcome(ending), 0);
        }
    }

    /** Gives its ending. */
    private String make(CallScript script) {
        try {
            try {
                script.run();
            } catch (InvocationTargetException thrown) {
                return raised(thrown.getCause());
            } catch (ReflectiveOperationException lacking) {
                return "absent";
            }
            observe(script);
            return "returned";
        } catch (RuntimeException | Error unfitOrUnseen) {
            return "skipped";
        }
    }

    private void observe(CallScript script) {
        String text = new String(printed.toByteArray(), UTF_8);
        Variable result = script.variables.remove(RESULT);
        boolean isVoid = script.method != null && script.method.getReturnType() == void.class;
        if (result == null || result.type == void.class) {
            observations.seen.put(RESULT, "<nothing>");
        } else if (!isVoid || result.value != null) {
            observations.add(RESULT, result.type, result.value);
        }
        for (Map.Entry<String, Variable> entry : script.variables.entrySet()) {
            observations.add(entry.getKey(), entry.getValue().type, entry.getValue().value);
        }
        observations.observe();
        for (Map.Entry<String, Variable> entry : script.variables.entrySet()) {
            Object value = entry.getValue().value;
            if (result != null && isContainer(result.value) && isContainer(value)) {
                String isSame = String.valueOf(result.value == value);
                observations.seen.put("(Object) result == " + entry.getKey(), isSame);
            }
        }
        observations.seen.put("printed", Literals.of(text));
    }

    private static boolean isContainer(Object value) {
        return value instanceof Collection
                || value instanceof Map
                || value != null && value.getClass().isArray();
    }

    private String raised(Throwable error) {
        // These are about this JVM and its class path, and not about the call.
        if (error instanceof LinkageError || error instanceof OutOfMemoryError) {
            return "skipped";
        }
        boolean isChosen = error == SearchedCall.chosen && !(error instanceof AssertionError);
        Class<?> type = JavaTypes.nearestPublic(error.getClass());
        errorPackage = JavaTypes.packageOf(type);
        observations.seen.put("raises", JavaTypes.withoutPackage(type));
        observations.seen.put("message", Literals.of(error.getMessage()));
        return isChosen ? "raised" : "failed";
    }

    private JsonText outcome(String ending) {
        JsonText json = new JsonText().put('{').key("ending").string(ending).key("seen").put('[');
        for (Map.Entry<String, String> pair : observations.seen.entrySet()) {
            json.separate().put('[').string(pair.getKey()).put(',').string(pair.getValue());
            json.put(']');
        }
        json.put(']').key("error_module").string(errorPackage);
        json.key("reads_clock").put(String.valueOf(SearchedCall.readsClock));
        return json.key("uses_chance").put(String.valueOf(SearchedCall.usesChance)).put('}');
    }
}
