package shop;

public class Cart {
    public static int total(int qty) {
        if (qty < 0) {
            throw new IllegalArgumentException("negative");
        }
        return qty * 2;
    }
}
