package java.runsayer;

import static java.runsayer.Wire.Tag.*;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.runsayer.ObjectReader.Kind;
import java.runsayer.Wire.Limits;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/** Writes a sampled value in the wire's form. */
final class ValueWriter {
    /** Counting the characters of a longer text would take too long, so UTF-16 units stand in. */
    private static final int LONGEST_COUNTED = 4096;

    static final FieldReader MESSAGE = FieldReader.named(Throwable.class, "detailMessage");

    static final Comparator<Encoder> BY_CONTENT =
            new Comparator<Encoder>() {
                @Override
                public int compare(Encoder first, Encoder second) {
                    for (int i = 0; i < Math.min(first.length, second.length); i++) {
                        if (first.array[i] != second.array[i]) {
                            return (first.array[i] & 0xff) - (second.array[i] & 0xff);
                        }
                    }
                    return first.length - second.length;
                }
            };

    private static final long SECONDS_IN_A_DAY = 86_400;
    private static final String[] CALENDAR_NAMES = {
        "era", "year", "month", "day", "hour", "minute", "second", "millisecond"
    };
    private static final int[] CALENDAR_FIELDS = {
        Calendar.ERA,
        Calendar.YEAR,
        Calendar.MONTH,
        Calendar.DAY_OF_MONTH,
        Calendar.HOUR_OF_DAY,
        Calendar.MINUTE,
        Calendar.SECOND,
        Calendar.MILLISECOND
    };

    /** Loaded only once the program has a calendar. */
    private static final class Calendars {
        static final FieldReader FIELDS = FieldReader.named(Calendar.class, "fields");
    }

    static void write(Encoder out, Object value, boolean isLean) {
        int start = out.length;
        try {
            write(out, value, isLean ? Limits.JVM_LEAN_VALUES : Limits.OBJECT_VALUES);
        } catch (RuntimeException changedByAnotherThread) {
            out.length = start;
            out.tag(UNREADABLE);
        }
    }

    private static void write(Encoder out, Object value, ValueLimits limits) {
        if (value == null) {
            out.tag(NULL);
        } else if (value instanceof Long) {
            out.tag(INT).zigzag((Long) value);
        } else if (value instanceof Boolean) {
            out.tag((Boolean) value ? TRUE : FALSE);
        } else if (value instanceof String) {
            text(out, (String) value, lengthOf((String) value), limits);
        } else {
            write(out, value, ObjectReader.of(value.getClass()), limits);
        }
    }

    private static void write(Encoder out, Object value, ObjectReader reader, ValueLimits limits) {
        Kind kind = reader.kind;
        if (kind == Kind.INTEGER) {
            out.tag(INT).zigzag(((Number) value).longValue());
        } else if (kind == Kind.REAL) {
            out.tag(FLOAT).fixed(Double.doubleToLongBits(((Number) value).doubleValue()));
        } else if (kind == Kind.BIG_NUMBER) {
            bigNumber(out, value);
        } else if (kind == Kind.PRINTED || kind == Kind.WRAPPER) {
            write(out, reader.plain(value), limits);
        } else if (kind == Kind.BUILDER || kind == Kind.CHARACTERS) {
            String start = reader.start(value);
            text(out, start, reader.length(value) - start.length() + lengthOf(start), limits);
        } else if (kind == Kind.BYTES) {
            byte[] bytes = (byte[]) value;
            byte[] start = Arrays.copyOf(bytes, Math.min(bytes.length, limits.characters));
            out.tag(BYTES).varint(bytes.length).sized(start);
        } else if (kind == Kind.TIME) {
            time(out, value);
        } else if (kind == Kind.ENUM) {
            Enum<?> constant = (Enum<?>) value;
            out.tag(ENUM).sized(reader.name).sized(constant.name());
            out.tag(INT).zigzag(constant.ordinal());
        } else if (reader.length(value) >= 0) {
            container(out, value, reader, limits);
        } else {
            object(out, value, reader, limits);
        }
    }

    static int lengthOf(String text) {
        int units = text.length();
        return units > LONGEST_COUNTED ? units : text.codePointCount(0, units);
    }

    private static void text(Encoder out, String start, int length, ValueLimits limits) {
        boolean isCut = length > limits.characters;
        String kept =
                isCut ? start.substring(0, start.offsetByCodePoints(0, limits.characters)) : start;
        out.tag(TEXT).varint(length).sized(kept);
    }

    private static void bigNumber(Encoder out, Object value) {
        BigDecimal decimal = value instanceof BigDecimal ? (BigDecimal) value : null;
        BigInteger whole = decimal == null ? (BigInteger) value : decimal.unscaledValue();
        int bits = whole.bitLength();
        if (decimal == null && bits < Long.SIZE) {
            out.tag(INT).zigzag(whole.longValue());
            return;
        }
        long exponent = (long) (bits * Math.log10(2)) - (decimal == null ? 0 : decimal.scale());
        String digits =
                bits > Limits.INTEGER_BITS ? whole.signum() + "e" + exponent : value.toString();
        out.tag(decimal == null ? BIG_INT : DECIMAL).sized(digits);
    }

    private static Encoder field(Encoder out, String name) {
        return out.tag(FIELD).sized(name);
    }

    private static void object(Encoder out, Object value, ObjectReader reader, ValueLimits limits) {
        out.tag(OBJECT).sized(reader.name);
        if (limits.fields > 0) {
            if (value instanceof Throwable) {
                write(field(out, "message"), MESSAGE.of(value), limits.inner);
            } else if (value instanceof Class) {
                write(field(out, "name"), ((Class<?>) value).getName(), limits.inner);
            } else if (value instanceof Calendar) {
                calendarFields(out, value, limits.fields);
            } else if (value instanceof Optional) {
                write(field(out, "value"), ((Optional<?>) value).orElse(null), limits.inner);
            }
            List<FieldReader> fields = reader.fields(value.getClass());
            for (int i = 0; i < Math.min(fields.size(), limits.fields); i++) {
                FieldReader field = fields.get(i);
                write(out.tag(FIELD).sized(field.name), field.of(value), limits.inner);
            }
        }
        out.tag(END);
    }

    /** The first few items of an array, or of one of the JDK's collections. */
    private static void container(
            Encoder out, Object value, ObjectReader reader, ValueLimits limits) {
        int length = reader.length(value);
        int tag = reader.kind == Kind.MAP ? MAP : reader.kind == Kind.SET ? SET : SEQUENCE;
        out.tag(tag).sized(reader.name).varint(length);
        int shown = Math.min(length, limits.items);
        if (shown > 0) {
            if (tag == MAP) {
                entries(out, (Map<?, ?>) value, shown, shown == length, limits.inner);
            } else if (tag == SET) {
                members(out, (Collection<?>) value, shown == length ? shown : 0, limits.inner);
            } else if (reader.kind == Kind.SEQUENCE) {
                items(out, (Collection<?>) value, shown, length, limits.inner);
            } else {
                elements(out, reader.items(value), shown, length, limits.inner);
            }
        }
        out.tag(END);
    }

    private static void elements(
            Encoder out, Object array, int shown, int length, ValueLimits limits) {
        for (int i = 0; i < shown; i++) {
            write(out, Array.get(array, i), limits);
        }
        if (shown < length) {
            write(out.tag(LAST), Array.get(array, length - 1), limits);
        }
    }

    private static void items(
            Encoder out, Collection<?> items, int shown, int length, ValueLimits limits) {
        Iterator<?> iterator = items.iterator();
        for (int i = 0; i < shown; i++) {
            write(out, iterator.next(), limits);
        }
        if (shown < length && items instanceof Deque) {
            write(out.tag(LAST), ((Deque<?>) items).peekLast(), limits);
        } else if (shown < length && items instanceof List) {
            write(out.tag(LAST), ((List<?>) items).get(length - 1), limits);
        }
    }

    /** A set's order may differ from run to run, so it shows all of its members or none. */
    private static void members(Encoder out, Collection<?> set, int shown, ValueLimits limits) {
        Encoder[] members = new Encoder[shown];
        Iterator<?> iterator = set.iterator();
        for (int i = 0; i < shown; i++) {
            write(members[i] = new Encoder(), iterator.next(), limits);
        }
        writeAll(out, members, true);
    }

    private static void entries(
            Encoder out, Map<?, ?> map, int shown, boolean isWhole, ValueLimits limits) {
        Encoder[] entries = new Encoder[shown];
        Iterator<? extends Map.Entry<?, ?>> iterator = map.entrySet().iterator();
        for (int i = 0; i < shown; i++) {
            Map.Entry<?, ?> entry = iterator.next();
            write(entries[i] = new Encoder(), entry.getKey(), limits);
            write(entries[i], entry.getValue(), limits);
        }
        boolean hasOrder = map instanceof LinkedHashMap || map instanceof SortedMap;
        writeAll(out, entries, isWhole && !hasOrder);
    }

    private static void writeAll(Encoder out, Encoder[] pieces, boolean isSorted) {
        if (isSorted) {
            Arrays.sort(pieces, BY_CONTENT);
        }
        for (Encoder piece : pieces) {
            out.raw(piece.array, 0, piece.length);
        }
    }

    private static void time(Encoder out, Object value) {
        if (value instanceof Duration) {
            Duration duration = (Duration) value;
            out.tag(DURATION).zigzag(duration.getSeconds()).varint(duration.getNano());
        } else if (value instanceof LocalDate) {
            out.tag(DATE).zigzag(((LocalDate) value).toEpochDay() * SECONDS_IN_A_DAY).varint(0);
        } else if (value instanceof LocalTime) {
            LocalTime time = (LocalTime) value;
            out.tag(TIME_OF_DAY).zigzag(time.toSecondOfDay()).varint(time.getNano());
        } else {
            Instant instant = instantOf(value);
            out.tag(DATE_TIME).zigzag(instant.getEpochSecond()).varint(instant.getNano());
        }
    }

    /** The fields as they stand: asking the calendar would make it work them out again. */
    private static void calendarFields(Encoder out, Object calendar, int most) {
        int[] fields = (int[]) Calendars.FIELDS.of(calendar);
        for (int i = 0; i < Math.min(CALENDAR_FIELDS.length, most); i++) {
            write(field(out, CALENDAR_NAMES[i]), (long) fields[CALENDAR_FIELDS[i]], true);
        }
    }

    static Instant instantOf(Object value) {
        if (value instanceof Date) {
            // Asking a date for its time may normalise it.
            return ((Date) ((Date) value).clone()).toInstant();
        } else if (value instanceof LocalDateTime) {
            return ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
        } else if (value instanceof OffsetDateTime) {
            return ((OffsetDateTime) value).toInstant();
        }
        return value instanceof ZonedDateTime
                ? ((ZonedDateTime) value).toInstant()
                : (Instant) value;
    }
}
