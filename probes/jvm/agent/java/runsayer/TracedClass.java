package java.runsayer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the recorder has said about one rewritten class. Each of its sites has a slot. */
final class TracedClass {
    static final int BOOL = 1;
    static final int CHAR = 2;
    static final int CONSTRUCTOR = 4;
    static final int HAS_OPERANDS = 8;

    /** No two units share a page of slots. */
    private static final int PAGE_SLOTS = 16;

    private static final Map<String, TracedClass> BY_CLASS = new ConcurrentHashMap<>();
    private static volatile TracedClass[] byPage = new TracedClass[1024];

    final long id;
    final int firstSlot;
    private final byte[] traits;
    private final Function[] functions;

    /** A method with probes. */
    final class Function {
        final long unit = id;
        final String name;
        final int index;
        final int entrySlot;
        final int firstLine;
        final int lastLine;

        Function(DataInputStream in) throws IOException {
            name = new String(RecorderPipe.readSized(in), UTF_8);
            index = in.readInt();
            entrySlot = firstSlot + in.readInt();
            firstLine = in.readInt();
            lastLine = in.readInt();
        }
    }

    private TracedClass(DataInputStream in) throws IOException {
        id = in.readLong();
        firstSlot = in.readInt();
        traits = RecorderPipe.readSized(in);
        functions = new Function[in.readInt()];
        for (int i = 0; i < functions.length; i++) {
            functions[i] = new Function(in);
        }
    }

    static synchronized void register(String className, byte[] description) throws IOException {
        TracedClass unit =
                new TracedClass(new DataInputStream(new ByteArrayInputStream(description)));
        int end = (unit.firstSlot + unit.traits.length + PAGE_SLOTS - 1) / PAGE_SLOTS;
        TracedClass[] pages = end > byPage.length ? Arrays.copyOf(byPage, 2 * end) : byPage;
        Arrays.fill(pages, unit.firstSlot / PAGE_SLOTS, end, unit);
        HotSites.makeRoom(unit.firstSlot, unit.traits.length);
        byPage = pages;
        BY_CLASS.put(className, unit);
    }

    static boolean isTraced(String className) {
        return BY_CLASS.containsKey(className);
    }

    static TracedClass of(int slot) {
        return byPage[slot / PAGE_SLOTS];
    }

    static int traits(int slot) {
        TracedClass unit = of(slot);
        return unit.traits[slot - unit.firstSlot];
    }

    static Function enteredAt(int slot) {
        Function[] functions = of(slot).functions;
        int low = 0;
        for (int high = functions.length - 1; low < high; ) {
            int middle = (low + high) / 2;
            if (functions[middle].entrySlot < slot) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return functions[low];
    }

    /** Null for a method without probes. */
    static Function runningIn(StackTraceElement frame) {
        TracedClass unit = BY_CLASS.get(frame.getClassName());
        if (unit != null) {
            int line = Math.max(frame.getLineNumber(), 0);
            for (Function function : unit.functions) {
                boolean hasLine = function.firstLine <= line && line <= function.lastLine;
                if (hasLine && function.name.equals(frame.getMethodName())) {
                    return function;
                }
            }
        }
        return null;
    }
}
