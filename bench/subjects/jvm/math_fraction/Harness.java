import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.commons.math3.fraction.Fraction;

/** Works out each line, such as "percent 1/3 + 1/4", from left to right. */
public final class Harness {
    private Harness() {}

    public static void main(String[] args) throws IOException {
        for (String line : Files.readAllLines(Paths.get(args[0]))) {
            String[] words = line.split(" ");
            try {
                Fraction result = parse(words[1]);
                for (int i = 2; i < words.length; i += 2) {
                    result = apply(result, words[i], parse(words[i + 1]));
                }
                System.out.println(show(result, words[0]));
            } catch (ArithmeticException refusal) {
                System.out.println(refusal.getClass().getSimpleName());
            }
        }
    }

    private static Fraction parse(String text) {
        String[] parts = text.split("/");
        return new Fraction(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
    }

    private static Fraction apply(Fraction left, String operator, Fraction right) {
        switch (operator) {
            case "+":
                return left.add(right);
            case "-":
                return left.subtract(right);
            case "*":
                return left.multiply(right);
            default:
                return left.divide(right);
        }
    }

    private static Object show(Fraction fraction, String form) {
        switch (form) {
            case "percent":
                // The releases round the last bit of a double differently.
                return String.format("%.12g%%", fraction.percentageValue());
            case "decimal":
                return fraction.doubleValue();
            case "whole":
                return fraction.intValue();
            default:
                return fraction;
        }
    }
}
