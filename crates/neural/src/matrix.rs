//! Matrices of `f32`, row by row, and their product.

#![allow(unsafe_code)]

use gemm_common::Parallelism;
use pulp::{Arch, Simd, WithSimd};

const ROWS_AT_ONCE: usize = 8;
/// The most cells that a vector has.
const WIDEST: usize = 16;

#[derive(Clone, Copy)]
pub struct MatrixView<'m> {
    cells: &'m [f32],
    rows: usize,
    columns: usize,
    /// To the next row, and to the next column.
    strides: [usize; 2],
}

/// Whether a product may use other cores. It gives the same bits either way.
#[derive(Clone, Copy)]
pub enum Cores {
    One,
    All,
}

impl<'m> MatrixView<'m> {
    pub fn new(cells: &'m [f32], columns: usize) -> Self {
        Self { cells, rows: cells.len() / columns, columns, strides: [columns, 1] }
    }

    pub fn transposed(self) -> Self {
        let [down, across] = self.strides;
        Self { rows: self.columns, columns: self.rows, strides: [across, down], ..self }
    }

    pub fn to_vec(self) -> Vec<f32> {
        const TILE: usize = 16;
        let mut cells = vec![0.0; self.rows * self.columns];
        for first in (0..self.columns).step_by(TILE) {
            for (row, line) in cells.chunks_exact_mut(self.columns).enumerate() {
                for (cell, column) in line[first..].iter_mut().zip(first..first + TILE) {
                    *cell = self.cells[row * self.strides[0] + column * self.strides[1]];
                }
            }
        }
        cells
    }

    /// Adds the product with `right` to `sum`.
    pub fn multiply_into(self, right: MatrixView, sum: &mut [f32], cores: Cores) {
        assert!(self.columns == right.rows && sum.len() == self.rows * right.columns);
        if self.rows == 1
            && self.strides[1] == 1
            && right.strides == [right.columns, 1]
            && right.rows.is_multiple_of(ROWS_AT_ONCE)
            && right.columns.is_multiple_of(WIDEST)
        {
            return Arch::new().dispatch(RowProduct { row: self.cells, matrix: right.cells, sum });
        }
        let parallelism = match cores {
            Cores::One => Parallelism::None,
            Cores::All => Parallelism::Rayon(0),
        };
        let [down, across] = self.strides.map(|stride| stride as isize);
        let [right_down, right_across] = right.strides.map(|stride| stride as isize);
        // Its kernels write column by column, so they get the transpose of the whole equation.
        // SAFETY: `new` and `transposed` keep every cell of a matrix within its slice, the shapes
        // were just checked, and `sum` is borrowed mutably, so it overlaps neither factor.
        unsafe {
            gemm_f32::gemm::f32::get_gemm_fn()(
                right.columns,
                self.rows,
                self.columns,
                sum.as_mut_ptr(),
                right.columns as isize,
                1,
                true,
                right.cells.as_ptr(),
                right_down,
                right_across,
                self.cells.as_ptr(),
                down,
                across,
                1.0,
                1.0,
                false,
                false,
                false,
                parallelism,
            );
        }
    }
}

pub fn row(cells: &[f32], width: usize, at: usize) -> &[f32] {
    &cells[at * width..][..width]
}

pub fn row_mut(cells: &mut [f32], width: usize, at: usize) -> &mut [f32] {
    &mut cells[at * width..][..width]
}

pub fn add(sum: &mut [f32], more: &[f32]) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

/// Adds up the rows of `cells`, which are as wide as `sum`.
pub fn add_rows(sum: &mut [f32], cells: &[f32]) {
    cells.chunks_exact(sum.len()).for_each(|row| add(sum, row));
}

/// One row times a matrix, which is each step of an LSTM on a single trace. `gemm` loads and stores
/// the whole sum for every row of the matrix, and here several rows share that.
struct RowProduct<'p> {
    row: &'p [f32],
    matrix: &'p [f32],
    sum: &'p mut [f32],
}

impl WithSimd for RowProduct<'_> {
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
    use super::*;

    #[test]
    fn a_row_alone_gets_the_product_that_it_gets_among_others() {
        for (rows, columns) in [(8, 16), (24, 48), (7, 16), (8, 20)] {
            let cells = |count| Vec::from_iter((0..count).map(|at| (at * at % 13) as f32 - 6.0));
            let (left, right) = (cells(2 * rows), cells(rows * columns));
            let [alone, both] = [1, 2].map(|count| {
                let (left, mut sum) =
                    (MatrixView::new(&left[..count * rows], rows), cells(count * columns));
                left.multiply_into(MatrixView::new(&right, columns), &mut sum, Cores::One);
                sum
            });
            assert_eq!(alone, both[..columns]);
        }
    }
}
