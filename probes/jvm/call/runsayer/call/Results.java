package runsayer.call;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.BaseStream;

/** A result as JSON that holds all of it, and is the same for equal results in any JVM. */
final class Results {
    private static final String UNCOMPARABLE = "$uncomparable";
    private static final int DEEPEST = 50;

    /** An iterator may be endless. */
    private static final int MOST_ITEMS = 1_000_000;

    /** The paths through a graph of objects can be countless. */
    private static final int MOST_REVISITS = 200_000;

    /** The recorder keeps at least so many characters of a result. */
    private static final int LONGEST_KEPT = 1 << 18;

    /** Classes of the JDK whose text is all that they hold, beside those of java.time. */
    private static final List<String> TEXTS =
            Arrays.asList(
                    "java.math.BigDecimal",
                    "java.lang.Character",
                    "java.lang.Class",
                    "java.io.File",
                    "java.io.StringWriter",
                    "java.io.CharArrayWriter",
                    "java.net.URI",
                    "java.net.URL",
                    "java.util.UUID",
                    "java.util.Locale",
                    "java.util.Currency",
                    "java.util.BitSet",
                    "java.util.StringJoiner",
                    "java.util.OptionalInt",
                    "java.util.OptionalLong",
                    "java.util.OptionalDouble",
                    "java.sql.Date",
                    "java.sql.Time",
                    "java.sql.Timestamp");

    private final List<Object> path = new ArrayList<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    /** What the JSON does not show, so that a BigDecimal differs from its text. */
    private final Set<String> types = new TreeSet<>();

    private int revisits;
    private int problems;
    private String firstProblem;

    /** A part that cannot be read whole. */
    private static final class Unread {
        final String reason;

        Unread(String reason) {
            this.reason = reason;
        }
    }

    private Results() {}

    /** Two lines: the JSON, and the types in it. */
    static String textOf(Object result) {
        Results results = new Results();
        return results.text(results.encode(result)) + "\n" + String.join(" ", results.types);
    }

    static String textOfRaised(Throwable thrown) {
        Results results = new Results();
        if (thrown instanceof Unfit) {
            return results.text(results.uncomparable(thrown.getMessage()));
        }
        String message = thrown.getMessage() == null ? "" : thrown.getMessage();
        Map<String, Object> raised =
                Json.object("raised", Names.simple(thrown.getClass()), "message", message);
        results.path.add(thrown);
        Map<String, Object> fields = results.fields(thrown, true);
        if (!fields.isEmpty()) {
            raised.put("fields", fields);
        }
        return results.text(raised);
    }

    static Object remaining(Iterator<?> iterator) {
        List<Object> items = new ArrayList<>();
        while (iterator.hasNext()) {
            items.add(iterator.next());
            if (items.size() > MOST_ITEMS) {
                return new Unread("an iterator of more than " + MOST_ITEMS + " items");
            }
        }
        return items;
    }

    static boolean isTheJdks(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getSystemClassLoader().getParent();
    }

    private String text(Object encoded) {
        String text = Json.write(encoded);
        // The mark must not be cut off.
        boolean mayLoseMark = firstProblem != null && text.length() > LONGEST_KEPT;
        return mayLoseMark ? Json.write(uncomparable(firstProblem)) : text;
    }

    private Object uncomparable(String reason) {
        problems++;
        firstProblem = firstProblem == null ? reason : firstProblem;
        return Json.object(UNCOMPARABLE, reason);
    }

    private Object encode(Object value) {
        boolean isInteger =
                value instanceof Integer || value instanceof Long || value instanceof BigInteger;
        if (value == null || value instanceof String || value instanceof Boolean || isInteger) {
            return value;
        } else if (value instanceof Unread) {
            return uncomparable(((Unread) value).reason);
        } else if (value instanceof Double || value instanceof Float) {
            return fraction((Number) value);
        } else if (value instanceof Enum) {
            types.add("enum");
            Enum<?> constant = (Enum<?>) value;
            return Names.simple(constant.getDeclaringClass()) + "." + constant.name();
        }
        for (int depth = 0; depth < path.size(); depth++) {
            if (path.get(depth) == value) {
                return Json.object("$cycle", depth);
            }
        }
        if (path.size() > DEEPEST) {
            return uncomparable("nested more than " + DEEPEST + " deep");
        }
        path.add(value);
        try {
            boolean isOwn = !isTheJdks(value.getClass()) && !value.getClass().isArray();
            return isOwn ? instance(value) : contents(value, value.getClass());
        } catch (IOException | RuntimeException | LinkageError | StackOverflowError failure) {
            return uncomparable(
                    Names.simple(value.getClass()) + " (" + Names.simple(failure.getClass()) + ")");
        } finally {
            path.remove(path.size() - 1);
        }
    }

    /** In Python's notation, so that a Python function can be the reference. */
    private static Object fraction(Number number) {
        double value = number.doubleValue();
        if (!Double.isFinite(value)) {
            return value > 0 ? "inf" : value < 0 ? "-inf" : "nan";
        } else if (value == 0) {
            return value;
        }
        BigDecimal digits = new BigDecimal(number.toString()).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        if (exponent < -4 || exponent >= 16) {
            String sign = exponent < 0 ? "e-" : "e+";
            String power = (Math.abs(exponent) < 10 ? "0" : "") + Math.abs(exponent);
            BigDecimal mantissa = digits.movePointLeft(exponent).stripTrailingZeros();
            return new Json.Numeral(mantissa.toPlainString() + sign + power);
        }
        return new Json.Numeral(digits.setScale(Math.max(digits.scale(), 1)).toPlainString());
    }

    /** What an object holds as one of the JDK's class {@code type}. */
    private Object contents(Object value, Class<?> type) throws IOException {
        String name = Names.simple(value.getClass());
        if (value instanceof Collection || value instanceof Map || type.isArray()) {
            return container(value);
        } else if (value instanceof CharSequence
                || value instanceof java.nio.file.Path
                || value instanceof java.nio.charset.Charset
                || TEXTS.contains(type.getName())
                || type.getName().startsWith("java.time.")) {
            types.add(name);
            return value.toString();
        } else if (value instanceof Number) {
            return new Json.Numeral(new BigDecimal(value.toString()).toString());
        } else if (value instanceof Optional) {
            types.add(name);
            return encode(((Optional<?>) value).orElse(null));
        } else if (value instanceof AtomicBoolean) {
            return ((AtomicBoolean) value).get();
        } else if (value instanceof AtomicReference) {
            return encode(((AtomicReference<?>) value).get());
        } else if (value instanceof Date) {
            types.add(name);
            return ((Date) value).toInstant().toString();
        } else if (value instanceof Calendar) {
            types.add(name);
            Calendar calendar = (Calendar) value;
            return calendar.toInstant().atZone(calendar.getTimeZone().toZoneId()).toString();
        } else if (value instanceof Map.Entry) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
            return each(Arrays.asList(entry.getKey(), entry.getValue()));
        } else if (value instanceof BaseStream) {
            return encode(remaining(((BaseStream<?, ?>) value).iterator()));
        } else if (value instanceof Iterator) {
            return encode(remaining((Iterator<?>) value));
        } else if (value instanceof ByteArrayOutputStream) {
            return encode(((ByteArrayOutputStream) value).toByteArray());
        } else if (value instanceof ByteBuffer) {
            byte[] bytes = new byte[((ByteBuffer) value).remaining()];
            ((ByteBuffer) value).duplicate().get(bytes);
            return encode(bytes);
        } else if (value instanceof Throwable) {
            return Json.object("$type", name, "message", ((Throwable) value).getMessage());
        } else if (type == Object.class) {
            return Json.object("$type", name);
        }
        return value instanceof Serializable
                ? Json.object("$type", name, "$state", serialised(value))
                : uncomparable(value.getClass().isSynthetic() ? "a lambda" : name);
    }

    private static String serialised(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private Object container(Object value) {
        if (isVisitedTooOften(value)) {
            return uncomparable("too many references to the same objects");
        } else if (value instanceof Map) {
            return map((Map<?, ?>) value);
        } else if (value instanceof Set) {
            types.add("Set");
            return sorted(each((Set<?>) value));
        } else if (value instanceof Collection) {
            return each((Collection<?>) value);
        }
        Object[] items = new Object[Array.getLength(value)];
        for (int i = 0; i < items.length; i++) {
            items[i] = encode(Array.get(value, i));
        }
        return items;
    }

    private boolean isVisitedTooOften(Object value) {
        revisits += seen.add(value) ? 0 : 1;
        return revisits > MOST_REVISITS;
    }

    private Object[] each(Collection<?> values) {
        List<Object> items = new ArrayList<>();
        for (Object value : values) {
            items.add(encode(value));
        }
        return items.toArray();
    }

    private static Object[] sorted(Object[] items) {
        Map<String, Object> byText = new TreeMap<>();
        for (Object item : items) {
            byText.put(Json.write(item) + "\0" + byText.size(), item);
        }
        return byText.values().toArray();
    }

    /** Unless a map keeps an order, its order may be that of hashes that differ between JVMs. */
    private Object map(Map<?, ?> map) {
        boolean isOrdered = map instanceof LinkedHashMap || map instanceof SortedMap;
        Map<String, Object> byText = isOrdered ? new LinkedHashMap<>() : new TreeMap<>();
        List<Object> pairs = new ArrayList<>();
        boolean areKeysWhole = true;
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            int problemsBefore = problems;
            Object key = encode(entry.getKey());
            // Inside a key's text, the mark would not be seen.
            areKeysWhole &= problems == problemsBefore;
            Object item = encode(entry.getValue());
            if (!(key instanceof String)) {
                types.add("keys that are no text");
            }
            byText.put(key instanceof String ? (String) key : Json.write(key), item);
            pairs.add(new Object[] {key, item});
        }
        if (areKeysWhole && byText.size() == pairs.size()) {
            return byText;
        }
        return Json.object("$items", isOrdered ? pairs.toArray() : sorted(pairs.toArray()));
    }

    /** An object of the program's or of a library's. */
    private Object instance(Object value) throws IOException {
        Class<?> type = value.getClass();
        if (type.isSynthetic() || java.lang.reflect.Proxy.isProxyClass(type)) {
            return uncomparable(type.isSynthetic() ? "a lambda" : "a proxy");
        } else if (isVisitedTooOften(value)) {
            return uncomparable("too many references to the same objects");
        }
        boolean hasSiblings = false;
        Class<?> base = type;
        for (; !isTheJdks(base); base = base.getSuperclass()) {
            hasSiblings |= base != type;
            for (Class<?> implemented : base.getInterfaces()) {
                hasSiblings |= !isTheJdks(implemented);
            }
        }
        // A collection's transient fields only hold its items, or caches of them.
        boolean isContainer = value instanceof Collection || value instanceof Map;
        Map<String, Object> fields = fields(value, !isContainer);
        if (isContainer && fields.isEmpty()) {
            return container(value);
        }
        types.add(Names.simple(type));
        Map<String, Object> object = Json.object();
        if (hasSiblings || fields.isEmpty()) {
            object.put("$type", Names.simple(type));
        }
        if (isContainer || hasState(base)) {
            object.put("$value", contents(value, base));
        }
        object.putAll(fields);
        return object;
    }

    private static boolean hasState(Class<?> base) {
        for (Class<?> type = base; type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Those that are declared outside the JDK. */
    private Map<String, Object> fields(Object value, boolean withTransient) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (Class<?> type = value.getClass(); !isTheJdks(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                int modifiers = field.getModifiers();
                if (!Modifier.isStatic(modifiers)
                        && (withTransient || !Modifier.isTransient(modifiers))) {
                    String owner =
                            fields.containsKey(field.getName()) ? Names.simple(type) + "." : "";
                    fields.put(owner + field.getName(), read(field, value));
                }
            }
        }
        return fields;
    }

    private Object read(Field field, Object owner) {
        try {
            field.setAccessible(true);
            return encode(field.get(owner));
        } catch (IllegalAccessException closed) {
            return uncomparable("the field " + field.getName());
        }
    }
}
