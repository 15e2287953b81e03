import java.util.List;

/** Each method's labels stand beside it, less `start` and `exit`. */
class Shapes {
    static double sum(double[] values) { // labels: = = length if< load + + goto return
        double sum = 0;
        for (int i = 0; i < values.length; i++) {
            sum += values[i];
        }
        return sum;
    }

    static boolean isLess(double a, double b) { // labels: if< return
        boolean isLess = a < b;
        return isLess;
    }

    static double root(List<Double> values) { // labels: load if<= new throw sqrt return
        double first = values.get(0);
        if (first <= 0) {
            throw new ArithmeticException("no root of " + first);
        }
        return Math.sqrt(first);
    }

    static long halve(long n, boolean isOn) { // labels: if shift if> cast neg cast return
        do {
            if (isOn) {
                n >>= 1;
            }
        } while (n > 9);
        return -(int) n;
    }

    static int parse(String text) { // labels: call:integer return
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException unreadable) {
            return -text.length();
        }
    }

    static Shape grow(Shape shape) { // labels: call:object return
        return shape.grown();
    }

    interface Shape {
        double area();

        Shape grown();

        default double twice() {
            return 2 * area();
        }
    }

    static class Circle implements Shape {
        public double area() {
            return Math.PI;
        }

        public Circle grown() {
            return this;
        }
    }

    abstract static class Square implements Shape {
        public double area() {
            return 1;
        }

        double ratio(Shape other) {
            return other.area();
        }
    }

    abstract static class Cube extends Square {
        double surface() {
            return 2 * area() + 2 * area() + twice();
        }
    }
}
