package java.runsayer;

import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.StringJoiner;

/** What source code can say about a type. */
final class JavaTypes {
    private JavaTypes() {}

    /** Whether code in any package can name it. */
    static boolean isPublic(Class<?> type) {
        if (type.isArray()) {
            return isPublic(type.getComponentType());
        }
        boolean isHidden = type.getName().startsWith("sun.") || type.getName().startsWith("jdk.");
        return Modifier.isPublic(type.getModifiers())
                && !isHidden
                && type.getCanonicalName() != null
                && (type.getDeclaringClass() == null || isPublic(type.getDeclaringClass()));
    }

    static Class<?> nearestPublic(Class<?> type) {
        while (!isPublic(type) && type.getSuperclass() != null) {
            type = type.getSuperclass();
        }
        return type;
    }

    /** The type itself, then its superclasses, and then their interfaces. */
    static Set<Class<?>> ancestry(Class<?> type) {
        Set<Class<?>> all = new LinkedHashSet<>();
        for (Class<?> own = type; own != null; own = own.getSuperclass()) {
            all.add(own);
        }
        for (Class<?> own = type; own != null; own = own.getSuperclass()) {
            for (Class<?> implemented : own.getInterfaces()) {
                all.addAll(ancestry(implemented));
            }
        }
        return all;
    }

    static String packageOf(Class<?> type) {
        return type.getName().substring(0, Math.max(type.getName().lastIndexOf('.'), 0));
    }

    /** Such as {@code Cart$Line}. */
    static String withoutPackage(Class<?> type) {
        return type.getTypeName().substring(type.getTypeName().lastIndexOf('.') + 1);
    }

    /** Such as {@code java.util.List<shop.Cart$Line>}. It is raw where it has a type variable. */
    static String declared(Type generic, Class<?> erased) {
        String name = nameOf(generic, true);
        return name == null ? erased.getTypeName() : name;
    }

    private static String nameOf(Type type, boolean isOutermost) {
        if (!(type instanceof ParameterizedType)) {
            return type instanceof Class ? type.getTypeName() : null;
        }
        ParameterizedType generic = (ParameterizedType) type;
        StringJoiner name = new StringJoiner(",", generic.getRawType().getTypeName() + "<", ">");
        for (Type argument : generic.getActualTypeArguments()) {
            if (isOutermost && argument instanceof WildcardType) {
                Type[] lower = ((WildcardType) argument).getLowerBounds();
                argument = lower.length > 0 ? null : ((WildcardType) argument).getUpperBounds()[0];
                argument = argument == Object.class ? null : argument;
            }
            String own = nameOf(argument, false);
            if (own == null) {
                return null;
            }
            name.add(own);
        }
        return name.toString();
    }

    /** With its quotes. All but printable ASCII is escaped, in a way that JSON shares with Java. */
    static String quoted(String text) {
        StringBuilder out = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            int escape = "\n\r\t\"\\".indexOf(letter);
            if (escape >= 0) {
                out.append('\\').append("nrt\"\\".charAt(escape));
            } else if (letter < ' ' || letter > '~') {
                out.append("\\u").append(Integer.toHexString(0x10000 | letter).substring(1));
            } else {
                out.append(letter);
            }
        }
        return out.append('"').toString();
    }
}
