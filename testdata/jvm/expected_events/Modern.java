// Needs Java 21
import java.util.List;

public class Modern {
    sealed interface Shape {}

    record Square(int side) implements Shape { //? function <init>: (2) = Modern$Square{side=2}
        Square {
            if (side < 0) {
                throw new IllegalArgumentException();
            }
        }
    }

    record Dot() implements Shape {}

    static int area(Shape shape) { //? function: (Modern$Square{side=2}) = 4, (Modern$Dot{}) = 0; threads: 2
        return switch (shape) {
            case Square(int side) when side > 0 -> side * side; //? local side: 2
            default -> 0;
        };
    }

    public static void main(String[] arguments) throws InterruptedException {
        area(new Square(2));
        Thread.ofVirtual().start(() -> area(new Dot())).join();
        var names = List.of("a", "b"); //? local: ImmutableCollections$List12["a", "b"]
        // An object that has no constructor run yet is put aside in a local here.
        var text = new StringBuilder(switch (names.size()) {
            default -> {
                try {
                    yield names.get(5);
                } catch (RuntimeException none) {
                    yield "none"; //? hits: 1
                }
            }
        });
        System.out.println(text);
    }
}
