package shop;

public class Cart {
    public static int total(int qty) {
        int sum = qty * 2;
        return qty > 10 ? sum - 1 : sum;
    }
}
