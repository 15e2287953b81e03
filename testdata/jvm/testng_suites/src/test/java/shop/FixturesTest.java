package shop;

import org.testng.annotations.*;

public class FixturesTest {
    private final int field = Cart.total(2);

    @BeforeSuite
    public void beforeSuite() {
        Cart.total(1);
    }

    @BeforeClass
    public void beforeClass() {
        Cart.total(3);
    }

    @BeforeMethod
    public void beforeMethod() {
        Cart.total(4);
    }

    @AfterMethod
    public void afterMethod() {
        Cart.total(6);
    }

    @AfterClass
    public void afterClass() {
        Cart.total(9);
    }

    @Test
    public void a() {
        Cart.total(5);
    }

    @Test
    public void b() {}
}
