public class Cart {
    public int total(int qty) {
        return qty > 10 ? qty * 9 : qty * 10;
    }
}
