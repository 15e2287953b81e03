package shop;

public class Main {
    private int price = 3;

    static int total(Main item) {
        return item.price * 2;
    }

    public static void main(String[] arguments) {
        System.out.println(total(new Main()));
    }
}
