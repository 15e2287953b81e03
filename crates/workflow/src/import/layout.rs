//! Which fields of a file's rows are a run's name, input, output and exit status.

use std::collections::HashMap;
use std::path::Path;

use runsayer_execute::inputs::{CellUse, InputRows, field_named};
use runsayer_job::Error;
use runsayer_record::Case;
use runsayer_trace::{Behaviour, Exit, Output, Redaction, Run, Trace};
use serde_json::{Map, Value as Json};

/// Names of fields. Whatever is empty or None was not said, or is not there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportFields {
    pub id: Option<String>,
    pub input: Vec<String>,
    pub output: Vec<String>,
    pub exit: Option<String>,
}

/// The fields that were taken for each part of a run.
#[derive(Debug)]
pub struct ImportLayout {
    /// As the file spells them.
    pub fields: ImportFields,
    pub left_out: Vec<String>,
    /// No field is the input by name, so the input is an object of all the others.
    input_is_the_rest: bool,
}

/// A run, with the row that it was made of.
pub(super) struct RowRun {
    pub run: Run,
    /// The one that the row starts on.
    pub line: u64,
    /// With those that are left out.
    pub fields: Vec<(String, String)>,
}

const MOST_FIELDS: usize = 1000;
/// A learner that saw the answer among its inputs would seem perfect.
const ANSWERS: [&str; 3] = ["verdict", "label", "expected"];

impl ImportLayout {
    pub(super) fn find(rows: &InputRows, file: &Path, given: &ImportFields) -> Result<Self, Error> {
        Self::among(&field_names(rows, file)?, file, given)
    }

    /// What each column of a table is read as. Only the fields of an object need to have a type.
    pub(super) fn receivers(
        header: &[String],
        file: &Path,
        given: &ImportFields,
    ) -> Result<Vec<CellUse>, Error> {
        let names: Vec<_> = header.iter().filter(|name| !name.is_empty()).cloned().collect();
        if names.is_empty() {
            return Err(no_rows(file));
        }
        let Self { fields, input_is_the_rest, .. } = Self::among(&names, file, given)?;
        let is_object = input_is_the_rest || fields.input.len() > 1;
        let receiver = |name: &String| match () {
            () if is_object && fields.input.contains(name) => CellUse::Json,
            () if fields.id.as_ref() == Some(name) || !fields.has(name) => CellUse::Name,
            () => CellUse::Word,
        };
        Ok(header.iter().map(receiver).collect())
    }

    fn among(names: &[String], file: &Path, given: &ImportFields) -> Result<Self, Error> {
        let some = &names[..names.len().min(30)];
        let spelled = |wanted: &str| {
            let found = field_named(names, wanted).map_err(|problem| Error::in_file(file, problem));
            Ok::<_, Error>(found?.map(|at| names[at].clone()))
        };
        let required = |wanted: &String, flag: &str| {
            spelled(wanted)?.ok_or_else(|| {
                let problem = format!("there is no field {wanted:?}; give {flag} one of {some:?}");
                Error::in_file(file, problem)
            })
        };
        let all = |wanted: &[String], flag| -> Result<Vec<_>, Error> {
            wanted.iter().map(|name| required(name, flag)).collect()
        };
        let mut fields = ImportFields {
            id: given.id.as_ref().map(|name| required(name, "--id")).transpose()?,
            input: all(&given.input, "--input")?,
            output: all(&given.output, "--output")?,
            exit: given.exit.as_ref().map(|name| required(name, "--exit")).transpose()?,
        };
        let named = fields.clone();
        let usual = |wanted: &[&str]| {
            let mut found = wanted.iter().filter_map(|name| spelled(name).transpose());
            found.find(|name| !name.as_ref().is_ok_and(|name| named.has(name))).transpose()
        };
        if fields.id.is_none() {
            fields.id = usual(&["id", "run"])?;
        }
        if fields.exit.is_none() {
            fields.exit = usual(&["exit"])?;
        }
        if fields.output.is_empty() {
            let output = usual(&["output", "stdout"])?;
            fields.output.push(output.map_or_else(|| required(&"output".into(), "--output"), Ok)?);
        }
        if fields.input.is_empty() {
            fields.input.extend(usual(&["input"])?);
        }
        let input_is_the_rest = fields.input.is_empty();
        let spare = names.iter().filter(|name| !fields.has(name)).cloned();
        let is_input = |name: &String| {
            input_is_the_rest && !ANSWERS.contains(&name.trim().to_lowercase().as_str())
        };
        let (rest, left_out): (Vec<_>, _) = spare.partition(is_input);
        fields.input.extend(rest);
        if fields.input.is_empty() {
            let problem = format!("no field is left to be the input; give --input one of {some:?}");
            return Err(Error::in_file(file, problem));
        }
        Ok(Self { fields, left_out, input_is_the_rest })
    }

    /// Reads every row, and gives the line of each run's name.
    pub(super) fn check(
        &self,
        rows: &InputRows,
        file: &Path,
        redaction: &Redaction,
    ) -> Result<HashMap<String, u64>, Error> {
        let mut lines = HashMap::new();
        for run in self.runs(rows, file, redaction)? {
            let RowRun { run: Run { name, .. }, line, .. } = run?;
            if let Some(first) = lines.get(&name) {
                let problem = format!(
                    "the id {name:?} is also on line {first}; make the ids differ, \
                     or give --id another field"
                );
                return Err(Error::at_line(file, line, problem));
            }
            lines.insert(name, line);
        }
        Ok(lines)
    }

    pub(super) fn runs(
        &self,
        rows: &InputRows,
        file: &Path,
        redaction: &Redaction,
    ) -> Result<impl Iterator<Item = Result<RowRun, Error>>, Error> {
        Ok(rows.cases()?.map(move |case| {
            let (line, case) = case?;
            let at_line = |problem| Error::at_line(file, line, problem);
            let run = self.run(&case, redaction).map_err(at_line)?;
            Ok(RowRun { run, line, fields: case.fields })
        }))
    }

    fn has_null_id(&self, case: &Case) -> bool {
        let is_null = |id| object(case).is_ok_and(|row| row.get(id).is_some_and(Json::is_null));
        self.fields.id.as_ref().is_some_and(is_null)
    }

    fn run(&self, case: &Case, redaction: &Redaction) -> Result<Run, String> {
        let ImportFields { id, input, output, exit } = &self.fields;
        let text = |wanted: &String| {
            let field = case.fields.iter().find(|(name, _)| name == wanted);
            let (_, value) = field.ok_or_else(|| format!("it has no field {wanted:?}; add it"))?;
            Ok::<_, String>(value.clone())
        };
        let together = |wanted: &[String]| {
            let mut object = object(case)?;
            object.retain(|name, _| wanted.contains(name));
            Ok::<_, String>(Json::Object(object).to_string())
        };
        let name = match id.as_ref().map(text).transpose()? {
            None => case.name.clone(),
            Some(id) if id.trim().is_empty() || id == "null" && self.has_null_id(case) => {
                return Err("its id is empty; give it one".into());
            }
            Some(id) => id.trim().to_owned(),
        };
        let input = match input.as_slice() {
            [only] if !self.input_is_the_rest => text(only)?,
            _ => together(input)?,
        };
        let output = match output.as_slice() {
            [only] => text(only)?,
            _ => together(output)?,
        };
        let exit = match exit.as_ref().and_then(|name| text(name).ok()).as_deref().map(str::trim) {
            None | Some("" | "null") => 0,
            Some(status) => status.trim_end_matches(".0").parse().map_err(|_| {
                let status = redaction.field(exit.as_deref().unwrap_or_default(), status);
                format!("the exit status is {status:?}; make it a whole number, and 0 for success")
            })?,
        };
        Ok(untraced_run(name, &input, &output, exit))
    }
}

pub(super) fn untraced_run(name: String, input: &str, output: &str, exit: i32) -> Run {
    let (stdout, exit) = (Output::of(output.as_bytes()), Exit::Code(exit));
    Run {
        name,
        input: input.into(),
        behaviour: Behaviour { stdout, file: None, result: None, exit },
        stderr: Output::default(),
        complete: true,
        trace: Trace::default(),
        provenance: Default::default(),
        aliases: Vec::new(),
        is_split: false,
    }
}

impl ImportFields {
    fn has(&self, name: &str) -> bool {
        let Self { id, input, output, exit } = self;
        id.iter().chain(input).chain(output).chain(exit).any(|field| field == name)
    }
}

/// Those of any row, in the order in which they first come.
fn field_names(rows: &InputRows, file: &Path) -> Result<Vec<String>, Error> {
    let mut names = Map::new();
    for case in rows.cases()? {
        let (line, case) = case?;
        let object = object(&case).map_err(|problem| Error::at_line(file, line, problem))?;
        names.extend(object.into_iter().map(|(name, _)| (name, Json::Null)));
        if names.len() > MOST_FIELDS {
            let problem =
                format!("there are more than {MOST_FIELDS} fields; put the input's in one");
            return Err(Error::at_line(file, line, problem));
        }
    }
    if names.is_empty() {
        return Err(no_rows(file));
    }
    Ok(names.into_iter().map(|(name, _)| name).collect())
}

fn no_rows(file: &Path) -> Error {
    Error::in_file(file, "it holds no rows; add some, or name another file")
}

/// A row's fields in their own order.
fn object(case: &Case) -> Result<Map<String, Json>, String> {
    serde_json::from_slice(&case.input).map_err(|cause| format!("{cause}; simplify this row"))
}
