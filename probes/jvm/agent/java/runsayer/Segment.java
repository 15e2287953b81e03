package java.runsayer;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Memory that is shared with the recorder, laid out as its {@code wire/format.rs} says. */
final class Segment {
    static final int MAX_TALLIES = 1 << 18;

    private static final long MAGIC = 0x31307961736e7572L;
    private static final int TEST = 8;
    private static final int WRITTEN = 16;
    private static final int READ = 24;
    private static final int TALLY_COUNT = 32;
    private static final int OVERFLOWED = 36;
    private static final int CLOSED = 40;
    private static final int TALLIES = 64;
    private static final int RING = TALLIES + MAX_TALLIES * Tally.BYTES;
    private static final int RING_BYTES = 1 << 20;
    private static final int BYTES = RING + RING_BYTES;

    private final Link link;
    private final File file;

    /** Kept so that the memory stays mapped. */
    private final ByteBuffer mapped;

    final long start;
    private final byte[] lengthBytes = new byte[4];
    private long written;

    Segment(Link link) throws IOException {
        this.link = link;
        File folder = new File(System.getenv("RUNSAYER_SEGMENTS"));
        String name =
                System.currentTimeMillis() + "000000-" + System.nanoTime() + "-" + link.process;
        File draft = new File(folder, name);
        // An interrupt that the program has yet to see would close the channel.
        boolean wasInterrupted = Thread.interrupted();
        try (RandomAccessFile opened = new RandomAccessFile(draft, "rw")) {
            opened.setLength(BYTES);
            mapped = opened.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, opened.length());
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
        start = (Long) Field.named(Buffer.class, "address").of(mapped);
        String test = System.getenv(Agent.TEST_VARIABLE);
        Memory.putLong(start + TEST, test == null ? 0 : Long.parseUnsignedLong(test));
        Memory.putLong(start, MAGIC);
        file = new File(folder, name + ".segment");
        Files.move(draft.toPath(), file.toPath());
    }

    /** Starts again, for a run that is read from another folder. */
    void reopenIn(File folder) throws IOException {
        written = 0;
        Memory.putLong(start + WRITTEN, 0);
        Memory.putLong(start + READ, 0);
        Memory.putInt(start + OVERFLOWED, 0);
        Memory.putInt(start + CLOSED, 0);
        Files.createLink(new File(folder, file.getName()).toPath(), file.toPath());
    }

    long tally(int number) {
        return start + TALLIES + (long) number * Tally.BYTES;
    }

    void setTallyCount(int count) {
        Memory.orderWrites();
        Memory.putInt(start + TALLY_COUNT, count);
    }

    void noteOverflow() {
        Memory.putInt(start + OVERFLOWED, 1);
    }

    /** Waits while the ring is full. False once nobody reads it any more. */
    boolean write(Bytes record) {
        long end = written + lengthBytes.length + record.length;
        if (!awaitRead(end - RING_BYTES)) {
            return false;
        }
        for (int i = 0; i < lengthBytes.length; i++) {
            lengthBytes[i] = (byte) (record.length >>> 8 * i);
        }
        copy(lengthBytes, lengthBytes.length, written);
        copy(record.array, record.length, written + lengthBytes.length);
        Memory.orderWrites();
        Memory.putLong(start + WRITTEN, end);
        written = end;
        return true;
    }

    long written() {
        return written;
    }

    /** False if the recorder will never have read so far. */
    boolean awaitRead(long position) {
        while (Memory.getLong(start + READ) < position) {
            if (Memory.getInt(start + CLOSED) != 0 || !link.isAnswered()) {
                return false;
            }
            pause();
        }
        return true;
    }

    /** Parking would use up a permit of the program's, so this sleeps. */
    private static void pause() {
        try {
            Thread.sleep(1);
        } catch (InterruptedException meantForTheProgram) {
            Thread.currentThread().interrupt();
        }
    }

    private void copy(byte[] bytes, int length, long position) {
        int at = (int) (position % RING_BYTES);
        int beforeWrap = Math.min(length, RING_BYTES - at);
        Memory.copy(bytes, 0, start + RING + at, beforeWrap);
        Memory.copy(bytes, beforeWrap, start + RING, length - beforeWrap);
    }
}
