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
import runsayer.call.Names;
import runsayer.relations.Call.Callee;

/**
 * Lists a subject's public methods, each with the ways to call it or the reason that it has none.
 */
final class Listing {
    private static final List<String> METHODS_OF_OBJECT =
            Arrays.asList(
                    "clone()",
                    "equals(Ljava/lang/Object;)",
                    "finalize()",
                    "hashCode()",
                    "toString()");

    private final Hierarchy hierarchy;

    private Listing(Subject subject) {
        hierarchy = new Hierarchy(subject.classes);
    }

    static List<Function> of(Subject subject) {
        Listing listing = new Listing(subject);
        List<Function> functions = new ArrayList<>();
        for (Class<?> type : subject.classes) {
            for (Method method : type.getDeclaredMethods()) {
                if (listing.isListed(method)) {
                    functions.add(listing.function(method));
                }
            }
        }

        functions.sort(Comparator.comparing(function -> function.key));
        return functions;
    }

    /**
     * Takes the class, name and descriptor of each public method of the classes that did not load.
     */
    static Object[] describeUnloadable(Object[] methods, Subject subject) {
        return Arrays.stream(methods)
                .map(method -> Plain.as(String[].class, method))
                .filter(parts -> isListed(parts[1], parts[2]))
                .map(
                        parts ->
                                new Function(
                                        parts[0],
                                        parts[1],
                                        parts[2],
                                        subject.obstacles.get(parts[0])))
                .map(Function::describe)
                .toArray();
    }

    /** Java code cannot call a constructor by its name, nor what Kotlin names with a hyphen. */
    private static boolean isListed(String name, String descriptor) {
        String parameters = descriptor.substring(0, descriptor.indexOf(')') + 1);
        return name.chars().allMatch(Character::isJavaIdentifierPart)
                && !METHODS_OF_OBJECT.contains(name + parameters);
    }

    private boolean isListed(Method method) {
        return !method.isSynthetic()
                && Modifier.isPublic(method.getModifiers())
                && !Modifier.isAbstract(method.getModifiers())
                && isListed(method.getName(), Names.descriptor(method))
                && hierarchy.heirs(method).findAny().isPresent();
    }

    private Function function(Method method) {
        try {
            return Modifier.isStatic(method.getModifiers()) ? ofStatic(method) : ofInstance(method);
        } catch (TypeNotPresentException missing) {
            return new Function(method, Subject.needs(missing.typeName()));
        } catch (LinkageError failure) {
            return new Function(method, Subject.obstacle(failure));
        }
    }

    private Function ofStatic(Method method) {
        if (method.getName().equals("main") && method.getReturnType() == void.class) {
            return new Function(method, "it starts a program");
        }
        Class<?> owner = method.getDeclaringClass();
        Class<?> named =
                Hierarchy.isVisible(owner) ? owner : hierarchy.heirs(method).findFirst().get();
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
                obstacle = "it takes " + Subject.withArticle(parameter.getType());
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
        boolean changesNothing = inputs.stream().allMatch(input -> input.forms.get(0).rank() == 0);
        return method.getReturnType() == void.class && changesNothing ? "it returns nothing" : null;
    }
}
