package runsayer.relations;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Lists a target's public methods, each with the ways to call it or the reason that it has none.
 */
final class Catalogue {
    private static final List<String> METHODS_OF_OBJECT =
            Arrays.asList(
                    "clone()",
                    "equals(Ljava/lang/Object;)",
                    "finalize()",
                    "hashCode()",
                    "toString()");

    private final Hierarchy hierarchy;

    private Catalogue(Target target) {
        hierarchy = new Hierarchy(target.classes);
    }

    static List<Function> of(Target target) {
        Catalogue catalogue = new Catalogue(target);
        List<Function> functions = new ArrayList<>();
        for (Class<?> type : target.classes) {
            for (Method method : type.getDeclaredMethods()) {
                if (catalogue.isListed(method)) {
                    functions.add(catalogue.function(method));
                }
            }
        }
        for (String name : target.obstacles.keySet()) {
            functions.addAll(ClassFile.functions(target, name));
        }
        functions.sort(Comparator.comparing(it -> it.key));
        return functions;
    }

    /** Java code cannot call a constructor by its name, nor what Kotlin names with a hyphen. */
    static boolean isListed(int modifiers, String name, String descriptor) {
        String parameters = descriptor.substring(0, descriptor.indexOf(')') + 1);
        return Modifier.isPublic(modifiers)
                && !Modifier.isAbstract(modifiers)
                && name.chars().allMatch(Character::isJavaIdentifierPart)
                && !METHODS_OF_OBJECT.contains(name + parameters);
    }

    private boolean isListed(Method method) {
        return !method.isSynthetic()
                && isListed(method.getModifiers(), method.getName(), Names.descriptor(method))
                && hierarchy.heirs(method).findAny().isPresent();
    }

    private Function function(Method method) {
        try {
            return Modifier.isStatic(method.getModifiers()) ? ofStatic(method) : ofInstance(method);
        } catch (TypeNotPresentException missing) {
            return new Function(method, Target.needs(missing.typeName()));
        } catch (LinkageError failure) {
            return new Function(method, Target.obstacle(failure));
        }
    }

    private Function ofStatic(Method method) {
        if (method.getName().equals("main") && method.getReturnType() == void.class) {
            return new Function(method, "it starts a program");
        }
        Class<?> owner = method.getDeclaringClass();
        Class<?> named = Names.isVisible(owner) ? owner : hierarchy.heirs(method).findFirst().get();
        return withParameters(new Callee(method, named, null), Collections.emptyList());
    }

    private Function ofInstance(Method method) {
        List<Form> receivers = hierarchy.receivers(method);
        if (!receivers.isEmpty()) {
            return withParameters(new Callee(method, null, null), receivers);
        }
        Constructor<?> constructor = hierarchy.constructor(method);
        if (constructor == null && hierarchy.built(method.getDeclaringClass()).count() > 0) {
            return new Function(method, "every subclass that can be built overrides it");
        } else if (constructor == null) {
            return new Function(method, "its object cannot be built from an array or from nothing");
        }
        Callee callee = new Callee(method, constructor.getDeclaringClass(), constructor);
        return withParameters(callee, receivers);
    }

    private Function withParameters(Callee callee, List<Form> receivers) {
        List<Function.Input> inputs = new ArrayList<>();
        if (!receivers.isEmpty()) {
            inputs.add(new Function.Input(receivers));
        }
        String obstacle = null;
        for (Parameter parameter : callee.method.getParameters()) {
            List<Form> forms = forms(parameter, receivers);
            inputs.add(new Function.Input(forms));
            if (forms.isEmpty() && obstacle == null) {
                obstacle = "it takes " + Names.withArticle(parameter.getType());
            }
        }
        if (obstacle == null) {
            obstacle = obstacle(callee.method, inputs);
        }
        return new Function(callee, inputs, obstacle);
    }

    private List<Form> forms(Parameter parameter, List<Form> receivers) {
        Form data = Form.ofData(parameter.getType(), parameter.getParameterizedType());
        if (data != null) {
            return Collections.singletonList(data);
        }
        // No argument is sure to suit a type variable, and only a compiler would tell.
        boolean isGeneric = !(parameter.getParameterizedType() instanceof Class);
        return isGeneric
                ? Collections.emptyList()
                : hierarchy.arguments(parameter.getType(), receivers);
    }

    private static String obstacle(Method method, List<Function.Input> inputs) {
        if (inputs.isEmpty()) {
            return "it takes no data";
        }
        boolean changesNothing = inputs.stream().allMatch(it -> it.forms.get(0).rank() == 0);
        return method.getReturnType() == void.class && changesNothing ? "it returns nothing" : null;
    }
}
