package java.runsayer;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reads the objects of frameworks and servers, whose classes the agent cannot be compiled against.
 */
final class Reflection {
    /** By the owner's class, the type and the name. Each test needs dozens. */
    private static final ClassValue<Map<String, Map<String, Optional<Method>>>> GETTERS =
            new ClassValue<Map<String, Map<String, Optional<Method>>>>() {
                @Override
                protected Map<String, Map<String, Optional<Method>>> computeValue(Class<?> owner) {
                    return new ConcurrentHashMap<>();
                }
            };

    private static final Method[] NO_METHODS = {};
    private static final ClassValue<Map<String, Method[]>> METHODS =
            new ClassValue<Map<String, Method[]>>() {
                @Override
                protected Map<String, Method[]> computeValue(Class<?> owner) {
                    return new ConcurrentHashMap<>();
                }
            };

    /** Calls a getter of a public type. Null if the object is no such thing, or has no answer. */
    static Object get(Object owner, String type, String getter) {
        try {
            Method method = owner == null ? null : getter(owner.getClass(), type, getter);
            Object value = method == null ? null : method.invoke(owner);
            return value instanceof Optional ? ((Optional<?>) value).orElse(null) : value;
        } catch (ReflectiveOperationException | RuntimeException noAnswer) {
            return null;
        }
    }

    private static Method getter(Class<?> owner, String type, String name) {
        Map<String, Optional<Method>> ofType = GETTERS.get(owner).get(type);
        if (ofType == null) {
            GETTERS.get(owner).put(type, ofType = new ConcurrentHashMap<>());
        }
        Optional<Method> known = ofType.get(name);
        if (known == null) {
            try {
                Class<?> declaring = Class.forName(type, false, owner.getClassLoader());
                boolean fits = declaring.isAssignableFrom(owner);
                known = Optional.ofNullable(fits ? declaring.getMethod(name) : null);
            } catch (ReflectiveOperationException | LinkageError noSuchThing) {
                known = Optional.empty();
            }
            ofType.put(name, known);
        }
        return known.orElse(null);
    }

    /** Calls a public method of the object's own class. Null as for {@link #get}. */
    static Object call(Object owner, String name, Object... arguments) {
        try {
            for (Method method : owner == null ? NO_METHODS : methods(owner.getClass(), name)) {
                if (takes(method, arguments)) {
                    return method.invoke(owner, arguments);
                }
            }
        } catch (ReflectiveOperationException | RuntimeException noAnswer) {
        }
        return null;
    }

    private static Method[] methods(Class<?> owner, String name) {
        Method[] known = METHODS.get(owner).get(name);
        if (known == null) {
            List<Method> named = new ArrayList<>();
            for (Method method : owner.getMethods()) {
                if (method.getName().equals(name)) {
                    if (!Modifier.isPublic(method.getDeclaringClass().getModifiers())) {
                        method.setAccessible(true);
                    }
                    named.add(method);
                }
            }
            METHODS.get(owner).put(name, known = named.toArray(NO_METHODS));
        }
        return known;
    }

    private static boolean takes(Method method, Object[] arguments) {
        Class<?>[] types = method.getParameterTypes();
        boolean fits = types.length == arguments.length;
        for (int i = 0; fits && i < types.length; i++) {
            fits = types[i].isInstance(arguments[i]);
        }
        return fits;
    }

    static String text(Object owner, String type, String getter) {
        Object value = get(owner, type, getter);
        return value == null ? null : value.toString();
    }

    static boolean is(Object owner, String type, String getter) {
        return Boolean.TRUE.equals(get(owner, type, getter));
    }

    /** Null if there is no such field. */
    static Object field(Object owner, String name) {
        FieldReader field = FieldReader.named(owner.getClass(), name);
        return field == null ? null : field.of(owner);
    }

    /** Also through an annotation of the user's that bears one of them. */
    static boolean isAnnotated(AnnotatedElement element, String... annotations) {
        return isAnnotated(element, Arrays.asList(annotations), new HashSet<>());
    }

    private static boolean isAnnotated(
            AnnotatedElement element, List<String> wanted, Set<Class<?>> seen) {
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            Class<?> type = annotation.annotationType();
            if (wanted.contains(type.getName())
                    || seen.add(type) && isAnnotated(type, wanted, seen)) {
                return true;
            }
        }
        return false;
    }

    /** The parameter types of each method of this name and annotation, inherited ones too. */
    static Set<List<Class<?>>> overloads(Class<?> type, String name, String... annotations) {
        Set<List<Class<?>>> found = new HashSet<>();
        if (type != null && type != Object.class) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(name)
                        && !method.isBridge()
                        && isAnnotated(method, annotations)) {
                    found.add(Arrays.asList(method.getParameterTypes()));
                }
            }
            found.addAll(overloads(type.getSuperclass(), name, annotations));
            for (Class<?> implemented : type.getInterfaces()) {
                found.addAll(overloads(implemented, name, annotations));
            }
        }
        return found;
    }
}
