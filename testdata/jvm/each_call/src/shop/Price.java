package shop;

import java.util.concurrent.*;
import java.util.stream.IntStream;

public class Price {
    static final int RATE = total(1, 1);
    static CyclicBarrier barrier;
    static ExecutorService pool = Executors.newSingleThreadExecutor();

    public static int total(int qty, int unitPrice) {
        if (qty < 0) {
            throw new IllegalArgumentException("negative: " + qty);
        }
        int total = qty * unitPrice;
        return qty > 10 ? total * 4 / 5 : total;
    }

    public static double total(double weight) {
        return weight * total(1, 2);
    }

    public static long factorial(int n) {
        return n < 2 ? 1 : n * factorial(n - 1);
    }

    static int note(int number) {
        return number;
    }

    /** Each thread is in its call while all the others are in theirs. */
    public static int together(int id) throws Exception {
        barrier.await();
        for (int turn = 0; turn < 5000; turn++) {
            note(id);
        }
        Thread helper = new Thread(() -> System.out.println(note(-id)));
        helper.start();
        helper.join();
        pool.submit(() -> note(id)).get();
        CompletableFuture.supplyAsync(() -> id, pool).thenApplyAsync(Price::note).get();
        IntStream.range(0, 100).parallel().forEach(turn -> note(id));
        new ForkedTwice(id).await();
        barrier.await();
        return id;
    }

    public static int classify(int number) {
        if (number == 54_321) {
            return -1;
        }
        return note(number) % 7;
    }

    public static void fail(int how) {
        note(how);
        if (how == 1) {
            Runtime.getRuntime().halt(3);
        }
    }

    static final class ForkedTwice extends java.util.concurrent.CountedCompleter<Void> {
        final java.util.concurrent.Semaphore done = new java.util.concurrent.Semaphore(0);
        final int id;
        boolean hasRun;

        ForkedTwice(int id) {
            this.id = id;
        }

        /** Unlike {@code join}, it leaves the work to another thread. */
        void await() throws InterruptedException {
            fork();
            done.acquire();
        }

        @Override
        public void compute() {
            if (hasRun) {
                note(id);
                done.release();
            } else {
                hasRun = true;
                fork();
            }
        }
    }
}
