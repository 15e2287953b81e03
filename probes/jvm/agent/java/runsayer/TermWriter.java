package java.runsayer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.runsayer.Term.MadeObject;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Turns values into the calls that would make them. It reads no private field of the project's. */
final class TermWriter {
    private static final int MOST_ITEMS = 200;
    private static final int LONGEST_TEXT = 8000;
    private static final int DEEPEST = 6;
    private static final int MOST_RECIPES = 20_000;

    /** Of a call's JSON. */
    static final int LONGEST_CALL = 60_000;

    /** How each object was made, and what has been done to it since. */
    private static final Map<Object, MadeObject> RECIPES =
            Collections.synchronizedMap(new IdentityHashMap<>());

    private static final Map<Class<?>, List<Field>> CONSTANTS = new ConcurrentHashMap<>();
    private static final Map<Class<?>, String> CLASSES = new ConcurrentHashMap<>();
    private static final Map<List<Object>, Callee> MAKERS = new ConcurrentHashMap<>();

    private TermWriter() {}

    static MadeObject recipeOf(Object value) {
        return RECIPES.get(value);
    }

    static void remember(Object value, MadeObject recipe) {
        if (RECIPES.size() < MOST_RECIPES || RECIPES.containsKey(value)) {
            RECIPES.put(value, recipe);
        }
    }

    /** Between tests. Fewer than this many are kept, since fixtures may be among them. */
    static void makeRoom() {
        if (RECIPES.size() > MOST_RECIPES / 2) {
            RECIPES.clear();
        }
    }

    static MadeObject made(Term call, Class<?> type, long birth) {
        String classes = CLASSES.get(type);
        if (classes == null) {
            List<String> names = new ArrayList<>();
            for (Class<?> own : JavaTypes.ancestry(type)) {
                if (NotedClass.has(own)) {
                    names.add(own.getName());
                }
            }
            CLASSES.put(type, classes = Term.texts(names));
        }
        return new MadeObject(call, Collections.emptyList(), classes, birth);
    }

    /** Null unless every argument has a term. */
    static Term step(Callee callee, List<?> values) {
        List<Term> arguments = new ArrayList<>();
        for (int at = 0; at < values.size(); at++) {
            Term value = of(values.get(at), callee.types[at]);
            if (value == null) {
                return null;
            }
            arguments.add(Term.argument(callee.names[at], value));
        }
        return callee.step(arguments);
    }

    /** Null if nothing is known that would make it. The type is that of its parameter. */
    static Term of(Object value, String type) {
        try {
            return of(value, type, 0);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError unknown) {
            return null;
        }
    }

    private static Term of(Object value, String type, int depth)
            throws ReflectiveOperationException {
        if (value == null) {
            return Term.of("\"null\"");
        } else if (value instanceof Boolean) {
            return Term.of("{\"truth\":", value.toString(), "}");
        } else if (value instanceof String) {
            return text("text", (String) value);
        } else if (value instanceof byte[]) {
            return text("bytes", new String((byte[]) value, ISO_8859_1));
        } else if (value instanceof Integer) {
            return Term.literal("integer", value.toString());
        } else if (value instanceof Double) {
            return Term.literal("float", value.toString());
        } else if (value instanceof Class) {
            Class<?> named = (Class<?>) value;
            return JavaTypes.isPublic(named) && isShared(named) ? Term.name(named) : null;
        } else if (value instanceof Character
                || value instanceof Number && value.getClass().getName().startsWith("java.lang.")) {
            return boxed(value, type);
        }
        Term known = constant(value);
        if (known == null && value.getClass().getClassLoader() != null) {
            known = recipeOf(value);
        }
        if (known != null || depth > DEEPEST) {
            return known;
        } else if (value.getClass().isArray()) {
            List<Object> items = new ArrayList<>();
            for (int at = 0; at < Math.min(Array.getLength(value), MOST_ITEMS); at++) {
                items.add(Array.get(value, at));
            }
            return items("list", items, type, depth);
        } else if (value.getClass().getClassLoader() != null) {
            return null;
        } else if (value instanceof Collection) {
            return items(value instanceof Set ? "set" : "list", (Collection<?>) value, type, depth);
        } else if (value instanceof Map) {
            return pairs((Map<?, ?>) value, type, depth);
        }
        return ofTheJdk(value);
    }

    /** A class of tests may be one that the base lacks, and an example should not need. */
    private static boolean isShared(Class<?> type) {
        return !type.isArray() && (type.getClassLoader() == null || NotedClass.has(type));
    }

    /** JSON has no room for half of a pair of surrogates. */
    private static Term text(String kind, String text) {
        boolean fits =
                text.length() <= LONGEST_TEXT
                        && new String(text.getBytes(UTF_8), UTF_8).equals(text);
        return fits ? Term.literal(kind, text) : null;
    }

    /** A plain literal has the type of its parameter, or else is an int, a double or a string. */
    private static Term boxed(Object value, String type) throws ReflectiveOperationException {
        Class<?> primitive = (Class<?>) value.getClass().getField("TYPE").get(null);
        if (!type.contains(primitive.getName()) && !type.contains(value.getClass().getName())) {
            return by(value.getClass(), "valueOf", primitive, value);
        }
        boolean isText = value instanceof Character;
        return text(isText ? "text" : value instanceof Float ? "float" : "integer", "" + value);
    }

    private static Term items(String kind, Collection<?> values, String type, int depth)
            throws ReflectiveOperationException {
        List<Term> items = new ArrayList<>();
        for (Object value : values) {
            if (items.size() == MOST_ITEMS) {
                break;
            }
            items.add(of(value, type, depth + 1));
        }
        return items.contains(null)
                ? null
                : Term.of("{\"items\":[\"", kind, "\",", Term.list(items), "]}");
    }

    private static Term pairs(Map<?, ?> map, String type, int depth)
            throws ReflectiveOperationException {
        List<Term> pairs = new ArrayList<>();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            Term key = of(entry.getKey(), type, depth + 1);
            Term value = of(entry.getValue(), type, depth + 1);
            if (key == null || value == null) {
                return null;
            }
            pairs.add(Term.list(Arrays.asList(key, value)));
            if (pairs.size() == MOST_ITEMS) {
                break;
            }
        }
        return Term.of("{\"map\":", Term.list(pairs), "}");
    }

    /** A public constant of its own class, or of one above that. */
    private static Term constant(Object value) throws ReflectiveOperationException {
        Class<?> type = value.getClass();
        if (value instanceof Enum) {
            type = ((Enum<?>) value).getDeclaringClass();
            return isShared(type) ? of(type.getField(((Enum<?>) value).name())) : null;
        } else if (value instanceof Number && type.getClassLoader() == null) {
            // An edit can change the digits of a number, but not the name of a constant.
            return null;
        }
        List<Field> fields = CONSTANTS.get(type);
        if (fields == null) {
            fields = new ArrayList<>();
            for (Field field : type.getFields()) {
                Class<?> owner = field.getDeclaringClass();
                int wanted = Modifier.STATIC | Modifier.FINAL;
                if ((field.getModifiers() & wanted) == wanted
                        && field.getType().isAssignableFrom(type)
                        && JavaTypes.isPublic(owner)
                        && isShared(owner)) {
                    fields.add(field);
                }
            }
            CONSTANTS.put(type, fields);
        }
        for (Field field : fields) {
            if (field.get(null) == value) {
                return of(field);
            }
        }
        return null;
    }

    static Term of(Field constant) {
        return made(Callee.reading(constant), constant.getType(), 0);
    }

    private static Term ofTheJdk(Object value) throws ReflectiveOperationException {
        Class<?> type = value.getClass();
        if (type == BigDecimal.class || type == BigInteger.class || type == StringBuilder.class) {
            return by(type, "", String.class, value.toString());
        } else if (type == Object.class
                || type == StringWriter.class
                || type == ByteArrayOutputStream.class) {
            return by(type, "", null, null);
        } else if (value instanceof ZoneId) {
            return by(ZoneId.class, "of", String.class, value.toString());
        } else if (value instanceof TemporalAccessor || value instanceof TemporalAmount) {
            return by(type, "parse", CharSequence.class, value.toString());
        } else if (type == Date.class) {
            return by(type, "", long.class, ((Date) value).getTime());
        } else if (value instanceof Optional) {
            return by(type, "ofNullable", Object.class, ((Optional<?>) value).orElse(null));
        } else if (value instanceof Charset) {
            return by(Charset.class, "forName", String.class, ((Charset) value).name());
        } else if (value instanceof Locale) {
            return by(type, "forLanguageTag", String.class, ((Locale) value).toLanguageTag());
        } else if (value instanceof Pattern) {
            return by(type, "compile", String.class, value.toString());
        } else if (value instanceof UUID) {
            return by(type, "fromString", String.class, value.toString());
        } else if (value instanceof java.net.URI) {
            return by(type, "create", String.class, value.toString());
        } else if (type == java.io.StringReader.class) {
            Object text = Reflection.field(value, "str");
            return text instanceof String ? by(type, "", String.class, text) : null;
        } else if (type == java.io.ByteArrayInputStream.class) {
            Object bytes = Reflection.field(value, "buf");
            return bytes instanceof byte[] ? by(type, "", byte[].class, bytes) : null;
        }
        return recipeOf(value);
    }

    /** What a library's constructor or static method makes of one argument, or of none. */
    private static Term by(Class<?> owner, String name, Class<?> parameter, Object argument)
            throws NoSuchMethodException {
        List<Object> key = Arrays.asList(owner, name);
        Callee maker = MAKERS.get(key);
        if (maker == null) {
            maker = parameter == null ? Callee.of(owner, name) : Callee.of(owner, name, parameter);
            MAKERS.put(key, maker);
        }
        Term step = step(maker, Collections.nCopies(maker.types.length, argument));
        return step == null ? null : made(Term.call(Term.name(owner), step), owner, 0);
    }
}
