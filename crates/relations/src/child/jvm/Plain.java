package runsayer.relations;

import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Converts to and from plain values: a Long, a Double, a String, or an array of plain values. */
final class Plain {
    private static final int MOST_ELEMENTS = 100_000;
    private static final int MOST_LEVELS = 32;
    private static final String CONTENTS = "(get|to|as)(2D|Double)?(Array|Data)(2D?)?";
    private static final Map<Class<?>, Optional<UnaryOperator<Object>>> READERS =
            new ConcurrentHashMap<>();

    private int elements;

    /** A result that is not made of numbers or text. */
    static class Unreadable extends RuntimeException {
        private static final long serialVersionUID = 1;
        final Class<?> type;

        Unreadable(Class<?> type) {
            super(type.getName());
            this.type = type;
        }
    }

    static Object of(Object result) {
        return new Plain().read(result, 0);
    }

    /** A fresh number, boolean, text or array. A value that an integer cannot hold is refused. */
    @SuppressWarnings("unchecked")
    static <T> T as(Class<T> type, Object value) {
        if (!type.isArray()) {
            return (T) (type == String.class ? (String) value : number(type, (Number) value));
        }
        Object array = Array.newInstance(type.getComponentType(), Array.getLength(value));
        for (int i = 0; i < Array.getLength(value); i++) {
            Array.set(array, i, as(type.getComponentType(), Array.get(value, i)));
        }
        return (T) array;
    }

    /** Fresh lists, nested {@code depth} deep. */
    static List<Object> asList(Class<?> element, int depth, Object value) {
        List<Object> list = new ArrayList<>();
        for (int i = 0; i < Array.getLength(value); i++) {
            Object item = Array.get(value, i);
            list.add(depth == 1 ? as(element, item) : asList(element, depth - 1, item));
        }
        return list;
    }

    private static Object number(Class<?> type, Number value) {
        if (type == double.class || type == Double.class || type == Number.class) {
            return value.doubleValue();
        } else if (type == float.class || type == Float.class) {
            return value.floatValue();
        } else if (type == boolean.class || type == Boolean.class) {
            return value.doubleValue() != 0;
        }
        BigDecimal exact = new BigDecimal(value.toString());
        if (type == int.class || type == Integer.class) {
            return exact.intValueExact();
        } else if (type == long.class || type == Long.class) {
            return exact.longValueExact();
        } else if (type == short.class || type == Short.class) {
            return exact.shortValueExact();
        } else if (type == byte.class || type == Byte.class) {
            return exact.byteValueExact();
        }
        return type == BigInteger.class ? exact.toBigIntegerExact() : exact;
    }

    private Object read(Object value, int level) {
        if (value == null) {
            throw new NullPointerException("the result is or holds null");
        } else if (++elements > MOST_ELEMENTS || level > MOST_LEVELS) {
            throw new IllegalStateException("the result is too large");
        } else if (value instanceof Number) {
            Number number = (Number) value;
            return isLong(number) ? (Object) number.longValue() : (Object) number.doubleValue();
        } else if (value instanceof Boolean) {
            return (Boolean) value ? 1L : 0L;
        } else if (value instanceof CharSequence || value instanceof Character) {
            return value.toString();
        } else if (value.getClass().isArray()) {
            IntStream indices = IntStream.range(0, Array.getLength(value));
            return read(indices.mapToObj(i -> Array.get(value, i)), level);
        } else if (value instanceof BaseStream) {
            return read(((BaseStream<?, ?>) value).iterator(), level);
        } else if (value instanceof Iterator) {
            List<Object> items = new ArrayList<>();
            for (Iterator<?> rest = (Iterator<?>) value; rest.hasNext(); ) {
                items.add(read(rest.next(), level + 1));
            }
            return items.toArray();
        }
        Optional<UnaryOperator<Object>> reader =
                READERS.computeIfAbsent(value.getClass(), it -> Optional.ofNullable(reader(it)));
        return read(reader.orElseThrow(() -> new Unreadable(value.getClass())).apply(value), level);
    }

    private static boolean isLong(Number number) {
        return number instanceof Integer
                || number instanceof Long
                || number instanceof Short
                || number instanceof Byte
                || number instanceof BigInteger && ((BigInteger) number).bitLength() < Long.SIZE;
    }

    /** What gets the numbers out of a matrix, vector, complex number or collection; else null. */
    static UnaryOperator<Object> reader(Class<?> type) {
        Method real = method(type, "(get)?re(al)?", double.class);
        Method imaginary = method(type, "(get)?im(ag|aginary)?", double.class);
        if (real != null && imaginary != null) {
            return it -> Stream.of(call(real, it), call(imaginary, it));
        }
        Method rows = method(type, "(get)?(num|n)?row(s|Count|Dimension)?", int.class);
        Method columns = method(type, "(get)?(num|n)?col(umn)?(s|Count|Dimension)?", int.class);
        Method cell = method(type, "get(Entry)?", double.class, int.class, int.class);
        Method matrix = contents(type, double[][].class);
        if (matrix == null && rows != null && columns != null && cell != null) {
            return it -> upTo(rows, it).map(i -> upTo(columns, it).map(j -> call(cell, it, i, j)));
        }
        Method size = method(type, "size|length|getDimension", int.class);
        Method entry = method(type, "get(Entry)?", double.class, int.class);
        if (matrix == null && size != null && entry != null) {
            return it -> upTo(size, it).map(i -> call(entry, it, i));
        }
        Method array = matrix != null ? matrix : contents(type, double[].class);
        if (array != null) {
            return it -> call(array, it);
        }
        return Iterable.class.isAssignableFrom(type) ? it -> ((Iterable<?>) it).iterator() : null;
    }

    /** Unless its name says so, an array is all of an object only if one is made from it too. */
    private static Method contents(Class<?> type, Class<?> array) {
        Method named = method(type, CONTENTS, array);
        return named != null || !makers(type, array).findAny().isPresent()
                ? named
                : method(type, ".*", array);
    }

    /** The constructors, then the static factories, that take such an array alone. */
    static Stream<Executable> makers(Class<?> type, Class<?> array) {
        Stream<Method> factories =
                Arrays.stream(type.getMethods())
                        .filter(it -> Modifier.isStatic(it.getModifiers()))
                        .filter(it -> it.getReturnType() == type)
                        .filter(it -> it.getName().matches("(from|of|create|make|new|wrap).*|.*Of"))
                        .sorted(Comparator.comparing(Method::getName));
        return Stream.<Executable>concat(Arrays.stream(type.getConstructors()), factories)
                .filter(it -> Arrays.equals(it.getParameterTypes(), new Class<?>[] {array}));
    }

    /** The public instance method with the shortest name that matches, if there is any. */
    private static Method method(Class<?> type, String name, Class<?> result, Class<?>... takes) {
        return Arrays.stream(type.getMethods())
                .filter(it -> it.getReturnType() == result && !Modifier.isStatic(it.getModifiers()))
                .filter(it -> Arrays.equals(it.getParameterTypes(), takes))
                .filter(it -> it.getName().matches("(?i)" + name))
                .min(
                        Comparator.comparing((Method it) -> it.getName().length())
                                .thenComparing(Method::getName))
                .orElse(null);
    }

    private static Stream<Integer> upTo(Method count, Object owner) {
        return IntStream.range(0, (Integer) call(count, owner)).boxed();
    }

    private static Object call(Method method, Object owner, Object... arguments) {
        try {
            // The method is public, but its class need not be.
            method.setAccessible(true);
            return method.invoke(owner, arguments);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(method.getName() + " failed on the result", failure);
        }
    }
}
