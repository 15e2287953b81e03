package java.runsayer;

import static java.runsayer.JavaTypes.quoted;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/** A method or constructor as the steps of terms name it. */
final class Callee {
    final Executable code;
    final boolean needsReceiver;
    final boolean isPublic;

    /** Its qualified name, with its parameters if it has overloads. Empty for a library's. */
    final String function;

    /** Of its parameters. The names are quoted. */
    final String[] names;

    final String[] types;

    /** The JSON of a step, up to its arguments. */
    private final String start;

    /** The names are null for a library's. */
    Callee(Executable code, String[] parameterNames) {
        this.code = code;
        boolean isMethod = code instanceof Method;
        needsReceiver = isMethod && !Modifier.isStatic(code.getModifiers());
        Class<?> owner = code.getDeclaringClass();
        Class<?> holder = needsReceiver ? publicHolder((Method) code) : owner;
        Class<?>[] erased = code.getParameterTypes();
        Type[] generic = code.getGenericParameterTypes();
        boolean isVisible = Modifier.isPublic(code.getModifiers()) && JavaTypes.isPublic(holder);
        names = new String[erased.length];
        types = new String[erased.length];
        StringJoiner overload = new StringJoiner(", ", "(", ")");
        for (int at = 0; at < erased.length; at++) {
            names[at] = quoted(parameterNames == null ? "" : parameterNames[at]);
            types[at] = JavaTypes.declared(generic[at], erased[at]);
            overload.add(erased[at].getSimpleName());
            isVisible &= JavaTypes.isPublic(erased[at]);
        }
        isPublic = isVisible;

        boolean hasNamesake = false;
        boolean hasRival = false;
        for (Executable other : namesakes()) {
            hasNamesake |= other.getDeclaringClass() == owner;
            hasRival |= other.getParameterCount() == erased.length;
        }
        String name = owner.getName() + "." + (isMethod ? code.getName() : "<init>");
        function = parameterNames == null ? "" : hasNamesake ? name + overload : name;
        Class<?> result = isMethod ? ((Method) code).getReturnType() : owner;
        result = isPublic && !JavaTypes.isPublic(result) ? Object.class : result;
        String declared = declared(holder, Arrays.asList(types), result, hasRival);
        start = start("call", isMethod ? code.getName() : "", function, declared);
    }

    /** A library's static method, or its constructor if the name is empty. */
    static Callee of(Class<?> owner, String name, Class<?>... types) throws NoSuchMethodException {
        return new Callee(
                name.isEmpty() ? owner.getConstructor(types) : owner.getMethod(name, types), null);
    }

    /** The call that reads a static field. */
    static Term reading(Field field) {
        Class<?> owner = field.getDeclaringClass();
        String declared = declared(owner, Collections.emptyList(), field.getType(), false);
        String start = start("get", field.getName(), "", declared);
        return Term.call(Term.name(owner), new Term(JavaTypes.isPublic(owner), start, "[]}"));
    }

    Term step(List<Term> arguments) {
        return new Term(isPublic, start, Term.list(arguments), "}");
    }

    boolean isConstructor() {
        return code instanceof Constructor;
    }

    private List<Executable> namesakes() {
        Class<?> owner = code.getDeclaringClass();
        List<Executable> all = new ArrayList<>();
        if (isConstructor()) {
            Collections.addAll(all, owner.getDeclaredConstructors());
        } else {
            Collections.addAll(all, owner.getDeclaredMethods());
            Collections.addAll(all, owner.getMethods());
        }
        all.removeIf(
                other ->
                        other.isSynthetic()
                                || !other.getName().equals(code.getName())
                                || Arrays.equals(
                                        other.getParameterTypes(), code.getParameterTypes()));
        return all;
    }

    /** The most general public type that has the method with the same result; or its own class. */
    private static Class<?> publicHolder(Method method) {
        Class<?> holder = method.getDeclaringClass();
        for (Class<?> type : JavaTypes.ancestry(holder)) {
            try {
                Method above = type.getMethod(method.getName(), method.getParameterTypes());
                if (JavaTypes.isPublic(type)
                        && (type.isAssignableFrom(holder) || !JavaTypes.isPublic(holder))
                        && above.getReturnType() == method.getReturnType()) {
                    holder = type;
                }
            } catch (NoSuchMethodException notThere) {
                // Another ancestor may have it.
            }
        }
        return holder;
    }

    private static String start(String form, String name, String function, String declared) {
        return String.format(
                "{\"form\":\"%s\",\"name\":%s,\"function\":%s,\"types\":%s,\"arguments\":",
                form, quoted(name), quoted(function), declared);
    }

    private static String declared(
            Class<?> holder, List<String> parameters, Class<?> result, boolean isOverloaded) {
        List<String> results = new ArrayList<>();
        for (Class<?> type : JavaTypes.ancestry(result)) {
            if (results.isEmpty() || type != Object.class && result != String.class) {
                results.add(type.getTypeName());
            }
        }
        return String.format(
                "{\"holder\":%s,\"parameters\":%s,\"result\":%s,\"is_overloaded\":%b}",
                quoted(holder.getName()),
                Term.texts(parameters),
                Term.texts(results),
                isOverloaded);
    }
}
