package shop;

import java.util.List;
import java.util.Map;

public final class Labels {
    public static String join(List<String> names, char separator) {
        StringBuilder text = new StringBuilder();
        for (String name : names) {
            if (text.length() > 0) {
                text.append(separator);
            }
            text.append(name);
        }
        return text.toString();
    }

    public static double share(Map<String, Integer> counts, String name) {
        int sum = 0;
        for (int count : counts.values()) {
            sum += count;
        }
        return counts.getOrDefault(name, 0) / (double) sum;
    }

    public static int digits(int number) {
        int count = 1;
        for (; number > 9; number /= 10) {
            count++;
        }
        return count;
    }
}
