import java.util.function.IntPredicate;

public class Stock {
    static int after(int count, int sold) {
        // Only -g compiles this line.
        final int reserve = 2;
        if (count < 0) {
            int missing = -count;
            return missing;
        }
        // The same local as the one above.
        int left = count - sold - reserve;
        IntPredicate isBulk = step -> step > 1;
        String label = "left: " + left;
        return isBulk.test(sold) ? label.length() : left;
    }

    static boolean isFlat(int a, int b) {
        int low = Math.min(a, b);
        int high = Math.max(b, a);
        return low == high;
    }

    public static void main(String[] arguments) {
        System.out.println(after(-1, 4) + after(9, 3) + " " + isFlat(1, 2));
        String none = null;
        try {
            none.length();
        } catch (NullPointerException thrown) {
            // It names the variable if the class does.
            System.out.println(thrown.getMessage());
        }
    }
}
