package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.nio.charset.Charset;
import java.runsayer.Wire.CallStream;
import java.util.Formatter;
import java.util.Locale;

/**
 * Stands in for {@code System.out} or {@code System.err}, and gives a call what its thread prints.
 * Text is passed on as text, since the stream has its own encoding and may override any method.
 */
final class CopyingStream extends PrintStream {
    private final PrintStream target;
    private final int stream;

    private CopyingStream(PrintStream target, int stream) {
        super(target);
        this.target = target;
        this.stream = stream;
    }

    /** A test runner may have set streams of its own since the last time. */
    static void install() {
        try {
            if (System.out != null && !isCopying(System.out, CallStream.STDOUT)) {
                System.setOut(new CopyingStream(System.out, CallStream.STDOUT));
            }
            if (System.err != null && !isCopying(System.err, CallStream.STDERR)) {
                System.setErr(new CopyingStream(System.err, CallStream.STDERR));
            }
        } catch (SecurityException forbidden) {
            // The streams that were installed before the program began may still be in place.
        }
    }

    private static boolean isCopying(PrintStream printer, int stream) {
        return printer instanceof CopyingStream && ((CopyingStream) printer).stream == stream;
    }

    /** Copies unless another stream has, that leads to this one. Says whether it was the first. */
    private boolean begin(Object printed, int from, int to) {
        ThreadState thread = CallPool.open == 0 ? null : ThreadState.current();
        CallRun run = thread == null || thread.pauses > 0 ? null : thread.served();
        if (run == null || thread.isPrinting) {
            return false;
        } else if (printed instanceof String) {
            byte[] bytes = ((String) printed).getBytes(UTF_8);
            run.print(stream, bytes, 0, bytes.length);
        } else if (0 <= from && from <= to && to <= ((byte[]) printed).length) {
            run.print(stream, (byte[]) printed, from, to);
        }
        return thread.isPrinting = true;
    }

    private static void end(boolean isFirst) {
        if (isFirst) {
            ThreadState.current().isPrinting = false;
        }
    }

    @Override
    public void write(int octet) {
        boolean isFirst = begin(new byte[] {(byte) octet}, 0, 1);
        try {
            target.write(octet);
        } finally {
            end(isFirst);
        }
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        boolean isFirst = begin(bytes, start, start + length);
        try {
            target.write(bytes, start, length);
        } finally {
            end(isFirst);
        }
    }

    @Override
    public void print(String text) {
        boolean isFirst = begin(String.valueOf(text), 0, 0);
        try {
            target.print(text);
        } finally {
            end(isFirst);
        }
    }

    @Override
    public void println(String text) {
        boolean isFirst = begin(text + System.lineSeparator(), 0, 0);
        try {
            target.println(text);
        } finally {
            end(isFirst);
        }
    }

    @Override
    public PrintStream format(String format, Object... values) {
        return format(Locale.getDefault(Locale.Category.FORMAT), format, values);
    }

    /** In one piece, so that no other thread's text comes between. */
    @Override
    public PrintStream format(Locale locale, String format, Object... values) {
        StringBuilder text = new StringBuilder();
        try {
            new Formatter(text, locale).format(format, values);
        } finally {
            print(text.toString());
        }
        return this;
    }

    /** From Java 18 on, a writer asks the stream that it is given. */
    public Charset charset() {
        return (Charset) Reflection.get(target, "java.io.PrintStream", "charset");
    }

    @Override
    public boolean checkError() {
        return target.checkError();
    }

    @Override
    public void flush() {
        target.flush();
    }

    @Override
    public void close() {
        target.close();
    }

    @Override
    public void println() {
        println("");
    }

    @Override
    public void print(boolean value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(boolean value) {
        println(String.valueOf(value));
    }

    @Override
    public void print(char value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(char value) {
        println(String.valueOf(value));
    }

    @Override
    public void print(int value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(int value) {
        println(String.valueOf(value));
    }

    @Override
    public void print(long value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(long value) {
        println(String.valueOf(value));
    }

    @Override
    public void print(float value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(float value) {
        println(String.valueOf(value));
    }

    @Override
    public void print(double value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(double value) {
        println(String.valueOf(value));
    }

    @Override
    public void print(char[] value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(char[] value) {
        println(String.valueOf(value));
    }

    @Override
    public void print(Object value) {
        print(String.valueOf(value));
    }

    @Override
    public void println(Object value) {
        println(String.valueOf(value));
    }
}
