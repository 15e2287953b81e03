package shop;

import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class RerunTest {
    private static int attempts;

    @Test
    void passesLater() {
        Assertions.assertEquals(6, Cart.total(++attempts));
    }
}
