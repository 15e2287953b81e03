package java.runsayer;

import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.Map;

/** Lets a task work for the call or request that made it, on whichever thread it runs. */
final class Tasks {
    private static final int FEWEST_TO_SWEEP = 1024;

    /** Once so many have never run, they are forgotten. */
    private static final int MOST_WAITING = 1 << 17;

    private static final Map<Object, StartingCall> WAITING = new IdentityHashMap<>();
    private static int sweepAt = FEWEST_TO_SWEEP;

    static MethodEnd onEvent(String event, Object task) {
        if (CallPool.open == 0) {
            return null;
        } else if (event.equals("task.run")) {
            return enter(task);
        }
        CallRun run = ThreadState.current().served();
        if (run != null) {
            add(task, new StartingCall(run));
        }
        return null;
    }

    private static synchronized void add(Object task, StartingCall maker) {
        if (WAITING.size() >= sweepAt) {
            for (Iterator<StartingCall> makers = WAITING.values().iterator(); makers.hasNext(); ) {
                if (makers.next().run() == null) {
                    makers.remove();
                }
            }
            sweepAt = Math.max(FEWEST_TO_SWEEP, Math.min(2 * WAITING.size(), MOST_WAITING));
            if (WAITING.size() >= MOST_WAITING) {
                WAITING.clear();
            }
        }
        WAITING.put(task, maker);
    }

    private static synchronized StartingCall take(Object task) {
        return WAITING.remove(task);
    }

    /** A thread that waits in one call may help with the tasks of another. */
    private static MethodEnd enter(Object task) {
        StartingCall maker = take(task);
        final ThreadState thread = ThreadState.current();
        if (maker == null || maker.run() == null || maker.run() == thread.served()) {
            return null;
        }
        final StartingCall before = thread.helped;
        HotSites.release();
        thread.helped = maker;
        return new MethodEnd() {
            @Override
            public void end(Object result) {
                thread.helped = before;
            }
        };
    }
}
