package jupiter;

import java.util.stream.IntStream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import shop.Cart;

@TestMethodOrder(MethodOrderer.MethodName.class)
class FixturesTest {
    private final int field = Cart.total(2);

    @BeforeAll
    static void first() {
        Cart.total(1);
    }

    @AfterAll
    static void last() {
        Cart.total(9);
    }

    @Test
    void a() {
        Cart.total(3);
    }

    @Test
    @Disabled
    void b() {}

    static IntStream quantities() {
        return IntStream.of(Cart.total(4), 10);
    }

    @ParameterizedTest
    @MethodSource("quantities")
    void c(int qty) {
        Cart.total(qty);
    }

    @Nested
    class Inner {
        @Test
        void d() {
            Cart.total(5);
        }
    }
}

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OneInstanceTest {
    OneInstanceTest() {
        Cart.total(6);
    }

    @Test
    void a() {}

    @Test
    void b() {}
}

class StaticFieldTest {
    static final int TOTAL = Cart.total(7);

    @Test
    void a() {}

    @Test
    void b() {}
}

class BadBeforeAllTest {
    @BeforeAll
    static void first() {
        Cart.total(-1);
    }

    @Test
    void a() {}

    @Test
    void b() {}
}

class BadAfterAllTest {
    @AfterAll
    static void last() {
        Cart.total(-2);
    }

    @Test
    void a() {}
}

class BadConstructorTest {
    BadConstructorTest() {
        Cart.total(-3);
    }

    @Test
    void a() {}
}

class BadInitialiserTest {
    static final int TOTAL = Cart.total(-4);

    @Test
    void a() {}
}

class BadArgumentsTest {
    static IntStream quantities() {
        return IntStream.of(Cart.total(-5));
    }

    @ParameterizedTest
    @MethodSource("quantities")
    void a(int qty) {}
}

@Disabled
class DisabledTest {
    @Test
    void a() {}
}

class AssumingTest {
    @BeforeAll
    static void first() {
        Assumptions.assumeTrue(false);
    }

    @Test
    void a() {}
}
