package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** An instance field, which is read whatever its access and module. */
final class Field {
    final byte[] name;
    private final Class<?> primitive;
    private final long offset;

    private Field(java.lang.reflect.Field field) {
        name = field.getName().getBytes(UTF_8);
        primitive = field.getType().isPrimitive() ? field.getType() : null;
        offset = Memory.offsetOf(field);
    }

    /** Null if neither the class nor one above it has such a field. */
    static Field named(Class<?> type, String name) {
        for (; type != null; type = type.getSuperclass()) {
            for (java.lang.reflect.Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name) && !Modifier.isStatic(field.getModifiers())) {
                    return new Field(field);
                }
            }
        }
        return null;
    }

    /** The fields that the program declared, a subclass's first. What the JDK keeps is its own. */
    static List<Field> declaredBy(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        try {
            for (; !Form.isTheJdks(type); type = type.getSuperclass()) {
                for (java.lang.reflect.Field field : type.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                        fields.add(new Field(field));
                    }
                }
            }
        } catch (LinkageError typeOfAFieldIsMissing) {
            // The program runs well as long as it never touches that field.
        }
        return fields;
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
        }
        int bytes =
                primitive == int.class
                        ? 4
                        : primitive == long.class ? 8 : primitive == short.class ? 2 : 1;
        return Memory.bitsAt(owner, offset, bytes);
    }
}
