package algebra;

/** Its methods can be called only through a subclass. */
public abstract class Matrix {
    public abstract double[][] toArray();

    public Matrix times(double factor) { // takes: matrix, number
        double[][] cells = toArray();
        for (double[] row : cells) {
            for (int j = 0; j < row.length; j++) {
                row[j] *= factor;
            }
        }
        return new DenseMatrix(cells);
    }

    public Matrix plus(Matrix other) { // takes: matrix, matrix
        double[][] cells = toArray();
        double[][] added = other.toArray();
        for (int i = 0; i < cells.length; i++) {
            for (int j = 0; j < cells[i].length; j++) {
                cells[i][j] += added[i][j];
            }
        }
        return new DenseMatrix(cells);
    }
}
