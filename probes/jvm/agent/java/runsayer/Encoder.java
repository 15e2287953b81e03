package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing buffer that writes the primitives of the recorder's wire format. */
class Encoder {
    byte[] array = new byte[256];
    int length;

    Encoder clear() {
        length = 0;
        return this;
    }

    final void reserve(int more) {
        if (length + more > array.length) {
            array = Arrays.copyOf(array, 2 * (length + more));
        }
    }

    Encoder tag(int tag) {
        reserve(1);
        array[length++] = (byte) tag;
        return this;
    }

    Encoder varint(long number) {
        reserve(10);
        for (; number >>> 7 != 0; number >>>= 7) {
            array[length++] = (byte) (number | 0x80);
        }
        array[length++] = (byte) number;
        return this;
    }

    Encoder zigzag(long number) {
        return varint(number << 1 ^ number >> 63);
    }

    /** Eight bytes, the lowest first. */
    Encoder fixed(long bits) {
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
            tag((int) (bits >>> shift));
        }
        return this;
    }

    Encoder raw(byte[] bytes, int start, int end) {
        reserve(end - start);
        System.arraycopy(bytes, start, array, length, end - start);
        length += end - start;
        return this;
    }

    Encoder sized(byte[] bytes) {
        return varint(bytes.length).raw(bytes, 0, bytes.length);
    }

    Encoder sized(String text) {
        return sized(text.getBytes(UTF_8));
    }
}
