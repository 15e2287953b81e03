import static org.junit.Assert.*;

import org.hamcrest.CoreMatchers;
import org.junit.Test;

public class FourTest {
    @Test public void equal() { assertEquals(new Box(), new Box()); }
    @Test public void same() { assertSame(new Box(), new Box()); }
    @Test public void absent() { assertNull(new Box()); }
    @Test public void arrays() { assertArrayEquals(new Box[] {new Box()}, new Box[] {new Box()}); }
    @Test public void matches() { assertThat(new Box(), CoreMatchers.is(new Box())); }
    @Test public void older() { junit.framework.Assert.assertEquals(new Box(), new Box()); }
    @Test public void raises() { throw new Box(); }

    @Test
    public void showsItItself() {
        assertThrows(AssertionError.class, this::equal);
        assertEquals("", new Box().toString());
    }
}
