package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** An instance field, which is read whatever its access and module. */
final class FieldReader {
    final byte[] name;
    private final Class<?> primitive;
    private final long offset;

    FieldReader(Field field) {
        name = field.getName().getBytes(UTF_8);
        primitive = field.getType().isPrimitive() ? field.getType() : null;
        offset = Memory.offsetOf(field);
    }

    /** Null if neither the class nor one above it has such a field. */
    static FieldReader named(Class<?> type, String name) {
        for (; type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name) && !Modifier.isStatic(field.getModifiers())) {
                    return new FieldReader(field);
                }
            }
        }
        return null;
    }

    /** The fields that the program declared, a subclass's first. What the JDK keeps is its own. */
    static List<FieldReader> declaredBy(Class<?> type) {
        List<FieldReader> fields = new ArrayList<>();
        try {
            for (; !isTheJdks(type); type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                        fields.add(new FieldReader(field));
                    }
                }
            }
        } catch (LinkageError typeOfAFieldIsMissing) {
            // The program runs well as long as it never touches that field.
        }
        return fields;
    }

    static boolean isTheJdks(Class<?> type) {
        return type.getClassLoader() == null || type.getName().startsWith("java.");
    }

    Object of(Object owner) {
        if (primitive == null) {
            return Memory.objectAt(owner, offset);
        } else if (primitive == boolean.class) {
            return Memory.bitsAt(owner, offset, 1) != 0;
        } else if (primitive == char.class) {
            return (char) Memory.bitsAt(owner, offset, 2);
        } else if (primitive == float.class) {
            return Float.intBitsToFloat((int) Memory.bitsAt(owner, offset, 4));
        } else if (primitive == double.class) {
            return Double.longBitsToDouble(Memory.bitsAt(owner, offset, 8));
        } else if (primitive == long.class || primitive == int.class) {
            return Memory.bitsAt(owner, offset, primitive == long.class ? 8 : 4);
        }
        return Memory.bitsAt(owner, offset, primitive == short.class ? 2 : 1);
    }
}
