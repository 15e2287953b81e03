//! Data frames and series, in the values that `runsayer_wire::table` describes.

use runsayer_wire::table::{
    COLUMNS, GREATEST, INDEX, LEAST, NANS, NULLS, NULLS_READ, ROWS_READ, SHAPE, SUMMARY,
};

use crate::Value;

/// A data frame, or a series.
#[derive(Clone, Copy, Debug)]
pub struct TableView<'v> {
    pub type_name: &'v str,
    pub rows: u64,
    /// How many columns it has, read or not. None for a series.
    pub width: Option<u64>,
    index: &'v [(Value, Value)],
    columns: &'v [(Value, Value)],
}

/// What was read of one column.
#[derive(Clone, Copy, Debug)]
pub struct ColumnView<'v> {
    /// As its library calls the type of its cells.
    pub type_name: &'v str,
    pub first_cells: &'v [Value],
    /// In the whole column, if that is known.
    pub nulls: Option<u64>,
    /// How many rows the fields below are about, if not all.
    pub rows_read: Option<u64>,
    /// There in place of `nulls`.
    pub nulls_read: Option<u64>,
    pub nans: u64,
    /// The least and the greatest of numbers or times.
    pub range: Option<[&'v Value; 2]>,
}

impl<'v> TableView<'v> {
    /// None for any other value.
    pub fn of(value: &'v Value) -> Option<Self> {
        let Value::Map { type_name, length, entries } = value else { return None };
        let ((Value::Null, shape), columns) = entries.split_first()? else { return None };
        let shape = fields_of(shape, SHAPE)?;
        let index = match field(shape, INDEX) {
            Some(Value::Map { entries, .. }) => &entries[..],
            _ => &[],
        };
        Some(Self { type_name, rows: *length, width: count(shape, COLUMNS), index, columns })
    }

    /// Those that were read, each with its label. One that holds secrets is None.
    pub fn columns(self) -> impl ExactSizeIterator<Item = (&'v Value, Option<ColumnView<'v>>)> {
        self.columns.iter().map(|(label, column)| (label, ColumnView::of(column)))
    }

    /// Likewise the levels of the rows' labels. There are none if they only count the rows.
    pub fn index(self) -> impl Iterator<Item = (&'v Value, Option<ColumnView<'v>>)> {
        Self { columns: self.index, ..self }.columns()
    }
}

impl<'v> ColumnView<'v> {
    fn of(value: &'v Value) -> Option<Self> {
        let Value::Sequence { type_name, items, last, .. } = value else { return None };
        let summary = fields_of(last.as_deref()?, SUMMARY)?;
        Some(Self {
            type_name,
            first_cells: items,
            nulls: count(summary, NULLS),
            rows_read: count(summary, ROWS_READ),
            nulls_read: count(summary, NULLS_READ),
            nans: count(summary, NANS).unwrap_or(0),
            range: field(summary, LEAST).zip(field(summary, GREATEST)).map(Into::into),
        })
    }
}

/// A data frame of these columns, each of which comes from [`column`].
pub fn frame(type_name: &str, rows: u64, width: u64, columns: Vec<(Value, Value)>) -> Value {
    let entries = [(Value::Null, counted(SHAPE, COLUMNS, width))].into_iter().chain(columns);
    Value::Map { type_name: type_name.to_owned(), length: rows, entries: entries.collect() }
}

/// A column without a range.
pub fn column(type_name: &str, rows: u64, cells: Vec<Value>, nulls: u64) -> Value {
    let last = Some(Box::new(counted(SUMMARY, NULLS, nulls)));
    Value::Sequence { type_name: type_name.to_owned(), length: rows, items: cells, last }
}

fn counted(type_name: &str, name: &str, count: u64) -> Value {
    let fields = vec![(name.to_owned(), Value::Int(count as i64))];
    Value::Object { type_name: type_name.to_owned(), fields }
}

fn fields_of<'v>(value: &'v Value, wanted: &str) -> Option<&'v [(String, Value)]> {
    match value {
        Value::Object { type_name, fields } if type_name == wanted => Some(fields),
        _ => None,
    }
}

fn field<'v>(fields: &'v [(String, Value)], wanted: &str) -> Option<&'v Value> {
    fields.iter().find(|(name, _)| name == wanted).map(|(_, value)| value)
}

fn count(fields: &[(String, Value)], name: &str) -> Option<u64> {
    if let &Value::Int(count) = field(fields, name)? { count.try_into().ok() } else { None }
}
