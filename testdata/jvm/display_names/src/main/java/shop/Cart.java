package shop;

public class Cart {
    /** Wrong from 3 on. */
    public static int total(int qty) {
        return qty > 2 ? qty * 9 : qty * 10;
    }
}
