package runsayer.relations;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;

/** A method, and what it is called on. */
final class Callee {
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
