package algebra;

import java.util.Arrays;

/** A matrix class: it is built from an array, and gives one back. */
public final class DenseMatrix extends Matrix {
    private final double[][] cells;

    public DenseMatrix(double[][] cells) {
        this.cells = cells;
    }

    @Override
    public double[][] toArray() { // takes: matrix
        return Arrays.stream(cells).map(double[]::clone).toArray(double[][]::new);
    }

    public DenseMatrix transpose() { // takes: matrix
        double[][] turned = new double[cells[0].length][cells.length];
        for (int i = 0; i < cells.length; i++) {
            for (int j = 0; j < cells[i].length; j++) {
                turned[j][i] = cells[i][j];
            }
        }
        return new DenseMatrix(turned);
    }

    public void shift(double amount) { // takes: matrix, number
        for (double[] row : cells) {
            for (int j = 0; j < row.length; j++) {
                row[j] += amount;
            }
        }
    }
}
