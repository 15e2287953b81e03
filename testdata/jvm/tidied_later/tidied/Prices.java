/** What an order costs. */
class Prices {
    static String amount(int pieces) {
        int due = pieces
            * RATES[0];
        if (pieces > 10) due -= discount(pieces, due); // A bulk order.
        return due + " each";
    }

    static int discount(int count, int cost) { return Math.min(count, 50) - cost / 100; }

    static final int[] RATES = {3};
}
