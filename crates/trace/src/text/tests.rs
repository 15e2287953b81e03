//! Reading and writing text traces.

use proptest::prelude::*;

use super::*;
use crate::Flags;

fn rewritten(text: &str, style: Style) -> Vec<String> {
    let mut units = Units::default();
    let trace = read(text, &mut units).unwrap();
    assert!(trace.is_consistent(&units));
    write(&trace, &units, style)
}

const NESTED: &str = "area side, 3, 3\narea side, 4, 4\nmain area, 3 4, 12\nmain show, 12, \n";

#[test]
fn calls_are_nested_again_from_the_order_of_their_returns() {
    let trace = read(NESTED, &mut Units::default()).unwrap();
    let parents: Vec<_> = trace.frames.iter().map(|frame| frame.parent).collect();
    assert_eq!(parents, [None, Some(FrameId(0)), Some(FrameId(0)), None]);
    assert_eq!(rewritten(NESTED, Style::Visited), ["area", "side", "side", "show"]);
    assert_eq!(rewritten("a\r\n\r\nb\r\n", Style::Visited), ["a", "b"]);
}

#[test]
fn the_unsigned_encoding_gives_the_numbers_of_the_thesis() {
    let lines = rewritten("a b, -6 -1099512676352 Hi true, -0.5", Style::Unsigned);
    assert_eq!(lines, ["a b, 4294967290 4294967039 4293918720 72 105 1, -0.5"]);
}

#[test]
fn a_long_trace_keeps_a_sample_and_exact_summaries() {
    let text = "a b, 1, 2\n".repeat(5000) + "a b, -1, 2\n";
    let trace = read(&text, &mut Units::default()).unwrap();
    assert_eq!((trace.frames.len(), trace.summaries[0].count(Outcome::CALLED)), (64, 5001));
    assert!(trace.summaries[1].flags.has_any(Flags::NEGATIVE));
    assert!(trace.summaries.iter().all(|summary| summary.sampled_from.is_some()));
}

#[test]
fn a_line_of_another_form_is_named() {
    for line in ["a b c, 1, 2", "a b, 1", "a, 1, 2", ", ,"] {
        let bad = read(&format!("a b, ,\n\n{line}\n"), &mut Units::default()).unwrap_err();
        assert_eq!(bad.line, 3, "{line}");
    }
}

#[test]
fn every_name_that_is_written_can_be_read() {
    let longest = "é".repeat(LONGEST_NAME);
    let line = format!("{longest} {longest}, , ");
    assert_eq!(rewritten(&line, Style::Plain), [line]);
    assert!(read(&format!("{longest}x"), &mut Units::default()).is_err());

    let mut units = Units::default();
    let trace = read("a", &mut units).unwrap();
    let mut unit = Unit::clone(units.iter().next().unwrap());
    unit.functions[0].name = format!("{longest}<{longest}>");
    let mut renamed = Units::default();
    renamed.insert(unit.into());
    assert_eq!(write(&trace, &renamed, Style::Visited), [longest]);
}

proptest! {
    #[test]
    fn any_calls_read_back(
        calls in prop::collection::vec(("[-abc]", "[abc]", "((-?[1-9]{1,3}|[x-z]{1,3}|true|0\\.5|NaN) ){0,3}", "([1-9] ){0,2}"), 0..30)
    ) {
        let line = |(caller, callee, arguments, results): &(String, String, String, String)| {
            format!("{caller} {callee}, {}, {}", arguments.trim(), results.trim())
        };
        let lines: Vec<_> = calls.iter().map(line).collect();
        prop_assert_eq!(rewritten(&lines.join("\n"), Style::Plain), lines);
    }

    #[test]
    fn any_text_gives_a_sound_trace_or_an_error(text in "[ab, \n1é-]{0,60}") {
        let mut units = Units::default();
        prop_assert!(read(&text, &mut units).ok().is_none_or(|trace| trace.is_consistent(&units)));
    }
}
