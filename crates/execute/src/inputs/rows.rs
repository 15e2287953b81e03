//! One case for each row of a JSON Lines file or a table.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_job::{Error, Observer, runs, suggest};
use runsayer_record::{Case, ColumnType, Program, RecordingSetup, parameters_for_columns};
use runsayer_trace::{Digest, Redaction};

use super::cells::{self, CellUse, TableShape, TypedColumns};
use super::{fields_of, json_lines, too_large};

type Numbered<'r, T> = Box<dyn Iterator<Item = Result<(u64, T), Error>> + Send + 'r>;
type FindReceivers<'f> = dyn Fn(&[String], Option<usize>) -> Result<Vec<CellUse>, Error> + 'f;

/// A file of rows that are all valid inputs.
#[derive(Debug)]
pub struct InputRows {
    path: PathBuf,
    /// None for JSON Lines.
    columns: Option<TypedColumns>,
    id: Option<String>,
    count: usize,
    /// Of the file.
    pub digest: Digest,
}

impl InputRows {
    /// The rows as the program of `setup` will get them.
    pub fn open(
        path: &Path,
        id: Option<&str>,
        setup: Option<&RecordingSetup>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let redaction = runs::redaction(setup.map_or(&[], |setup| &setup.capture.redact))?;
        let receivers = |names: &[String], id| receivers(names, id, setup, observer);
        Self::open_for(path, id, &receivers, &Arc::new(redaction), observer)
    }

    /// `receivers` is given a table's header, and which of its columns is the id.
    pub fn open_for(
        path: &Path,
        id: Option<&str>,
        receivers: &FindReceivers,
        redaction: &Arc<Redaction>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let digest = digest_of_file(path).map_err(Error::reading(path))?;
        let mut rows =
            Self { path: path.into(), columns: None, id: id.map(Into::into), count: 0, digest };
        if !is_json(path)? {
            let shape = TableShape::read(path, observer)?;
            let found = id.map(|id| field_named(&shape.names, id)).transpose();
            let id_column = found.map_err(|problem| Error::in_file(path, problem))?.flatten();
            rows.id = id_column.map(|at| shape.names[at].clone()).or(rows.id);
            let receivers = receivers(&shape.names, id_column)?;
            rows.columns = Some(TypedColumns::decide(path, shape, receivers, redaction, observer)?);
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

    pub fn column_types(&self) -> BTreeMap<String, ColumnType> {
        self.columns.as_ref().map(TypedColumns::types).unwrap_or_default()
    }

    /// Each case with the line that it starts on.
    pub fn cases(&self) -> Result<Numbered<'_, Case>, Error> {
        let path = &self.path;
        let numbered = move |line, case: Result<Case, String>| {
            Ok((line, case.map_err(|problem| Error::at_line(path, line, problem))?))
        };
        let Some(columns) = &self.columns else {
            return Ok(Box::new(json_lines::lines(path)?.zip(1..).map(move |(row, number)| {
                let (line, object) = row?;
                let checked = json_lines::check(&object, self.id.as_deref());
                numbered(line, checked.and_then(|()| self.case(number, object, None)))
            })));
        };
        let id = columns.shape.names.iter().position(|name| Some(name) == self.id.as_ref());
        // A row that is left out keeps its number, so that it does not rename those below it.
        let rows = (cells::open(path)?.zip(1..))
            .filter(|(row, _)| row.as_ref().map_or(true, |row| columns.shape.is_input(row)));
        Ok(Box::new(rows.map(move |(row, number)| {
            let row = row?;
            let id = id.and_then(|at| row.cells.get(at)).map(String::as_str);
            let object = columns.object(&row.cells);
            numbered(row.line, object.and_then(|object| self.case(number, object, id)))
        })))
    }

    /// `id_cell` is the id as a table has it, which its object may spell another way.
    fn case(&self, number: u64, object: String, id_cell: Option<&str>) -> Result<Case, String> {
        if object.len() > Case::LIMIT {
            return Err(too_large(Case::LIMIT));
        }
        let fields = fields_of(object.as_bytes())?;
        let field = |id| fields.iter().find(|(name, _)| name == id).map(|(_, text)| text.as_str());
        let name = match &self.id {
            None => number.to_string(),
            Some(id) => match id_cell.or_else(|| field(id)).map(str::trim) {
                Some("") => return Err(format!("the field {id:?} is empty; give the row an id")),
                Some(name) => name.to_owned(),
                None => return Err(no_such_field(id, &fields)),
            },
        };
        Ok(Case { name, input: object.into_bytes(), fields, ..Case::default() })
    }
}

pub fn digest_of_file(path: &Path) -> io::Result<Digest> {
    Digest::of_reader(File::open(path)?)
}

fn receivers(
    names: &[String],
    id: Option<usize>,
    setup: Option<&RecordingSetup>,
    observer: &dyn Observer,
) -> Result<Vec<CellUse>, Error> {
    let unless_id = |at, receiver| if id == Some(at) { CellUse::Name } else { receiver };
    let all =
        |receiver: CellUse| (0..names.len()).map(|at| unless_id(at, receiver.clone())).collect();
    let Some(setup) = setup else { return Ok(all(CellUse::Json)) };
    match &setup.program {
        Program::Command(words) => {
            let has = |text: &str| words.iter().any(|word| word.to_string_lossy().contains(text));
            let is_word =
                |name: &String| !name.is_empty() && name != "out" && has(&format!("{{{name}}}"));
            let reads_json = has("{}") || has("@@") || !names.iter().any(is_word);
            Ok(all(if reads_json { CellUse::Json } else { CellUse::Word }))
        }
        Program::Call(call) => {
            let id_field = id.map(|at| names[at].as_str());
            let parameters = parameters_for_columns(call, id_field, setup, names, observer.stop())?;
            let Some(parameters) = parameters else { return Ok(all(CellUse::Word)) };
            let receiver = |(at, parameter): (usize, Option<_>)| match parameter {
                Some(parameter) => CellUse::Parameter(parameter),
                None => unless_id(at, CellUse::Parameter(Default::default())),
            };
            Ok(parameters.into_iter().enumerate().map(receiver).collect())
        }
    }
}

/// Letter case matters only where it tells two fields apart.
pub fn field_named(names: &[String], wanted: &str) -> Result<Option<usize>, String> {
    if let Some(exact) = names.iter().position(|name| name == wanted) {
        return Ok(Some(exact));
    }
    let plain = |name: &str| name.trim().to_lowercase();
    let mut alike = (0..names.len()).filter(|&at| plain(&names[at]) == plain(wanted));
    match (alike.next(), alike.next()) {
        (Some(first), Some(second)) => Err(format!(
            "both {:?} and {:?} could be the field {wanted:?}; rename one",
            names[first], names[second]
        )),
        (only, _) => Ok(only),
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
