import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.distribution.MultivariateNormalDistribution;

/** Builds a multivariate normal distribution and answers queries, to eight digits. */
public final class Harness {
    private Harness() {}

    public static void main(String[] args) throws IOException {
        List<String> lines = Files.readAllLines(Paths.get(args[0]));
        double[] means = numbers(lines.get(0));
        double[][] covariances = new double[means.length][];
        Arrays.setAll(covariances, row -> numbers(lines.get(1 + row)));
        try {
            MultivariateNormalDistribution normal =
                    new MultivariateNormalDistribution(means, covariances);
            for (String query : lines.subList(1 + means.length, lines.size())) {
                for (double number : answer(normal, query)) {
                    System.out.printf("%.7e ", number);
                }
                System.out.println();
            }
        } catch (IllegalArgumentException refusal) {
            System.out.println(refusal.getClass().getSimpleName());
        }
    }

    private static double[] answer(MultivariateNormalDistribution normal, String query) {
        switch (query) {
            case "means":
                return normal.getMeans();
            case "deviations":
                return normal.getStandardDeviations();
            case "covariances":
                return normal.getCovariances().getRow(0);
            default:
                return new double[] {normal.density(numbers(query))};
        }
    }

    private static double[] numbers(String line) {
        return Arrays.stream(line.split(" ")).skip(1).mapToDouble(Double::parseDouble).toArray();
    }
}
