package shop;

import static org.testng.Assert.assertEquals;

import org.testng.*;
import org.testng.annotations.*;

public class PlainTest {
    private int turns;
    private int attempts;

    @Test
    public void fails() {
        assertEquals(Cart.total(1), 3);
    }

    @Test(dependsOnMethods = "fails")
    public void depends() {}

    @Test(expectedExceptions = IllegalArgumentException.class)
    public void expects() {
        Cart.total(-1);
    }

    @Test
    public void skips() {
        throw new SkipException("not today");
    }

    @Test(timeOut = 60_000)
    public void inAnotherThread() {
        Cart.total(2);
    }

    @DataProvider
    public Object[][] rows() {
        return new Object[][] {{Cart.total(3), "a"}, {7, "b"}};
    }

    @Test(dataProvider = "rows")
    public void each(int qty, String label) {
        Cart.total(qty);
    }

    @Test(invocationCount = 3)
    public void thrice() {
        Cart.total(++turns);
    }

    public static class Once implements IRetryAnalyzer {
        private int retries;

        @Override
        public boolean retry(ITestResult result) {
            return retries++ == 0;
        }
    }

    @Test(retryAnalyzer = Once.class)
    public void passesLater() {
        assertEquals(Cart.total(++attempts), 4);
    }
}
