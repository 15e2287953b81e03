public class Overflows {
    static void work(int small, long large) {
        int product = small * 100; //? overflow: 1
        int sum = small + small; //? overflow: 1
        int next = small + 1; //? local: 8, -2147483648
        long square = large * large; //? overflow: 1
        long gap = -large - large; //? overflow: 0
        int cut = (int) large; //? overflow: 2
    }

    public static void main(String[] arguments) {
        work(7, 3_037_000_499L);
        work(Integer.MAX_VALUE, -3_037_000_500L);
    }
}
