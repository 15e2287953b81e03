//! Reads the verdicts of a JUnit XML report.

mod matching;

use std::collections::HashMap;
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use runsayer_store::{Entry, Mark, Origin};
use runsayer_trace::{Exit, Repetition, TestOutcome};

use super::from_file::Claim;
use crate::{Error, runs, text};
use matching::RunIndex;

const DEEPEST: usize = 100;

pub(super) fn claims(path: &Path, xml: &str, entries: &[Entry]) -> Result<Vec<Claim>, Error> {
    let cases = test_cases(path, xml)?;
    let index = RunIndex::new(entries.iter().map(|entry| entry.name.as_str()));
    let names =
        index.runs_of(&cases).map_err(|(line, problem)| Error::at_line(path, line, problem))?;
    let mut later_attempts = HashMap::<&str, Vec<&Entry>>::new();
    for entry in entries.iter().filter(|entry| matches!(entry.exit, Exit::Test(_))) {
        if let Some((Repetition::Attempt, first)) = entry.repeats(entries) {
            later_attempts.entry(&first.name).or_default().push(entry);
        }
    }
    let claim = |(case, name): (&TestCase, Option<&str>)| {
        let claim =
            |run: &str, mark| Claim::new(case.line, run.to_owned(), mark, Origin::Framework);
        let Some(name) = name else { return claim(&case.dotted(), case.mark) };
        let Some(later) = later_attempts.get(name).filter(|_| name != case.name) else {
            return claim(name, case.mark);
        };
        // A report has one verdict for a test that was tried again, which is not that of every
        // attempt.
        let agrees = |attempt: &&Entry| {
            (attempt.exit == Exit::Test(TestOutcome::Passed)) == (case.mark == Some(Mark::Pass))
        };
        let attempt =
            runs::named(entries, name).into_iter().chain(later.iter().copied()).find(agrees);
        attempt.map_or_else(|| claim(name, None), |attempt| claim(&attempt.name, case.mark))
    };
    Ok(cases.iter().zip(names).map(claim).collect())
}

#[derive(Debug, PartialEq)]
struct TestCase {
    line: u64,
    /// How many suites began before it.
    suite: usize,
    class: String,
    name: String,
    /// None when it was skipped.
    mark: Option<Mark>,
}

impl TestCase {
    fn dotted(&self) -> String {
        if self.class.is_empty() {
            self.name.clone()
        } else {
            format!("{}.{}", self.class, self.name)
        }
    }
}

fn test_cases(path: &Path, xml: &str) -> Result<Vec<TestCase>, Error> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let line_at = |offset: u64| text::line_at(xml.as_bytes(), offset as usize);
    let malformed = |line, cause: &dyn ToString| {
        Error::at_line(path, line, format!("{}; make the report again", cause.to_string()))
    };
    let mut cases = Vec::<TestCase>::new();
    let (mut depth, mut depth_of_case) = (0, None);
    let (mut line, mut counted, mut suite) = (1, 0, 0);
    loop {
        let offset = (reader.buffer_position() as usize).min(xml.len());
        line += text::line_at(&xml.as_bytes()[counted..], offset - counted) - 1;
        counted = offset;
        match reader.read_event().map_err(|it| malformed(line_at(reader.error_position()), &it))? {
            Event::Start(_) if depth == DEEPEST => {
                return Err(malformed(line, &format!("elements nest over {DEEPEST} deep")));
            }
            Event::Start(element) => {
                let in_case = depth_of_case == Some(depth);
                depth += 1;
                match (element.local_name().as_ref(), cases.last_mut().filter(|_| in_case)) {
                    (b"testcase", _) => {
                        cases.push(
                            test_case(&element, line, suite).map_err(|it| malformed(line, &it))?,
                        );
                        depth_of_case = Some(depth);
                    }
                    (b"testsuite", _) => suite += 1,
                    (b"failure" | b"error", Some(case)) => case.mark = Some(Mark::Fail),
                    (b"skipped", Some(case)) if case.mark == Some(Mark::Pass) => case.mark = None,
                    _ => {}
                }
            }
            Event::End(_) => {
                depth_of_case = depth_of_case.filter(|&of_case| of_case < depth);
                depth -= 1;
            }
            Event::Eof if depth > 0 => return Err(malformed(line, &"the file is cut short")),
            Event::Eof if cases.is_empty() => {
                return Err(Error::in_file(path, "it has no <testcase>; give JUnit XML or CSV"));
            }
            Event::Eof => return Ok(cases),
            _ => {}
        }
    }
}

fn test_case(element: &BytesStart, line: u64, suite: usize) -> Result<TestCase, String> {
    let attribute = |name: &str| -> quick_xml::Result<_> {
        let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
        Ok(quick_xml::escape::unescape(&String::from_utf8_lossy(&attribute.value))?.into_owned())
    };
    let [class, name, status] =
        ["classname", "name", "status"].map(|name| attribute(name).map_err(|it| it.to_string()));
    let (class, name) = (class?, name?);
    if name.is_empty() {
        return Err("this <testcase> has no name".into());
    }
    let has_run = !matches!(status?.as_str(), "notrun" | "disabled" | "skipped");
    Ok(TestCase { line, suite, class, name, mark: has_run.then_some(Mark::Pass) })
}

#[cfg(test)]
mod tests;
