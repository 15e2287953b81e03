import org.mockito.Mockito;

public class Mocking {
    public static void main(String[] arguments) {
        Cart real = new Cart();
        System.out.println(real.total(1));
        Cart mock = Mockito.mock(Cart.class);
        Mockito.when(mock.total(2)).thenReturn(7);
        System.out.println(mock.total(2) + " " + real.total(3));
        Mockito.clearAllCaches();
        System.out.println(real.total(4));
    }
}
