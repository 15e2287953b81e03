package shop;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.Collections;
import org.junit.Test;

public class CartTest {
    @Test
    public void totals() {
        assertEquals(20, new Cart(Cart.Tier.PLAIN).add("tea").add("jam", 3).total());
    }

    @Test
    public void labels() {
        assertEquals("tea,jam", Labels.join(Arrays.asList("tea", "jam"), ','));
        assertEquals(1.0, Labels.share(Collections.singletonMap("tea", 2), "tea"), 0);
    }
}
