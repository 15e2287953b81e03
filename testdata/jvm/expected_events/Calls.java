import java.util.function.IntUnaryOperator;

public class Calls {
    static int made;

    static class Base {
        private final int size;

        Base(int size) { //? function: (2) = Calls$Part{names=null, size=2}, (-1) raised Error{message="small"}
            if (size < 0) {
                throw new Error("small");
            }
            this.size = size; //? field this.size: 2
        }
    }

    static class Part extends Base {
        String[] names;

        Part(String size) { //? callers: Calls.make, Calls.make, Calls.make
            //? raise: Error{message="small"}, NumberFormatException{message="For input string: \"x\""}
            super(Integer.parseInt(size));
            names = new String[] {"a"};
            names[0] = size; //? field this.names[0]: "2"
            made++; //? global Calls.made: 1
        }
    }

    class Inner {
        int depth = 1;

        int deeper(int by) { //? function: (2) = 3; local this: Calls$Inner{depth=1}
            return depth + by;
        }
    }

    static class Door implements AutoCloseable {
        @Override
        public void close() {} //? function: () = null; callers: Calls.main
    }

    static void make(String size) {
        try {
            new Part(size);
            made = made * 10 + 1; //? hits: 1; expression made * 10: 10
        } catch (Error | RuntimeException problem) {
            made = 0; //? hits: 2
        } finally {
            made += 100; //? hits: 3
        }
    }

    static int factorial(int n) { //? function: (1) = 1, (2) = 2, (3) = 6
        //? callers: Calls.factorial, Calls.factorial, Calls.main
        return n < 2 ? 1 : n * factorial(n - 1);
    }

    static synchronized int element(int[] numbers, int index) {
        synchronized (numbers) {
            int found = numbers[index];
            return found + 1; //? hits: 1
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        make("2");
        make("-1");
        make("x");
        factorial(3);
        new Calls().new Inner().deeper(2);
        try (Door door = new Door()) {
            element(new int[1], 0);
            element(new int[1], 1);
        } catch (RuntimeException outOfBounds) {
            made = 0; //? hits: 1
        }
        int step = arguments.length + 2;
        IntUnaryOperator add =
                x -> x + step; //? function: (2, 5) = 7
        add.applyAsInt(5);
        Runnable anonymous = new Runnable() {
            @Override
            public void run() { //? threads: 2
                made = step; //? uses: step
            }
        };
        anonymous.run();
        Thread thread = new Thread(anonymous);
        thread.start();
        thread.join();
    }
}
