import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.Arrays;
import java.util.TreeSet;

public class Reflection implements Serializable {
    interface Greeter {
        default String greet() {
            return "hello";
        }
    }

    private int count;

    static void describe(Class<?> type) {
        TreeSet<String> members = new TreeSet<>();
        Arrays.stream(type.getDeclaredFields()).forEach(it -> members.add(it.toString()));
        Arrays.stream(type.getDeclaredMethods()).forEach(it -> members.add(it.toString()));
        System.out.println(members + " " + Arrays.toString(type.getInterfaces()));
    }

    public static void main(String[] arguments) {
        System.out.println(new Greeter() {}.greet() + new Reflection().count);
        describe(Reflection.class);
        describe(Greeter.class);
        System.out.println(ObjectStreamClass.lookup(Reflection.class).getSerialVersionUID());
        System.out.println("done");
    }
}
