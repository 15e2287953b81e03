//! One case for each row of a JSON Lines file or a table.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use runsayer_record::Case;

use super::cells::Columns;
use super::{fields_of, json_lines, too_large};
use crate::table::Table;
use crate::{Error, Observer, Warning, suggest, text};

type Numbered<'r, T> = Box<dyn Iterator<Item = Result<(u64, T), Error>> + Send + 'r>;

#[derive(Debug)]
pub(crate) struct Rows {
    path: PathBuf,
    /// None for JSON Lines.
    columns: Option<Columns>,
    id: Option<String>,
    count: usize,
}

impl Rows {
    pub(crate) fn open(
        path: &Path,
        id: Option<&str>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut rows = Self { path: path.into(), columns: None, id: id.map(Into::into), count: 0 };
        if !is_json(path)? {
            let table = Table::with_header(path, text::open(path)?)?;
            if let Some(line) = table.header_below_title() {
                observer.warn(&Warning::TitleSkipped { path: path.into(), line });
            }
            let columns = Columns::survey(table, id, observer)?;
            rows.id = columns.id().or(id).map(Into::into);
            rows.columns = Some(columns);
        }
        let mut lines = HashMap::new();
        for case in rows.cases()? {
            let (line, Case { name, .. }) = case?;
            if let Some(first) = lines.get(&name) {
                let problem = format!(
                    "the id {name:?} is also on line {first}; make the ids differ, \
                     or drop --id to name the runs by their row"
                );
                return Err(Error::at_line(path, line, problem));
            }
            lines.insert(name, line);
        }
        rows.count = lines.len();
        Ok(rows)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The field that names the cases, as the file spells it.
    pub fn id_field(&self) -> Option<String> {
        self.id.clone()
    }

    pub fn is_table(&self) -> bool {
        self.columns.is_some()
    }

    /// Each case with the line that it starts on.
    pub(crate) fn cases(&self) -> Result<Numbered<'_, Case>, Error> {
        let path = &self.path;
        let objects: Numbered<String> = match &self.columns {
            None => Box::new(json_lines::lines(path)?),
            Some(columns) => Box::new(Table::with_header(path, text::open(path)?)?.map(|row| {
                let row = row?;
                let object = columns.object(&row.cells);
                Ok((row.line, object.map_err(|problem| Error::at_line(path, row.line, problem))?))
            })),
        };
        Ok(Box::new(objects.zip(1..).map(|(object, number)| {
            let (line, object) = object?;
            let case = self.case(number, object);
            Ok((line, case.map_err(|problem| Error::at_line(path, line, problem))?))
        })))
    }

    fn case(&self, number: u64, object: String) -> Result<Case, String> {
        if object.len() > Case::LIMIT {
            return Err(too_large());
        }
        let fields = fields_of(object.as_bytes())?;
        let name = match &self.id {
            None => number.to_string(),
            Some(id) => match fields.iter().find(|(name, _)| name == id).map(|it| it.1.trim()) {
                Some("") => return Err(format!("the field {id:?} is empty; give the row an id")),
                Some(name) => name.to_owned(),
                None => return Err(no_such_field(id, &fields)),
            },
        };
        Ok(Case {
            name,
            input: object.into_bytes(),
            file: None,
            fields,
            provenance: Default::default(),
        })
    }
}

fn no_such_field(id: &str, fields: &[(String, String)]) -> String {
    let names: Vec<_> = fields.iter().map(|(name, _)| name.as_str()).collect();
    match suggest::closest(id, names.iter().copied()) {
        Some(other) => format!("there is no field {id:?} for --id; did you mean {other:?}?"),
        None => format!("there is no field {id:?} for --id; choose one of {names:?}"),
    }
}

fn is_json(path: &Path) -> Result<bool, Error> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("jsonl" | "ndjson" | "json") => Ok(true),
        Some("csv" | "tsv") => Ok(false),
        Some("xlsx" | "xls" | "ods") => Err(Error::in_file(path, "save this sheet as CSV first")),
        _ => {
            let first = json_lines::lines(path)?.next().transpose()?;
            Ok(first.is_some_and(|(_, line)| line.starts_with('{')))
        }
    }
}
