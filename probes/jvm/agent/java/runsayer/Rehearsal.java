package java.runsayer;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;

/**
 * Loads in advance what probes need. Their first use may come when the stack is all but full, and
 * then the JVM would print a complaint, or leave a class unusable for good.
 */
final class Rehearsal {
    private Rehearsal() {}

    static void run() {
        Class<?>[] own = {Observer.class, Strand.Call.class, Tally.class};
        Object[] values = {
            own,
            Probes.SEGMENT,
            Form.Kind.OBJECT,
            Strand.current().sample,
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
            Values.write(new Bytes(), value, false);
        }
    }
}
