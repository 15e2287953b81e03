package runsayer.call;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;

/** A method with its arguments. */
final class Invocation {
    /** Where Kotlin and Scala keep the instance of an {@code object}. */
    private static final String[] SINGLETONS = {"INSTANCE", "MODULE$"};

    final Overload overload;
    private final Class<?> owner;
    private final Object[] values;

    Invocation(Class<?> owner, Overload overload, Object[] values) {
        this.owner = owner;
        this.overload = overload;
        this.values = values;
    }

    /** What the method throws comes as an InvocationTargetException. */
    Object run() throws Unfit, ReflectiveOperationException {
        Method method = (Method) overload.executable;
        Object receiver = Modifier.isStatic(method.getModifiers()) ? null : receiver();
        Object result = overload.invoke(receiver, values);
        try {
            return method.getReturnType() == void.class ? changeable(receiver) : completed(result);
        } catch (ExecutionException thrown) {
            throw new InvocationTargetException(thrown.getCause());
        } catch (InterruptedException | RuntimeException thrown) {
            throw new InvocationTargetException(thrown);
        }
    }

    /** Null unless the class is an {@code object}. */
    static Object singleton(Class<?> type) throws IllegalAccessException {
        for (Field field : type.getFields()) {
            for (String name : SINGLETONS) {
                if (field.getName().equals(name) && field.getType() == type) {
                    field.setAccessible(true);
                    return field.get(null);
                }
            }
        }
        return null;
    }

    private Object receiver() throws Unfit, ReflectiveOperationException {
        Object singleton = singleton(owner);
        if (singleton != null) {
            return singleton;
        }
        for (Constructor<?> constructor : owner.getDeclaredConstructors()) {
            // A Kotlin companion's is private, and it takes nothing either.
            if (constructor.getParameterCount() == 0
                    && !Modifier.isAbstract(owner.getModifiers())) {
                constructor.setAccessible(true);
                return constructor.newInstance();
            }
        }
        throw new Unfit(
                String.format(
                        "%s is not static, and no %s can be made without arguments; call a method"
                                + " that makes one",
                        overload, Names.simple(owner)));
    }

    /** The work of a future or a stream is part of the call. */
    private static Object completed(Object result) throws ExecutionException, InterruptedException {
        if (result instanceof Future) {
            return completed(((Future<?>) result).get());
        } else if (result instanceof BaseStream) {
            return completed(((BaseStream<?, ?>) result).iterator());
        }
        boolean isOnlyItems = result instanceof Iterator && !(result instanceof Iterable);
        return isOnlyItems ? Results.remaining((Iterator<?>) result) : result;
    }

    /** A method that returns nothing has its effect on these. Null if there are none. */
    private Object changeable(Object receiver) {
        Map<String, Object> objects = new LinkedHashMap<>();
        if (receiver != null) {
            objects.put("this", receiver);
        }
        for (int i = 0; i < values.length; i++) {
            Class<?> type = overload.executable.getParameterTypes()[i];
            boolean mayChange =
                    type.isArray() || type == StringBuilder.class || Kind.of(type).isJson();
            if (mayChange && values[i] != Overload.OMITTED) {
                objects.put(overload.name(i), values[i]);
            }
        }
        return objects.isEmpty() ? null : objects;
    }
}
