package shop;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.*;

class RandomValues {
    private static final String[] PIECES = {"$type", "/", "~", "\"", "\\", "\0", "é", "\uD83D\uDE00"};

    static Object of(Random random, int depth) {
        switch (random.nextInt(depth == 0 ? 6 : 10)) {
            case 0:
                return random.nextLong() >> random.nextInt(64);
            case 1:
                return random.nextInt(1000) * Math.pow(2, random.nextInt(40) - 10);
            case 2:
                return BigDecimal.valueOf(random.nextInt(), random.nextInt(20) - 5);
            case 3:
                return LocalDateTime.ofEpochSecond(random.nextInt(), 1000, ZoneOffset.UTC);
            case 4:
                return random.nextBoolean() ? null : Values.Tier.PLAIN;
            case 5:
                return text(random);
            case 6:
                Object twice = of(random, depth - 1);
                return Arrays.asList(twice, of(random, depth - 1), twice);
            case 7:
                Map<Object, Object> map = new HashMap<>();
                map.put(text(random), of(random, depth - 1));
                map.put(text(random), of(random, depth - 1));
                return map;
            case 8:
                return new HashSet<>(Arrays.asList(of(random, depth - 1), of(random, 0)));
            default:
                return new Values.Node(text(random));
        }
    }

    private static String text(Random random) {
        return PIECES[random.nextInt(PIECES.length)] + PIECES[random.nextInt(PIECES.length)];
    }
}
