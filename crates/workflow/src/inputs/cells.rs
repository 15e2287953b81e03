//! Turns a table's row into a JSON object. A cell becomes a number only when nothing is lost.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::Error;
use crate::table::Table;

static JSON_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| whole(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?"));
static DECIMAL_COMMA: LazyLock<Regex> = LazyLock::new(|| {
    whole(r"-?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+),[0-9]+([eE][-+]?[0-9]+)?")
});
/// `1,234` and `1.234` are each a little over one, or over a thousand.
static MAYBE_GROUPED: LazyLock<Regex> = LazyLock::new(|| whole(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}"));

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
    /// It holds only numbers, in a file whose commas may be decimal ones.
    numeric: bool,
    /// One of its commas can only be a decimal one.
    decimal_comma: bool,
}

impl Columns {
    pub fn survey(mut table: Table<impl Read>, id: Option<&str>) -> Result<Self, Error> {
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
            numeric: semicolons && id != Some(at),
            ..Column::default()
        };
        let mut columns: Vec<_> = header.cells.into_iter().enumerate().map(column).collect();
        while semicolons && let Some(row) = table.next() {
            for (column, cell) in columns.iter_mut().zip(&row?.cells) {
                let has_comma = DECIMAL_COMMA.is_match(cell);
                column.numeric &= has_comma || cell.is_empty() || JSON_NUMBER.is_match(cell);
                column.decimal_comma |= has_comma && !MAYBE_GROUPED.is_match(cell);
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
    fn json<'c>(&self, cell: &'c str) -> Result<Cow<'c, str>, String> {
        if self.numeric && MAYBE_GROUPED.is_match(cell) && cell.contains(',') != self.decimal_comma
        {
            return Err(format!(
                "{cell:?} in column {:?} may be a fraction or have its thousands grouped; \
                 write the column's numbers with a decimal point and no grouping",
                self.name
            ));
        }
        Ok(if self.numeric && DECIMAL_COMMA.is_match(cell) {
            cell.replace('.', "").replace(',', ".").into()
        } else if JSON_NUMBER.is_match(cell) {
            cell.into()
        } else {
            Value::from(cell).to_string().into()
        })
    }
}
