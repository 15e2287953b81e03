package runsayer.relations;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import runsayer.call.Names;

/** Chooses the classes of the objects that a method is called on, and of those that it is given. */
final class Hierarchy {
    private static final int MOST_FORMS = 3;

    private final List<Class<?>> visible;
    private final Map<Class<?>, Form> forms = new HashMap<>();
    private final Map<Class<?>, List<Class<?>>> families = new HashMap<>();

    Hierarchy(List<Class<?>> classes) {
        visible = classes.stream().filter(Hierarchy::isVisible).collect(Collectors.toList());
        visible.forEach(type -> forms.put(type, Form.ofObject(type)));
    }

    static boolean isConcrete(Class<?> type) {
        return !Modifier.isAbstract(type.getModifiers());
    }

    /** Whether source code in any package can name it. */
    static boolean isVisible(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && type.getCanonicalName() != null
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    /** The public classes that have this very method. */
    Stream<Class<?>> heirs(Method method) {
        return family(method.getDeclaringClass()).stream().filter(type -> inherits(type, method));
    }

    /** The ways to build a receiver from data. */
    List<Form> receivers(Method method) {
        Class<?> owner = method.getDeclaringClass();
        return firstForms(owner, built(owner).filter(type -> inherits(type, method)));
    }

    /** A class and those below it, as far as they can be built from data. */
    Stream<Class<?>> built(Class<?> head) {
        return family(head).stream().filter(type -> forms.get(type) != null && isConcrete(type));
    }

    /** A constructor of a receiver that takes nothing, or null. */
    Constructor<?> constructor(Method method) {
        return heirs(method)
                .filter(Hierarchy::isConcrete)
                .flatMap(type -> Arrays.stream(type.getConstructors()))
                .filter(own -> own.getParameterCount() == 0)
                .findFirst()
                .orElse(null);
    }

    /** The ways to pass a matrix or vector, starting with the receiver's own. */
    List<Form> arguments(Class<?> parameter, List<Form> receivers) {
        if (parameter.getClassLoader() == null || parameter.isArray()) {
            return new ArrayList<>();
        } else if (!forms.containsKey(parameter)) {
            // It comes from a dependency, or is not public.
            if (!isVisible(parameter)) {
                return new ArrayList<>();
            }
            forms.put(parameter, Form.ofObject(parameter));
        }
        Stream<Class<?>> own = receivers.stream().map(form -> form.type);
        Stream<Class<?>> all = Stream.concat(own, family(parameter).stream());
        // That a polynomial is built from an array does not make every function a vector.
        boolean holdsNumbers =
                Names.simple(parameter).matches(".*(Matrix|Vector).*")
                        || Plain.reader(parameter) != null;
        all = all.filter(type -> holdsNumbers && parameter.isAssignableFrom(type));
        return firstForms(parameter, Stream.concat(all, Stream.of(parameter)).distinct());
    }

    /** A class that can be built needs no subclass to stand in for it. */
    private List<Form> firstForms(Class<?> wanted, Stream<Class<?>> candidates) {
        boolean isBuilt = isConcrete(wanted) && forms.get(wanted) != null;
        return (isBuilt ? Stream.of(wanted) : candidates)
                .map(forms::get)
                .filter(Objects::nonNull)
                .limit(MOST_FORMS)
                .collect(Collectors.toList());
    }

    private List<Class<?>> family(Class<?> head) {
        return families.computeIfAbsent(head, this::plainestFirst);
    }

    /** A dense class can hold any matrix, and a short name marks the ordinary one. */
    private List<Class<?>> plainestFirst(Class<?> head) {
        Comparator<Class<?>> order =
                Comparator.comparing((Class<?> type) -> !isConcrete(type))
                        .thenComparing(type -> type != head)
                        .thenComparing(
                                type -> forms.get(type) == null ? 0 : -forms.get(type).rank())
                        .thenComparing(
                                type -> !type.getName().matches(".*(Dense|Basic|Array)[^.]*"))
                        .thenComparing(type -> type.getName().length())
                        .thenComparing(Class::getName);
        return visible.stream()
                .filter(head::isAssignableFrom)
                .sorted(order)
                .collect(Collectors.toList());
    }

    private static boolean inherits(Class<?> heir, Method method) {
        Class<?> owner = method.getDeclaringClass();
        if (heir == owner || owner.isInterface() && Modifier.isStatic(method.getModifiers())) {
            return heir == owner;
        }
        // A bridge alone overrides nothing: it makes public what a hidden superclass declares.
        return Arrays.stream(heir.getMethods())
                .filter(other -> other.getName().equals(method.getName()) && !other.isBridge())
                .filter(
                        other ->
                                Arrays.equals(
                                        other.getParameterTypes(), method.getParameterTypes()))
                .filter(other -> !Modifier.isAbstract(other.getModifiers()))
                .allMatch(other -> other.getDeclaringClass().isAssignableFrom(owner));
    }
}
