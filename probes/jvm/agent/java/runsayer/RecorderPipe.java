package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;

/** Asks the recorder about classes, over a pair of named pipes: Java 8 has no local sockets. */
final class RecorderPipe {
    private static final int PING = 0;
    private static final int PACKAGE = 1;
    private static final int CLASS = 2;
    private static final long TIMEOUT_NANOS = 10_000_000_000L;

    /** This JVM's, once it is open. */
    static RecorderPipe own;

    final String process;
    private final DataOutputStream questions;
    private final DataInputStream answers;

    @SuppressWarnings("try")
    private RecorderPipe(String process, File questions, File answers)
            throws IOException, InterruptedException {
        this.process = process;
        // Opening one end of a pipe waits for the other, unless both are held meanwhile.
        try (RandomAccessFile first = new RandomAccessFile(questions, "rw");
                RandomAccessFile second = new RandomAccessFile(answers, "rw")) {
            this.questions =
                    new DataOutputStream(new BufferedOutputStream(new FileOutputStream(questions)));
            this.answers =
                    new DataInputStream(new BufferedInputStream(new FileInputStream(answers)));
            // Until the recorder has opened its end and greeted, the pipe would read as ended.
            for (long start = System.nanoTime(); this.answers.available() == 0; ) {
                waitSince(start);
            }
            this.answers.readByte();
        }
    }

    private static void waitSince(long start) throws IOException, InterruptedException {
        if (System.nanoTime() - start > TIMEOUT_NANOS) {
            throw new IOException("nobody answers");
        }
        Thread.sleep(1);
    }

    static void open(String folder) throws IOException, InterruptedException {
        String process = new File("/proc/self").getCanonicalFile().getName();
        String name = process + "-" + System.nanoTime();
        File doorbell = new File(folder, "doorbell");
        File answers = new File(folder, name + ".answers");
        try (RandomAccessFile bell = new RandomAccessFile(doorbell, "rw")) {
            bell.write((name + "\n").getBytes(UTF_8));
        }
        for (long start = System.nanoTime(); !answers.exists(); ) {
            waitSince(start);
        }
        own = new RecorderPipe(process, new File(folder, name + ".questions"), answers);
    }

    synchronized boolean isAnswered() {
        try {
            questions.write(PING);
            questions.flush();
            return true;
        } catch (IOException brokenPipe) {
            return false;
        }
    }

    /** Whether any class of the package, from this file or folder, may be changed. */
    synchronized boolean wants(String location, String packageName) throws IOException {
        ask(PACKAGE, location, packageName.getBytes(UTF_8));
        return answers.readBoolean();
    }

    /** The class with probes, and then its sites. Either may be empty. */
    synchronized byte[][] rewrite(String location, byte[] bytes) throws IOException {
        ask(CLASS, location, bytes);
        return new byte[][] {readSized(answers), readSized(answers)};
    }

    private void ask(int kind, String location, byte[] subject) throws IOException {
        questions.write(kind);
        for (byte[] part : new byte[][] {location.getBytes(UTF_8), subject}) {
            questions.writeInt(part.length);
            questions.write(part);
        }
        questions.flush();
    }

    static byte[] readSized(DataInputStream in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }
}
