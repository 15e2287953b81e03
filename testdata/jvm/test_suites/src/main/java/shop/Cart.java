package shop;

public class Cart {
    private static int remembered;

    public static int total(int qty) {
        if (qty < 0) {
            throw new IllegalArgumentException("negative");
        }
        return qty > 10 ? qty * 9 / 5 : qty * 2;
    }

    public static int remember(int item) {
        return ++remembered;
    }
}
