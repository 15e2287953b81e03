package runsayer.call;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The methods that {@code --call} names, and the choice among them. */
final class Target {
    private final String className;
    private final String methodName;

    /** Such as {@code (int,long)}, or null. */
    private final String signature;

    private final String idField;

    /** Null unless the rows are a table's. */
    private final Map<?, ?> columnTypes;

    private final Arguments arguments;

    /** The settings are those that {@code call.rs} writes. */
    Target(Map<?, ?> settings) {
        className = (String) settings.get("class");
        methodName = (String) settings.get("method");
        signature = (String) settings.get("signature");
        idField = (String) settings.get("id_field");
        columnTypes = (Map<?, ?>) settings.get("column_types");
        arguments = new Arguments((Map<?, ?>) settings.get("parameters"));
    }

    /** For each column, the recorder's {@code Parameter}, or null. */
    Object[] describe(Object[] columns) throws Unfit {
        List<Overload> overloads = taking(owner(), Arrays.asList(columns));
        Object[] described = new Object[columns.length];
        for (Overload overload : overloads) {
            String[] fields = overload.match(Arrays.asList(columns), idField, false);
            for (int i = 0; i < fields.length; i++) {
                int column = Arrays.asList(columns).indexOf(fields[i]);
                if (column >= 0) {
                    described[column] = Kind.merged(described[column], overload.describe(i));
                }
            }
        }
        return described;
    }

    /** Of the overloads that the row fits, the one whose types are nearest to its values. */
    Invocation bind(String text) throws Unfit {
        Map<?, ?> row;
        try {
            row = (Map<?, ?>) Json.read(text);
            row.size();
        } catch (RuntimeException malformed) {
            throw new Unfit("the input is not a JSON object");
        }
        Class<?> owner = owner();
        TreeMap<Integer, List<Invocation>> byDistance = new TreeMap<>();
        Unfit firstUnfit = null;
        for (Overload overload : taking(owner, row.keySet())) {
            String[] fields = overload.match(row.keySet(), idField, false);
            try {
                Object[] values = arguments.of(overload, fields, row, columnTypes);
                int distance = distance(overload, fields, row);
                byDistance.putIfAbsent(distance, new ArrayList<Invocation>());
                byDistance.get(distance).add(new Invocation(owner, overload, values));
            } catch (Unfit unfit) {
                firstUnfit = firstUnfit == null ? unfit : firstUnfit;
            }
        }
        if (byDistance.isEmpty()) {
            throw firstUnfit;
        }
        List<Invocation> nearest = byDistance.firstEntry().getValue();
        if (nearest.size() > 1) {
            Overload first = nearest.get(0).overload;
            throw new Unfit(
                    String.format(
                            "the row fits both %s and %s; choose one, as in --call '%s:%s%s'",
                            first, nearest.get(1).overload, className, methodName, first.types()));
        }
        return nearest.get(0);
    }

    private int distance(Overload overload, String[] fields, Map<?, ?> row) {
        int distance = 0;
        for (int i = 0; i < fields.length; i++) {
            Object columnType = columnTypes == null ? null : columnTypes.get(fields[i]);
            Class<?> type = overload.executable.getParameterTypes()[i];
            distance += fields[i] == null ? 1 : Kind.distance(type, row.get(fields[i]), columnType);
        }
        return distance;
    }

    private Class<?> owner() throws Unfit {
        try {
            return Class.forName(className, false, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException missing) {
            throw new Unfit("there is no class " + className + "; check its name");
        }
    }

    /** At least one. Those that take the fields by name go before any that take them in order. */
    private List<Overload> taking(Class<?> owner, Collection<?> fields) throws Unfit {
        List<Overload> all = overloads(owner);
        List<Overload> byName = new ArrayList<>();
        List<Overload> inOrder = new ArrayList<>();
        for (Overload overload : all) {
            if (overload.match(fields, idField, false) != null) {
                (overload.hasNames() ? byName : inOrder).add(overload);
            }
        }
        if (all.isEmpty()) {
            String wanted = methodName + (signature == null ? "" : signature);
            throw new Unfit(className + " has no method " + wanted + "; check its name");
        } else if (byName.isEmpty() && inOrder.isEmpty()) {
            throw new Unfit(
                    String.format(
                            "the fields %s are not the parameters of %s; name them alike, and add"
                                    + " at most an --id",
                            fields, all.size() == 1 ? all.get(0) : "any of " + all));
        }
        return byName.isEmpty() ? inOrder : byName;
    }

    /** In a fixed order, and without those that are overridden. */
    private List<Overload> overloads(Class<?> owner) {
        Set<Method> methods = new LinkedHashSet<>();
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            methods.addAll(Arrays.asList(type.getDeclaredMethods()));
        }
        methods.addAll(Arrays.asList(owner.getMethods()));
        Map<String, Overload> visible = new TreeMap<>();
        Map<String, Overload> hidden = new TreeMap<>();
        for (Method method : methods) {
            if (method.getName().equals(methodName) && !method.isSynthetic()) {
                Overload overload = arguments.overload(method);
                if (signature == null || signature.equals(overload.types())) {
                    String descriptor = Names.descriptor(method);
                    String key = descriptor.substring(0, descriptor.indexOf(')'));
                    (overload.isPrivate() ? hidden : visible).putIfAbsent(key, overload);
                }
            }
        }
        return new ArrayList<>((visible.isEmpty() ? hidden : visible).values());
    }
}
