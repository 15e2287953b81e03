package jupiter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.net.URI;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import shop.Cart;

abstract class Contract {
    abstract int qty();

    @Test
    void inherited() {
        Cart.total(qty());
    }

    @Nested
    class Totals {
        @Test
        void linear() {
            assertEquals(2 * qty(), Cart.total(qty()));
        }
    }
}

class FewTest extends Contract {
    int qty() {
        return 1;
    }
}

class ManyTest extends Contract {
    int qty() {
        return 11;
    }
}

@DisplayName("All names")
class NamesTest {
    @Test
    void over() {
        Cart.total(1);
    }

    @Test
    void over(TestInfo info) {
        Cart.total(2);
    }

    @Test
    @DisplayName("bulk is dear")
    void bulk() {
        Cart.total(3);
    }

    /** A helper is no overload of a test. */
    void bulk(int qty) {}

    @ParameterizedTest
    @ValueSource(ints = {4, 5})
    void each(int qty) {
        Cart.total(qty);
    }

    @RepeatedTest(2)
    void again(RepetitionInfo info) {
        Cart.total(info.getCurrentRepetition());
    }

    @TestFactory
    Stream<DynamicNode> made() {
        return Stream.of(
                dynamicContainer("box", Stream.of(dynamicTest("same", () -> Cart.total(6)))),
                dynamicTest("same", URI.create("classpath:/a.txt"), () -> Cart.total(7)),
                dynamicTest("same", URI.create("classpath:/b.txt"), () -> Cart.total(8)));
    }

    @Nested
    @DisplayName("when empty")
    class Inner {
        @Test
        void small() {
            Cart.total(0);
        }
    }
}
