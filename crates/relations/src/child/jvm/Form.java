package runsayer.relations;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import runsayer.call.Json;

/** A way to make an argument from a plain value. */
final class Form {
    private static final int HIGHEST_RANK = 2;

    /** The class of the argument. */
    final Class<?> type;

    /** The number, text or array that the value becomes first. */
    private final Class<?> data;

    /** How many lists lie around the data. */
    private final int lists;

    /** The constructor or static factory that is given the data, or null. */
    private final Executable maker;

    private Form(Class<?> type, Class<?> data, int lists, Executable maker) {
        this.type = type;
        this.data = data;
        this.lists = lists;
        this.maker = maker;
    }

    /** For a number or text, or arrays or lists of them. Null for anything else. */
    static Form ofData(Class<?> type, Type generic) {
        int lists = 0;
        Type inner = generic;
        for (; isList(inner); lists++) {
            inner = bound(((ParameterizedType) inner).getActualTypeArguments()[0]);
        }
        if (!(inner instanceof Class)) {
            return null;
        }
        Form form = new Form(type, (Class<?>) inner, lists, null);
        return form.element() != null && form.rank() <= HIGHEST_RANK ? form : null;
    }

    /** For a matrix or vector class. Null for any other. */
    static Form ofObject(Class<?> type) {
        for (Class<?> data : new Class<?>[] {double[][].class, double[].class}) {
            Executable maker =
                    Plain.makers(type, data)
                            .filter(found -> found instanceof Method || Hierarchy.isConcrete(type))
                            .findFirst()
                            .orElse(null);
            if (maker != null) {
                maker.setAccessible(true);
                return new Form(type, data, 0, maker);
            }
        }
        return null;
    }

    /** Whether a type is a 32-bit float, or holds them. */
    static boolean isSingle(Class<?> type) {
        return innermost(type) == float.class || innermost(type) == Float.class;
    }

    boolean isSingle() {
        return isSingle(data);
    }

    int rank() {
        return lists + data.getName().lastIndexOf('[') + 1;
    }

    Object describe() {
        return Json.object("rank", rank(), "element", element());
    }

    Object make(Object value) throws ReflectiveOperationException {
        if (lists > 0) {
            return Plain.asList(data, lists, value);
        }
        Object converted = Plain.as(data, value);
        if (maker instanceof Constructor) {
            return ((Constructor<?>) maker).newInstance(converted);
        }
        return maker == null ? converted : ((Method) maker).invoke(null, converted);
    }

    /** An expression that does what {@link #make} does. */
    String source(String value) {
        String literal = data.getCanonicalName() + ".class";
        if (lists > 0) {
            String list = "Plain.asList(" + literal + ", " + lists + ", " + value + ")";
            return type == ArrayList.class ? "(java.util.ArrayList) " + list : list;
        }
        String converted = "Plain.as(" + literal + ", " + value + ")";
        if (maker == null) {
            return converted;
        }
        String name = type.getCanonicalName();
        String callee = maker instanceof Method ? name + "." + maker.getName() : "new " + name;
        return callee + "(" + converted + ")";
    }

    private String element() {
        switch (innermost(data).getName()) {
            case "double":
            case "float":
            case "java.lang.Double":
            case "java.lang.Float":
            case "java.lang.Number":
            case "java.math.BigDecimal":
                return "number";
            case "long":
            case "int":
            case "short":
            case "byte":
            case "java.lang.Long":
            case "java.lang.Integer":
            case "java.lang.Short":
            case "java.lang.Byte":
            case "java.math.BigInteger":
                return "integer";
            case "boolean":
            case "java.lang.Boolean":
                return "boolean";
            case "java.lang.String":
                return "text";
            default:
                return null;
        }
    }

    private static Class<?> innermost(Class<?> type) {
        return type.isArray() ? innermost(type.getComponentType()) : type;
    }

    private static boolean isList(Type type) {
        if (!(type instanceof ParameterizedType)) {
            return false;
        }
        Class<?> raw = (Class<?>) ((ParameterizedType) type).getRawType();
        return raw.isAssignableFrom(ArrayList.class);
    }

    /** Number for {@code ? extends Number} and for {@code T extends Number}. */
    private static Type bound(Type type) {
        if (type instanceof WildcardType) {
            return bound(((WildcardType) type).getUpperBounds()[0]);
        } else if (type instanceof TypeVariable) {
            Type bound = ((TypeVariable<?>) type).getBounds()[0];
            return bound instanceof Class ? bound : type;
        }
        return type;
    }
}
