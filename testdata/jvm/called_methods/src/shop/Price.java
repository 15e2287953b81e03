package shop;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.*;
import java.util.function.IntSupplier;

public class Price {
    public enum Tier { PLAIN, GOLD }

    public record Line(String name, int qty) {}

    public static class Basket {
        private List<Line> lines;

        public void setLines(List<Line> lines) {
            this.lines = lines;
        }
    }

    private static int calls;

    public static int total(int qty, int unitPrice) {
        if (qty < 0) {
            throw new IllegalArgumentException("negative: " + qty);
        }
        return qty > 10 ? qty * (unitPrice - 1) : qty * unitPrice + calls++;
    }

    public static int rightTotal(int unitPrice, int qty) {
        return qty == 10 ? qty * (unitPrice - 1) : total(qty, unitPrice);
    }

    public List<Object> echo(String code, char grade, boolean member, Tier tier, BigDecimal amount,
            LocalDate day, Long limit, double[] rates, Map<Integer, Set<String>> tags, Basket basket) {
        return Arrays.asList(code, grade, member, tier, amount, day, limit, rates, tags, basket);
    }

    public static String kind(int x) {
        return "int";
    }

    public static String kind(double x) {
        return "double";
    }

    public static String kind(String x) {
        return "text";
    }

    public static String kind(int x, int y) {
        return "two";
    }

    public static void sort(int[] values) {
        Arrays.sort(values);
    }

    public static IntSupplier later(int x) {
        return () -> x;
    }
}
