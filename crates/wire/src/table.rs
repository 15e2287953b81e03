//! How a data frame or a series is written as a value, and how much of one is read.
//!
//! It is a map, whose length is its number of rows. The first entry has a null key and a [`SHAPE`].
//! Each other one is a column's label and a sequence of its first cells, named after their type.
//! That sequence has a [`SUMMARY`] as its last item, so that hiding a secret column hides its range.

/// The type of an object with these fields. A series has no number of columns.
pub const SHAPE: &str = "table shape";
pub const COLUMNS: &str = "columns";
/// A map of the levels of the rows' labels, as further columns, unless they only count the rows.
pub const INDEX: &str = "index";

/// The type of an object with those of these fields that are known.
pub const SUMMARY: &str = "column summary";
/// In the whole column.
pub const NULLS: &str = "nulls";
/// How many rows the fields below are about, if not all.
pub const ROWS_READ: &str = "rows_read";
/// In place of [`NULLS`].
pub const NULLS_READ: &str = "nulls_read";
/// Where NaN is not null.
pub const NANS: &str = "nans";
pub const LEAST: &str = "min";
pub const GREATEST: &str = "max";

/// Of a wider table, the first and the last half as many are read. A new column comes last.
pub const MOST_COLUMNS: usize = 32;
/// So many rows of a table are always read.
pub const FIRST_ROWS: usize = 1024;
/// Longer tables are read whole until a process or a test has read so many cells of them.
pub const MOST_CELLS: usize = 64_000_000;
