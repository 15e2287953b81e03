import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.suite.api.*;

@ParameterizedClass
@ValueSource(ints = {1, 2})
class RowsTest {
    @Parameter int qty;

    @BeforeParameterizedClassInvocation
    static void beforeRow(int qty) {
        Cart.total(10 * qty);
    }

    @Test
    void a() {
        Cart.total(qty);
    }
}

class PlainTest {
    @Test
    void a() {}
}

@Suite
@SelectClasses(PlainTest.class)
class FirstSuite {
    @BeforeSuite
    static void before() {
        Cart.total(3);
    }
}

@Suite
@SelectClasses(PlainTest.class)
class SecondSuite {}
