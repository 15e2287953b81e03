//! `runsayer.toml`: a project's options for recording and learning, so that daily use needs no
//! flags.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use regex::Regex;
use runsayer_files::text::{self, OneOrMany};
use runsayer_job::{Error, suggest};
use runsayer_learn::UserFact;
use runsayer_record::{Confinement, Pattern};
use runsayer_trace::{KeptKinds, Redaction};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::{OutcomeLabels, RecordOptions};

pub const FILE: &str = "runsayer.toml";

const KEYS: [&str; 28] = [
    "command",
    "call",
    "python",
    "class_path",
    "sources",
    "inputs",
    "id",
    "each",
    "rows",
    "max_runs",
    "timeout",
    "jobs",
    "fork",
    "keep_alive",
    "unconfined",
    "exact",
    "imports",
    "black_box",
    "include",
    "exclude",
    "keep",
    "ignore_assertions",
    "redact",
    "outcomes",
    "scrub",
    "tolerance",
    "ignore",
    "facts",
];

/// The options of one file. Their paths are relative to `folder`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProjectConfig {
    pub folder: PathBuf,
    pub options: RecordOptions,
    pub ignore: Vec<String>,
    pub facts: Vec<String>,
}

#[derive(Deserialize)]
struct ConfigKeys {
    command: Option<Spanned<OneOrMany>>,
    call: Option<Spanned<String>>,
    python: Option<String>,
    class_path: Option<OneOrMany>,
    sources: Option<OneOrMany>,
    inputs: Option<PathBuf>,
    id: Option<String>,
    each: Option<String>,
    rows: Option<String>,
    max_runs: Option<u64>,
    timeout: Option<f64>,
    jobs: Option<usize>,
    fork: Option<bool>,
    keep_alive: Option<bool>,
    unconfined: Option<bool>,
    exact: Option<bool>,
    imports: Option<bool>,
    black_box: Option<bool>,
    include: Option<Spanned<OneOrMany>>,
    exclude: Option<Spanned<OneOrMany>>,
    keep: Option<Spanned<OneOrMany>>,
    ignore_assertions: Option<bool>,
    redact: Option<Spanned<OneOrMany>>,
    outcomes: Option<Spanned<String>>,
    scrub: Option<OneOrMany>,
    tolerance: Option<f64>,
    ignore: Option<Spanned<OneOrMany>>,
    facts: Option<Spanned<OneOrMany>>,
}

/// The nearest folder, from `working_folder` upwards, that has a `runsayer.toml`.
pub fn project_folder(working_folder: &Path) -> Option<&Path> {
    working_folder.ancestors().find(|folder| folder.join(FILE).is_file())
}

impl ProjectConfig {
    pub fn find(working_folder: &Path) -> Result<Option<Self>, Error> {
        let Some(folder) = project_folder(working_folder) else { return Ok(None) };
        let path = folder.join(FILE);
        tracing::debug!(path = %path.display(), "reading options");
        let config = parse(&path, &text::read(&path, 1)?)?;
        Ok(Some(Self { folder: folder.into(), ..config }))
    }
}

/// For a command that takes no other option of a recording from `runsayer.toml`.
pub fn confinement(is_unconfined: bool, working_folder: &Path) -> Result<Confinement, Error> {
    let is_off = is_unconfined
        || ProjectConfig::find(working_folder)?.is_some_and(|config| config.options.unconfined);
    Ok(if is_off { Confinement::Off } else { Confinement::Unasked })
}

fn parse(path: &Path, source: &str) -> Result<ProjectConfig, Error> {
    let at = |span: Range<usize>, problem: String| {
        Error::at_line(path, text::line_at(source.as_bytes(), span.start), problem)
    };
    let malformed = |error: toml::de::Error| {
        let advice = match error.message().contains("escaped") {
            true => "put text with a backslash in single quotes",
            false => "correct it and try again",
        };
        let problem = format!("{}; {advice}", error.message().trim());
        at(error.span().unwrap_or_default(), problem)
    };
    let names: BTreeMap<Spanned<String>, IgnoredAny> = toml::from_str(source).map_err(malformed)?;
    if let Some(name) = names.keys().find(|name| !KEYS.contains(&name.get_ref().as_str())) {
        let advice = match suggest::closest(name.get_ref().trim_start_matches("no-"), KEYS) {
            Some(key) => format!("did you mean `{key}`?"),
            None => format!("the keys, which stand in no [section], are {}", KEYS.join(", ")),
        };
        return Err(at(name.span(), format!("unknown key `{}`; {advice}", name.get_ref())));
    }
    let keys: ConfigKeys = toml::from_str(source).map_err(malformed)?;
    if let (Some(_), Some(call)) = (&keys.command, &keys.call) {
        return Err(at(call.span(), "`call` stands in place of `command`; keep one".into()));
    }
    let words = |command: Spanned<OneOrMany>| match command.get_ref() {
        OneOrMany::Many(words) => Ok(words.clone()),
        OneOrMany::One(line) => shell_words::split(line)
            .map_err(|cause| at(command.span(), format!("{cause} in `command`; add it"))),
    };
    let outcomes = |word: Spanned<String>| {
        word.get_ref().parse::<OutcomeLabels>().map_err(|problem| at(word.span(), problem))
    };
    let checked = |texts: Option<Spanned<OneOrMany>>, problem: fn(&str) -> Option<String>| {
        let span = texts.as_ref().map(Spanned::span).unwrap_or_default();
        let list: Vec<String> = OneOrMany::list(texts.map(Spanned::into_inner));
        list.iter().find_map(|text| problem(text)).map_or(Ok(list), |cause| Err(at(span, cause)))
    };
    let bad_pattern = |text: &str| text.parse::<Pattern>().err().map(|cause| cause.to_string());
    let bad_name = |text: &str| Redaction::new(&[text.into()]).err().map(|cause| cause.to_string());
    let keep = |kinds: Spanned<OneOrMany>| {
        let (span, names) = (kinds.span(), OneOrMany::list::<String>(Some(kinds.into_inner())));
        names.join(",").parse::<KeptKinds>().map_err(|problem| at(span, problem.to_string()))
    };
    let ignore = checked(keys.ignore, |text| ignore_pattern(text).err())?;
    let facts = checked(keys.facts, |text| user_fact(text).err())?;
    let options = RecordOptions {
        command: OneOrMany::list(keys.command.map(words).transpose()?.map(OneOrMany::Many)),
        call: keys.call.map(Spanned::into_inner),
        python: keys.python.map(OsString::from),
        class_path: OneOrMany::list(keys.class_path),
        sources: OneOrMany::list(keys.sources),
        inputs: keys.inputs,
        id: keys.id,
        each: keys.each,
        rows: keys.rows,
        max_runs: keys.max_runs,
        timeout: keys.timeout,
        jobs: keys.jobs,
        fork: keys.fork,
        keep_alive: keys.keep_alive,
        unconfined: keys.unconfined.unwrap_or(false),
        exact: keys.exact,
        imports: keys.imports,
        black_box: keys.black_box,
        include: checked(keys.include, bad_pattern)?,
        exclude: checked(keys.exclude, bad_pattern)?,
        keep: keys.keep.map(keep).transpose()?,
        ignore_assertions: keys.ignore_assertions,
        redact: checked(keys.redact, bad_name)?,
        outcomes: keys.outcomes.map(outcomes).transpose()?,
        scrub: OneOrMany::list(keys.scrub),
        tolerance: keys.tolerance,
        ..RecordOptions::default()
    };
    Ok(ProjectConfig { folder: PathBuf::new(), options, ignore, facts })
}

/// A pattern of facts to ignore, or what is wrong with it.
pub fn ignore_pattern(text: &str) -> Result<Regex, String> {
    Regex::new(text).map_err(|cause| format!("cannot ignore {text:?}: {cause}"))
}

/// A fact of the user's, or what is wrong with it.
pub fn user_fact(text: &str) -> Result<UserFact, String> {
    text.parse().map_err(|cause| format!("cannot use the fact {text:?}: {cause}"))
}

#[cfg(test)]
mod tests;
