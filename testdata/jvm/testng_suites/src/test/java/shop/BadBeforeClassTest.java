package shop;

import org.testng.annotations.*;

public class BadBeforeClassTest {
    @BeforeClass
    public void fixture() {
        Cart.total(-1);
    }

    @Test
    public void a() {}
}
