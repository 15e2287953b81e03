package shop;

import java.util.ArrayList;
import java.util.List;

public class Cart {
    private final List<Line> lines;
    private final String owner;
    private long sum;

    public Cart(String owner) {
        this(owner, 4);
    }

    public Cart(String owner, int room) {
        this.owner = owner.trim();
        lines = new ArrayList<>(room);
    }

    public void add(Line line) {
        lines.add(line);
        sum += line.qty;
        System.out.printf("added %d%n", line.qty);
        System.err.println(owner);
    }

    public static class Line {
        final int qty;

        public Line(int qty) {
            this.qty = qty;
        }

        @Override
        public String toString() {
            throw new AssertionError("toString ran");
        }

        @Override
        public int hashCode() {
            throw new AssertionError("hashCode ran");
        }
    }

    public static class Shelf extends ArrayList<String> {
        public Shelf(int room) {
            super(room);
        }
    }
}
