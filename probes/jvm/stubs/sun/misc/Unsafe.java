package sun.misc;

/**
 * Only to compile against: Java 8 has the real one. It declares these methods itself, except for
 * {@code getReference}, and compiled calls name this class either way.
 */
public final class Unsafe extends jdk.internal.misc.Unsafe {
    public static native Unsafe getUnsafe();
}
