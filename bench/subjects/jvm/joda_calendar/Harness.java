import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Calendar;
import java.util.GregorianCalendar;
import org.joda.time.DateTime;
import org.joda.time.LocalDate;
import org.joda.time.LocalDateTime;
import org.joda.time.LocalTime;
import org.joda.time.MonthDay;

/**
 * Converts the JDK's calendars to Joda-Time's types.
 *
 * <p>A line has the type, the era, six fields from year to second, and days to add.
 */
public final class Harness {
    private Harness() {}

    public static void main(String[] args) throws IOException {
        for (String line : Files.readAllLines(Paths.get(args[0]))) {
            String[] words = line.split(" ");
            int[] n = Arrays.stream(words).skip(2).mapToInt(Integer::parseInt).toArray();
            Calendar calendar = new GregorianCalendar(n[0], n[1] - 1, n[2], n[3], n[4], n[5]);
            calendar.set(
                    Calendar.ERA,
                    words[1].equals("BC") ? GregorianCalendar.BC : GregorianCalendar.AD);
            try {
                System.out.println(convert(calendar, words[0], n[6]));
            } catch (IllegalArgumentException refusal) {
                System.out.println(refusal.getClass().getSimpleName());
            }
        }
    }

    private static Object convert(Calendar calendar, String type, int days) {
        switch (type) {
            case "date":
                return LocalDate.fromCalendarFields(calendar).plusDays(days);
            case "datetime":
                return LocalDateTime.fromCalendarFields(calendar).plusDays(days);
            case "time":
                return LocalTime.fromCalendarFields(calendar);
            case "monthday":
                // The releases also differ in how they add days to a MonthDay.
                return MonthDay.fromCalendarFields(calendar);
            default:
                return new DateTime(calendar).plusDays(days);
        }
    }
}
