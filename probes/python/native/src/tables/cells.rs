//! Cells that lie in memory as NumPy or Arrow lays them out.

use std::any::Any;

use crate::api::{self, Object, Owned};

const NANOS_IN_A_SECOND: i128 = 1_000_000_000;

/// One value of a column.
pub enum Cell {
    Unreadable,
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    /// The digits, and how many of them follow the point.
    Decimal(i128, u8),
    /// The tag of its kind, and nanoseconds.
    Time(u8, i128),
    Text(String),
    Object(Owned),
}

/// How a cell is stored. Sizes are in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CellFormat {
    BoolByte,
    BoolBit,
    Signed(u8),
    Unsigned(u8),
    Float(u8),
    Decimal { scale: u8 },
    Time { tag: u8, size: u8, nanos_in_a_unit: i64 },
    Object,
}

/// How a chunk says which cells are null.
#[derive(Clone, Copy)]
pub enum NullMarks {
    /// By NaN, by the least time, or by None and the like.
    InCells,
    /// By bytes that are not 0, with their stride.
    Mask(*const u8, isize),
    /// By bits that are 0, unless the pointer is null.
    Validity(*const u8),
}

/// Cells at equal distances.
pub struct Chunk {
    pub format: CellFormat,
    pub nulls: NullMarks,
    pub length: usize,
    /// So many cells, and bits of validity, come before its first.
    pub offset: usize,
    pub start: *const u8,
    pub stride: isize,
    /// Keeps the memory alive.
    pub _owner: Box<dyn Any>,
}

/// What was found in the rows that were read.
#[derive(Default)]
pub struct ColumnTally {
    pub rows: usize,
    pub nulls: usize,
    pub nans: usize,
    /// The least and the greatest, each as its rank and its row.
    pub extremes: Option<[(i128, usize); 2]>,
}

impl CellFormat {
    pub fn size(self) -> usize {
        match self {
            Self::BoolByte | Self::BoolBit => 1,
            Self::Signed(size)
            | Self::Unsigned(size)
            | Self::Float(size)
            | Self::Time { size, .. } => size.into(),
            Self::Decimal { .. } => size_of::<i128>(),
            Self::Object => size_of::<Object>(),
        }
    }

    /// `unit` is as NumPy and Arrow abbreviate it.
    pub fn time(tag: u8, unit: &str) -> Option<Self> {
        let power = ["ns", "us", "ms", "s"].iter().position(|known| *known == unit)?;
        Some(Self::Time { tag, size: 8, nanos_in_a_unit: 1000_i64.pow(power as u32) })
    }
}

impl Cell {
    /// The seconds of a time, and the nanoseconds that are left.
    pub fn split_time(nanos: i128) -> (i64, u64) {
        (nanos.div_euclid(NANOS_IN_A_SECOND) as i64, nanos.rem_euclid(NANOS_IN_A_SECOND) as u64)
    }
}

impl ColumnTally {
    #[inline(always)]
    pub fn add(&mut self, cell: Cell) {
        let row = self.rows;
        self.rows += 1;
        let rank = match cell {
            Cell::Null => return self.nulls += 1,
            Cell::Float(float) if float.is_nan() => return self.nans += 1,
            // With all but the sign of a negative one flipped, floats sort as their bits do.
            Cell::Float(float) => {
                let bits = float.to_bits() as i64;
                (if bits < 0 { bits ^ i64::MAX } else { bits }).into()
            }
            Cell::Bool(truth) => truth.into(),
            Cell::Int(rank) | Cell::Decimal(rank, _) | Cell::Time(_, rank) => rank,
            Cell::Unreadable | Cell::Text(_) | Cell::Object(_) => return,
        };
        let [least, greatest] = self.extremes.get_or_insert([(rank, row); 2]);
        if rank < least.0 {
            *least = (rank, row);
        } else if rank > greatest.0 {
            *greatest = (rank, row);
        }
    }
}

impl Chunk {
    pub fn cell(&self, row: usize) -> Cell {
        if row < self.length { self.cell_as(self.format, row) } else { Cell::Unreadable }
    }

    /// Adds its cells, until the tally has `rows`.
    pub fn add_to(&self, tally: &mut ColumnTally, rows: usize) {
        // The usual formats get a loop of their own.
        match self.format {
            CellFormat::Signed(8) => self.add_as(CellFormat::Signed(8), tally, rows),
            CellFormat::Float(8) => self.add_as(CellFormat::Float(8), tally, rows),
            format => self.add_as(format, tally, rows),
        }
    }

    #[inline(always)]
    fn add_as(&self, format: CellFormat, tally: &mut ColumnTally, rows: usize) {
        let mut own = std::mem::take(tally);
        for row in 0..self.length.min(rows.saturating_sub(own.rows)) {
            own.add(self.cell_as(format, row));
        }
        *tally = own;
    }

    /// `format` is its own, and `row` is below its length.
    #[inline(always)]
    fn cell_as(&self, format: CellFormat, row: usize) -> Cell {
        let row = row + self.offset;
        let at = self.start.wrapping_offset(row as isize * self.stride);
        let has_marks_in_cells = matches!(self.nulls, NullMarks::InCells);
        // SAFETY: the owner keeps a cell of this format there, and a mark for it.
        unsafe {
            let bit = |bits: *const u8| bits.add(row / 8).read() >> (row % 8) & 1 == 1;
            match self.nulls {
                NullMarks::Mask(mask, stride) if mask.offset(row as isize * stride).read() != 0 => {
                    return Cell::Null;
                }
                NullMarks::Validity(bits) if !bits.is_null() && !bit(bits) => return Cell::Null,
                _ => {}
            }
            let signed = |size| match size {
                1 => i128::from(at.cast::<i8>().read()),
                2 => at.cast::<i16>().read_unaligned().into(),
                4 => at.cast::<i32>().read_unaligned().into(),
                8 => at.cast::<i64>().read_unaligned().into(),
                _ => at.cast::<i128>().read_unaligned(),
            };
            let float = |float: f64| {
                if has_marks_in_cells && float.is_nan() { Cell::Null } else { Cell::Float(float) }
            };
            match format {
                CellFormat::BoolByte => Cell::Bool(at.read() != 0),
                CellFormat::BoolBit => Cell::Bool(bit(self.start)),
                CellFormat::Signed(size) => Cell::Int(signed(size)),
                CellFormat::Unsigned(size) => Cell::Int(signed(size) & ((1 << (8 * size)) - 1)),
                CellFormat::Float(4) => float(at.cast::<f32>().read_unaligned().into()),
                CellFormat::Float(_) => float(at.cast::<f64>().read_unaligned()),
                CellFormat::Decimal { scale } => Cell::Decimal(signed(16), scale),
                CellFormat::Time { tag, size, nanos_in_a_unit } => match signed(size) {
                    count if has_marks_in_cells && count == i64::MIN.into() => Cell::Null,
                    count => Cell::Time(tag, count * i128::from(nanos_in_a_unit)),
                },
                CellFormat::Object => {
                    let object = at.cast::<Option<Object>>().read_unaligned();
                    object
                        .filter(|&object| !is_null(object))
                        .map_or(Cell::Null, |object| Cell::Object(Owned::of(object)))
                }
            }
        }
    }
}

/// As pandas sees it.
#[inline]
fn is_null(object: Object) -> bool {
    let kind = object.kind();
    if kind.is(&api::PyUnicode_Type) || kind.is(&api::PyLong_Type) {
        return false;
    }
    object == Object::none()
        || matches!(kind.name(), b"NAType" | b"NaTType")
        || kind.lineage().any(|base| base.is(&api::PyFloat_Type))
            && api::PyFloat_AsDouble(object).is_nan()
}
