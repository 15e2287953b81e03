package runsayer.relations;

import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import runsayer.call.Json;
import runsayer.call.Names;
import runsayer.relations.Call.Callee;

/** An entry in the listing: a public method, and the forms that its inputs can take. */
final class Function {
    /** Names its graph, such as {@code shop/Cart.add(I)V}. */
    final String key;

    private final String name;
    private final String descriptor;
    private final String obstacle;
    private Callee callee;
    private List<Input> inputs = Collections.emptyList();

    /** A parameter, or a receiver that is built from data. */
    static final class Input {
        final List<Form> forms;

        Input(List<Form> forms) {
            this.forms = forms;
        }

        Object describe() {
            return Json.object("forms", forms.stream().map(Form::describe).toArray());
        }
    }

    Function(String className, String methodName, String descriptor, String obstacle) {
        key = className.replace('.', '/') + "." + methodName + descriptor;
        name = className.replace('$', '.').replace('/', '.') + "." + methodName;
        this.descriptor = descriptor;
        this.obstacle = obstacle;
    }

    Function(Method method, String obstacle) {
        this(
                method.getDeclaringClass().getName(),
                method.getName(),
                Names.descriptor(method),
                obstacle);
    }

    Function(Callee callee, List<Input> inputs, String obstacle) {
        this(callee.method, obstacle);
        this.callee = callee;
        this.inputs = inputs;
    }

    Object describe() {
        Map<String, Object> entry = Json.object("name", name, "key", key, "obstacle", obstacle);
        entry.put("signature", Names.signature(descriptor));
        entry.put("parameters", inputs.stream().map(Input::describe).toArray());
        entry.put("is_single_precision", isSingle());
        return entry;
    }

    /** Takes, for each input, the index of one of its forms. */
    Call in(Object[] choices) {
        Form[] forms = new Form[inputs.size()];
        for (int i = 0; i < forms.length; i++) {
            forms[i] = inputs.get(i).forms.get(((Number) choices[i]).intValue());
        }
        return new Call(callee, forms);
    }

    private boolean isSingle() {
        return callee != null && Form.isSingle(callee.method.getReturnType())
                || inputs.stream()
                        .flatMap(input -> input.forms.stream())
                        .anyMatch(form -> form.isSingle());
    }
}
