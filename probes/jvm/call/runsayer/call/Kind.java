package runsayer.call;

import java.io.File;
import java.io.InputStream;
import java.io.Reader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The cells that a parameter takes, as in the recorder's {@code ParameterKind}. */
enum Kind {
    UNDECLARED,
    TEXT,
    CHARACTER,
    INTEGER,
    FLOAT,
    NUMBER,
    TRUTH,
    DATE,
    DATETIME,
    TIME,
    UUID,
    CHOICE,
    ARRAY,
    OBJECT,
    MIXED,
    UNSUPPORTED;

    /** The types that suit a value, from the nearest on. */
    private static final Class<?>[] FOR_AN_INTEGER = {
        Integer.class,
        Long.class,
        BigInteger.class,
        Short.class,
        Byte.class,
        Double.class,
        BigDecimal.class,
        Float.class
    };

    private static final Class<?>[] FOR_A_FRACTION = {Double.class, BigDecimal.class, Float.class};
    private static final Class<?>[] FOR_A_TRUTH = {Boolean.class};
    private static final Class<?>[] FOR_A_TEXT = {String.class, CharSequence.class};
    private static final int FAR = 10;

    static final List<Class<?>> TEXTS =
            Arrays.<Class<?>>asList(
                    String.class,
                    CharSequence.class,
                    StringBuilder.class,
                    char[].class,
                    byte[].class,
                    Reader.class,
                    InputStream.class,
                    File.class,
                    Path.class);

    /** The static methods by which the JDK's classes read their text. */
    private static final List<String> PARSERS =
            Arrays.asList(
                    "parse", "of", "create", "compile", "forName", "forLanguageTag", "getInstance");

    static Kind of(Type generic) {
        Class<?> type = boxed(raw(content(generic)));
        switch (type.getName()) {
            case "java.lang.Object":
            case "java.lang.Comparable":
            case "java.io.Serializable":
                return UNDECLARED;
            case "java.lang.Character":
                return CHARACTER;
            case "java.lang.Byte":
            case "java.lang.Short":
            case "java.lang.Integer":
            case "java.lang.Long":
            case "java.math.BigInteger":
                return INTEGER;
            case "java.lang.Float":
            case "java.lang.Double":
                return FLOAT;
            case "java.lang.Number":
            case "java.math.BigDecimal":
                return NUMBER;
            case "java.lang.Boolean":
                return TRUTH;
            case "java.time.LocalDate":
            case "java.sql.Date":
                return DATE;
            case "java.time.LocalDateTime":
            case "java.time.OffsetDateTime":
            case "java.time.ZonedDateTime":
            case "java.time.Instant":
            case "java.util.Date":
            case "java.util.Calendar":
            case "java.sql.Timestamp":
                return DATETIME;
            case "java.time.LocalTime":
                return TIME;
            case "java.util.UUID":
                return UUID;
            default:
                return ofOther(type);
        }
    }

    private static Kind ofOther(Class<?> type) {
        if (type.isEnum()) {
            return CHOICE;
        } else if (TEXTS.contains(type) || parser(type) != null) {
            return TEXT;
        } else if (type.isArray()
                || type == Iterable.class
                || Collection.class.isAssignableFrom(type)) {
            return ARRAY;
        }
        boolean isData = !Results.isTheJdks(type) && !Modifier.isAbstract(type.getModifiers());
        return isData || Map.class.isAssignableFrom(type) ? OBJECT : UNSUPPORTED;
    }

    static Method parser(Class<?> type) {
        Method best = null;
        for (Method method : Results.isTheJdks(type) ? type.getMethods() : new Method[0]) {
            Class<?>[] takes = method.getParameterTypes();
            int rank = PARSERS.indexOf(method.getName());
            if (Modifier.isStatic(method.getModifiers())
                    && method.getReturnType() == type
                    && takes.length == 1
                    && (takes[0] == String.class || takes[0] == CharSequence.class)
                    && rank > (best == null ? -1 : PARSERS.indexOf(best.getName()))) {
                best = method;
            }
        }
        return best;
    }

    boolean isJson() {
        return this == ARRAY || this == OBJECT;
    }

    boolean isNumeric() {
        return this == INTEGER || this == FLOAT || this == NUMBER;
    }

    static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    static Class<?> raw(Type generic) {
        Type type = bound(generic);
        if (type instanceof GenericArrayType) {
            return Array.newInstance(raw(((GenericArrayType) type).getGenericComponentType()), 0)
                    .getClass();
        }
        return (Class<?>) (type instanceof Class ? type : ((ParameterizedType) type).getRawType());
    }

    private static Type bound(Type type) {
        if (type instanceof WildcardType) {
            return bound(((WildcardType) type).getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? bound(((TypeVariable<?>) type).getBounds()[0]) : type;
    }

    /** The type of an array's or a collection's items, or of a map's keys or values. */
    static Type part(Type generic, int index) {
        Type type = bound(generic);
        if (type instanceof GenericArrayType) {
            return ((GenericArrayType) type).getGenericComponentType();
        } else if (type instanceof Class) {
            return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
        }
        Type[] parts = ((ParameterizedType) type).getActualTypeArguments();
        return index < parts.length ? parts[index] : Object.class;
    }

    /** What an Optional holds, or else the type itself. */
    static Type content(Type type) {
        return raw(type) == Optional.class ? part(type, 0) : type;
    }

    /** The recorder's {@code Parameter}. */
    static Map<String, Object> describe(String name, Type generic, boolean hasDefault) {
        Class<?> type = raw(content(generic));
        List<String> choices = new ArrayList<>();
        for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
            choices.add(((Enum<?>) constant).name());
        }
        for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
            if (!choices.contains(constant.toString())) {
                choices.add(constant.toString());
            }
        }
        int power =
                Arrays.<Class<?>>asList(Byte.class, Short.class, Integer.class, Long.class)
                        .indexOf(boxed(type));
        Map<String, Object> parameter = Json.object("name", name, "type_name", Names.simple(type));
        parameter.put("kind", of(generic).toString());
        parameter.put("choices", choices.toArray());
        parameter.put("bits", power < 0 ? null : (Object) (Byte.SIZE << power));
        parameter.put("is_optional", hasDefault || !type.isPrimitive());
        parameter.put("truth_words_in_code", new Object[0]);
        return parameter;
    }

    /** What takes the cells of both overloads. The first may be null. */
    static Object merged(Object earlier, Map<String, Object> parameter) {
        Map<?, ?> other = (Map<?, ?>) earlier;
        if (other == null || other.get("kind").equals(UNSUPPORTED.toString())) {
            return parameter;
        }
        Kind own = valueOf(((String) parameter.get("kind")).toUpperCase(Locale.ROOT));
        Kind others = valueOf(((String) other.get("kind")).toUpperCase(Locale.ROOT));
        if (own == UNSUPPORTED) {
            return other;
        } else if (!parameter.get("type_name").equals(other.get("type_name"))) {
            Kind wider = own.isNumeric() && others.isNumeric() ? NUMBER : MIXED;
            parameter.put("kind", (own == others && own != CHOICE ? own : wider).toString());
            parameter.put("type_name", other.get("type_name") + " | " + parameter.get("type_name"));
            parameter.put("bits", null);
        }
        return parameter;
    }

    /** How far a type is from that of a value. The type of its column, if it has one, decides. */
    static int distance(Class<?> type, Object value, Object columnType) {
        Class<?>[] suited = value instanceof Boolean ? FOR_A_TRUTH : FOR_A_TEXT;
        if (value instanceof Json.Numeral && !"text".equals(columnType)) {
            boolean isInteger = ((Json.Numeral) value).isInteger() && !"float".equals(columnType);
            suited = isInteger ? FOR_AN_INTEGER : FOR_A_FRACTION;
        } else if ("integer".equals(columnType) || "float".equals(columnType)) {
            suited = "float".equals(columnType) ? FOR_A_FRACTION : FOR_AN_INTEGER;
        }
        int rank = Arrays.asList(suited).indexOf(boxed(type));
        rank = rank >= 0 ? rank : of(type) == UNDECLARED ? 2 * FAR : FAR;
        return 2 * rank + (type.isPrimitive() ? 0 : 1);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
