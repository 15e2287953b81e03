package jdk.internal.misc;

import java.lang.reflect.Field;

/** Only to compile against: Java 9 and later have the real one. */
public class Unsafe {
    public static native Unsafe getUnsafe();

    public native Object getReference(Object base, long offset);

    public native byte getByte(Object base, long offset);

    public native short getShort(Object base, long offset);

    public native int getInt(Object base, long offset);

    public native long getLong(Object base, long offset);

    public native double getDouble(Object base, long offset);

    public native Object getObject(Object base, long offset);

    public native void putInt(Object base, long offset, int value);

    public native void putLong(Object base, long offset, long value);

    public native void putDouble(Object base, long offset, double value);

    public native long objectFieldOffset(Field field);

    public native void copyMemory(Object from, long start, Object to, long address, long length);

    public native long allocateMemory(long bytes);

    public native void storeFence();
}
