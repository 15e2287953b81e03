package java.runsayer;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;

/** Runs the statements that {@code call_source.rs} writes: words, each operator before the rest. */
final class CallScript {
    private static final Class<?>[] PRIMITIVES = {
        int.class,
        long.class,
        double.class,
        boolean.class,
        char.class,
        float.class,
        byte.class,
        short.class,
        void.class
    };

    /** In the order of the source. The last is {@code result}, unless there is none. */
    final Map<String, Variable> variables = new LinkedHashMap<>();

    /** The latest that was called. */
    Method method;

    private final String[] words;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private int at;

    static final class Variable {
        final Class<?> type;
        final Object value;

        Variable(Class<?> type, Object value) {
            this.type = type;
            this.value = value;
        }
    }

    CallScript(String text) {
        words = text.split(" ");
    }

    /** A runtime exception means that a value does not fit its type, so no program can do this. */
    void run() throws ReflectiveOperationException {
        while (at < words.length) {
            if (next().equals("let")) {
                String name = next();
                String typeName = next();
                Object value = value();
                variables.put(name, new Variable(declared(typeName, value), value));
            } else {
                value();
            }
        }
    }

    private String next() {
        return words[at++];
    }

    /** The other version may give an object of a type that this one lacks. */
    private Class<?> declared(String name, Object value) {
        try {
            Class<?> type = type(name);
            return type.isPrimitive() || type.isInstance(value) ? type : Object.class;
        } catch (ClassNotFoundException lacking) {
            return Object.class;
        }
    }

    private Class<?> type(String name) throws ClassNotFoundException {
        if (name.endsWith("[]")) {
            return Array.newInstance(type(name.substring(0, name.length() - 2)), 0).getClass();
        }
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        return Class.forName(name, false, loader);
    }

    private Object value() throws ReflectiveOperationException {
        String operator = next();
        if (operator.equals("null")) {
            return null;
        }
        String word = next();
        switch (operator) {
            case "variable":
                return variables.get(word).value;
            case "boolean":
                return Boolean.valueOf(word);
            case "byte":
                return Byte.valueOf(word);
            case "short":
                return Short.valueOf(word);
            case "int":
                return Integer.valueOf(word);
            case "long":
                return Long.valueOf(word);
            case "float":
                return Float.valueOf(word);
            case "double":
                return Double.valueOf(word);
            case "char":
                return text(word).charAt(0);
            case "text":
                // Equal literals are one object in a program too.
                return text(word).intern();
            case "class":
                return type(word);
            case "cast":
                return type(word).cast(value());
            case "array":
                Object array = Array.newInstance(type(word), Integer.parseInt(next()));
                for (int index = 0; index < Array.getLength(array); index++) {
                    Array.set(array, index, value());
                }
                return array;
            case "field":
                Field field = type(word).getField(next());
                field.setAccessible(!JavaTypes.isPublic(field.getDeclaringClass()));
                return field.get(null);
            case "new":
                Constructor<?> constructor = type(word).getDeclaredConstructor(types());
                constructor.setAccessible(isOutsideTheJdk(constructor.getDeclaringClass()));
                return constructor.newInstance(values(constructor.getParameterCount()));
            case "static":
                return invoke(find(type(word), next(), types()), null);
            case "call":
                return callOnObject(word);
            default:
                throw new IllegalArgumentException(operator);
        }
    }

    /** The method is looked for on the object, since it may have moved to another of its types. */
    private Object callOnObject(String holder) throws ReflectiveOperationException {
        Object receiver = value();
        String name = next();
        Class<?>[] types = types();
        if (receiver == null) {
            throw new InvocationTargetException(new NullPointerException());
        } else if (holder.startsWith("java.")) {
            return invoke(type(holder).getMethod(name, types), receiver);
        }
        try {
            return invoke(find(receiver.getClass(), name, types), receiver);
        } catch (NoSuchMethodException lacking) {
            type(holder).cast(receiver);
            throw lacking;
        }
    }

    private static Method find(Class<?> type, String name, Class<?>[] types)
            throws NoSuchMethodException {
        for (Class<?> own : JavaTypes.ancestry(type)) {
            try {
                return own.getDeclaredMethod(name, types);
            } catch (NoSuchMethodException notThere) {
                // It may be inherited.
            }
        }
        throw new NoSuchMethodException(name);
    }

    private Object invoke(Method found, Object receiver) throws ReflectiveOperationException {
        Object[] arguments = values(found.getParameterCount());
        if (receiver == null && !Modifier.isStatic(found.getModifiers())) {
            throw new NoSuchMethodException(found.getName());
        }
        method = found;
        found.setAccessible(isOutsideTheJdk(found.getDeclaringClass()));
        return found.invoke(receiver, arguments);
    }

    private static boolean isOutsideTheJdk(Class<?> type) {
        return !type.getName().startsWith("java.");
    }

    private Class<?>[] types() throws ClassNotFoundException {
        Class<?>[] types = new Class<?>[Integer.parseInt(next())];
        for (int index = 0; index < types.length; index++) {
            types[index] = type(next());
        }
        return types;
    }

    private Object[] values(int count) throws ReflectiveOperationException {
        Object[] values = new Object[count];
        for (int index = 0; index < count; index++) {
            values[index] = value();
        }
        return values;
    }

    /** After an {@code x}, four hexadecimal digits for each character. */
    private static String text(String word) {
        char[] letters = new char[word.length() / 4];
        for (int index = 0; index < letters.length; index++) {
            int start = 1 + 4 * index;
            letters[index] = (char) Integer.parseInt(word.substring(start, start + 4), 16);
        }
        return new String(letters);
    }
}
