//! A gate's conclusion for a build server, as JUnit XML and as Markdown.

use std::collections::HashMap;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use runsayer_job::gate::{CheckOutcome, Finding, Gate, GateCheck, GateConclusion};

use crate::{escape, words};

/// A pull request's comment has a limit, and so has its reader.
const MOST_ROWS: usize = 20;
const WIDEST: usize = 200;
const UNCHECKED: &str = "nothing was checked";

/// Why one check did not pass.
pub struct CheckMessage {
    pub line: String,
    pub details: String,
}

/// What a command has to say beyond its gate.
pub trait GateDetails {
    /// By the name of a check that did not pass.
    fn messages(&self) -> HashMap<&str, CheckMessage>;

    /// The outcome in a few words.
    fn headline(&self) -> String;

    /// What a reader must know if nothing was found.
    fn reservation(&self) -> Option<&'static str> {
        None
    }

    /// The rest of the summary.
    fn markdown(&self) -> String;
}

/// A line for each kind of finding, as in "3 judged failing".
pub(crate) fn findings(conclusion: &GateConclusion) -> Vec<String> {
    let GateConclusion::Findings(findings) = conclusion else { return Vec::new() };
    let line = |finding: Finding, count| format!("{} {}", words::grouped(count), finding.words().1);
    findings.iter().map(|(&finding, &count)| line(finding, count)).collect()
}

/// A test case for each check, by name. Without `details`, the command ended in an error.
pub fn junit(command: &str, gate: &Gate, details: Option<&dyn GateDetails>) -> String {
    let mut messages = details.map(GateDetails::messages).unwrap_or_default();
    let mut cases = Vec::new();
    for GateCheck { name, outcome } in &gate.checks {
        let (status, what) = match *outcome {
            CheckOutcome::Passed => (TestCaseStatus::success(), ""),
            CheckOutcome::Found(finding) => (failure(), finding.words().1),
            CheckOutcome::Known(_) => (TestCaseStatus::skipped(), "a known failure"),
            CheckOutcome::Skipped(reason) => (TestCaseStatus::skipped(), reason),
        };
        let message = match messages.remove(name.as_str()) {
            Some(CheckMessage { line, details }) => {
                CheckMessage { line: format!("{what}: {line}"), details }
            }
            None => CheckMessage { line: what.to_owned(), details: String::new() },
        };
        cases.push((name.as_str(), status, message));
    }
    if let GateConclusion::Unchecked(details) = gate.conclusion() {
        cases.push((command, failure(), CheckMessage { line: UNCHECKED.into(), details }));
    }
    junit_document(&format!("runsayer.{command}"), cases)
}

fn failure() -> TestCaseStatus {
    TestCaseStatus::non_success(NonSuccessKind::Failure)
}

fn junit_document(name: &str, mut cases: Vec<(&str, TestCaseStatus, CheckMessage)>) -> String {
    // XML has no way to write these two, and quick-junit would drop a tab.
    let writable =
        |text: String| text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").replace('\t', "    ");
    cases.sort_by_key(|&(run, ..)| run);
    let mut suite = TestSuite::new(name);
    for (run, mut status, CheckMessage { line, details }) in cases {
        let is_failure = matches!(status, TestCaseStatus::NonSuccess { .. });
        status.set_message(writable(escape::line(&line)));
        let details = if is_failure { escape::block(&details) } else { String::new() };
        status.set_description(writable(details));
        let mut case = TestCase::new(writable(escape::line(run)), status);
        case.set_classname(name);
        suite.add_test_case(case);
    }
    let mut report = quick_junit::Report::new(name);
    report.add_test_suite(suite).to_string().expect("it is written to memory")
}

pub fn markdown(command: &str, gate: &Gate, details: Option<&dyn GateDetails>) -> String {
    let headline = details.map_or(UNCHECKED.into(), GateDetails::headline);
    let (rest, conclusion) =
        (details.map(GateDetails::markdown).unwrap_or_default(), gate.conclusion());
    let verdict = match &conclusion {
        GateConclusion::Clear => match details.and_then(GateDetails::reservation) {
            Some(reservation) => format!("**Passed.** Nothing was found, but {reservation}."),
            None => "**Passed.** Nothing was found.".to_owned(),
        },
        GateConclusion::Findings(_) => {
            format!("**Failed.** Found: {}.", findings(&conclusion).join("; "))
        }
        GateConclusion::Unchecked(cause) => format!("**Error.** {}", code(cause)),
    };
    format!("### runsayer {command}: {headline}\n\n{verdict}\n{rest}")
}

/// A code span that is safe in a table's cell. Whatever came from a program goes in one.
pub(crate) fn code(text: &str) -> String {
    whole_code(&escape::clipped(text, WIDEST))
}

/// The same, however long it is.
pub(crate) fn whole_code(text: &str) -> String {
    let text = escape::line(text).replace('|', "¦");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    if text.trim().is_empty() { String::new() } else { format!("{fence}{pad}{text}{pad}{fence}") }
}

/// A Markdown table, or nothing if there is no row.
pub(crate) fn table<const N: usize>(
    header: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> String {
    let more = match rows.len() {
        0 => return String::new(),
        1..=MOST_ROWS => String::new(),
        count => format!("\n… and {} more.\n", count - MOST_ROWS),
    };
    let rows: String =
        rows.take(MOST_ROWS).map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("\n| {} |\n|{}\n{rows}{more}", header.join(" | "), "---|".repeat(N))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use quick_xml::Reader;
    use quick_xml::events::Event;

    use super::*;

    proptest! {
        #[test]
        fn no_text_ends_its_span_or_its_cell(text in "a[`|\\\\\n<>*a ]{0,20}") {
            let span = code(&text);
            let fence = &span[..span.find(|c| c != '`').unwrap()];
            let inside = span.strip_prefix(fence).unwrap().strip_suffix(fence).unwrap();
            prop_assert!(!inside.contains(fence) && !inside.contains(['|', '\n']));
        }

        #[test]
        fn any_text_stays_inside_its_element(text in "(<a>|</failure>|]]>|[\"'&\\x00\\x1b\n\u{ffff}é]){0,12}") {
            let message = CheckMessage { line: text.clone(), details: text.clone() };
            let xml = junit_document("judge", vec![(&text, failure(), message)]);
            prop_assert!(!xml.contains(['\0', '\x1b', '\u{ffff}']), "{:?}", xml);
            let (mut reader, mut tags) = (Reader::from_str(&xml), Vec::new());
            while let event = reader.read_event().unwrap() && event != Event::Eof {
                if let Event::Start(tag) = event {
                    prop_assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                    tags.push(String::from_utf8(tag.name().0.to_vec()).unwrap());
                }
            }
            prop_assert_eq!(tags, ["testsuites", "testsuite", "testcase", "failure"]);
        }
    }
}
