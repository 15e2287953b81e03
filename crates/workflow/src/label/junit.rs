//! Reads the verdicts of a JUnit XML report, and finds the run of each test case.

use std::collections::HashMap;
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use runsayer_store::{Entry, Mark, Origin};

use super::from_file::Claim;
use crate::{Error, text};

const DEEPEST: usize = 100;

pub(super) fn claims(path: &Path, xml: &str, entries: &[Entry]) -> Result<Vec<Claim>, Error> {
    let tests = Tests::new(entries.iter().map(|entry| entry.name.as_str()));
    let claim = |case: TestCase| {
        let run = match tests.runs_of(&case).as_slice() {
            [run] => run.to_string(),
            [first, second, ..] if case.mark.is_some() => {
                let problem = format!(
                    "{:?} may be {first:?} or {second:?}; make the report in the recording's folder",
                    case.dotted()
                );
                return Err(Error::at_line(path, case.line, problem));
            }
            _ => case.dotted(),
        };
        Ok(Claim::new(case.line, run, case.mark, Origin::Framework))
    };
    test_cases(path, xml)?.into_iter().map(claim).collect()
}

#[derive(Debug, PartialEq)]
struct TestCase {
    line: u64,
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
    let (mut line, mut counted) = (1, 0);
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
                        cases.push(test_case(&element, line).map_err(|it| malformed(line, &it))?);
                        depth_of_case = Some(depth);
                    }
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

fn test_case(element: &BytesStart, line: u64) -> Result<TestCase, String> {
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
    Ok(TestCase { line, class, name, mark: has_run.then_some(Mark::Pass) })
}

/// The runs, by the dotted names that reports give to tests.
#[derive(Default)]
struct Tests<'e> {
    whole: HashMap<String, Vec<&'e str>>,
    /// By every shorter end of those names, for a report that was made in a folder further down.
    ends: HashMap<String, Vec<&'e str>>,
}

impl<'e> Tests<'e> {
    fn new(runs: impl IntoIterator<Item = &'e str>) -> Self {
        let mut tests = Self::default();
        for run in runs {
            let name = dotted(run);
            for end in ends(&name) {
                tests.ends.entry(end.to_owned()).or_default().push(run);
            }
            tests.whole.entry(name).or_default().push(run);
        }
        tests
    }

    fn runs_of(&self, case: &TestCase) -> Vec<&'e str> {
        let name = dotted(&case.dotted());
        // nextest has a package's name, where a run has its crate's.
        let in_crate =
            || self.whole.get(&dotted(&format!("{}.{}", case.class.replace('-', "_"), case.name)));
        let similar =
            || self.ends.get(&name).or_else(|| ends(&name).find_map(|it| self.whole.get(it)));
        let bare = || self.whole.get(&dotted(&case.name));
        let untyped = || self.whole.get(&without_parameter_types(&name)?);
        let found =
            self.whole.get(&name).or_else(untyped).or_else(in_crate).or_else(similar).or_else(bare);
        found.cloned().unwrap_or_default()
    }
}

/// `tests/test_a.py::TestX::test_y[a/b]` is `tests.test_a.TestX.test_y[a/b]` in a report.
fn dotted(run: &str) -> String {
    let (test, parameters) = run.split_at(run.find('[').unwrap_or(run.len()));
    let test = test.replacen(".py::", ".", 1).replace("::", ".").replace(['/', '#'], ".");
    test + parameters
}

/// JUnit 5's `doubles[1]` is `doubles(int)[1]` in a report.
fn without_parameter_types(name: &str) -> Option<String> {
    let (method, rest) = name.split_once('(')?;
    Some(format!("{method}{}", rest.split_once(')')?.1))
}

/// The name less its first parts, longest first, down to a class or module with its test.
fn ends(name: &str) -> impl Iterator<Item = &str> {
    let test = &name[..name.find('[').unwrap_or(name.len())];
    let class = &test[..test.rfind('.').unwrap_or(0)];
    class.match_indices('.').map(|(dot, _)| &name[dot + 1..])
}

#[cfg(test)]
mod tests;
