package java.runsayer;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.runsayer.ObjectReader.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

/** What the JDK's objects stand for, other than its collections. */
final class JdkValues {
    /** Beside the kinds of {@link ObjectReader} and the classes of {@code java.time}. */
    private static final String TEXTS =
            " java.util.Currency java.math.MathContext java.sql.Date java.sql.Time"
                    + " java.sql.Timestamp ";

    private static final String HOLDERS =
            " Optional OptionalInt OptionalLong OptionalDouble BitSet GregorianCalendar"
                    + " CompletableFuture StringWriter StringReader PrintWriter HeapByteBuffer"
                    + " ByteArrayOutputStream ByteArrayInputStream AbstractMap$SimpleEntry"
                    + " AbstractMap$SimpleImmutableEntry KeyValueHolder HashMap$Node TreeMap$Entry"
                    + " LinkedHashMap$Entry HashMap$TreeNode ";

    /** A pattern's flags, by their bits, as it could have spelled them itself. */
    private static final String PATTERN_FLAGS = "dixm?su?U";

    static boolean isText(Class<?> type) {
        Kind kind = ObjectReader.of(type).kind;
        return kind == Kind.BIG_NUMBER
                || kind == Kind.PRINTED
                || kind == Kind.TIME
                || type.getName().matches("java\\.time\\.(Year|YearMonth|MonthDay|OffsetTime)")
                || TEXTS.contains(" " + type.getName() + " ")
                || Path.class.isAssignableFrom(type)
                || Charset.class.isAssignableFrom(type);
    }

    /** The name that it has in all languages, if there is one. */
    static String typeOf(Object value, String own) {
        switch (own) {
            case "BigDecimal":
                return "decimal";
            case "Duration":
                return "duration";
            case "LocalDate":
                return "date";
            case "LocalTime":
            case "Time":
                return "time";
            case "Date":
                return value.getClass() == Date.class ? "datetime" : "date";
            case "Instant":
            case "LocalDateTime":
            case "OffsetDateTime":
            case "ZonedDateTime":
            case "Timestamp":
                return "datetime";
            default:
                return value instanceof Path ? "Path" : value instanceof Charset ? "Charset" : own;
        }
    }

    static String textOf(Object value) {
        if (value instanceof BigDecimal) {
            return value.toString();
        } else if (value instanceof Duration) {
            Duration duration = (Duration) value;
            BigDecimal nanos = BigDecimal.valueOf(duration.getNano(), 9);
            BigDecimal seconds = nanos.add(BigDecimal.valueOf(duration.getSeconds()));
            return seconds.stripTrailingZeros().toPlainString();
        } else if (value instanceof LocalTime) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
        } else if (value instanceof LocalDateTime) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) value);
        } else if (value instanceof OffsetDateTime) {
            OffsetDateTime moment = (OffsetDateTime) value;
            String offset = moment.getOffset().getId().replace("Z", "+00:00");
            return textOf(moment.toLocalDateTime()) + offset;
        } else if (value instanceof ZonedDateTime) {
            ZonedDateTime moment = (ZonedDateTime) value;
            String zone =
                    moment.getZone() instanceof ZoneOffset ? "" : "[" + moment.getZone() + "]";
            return textOf(moment.toOffsetDateTime()) + zone;
        } else if (value instanceof Instant || value.getClass() == Date.class) {
            return ValueWriter.instantOf(value).toString().replace("Z", "+00:00");
        } else if (value instanceof Date) {
            // Those of java.sql are local, and asking one may normalise it.
            return ((Date) value).clone().toString().replace(' ', 'T');
        } else if (value instanceof Locale) {
            return ((Locale) value).toLanguageTag();
        }
        return value instanceof Pattern ? withFlags((Pattern) value) : value.toString();
    }

    private static String withFlags(Pattern pattern) {
        StringBuilder flags = new StringBuilder();
        for (int bit = 0; bit < PATTERN_FLAGS.length(); bit++) {
            if ((pattern.flags() >> bit & 1) != 0) {
                flags.append(PATTERN_FLAGS.charAt(bit));
            }
        }
        boolean isSpelled = flags.length() == 0 || pattern.pattern().startsWith("(?" + flags + ")");
        return (isSpelled ? "" : "(?" + flags + ")") + pattern.pattern();
    }

    static boolean isHolder(Class<?> type) {
        String name = type.getName().substring(type.getName().lastIndexOf('.') + 1);
        Kind kind = ObjectReader.of(type).kind;
        return kind == Kind.BUILDER
                || kind == Kind.WRAPPER && name.startsWith("Atomic")
                || Throwable.class.isAssignableFrom(type)
                || HOLDERS.contains(" " + name + " ");
    }

    /** A reader or an input stream stands for what it has yet to give. */
    static Object contentOf(Object value) {
        ObjectReader reader = ObjectReader.of(value.getClass());
        if (reader.kind == Kind.BUILDER) {
            return reader.text(value, reader.length(value));
        } else if (value instanceof Optional) {
            return ((Optional<?>) value).orElse(null);
        } else if (reader.kind == Kind.WRAPPER || value instanceof AtomicBoolean) {
            return reader.plain(value);
        } else if (value instanceof Throwable) {
            return messageOf((Throwable) value);
        } else if (value instanceof Map.Entry) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
            return new Object[] {entry.getKey(), entry.getValue()};
        } else if (value instanceof OptionalInt
                || value instanceof OptionalLong
                || value instanceof OptionalDouble) {
            return (Boolean) field(value, "isPresent") ? field(value, "value") : null;
        } else if (value instanceof BitSet) {
            return ((BitSet) value).stream().toArray();
        } else if (value instanceof Calendar) {
            return calendar((Calendar) value);
        } else if (value instanceof CompletableFuture) {
            CompletableFuture<?> future = (CompletableFuture<?>) value;
            boolean hasResult = future.isDone() && !future.isCompletedExceptionally();
            return hasResult ? future.join() : new Unread("a future without a result");
        }
        return contentOfStream(value);
    }

    private static Object calendar(Calendar calendar) {
        Object zone = field(calendar, "zone");
        return FieldReader.isTheJdks(zone.getClass())
                ? textOf(((GregorianCalendar) calendar.clone()).toZonedDateTime())
                : new Unread("a time zone of the program's");
    }

    private static Object contentOfStream(Object value) {
        if (value instanceof StringWriter) {
            return contentOf(((StringWriter) value).getBuffer());
        } else if (value instanceof PrintWriter) {
            return field(value, "out");
        } else if (value instanceof StringReader) {
            // Java 24 moved these fields into another reader.
            boolean isOwn = FieldReader.named(StringReader.class, "next") != null;
            Object reader = isOwn ? value : field(value, "r");
            Object text = field(reader, isOwn ? "str" : "val$cs");
            return text instanceof String
                    ? ((String) text).substring(number(reader, "next"))
                    : new Unread("a closed reader");
        } else if (value instanceof ByteArrayOutputStream
                || value instanceof ByteArrayInputStream) {
            int start = value instanceof ByteArrayInputStream ? number(value, "pos") : 0;
            return Arrays.copyOfRange((byte[]) field(value, "buf"), start, number(value, "count"));
        }
        ByteBuffer buffer = (ByteBuffer) value;
        int start = buffer.arrayOffset();
        Object content = Arrays.copyOfRange(buffer.array(), start, start + buffer.limit());
        return new Object[] {content, buffer.position()};
    }

    /** A null pointer's own message names variables, which a refactoring would change. */
    static String messageOf(Throwable exception) {
        String name = exception.getClass().getName();
        boolean worksItOut =
                ObjectReader.startsWithAny(name, "java.util.", "java.nio.", "java.net.");
        return worksItOut ? exception.getMessage() : (String) ValueWriter.MESSAGE.of(exception);
    }

    private static Object field(Object owner, String name) {
        return Reflection.field(owner, name);
    }

    private static int number(Object owner, String name) {
        return ((Long) field(owner, name)).intValue();
    }
}
