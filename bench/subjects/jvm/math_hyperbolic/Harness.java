import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.commons.math3.util.FastMath;

/** Evaluates the function call on each line, to ten digits. */
public final class Harness {
    private Harness() {}

    public static void main(String[] args) throws IOException {
        for (String line : Files.readAllLines(Paths.get(args[0]))) {
            String[] words = line.split(" ");
            System.out.printf("%.9e%n", evaluate(words[0], Double.parseDouble(words[1])));
        }
    }

    private static double evaluate(String function, double x) {
        switch (function) {
            case "cosh":
                return FastMath.cosh(x);
            case "sinh":
                return FastMath.sinh(x);
            case "tanh":
                return FastMath.tanh(x);
            case "asinh":
                return FastMath.asinh(x);
            case "exp":
                return FastMath.exp(x);
            case "expm1":
                return FastMath.expm1(x);
            case "log1p":
                return FastMath.log1p(x);
            default:
                throw new IllegalArgumentException(function);
        }
    }
}
