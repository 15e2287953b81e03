package runsayer.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Makes a value that has no parts from its text. What does not fit throws a RuntimeException. */
final class Scalars {
    private static final List<String> TRUE =
            Arrays.asList("true", "yes", "t", "y", "1", "1.0", "wahr", "ja", "vrai", "oui");
    private static final List<String> FALSE =
            Arrays.asList("false", "no", "f", "n", "0", "0.0", "falsch", "nein", "faux", "non");

    /** The type is no primitive. */
    static Object of(Class<?> type, String text) throws ReflectiveOperationException {
        String trimmed = text.trim();
        switch (Kind.of(type)) {
            case TEXT:
                Method parser = Kind.TEXTS.contains(type) ? null : Kind.parser(type);
                return parser == null ? ofText(type, text) : parser.invoke(null, text);
            case CHARACTER:
                return text.length() == 1 ? text.charAt(0) : refuse();
            case INTEGER:
                return integer(type, new BigDecimal(trimmed));
            case FLOAT:
                String spelled = inJavasSpelling(trimmed);
                return type == Float.class
                        ? (Object) Float.valueOf(spelled)
                        : (Object) Double.valueOf(spelled);
            case NUMBER:
                return type == Number.class
                        ? number(new Json.Numeral(trimmed))
                        : new BigDecimal(trimmed);
            case TRUTH:
                String word = trimmed.toLowerCase(Locale.ROOT);
                return TRUE.contains(word) || FALSE.contains(word) ? TRUE.contains(word) : refuse();
            case DATE:
                LocalDate date = LocalDate.parse(trimmed);
                return type == LocalDate.class ? date : java.sql.Date.valueOf(date);
            case DATETIME:
                return moment(type, trimmed.contains("T") ? trimmed : trimmed + "T00:00");
            case TIME:
                return LocalTime.parse(trimmed);
            case UUID:
                String digits = trimmed.replaceAll("[-{}]", "");
                return UUID.fromString(
                        digits.replaceFirst("^(.{8})(.{4})(.{4})(.{4})(.{12})$", "$1-$2-$3-$4-$5"));
            case CHOICE:
                return constant(type, trimmed);
            default:
                return refuse();
        }
    }

    /** As a literal would be typed. */
    static Object number(Json.Numeral numeral) {
        Number number = numeral.value();
        boolean isInt = number instanceof Long && number.longValue() == number.intValue();
        return isInt ? (Object) number.intValue() : number;
    }

    static Object refuse() {
        throw new IllegalArgumentException();
    }

    private static Object ofText(Class<?> type, String text) {
        if (type == byte[].class || type == InputStream.class) {
            byte[] bytes = text.getBytes(UTF_8);
            return type.isArray() ? bytes : new ByteArrayInputStream(bytes);
        } else if (type == File.class || type == Path.class) {
            return type == File.class ? new File(text) : Paths.get(text);
        } else if (type == char[].class || type == Reader.class) {
            return type.isArray() ? text.toCharArray() : new StringReader(text);
        }
        return type == StringBuilder.class ? new StringBuilder(text) : text;
    }

    private static Object integer(Class<?> type, BigDecimal number) {
        if (type == Integer.class) {
            return number.intValueExact();
        } else if (type == Short.class) {
            return number.shortValueExact();
        } else if (type == Byte.class) {
            return number.byteValueExact();
        }
        return type == BigInteger.class
                ? number.toBigIntegerExact()
                : (Object) number.longValueExact();
    }

    private static String inJavasSpelling(String number) {
        String lower = number.toLowerCase(Locale.ROOT);
        return lower.replace("infinity", "inf").replace("inf", "Infinity").replace("nan", "NaN");
    }

    private static Object moment(Class<?> type, String text) {
        if (type == LocalDateTime.class) {
            return LocalDateTime.parse(text);
        }
        ZonedDateTime moment;
        try {
            moment = ZonedDateTime.parse(text);
        } catch (DateTimeParseException noOffset) {
            // Code that takes the older classes reads them in the default zone.
            boolean isOld = !type.getName().startsWith("java.time.");
            moment =
                    LocalDateTime.parse(text)
                            .atZone(isOld ? ZoneId.systemDefault() : ZoneOffset.UTC);
        }
        switch (type.getSimpleName()) {
            case "OffsetDateTime":
                return moment.toOffsetDateTime();
            case "Instant":
                return moment.toInstant();
            case "Date":
                return Date.from(moment.toInstant());
            case "Calendar":
                return GregorianCalendar.from(moment);
            case "Timestamp":
                return java.sql.Timestamp.from(moment.toInstant());
            default:
                return moment;
        }
    }

    private static Object constant(Class<?> type, String text) {
        Object shownSo = null;
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equals(text)) {
                return constant;
            }
            shownSo = shownSo == null && text.equals(constant.toString()) ? constant : shownSo;
        }
        return shownSo == null ? refuse() : shownSo;
    }
}
