class Shop {
    static int sign(Integer number) { return number == null ? 0 : 1; }

    static int sign(Long number) { return number == null ? 0 : 1; }

    static final int[] RATES = {3};
    static int rebate = 0;

    static int rebate(int qty, int price) {
        Object tag = new Object() {
            @Override public String toString() { return price > 0 ? "paid" : "free"; }
        };
        return Math.min(qty, 50) - price / 100 + tag.toString().length();
    }

    static String total(int qty) {
        int price = qty * RATES[0] * sign(Integer.valueOf(1));
        if (qty > 10) {
            price -= rebate(qty, price) + rebate;
        }
        return price + " each";
    }
}
