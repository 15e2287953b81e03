public class Main {
    public static void main(String[] arguments) {
        System.out.println(Prices.amount(new java.util.Scanner(System.in).nextInt()));
    }
}
