//! Reads the test cases of a report.

use std::io::BufReader;
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use runsayer_job::Error;
use runsayer_store::Mark;

use super::ReportedTest;
use crate::text;

const DEEPEST: usize = 100;

/// Whether a file that was found in a folder is JUnit XML.
pub(super) fn is_report(path: &Path) -> bool {
    let is_candidate = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("xml"));
    if !is_candidate || !path.is_file() {
        return false;
    }
    // Reading it in full will say what is wrong.
    let Ok(file) = text::open(path) else { return true };
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(file)), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(root)) => {
                return matches!(root.local_name().as_ref(), b"testsuite" | b"testsuites");
            }
            Ok(Event::Empty(_) | Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

pub(super) fn add_cases(
    path: &Path,
    xml: &str,
    cases: &mut Vec<ReportedTest>,
) -> Result<(), Error> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    read_elements(&mut reader, cases).map_err(|cause| {
        let offset = Some(reader.error_position()).filter(|&offset| offset > 0);
        let offset = offset.unwrap_or(reader.buffer_position());
        let line = text::line_at(xml.as_bytes(), offset as usize);
        Error::at_line(path, line, format!("{cause}; make the report again"))
    })
}

type Parsed<T> = Result<T, Box<dyn std::error::Error>>;

fn read_elements(reader: &mut Reader<&[u8]>, cases: &mut Vec<ReportedTest>) -> Parsed<()> {
    let mut suite = cases.last().map_or(0, |case| case.suite + 1);
    let (mut depth, mut suite_name) = (0, String::new());
    loop {
        match reader.read_event()? {
            Event::Start(element) if element.local_name().as_ref() == b"testcase" => {
                let (mut case, output) = read_case(reader, &element)?;
                case.suite = suite;
                // GoogleTest gives a failure outside any test neither a name nor a class.
                if case.name.is_empty() && case.class.is_empty() {
                    case.class.clone_from(&suite_name);
                }
                cases.extend(google_tests_in(&output, &case).unwrap_or_else(|| vec![case]));
            }
            Event::Start(_) if depth == DEEPEST => {
                return Err(format!("elements nest over {DEEPEST} deep").into());
            }
            Event::Start(element) => {
                depth += 1;
                if element.local_name().as_ref() == b"testsuite" {
                    (suite, suite_name) = (suite + 1, attribute(&element, "name")?);
                }
            }
            Event::End(_) => depth -= 1,
            Event::Eof if depth > 0 => return Err("the file is cut short".into()),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// Reads up to the case's end. Gives what its command printed too, if that was run by ctest.
fn read_case(reader: &mut Reader<&[u8]>, start: &BytesStart) -> Parsed<(ReportedTest, String)> {
    let [class, name, status, result] =
        ["classname", "name", "status", "result"].map(|name| attribute(start, name));
    let (class, name, status, result) = (class?, name?, status?, result?);
    let is_from_ctest = !status.is_empty() && !name.is_empty() && class == name;
    let class = if is_from_ctest { String::new() } else { class };
    let mut case = ReportedTest { class, name, is_from_ctest, ..ReportedTest::default() };
    let mut is_skipped =
        matches!(&*status, "notrun" | "disabled" | "skipped") || result == "skipped";
    let (mut has_failed, mut may_fail, mut output) = (status == "fail", false, String::new());
    loop {
        match reader.read_event()? {
            Event::Start(child) => {
                let content = reader.read_text(child.name())?;
                match child.local_name().as_ref() {
                    b"failure" | b"error" => has_failed = true,
                    b"flakyFailure" | b"flakyError" | b"rerunFailure" | b"rerunError" => {
                        case.failed_attempts += 1;
                    }
                    b"skipped" => {
                        is_skipped = true;
                        // Catch2 lists the failures that it expected too.
                        may_fail |= attribute(&child, "message")?.ends_with("with !mayfail");
                    }
                    b"system-out" if is_from_ctest => output = content.into_owned(),
                    _ => {}
                }
            }
            Event::End(_) => break,
            Event::Eof => return Err("the file is cut short".into()),
            _ => {}
        }
    }
    case.mark = match has_failed && !may_fail {
        true => Some(Mark::Fail),
        false => (!is_skipped).then_some(Mark::Pass),
    };
    Ok((case, output))
}

fn attribute(element: &BytesStart, name: &str) -> Parsed<String> {
    let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
    Ok(quick_xml::escape::unescape(&String::from_utf8_lossy(&attribute.value))?.into_owned())
}

/// The tests that GoogleTest says it ran for one of ctest's, under their own names.
fn google_tests_in(output: &str, command: &ReportedTest) -> Option<Vec<ReportedTest>> {
    let mut tests = Vec::<ReportedTest>::new();
    for line in output.lines() {
        if let Some((_, rest)) = line.split_once("[ RUN      ] ") {
            let (class, name) = rest.trim_start_matches("\x1b[m").trim().split_once('.')?;
            let (suite, class, name) = (command.suite, class.to_owned(), name.to_owned());
            tests.push(ReportedTest { suite, class, name, ..ReportedTest::default() });
        } else if let Some(test) = tests.last_mut().filter(|test| line.contains(&test.name)) {
            let endings = [("[       OK ] ", Mark::Pass), ("[  FAILED  ] ", Mark::Fail)];
            let ending = endings.into_iter().find(|(words, _)| line.contains(words));
            test.mark = test.mark.or(ending.map(|(_, mark)| mark));
        }
    }
    // A test that crashed has no ending.
    let is_alone = tests.len() == 1;
    let last = tests.last_mut()?;
    if is_alone || !output.contains("[----------] Global test environment tear-down") {
        last.mark = last.mark.or(command.mark.filter(|&mark| is_alone || mark == Mark::Fail));
    }
    Some(tests)
}
