/**
 * Five hot numeric loops, each heavy in another kind of event. Every round costs about the same.
 *
 * <p>Usage: java Loops NAME ROUNDS
 */
public final class Loops {
    private Loops() {}

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[1]);
        long checksum = 0;
        for (int round = 0; round < rounds; round++) {
            checksum = 31 * checksum + run(args[0], round);
        }
        System.out.println(checksum);
    }

    /** Each result depends on the round, so the compiler cannot reuse an earlier one. */
    private static long run(String name, int round) {
        switch (name) {
            case "matrix":
                return multiplyMatrices(100, round);
            case "sieve":
                return countPrimes(200_000 + round % 1000);
            case "mandelbrot":
                return mandelbrot(60, round % 1000 * 1e-5);
            case "collatz":
                return collatzSteps(100_000 + round % 1000, 2000);
            case "calls":
                return lehmer(round + 1, 200_000);
            default:
                throw new IllegalArgumentException(name);
        }
    }

    private static long multiplyMatrices(int size, int seed) {
        double[][] factor = new double[size][size];
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                factor[row][column] = (seed + row * column) % 17 / 4.0;
            }
        }
        double[][] product = new double[size][size];
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                double sum = 0;
                for (int k = 0; k < size; k++) {
                    sum += factor[row][k] * factor[k][column];
                }
                product[row][column] = sum;
            }
        }
        return (long) product[seed % size][size - 1];
    }

    private static int countPrimes(int limit) {
        boolean[] composite = new boolean[limit];
        int count = 0;
        for (int number = 2; number < limit; number++) {
            if (!composite[number]) {
                count++;
                for (int multiple = 2 * number; multiple < limit; multiple += number) {
                    composite[multiple] = true;
                }
            }
        }
        return count;
    }

    private static long mandelbrot(int size, double shift) {
        long total = 0;
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                double real = 3.0 * column / size - 2 + shift;
                double imaginary = 2.0 * row / size - 1;
                double x = 0;
                double y = 0;
                int turns = 0;
                while (turns < 200 && x * x + y * y <= 4) {
                    double next = x * x - y * y + real;
                    y = 2 * x * y + imaginary;
                    x = next;
                    turns++;
                }
                total += turns;
            }
        }
        return total;
    }

    private static long collatzSteps(int first, int count) {
        long steps = 0;
        for (int start = first; start < first + count; start++) {
            for (long number = start; number != 1; steps++) {
                number = number % 2 == 0 ? number / 2 : 3 * number + 1;
            }
        }
        return steps;
    }

    private static long lehmer(long seed, int calls) {
        long state = seed;
        for (int call = 0; call < calls; call++) {
            state = lehmerStep(state);
        }
        return state;
    }

    private static long lehmerStep(long state) {
        return state * 48271 % 2147483647;
    }
}
