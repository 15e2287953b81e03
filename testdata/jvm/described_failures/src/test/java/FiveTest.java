import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;

class FiveTest {
    @Test void equal() { assertEquals(new Box(), new Box()); }
    @Test void same() { assertSame(new Box(), new Box()); }
    @Test void absent() { assertNull(new Box()); }
    @Test void all() { assertAll(this::equal, this::raises); }
    @Test void quiet() { assertDoesNotThrow(this::raises); }
    @Test void raises() { throw new Box(); }
}
