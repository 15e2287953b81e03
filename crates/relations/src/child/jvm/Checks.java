package runsayer.relations;

import java.util.Arrays;
import java.util.Collections;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * The words in which relations between results are stated. Its members are pasted into the class of
 * the tests, so none may name this one.
 */
final class Checks {
    static Object total(Object value) {
        // DoubleStream.sum would round otherwise than adding in order does.
        return numbers(Plain.of(value)).reduce(0, Double::sum);
    }

    static Object smallest(Object value) {
        return numbers(Plain.of(value)).min().orElse(Double.NaN);
    }

    static Object largest(Object value) {
        return numbers(Plain.of(value)).max().orElse(Double.NaN);
    }

    static Object magnitude(Object value) {
        return zip(Plain.of(value), 0, (x, unused) -> Math.abs(x));
    }

    static Object reverse(Object value) {
        Object[] items = (Object[]) Plain.of(value);
        Collections.reverse(Arrays.asList(items));
        return items;
    }

    static Object ordered(Object value) {
        Object[] items = (Object[]) Plain.of(value);
        Arrays.sort(items, (x, y) -> Double.compare(number(x), number(y)));
        return items;
    }

    static Object transpose(Object value) {
        Object[] rows = (Object[]) Plain.of(value);
        return IntStream.range(0, rows.length == 0 ? 0 : ((Object[]) rows[0]).length)
                .mapToObj(j -> Arrays.stream(rows).map(row -> item(row, j)).toArray())
                .toArray();
    }

    static Object combine(Object a, String operator, Object b) {
        return zip(Plain.of(a), Plain.of(b), (x, y) -> calculate(x, operator, y));
    }

    static void check(Object a, String relation, Object b, double tolerance) {
        Object left = Plain.of(a);
        Object right = Plain.of(b);
        if (!holds(left, relation, right, tolerance)) {
            throw new AssertionError("expected " + show(left) + " " + relation + " " + show(right));
        }
    }

    private static boolean holds(Object a, String relation, Object b, double tolerance) {
        if (a instanceof String || b instanceof String) {
            return a.equals(b);
        } else if (a instanceof Object[] || b instanceof Object[]) {
            return haveOneLength(a, b)
                    && indices(a, b)
                            .allMatch(i -> holds(item(a, i), relation, item(b, i), tolerance));
        }
        double x = number(a);
        double y = number(b);
        if (relation.equals("<") || relation.equals(">")) {
            return relation.equals("<") ? x < y : x > y;
        }
        double scale = Math.max(1, Math.max(Math.abs(x), Math.abs(y)));
        return x == y
                || Double.isFinite(scale) && Math.abs(x - y) <= tolerance * scale
                || relation.equals("<=") && x < y
                || relation.equals(">=") && x > y;
    }

    private static double calculate(double x, String operator, double y) {
        switch (operator) {
            case "+":
                return x + y;
            case "-":
                return x - y;
            case "*":
                return x * y;
            case "/":
                return x / y;
            default:
                throw new IllegalArgumentException("no operator is named " + operator);
        }
    }

    private static Object zip(Object a, Object b, DoubleBinaryOperator operator) {
        if (!(a instanceof Object[] || b instanceof Object[])) {
            return operator.applyAsDouble(number(a), number(b));
        } else if (!haveOneLength(a, b)) {
            throw new AssertionError(show(a) + " and " + show(b) + " differ in length");
        }
        return indices(a, b).mapToObj(i -> zip(item(a, i), item(b, i), operator)).toArray();
    }

    /** A number stands for a list of any length that holds only that number. */
    private static Object item(Object value, int index) {
        return value instanceof Object[] ? ((Object[]) value)[index] : value;
    }

    private static boolean haveOneLength(Object a, Object b) {
        return indices(a, b).count() == indices(b, a).count();
    }

    private static IntStream indices(Object a, Object b) {
        return IntStream.range(0, ((Object[]) (a instanceof Object[] ? a : b)).length);
    }

    private static DoubleStream numbers(Object value) {
        if (value instanceof Object[]) {
            return Arrays.stream((Object[]) value).flatMapToDouble(item -> numbers(item));
        }
        return value instanceof Number ? DoubleStream.of(number(value)) : DoubleStream.empty();
    }

    private static double number(Object value) {
        return ((Number) value).doubleValue();
    }

    private static String show(Object value) {
        return value instanceof Object[] ? Arrays.deepToString((Object[]) value) : value.toString();
    }
}
