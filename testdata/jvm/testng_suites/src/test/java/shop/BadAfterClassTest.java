package shop;

import org.testng.annotations.*;

public class BadAfterClassTest {
    @AfterClass
    public void fixture() {
        Cart.total(-3);
    }

    @Test
    public void a() {}
}
