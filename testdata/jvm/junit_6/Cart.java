public class Cart {
    public static int total(int qty) {
        return qty * 2;
    }
}
