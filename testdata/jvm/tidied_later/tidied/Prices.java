/** What an order costs. */
class Prices {
    static int sign(Integer number) { return number == null ? 0 : 1; }

    static int sign(Long number) { return number == null ? 0 : 1; }

    static String amount(int pieces) {
        int due = pieces
            * RATES[0] * sign(Integer.valueOf(1));
        if (pieces > 10) due -= discount(pieces, due) + rebate; // A bulk order.
        return due + " each";
    }

    static int discount(int count, int cost) {
        Object mark = new Object() {
            @Override public String toString() { return cost > 0 ? "paid" : "free"; }
        };
        return Math.min(count, 50) - cost / 100 + mark.toString().length();
    }

    static final int[] RATES = {3};
    static int rebate = 0;
}
