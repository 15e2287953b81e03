//! Gathers functions to learn from, with labels from a table or from running them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use runsayer_files::text;
use runsayer_graphs::{Dataset, Example, Function, Graph};
use runsayer_job::{Error, Observer};
use runsayer_relations::{Family, Finding, Relation};
use walkdir::WalkDir;

use super::labels::{self, Labels};
use super::running::{self, Effort};
use super::target::{Access, Target};

/// The kernel keeps a number for each pair.
const MOST_FUNCTIONS: usize = 5000;

pub struct Data {
    /// Code, or folders of DOT files.
    pub sources: Vec<PathBuf>,
    pub labels: Option<PathBuf>,
    pub access: Access,
    pub effort: Effort,
    /// Only the functions and relations of this family.
    pub family: Option<Family>,
}

struct Candidate {
    example: Example,
    /// What a table may call it: the first is for it alone.
    names: Vec<String>,
}

/// With `unlabelled`, functions that have no label stay in.
pub(super) fn gather(
    data: &Data,
    unlabelled: bool,
    observer: &dyn Observer,
) -> Result<Dataset, Error> {
    let table =
        data.labels.as_ref().map(|path| labels::read(path, text::open(path)?)).transpose()?;
    let known =
        Relation::ALL.iter().filter(|it| data.family.is_none_or(|family| it.family == family));
    let known: Vec<_> = known.map(|it| it.name.to_owned()).collect();
    let mut candidates = Vec::new();
    for source in &data.sources {
        let files = dot_files(source);
        candidates.extend(match (files.is_empty(), &table) {
            (true, None) => from_code(source, data, Some(&known), observer)?,
            (true, Some(_)) => from_code(source, data, None, observer)?,
            (false, Some(_)) => {
                files.iter().map(|it| from_dot(source, it)).collect::<Result<_, _>>()?
            }
            (false, None) => {
                return Err(Error::in_file(source, "graphs cannot be run; give --labels"));
            }
        });
    }
    let relations = match table.zip(data.labels.as_ref()) {
        Some((table, path)) => apply(table, path, &mut candidates)?,
        None => known,
    };
    let mut examples: Vec<_> = candidates.into_iter().map(|it| it.example).collect();
    examples.iter_mut().for_each(|it| it.labels.resize(relations.len(), None));
    if !examples.iter().any(Example::has_label) {
        return Err(Error::usage(
            "no function has a label; `runsayer relations check` says which can be run",
        ));
    }
    examples.retain(|it| unlabelled || it.has_label());
    if examples.len() > MOST_FUNCTIONS {
        let count = examples.len();
        return Err(Error::usage(format!(
            "these are {count} functions, and the limit is {MOST_FUNCTIONS}; narrow them with --in"
        )));
    }
    Ok(Dataset { relations, examples })
}

fn dot_files(source: &Path) -> Vec<PathBuf> {
    let files = WalkDir::new(source).max_depth(1).sort_by_file_name().into_iter().flatten();
    let is_dot = |it: &PathBuf| {
        it.extension().is_some_and(|it| it.eq_ignore_ascii_case("dot") || it == "gv")
    };
    files.map(walkdir::DirEntry::into_path).filter(is_dot).collect()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn from_dot(source: &Path, file: &Path) -> Result<Candidate, Error> {
    let graph = Graph::from_dot(&text::read(file, 16)?)
        .map_err(|it| Error::in_file(file, format!("{it}; correct it")))?;
    let names = vec![name_of(file), name_of(&file.with_extension(""))];
    let function = Function::new(&names[1], graph);
    Ok(Candidate {
        example: Example { function, group: Some(name_of(source)), labels: Vec::new() },
        names,
    })
}

/// Runs the functions for the labels of `relations`, if there are such.
fn from_code(
    source: &Path,
    data: &Data,
    relations: Option<&[String]>,
    observer: &dyn Observer,
) -> Result<Vec<Candidate>, Error> {
    let mut target = Target::open(source, &data.access, observer)?;
    let graphs = target.graphs()?;
    let fits = |&at: &usize| {
        let function = &target.functions[at];
        let is_of_family = function
            .likely_family()
            .is_some_and(|it| data.family.is_none_or(|wanted| it == wanted));
        data.access.includes(&function.name)
            && (is_of_family || relations.is_none() && data.family.is_none())
    };
    let chosen: Vec<_> = (0..target.functions.len()).filter(fits).collect();
    let run = if relations.is_some() { &chosen[..] } else { &[] };
    let found = running::known(&target, run, &data.effort, observer)?;
    let candidate = |(nth, &at): (usize, &usize)| {
        let listed = &target.functions[at];
        let findings = found.get(nth).and_then(|it| it.as_deref().ok()).unwrap_or_default();
        let finding = |name: &String| findings.iter().find(|it| it.0.name == name).map(|it| &it.1);
        let holds = |name| finding(name).map(|it| matches!(it, Finding::Holds { .. }));
        let labels = relations.unwrap_or_default().iter().map(holds).collect();
        let shorter = listed.name.match_indices('.').map(|(at, _)| &listed.name[at + 1..]);
        let names = [listed.name.as_str()].into_iter().chain(shorter);
        let names = names.flat_map(|name| [format!("{name}{}", listed.signature), name.to_owned()]);
        let example = Example {
            function: graphs.function(&listed.code)?,
            group: Some(name_of(source)),
            labels,
        };
        Some(Candidate { example, names: names.collect() })
    };
    Ok(chosen.iter().enumerate().filter_map(candidate).collect())
}

/// Returns the table's relations.
fn apply(table: Labels, path: &Path, candidates: &mut [Candidate]) -> Result<Vec<String>, Error> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (at, candidate) in candidates.iter().enumerate() {
        candidate.names.iter().for_each(|name| by_name.entry(name.clone()).or_default().push(at));
    }
    for row in table.rows {
        let problem = match by_name.get(&row.function).map(Vec::as_slice) {
            Some(&[at]) if candidates[at].example.labels.is_empty() => {
                let example = &mut candidates[at].example;
                (example.labels, example.group) = (row.labels, row.group.or(example.group.take()));
                continue;
            }
            Some(&[_]) => "has labels in an earlier row; keep one".to_owned(),
            Some(&[at, ..]) => {
                format!("may be several; write it like `{}`", candidates[at].names[0])
            }
            _ => "is none of the functions or graphs; correct it, or drop the row".to_owned(),
        };
        return Err(Error::at_line(path, row.line, format!("`{}` {problem}", row.function)));
    }
    Ok(table.relations)
}
