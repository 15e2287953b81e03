package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The file of records that {@code crates/record/src/search.rs} reads. */
final class NotedCalls {
    /**
     * Before an entry of the class path that has the project's classes, as in {@code search.rs}.
     */
    private static final String OWN = "own:";

    private static final int MOST_CONSTANTS = 40;

    private static final Set<String> WRITTEN = new HashSet<>();
    private static OutputStream file;

    private NotedCalls() {}

    static void addCall(Term call, boolean reachesChange) throws IOException {
        write("{\"call\":{\"call\":" + call + ",\"reaches_change\":" + reachesChange + "}}");
    }

    /** This JVM, and where the class's loader finds code. */
    static void addLaunch(Class<?> type) throws IOException {
        List<String> words = new ArrayList<>();
        words.add(System.getProperty("java.home") + "/bin/java");
        URL location = type.getProtectionDomain().getCodeSource().getLocation();
        words.add(OWN + new File(BuildTools.path(location.toString())).getCanonicalPath());
        List<String> entries = new ArrayList<>();
        for (ClassLoader own = type.getClassLoader(); own != null; own = own.getParent()) {
            if (own instanceof URLClassLoader) {
                for (URL url : ((URLClassLoader) own).getURLs()) {
                    entries.add(BuildTools.path(url.toString()));
                }
            }
            if (own == ClassLoader.getSystemClassLoader()) {
                // Surefire starts from a jar that only lists the others, and then sets the first.
                for (String property : new String[] {"java.class.path", "jdk.module.path"}) {
                    Collections.addAll(entries, System.getProperty(property, "").split(":"));
                }
                break;
            }
        }
        for (String entry : entries) {
            if (!entry.isEmpty()) {
                words.add(new File(entry).getCanonicalPath());
            }
        }
        write("{\"launch\":" + Term.texts(words) + "}");
    }

    static void addFunction(Callee callee, String access) throws IOException {
        Term owner = Term.name(callee.code.getDeclaringClass());
        List<Term> parameters = new ArrayList<>();
        Class<?>[] classes = callee.code.getParameterTypes();
        for (int at = 0; at < classes.length; at++) {
            String type = callee.types[at];
            Object value = sample(type);
            Term sample = value == null ? null : TermWriter.of(value, type);
            // A search borrows its values from calls, and the tests may pass only some constants.
            for (Term constant : constantsOf(classes[at])) {
                Term argument = Term.argument(callee.names[at], sample = constant);
                addCall(Term.call(owner, callee.step(Collections.singletonList(argument))), false);
            }
            boolean isPlain = value instanceof Number || type.equals(String.class.getName());
            parameters.add(
                    Term.of(
                            "{\"name\":" + callee.names[at],
                            ",\"by_name\":false,\"is_optional\":false,\"default\":",
                            sample == null || isPlain && !type.contains(".math.") ? "null" : sample,
                            ",\"types\":" + Term.texts(wordsOf(type)) + "}"));
        }
        write(
                String.format(
                        "{\"function\":{\"step\":%s,\"on\":%s,\"access\":\"%s\",\"parameters\":%s}}",
                        callee.step(Collections.emptyList()),
                        callee.needsReceiver ? "null" : owner,
                        access,
                        Term.list(parameters)));
    }

    private static List<Term> constantsOf(Class<?> type) {
        List<Term> constants = new ArrayList<>();
        for (Field field : type.isEnum() ? type.getFields() : new Field[0]) {
            if (field.isEnumConstant() && constants.size() < MOST_CONSTANTS) {
                constants.add(TermWriter.of(field));
            }
        }
        return constants;
    }

    /** The words that {@code types.rs} knows for a type and its parts. */
    private static List<String> wordsOf(String type) {
        List<String> words = new ArrayList<>();
        if (type.endsWith("[]")) {
            words.add(type.equals("byte[]") ? "bytes" : "List");
        }
        for (String part : type.split("[<>,\\[\\]]+")) {
            String name = part.substring(part.lastIndexOf('.') + 1);
            Object sample = sample(part);
            if (sample instanceof Double) {
                Collections.addAll(words, "double", "float");
            } else if (sample instanceof Integer || sample instanceof String) {
                words.add(sample instanceof Integer ? "int" : "String");
            } else {
                words.add(sample instanceof Boolean ? "boolean" : name);
            }
        }
        return words;
    }

    /** A value to start from where no call shows one, or null. */
    private static Object sample(String type) {
        if (type.equals("byte[]")) {
            return new byte[] {'a'};
        } else if (type.endsWith("[]")) {
            return listOf(type.substring(0, type.length() - 2));
        } else if (type.matches("java\\.(util\\.(List|Set|Collection)|lang\\.Iterable)<.*")) {
            return listOf(type.substring(type.indexOf('<') + 1, type.length() - 1));
        }
        switch (type.replace("java.lang.", "").toLowerCase(Locale.ROOT)) {
            case "byte":
            case "short":
            case "int":
            case "integer":
            case "long":
                return 1;
            case "float":
            case "double":
                return 1.5;
            case "boolean":
                return true;
            case "char":
            case "character":
            case "string":
            case "charsequence":
                return "a";
            case "java.math.bigdecimal":
                return new BigDecimal("1.5");
            case "java.math.biginteger":
                return BigInteger.TEN;
            case "java.time.localdate":
                return LocalDate.of(2024, 2, 29);
            default:
                return null;
        }
    }

    private static List<Object> listOf(String type) {
        Object item = sample(type);
        return item == null ? Collections.emptyList() : Arrays.asList(item, item);
    }

    private static synchronized void write(String line) throws IOException {
        if (file == null) {
            String name = RecorderPipe.own.process + "-" + System.nanoTime() + ".jsonl";
            file = new FileOutputStream(new File(Settings.NOTES_FOLDER, name));
        }
        if (WRITTEN.add(line)) {
            file.write((line + "\n").getBytes(UTF_8));
        }
    }
}
