package java.runsayer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/**
 * How the objects of one class are read without running any of the program's code or taking any of
 * its locks. So the JDK's classes are known by their exact names: a subclass may override anything.
 */
final class ObjectReader {
    enum Kind {
        INTEGER,
        REAL,
        BIG_NUMBER,
        /** Its {@code toString} says all. */
        PRINTED,
        BUILDER,
        CHARACTERS,
        BYTES,
        ARRAY,
        SEQUENCE,
        SET,
        MAP,
        /** It stands for what one of its fields holds. */
        WRAPPER,
        VECTOR,
        TIME,
        ENUM,
        OBJECT
    }

    /** Stands for what is not looked into. */
    private static final Object OPAQUE = new Object();

    private static final String COLLECTIONS =
            " ArrayList LinkedList ArrayDeque PriorityQueue Arrays$ArrayList HashSet LinkedHashSet"
                    + " RegularEnumSet JumboEnumSet HashMap LinkedHashMap TreeMap EnumMap"
                    + " IdentityHashMap HashMap$KeySet HashMap$Values LinkedHashMap$LinkedKeySet"
                    + " LinkedHashMap$LinkedValues concurrent.ConcurrentHashMap"
                    + " concurrent.CopyOnWriteArrayList concurrent.ConcurrentLinkedQueue ";
    private static final String[] FIXED = {
        "ImmutableCollections$List",
        "ImmutableCollections$Set",
        "ImmutableCollections$Map",
        "Collections$Empty",
        "Collections$Singleton"
    };
    private static final String PRINTED =
            " java.lang.Character java.util.Locale java.util.UUID java.io.File java.net.URI"
                    + " java.util.regex.Pattern java.time.Period java.time.ZoneOffset"
                    + " java.time.ZoneRegion ";
    private static final String TIMES =
            " java.util.Date java.time.Instant java.time.Duration java.time.LocalDate"
                    + " java.time.LocalTime java.time.LocalDateTime java.time.OffsetDateTime"
                    + " java.time.ZonedDateTime ";

    /** Text past this is never in a sample. */
    private static final int MOST_CHARACTERS = 1024;

    private static final ClassValue<ObjectReader> READERS =
            new ClassValue<ObjectReader>() {
                @Override
                protected ObjectReader computeValue(Class<?> type) {
                    return new ObjectReader(type);
                }
            };

    final Kind kind;
    final byte[] name;

    /** For a wrapper, or for what keeps its items in an array of its own. */
    private FieldReader content;

    private FieldReader count;
    private FieldReader coder;
    private volatile List<FieldReader> fields;

    static ObjectReader of(Class<?> type) {
        return READERS.get(type);
    }

    private ObjectReader(Class<?> type) {
        // A constant with a body has a class of its own.
        boolean hasBody = type.getSuperclass() != null && type.getSuperclass().isEnum();
        name = nameOf(hasBody ? type.getSuperclass() : type).getBytes(UTF_8);
        if (type == char[].class) {
            kind = Kind.CHARACTERS;
        } else if (type.isArray()) {
            kind = type == byte[].class ? Kind.BYTES : Kind.ARRAY;
        } else if (Enum.class.isAssignableFrom(type)) {
            kind = Kind.ENUM;
        } else {
            kind = FieldReader.isTheJdks(type) ? kindInTheJdk(type) : Kind.OBJECT;
        }
    }

    private static String nameOf(Class<?> type) {
        if (type.isArray()) {
            return nameOf(type.getComponentType()) + "[]";
        }
        String name = type.getName();
        // The rest of a lambda's name differs from one JVM to the next.
        return name.contains("$$Lambda") ? "lambda" : name.substring(name.lastIndexOf('.') + 1);
    }

    private Kind kindInTheJdk(Class<?> type) {
        String name = type.getName();
        String inUtil = name.startsWith("java.util.") ? name.substring("java.util.".length()) : "";
        if (Arrays.asList(Long.class, Integer.class, Short.class, Byte.class).contains(type)) {
            return Kind.INTEGER;
        } else if (type == Double.class || type == Float.class) {
            return Kind.REAL;
        } else if (type == BigInteger.class || type == BigDecimal.class) {
            return Kind.BIG_NUMBER;
        } else if (PRINTED.contains(" " + name + " ")) {
            return Kind.PRINTED;
        } else if (type == StringBuilder.class || type == StringBuffer.class) {
            content = FieldReader.named(type, "value");
            count = FieldReader.named(type, "count");
            coder = FieldReader.named(type, "coder");
            return Kind.BUILDER;
        } else if (inUtil.equals("Vector") || inUtil.equals("Stack")) {
            content = FieldReader.named(type, "elementData");
            count = FieldReader.named(type, "elementCount");
            return Kind.VECTOR;
        } else if (TIMES.contains(" " + name + " ")) {
            return Kind.TIME;
        } else if (COLLECTIONS.contains(" " + inUtil + " ") || startsWithAny(inUtil, FIXED)) {
            return collectionKind(type);
        } else if (inUtil.equals("TreeSet")) {
            content = FieldReader.named(type, "m");
            return Kind.SET;
        } else if (startsWithAny(inUtil, "Collections$Unmodifiable", "Collections$Synchronized")) {
            content = FieldReader.named(type, Map.class.isAssignableFrom(type) ? "m" : "c");
        } else if (inUtil.startsWith("concurrent.atomic.Atomic")) {
            content = FieldReader.named(type, name.endsWith("Array") ? "array" : "value");
        }
        return content == null ? Kind.OBJECT : Kind.WRAPPER;
    }

    static boolean startsWithAny(String name, String... starts) {
        for (String start : starts) {
            if (name.startsWith(start)) {
                return true;
            }
        }
        return false;
    }

    private static Kind collectionKind(Class<?> type) {
        if (Map.class.isAssignableFrom(type)) {
            return Kind.MAP;
        } else if (Set.class.isAssignableFrom(type)) {
            return Kind.SET;
        }
        return Collection.class.isAssignableFrom(type) ? Kind.SEQUENCE : Kind.OBJECT;
    }

    boolean isNumber() {
        return kind == Kind.INTEGER || kind == Kind.REAL || kind == Kind.BIG_NUMBER;
    }

    /** What the value stands for, if that is simpler; otherwise the value itself. */
    Object plain(Object value) {
        if (kind == Kind.PRINTED) {
            return value.toString();
        } else if (kind != Kind.WRAPPER) {
            return value;
        }
        if (value instanceof AtomicBoolean) {
            return ((AtomicBoolean) value).get();
        }
        Object held = content.of(value);
        // References may hold each other.
        return value instanceof AtomicReference && held instanceof AtomicReference ? OPAQUE : held;
    }

    /** Of a text or container; otherwise negative. */
    int length(Object value) {
        switch (kind) {
            case CHARACTERS:
            case BYTES:
            case ARRAY:
                return Array.getLength(value);
            case BUILDER:
            case VECTOR:
                return ((Long) count.of(value)).intValue();
            case SEQUENCE:
            case SET:
                // A view of part of a tree would call the program's comparator.
                boolean isView = content != null && content.of(value).getClass() != TreeMap.class;
                return isView ? -1 : ((Collection<?>) value).size();
            case MAP:
                return ((Map<?, ?>) value).size();
            default:
                return -1;
        }
    }

    /** The array that holds the items of an array or a vector. */
    Object items(Object value) {
        return kind == Kind.VECTOR ? content.of(value) : value;
    }

    /** The start of a builder's or a character array's text. */
    String start(Object value) {
        return text(value, Math.min(length(value), MOST_CHARACTERS));
    }

    String text(Object value, int length) {
        Object array = kind == Kind.BUILDER ? content.of(value) : value;
        if (array instanceof char[]) {
            return new String((char[]) array, 0, length);
        }
        boolean isLatin1 = (Long) coder.of(value) == 0;
        int bytes = isLatin1 ? length : 2 * length;
        return new String((byte[]) array, 0, bytes, isLatin1 ? ISO_8859_1 : UTF_16LE);
    }

    /** Never call it under a lock: the first call may load classes. */
    List<FieldReader> fields(Class<?> type) {
        List<FieldReader> known = fields;
        return known != null ? known : (fields = FieldReader.declaredBy(type));
    }
}
