package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisplayName("A cart")
class CartTest {
    static void check(int qty) {
        assertEquals(qty * 10, Cart.total(qty));
    }

    @Test
    @DisplayName("has <one> \"item\"")
    void one() {
        check(1);
    }

    @Test
    @DisplayName("one")
    void bulk() {
        check(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void rising(int qty) {
        check(qty);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void falling(int qty) {
        check(4 - qty);
    }

    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"\u0001a", "a\nb"})
    void letters(String text) {
        check(text.length());
    }

    @RepeatedTest(2)
    void twice() {
        check(2);
    }

    @TestFactory
    Stream<DynamicNode> made() {
        return Stream.of(
                dynamicContainer("box", Stream.of(dynamicTest("same", () -> check(1)))),
                dynamicTest("same", () -> check(3)));
    }

    @Nested
    @DisplayName("when full")
    class Full {
        @Nested
        class Heavy {
            @Test
            void ships() {
                check(5);
            }
        }
    }
}
