package java.runsayer;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a caller can see of some values, as pairs of a Java expression and the literal that it
 * equals. Private fields and the classes of objects are left out: a refactoring may change them.
 */
final class Observations {
    private static final int MOST_ITEMS = 40;
    private static final int MOST_OBSERVATIONS = 150;
    private static final int DEEPEST_OBJECT = 2;

    private static final Pattern GETTER =
            Pattern.compile("(get|is|has)(?!.*(Next|And[A-Z]))([A-Z].*)?|size|length|hasNext");

    /** The JDK's classes that say all about themselves as text. */
    private static final Pattern READ_AS_TEXT =
            Pattern.compile(
                    "java\\.(math|time|util\\.concurrent\\.atomic)\\.\\w+|sun\\.nio\\.(cs|fs)\\.\\w+"
                        + "|java\\.\\w+\\.(StringBuilder|StringBuffer|StringWriter|Date|UUID"
                        + "|ByteArrayOutputStream|Locale|URI|URL|File|BitSet|Optional\\w+"
                        + "|regex\\.Pattern|Class)");

    final Map<String, String> seen = new LinkedHashMap<>();

    /** By class. It is shared by the calls of a batch. */
    private final Map<Class<?>, List<Accessor>> accessors;

    /** Breadth first, so that a limit cuts off what is furthest away. */
    private final Deque<Part> waiting = new ArrayDeque<>();

    private final Map<Object, Object> visited = new IdentityHashMap<>();

    private static final class Part {
        final String path;

        /** The type that the compiler gives the expression. */
        final Class<?> type;

        final Object value;
        final int depth;

        Part(String path, Class<?> type, Object value, int depth) {
            this.path = path;
            this.type = type;
            this.value = value;
            this.depth = depth;
        }

        String as(Class<?> wanted) {
            return wanted.isAssignableFrom(type)
                    ? path
                    : "(("
                            + wanted.getCanonicalName().replace("java.lang.", "")
                            + ") "
                            + path
                            + ")";
        }
    }

    /** A public field or getter, with the types that have it. */
    static final class Accessor {
        final Map<Class<?>, Member> holders = new LinkedHashMap<>();
    }

    Observations(Map<Class<?>, List<Accessor>> accessors) {
        this.accessors = accessors;
    }

    void add(String name, Class<?> type, Object value) {
        waiting.add(new Part(name, type, value, 0));
    }

    void observe() {
        while (!waiting.isEmpty() && seen.size() < MOST_OBSERVATIONS) {
            lookAt(waiting.poll());
        }
    }

    private void lookAt(Part part) {
        Object value = part.value;
        String literal = Literals.of(value);
        seen.put(part.path, literal == null ? "<object>" : literal);
        if (literal != null || visited.put(value, value) != null) {
            return;
        }
        if (value instanceof Enum) {
            seen.put(part.as(Enum.class) + ".name()", Literals.of(((Enum<?>) value).name()));
        } else if (value instanceof Object[]) {
            String path = "Arrays.asList(" + part.as(Object[].class) + ")";
            lookAt(new Part(path, List.class, Arrays.asList((Object[]) value), part.depth));
        } else if (value.getClass().isArray()) {
            String text = Arrays.deepToString(new Object[] {value});
            seen.put(
                    "Arrays.toString(" + part.as(value.getClass()) + ")",
                    Literals.of(text.substring(1, text.length() - 1)));
        } else {
            lookAtContent(part);
            if (value.getClass().getClassLoader() != null) {
                lookAtObject(part);
            } else if (READ_AS_TEXT.matcher(value.getClass().getName()).matches()) {
                attempt(part.path + ".toString()", String.class, value::toString, part.depth);
            }
        }
    }

    private void lookAtContent(Part part) {
        Object value = part.value;
        int depth = part.depth + (value.getClass().getClassLoader() == null ? 0 : 1);
        if (value instanceof Collection) {
            Collection<?> items = (Collection<?>) value;
            attempt(part.as(Collection.class) + ".size()", int.class, items::size, depth);
        }
        if (value instanceof List) {
            for (int at = 0; at < MOST_ITEMS && at < sizeOf((List<?>) value); at++) {
                int index = at;
                String path = part.as(List.class) + ".get(" + at + ")";
                attempt(path, Object.class, () -> ((List<?>) value).get(index), depth);
            }
        } else if (value instanceof Map) {
            lookAtMap(part.as(Map.class), (Map<?, ?>) value, depth);
        } else if (value instanceof Optional) {
            Optional<?> content = (Optional<?>) value;
            String path = part.as(Optional.class) + ".orElse(null)";
            attempt(path, Object.class, () -> content.orElse(null), depth);
        } else if (value instanceof Map.Entry) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
            attempt(part.as(Map.Entry.class) + ".getKey()", Object.class, entry::getKey, depth);
            attempt(part.as(Map.Entry.class) + ".getValue()", Object.class, entry::getValue, depth);
        } else if (value instanceof Throwable) {
            String path = part.as(Throwable.class) + ".getMessage()";
            attempt(path, String.class, ((Throwable) value)::getMessage, depth);
        } else if (value instanceof Deque) {
            String path = part.as(Collection.class) + ".toArray()";
            attempt(path, Object[].class, ((Deque<?>) value)::toArray, depth);
        } else if (value instanceof Stream) {
            // It can be read only once, so a test can check only one expression of it.
            String items = part.as(Stream.class) + ".limit(" + MOST_ITEMS + ").toArray()";
            Callable<?> text =
                    () -> Arrays.toString(((Stream<?>) value).limit(MOST_ITEMS).toArray());
            attempt("Arrays.toString(" + items + ")", String.class, text, depth);
        }
    }

    private static int sizeOf(Collection<?> items) {
        try {
            return items.size();
        } catch (RuntimeException seenAlready) {
            return 0;
        }
    }

    private void lookAtMap(String path, Map<?, ?> map, int depth) {
        attempt(path + ".keySet()", Set.class, map::keySet, depth);
        Map<String, Object> keys = new TreeMap<>();
        try {
            for (Iterator<?> all = map.keySet().iterator(); all.hasNext(); ) {
                Object key = all.next();
                String literal = key instanceof Collection ? null : Literals.of(key);
                if (literal != null) {
                    keys.put(literal, key);
                }
            }
        } catch (RuntimeException seenAlready) {
            return;
        }
        for (String key :
                new ArrayList<>(keys.keySet()).subList(0, Math.min(keys.size(), MOST_ITEMS))) {
            attempt(path + ".get(" + key + ")", Object.class, () -> map.get(keys.get(key)), depth);
        }
    }

    private void lookAtObject(Part part) {
        Object value = part.value;
        for (Accessor accessor : accessors.computeIfAbsent(value.getClass(), Observations::find)) {
            // With no cast, both versions have the same expression whatever their classes are.
            Class<?> holder = null;
            for (Class<?> type : accessor.holders.keySet()) {
                boolean isNameable = holder == null && JavaTypes.isPublic(type);
                holder = type == part.type || isNameable ? type : holder;
            }
            Member member = accessor.holders.get(holder);
            if (member != null && member.getName().equals("toString")) {
                attempt(part.path + ".toString()", String.class, value::toString, part.depth);
            } else if (member instanceof Method && part.depth < DEEPEST_OBJECT) {
                Method getter = (Method) member;
                String path = part.as(holder) + "." + getter.getName() + "()";
                attempt(path, getter.getReturnType(), () -> getter.invoke(value), part.depth + 1);
            } else if (member instanceof Field && part.depth < DEEPEST_OBJECT) {
                Field field = (Field) member;
                String path = part.as(holder) + "." + field.getName();
                attempt(path, field.getType(), () -> field.get(value), part.depth + 1);
            }
        }
    }

    /** In the order of their names, after {@code toString}. */
    private static List<Accessor> find(Class<?> type) {
        Map<String, Accessor> found = new TreeMap<>();
        Map<String, Field> fields = new HashMap<>();
        for (Class<?> own : JavaTypes.ancestry(type)) {
            for (Field field :
                    own.getClassLoader() == null ? new Field[0] : own.getDeclaredFields()) {
                fields.put(field.getName(), field);
            }
        }
        for (Class<?> holder : JavaTypes.ancestry(type)) {
            List<Member> members = new ArrayList<>(Arrays.asList(holder.getFields()));
            for (Method method : holder.getMethods()) {
                String name = method.getName();
                // A record's getters, and many others, have the names of their fields.
                boolean isGetter =
                        GETTER.matcher(name).matches()
                                || name.equals("toString")
                                || fields.containsKey(name)
                                        && fields.get(name).getType() == method.getReturnType()
                                        && Modifier.isFinal(fields.get(name).getModifiers());
                if (isGetter
                        && method.getParameterCount() == 0
                        && method.getReturnType() != void.class) {
                    members.add(method);
                }
            }
            // The getter that a bridge leads to has the more exact type, and comes last.
            Collections.sort(members, (one, other) -> rank(one) - rank(other));
            for (Member member : members) {
                boolean isText = member.getName().equals("toString");
                if (Modifier.isStatic(member.getModifiers())
                        || member.getDeclaringClass().getClassLoader() == null) {
                    continue;
                }
                ((AccessibleObject) member).setAccessible(true);
                String key = isText ? "" : member.getName() + (member instanceof Method);
                Accessor accessor = found.computeIfAbsent(key, name -> new Accessor());
                accessor.holders.put(isText ? Object.class : holder, member);
            }
        }
        return new ArrayList<>(found.values());
    }

    private static int rank(Member member) {
        return member.isSynthetic() ? 0 : 1;
    }

    private void attempt(String path, Class<?> type, Callable<?> compute, int depth) {
        try {
            Class<?> named = JavaTypes.isPublic(type) ? type : Object.class;
            waiting.add(new Part(path, named, compute.call(), depth));
        } catch (Exception failure) {
            Throwable cause =
                    failure instanceof InvocationTargetException ? failure.getCause() : failure;
            if (cause instanceof Error) {
                throw (Error) cause;
            }
            // Which error it is may be an accident.
            seen.put(path, "raises an error");
        }
    }
}
