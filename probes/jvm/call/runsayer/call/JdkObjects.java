package runsayer.call;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** Makes the JDK's objects from what the agent's {@code JdkValues} wrote for them. */
final class JdkObjects {
    /** The names that all languages share, and one that no public class has. */
    private static final List<String> COMMON =
            Arrays.asList("decimal", "float", "date", "time", "datetime", "duration", "ZoneRegion");

    /** Each is made by its constructor that takes a string. */
    private static final List<String> CONSTRUCTED =
            Arrays.asList("StringBuilder", "StringBuffer", "StringReader", "File", "MathContext");

    /** Each is made by a static method that takes a string. */
    private static final List<String> PARSED =
            Arrays.asList(
                    ("UUID.fromString URI.create Locale.forLanguageTag Pattern.compile"
                                    + " Charset.forName Currency.getInstance ZoneOffset.of"
                                    + " Period.parse Year.parse YearMonth.parse MonthDay.parse"
                                    + " OffsetTime.parse")
                            .split(" "));

    /** A float is written with a point, so an integer was never passed as one. */
    static Object number(Json.Numeral numeral, Class<?> type) throws ReflectiveOperationException {
        boolean isFloat = type == Double.class || type == Float.class;
        if (type.isAssignableFrom(Number.class) || type == Comparable.class) {
            return Scalars.number(numeral);
        }
        boolean fits = Number.class.isAssignableFrom(type) && type != BigDecimal.class;
        return fits && isFloat != numeral.isInteger()
                ? Scalars.of(type, numeral.toString())
                : Scalars.refuse();
    }

    static Object entry(Object key, Object value) {
        return new AbstractMap.SimpleEntry<>(key, value);
    }

    static boolean isCommon(String name) {
        return COMMON.contains(name);
    }

    static Object common(String name, String text, Class<?> type)
            throws ReflectiveOperationException {
        boolean isSql = type.getName().startsWith("java.sql.");
        switch (name) {
            case "decimal":
                return new BigDecimal(text);
            case "float":
                return Scalars.of(type == Float.class ? type : Double.class, text);
            case "date":
                return isSql ? java.sql.Date.valueOf(text) : LocalDate.parse(text);
            case "time":
                return isSql ? java.sql.Time.valueOf(text) : LocalTime.parse(text);
            case "duration":
                return Duration.parse("PT" + text + "S");
            case "ZoneRegion":
                return ZoneId.of(text);
            default:
                Class<?> written =
                        text.endsWith("]")
                                ? ZonedDateTime.class
                                : text.matches(".*T.*[+-].*")
                                        ? OffsetDateTime.class
                                        : LocalDateTime.class;
                boolean isLocal = isSql || type.isAssignableFrom(LocalDateTime.class);
                if (written == LocalDateTime.class && !isLocal) {
                    return Scalars.refuse();
                }
                return Scalars.of(type.isAssignableFrom(written) ? written : type, text);
        }
    }

    /** What its {@code $value} is read as. The argument is that of its generic type. */
    static Type contentType(String name, Type argument) {
        switch (name) {
            case "Optional":
            case "AtomicReference":
            case "CompletableFuture":
                return argument;
            case "BitSet":
                return int[].class;
            case "PrintWriter":
                return Writer.class;
            default:
                return Object.class;
        }
    }

    /** Only these classes are made, so that no input opens a file or a socket. */
    static Object of(String name, Class<?> type, Object content)
            throws ReflectiveOperationException {
        Number number = content instanceof Number ? (Number) content : null;
        switch (name) {
            case "Object":
            case "ReentrantLock":
            case "ReentrantReadWriteLock":
                return type.getConstructor().newInstance();
            case "Optional":
                return Optional.ofNullable(content);
            case "OptionalInt":
                return number == null ? OptionalInt.empty() : OptionalInt.of(number.intValue());
            case "OptionalLong":
                return number == null ? OptionalLong.empty() : OptionalLong.of(number.longValue());
            case "OptionalDouble":
                return number == null
                        ? OptionalDouble.empty()
                        : OptionalDouble.of(number.doubleValue());
            case "AtomicBoolean":
                return new AtomicBoolean((Boolean) content);
            case "AtomicInteger":
                return new AtomicInteger(number.intValue());
            case "AtomicLong":
                return new AtomicLong(number.longValue());
            case "AtomicReference":
                return new AtomicReference<>(content);
            case "CompletableFuture":
                return CompletableFuture.completedFuture(content);
            case "BitSet":
                return Arrays.stream((int[]) content).collect(BitSet::new, BitSet::set, BitSet::or);
            case "GregorianCalendar":
                return GregorianCalendar.from(ZonedDateTime.parse((String) content));
            case "Path":
                return Paths.get((String) content);
            case "StringWriter":
                return new StringWriter().append((String) content);
            case "PrintWriter":
                return new PrintWriter((Writer) content);
            case "ByteArrayInputStream":
                return new ByteArrayInputStream((byte[]) content);
            case "ByteArrayOutputStream":
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                bytes.write((byte[]) content, 0, ((byte[]) content).length);
                return bytes;
            default:
                return fromText(name, type, (String) content);
        }
    }

    private static Object fromText(String name, Class<?> type, String text)
            throws ReflectiveOperationException {
        if (CONSTRUCTED.contains(name)) {
            return type.getConstructor(String.class).newInstance(text);
        }
        for (Method method : type.getMethods()) {
            if (PARSED.contains(name + "." + method.getName())
                    && Modifier.isStatic(method.getModifiers())
                    && method.getParameterCount() == 1
                    && method.getParameterTypes()[0].isInstance(text)) {
                return method.invoke(null, text);
            }
        }
        return Scalars.refuse();
    }
}
