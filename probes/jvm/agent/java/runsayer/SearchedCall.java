package java.runsayer;

/** What the project's code tells a search's driver, once {@code searching.rs} has rewritten it. */
public final class SearchedCall {
    /** The thread whose call has had its time, or null. */
    static volatile Thread overdue;

    /** The latest that the project's own code made in order to throw it. */
    static Throwable chosen;

    static boolean readsClock;
    static boolean usesChance;

    /** Newer JVMs cannot stop a thread, so it is made to stop itself. */
    static final class OutOfTime extends Error {
        private static final long serialVersionUID = 1;

        OutOfTime() {
            super(null, null, false, false);
        }
    }

    private SearchedCall() {}

    /** At the start of each method, and at each turn of a loop. */
    public static void checkTime() {
        // A static initialiser is paused, and would leave its class broken.
        if (overdue == Thread.currentThread() && ThreadState.current().pauses == 0) {
            throw new OutOfTime();
        }
    }

    public static void throwing(Throwable exception) {
        chosen = exception;
    }

    public static void readingClock() {
        readsClock = true;
    }

    public static void drawing() {
        usesChance = true;
    }
}
