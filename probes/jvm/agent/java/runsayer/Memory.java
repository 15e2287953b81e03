package java.runsayer;

import java.lang.reflect.Field;
import jdk.internal.vm.annotation.ForceInline;

/** Raw memory and other classes' fields, through whichever {@code Unsafe} this JVM has. */
final class Memory {
    private static final boolean IS_MODERN = Settings.HAS_MODULES;
    private static final sun.misc.Unsafe OLD = IS_MODERN ? null : sun.misc.Unsafe.getUnsafe();
    private static final jdk.internal.misc.Unsafe NEW =
            IS_MODERN ? jdk.internal.misc.Unsafe.getUnsafe() : null;

    /** Java 12 renamed {@code getObject}. */
    private static final boolean HAS_REFERENCES =
            IS_MODERN && Integer.parseInt(System.getProperty("java.specification.version")) >= 12;

    private static final long FIRST_BYTE = firstByte();

    /** By reflection, since Java 25 changed the type of this constant. */
    private static long firstByte() {
        try {
            Class<?> unsafe = IS_MODERN ? NEW.getClass() : OLD.getClass();
            return unsafe.getField("ARRAY_BYTE_BASE_OFFSET").getLong(null);
        } catch (ReflectiveOperationException unknownJvm) {
            throw new IllegalStateException(unknownJvm);
        }
    }

    /** It is never freed, and holds anything at first. */
    static long allocate(int bytes) {
        return IS_MODERN ? NEW.allocateMemory(bytes) : OLD.allocateMemory(bytes);
    }

    static void copy(byte[] bytes, int start, long address, int length) {
        if (IS_MODERN) {
            NEW.copyMemory(bytes, FIRST_BYTE + start, null, address, length);
        } else {
            OLD.copyMemory(bytes, FIRST_BYTE + start, null, address, length);
        }
    }

    @ForceInline
    static int getInt(long address) {
        return IS_MODERN ? NEW.getInt(null, address) : OLD.getInt(null, address);
    }

    @ForceInline
    static long getLong(long address) {
        return IS_MODERN ? NEW.getLong(null, address) : OLD.getLong(null, address);
    }

    @ForceInline
    static double getDouble(long address) {
        return IS_MODERN ? NEW.getDouble(null, address) : OLD.getDouble(null, address);
    }

    @ForceInline
    static void putInt(long address, int value) {
        if (IS_MODERN) {
            NEW.putInt(null, address, value);
        } else {
            OLD.putInt(null, address, value);
        }
    }

    @ForceInline
    static void putLong(long address, long value) {
        if (IS_MODERN) {
            NEW.putLong(null, address, value);
        } else {
            OLD.putLong(null, address, value);
        }
    }

    @ForceInline
    static void putDouble(long address, double value) {
        if (IS_MODERN) {
            NEW.putDouble(null, address, value);
        } else {
            OLD.putDouble(null, address, value);
        }
    }

    /** Another process sees earlier writes before later ones. */
    static void orderWrites() {
        if (IS_MODERN) {
            NEW.storeFence();
        } else {
            OLD.storeFence();
        }
    }

    static long offsetOf(Field field) {
        return IS_MODERN ? NEW.objectFieldOffset(field) : OLD.objectFieldOffset(field);
    }

    /** The bits of a field that has this many bytes. */
    static long bitsAt(Object owner, long offset, int bytes) {
        switch (bytes) {
            case 1:
                return IS_MODERN ? NEW.getByte(owner, offset) : OLD.getByte(owner, offset);
            case 2:
                return IS_MODERN ? NEW.getShort(owner, offset) : OLD.getShort(owner, offset);
            case 4:
                return IS_MODERN ? NEW.getInt(owner, offset) : OLD.getInt(owner, offset);
            default:
                return IS_MODERN ? NEW.getLong(owner, offset) : OLD.getLong(owner, offset);
        }
    }

    /** Eight bytes of an array, which the caller knows to be there. */
    @ForceInline
    static long longAt(byte[] bytes, int start) {
        long offset = FIRST_BYTE + start;
        return IS_MODERN ? NEW.getLong(bytes, offset) : OLD.getLong(bytes, offset);
    }

    static Object objectAt(Object owner, long offset) {
        if (HAS_REFERENCES) {
            return NEW.getReference(owner, offset);
        }
        return IS_MODERN ? NEW.getObject(owner, offset) : OLD.getObject(owner, offset);
    }
}
