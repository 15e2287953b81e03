import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.annotation.*;

public class Weaving {
    @Aspect
    public static class EveryCall {
        @Before("call(* *(..)) && (within(Cart) || withincode(* Weaving.main(..)))")
        public void show(JoinPoint.StaticPart call) {
            System.out.println(call);
        }
    }

    public static void main(String[] arguments) {
        System.out.println(new Cart().total(1));
    }
}
