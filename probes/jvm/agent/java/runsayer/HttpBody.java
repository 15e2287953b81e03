package java.runsayer;

import java.nio.ByteBuffer;

/** A copy of the body of a request or a response, as it passes through the server. */
final class HttpBody {
    private static final int MOST_BYTES = 8 << 20;

    private final Encoder bytes = new Encoder();
    private long length;

    /** The server has said that no more will come. */
    volatile boolean hasEnded;

    synchronized void add(byte[] piece, int start, int count) {
        length += count;
        if (!isTooLarge()) {
            bytes.raw(piece, start, start + count);
        }
    }

    /** Takes what a buffer has left, and leaves it as it is. Anything else is ignored. */
    void add(Object buffer) {
        if (buffer instanceof ByteBuffer) {
            ByteBuffer view = ((ByteBuffer) buffer).duplicate();
            byte[] piece = new byte[Math.min(view.remaining(), MOST_BYTES + 1)];
            view.get(piece);
            add(piece, 0, piece.length);
        }
    }

    synchronized long length() {
        return length;
    }

    synchronized boolean isTooLarge() {
        return length > MOST_BYTES;
    }

    synchronized boolean isGzip() {
        return bytes.length > 1 && bytes.array[0] == 0x1f && bytes.array[1] == (byte) 0x8b;
    }

    /** Adds the field to an object, unless the body is empty. */
    synchronized void writeTo(JsonText json, boolean isWhole) {
        if (isTooLarge() || !isWhole) {
            json.key("body").uncomparable(isTooLarge() ? "too large" : "not read to its end");
        } else if (length > 0) {
            json.key("body").bytes(bytes.array, bytes.length);
        }
    }
}
