package vintage;

import org.junit.*;
import org.junit.rules.ExternalResource;
import org.junit.runner.RunWith;
import org.junit.runners.*;
import shop.Cart;

@RunWith(Suite.class)
@Suite.SuiteClasses({
    ShapesTest.OwnRunner.class,
    ShapesTest.Fixtures.class,
    ShapesTest.Rows.class,
    ShapesTest.BadBeforeClass.class,
    ShapesTest.BadAfterClass.class,
    ShapesTest.BadConstructor.class,
    ShapesTest.Ignored.class,
    ShapesTest.Assuming.class
})
public class ShapesTest {
    public static class Fixtures {
        @ClassRule
        public static final ExternalResource RULE =
                new ExternalResource() {
                    @Override
                    protected void before() {
                        Cart.total(1);
                    }
                };

        private final int field = Cart.total(3);

        @BeforeClass
        public static void first() {
            Cart.total(2);
        }

        @AfterClass
        public static void last() {
            Cart.total(9);
        }

        @Test
        public void a() {
            Cart.total(4);
        }

        @Test
        public void b() {}
    }

    @SuppressWarnings("deprecation")
    @RunWith(org.junit.internal.runners.JUnit4ClassRunner.class)
    public static class OwnRunner {
        private final int field = Cart.total(8);

        @BeforeClass
        public static void first() {
            Cart.total(7);
        }

        @Test
        public void a() {}

        @Test
        public void b() {}
    }

    @RunWith(Parameterized.class)
    public static class Rows {
        @Parameterized.Parameter public int qty;

        @Parameterized.Parameters(name = "same")
        public static Object[] rows() {
            return new Object[] {5, 6};
        }

        @Test
        public void a() {
            Cart.total(qty);
        }
    }

    public static class BadBeforeClass {
        @BeforeClass
        public static void first() {
            Cart.total(-1);
        }

        @Test
        public void a() {}
    }

    public static class BadAfterClass {
        @AfterClass
        public static void last() {
            Cart.total(-2);
        }

        @Test
        public void a() {}
    }

    public static class BadConstructor {
        private final int field = Cart.total(-3);

        @Test
        public void a() {}
    }

    @Ignore
    public static class Ignored {
        @Test
        public void a() {}
    }

    public static class Assuming {
        @BeforeClass
        public static void first() {
            Assume.assumeTrue(false);
        }

        @Test
        public void a() {}
    }
}
