//! The frames, series and indexes of pandas and polars, as the values of `runsayer_wire::table`.
//!
//! They are read from memory and through compiled methods that keep the GIL, so no Python code runs.

mod arrow;
mod cells;
mod column;
mod native;
mod pandas;

use std::sync::atomic::{AtomicUsize, Ordering};

use runsayer_wire::limits::ValueLimits;
use runsayer_wire::table::{self, FIRST_ROWS, MOST_CELLS, MOST_COLUMNS};
use runsayer_wire::{Encode, tag};

use crate::api::{Object, Owned};
use crate::interpreter::{self, without_collection};
use cells::Cell;
use column::{Column, ColumnCells, Table};
use native::{class_attribute, field, name};

/// How many more cells of long tables may be read.
static CELLS_LEFT: AtomicUsize = AtomicUsize::new(MOST_CELLS);

/// Writes a cell that is a Python object.
type ObjectWriter = fn(&mut Vec<u8>, Object, &ValueLimits);

enum TableKind {
    Pandas,
    /// With the compiled object that it wraps.
    Polars(Owned),
    /// Even its columns' names could take reading a file.
    Lazy,
}

/// Each test may read as many cells as a process.
pub fn start_afresh() {
    CELLS_LEFT.store(MOST_CELLS, Ordering::Relaxed);
}

/// A quick test, by an attribute that the classes of both libraries have.
#[inline]
fn may_be_table(value: Object) -> bool {
    // Without the GIL, another thread may free a column while it is being read.
    !interpreter::get().free_threaded
        && class_attribute(value.kind(), name!(c"_accessors")).is_some()
}

fn kind_of(value: Object) -> Option<TableKind> {
    if class_attribute(value.kind(), name!(c"_typ")).is_some() {
        return Some(TableKind::Pandas);
    }
    let compiled = [name!(c"_df"), name!(c"_s"), name!(c"_ldf")]
        .into_iter()
        .find_map(|name| field(value, name))?;
    match compiled.kind().name() {
        b"PyDataFrame" | b"PySeries" => Some(TableKind::Polars(compiled)),
        b"PyLazyFrame" => Some(TableKind::Lazy),
        _ => None,
    }
}

/// None unless the value is a table.
#[inline]
pub fn rows(value: Object) -> Option<usize> {
    // Most objects have no length, and that is quicker to tell.
    (value.kind().body().as_mapping?.length.is_some() && may_be_table(value)).then_some(())?;
    without_collection(|| match kind_of(value)? {
        TableKind::Pandas => pandas::rows(value),
        TableKind::Polars(compiled) => arrow::polars_rows(*compiled),
        TableKind::Lazy => None,
    })
}

/// None unless the value is a table, and then nothing is written.
pub fn write(
    out: &mut Vec<u8>,
    value: Object,
    limits: &ValueLimits,
    object: ObjectWriter,
) -> Option<()> {
    may_be_table(value).then_some(())?;
    // Should a later library let go of the GIL, another thread must not add to this record.
    let mut record = std::mem::take(out);
    let written = write_table(&mut record, value, limits, object);
    *out = record;
    written
}

fn write_table(
    out: &mut Vec<u8>,
    value: Object,
    limits: &ValueLimits,
    object: ObjectWriter,
) -> Option<()> {
    let most_columns = (2 * limits.fields).min(MOST_COLUMNS);
    let table = match kind_of(value)? {
        TableKind::Pandas => pandas::table(value, most_columns)?,
        TableKind::Polars(compiled) => arrow::polars_table(*compiled, most_columns)?,
        TableKind::Lazy => {
            out.tagged(tag::OBJECT, value.kind().name());
            out.push(tag::END);
            return Some(());
        }
    };
    let (rows, is_record) = (table.rows, table.as_record().is_some());
    if let Some((labels, cells)) = table.as_record().filter(|_| rows <= MOST_COLUMNS) {
        let mut writer =
            TableWriter { out, object, limits: limits.deeper(), first_cells: 0, rows_to_read: 0 };
        writer.out.container(tag::MAP, value.kind().name(), rows as u64);
        for row in 0..rows.min(most_columns) {
            writer.cell(labels.cell(row));
            writer.cell(cells.cell(row));
        }
        out.push(tag::END);
        return Some(());
    }
    let Table { width, mut columns, mut index, .. } = table;
    columns.truncate(most_columns);
    index.truncate(most_columns);
    let take = |left: usize| left.checked_sub(rows.saturating_mul(columns.len() + index.len()));
    let is_read_whole = rows <= FIRST_ROWS
        || CELLS_LEFT.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok();
    let mut writer = TableWriter {
        out,
        object,
        limits: limits.deeper(),
        // A wide table has fewer, so that its value stays small.
        first_cells: if columns.len() <= limits.items { limits.items } else { limits.items / 2 },
        rows_to_read: if is_read_whole { rows } else { FIRST_ROWS },
    };
    writer.out.container(tag::MAP, value.kind().name(), rows as u64);
    writer.shape(width, index);
    if is_record {
        // Apart from its label, a cell could not be known for a secret.
        writer.first_cells = 0;
    }
    writer.columns(columns);
    out.push(tag::END);
    Some(())
}

struct TableWriter<'w> {
    out: &'w mut Vec<u8>,
    object: ObjectWriter,
    /// For labels and cells.
    limits: &'w ValueLimits,
    first_cells: usize,
    rows_to_read: usize,
}

impl TableWriter<'_> {
    fn shape(&mut self, width: Option<usize>, index: Vec<(Cell, Column)>) {
        self.out.push(tag::NULL);
        self.out.tagged(tag::OBJECT, table::SHAPE.as_bytes());
        self.count(table::COLUMNS, width);
        if !index.is_empty() {
            self.out.tagged(tag::FIELD, table::INDEX.as_bytes());
            self.out.container(tag::MAP, table::INDEX.as_bytes(), index.len() as u64);
            self.columns(index);
            self.out.push(tag::END);
        }
        self.out.push(tag::END);
    }

    fn columns(&mut self, columns: Vec<(Cell, Column)>) {
        for (label, column) in columns {
            self.cell(label);
            self.column(&column);
        }
    }

    fn column(&mut self, column: &Column) {
        self.out.container(tag::SEQUENCE, column.type_name.as_bytes(), column.length as u64);
        if !matches!(column.cells, ColumnCells::Unreadable) {
            (0..column.length.min(self.first_cells)).for_each(|row| self.cell(column.cell(row)));
        }
        self.out.push(tag::LAST);
        self.out.tagged(tag::OBJECT, table::SUMMARY.as_bytes());
        let tally = column.tally(self.rows_to_read);
        let whole = tally.as_ref().filter(|tally| tally.rows == column.length);
        let nulls = column.nulls.or(whole.map(|tally| tally.nulls));
        self.count(table::NULLS, nulls);
        if let Some(tally) = &tally {
            self.count(table::ROWS_READ, whole.is_none().then_some(tally.rows));
            self.count(table::NULLS_READ, nulls.is_none().then_some(tally.nulls));
            self.count(table::NANS, (tally.nans > 0).then_some(tally.nans));
            for (name, (_, row)) in
                [table::LEAST, table::GREATEST].iter().zip(tally.extremes.into_iter().flatten())
            {
                self.out.tagged(tag::FIELD, name.as_bytes());
                self.cell(column.cell(row));
            }
        }
        self.out.extend([tag::END; 2]);
    }

    fn count(&mut self, name: &str, count: Option<usize>) {
        if let Some(count) = count {
            self.out.tagged(tag::FIELD, name.as_bytes());
            self.out.int(count as i64);
        }
    }

    fn cell(&mut self, cell: Cell) {
        let out = &mut *self.out;
        match cell {
            Cell::Unreadable => out.push(tag::UNREADABLE),
            Cell::Null => out.push(tag::NULL),
            Cell::Bool(truth) => out.push(if truth { tag::TRUE } else { tag::FALSE }),
            Cell::Int(int) => match i64::try_from(int) {
                Ok(small) => out.int(small),
                Err(_) => out.tagged(tag::BIG_INT, int.to_string().as_bytes()),
            },
            Cell::Float(float) => out.float(float),
            Cell::Decimal(digits, scale) => {
                out.tagged(tag::DECIMAL, decimal(digits, scale.into()).as_bytes())
            }
            Cell::Time(tag, nanos) => {
                let (seconds, nanos) = Cell::split_time(nanos);
                out.time(tag, seconds, nanos);
            }
            Cell::Text(text) => out.string(tag::TEXT, text.chars().count() as u64, text.as_bytes()),
            Cell::Object(object) => (self.object)(out, *object, self.limits),
        }
    }
}

fn decimal(digits: i128, scale: usize) -> String {
    let mut text = format!("{:0width$}", digits.unsigned_abs(), width = scale + 1);
    if scale > 0 {
        text.insert(text.len() - scale, '.');
    }
    if digits < 0 { format!("-{text}") } else { text }
}
