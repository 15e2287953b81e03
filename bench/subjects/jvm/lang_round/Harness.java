import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.GregorianCalendar;
import org.apache.commons.lang.time.DateUtils;

/** Rounds or truncates the time on each line: "round hour 2001-02-03T04:05:06.789 UTC". */
public final class Harness {
    private Harness() {}

    public static void main(String[] args) throws IOException {
        for (String line : Files.readAllLines(Paths.get(args[0]))) {
            String[] words = line.split(" ");
            int field = field(words[1]);
            Calendar time =
                    GregorianCalendar.from(
                            LocalDateTime.parse(words[2]).atZone(ZoneId.of(words[3])));
            Calendar result =
                    words[0].equals("round")
                            ? DateUtils.round(time, field)
                            : DateUtils.truncate(time, field);
            System.out.printf("%1$tF %1$tT.%1$tL %1$tz%n", result);
        }
    }

    private static int field(String unit) {
        switch (unit) {
            case "second":
                return Calendar.SECOND;
            case "minute":
                return Calendar.MINUTE;
            case "hour":
                return Calendar.HOUR_OF_DAY;
            case "day":
                return Calendar.DATE;
            case "month":
                return Calendar.MONTH;
            case "year":
                return Calendar.YEAR;
            default:
                throw new IllegalArgumentException(unit);
        }
    }
}
