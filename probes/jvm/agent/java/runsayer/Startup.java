package java.runsayer;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;

/** Gets the JVM ready to record. */
final class Startup {
    /** Call it before any class with probes is loaded. */
    static synchronized void prepare() throws IOException {
        if (RecordingPool.first == null) {
            Segment segment = new Segment();
            Segment.firstStart = segment.start;
            loadClasses();
            RecordingPool.start(segment);
            if (Settings.SPLITS_CALLS) {
                CallPool.start(RecordingPool.first);
            }
        }
        if (Settings.SPLITS_CALLS) {
            // The class may keep the stream that it finds.
            CopyingStream.install();
        }
    }

    /**
     * Loads in advance what probes need. Their first use may come when the stack is all but full,
     * and then the JVM would print a complaint, or leave a class unusable for ever.
     */
    private static void loadClasses() {
        Class<?>[] own = {Probes.class, SlowPath.class, Recording.Call.class, Tally.class};
        Object[] values = {
            own,
            ObjectReader.Kind.OBJECT,
            ThreadState.current().pending,
            0.5,
            'c',
            new StringBuilder(),
            new ArrayDeque<>(Collections.singleton(1)),
            new HashSet<>(Collections.singleton(1)),
            new HashMap<>(Collections.singletonMap(1, 1)),
            new StackOverflowError(),
            new Throwable().getStackTrace()
        };
        for (Object value : values) {
            ValueWriter.write(new Encoder(), value, false);
        }
        // A probe waits when the ring is full, and newer JDKs load classes for their first sleep.
        Segment.pause(0);
    }
}
