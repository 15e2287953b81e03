package algebra;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** Static functions on arrays and lists. */
public final class Statistics {
    private Statistics() {}

    public static double sum(double... values) { // takes: sequence
        double sum = 0;
        for (double value : values) {
            sum += value;
        }
        return sum;
    }

    public static long sum(List<Integer> values) { // takes: sequence
        long sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }

    public static double mean(double[] values) { // takes: sequence
        System.out.println("what a function prints is discarded");
        return sum(values) / values.length;
    }

    public static double extreme(double[] values, boolean isLargest) { // takes: sequence, boolean
        double[] sorted = values.clone();
        sort(sorted);
        return sorted[isLargest ? sorted.length - 1 : 0];
    }

    public static void sort(double[] values) { // takes: sequence
        Arrays.sort(values);
    }

    public static int width(String digits, int margin) { // takes: text, integer
        return digits.length() + 2 * margin;
    }

    public static double slope(DoubleUnaryOperator curve, double x) { // skipped
        return curve.applyAsDouble(x + 0.5) - curve.applyAsDouble(x - 0.5);
    }
}
