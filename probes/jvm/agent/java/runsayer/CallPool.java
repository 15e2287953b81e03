package java.runsayer;

import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Gives each open call or request a segment of its own, so that threads share nothing in one. */
final class CallPool {
    /** While so many are open, further calls are left out. */
    private static final int MOST_OPEN = 1000;

    private static final List<CallRun> ALL = new ArrayList<>();
    private static final Deque<CallRun> IDLE = new ArrayDeque<>();

    /** Probes read it without a lock: a thread in a call has itself taken one since that began. */
    static int open;

    private static CallSampler sampler = new CallSampler();
    private static long tokens;
    private static long missed;

    /** Where the recorder reads, in a JVM that is kept alive. */
    private static File folder;

    static synchronized void start(Recording first) {
        ALL.add(new CallRun(first));
        IDLE.addAll(ALL);
    }

    /** Null if the call is left out for lack of room. */
    static synchronized CallRun take() throws IOException {
        if (IDLE.isEmpty()) {
            if (ALL.size() == MOST_OPEN) {
                missed++;
                return null;
            }
            CallRun added = new CallRun(new Recording(new Segment(), true));
            if (folder != null) {
                added.restartIn(folder);
            }
            ALL.add(added);
            IDLE.push(added);
        }
        CallRun run = IDLE.pop();
        run.open(++tokens, sampler, missed);
        missed = 0;
        open++;
        return run;
    }

    static synchronized void giveBack(CallRun run) {
        open--;
        IDLE.push(run);
    }

    /** For the next input. A call that the last one left open is over. */
    static synchronized void restartIn(File next) throws IOException {
        folder = next;
        sampler = new CallSampler();
        open = 0;
        IDLE.clear();
        for (CallRun run : ALL) {
            run.restartIn(next);
            IDLE.add(run);
        }
    }
}
