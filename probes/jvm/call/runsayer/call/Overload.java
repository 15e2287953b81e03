package runsayer.call;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** A method or constructor, with what the recorder could read of its parameters. */
final class Overload {
    /** In place of an argument that is left to its default, which only Kotlin has. */
    static final Object OMITTED = new Object();

    final Executable executable;

    /** Null if their names are not known. */
    private final Object[] declared;

    /** The parameters are by class, name and descriptor. */
    Overload(Executable executable, Map<?, ?> parameters) {
        this.executable = executable;
        String name = executable instanceof Method ? executable.getName() : "<init>";
        String owner = executable.getDeclaringClass().getName().replace('.', '/');
        declared = (Object[]) parameters.get(owner + "." + name + Names.descriptor(executable));
    }

    /** The column "Unit Price ($)" is the parameter {@code unitPrice}. */
    static boolean areAlike(String field, String name) {
        return plain(field).equals(plain(name));
    }

    private static String plain(String name) {
        StringBuilder letters = new StringBuilder();
        int depth = 0;
        for (char letter : name.toLowerCase(Locale.ROOT).toCharArray()) {
            depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
            if (depth == 0 && Character.isLetterOrDigit(letter)) {
                letters.append(letter);
            }
        }
        return letters.toString();
    }

    boolean hasNames() {
        return declared != null;
    }

    boolean isPrivate() {
        return Modifier.isPrivate(executable.getModifiers());
    }

    String name(int parameter) {
        if (declared == null) {
            return "arg" + parameter;
        }
        String name = (String) ((Map<?, ?>) declared[parameter]).get("name");
        // What a Kotlin function extends.
        return name.startsWith("$this$") ? "this" : name;
    }

    boolean hasDefault(int parameter) {
        return declared != null && (Boolean) ((Map<?, ?>) declared[parameter]).get("has_default");
    }

    Type type(int parameter) {
        return executable.getParameters()[parameter].getParameterizedType();
    }

    /**
     * The field of each parameter, or null unless every field has a parameter. One that has a
     * default needs no field, nor does an object if it {@code allowsNull}.
     */
    String[] match(Collection<?> names, String idField, boolean allowsNull) {
        List<Object> rest = new ArrayList<>(names);
        String[] fields = new String[executable.getParameterCount()];
        if (declared == null) {
            rest.remove(idField);
            return rest.size() == fields.length ? rest.toArray(fields) : null;
        }
        for (int i = 0; i < fields.length; i++) {
            fields[i] = rest.remove(name(i)) ? name(i) : null;
        }
        for (int i = 0; i < fields.length; i++) {
            for (int at = 0; fields[i] == null && at < rest.size(); at++) {
                fields[i] =
                        areAlike((String) rest.get(at), name(i)) ? (String) rest.remove(at) : null;
            }
            boolean mayBeNull = allowsNull && !executable.getParameterTypes()[i].isPrimitive();
            if (fields[i] == null && !hasDefault(i) && !mayBeNull) {
                return null;
            }
        }
        rest.remove(idField);
        return rest.isEmpty() ? fields : null;
    }

    Map<String, Object> describe(int parameter) {
        return Kind.describe(name(parameter), type(parameter), hasDefault(parameter));
    }

    Object invoke(Object receiver, Object[] values) throws ReflectiveOperationException {
        if (!Arrays.asList(values).contains(OMITTED)) {
            return invoke(executable, receiver, values);
        }
        // Kotlin adds a twin that also takes a bit for each omitted argument, and a marker.
        List<Class<?>> types = new ArrayList<>(Arrays.asList(executable.getParameterTypes()));
        List<Object> all = new ArrayList<>(Arrays.asList(values));
        int[] masks = new int[(values.length + Integer.SIZE - 1) / Integer.SIZE];
        for (int i = 0; i < values.length; i++) {
            if (values[i] == OMITTED) {
                masks[i / Integer.SIZE] |= 1 << i;
                all.set(i, Array.get(Array.newInstance(types.get(i), 1), 0));
            }
        }
        for (int mask : masks) {
            types.add(int.class);
            all.add(mask);
        }
        all.add(null);
        Class<?> owner = executable.getDeclaringClass();
        if (executable instanceof Constructor) {
            String marker = "kotlin.jvm.internal.DefaultConstructorMarker";
            types.add(Class.forName(marker, false, owner.getClassLoader()));
            return invoke(owner.getDeclaredConstructor(array(types)), null, all.toArray());
        } else if (receiver != null) {
            types.add(0, owner);
            all.add(0, receiver);
        }
        types.add(Object.class);
        Method twin = owner.getDeclaredMethod(executable.getName() + "$default", array(types));
        return invoke(twin, null, all.toArray());
    }

    private static Class<?>[] array(List<Class<?>> types) {
        return types.toArray(new Class<?>[0]);
    }

    private static Object invoke(Executable executable, Object receiver, Object[] values)
            throws ReflectiveOperationException {
        executable.setAccessible(true);
        return executable instanceof Method
                ? ((Method) executable).invoke(receiver, values)
                : ((Constructor<?>) executable).newInstance(values);
    }

    /** Such as {@code (int,List)}. */
    String types() {
        return Names.signature(Names.descriptor(executable)).replace(" ", "");
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", executable.getName() + "(", ")");
        for (int i = 0; i < executable.getParameterCount(); i++) {
            text.add(Names.simple(executable.getParameterTypes()[i]) + " " + name(i));
        }
        return text.toString();
    }
}
