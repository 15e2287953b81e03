package shop;

import org.testng.annotations.*;

public class BadBeforeMethodTest {
    @BeforeMethod
    public void fixture() {
        Cart.total(-2);
    }

    @Test
    public void a() {}
}
