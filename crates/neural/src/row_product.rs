//! One row times a matrix, which is each step of an LSTM on a single trace.
//!
//! `gemm` loads and stores the whole sum for every row of the matrix. Here several rows share that.

use pulp::{Arch, Simd, WithSimd};

const ROWS_AT_ONCE: usize = 8;
/// The most cells that a vector has.
const WIDEST: usize = 16;

struct Product<'p> {
    row: &'p [f32],
    matrix: &'p [f32],
    sum: &'p mut [f32],
}

pub fn fits(rows: usize, columns: usize) -> bool {
    rows.is_multiple_of(ROWS_AT_ONCE) && columns.is_multiple_of(WIDEST)
}

/// `matrix` is row by row, and its shape [`fits`].
pub fn add_to(sum: &mut [f32], row: &[f32], matrix: &[f32]) {
    Arch::new().dispatch(Product { row, matrix, sum });
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let ((sum, _), (matrix, _)) = (S::as_mut_simd_f32s(self.sum), S::as_simd_f32s(self.matrix));
        let width = sum.len();
        let factors = self.row.as_chunks::<ROWS_AT_ONCE>().0;
        for (factors, rows) in factors.iter().zip(matrix.chunks_exact(ROWS_AT_ONCE * width)) {
            let rows: [_; ROWS_AT_ONCE] = std::array::from_fn(|at| &rows[at * width..][..width]);
            for (column, sum) in sum.iter_mut().enumerate() {
                let mut total = *sum;
                for (row, &factor) in rows.iter().zip(factors) {
                    total = simd.mul_add_e_f32s(row[column], simd.splat_f32s(factor), total);
                }
                *sum = total;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::matrix::{Cores, Matrix};

    #[test]
    fn a_row_alone_gets_the_product_that_it_gets_among_others() {
        for (rows, columns) in [(8, 16), (24, 48), (7, 16), (8, 20)] {
            let cells = |count| Vec::from_iter((0..count).map(|at| (at * at % 13) as f32 - 6.0));
            let (left, right) = (cells(2 * rows), cells(rows * columns));
            let [alone, both] = [1, 2].map(|count| {
                let (left, mut sum) =
                    (Matrix::new(&left[..count * rows], rows), cells(count * columns));
                left.multiply_into(Matrix::new(&right, columns), &mut sum, Cores::One);
                sum
            });
            assert_eq!(alone, both[..columns]);
        }
    }
}
