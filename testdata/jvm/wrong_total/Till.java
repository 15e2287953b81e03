public class Till {
    static class Bulk {
        static int total(int qty) {
            return qty * 250;
        }
    }

    public static void main(String[] arguments) {
        int qty = new java.util.Scanner(System.in).nextInt();
        System.out.println(qty > 100 ? Bulk.total(qty) : qty * 3);
    }
}
