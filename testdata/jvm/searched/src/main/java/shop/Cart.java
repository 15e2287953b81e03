package shop;

import java.util.ArrayList;
import java.util.List;

public class Cart {
    public enum Tier { PLAIN, SILVER, GOLD }

    private final List<Line> lines = new ArrayList<>();
    private final Tier tier;

    public Cart(Tier tier) {
        this.tier = tier;
    }

    public Cart add(String name) {
        return add(name, 1);
    }

    public Cart add(String name, long qty) {
        if (qty < 1) {
            throw new IllegalArgumentException("no items");
        }
        lines.add(new Line(name.trim(), qty));
        return this;
    }

    public List<Line> getLines() {
        return new ArrayList<>(lines);
    }

    public long total() {
        long sum = 0;
        for (Line line : lines) {
            sum += price(line.getQty());
        }
        return tier == Tier.GOLD ? sum / 2 : sum;
    }

    private static long price(long qty) {
        return qty >= 100 ? qty * 4 : qty * 5;
    }

    public static class Line {
        private final String name;
        private final long qty;

        Line(String name, long qty) {
            this.name = name;
            this.qty = qty;
        }

        public String getName() {
            return name;
        }

        public long getQty() {
            return qty;
        }
    }
}
