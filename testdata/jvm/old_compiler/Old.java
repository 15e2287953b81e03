public class Old {
    static int cleaned;

    static int sum(int count) {
        int sum = 0;
        try {
            for (int i = 0; i < count; i++) { //? loop: 1 never, 0 once, 1 more; branch i < count: 3 true, 2 false
                sum += i;
            }
            return 6 / sum; //? division: 2
        } finally {
            cleaned++; //? hits: 2; global: 1, 2
        }
    }

    public static void main(String[] arguments) {
        System.out.println(sum(3));
        try {
            sum(0);
        } catch (ArithmeticException byZero) {
            System.out.println(byZero.getStackTrace()[0]);
        }
    }
}
