package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FiveTest {
    @Test
    void empty() {}

    @Test
    @DisplayName("ten get a discount")
    void fails() {
        assertEquals(18, Cart.total(10));
    }

    @Test
    @Disabled
    void disabled() {}

    @Test
    void gives_up() {
        Assumptions.assumeTrue(false);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void doubles(int qty) {
        assertEquals(2 * qty, Cart.total(qty));
    }

    @TestFactory
    Stream<DynamicTest> dynamic() {
        return Stream.of(DynamicTest.dynamicTest("seven", () -> assertEquals(14, Cart.total(7))));
    }
}
