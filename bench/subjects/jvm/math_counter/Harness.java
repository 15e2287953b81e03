import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.apache.commons.math.util.MultidimensionalCounter;

/** Converts between flat and multidimensional indexes, for the shape on the first line. */
public final class Harness {
    private Harness() {}

    public static void main(String[] args) throws IOException {
        List<String> lines = Files.readAllLines(Paths.get(args[0]));
        MultidimensionalCounter counter = new MultidimensionalCounter(numbers(lines.get(0)));
        for (String line : lines.subList(1, lines.size())) {
            try {
                System.out.println(answer(counter, line.split(" ")[0], numbers(line)));
            } catch (IllegalArgumentException refusal) {
                System.out.println(refusal.getClass().getSimpleName());
            }
        }
    }

    private static Object answer(MultidimensionalCounter counter, String query, int[] numbers) {
        switch (query) {
            case "flatten":
                return counter.getCount(numbers);
            case "unflatten":
                return Arrays.toString(counter.getCounts(numbers[0]));
            default:
                return walk(counter.iterator(), numbers[0]);
        }
    }

    private static String walk(MultidimensionalCounter.Iterator iterator, int steps) {
        StringJoiner visited = new StringJoiner(" ");
        for (int step = 0; step < steps; step++) {
            iterator.next();
            visited.add(Arrays.toString(iterator.getCounts()));
        }
        return visited.toString();
    }

    private static int[] numbers(String line) {
        return Arrays.stream(line.split(" ")).skip(1).mapToInt(Integer::parseInt).toArray();
    }
}
