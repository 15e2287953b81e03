//! Turns a table's row into a JSON object. A cell becomes a number only when nothing is lost.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::table::Table;
use crate::{Error, Observer, Warning};

static JSON_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| whole(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?"));
static DECIMAL_COMMA: LazyLock<Regex> = LazyLock::new(|| {
    whole(r"-?(0|[1-9][0-9]*|[1-9][0-9]{0,2}([.\s][0-9]{3})+),[0-9]+([eE][-+]?[0-9]+)?")
});
/// `1,234` and `1.234` are each a little over one, or over a thousand.
static MAYBE_GROUPED: LazyLock<Regex> = LazyLock::new(|| whole(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}"));
static GROUPED: LazyLock<Regex> =
    LazyLock::new(|| whole(r"-?[1-9][0-9]{0,2}([,'\s][0-9]{3})+(\.[0-9]+)?"));

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{pattern})$")).expect("a valid pattern")
}

#[derive(Debug)]
pub(super) struct Columns {
    columns: Vec<Column>,
    id: Option<usize>,
}

#[derive(Debug, Default)]
struct Column {
    name: String,
    /// Its commas may be decimal ones, as in a file with semicolons.
    may_use_commas: bool,
    numbers: usize,
    texts: usize,
    /// Of the texts, those that look like numbers with their thousands grouped.
    grouped: usize,
    /// The first cell that is no number, with its line.
    first_text: Option<(u64, String)>,
    /// One of its commas can only be a decimal one.
    decimal_comma: bool,
}

impl Columns {
    pub fn survey(
        table: Table<impl Read>,
        id: Option<&str>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (header, semicolons) = (table.header().clone(), table.delimiter() == b';');
        let mut seen = HashSet::new();
        if let Some(name) = header.cells.iter().find(|name| !name.is_empty() && !seen.insert(*name))
        {
            let problem = format!("two columns are named {name:?}; rename one");
            return Err(Error::at_line(table.path(), header.line, problem));
        }
        let id = id.and_then(|id| {
            let exact = header.cells.iter().position(|name| name == id);
            exact.or(header.cells.iter().position(|name| name.eq_ignore_ascii_case(id)))
        });
        let column = |(at, name)| Column {
            name,
            may_use_commas: semicolons && id != Some(at),
            ..Column::default()
        };
        let mut columns: Vec<_> = header.cells.into_iter().enumerate().map(column).collect();
        let path = table.path().to_owned();
        for row in table {
            let row = row?;
            columns
                .iter_mut()
                .zip(&row.cells)
                .for_each(|(column, cell)| column.note(row.line, cell));
        }
        for (at, column) in columns.iter_mut().enumerate() {
            let is_data =
                id != Some(at) && column.numbers + column.grouped > column.texts - column.grouped;
            if let Some((line, cell)) = column.first_text.take().filter(|_| is_data) {
                let (path, column) = (path.clone(), column.name.clone());
                observer.warn(&Warning::TextAmongNumbers { path, line, column, cell });
            }
        }
        Ok(Self { columns, id })
    }

    pub fn id(&self) -> Option<&str> {
        self.id.map(|at| self.columns[at].name.as_str())
    }

    pub fn object(&self, cells: &[String]) -> Result<String, String> {
        let named = self.columns.iter().rposition(|it| !it.name.is_empty()).map_or(0, |at| at + 1);
        if cells.len() < named || cells[named..].iter().any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "the header has {named} columns and this row has {}; \
                 give each column one cell, in double quotes if it holds the separator",
                cells.len()
            ));
        }
        let mut fields = Vec::new();
        for (at, (column, cell)) in self.columns.iter().zip(cells).enumerate() {
            if !column.name.is_empty() {
                fields.push(format!(
                    "{}:{}",
                    Value::from(column.name.as_str()),
                    column.json(cell)?
                ));
            // A nameless first column is the row index that pandas and R write.
            } else if at > 0 && !cell.trim().is_empty() {
                return Err(format!("column {} has no name; give it one in the header", at + 1));
            }
        }
        Ok(format!("{{{}}}", fields.join(",")))
    }
}

impl Column {
    fn note(&mut self, line: u64, cell: &str) {
        let has_comma = self.may_use_commas && DECIMAL_COMMA.is_match(cell);
        self.decimal_comma |= has_comma && !MAYBE_GROUPED.is_match(cell);
        if has_comma || JSON_NUMBER.is_match(cell) {
            self.numbers += 1;
        } else if !cell.is_empty() {
            self.texts += 1;
            self.grouped += usize::from(GROUPED.is_match(cell));
            self.first_text.get_or_insert_with(|| (line, cell.chars().take(40).collect()));
        }
    }

    fn is_numeric(&self) -> bool {
        self.numbers > self.texts
    }

    fn json<'c>(&self, cell: &'c str) -> Result<Cow<'c, str>, String> {
        let has_commas = self.may_use_commas && self.is_numeric();
        if has_commas && MAYBE_GROUPED.is_match(cell) && cell.contains(',') != self.decimal_comma {
            return Err(format!(
                "{cell:?} in column {:?} may be a fraction or have its thousands grouped; \
                 write the column's numbers with a decimal point and no grouping",
                self.name
            ));
        }
        Ok(if has_commas && DECIMAL_COMMA.is_match(cell) {
            cell.replace(|c: char| c == '.' || c.is_whitespace(), "").replace(',', ".").into()
        } else if JSON_NUMBER.is_match(cell) {
            cell.into()
        } else {
            Value::from(cell).to_string().into()
        })
    }
}
