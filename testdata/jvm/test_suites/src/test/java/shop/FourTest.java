package shop;

import static org.junit.Assert.assertEquals;

import org.junit.*;

@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class FourTest {
    @BeforeClass
    public static void belongsToEachTest() {
        Cart.total(99);
    }

    @Test
    public void a_fills() {
        assertEquals(1, Cart.remember(1));
    }

    @Test
    public void b_findsItFilled() {
        assertEquals(2, Cart.remember(2));
    }

    @Test
    public void c_empty() {}

    @Test
    public void d_fails() {
        int total = Cart.total(10);
        if (Boolean.getBoolean("halt")) {
            Runtime.getRuntime().halt(1);
        }
        assertEquals(18, total);
    }

    @Test
    @Ignore
    public void e_ignored() {}

    @Test
    public void f_assumes() {
        Assume.assumeTrue(Cart.total(1) == 0);
    }

    @Test(timeout = 60_000)
    public void g_inAnotherThread() {
        assertEquals(8, Cart.total(4));
    }

    @Test
    public void h_throws() {
        Cart.total(-1);
    }
}
