public class Main {
    public static void main(String[] arguments) {
        System.out.println(shop.Cart.total(3));
    }
}
