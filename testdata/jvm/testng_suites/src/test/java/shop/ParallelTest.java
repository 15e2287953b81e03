package shop;

import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.testng.annotations.Test;

/** Passes only if both tests run at once. */
public class ParallelTest {
    private static final CyclicBarrier BOTH = new CyclicBarrier(2);

    private static void buy(int qty) throws Exception {
        for (int half = 0; half < 2; half++) {
            for (int i = 0; i < 10_000; i++) {
                Cart.total(qty);
            }
            BOTH.await(30, TimeUnit.SECONDS);
        }
    }

    @Test
    public void first() throws Exception {
        buy(1);
    }

    @Test
    public void second() throws Exception {
        buy(2);
    }
}
