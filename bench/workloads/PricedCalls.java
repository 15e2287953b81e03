/** Prices so many orders, of which so many are distinct. */
public final class PricedCalls {
    private PricedCalls() {}

    static long total(long cents, int quantity) {
        long gross = cents * quantity;
        if (quantity >= 10) {
            gross -= gross / 20;
        }
        return gross + (gross > 5000 ? 0 : 490);
    }

    public static void main(String[] words) {
        int calls = Integer.parseInt(words[0]);
        int distinct = Integer.parseInt(words[1]);
        long revenue = 0;
        for (int call = 0; call < calls; call++) {
            int order = call % distinct;
            revenue += total(100 + order / 16, 1 + order % 16);
        }
        System.out.println(revenue);
    }
}
