//! Results as JUnit XML, with a test case for each run.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::escape;

pub(crate) struct Case<'c> {
    pub run: &'c str,
    pub outcome: Outcome,
}

pub(crate) enum Outcome {
    Passed,
    Failed { message: String, details: String },
    Skipped { message: String },
}

/// The cases come out in the order of their names.
pub(crate) fn document(command: &str, mut cases: Vec<Case>) -> String {
    cases.sort_by_key(|case| case.run);
    let count = |is_it: fn(&Outcome) -> bool| cases.iter().filter(|it| is_it(&it.outcome)).count();
    let suite = format!("runsayer.{command}");
    let totals = [
        ("name", suite.clone()),
        ("tests", cases.len().to_string()),
        ("failures", count(|it| matches!(it, Outcome::Failed { .. })).to_string()),
        ("errors", "0".to_owned()),
        ("skipped", count(|it| matches!(it, Outcome::Skipped { .. })).to_string()),
    ];
    let totals = || totals.iter().map(|(name, value)| (*name, value.as_str()));
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    let mut write = || {
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.create_element("testsuites").with_attributes(totals()).write_inner_content(|xml| {
            let element = xml.create_element("testsuite").with_attributes(totals());
            let all = |xml: &mut _| cases.iter().try_for_each(|case| write_case(xml, &suite, case));
            element.write_inner_content(all).map(drop)
        })?;
        io::Result::Ok(())
    };
    write().expect("it is written to memory");
    String::from_utf8(xml.into_inner()).expect("it is made of text") + "\n"
}

fn write_case(xml: &mut Writer<Vec<u8>>, suite: &str, case: &Case) -> io::Result<()> {
    let name = allowed(escape::line(case.run));
    let element =
        xml.create_element("testcase").with_attributes([("classname", suite), ("name", &name)]);
    let (tag, message, details) = match &case.outcome {
        Outcome::Passed => return element.write_empty().map(drop),
        Outcome::Failed { message, details } => ("failure", message, details.as_str()),
        Outcome::Skipped { message } => ("skipped", message, ""),
    };
    let (message, details) = (allowed(escape::line(message)), allowed(escape::block(details)));
    let inner = |xml: &mut Writer<_>| {
        let element = xml.create_element(tag).with_attribute(("message", message.as_str()));
        element.write_text_content(BytesText::new(&details)).map(drop)
    };
    element.write_inner_content(inner).map(drop)
}

/// Beside the controls, XML has no way to write these two.
fn allowed(text: String) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use quick_xml::Reader;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_stays_inside_its_element(text in "(<a>|</failure>|]]>|[\"'&\\x00\\x1b\n\u{ffff}é]){0,12}") {
            let outcome = Outcome::Failed { message: text.clone(), details: text.clone() };
            let xml = document("judge", vec![Case { run: &text, outcome }]);
            prop_assert!(!xml.contains(['\0', '\x1b', '\u{ffff}']), "{:?}", xml);
            let (mut reader, mut tags) = (Reader::from_str(&xml), Vec::new());
            while let event = reader.read_event().unwrap() && event != Event::Eof {
                if let Event::Start(tag) = event {
                    prop_assert!(tag.attributes().all(|it| it.is_ok()));
                    tags.push(String::from_utf8(tag.name().0.to_vec()).unwrap());
                }
            }
            prop_assert_eq!(tags, ["testsuites", "testsuite", "testcase", "failure"]);
        }
    }
}
