//! Turns a table's rows into JSON objects. Each column has one type, decided from all of its cells
//! and from what receives them.

mod column;
mod dates;
mod numbers;
mod profile;
#[cfg(test)]
mod tests;
mod totals;

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use runsayer_files::table::{Row, Table};
use runsayer_files::text;
use runsayer_job::{Error, NameList, Observer, Warning};
use runsayer_record::ColumnType;
use runsayer_trace::Redaction;
use serde_json::Value;

pub use column::CellUse;
use column::{BadCell, Column, ColumnNotation};
use profile::ColumnProfile;
use totals::{DoubtfulRow, TotalsFinder};

pub(super) fn open(path: &Path) -> Result<Table<impl Read + Send + use<>>, Error> {
    Table::with_header(path, text::open(path)?)
}

/// A table's header and which of its rows are inputs.
#[derive(Debug)]
pub(super) struct TableShape {
    pub names: Vec<String>,
    /// The lines of the rows of totals, in order.
    totals: Vec<u64>,
}

#[derive(Debug)]
pub(super) struct TypedColumns {
    pub shape: TableShape,
    columns: Vec<Column>,
}

impl TableShape {
    /// Checks that each row has one cell for each column.
    pub fn read(path: &Path, observer: &dyn Observer) -> Result<Self, Error> {
        let table = open(path)?;
        if let Some(line) = table.header_below_title() {
            observer.warn(&Warning::TitleSkipped { path: path.into(), line });
        }
        let Row { line, cells: names } = table.header().clone();
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            let problem = format!("two columns are named {name:?}; rename one");
            return Err(Error::at_line(path, line, problem));
        }
        let doubtful = |DoubtfulRow { line, problem }| {
            let advice = "delete it if it is no input, or else move it to the top";
            Error::at_line(path, line, format!("{problem}; {advice}"))
        };
        let mut finder = TotalsFinder::new(&names);
        let mut shape = Self { names, totals: Vec::new() };
        let (mut narrowest, mut widest) = (usize::MAX, (0, 0));
        for row in table {
            let row = row?;
            if shape.is_input(&row) {
                let checked = shape.check(&row.cells);
                checked.map_err(|problem| Error::at_line(path, row.line, problem))?;
                narrowest = narrowest.min(row.cells.len());
                if row.cells.len() > widest.0 {
                    widest = (row.cells.len(), row.line);
                }
                finder.note(&row).map_err(doubtful)?;
            }
        }
        // A stray separator has pushed its cells along, though the last of them was empty.
        if widest.0 > narrowest.max(shape.names.len()) {
            return Err(Error::at_line(path, widest.1, shape.ragged(widest.0)));
        }
        shape.totals = finder.finish().map_err(doubtful)?;
        let lines = NameList(shape.totals.iter().map(|line| format!("line {line}")).collect());
        lines.warn(observer, |lines| Warning::TotalsSkipped { path: path.into(), lines });
        Ok(shape)
    }

    /// Files that were joined end to end repeat their header.
    pub fn is_input(&self, row: &Row) -> bool {
        let cells = row.cells.iter().map(|cell| cell.trim_start_matches('\u{feff}').trim());
        let is_header = self.names.len() > 1 && cells.eq(&self.names);
        !is_header && self.totals.binary_search(&row.line).is_err()
    }

    fn named_width(&self) -> usize {
        self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |at| at + 1)
    }

    fn check(&self, cells: &[String]) -> Result<(), String> {
        let is_filled = |cell: &String| !cell.trim().is_empty();
        if cells.get(self.named_width()..).is_none_or(|spare| spare.iter().any(is_filled)) {
            return Err(self.ragged(cells.len()));
        }
        // A nameless first column is the row index that pandas and R write.
        let mut others = self.names.iter().zip(cells).skip(1);
        match others.position(|(name, cell)| name.is_empty() && is_filled(cell)) {
            Some(at) => Err(format!("column {} has no name; give it one in the header", at + 2)),
            None => Ok(()),
        }
    }

    fn ragged(&self, cells: usize) -> String {
        format!(
            "the header has {} columns and this row has {cells}; \
             give each column one cell, in double quotes if it holds the separator",
            self.named_width()
        )
    }
}

impl TypedColumns {
    /// There is a receiver for each of the shape's names.
    pub fn decide(
        path: &Path,
        shape: TableShape,
        receivers: Vec<CellUse>,
        redaction: &Arc<Redaction>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let table = open(path)?;
        let delimiter = table.delimiter();
        let mut profiles: Vec<_> = receivers.iter().map(|_| ColumnProfile::default()).collect();
        for row in table {
            let row = row?;
            if shape.is_input(&row) {
                let columns = profiles.iter_mut().zip(&receivers);
                for ((profile, receiver), cell) in columns.zip(&row.cells) {
                    profile.note(row.line, cell, receiver, delimiter);
                }
            }
        }
        let column = |((name, receiver), profile): ((&String, _), _)| {
            let receiver = if name.is_empty() { CellUse::Name } else { receiver };
            Column::new(name.clone(), receiver, profile, Arc::clone(redaction))
                .map_err(|BadCell { line, problem }| Error::at_line(path, line, problem))
        };
        let columns = shape.names.iter().zip(receivers).zip(profiles).map(column);
        let mut columns = columns.collect::<Result<Vec<_>, _>>()?;
        let notation = ColumnNotation::of(&columns);
        for column in &mut columns {
            column.settle_notation(notation, delimiter);
            if let Some((line, cell)) = column.lone_text() {
                let cell = column.quotable(cell);
                let (path, line, column) = (path.into(), *line, column.name.clone());
                observer.warn(&Warning::TextAmongNumbers { path, line, column, cell });
            }
        }
        Ok(Self { shape, columns })
    }

    pub fn types(&self) -> BTreeMap<String, ColumnType> {
        let named = self.columns.iter().filter(|column| !column.name.is_empty());
        named.filter_map(|column| Some((column.name.clone(), column.column_type()?))).collect()
    }

    pub fn object(&self, cells: &[String]) -> Result<String, String> {
        self.shape.check(cells)?;
        let named = self.columns.iter().zip(cells).filter(|(column, _)| !column.name.is_empty());
        let field = |(column, cell): (&Column, &String)| {
            Ok(format!("{}:{}", Value::from(column.name.as_str()), column.json(cell)?))
        };
        Ok(format!("{{{}}}", named.map(field).collect::<Result<Vec<_>, String>>()?.join(",")))
    }
}
