package shop;

import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicLong;

public class Values {
    enum Tier {
        GOLD {},
        PLAIN
    }

    static class Node {
        final String name;
        Node next = this;

        Node(String name) {
            this.name = name;
        }
    }

    static class Endless extends AbstractList<Integer> {
        @Override
        public Integer get(int index) {
            throw new AssertionError("get ran");
        }

        @Override
        public int size() {
            throw new AssertionError("size ran");
        }
    }

    char letter = 'é';
    float small = 0.1f;
    double[] floats = {1, 1e7, 1e-7, 1e21, Double.NaN};
    BigDecimal price = new BigDecimal("1.50");
    BigInteger big = BigInteger.ONE.shiftLeft(70);
    byte[] bytes = {0, -1};
    char[] letters = {'a', 'b'};
    LocalDate day = LocalDate.of(2024, 1, 31);
    Instant moment = Instant.ofEpochSecond(60);
    ZonedDateTime zoned = moment.atZone(ZoneId.of("Europe/Paris"));
    Duration wait = Duration.ofMillis(-1500);
    Tier tier = Tier.GOLD;
    Optional<Long> limit = Optional.of(3L);
    AtomicLong count = new AtomicLong(2);
    UUID id = new UUID(0, 1);
    StringBuilder text = new StringBuilder("a\"\n\uD83D\uDE00");
    StringReader reader = new StringReader("rest");
    Set<Integer> numbers = new HashSet<>(Arrays.asList(10, 9, 100));
    Set<Node> nodes = new HashSet<>(Arrays.asList(new Node("b"), new Node("c"), new Node("a")));
    Map<String, Long> byName = Collections.unmodifiableMap(Collections.singletonMap("a/b", 1L));
    Map<Tier, List<Short>> byTier = Collections.singletonMap(Tier.PLAIN, Arrays.asList((short) 1));
    List<String> shelf = new Cart.Shelf(1);
    List<Integer> endless = new Endless();

    public static Object echo(Object value) {
        return value;
    }
}
