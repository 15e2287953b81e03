public class Failures {
    static class Late {
        static int value = 1 / zero();
    }

    int[] numbers;

    static int zero() {
        return 0;
    }

    static int endless(String text, int depth) {
        return endless(text, depth + 1) + 1;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 3; i++) {
            try {
                endless("x", 0);
            } catch (StackOverflowError expected) {
                System.out.println("overflowed");
            }
        }
        try {
            System.out.println(Late.value);
        } catch (ExceptionInInitializerError error) {
            error.printStackTrace();
        }
        System.out.println("done");
        Failures failures = new Failures();
        // The JVM works this message out from the code around the fault.
        failures.numbers[zero() + 1] = 5 / (zero() + 1);
    }
}
