package shop;

import org.testng.annotations.*;

public class MadeTest {
    private final int qty;

    private MadeTest(int qty) {
        this.qty = qty;
    }

    @Factory
    public static Object[] make() {
        return new Object[] {new MadeTest(1), new MadeTest(2), new MadeTest(3)};
    }

    @Test
    public void a() {
        Cart.total(qty);
    }
}
