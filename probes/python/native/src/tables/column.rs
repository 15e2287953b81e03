//! A column of any library, and a table of such columns.

use runsayer_wire::tag;

use super::cells::{Cell, Chunk, ColumnTally};
use super::native;
use crate::api::{self, Object, Owned, type_flag};

/// A data frame, or with one column a series.
pub struct Table {
    pub rows: usize,
    /// None for a series.
    pub width: Option<usize>,
    /// Those that were asked for, each with its label.
    pub columns: Vec<(Cell, Column)>,
    /// Each level of the rows' labels, with its name. None if they only count the rows.
    pub index: Vec<(Cell, Column)>,
}

pub struct Column {
    pub type_name: String,
    pub length: usize,
    /// Where the library keeps count.
    pub nulls: Option<usize>,
    pub cells: ColumnCells,
}

pub enum ColumnCells {
    Unreadable,
    /// They may end before the column does.
    Chunks(Vec<Chunk>),
    Range {
        start: i64,
        step: i64,
    },
    /// Positions in the other column. A negative one is null.
    Codes(Chunk, Box<Column>),
    /// The two ends, and the brackets around them.
    Intervals(Box<[Column; 2]>, [char; 2]),
    /// A cell has a part in each.
    Levels(Vec<Column>),
    /// The function makes the cell of a row, which is too slow for more than a few.
    OnRequest(Owned, fn(Object, usize) -> Option<Owned>),
}

/// The positions of the columns to read.
pub fn chosen_columns(width: usize, most: usize) -> Vec<usize> {
    let first = width.min(most / 2);
    (0..first).chain(first.max(width.saturating_sub(most - first))..width).collect()
}

impl Table {
    pub fn series(label: Cell, column: Column) -> Self {
        Self { rows: column.length, width: None, columns: vec![(label, column)], index: Vec::new() }
    }

    /// The labels and the cells of a series that has names for labels, as a frame's row has.
    pub fn as_record(&self) -> Option<(&Column, &Column)> {
        let ([(_, labels)], [(_, cells)]) = (&self.index[..], &self.columns[..]) else {
            return None;
        };
        let is_text =
            matches!(labels.cell(0), Cell::Object(label) if label.kind().has(type_flag::STR));
        (self.width.is_none() && is_text).then_some((labels, cells))
    }
}

impl Column {
    pub fn new(type_name: impl Into<String>, length: usize, cells: ColumnCells) -> Self {
        Self { type_name: type_name.into(), length, nulls: None, cells }
    }

    pub fn cell(&self, mut row: usize) -> Cell {
        match &self.cells {
            _ if row >= self.length => Cell::Unreadable,
            ColumnCells::Unreadable => Cell::Unreadable,
            ColumnCells::Chunks(chunks) => {
                for chunk in chunks {
                    if row < chunk.length {
                        return chunk.cell(row);
                    }
                    row -= chunk.length;
                }
                Cell::Unreadable
            }
            &ColumnCells::Range { start, step } => {
                Cell::Int(i128::from(start) + i128::from(step) * row as i128)
            }
            ColumnCells::Codes(codes, categories) => match codes.cell(row) {
                Cell::Int(code @ 0..) => categories.cell(code as usize),
                _ => Cell::Null,
            },
            ColumnCells::Intervals(ends, [open, close]) => {
                match ends.each_ref().map(|end| end.cell(row)) {
                    [Cell::Null, _] => Cell::Null,
                    [left, right] => {
                        Cell::Text(format!("{open}{}, {}{close}", spelled(left), spelled(right)))
                    }
                }
            }
            ColumnCells::Levels(levels) => {
                let parts = levels.iter().map(|level| spelled(level.cell(row)));
                Cell::Text(Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", "))
            }
            ColumnCells::OnRequest(owner, make) => {
                make(**owner, row).map_or(Cell::Unreadable, |cell| {
                    if *cell == Object::none() { Cell::Null } else { Cell::Object(cell) }
                })
            }
        }
    }

    /// Of its first `rows`. None for cells that have neither a range nor nulls to count.
    pub fn tally(&self, rows: usize) -> Option<ColumnTally> {
        let (mut tally, rows) = (ColumnTally::default(), rows.min(self.length));
        match &self.cells {
            ColumnCells::Chunks(chunks) => {
                chunks.iter().for_each(|chunk| chunk.add_to(&mut tally, rows))
            }
            ColumnCells::Range { .. } => (0..rows).for_each(|row| tally.add(self.cell(row))),
            ColumnCells::Codes(codes, _) => {
                let is_null = |&row: &usize| matches!(codes.cell(row), Cell::Int(..0));
                (tally.rows, tally.nulls) = (rows, (0..rows).filter(is_null).count());
            }
            ColumnCells::Intervals(ends, _) => {
                tally = ColumnTally { extremes: None, ..ends[0].tally(rows)? }
            }
            ColumnCells::Unreadable | ColumnCells::Levels(_) | ColumnCells::OnRequest(..) => {
                return None;
            }
        }
        Some(tally)
    }
}

/// As a part of a longer text.
fn spelled(cell: Cell) -> String {
    let known = match cell {
        Cell::Null => Some("null".to_owned()),
        Cell::Bool(truth) => Some(truth.to_string()),
        Cell::Int(int) => Some(int.to_string()),
        Cell::Float(float) => Some(format!("{float:?}")),
        Cell::Time(tag::DURATION, nanos) => Some(format!("{} s", nanos as f64 / 1e9)),
        Cell::Text(text) => Some(text),
        Cell::Object(object) if object.kind().has(type_flag::STR) => native::text(*object),
        Cell::Object(object) if object.kind().is(&api::PyLong_Type) => {
            native::integer(*object).map(|int| int.to_string())
        }
        Cell::Unreadable | Cell::Decimal(..) | Cell::Time(..) | Cell::Object(_) => None,
    };
    known.unwrap_or_else(|| "…".to_owned())
}
