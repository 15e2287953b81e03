public class Checked {
    static final int START = start();

    static class Price {
        int doubled(int amount) {
            return 2 * amount;
        }
    }

    static int start() {
        return 3;
    }

    static int half(int number) {
        if (number > 0) {
            number += 0;
        }
        if (number % 2 != 0) {
            throw new AssertionError("odd: " + number);
        }
        return number / 2;
    }

    static void assertFour(int number) {
        assert number == 4 : "not four";
    }

    public static void main(String[] arguments) {
        int three = half(new Price().doubled(START));
        try {
            half(three);
        } catch (AssertionError odd) {
            System.out.println(odd);
        }
        try {
            assertFour(three);
        } catch (AssertionError wrong) {
            System.out.println(wrong);
        }
    }
}
