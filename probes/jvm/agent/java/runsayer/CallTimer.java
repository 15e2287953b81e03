package java.runsayer;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Stops a search's call when it has had its time, and allows for a busy machine. */
final class CallTimer extends Thread {
    private static final long TICK_MILLIS = 20;

    /** Beyond its limit, a call may wait so long for the processor or for anything else. */
    private static final long WAITING_NANOS = 1_500_000_000L;

    /** One that has had less of the processor than one part in so many is only skipped. */
    private static final int LEAST_SHARE = 16;

    /** One that goes on for so long after it was told to stop is stuck in a library. */
    private static final long STOPPING_NANOS = 1_000_000_000L;

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final Thread caller = Thread.currentThread();
    private final long limit;
    private boolean isInACall;
    private boolean hasUsedItsTime;
    private long start;
    private long usedAtStart;
    private long stoppedAt;

    CallTimer(long limitNanos) {
        limit = limitNanos;
        setDaemon(true);
    }

    synchronized void begin() {
        isInACall = true;
        hasUsedItsTime = false;
        start = System.nanoTime();
        usedAtStart = THREADS.getCurrentThreadCpuTime();
    }

    /** Null if the call was left alone. Otherwise its ending. */
    synchronized String end() {
        boolean wasStopped = SearchedCall.overdue != null;
        isInACall = false;
        SearchedCall.overdue = null;
        Thread.interrupted();
        return !wasStopped ? null : hasUsedItsTime ? "endless" : "skipped";
    }

    @Override
    public void run() {
        try {
            while (true) {
                Thread.sleep(TICK_MILLIS);
                look();
            }
        } catch (InterruptedException batchIsOver) {
            // The JVM is kept alive only if no thread is left.
        }
    }

    @SuppressWarnings("deprecation")
    private synchronized void look() {
        long now = System.nanoTime();
        if (SearchedCall.overdue != null) {
            if (now - stoppedAt > STOPPING_NANOS) {
                Runtime.getRuntime().halt(1);
            }
        } else if (isInACall && now - start > limit) {
            long used = THREADS.getThreadCpuTime(caller.getId()) - usedAtStart;
            if (used > limit || now - start > limit + WAITING_NANOS) {
                hasUsedItsTime = used > limit / LEAST_SHARE;
                stoppedAt = now;
                SearchedCall.overdue = caller;
                caller.interrupt();
            }
        }
    }
}
