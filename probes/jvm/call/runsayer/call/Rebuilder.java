package runsayer.call;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Makes the values of one call from the JSON of {@code docs/calls.md}. An object is allocated and
 * has its fields set, so of the program's constructors only those of records run.
 *
 * <p>What does not fit throws an exception. Where neither the JSON nor the declaration tells a
 * number's or a collection's class, the commonest is taken.
 */
final class Rebuilder {
    private static final String TYPE = "$type";
    private static final String VALUE = "$value";

    private static final Class<?>[] LISTS = {
        ArrayList.class, LinkedList.class, LinkedBlockingQueue.class
    };
    private static final Class<?>[] SETS = {HashSet.class, TreeSet.class};
    private static final Class<?>[] MAPS = {HashMap.class, TreeMap.class, ConcurrentHashMap.class};

    private final ClassIndex classes;

    /** By JSON pointer. */
    private final Map<String, Object> made = new HashMap<>();

    Rebuilder(ClassIndex classes) {
        this.classes = classes;
    }

    Object of(Object json, Type declared, String at) throws Unfit, ReflectiveOperationException {
        Class<?> type = erased(declared);
        if (json == null) {
            return type.isPrimitive() ? Scalars.refuse() : null;
        }
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        Object value;
        if (json instanceof Json.Numeral) {
            value = JdkObjects.number((Json.Numeral) json, boxed);
        } else if (json instanceof Object[]) {
            value =
                    type.isArray()
                            ? array((Object[]) json, declared, at)
                            : list(json, declared, at);
        } else if (json instanceof Map) {
            value = compound((Map<?, ?>) json, declared, boxed, at);
        } else {
            value = boxed == Character.class ? Scalars.of(boxed, (String) json) : json;
        }
        return boxed.cast(value);
    }

    private Object compound(Map<?, ?> json, Type declared, Class<?> type, String at)
            throws Unfit, ReflectiveOperationException {
        String name = (String) json.get(TYPE);
        Object content = json.get(VALUE);
        if (json.containsKey("$uncomparable")) {
            throw new Unfit("it was not read");
        } else if (json.containsKey("$ref")) {
            return made.containsKey(json.get("$ref"))
                    ? made.get(json.get("$ref"))
                    : Scalars.refuse();
        } else if (name == null || name.equals("map")) {
            return fill(register(newMap(json, declared), at), json, declared, at);
        } else if (name.equals("set")) {
            return fill(register(newSet(json, declared), at), json, declared, at);
        } else if (name.equals("type")) {
            return classes.load((String) json.get("$name"));
        } else if (name.equals("bytes")) {
            return register(((String) content).getBytes(ISO_8859_1), at);
        } else if (name.equals("char[]")) {
            return register(((String) content).toCharArray(), at);
        } else if (name.equals("tuple")) {
            Object[] pair = (Object[]) content;
            Object key = of(pair[0], argument(declared, 0), at + "/$value/0");
            Object value = of(pair[1], argument(declared, 1), at + "/$value/1");
            return register(JdkObjects.entry(key, value), at);
        } else if (JdkObjects.isCommon(name)) {
            return JdkObjects.common(name, (String) content, type);
        }
        Class<?> found = classes.find(name, type);
        if (json.containsKey("$name")) {
            return constant(found, json.get("$name"));
        } else if (!Results.isTheJdks(found)) {
            return instance(found, json, at);
        }
        Type held = JdkObjects.contentType(name, argument(declared, 0));
        return register(JdkObjects.of(name, found, of(content, held, at + "/$value")), at);
    }

    private Object register(Object value, String at) {
        made.put(at, value);
        return value;
    }

    private static Object constant(Class<?> type, Object name) {
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equals(name)) {
                return constant;
            }
        }
        return Scalars.refuse();
    }

    private Object array(Object[] items, Type declared, String at)
            throws Unfit, ReflectiveOperationException {
        Type component =
                declared instanceof GenericArrayType
                        ? ((GenericArrayType) declared).getGenericComponentType()
                        : erased(declared).getComponentType();
        Object array = register(Array.newInstance(erased(component), items.length), at);
        for (int i = 0; i < items.length; i++) {
            Array.set(array, i, of(items[i], component, at + "/" + i));
        }
        return array;
    }

    private Object list(Object items, Type declared, String at)
            throws Unfit, ReflectiveOperationException {
        return fill(register(empty(erased(declared), LISTS), at), items, declared, at);
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static Object newSet(Map<?, ?> json, Type declared)
            throws ReflectiveOperationException {
        Class<?> type = erased(declared);
        Class member = erased(argument(declared, 0));
        if (member.isEnum() && type.isAssignableFrom(EnumSet.class) && type != Object.class) {
            return EnumSet.noneOf(member);
        }
        boolean hasOrder = !isSorted(Arrays.asList((Object[]) json.get(VALUE)));
        return hasOrder ? empty(type, LinkedHashSet.class, TreeSet.class) : empty(type, SETS);
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static Object newMap(Map<?, ?> json, Type declared)
            throws ReflectiveOperationException {
        Class<?> type = erased(declared);
        Class key = erased(argument(declared, 0));
        if (key.isEnum() && type.isAssignableFrom(EnumMap.class)) {
            return new EnumMap(key);
        }
        List<Object> keys = new ArrayList<>(json.keySet());
        if (json.containsKey(TYPE)) {
            keys.clear();
            for (Object pair : (Object[]) json.get(VALUE)) {
                keys.add(((Object[]) pair)[0]);
            }
        }
        boolean hasOrder = !isSorted(keys) && type.isAssignableFrom(LinkedHashMap.class);
        return hasOrder ? new LinkedHashMap<>() : empty(type, MAPS);
    }

    /** What has no order of its own was written sorted. Objects are taken to have one. */
    private static boolean isSorted(List<?> keys) {
        List<String> texts = new ArrayList<>();
        for (Object key : keys) {
            if (key instanceof Json.Numeral) {
                texts.add(String.format("%40s", key));
            } else if (key instanceof String) {
                texts.add((String) key);
            } else {
                return false;
            }
        }
        List<String> sorted = new ArrayList<>(texts);
        Collections.sort(sorted);
        return sorted.equals(texts);
    }

    /** The first of the choices that is of this type, or else the type itself. */
    private static Object empty(Class<?> type, Class<?>... choices)
            throws ReflectiveOperationException {
        for (Class<?> choice : choices) {
            if (type.isAssignableFrom(choice)) {
                return choice.getConstructor().newInstance();
            }
        }
        return Results.isTheJdks(type) ? type.getConstructor().newInstance() : Scalars.refuse();
    }

    @SuppressWarnings("unchecked")
    private Object fill(Object container, Object json, Type declared, String at)
            throws Unfit, ReflectiveOperationException {
        boolean isTyped = json instanceof Map && ((Map<?, ?>) json).containsKey(TYPE);
        Object content = isTyped ? ((Map<?, ?>) json).get(VALUE) : json;
        String inside = isTyped ? at + "/$value/" : at + "/";
        if (content instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) content).entrySet()) {
                String step = entry.getKey().toString().replace("~", "~0").replace("/", "~1");
                Object key = erased(argument(declared, 0)).cast(entry.getKey());
                Object value = of(entry.getValue(), argument(declared, 1), inside + step);
                ((Map<Object, Object>) container).put(key, value);
            }
            return container;
        }
        Object[] items = (Object[]) content;
        for (int i = 0; i < items.length; i++) {
            if (container instanceof Map) {
                Object[] pair = (Object[]) items[i];
                Object key = of(pair[0], argument(declared, 0), inside + i + "/0");
                Object value = of(pair[1], argument(declared, 1), inside + i + "/1");
                ((Map<Object, Object>) container).put(key, value);
            } else {
                ((Collection<Object>) container)
                        .add(of(items[i], argument(declared, 0), inside + i));
            }
        }
        return container;
    }

    private Object instance(Class<?> type, Map<?, ?> json, String at)
            throws Unfit, ReflectiveOperationException {
        Map<String, Field> fields = new LinkedHashMap<>();
        Class<?> base = type;
        Type genericBase = type;
        for (; !Results.isTheJdks(base); base = base.getSuperclass()) {
            genericBase = base.getGenericSuperclass();
            for (Field field : base.getDeclaredFields()) {
                String key = field.getName().replaceFirst("^\\$+", "");
                if (!Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    fields.put(
                            fields.containsKey(key) ? Names.simple(base) + "." + key : key, field);
                }
            }
        }
        // In another version of the class, a field that is new would have no sensible value.
        if (json.size() != fields.size() + (json.containsKey(VALUE) ? 2 : 1)
                || !json.keySet().containsAll(fields.keySet())
                || Throwable.class.isAssignableFrom(type)) {
            throw new Unfit("it has other fields");
        } else if (base.getName().equals("java.lang.Record")) {
            return register(record(type, fields, json, at), at);
        }
        Object singleton = fields.isEmpty() ? Invocation.singleton(type) : null;
        boolean hasContent = json.containsKey(VALUE);
        Object object =
                register(
                        singleton != null
                                ? singleton
                                : allocate(type, hasContent ? base : Object.class),
                        at);
        if (hasContent) {
            fill(object, json.get(VALUE), genericBase, at + "/$value");
        }
        // In the order of the text, where a reference follows what it refers to.
        for (Object key : json.keySet()) {
            Field field = fields.get(key);
            if (field != null) {
                field.set(object, of(json.get(key), field.getGenericType(), at + "/" + key));
            }
        }
        return object;
    }

    /** Its fields cannot be set. */
    private Object record(Class<?> type, Map<String, Field> fields, Map<?, ?> json, String at)
            throws Unfit, ReflectiveOperationException {
        List<Class<?>> types = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        for (Field field : fields.values()) {
            String key = field.getName();
            types.add(field.getType());
            values.add(of(json.get(key), field.getGenericType(), at + "/" + key));
        }
        Constructor<?> canonical = type.getDeclaredConstructor(types.toArray(new Class<?>[0]));
        canonical.setAccessible(true);
        return canonical.newInstance(values.toArray());
    }

    /** Only the constructor of {@code base} runs, which is one of the JDK's classes. */
    private static Object allocate(Class<?> type, Class<?> base)
            throws ReflectiveOperationException {
        Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
        Object constructor =
                factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                        .invoke(
                                factory.getMethod("getReflectionFactory").invoke(null),
                                type,
                                base.getConstructor());
        return ((Constructor<?>) constructor).newInstance();
    }

    private static Type argument(Type type, int index) {
        if (type instanceof WildcardType) {
            return argument(((WildcardType) type).getUpperBounds()[0], index);
        }
        Type[] all =
                type instanceof ParameterizedType
                        ? ((ParameterizedType) type).getActualTypeArguments()
                        : new Type[0];
        return index < all.length ? all[index] : Object.class;
    }

    private static Class<?> erased(Type type) {
        if (type instanceof ParameterizedType) {
            return erased(((ParameterizedType) type).getRawType());
        } else if (type instanceof WildcardType) {
            return erased(((WildcardType) type).getUpperBounds()[0]);
        } else if (type instanceof TypeVariable) {
            return erased(((TypeVariable<?>) type).getBounds()[0]);
        } else if (type instanceof GenericArrayType) {
            Class<?> component = erased(((GenericArrayType) type).getGenericComponentType());
            return Array.newInstance(component, 0).getClass();
        }
        return (Class<?>) type;
    }
}
