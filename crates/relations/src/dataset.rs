//! Gathers functions to learn from, with labels from a table or from running them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use runsayer_files::text;
use runsayer_job::{Error, Observer};
use runsayer_relations_model::{FlowGraph, FunctionGraphs, LabelledFunction, RelationDataset};
use tracing::debug;
use walkdir::WalkDir;

use crate::calls::check_functions;
use crate::labels_table::{self, RelationLabels};
use crate::options::{SearchOptions, SubjectOptions};
use crate::search::catalogue::KnownRelation;
use crate::search::function::{DataKind, SubjectFunction};
use crate::subject::SubjectCode;

/// The kernel keeps a number for each pair.
const MOST_FUNCTIONS: usize = 5000;

/// Where the functions to learn from and their labels come from.
#[derive(clap::Args)]
pub struct DatasetOptions {
    /// Code, as `relations check` takes it, or folders of DOT files
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// A CSV file with a row for each function and a column for each relation [default: label the
    /// functions by running them]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Only the functions that take this kind of input
    #[arg(long, value_name = "KIND", ignore_case = true)]
    input: Option<DataKind>,
    #[command(flatten)]
    subject: SubjectOptions,
    #[command(flatten)]
    pub search: SearchOptions,
}

struct NamedExample {
    example: LabelledFunction,
    /// What a table may call it: the first is for it alone.
    names: Vec<String>,
}

impl DatasetOptions {
    pub fn gather(
        &self,
        keep_unlabelled: bool,
        observer: &dyn Observer,
    ) -> Result<RelationDataset, Error> {
        let read = |path: &PathBuf| labels_table::read(path, text::open(path)?);
        let table = self.labels.as_ref().map(read).transpose()?;
        let known = KnownRelation::ALL.iter().filter(|known| self.admits(known.kind));
        let known: Vec<_> = known.map(|known| known.name.to_owned()).collect();
        let mut named = Vec::new();
        for source in &self.sources {
            let files = dot_files(source);
            if files.is_empty() {
                named.extend(self.read_code(source, &known, observer)?);
            } else if table.is_none() {
                return Err(Error::in_file(source, "graphs cannot be run; give --labels"));
            }
            for file in files {
                named.push(read_dot(source, &file)?);
            }
        }
        let relations = match table.zip(self.labels.as_ref()) {
            Some((table, path)) => apply_labels(table, path, &mut named)?,
            None => known,
        };
        let mut examples: Vec<_> = named.into_iter().map(|named| named.example).collect();
        examples.iter_mut().for_each(|example| example.labels.resize(relations.len(), None));
        if !examples.iter().any(LabelledFunction::has_label) {
            return Err(Error::usage(
                "no function has a label; `runsayer relations check` says which can be run",
            ));
        }
        let found = examples.len();
        examples.retain(|example| keep_unlabelled || example.has_label());
        let count = examples.len();
        debug!(found, kept = count, "gathered the functions to learn from");
        if count > MOST_FUNCTIONS {
            return Err(Error::usage(format!(
                "these are {count} functions, and the limit is {MOST_FUNCTIONS}; narrow them with --in"
            )));
        }
        Ok(RelationDataset { relations, examples })
    }

    fn admits(&self, kind: DataKind) -> bool {
        self.input.is_none_or(|wanted| kind == wanted)
    }

    /// Unless there is a table, the functions are run for their labels on `relations`.
    fn read_code(
        &self,
        source: &Path,
        relations: &[String],
        observer: &dyn Observer,
    ) -> Result<Vec<NamedExample>, Error> {
        let mut subject = SubjectCode::load(source, &self.subject, observer)?;
        let (graphs, has_table) = (subject.graphs()?, self.labels.is_some());
        let fits = |&at: &usize| {
            let function = &subject.functions[at];
            let is_of_kind = function.likely_kind().is_some_and(|kind| self.admits(kind));
            self.subject.includes(&function.name)
                && (is_of_kind || has_table && self.input.is_none())
        };
        let chosen: Vec<_> = (0..subject.functions.len()).filter(fits).collect();
        let (run, relations) = if has_table { (&[][..], &[][..]) } else { (&*chosen, relations) };
        let mut found = check_functions(&subject, run, &self.search)?.into_iter();
        let example = |&at: &usize| {
            let SubjectFunction { name, signature, key, .. } = &subject.functions[at];
            let findings = found.next().and_then(Result::ok).unwrap_or_default();
            let holds = |name: &String| {
                Some(findings.iter().find(|(known, _)| known.name == name)?.1.holds())
            };
            let (group, labels) = (Some(name_of(source)), relations.iter().map(holds).collect());
            let shorter = name.match_indices('.').map(|(at, _)| &name[at + 1..]);
            let names = [name.as_str()].into_iter().chain(shorter);
            let names = names.flat_map(|name| [format!("{name}{signature}"), name.to_owned()]);
            let example = LabelledFunction { function: graphs.function(key)?, group, labels };
            Some(NamedExample { example, names: names.collect() })
        };
        Ok(chosen.iter().filter_map(example).collect())
    }
}

fn dot_files(source: &Path) -> Vec<PathBuf> {
    let files = WalkDir::new(source).max_depth(1).sort_by_file_name().into_iter().flatten();
    let is_dot = |file: &PathBuf| {
        file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("dot") || ending == "gv")
    };
    files.map(walkdir::DirEntry::into_path).filter(is_dot).collect()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn read_dot(source: &Path, file: &Path) -> Result<NamedExample, Error> {
    let graph = FlowGraph::from_dot(&text::read(file, 16)?)
        .map_err(|problem| Error::in_file(file, format!("{problem}; correct it")))?;
    let names = vec![name_of(file), name_of(&file.with_extension(""))];
    let function = FunctionGraphs::new(&names[1], graph);
    let example = LabelledFunction { function, group: Some(name_of(source)), labels: Vec::new() };
    Ok(NamedExample { example, names })
}

/// Returns the table's relations.
fn apply_labels(
    table: RelationLabels,
    path: &Path,
    named: &mut [NamedExample],
) -> Result<Vec<String>, Error> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (at, NamedExample { names, .. }) in named.iter().enumerate() {
        names.iter().for_each(|name| by_name.entry(name.clone()).or_default().push(at));
    }
    for row in table.rows {
        let problem = match by_name.get(&row.function).map(Vec::as_slice) {
            Some(&[at]) if named[at].example.labels.is_empty() => {
                let example = &mut named[at].example;
                (example.labels, example.group) = (row.labels, row.group.or(example.group.take()));
                continue;
            }
            Some(&[_]) => "has labels in an earlier row; keep one".to_owned(),
            Some(&[at, ..]) => format!("may be several; write it like `{}`", named[at].names[0]),
            _ => "is none of the functions or graphs; correct it, or drop the row".to_owned(),
        };
        return Err(Error::at_line(path, row.line, format!("`{}` {problem}", row.function)));
    }
    Ok(table.relations)
}
