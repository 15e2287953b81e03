import java.util.function.IntBinaryOperator;

public class Main {
    static int op_add(int a, int b) {
        return a + b;
    }

    static int op_remainder(int a, int b) {
        return a % b;
    }

    static int op_bits(int a, int b) {
        return a & b;
    }

    static int op_assign(int a, int b) {
        a -= b;
        return a;
    }

    static int op_less(int a, int b) {
        return a < b ? 1 : 0;
    }

    static int op_both(int a, int b) {
        if (a > 4 && b > 4) {
            return 1; // both
        }
        return 0; // not both
    }

    static int op_either(int a, int b) {
        return a > 4 || b > 4 ? 1 : 0;
    }

    static int op_flag(int a, int b) {
        if (isOdd(a)) {
            return 1;
        }
        return 0;
    }

    static boolean isOdd(int a) {
        return a % 2 == 1;
    }

    static void print(IntBinaryOperator f) {
        int[] all = {f.applyAsInt(6, 3), f.applyAsInt(3, 3), f.applyAsInt(2, 5), f.applyAsInt(7, 6)};
        System.out.printf("%d %d %d %d%n", all[0], all[1], all[2], all[3]);
    }

    public static void main(String[] args) {
        print(Main::op_add);
        print(Main::op_remainder);
        print(Main::op_bits);
        print(Main::op_assign);
        print(Main::op_less);
        print(Main::op_both);
        print(Main::op_either);
        print(Main::op_flag);
    }
}
