public class Volume {
    static int step(int number) {
        return number % 1000 == 7 ? 1 : 0;
    }

    static void rare() {}

    static void take(int whole, long signed, double real, boolean flag, String text) {
        if (!flag) {
            rare();
        }
    }

    public static void main(String[] arguments) {
        if (arguments[0].equals("calls")) {
            int sum = 0;
            for (int i = 0, count = Integer.parseInt(arguments[1]); i < count; i++) {
                sum += step(i);
            }
            System.out.println(sum);
        } else if (arguments[0].equals("late")) {
            for (int i = 0; i < 1_000_000; i++) {
                take(1, i % 2 * 2 - 1, i, true, "a");
            }
            take(-3, 0, Double.NaN, false, null);
        } else {
            String line = "more" + new String(new char[1 << 16]);
            while (true) {
                System.out.println(line);
                System.err.println(line);
            }
        }
    }
}
