//! Labels from JUnit XML reports. Their test cases are parsed, matched to tests, and their
//! outcomes handed to the attempts that had them.

mod attempts;
mod matching;
mod parsing;

use std::path::{Path, PathBuf};

use runsayer_job::labels::{self, LabelCounts, LabelRemarks};
use runsayer_job::{Error, NameList, Observer, Warning, suggest};
use runsayer_store::{Entry, Mark, Origin, Store};
use runsayer_trace::Redaction;
use walkdir::WalkDir;

use super::row::MOST_MEGABYTES;
use crate::text;
use attempts::ReportedVerdicts;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ReportedTest {
    /// Cases of one suite have the same number.
    suite: usize,
    class: String,
    name: String,
    /// None when it was skipped.
    mark: Option<Mark>,
    /// How many more attempts it tells of, all of which failed.
    failed_attempts: usize,
    /// The name is one that ctest gave to a command.
    is_from_ctest: bool,
}

impl ReportedTest {
    /// Surefire and Gradle have one such case for all the tests that a class's set-up has failed.
    fn is_failure_of_class(&self) -> bool {
        let names = ["", &self.class, "initializationError", "executionError", "classMethod"];
        self.mark == Some(Mark::Fail) && names.contains(&self.name.as_str())
    }

    fn dotted(&self) -> String {
        let separator = if self.class.is_empty() || self.name.is_empty() { "" } else { "." };
        format!("{}{separator}{}", self.class, self.name)
    }
}

pub(super) fn is_xml(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

/// The test cases of one report.
pub(super) fn parse(path: &Path, xml: &str) -> Result<Vec<ReportedTest>, Error> {
    let mut cases = Vec::new();
    parsing::add_cases(path, xml, &mut cases)?;
    if cases.is_empty() {
        return Err(Error::in_file(path, "it has no <testcase>; give JUnit XML or CSV"));
    }
    Ok(cases)
}

/// The test cases of these reports, and of those below these folders.
pub(super) fn read_all(paths: &[PathBuf]) -> Result<Vec<ReportedTest>, Error> {
    let mut cases = Vec::new();
    for file in paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()) {
        let file = file.map_err(|error| {
            let path = error.path().unwrap_or(&paths[0]).to_owned();
            let cause = error.into_io_error().unwrap_or_else(|| std::io::Error::other("a loop"));
            Error::CannotRead { path, cause }
        })?;
        let path = file.path();
        let is_named = file.depth() == 0 && !path.is_dir();
        if is_named || parsing::is_report(path) {
            let xml = text::read(path, MOST_MEGABYTES)?;
            if !is_xml(&xml) {
                let problem = "it is no JUnit XML; give CSV one file at a time";
                return Err(Error::in_file(path, problem));
            }
            parsing::add_cases(path, &xml, &mut cases)?;
        }
    }
    if cases.is_empty() {
        let problem = "no report here has a <testcase>; give JUnit XML, or the folder that has it";
        return Err(Error::in_file(&paths[0], problem));
    }
    Ok(cases)
}

/// `path` is where the first of the cases came from.
pub(super) fn label(
    store: &Store,
    path: &Path,
    cases: &[ReportedTest],
    remarks: &LabelRemarks,
    observer: &dyn Observer,
) -> Result<LabelCounts, Error> {
    let entries = store.entries()?;
    let verdicts = ReportedVerdicts::of(cases, &entries);
    if verdicts.unknown.len() == cases.len() {
        return Err(Error::in_file(path, nothing_matches(&cases[0], &entries)));
    }
    let names = |cases: &[&ReportedTest]| {
        let with_a_verdict = cases.iter().filter(|case| case.mark.is_some());
        let mut names = Vec::from_iter(with_a_verdict.map(|case| shown(case)));
        names.dedup();
        names
    };
    let contradicted = verdicts.contradicted.iter().map(|(entry, _)| entry.name.clone());
    let problems = [
        (names(&verdicts.unknown), "no run has such a name, as `runsayer runs` lists them"),
        (names(&verdicts.ambiguous), "the report's names do not tell several tests apart"),
        (
            contradicted.collect(),
            "the report has another outcome than was recorded; give the report that the \
             recorded command wrote",
        ),
    ];
    for (names, cause) in problems {
        NameList(names).warn(observer, |runs| Warning::NotLabelled { runs, cause: cause.into() });
    }
    let label = |entry: &Entry, mark| remarks.label(entry.subject(), mark, Origin::Framework);
    let labels = verdicts.marks.iter().map(|&(entry, mark)| (entry, label(entry, mark)));
    labels::save(store, &Vec::from_iter(labels), verdicts.left_out, observer)
}

/// The runs that the report calls failing, whatever their outcome is now.
pub(super) fn failing<'e>(cases: &[ReportedTest], entries: &'e [Entry]) -> Vec<&'e Entry> {
    let ReportedVerdicts { marks, contradicted, .. } = ReportedVerdicts::of(cases, entries);
    let marks = marks.into_iter().chain(contradicted);
    marks.filter(|&(_, mark)| mark == Mark::Fail).map(|(entry, _)| entry).collect()
}

fn shown(case: &ReportedTest) -> String {
    Redaction::standard().text(&case.dotted()).into_owned()
}

fn nothing_matches(first: &ReportedTest, entries: &[Entry]) -> String {
    let name = shown(first);
    let next_step = match suggest::closest(&name, entries.iter().map(|entry| entry.name.as_str())) {
        Some(run) => format!("the nearest run is {run:?}"),
        None => "`runsayer runs` lists the names".to_owned(),
    };
    format!("none of its test cases, such as {name:?}, is a run of this store; {next_step}")
}

#[cfg(test)]
mod tests;
