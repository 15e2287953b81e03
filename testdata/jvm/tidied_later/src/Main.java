public class Main {
    public static void main(String[] arguments) {
        System.out.println(Shop.total(new java.util.Scanner(System.in).nextInt()));
    }
}
