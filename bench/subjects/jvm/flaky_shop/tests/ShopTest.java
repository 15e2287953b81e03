import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@TestMethodOrder(MethodOrderer.Random.class)
class ShopTest {
    @Test
    void hashOrder() {
        assertFalse(Shop.describe("gift", "express", "insured").startsWith("i"));
    }

    @Test
    void aRandomSeed() {
        assertEquals(3, Shop.draw(3, 10).size());
    }

    @Test
    void theClock() {
        assertTrue(Shop.isValidAfter(1000, 300));
    }

    @Test
    void spendingLeavesSomething() {
        assertTrue(Shop.remaining("ada", 30) > 0);
    }

    @Test
    void sharedState() {
        assertEquals(80, Shop.remaining("ada", 20));
    }

    @Test
    void aThreadRace() throws InterruptedException {
        assertEquals(10, new Shop().serve(2, 5));
    }
}
