package shop;

public class ThreeTest extends junit.framework.TestCase {
    public void testPasses() {
        assertEquals(6, Cart.total(3));
    }

    public void testFails() {
        assertEquals(18, Cart.total(10));
    }
}
