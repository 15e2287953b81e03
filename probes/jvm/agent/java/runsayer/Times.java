package java.runsayer;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;

/** Writes the JDK's dates, times and durations. */
final class Times {
    private static final int DATE = 10;
    private static final int TIME_OF_DAY = 11;
    private static final int DATE_TIME = 12;
    private static final int DURATION = 13;
    private static final long SECONDS_IN_A_DAY = 86_400;
    private static final String TYPES =
            " java.util.Date java.time.Instant java.time.Duration java.time.LocalDate"
                    + " java.time.LocalTime java.time.LocalDateTime java.time.OffsetDateTime"
                    + " java.time.ZonedDateTime ";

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
        static final Field FIELDS = Field.named(Calendar.class, "fields");
    }

    private Times() {}

    static boolean reads(Class<?> type) {
        return TYPES.contains(" " + type.getName() + " ");
    }

    static void write(Bytes out, Object value) {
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
    static void writeFields(Bytes out, Object calendar, int most) {
        int[] fields = (int[]) Calendars.FIELDS.of(calendar);
        for (int i = 0; i < Math.min(CALENDAR_FIELDS.length, most); i++) {
            Values.write(
                    Values.field(out, CALENDAR_NAMES[i]), (long) fields[CALENDAR_FIELDS[i]], true);
        }
    }

    private static Instant instantOf(Object value) {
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
