package java.runsayer;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.runsayer.Wire.Header;
import java.runsayer.Wire.TallyLayout;

/** Memory that is shared with the recorder, laid out as {@code crates/wire} says. */
final class Segment {
    /** The address of the one that hot sites count into. */
    static long firstStart;

    /** The ring must keep room for the longest record besides. */
    private static final int MOST_HELD_BYTES = Wire.RING_BYTES / 2;

    private final File file;

    /** Kept so that the memory stays mapped. */
    private final ByteBuffer mapped;

    final long start;
    private final byte[] lengthBytes = new byte[4];
    private long written;

    /** Where calls become runs, the records after this are held back until their call is kept. */
    private long published;

    Segment() throws IOException {
        File folder = new File(System.getenv(Wire.FOLDER_VARIABLE));
        String time = System.currentTimeMillis() + "000000-" + System.nanoTime();
        String name = time + "-" + RecorderPipe.own.process;
        File draft = new File(folder, name);
        // An interrupt that the program has yet to see would close the channel.
        boolean wasInterrupted = Thread.interrupted();
        try (RandomAccessFile opened = new RandomAccessFile(draft, "rw")) {
            opened.setLength(Wire.SEGMENT_BYTES);
            mapped = opened.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, opened.length());
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
        start = (Long) FieldReader.named(Buffer.class, "address").of(mapped);
        String test = System.getenv(Wire.TEST_VARIABLE);
        Memory.putLong(start + Header.TEST, test == null ? 0 : Long.parseUnsignedLong(test));
        Memory.putLong(start + Header.MAGIC, Wire.MAGIC);
        file = new File(folder, name + Wire.SEGMENT_SUFFIX);
        Files.move(draft.toPath(), file.toPath());
    }

    /** Starts again, for a run that is read from another folder. */
    void reopenIn(File folder) throws IOException {
        written = published = 0;
        Memory.putLong(start + Header.HELD, 0);
        Memory.putLong(start + Header.WRITTEN, 0);
        Memory.putLong(start + Header.READ, 0);
        Memory.putInt(start + Header.OVERFLOWED, 0);
        Memory.putInt(start + Header.CLOSED, 0);
        Files.createLink(new File(folder, file.getName()).toPath(), file.toPath());
    }

    long tally(int number) {
        return start + Wire.TALLIES_OFFSET + (long) number * TallyLayout.BYTES;
    }

    void setTallyCount(int count) {
        Memory.orderWrites();
        Memory.putInt(start + Header.TALLIES, count);
    }

    void noteOverflow() {
        Memory.putInt(start + Header.OVERFLOWED, 1);
    }

    /** Waits while the ring is full. False once nobody reads it any more. */
    boolean write(Encoder record) {
        long end = written + lengthBytes.length + record.length;
        if (!awaitRead(end - Wire.RING_BYTES)) {
            return false;
        }
        for (int i = 0; i < lengthBytes.length; i++) {
            lengthBytes[i] = (byte) (record.length >>> 8 * i);
        }
        copy(lengthBytes, lengthBytes.length, written);
        copy(record.array, record.length, written + lengthBytes.length);
        written = end;
        if (Settings.SPLITS_CALLS && end - published <= MOST_HELD_BYTES) {
            Memory.orderWrites();
            Memory.putLong(start + Header.HELD, end);
        } else {
            publish();
        }
        return true;
    }

    void publish() {
        Memory.orderWrites();
        Memory.putLong(start + Header.WRITTEN, written);
        published = written;
    }

    boolean isHeld(long position) {
        return position >= published;
    }

    /** Drops the records from this position on, as far as they are held. */
    void takeBack(long position) {
        written = Math.max(position, published);
        Memory.putLong(start + Header.HELD, written);
        Memory.orderWrites();
    }

    long written() {
        return written;
    }

    /** False if the recorder will never have read so far. */
    boolean awaitRead(long position) {
        while (Memory.getLong(start + Header.READ) < position) {
            if (Memory.getInt(start + Header.CLOSED) != 0 || !RecorderPipe.own.isAnswered()) {
                return false;
            }
            pause(1);
        }
        return true;
    }

    /** Parking would use up a permit of the program's, so this sleeps. */
    static void pause(int milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException meantForTheProgram) {
            Thread.currentThread().interrupt();
        }
    }

    private void copy(byte[] bytes, int length, long position) {
        int at = (int) (position % Wire.RING_BYTES);
        int beforeWrap = Math.min(length, Wire.RING_BYTES - at);
        Memory.copy(bytes, 0, start + Wire.RING_OFFSET + at, beforeWrap);
        Memory.copy(bytes, beforeWrap, start + Wire.RING_OFFSET, length - beforeWrap);
    }
}
