package runsayer.relations;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import runsayer.call.Json;

/** A method with a form for each input: it can be run, or written as source that does the same. */
final class Call {
    private final Callee callee;
    private final Method method;
    private final Form[] forms;

    /** A method, and what it is called on. */
    static final class Callee {
        final Method method;

        /** The public class that it is reached through. Null if the receiver is built from data. */
        final Class<?> owner;

        /** Makes the receiver from nothing. Null if there is none, or it is built from data. */
        final Constructor<?> constructor;

        Callee(Method method, Class<?> owner, Constructor<?> constructor) {
            this.method = method;
            this.owner = owner;
            this.constructor = constructor;
            // It may be inherited from a class that is not public.
            method.setAccessible(true);
        }

        /** How many inputs come before the method's own parameters. */
        int receivers() {
            return owner == null ? 1 : 0;
        }
    }

    Call(Callee callee, Form[] forms) {
        this.callee = callee;
        this.method = callee.method;
        this.forms = forms;
    }

    /** Takes and returns plain values. */
    Object run(Object[] values) throws ReflectiveOperationException {
        Object[] inputs = new Object[forms.length];
        for (int i = 0; i < forms.length; i++) {
            inputs[i] = forms[i].make(values[i]);
        }
        Object[] arguments = Arrays.copyOfRange(inputs, callee.receivers(), inputs.length);
        Object result = method.invoke(receiver(inputs), arguments);
        return Plain.of(method.getReturnType() == void.class ? inputs[changedInput()] : result);
    }

    /** Whether the result of {@link #run} is only an argument that was left as it was. */
    boolean isUntouched(Object[] values, Object result) throws ReflectiveOperationException {
        if (method.getReturnType() != void.class) {
            return false;
        }
        Object original = forms[changedInput()].make(values[changedInput()]);
        return Json.write(Plain.of(original)).equals(Json.write(result));
    }

    /** Each argument is declared with its parameter's exact type, which picks the overload. */
    String source(String identifier) {
        List<String> parameters = new ArrayList<>();
        List<String> inputs = new ArrayList<>();
        List<String> statements = new ArrayList<>();
        boolean isRaw = false;
        for (int i = 0; i < forms.length; i++) {
            int position = i - callee.receivers();
            Class<?> type = position < 0 ? forms[i].type : method.getParameterTypes()[position];
            String value = "value" + (i + 1);
            String input = position < 0 ? "receiver" : "argument" + (position + 1);
            parameters.add("Object " + value);
            inputs.add(input);
            statements.add(type.getCanonicalName() + " " + input + " = " + forms[i].source(value));
            isRaw |= type.getTypeParameters().length > 0;
        }
        String arguments = String.join(", ", inputs.subList(callee.receivers(), inputs.size()));
        String call = receiverSource() + "." + method.getName() + "(" + arguments + ")";
        if (method.getReturnType() == void.class) {
            statements.add(call);
            statements.add("return Plain.of(" + inputs.get(changedInput()) + ")");
        } else {
            statements.add("return Plain.of(" + call + ")");
        }
        return String.format(
                "%sprivate static Object %s(%s) throws Exception {\n%s}\n",
                isRaw ? "@SuppressWarnings({\"rawtypes\", \"unchecked\"})\n" : "",
                identifier,
                String.join(", ", parameters),
                body(statements));
    }

    private String body(List<String> statements) {
        if (Arrays.stream(method.getExceptionTypes()).allMatch(Exception.class::isAssignableFrom)) {
            return block("    ", statements);
        }
        return "    try {\n"
                + block("        ", statements)
                + "    } catch (Throwable thrown) {\n"
                + "        throw new Exception(thrown);\n    }\n";
    }

    private static String block(String indent, List<String> statements) {
        return indent + String.join(";\n" + indent, statements) + ";\n";
    }

    private Object receiver(Object[] inputs) throws ReflectiveOperationException {
        if (callee.receivers() > 0) {
            return inputs[0];
        }
        return callee.constructor == null ? null : callee.constructor.newInstance();
    }

    private String receiverSource() {
        if (callee.receivers() > 0) {
            return "receiver";
        }
        String owner = callee.owner.getCanonicalName();
        return callee.constructor == null ? owner : "new " + owner + "()";
    }

    /** What stands for the result of a method that has none. */
    private int changedInput() {
        int first = 0;
        while (forms[first].rank() == 0) {
            first++;
        }
        return first;
    }
}
