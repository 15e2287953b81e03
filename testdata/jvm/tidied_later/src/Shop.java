class Shop {
    static final int[] RATES = {3};

    static int rebate(int qty, int price) {
        return Math.min(qty, 50) - price / 100;
    }

    static String total(int qty) {
        int price = qty * RATES[0];
        if (qty > 10) {
            price -= rebate(qty, price);
        }
        return price + " each";
    }
}
