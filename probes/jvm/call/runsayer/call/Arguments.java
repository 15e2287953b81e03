package runsayer.call;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** Makes arguments of a row's fields. The recorder has put a table's cells in standard notation. */
final class Arguments {
    private static final Class<?>[] CONTAINERS = {
        ArrayList.class,
        LinkedHashSet.class,
        TreeSet.class,
        LinkedList.class,
        LinkedHashMap.class,
        TreeMap.class
    };

    private final Map<?, ?> parameters;

    Arguments(Map<?, ?> parameters) {
        this.parameters = parameters;
    }

    Overload overload(Executable executable) {
        return new Overload(executable, parameters);
    }

    /** There is a field, or null, for each parameter. Only a table has types for its columns. */
    Object[] of(Overload overload, String[] fields, Map<?, ?> row, Map<?, ?> columnTypes)
            throws Unfit {
        Object[] values = new Object[fields.length];
        for (int i = 0; i < values.length; i++) {
            Object value = row.get(fields[i]);
            Type type = overload.type(i);
            boolean isCell =
                    columnTypes != null
                            && (value instanceof String || value instanceof Json.Numeral);
            boolean isEmpty =
                    isCell && value.toString().trim().isEmpty() && Kind.of(type) != Kind.TEXT;
            try {
                if (overload.hasDefault(i) && (fields[i] == null || isEmpty)) {
                    values[i] = Overload.OMITTED;
                } else if (isCell) {
                    values[i] = ofCell(type, value, columnTypes.get(fields[i]));
                } else {
                    values[i] = ofJson(type, value);
                }
            } catch (ReflectiveOperationException | RuntimeException | Unfit cause) {
                String subject = "the value of `" + overload.name(i) + "` does not fit its type, ";
                throw new Unfit(subject + Names.simple(Kind.raw(type)) + detailOf(cause));
            }
        }
        return values;
    }

    private static String detailOf(Exception cause) {
        if (cause instanceof InvocationTargetException) {
            return ": making it raised " + Names.simple(cause.getCause().getClass());
        }
        return cause instanceof Unfit ? ": " + cause.getMessage() : "";
    }

    private Object ofCell(Type type, Object cell, Object columnType)
            throws ReflectiveOperationException, Unfit {
        Kind kind = Kind.of(type);
        String text = cell.toString();
        boolean isText = kind == Kind.TEXT || kind == Kind.UNDECLARED && "text".equals(columnType);
        if (Kind.raw(type) == Optional.class) {
            return Optional.ofNullable(
                    text.isEmpty() ? null : ofCell(Kind.content(type), cell, columnType));
        } else if (text.trim().isEmpty()
                && !isText
                && !(kind == Kind.CHARACTER && text.length() == 1)) {
            return ofJson(type, null);
        } else if (kind.isJson()) {
            return ofJson(type, Json.read(text));
        } else if (kind != Kind.UNDECLARED) {
            return Scalars.of(Kind.boxed(Kind.raw(type)), text);
        } else if ("truth".equals(columnType) || "float".equals(columnType)) {
            return Scalars.of("truth".equals(columnType) ? Boolean.class : Double.class, text);
        }
        return isText ? text : ofJson(type, cell);
    }

    private Object ofJson(Type generic, Object json) throws ReflectiveOperationException, Unfit {
        Class<?> type = Kind.raw(generic);
        Kind kind = Kind.of(generic);
        if (type == Optional.class) {
            return Optional.ofNullable(ofJson(Kind.content(generic), json));
        } else if (json == null) {
            return type.isPrimitive() ? Scalars.refuse() : null;
        } else if (json instanceof Object[]) {
            boolean fits = type.isArray() || kind == Kind.ARRAY || kind == Kind.UNDECLARED;
            return fits ? ofItems(generic, (Object[]) json) : Scalars.refuse();
        } else if (json instanceof Map) {
            boolean isMap = kind == Kind.UNDECLARED || Map.class.isAssignableFrom(type);
            Map<?, ?> fields = (Map<?, ?>) json;
            return isMap
                    ? ofEntries(generic, fields)
                    : kind == Kind.OBJECT ? ofFields(type, fields) : Scalars.refuse();
        } else if (kind == Kind.UNDECLARED) {
            return json instanceof Json.Numeral ? Scalars.number((Json.Numeral) json) : json;
        }
        // JSON has no exact decimals and no NaN, so these may come as strings.
        boolean fits =
                json instanceof String
                        ? kind != Kind.INTEGER && kind != Kind.TRUTH
                        : json instanceof Boolean ? kind == Kind.TRUTH : kind.isNumeric();
        return fits ? Scalars.of(Kind.boxed(type), json.toString()) : Scalars.refuse();
    }

    @SuppressWarnings("unchecked")
    private Object ofItems(Type generic, Object[] items)
            throws ReflectiveOperationException, Unfit {
        Class<?> type = Kind.raw(generic);
        Type part = Kind.of(generic) == Kind.UNDECLARED ? Object.class : Kind.part(generic, 0);
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), items.length);
            for (int i = 0; i < items.length; i++) {
                Array.set(array, i, ofJson(part, items[i]));
            }
            return array;
        }
        Collection<Object> collection = (Collection<Object>) container(type, Collection.class);
        for (Object item : items) {
            collection.add(ofJson(part, item));
        }
        return collection;
    }

    @SuppressWarnings("unchecked")
    private Object ofEntries(Type type, Map<?, ?> entries)
            throws ReflectiveOperationException, Unfit {
        Map<Object, Object> map = (Map<Object, Object>) container(Kind.raw(type), Map.class);
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            map.put(
                    ofCell(Kind.part(type, 0), entry.getKey(), "text"),
                    ofJson(Kind.part(type, 1), entry.getValue()));
        }
        return map;
    }

    private static Object container(Class<?> type, Class<?> family)
            throws ReflectiveOperationException {
        for (Class<?> usual : CONTAINERS) {
            if (type.isAssignableFrom(usual) && family.isAssignableFrom(usual)) {
                return usual.getConstructor().newInstance();
            }
        }
        return type.getConstructor().newInstance();
    }

    /** By a constructor that takes these fields, or as a bean, or with null for what is missing. */
    private Object ofFields(Class<?> type, Map<?, ?> fields)
            throws ReflectiveOperationException, Unfit {
        Map<String, Overload> constructors = new TreeMap<>();
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            if (!constructor.isSynthetic()) {
                constructors.put(Names.descriptor(constructor), overload(constructor));
            }
        }
        Overload ofNothing = constructors.get("()V");
        Unfit unfit =
                new Unfit("no constructor of " + Names.simple(type) + " takes " + fields.keySet());
        for (boolean allowsNull : new boolean[] {false, ofNothing == null}) {
            for (Overload constructor : constructors.values()) {
                String[] matched = constructor.match(fields.keySet(), null, allowsNull);
                if (matched != null && (constructor.hasNames() || ofNothing == null)) {
                    try {
                        return constructor.invoke(null, of(constructor, matched, fields, null));
                    } catch (Unfit ofThisOne) {
                        unfit = ofThisOne;
                    }
                }
            }
        }
        if (ofNothing == null) {
            throw unfit;
        }
        Object bean = ofNothing.invoke(null, new Object[0]);
        for (Map.Entry<?, ?> field : fields.entrySet()) {
            set(bean, (String) field.getKey(), field.getValue());
        }
        return bean;
    }

    private void set(Object bean, String name, Object json)
            throws ReflectiveOperationException, Unfit {
        Map<String, Method> setters = new TreeMap<>();
        for (Method method : bean.getClass().getMethods()) {
            if (method.getParameterCount() == 1
                    && Overload.areAlike("set" + name, method.getName())) {
                setters.put(method.toString(), method);
            }
        }
        if (setters.size() == 1) {
            Overload setter = overload(setters.values().iterator().next());
            setter.invoke(bean, new Object[] {ofJson(setter.type(0), json)});
            return;
        }
        for (Class<?> type = bean.getClass();
                !Results.isTheJdks(type);
                type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())
                        && Overload.areAlike(name, field.getName())) {
                    field.setAccessible(true);
                    field.set(bean, ofJson(field.getGenericType(), json));
                    return;
                }
            }
        }
        throw new Unfit(Names.simple(bean.getClass()) + " has no field `" + name + "`");
    }
}
