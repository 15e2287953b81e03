package java.runsayer;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** A method or constructor of the project, while calls are noted. */
final class NotedMethod {
    /** Such a call is taken to change nothing, and so is left out of an object's history. */
    private static final Pattern QUERY =
            Pattern.compile(
                    "(get|is|has|contains|to|find)([A-Z].*)?|size|length|hashCode|equals|compareTo");

    private static final Pattern INTERNAL = Pattern.compile("(.*\\.)?(internal|impl)\\..*");

    private static final Map<String, NotedMethod> BY_KEY = new ConcurrentHashMap<>();
    private static final Set<String> LAUNCHED = ConcurrentHashMap.newKeySet();

    final boolean hasChanged;
    final boolean isQuery;

    /** Null if source code cannot call it. */
    final Callee callee;

    /** In this test: how many of its calls missed the change, and how many reached it. */
    final int[] counts = new int[2];

    private boolean isDescribed;
    private boolean wasCalledDirectly;

    private NotedMethod(NotedClass owner, int index) {
        String[] listed = owner.methods[index];
        hasChanged = owner.hasChanged(index);
        isQuery =
                QUERY.matcher(listed[NotedClass.NAME]).matches()
                        && !listed[NotedClass.DESCRIPTOR].endsWith("V");
        Callee found = null;
        try {
            found = find(owner, listed);
        } catch (Exception | LinkageError cannotBeCalled) {
            // Its callers can still be.
        }
        callee = found;
    }

    /** The key is a class's name, a space, and the method's place in that class's listing. */
    static NotedMethod of(String key) {
        NotedMethod method = BY_KEY.get(key);
        if (method == null) {
            String[] parts = key.split(" ");
            method = new NotedMethod(NotedClass.named(parts[0]), Integer.parseInt(parts[1]));
            BY_KEY.put(key, method);
        }
        return method;
    }

    /** A changed method that nothing calls can still be called, with what others were given. */
    static void describeChangedClasses() throws IOException {
        for (NotedClass owner; (owner = NotedClass.CHANGED.poll()) != null; ) {
            for (int at = 0; at < owner.methods.length; at++) {
                NotedMethod method = of(owner.name + " " + at);
                if (method.callee != null && (method.hasChanged || method.callee.isPublic)) {
                    method.describe(false);
                }
            }
        }
    }

    static void resetCounts() {
        for (NotedMethod method : BY_KEY.values()) {
            Arrays.fill(method.counts, 0);
        }
    }

    /** A direct call is one that the project did not make itself. */
    void describe(boolean isDirect) throws IOException {
        if (!isDescribed || isDirect && !wasCalledDirectly) {
            isDescribed = true;
            wasCalledDirectly |= isDirect;
            boolean isInner = !isDirect && INTERNAL.matcher(callee.function).matches();
            NotedCalls.addFunction(
                    callee, !callee.isPublic ? "private" : isInner ? "inner" : "public");
        }
    }

    private static Callee find(NotedClass owner, String[] listed)
            throws ReflectiveOperationException, IOException {
        Class<?> type = Class.forName(owner.name, false, owner.loader);
        if (LAUNCHED.add(owner.name)) {
            NotedCalls.addLaunch(type);
        }
        String name = listed[NotedClass.NAME];
        Class<?>[] types =
                MethodType.fromMethodDescriptorString(listed[NotedClass.DESCRIPTOR], owner.loader)
                        .parameterArray();
        boolean isConstructor = name.equals("<init>");
        Executable code =
                isConstructor
                        ? type.getDeclaredConstructor(types)
                        : type.getDeclaredMethod(name, types);
        boolean needsOuter = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
        boolean canBeMade =
                !needsOuter
                        && !Enum.class.isAssignableFrom(type)
                        && !Modifier.isAbstract(type.getModifiers())
                        && type.getCanonicalName() != null;
        // Kotlin and Scala give such names to what Java is not meant to call.
        boolean isMangled = name.contains("$") || name.contains("-");
        return code.isSynthetic() || isMangled || isConstructor && !canBeMade
                ? null
                : new Callee(
                        code, Arrays.copyOfRange(listed, NotedClass.PARAMETERS, listed.length));
    }
}
