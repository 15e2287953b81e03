package shop;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class RowsTest {
    @Parameterized.Parameter public int qty;

    @Parameterized.Parameters(name = "total({0})")
    public static Object[] rows() {
        return new Object[] {1, 3};
    }

    @Test
    public void row() {
        CartTest.check(qty);
    }
}
