package runsayer.call;

import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What classes and methods are called, for people, in source code and in class files. */
public final class Names {
    private static final Pattern OUTER_NAMES = Pattern.compile("^.*([./]|\\$(?=\\p{L}))");
    private static final Pattern PARAMETER = Pattern.compile("(\\[*)(?:L([^;]+);|(\\w))");
    private static final String PRIMITIVE_CODES = "BCDFIJSZ";
    private static final String[] PRIMITIVES = {
        "byte", "char", "double", "float", "int", "long", "short", "boolean"
    };

    private Names() {}

    /** Unlike getSimpleName, it loads no enclosing class, and names an anonymous one too. */
    public static String simple(Class<?> type) {
        return simple(type.getTypeName());
    }

    static String simple(String qualified) {
        return OUTER_NAMES.matcher(qualified).replaceFirst("");
    }

    /** Such as {@code (Matrix, int[])}. */
    public static String signature(String descriptor) {
        StringJoiner names = new StringJoiner(", ", "(", ")");
        Matcher parameter = PARAMETER.matcher(descriptor).region(1, descriptor.indexOf(')'));
        while (parameter.find()) {
            String element =
                    parameter.group(2) != null
                            ? simple(parameter.group(2))
                            : PRIMITIVES[PRIMITIVE_CODES.indexOf(parameter.group(3))];
            names.add(element + parameter.group(1).replace("[", "[]"));
        }
        return names.toString();
    }

    public static String descriptor(Executable method) {
        Class<?> result = method instanceof Method ? ((Method) method).getReturnType() : void.class;
        return MethodType.methodType(result, method.getParameterTypes()).toMethodDescriptorString();
    }
}
