//! Matrices of `f32`, row by row, and their product.

#![allow(unsafe_code)]

use gemm_common::Parallelism;

use crate::row_product;

#[derive(Clone, Copy)]
pub struct Matrix<'m> {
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

impl<'m> Matrix<'m> {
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
    pub fn multiply_into(self, right: Matrix, sum: &mut [f32], cores: Cores) {
        assert!(self.columns == right.rows && sum.len() == self.rows * right.columns);
        if self.rows == 1
            && self.strides[1] == 1
            && right.strides == [right.columns, 1]
            && row_product::fits(right.rows, right.columns)
        {
            return row_product::add_to(sum, self.cells, right.cells);
        }
        let parallelism = match cores {
            Cores::One => Parallelism::None,
            Cores::All => Parallelism::Rayon(0),
        };
        let ([down, across], [right_down, right_across]) =
            (self.strides.map(|it| it as isize), right.strides.map(|it| it as isize));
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
