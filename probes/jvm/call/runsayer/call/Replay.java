package runsayer.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Makes recorded calls again. It writes nothing, since the agent sees them as it saw the first. */
final class Replay {
    private final Class<?> owner;
    private final List<Executable> overloads = new ArrayList<>();
    private final ClassIndex classes;

    /** By method: its parameters, as far as their names are known. */
    private final Map<?, ?> parameters;

    /** The settings are those that {@code call.rs} writes. */
    Replay(Map<?, ?> settings) throws ClassNotFoundException {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        owner = Class.forName((String) settings.get("class"), false, loader);
        parameters = (Map<?, ?>) settings.get("parameters");
        classes = new ClassIndex(owner);
        Object name = settings.get("method");
        if (name.equals("<init>")) {
            overloads.addAll(Arrays.asList(owner.getDeclaredConstructors()));
        }
        for (Method method : owner.getDeclaredMethods()) {
            if (method.getName().equals(name) && !method.isBridge()) {
                overloads.add(method);
            }
        }
    }

    /** Each line of stdin is the input of one call. */
    void callOnEachLine() throws IOException, ReflectiveOperationException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.setIn(new ByteArrayInputStream(new byte[0]));
        for (String line; (line = lines.readLine()) != null; ) {
            Executable chosen = null;
            Object[] values = null;
            int fitting = 0;
            Main.setPaused(true);
            for (Executable overload : overloads) {
                try {
                    values = rebuilt(overload, (Map<?, ?>) Json.read(line));
                    chosen = overload;
                    fitting++;
                } catch (Exception | LinkageError | StackOverflowError unfit) {
                    // Another overload may take it.
                }
            }
            Main.setPaused(false);
            // An input does not say which overload it was for.
            if (fitting == 1) {
                call(chosen, values);
            }
        }
    }

    private static boolean hasReceiver(Executable overload) {
        return overload instanceof Method && !Modifier.isStatic(overload.getModifiers());
    }

    /** Any receiver, and then the arguments. */
    private Object[] rebuilt(Executable overload, Map<?, ?> input)
            throws Unfit, ReflectiveOperationException {
        List<Type> types = new ArrayList<>(Arrays.asList(overload.getGenericParameterTypes()));
        if (types.size() != overload.getParameterCount()) {
            types = new ArrayList<>(Arrays.asList(overload.getParameterTypes()));
        }
        if (hasReceiver(overload)) {
            types.add(0, owner);
        }
        Object[] keys = input.keySet().toArray();
        if (keys.length != types.size() || !hasNames(overload, keys)) {
            throw new Unfit("it has other parameters");
        }
        Rebuilder rebuilder = new Rebuilder(classes);
        Object[] values = new Object[keys.length];
        for (int i = 0; i < keys.length; i++) {
            values[i] = rebuilder.of(input.get(keys[i]), types.get(i), "/" + keys[i]);
        }
        if (hasReceiver(overload) && isOverridden((Method) overload, values[0].getClass())) {
            throw new Unfit("reflection would call the subclass's method");
        }
        overload.setAccessible(true);
        return values;
    }

    private boolean hasNames(Executable overload, Object[] keys) {
        String name = overload instanceof Method ? overload.getName() : "<init>";
        String key = owner.getName().replace('.', '/') + "." + name + Names.descriptor(overload);
        Object[] declared = (Object[]) parameters.get(key);
        int first = hasReceiver(overload) ? 1 : 0;
        boolean hasNames = first == 0 || keys[0].equals("this");
        for (int i = 0; declared != null && i < declared.length; i++) {
            String own = (String) ((Map<?, ?>) declared[i]).get("name");
            hasNames &= own.equals(keys[first + i]) || own.startsWith("$");
        }
        return hasNames;
    }

    private boolean isOverridden(Method method, Class<?> type) {
        if (type == null || type == owner || Modifier.isPrivate(method.getModifiers())) {
            return false;
        }
        try {
            return !type.getDeclaredMethod(method.getName(), method.getParameterTypes()).isBridge();
        } catch (NoSuchMethodException inherited) {
            return isOverridden(method, type.getSuperclass());
        }
    }

    private static void call(Executable overload, Object[] values) {
        try {
            if (overload instanceof Constructor) {
                ((Constructor<?>) overload).newInstance(values);
            } else if (hasReceiver(overload)) {
                ((Method) overload).invoke(values[0], Arrays.copyOfRange(values, 1, values.length));
            } else {
                ((Method) overload).invoke(null, values);
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError thrown) {
            // What the method threw is its result. If it was never reached, there is no run.
        }
    }
}
