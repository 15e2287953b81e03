//! A run that a person is asked about: what it did, the values that bear on it, and why it is asked.

use runsayer_analysis::labelling::SuggestedRun;
use runsayer_learn::{QuestionReason, SiteObservation, SiteValues};
use runsayer_trace::Value;

use crate::excerpt::{self, ExcerptLimits};
use crate::sections::{self, RunContents};
use crate::{escape, value, words};

/// The lines for each part of a run that are tried, until all of it fits the screen.
const HEIGHTS: [usize; 7] = [40, 24, 16, 12, 8, 6, 4];
const LONGEST_CODE: usize = 60;
const LONGEST_VALUE: usize = 60;

fn contents(run: &SuggestedRun) -> RunContents<'_> {
    let SuggestedRun { split, input, behaviour, stderr, .. } = run;
    RunContents { split: split.as_ref(), input, behaviour, stderr }
}

/// The run's name, and where it came from.
pub(crate) fn heading(run: &SuggestedRun) -> String {
    let origin = sections::origin(&run.entry, run.split.as_ref());
    escape::line(&run.entry.name) + &origin.map(|origin| format!(" ({origin})")).unwrap_or_default()
}

/// What a person needs to see, to say whether the run is right.
pub(crate) fn body(run: &SuggestedRun, limits: &ExcerptLimits) -> String {
    let contents = contents(run);
    contents.text(&contents.sections_to_judge(), limits) + &values_text(&run.values, limits.columns)
}

/// All of it, in so many rows and columns if it can be.
pub(crate) fn within(run: &SuggestedRun, (rows, columns): (usize, usize)) -> String {
    let (contents, width) = (contents(run), columns.max(24) - 4);
    let (sections, heading) = (contents.sections_to_judge(), heading(run));
    let end = format!("{}  {}\n", values_text(&run.values, width), why(run.reason));
    let mut text = String::new();
    for lines in HEIGHTS.into_iter().filter(|&lines| lines <= rows.max(4)) {
        let limits = ExcerptLimits { lines, width, columns: width, elsewhere: "the key d" };
        text = format!("\n{heading}\n{}{end}", contents.text(&sections, &limits));
        if excerpt::height(&Vec::from_iter(text.lines()), width + 4) <= rows {
            break;
        }
    }
    text
}

/// It does not say what the rules expect, which could sway the answer.
pub(crate) fn why(reason: QuestionReason) -> &'static str {
    match reason {
        QuestionReason::Exploring => "Asked because it does most that no passing run did.",
        QuestionReason::Crashed => "Asked because it did not end normally.",
        QuestionReason::Audited => "Asked because it was drawn at random for the audit.",
        QuestionReason::Disputed => "Asked because plausible rules disagree about it.",
        QuestionReason::Unfamiliar => "Asked because its label would put the rules to the test.",
    }
}

fn values_text(values: &[SiteValues], columns: usize) -> String {
    if values.is_empty() {
        return String::new();
    }
    format!("  On the way\n{}", excerpt::indented(&value_lines(values, columns), "    "))
}

/// Each after its file and line.
pub(crate) fn value_lines(values: &[SiteValues], columns: usize) -> Vec<String> {
    let place = |values: &SiteValues| {
        let file = values.path.rsplit('/').next().unwrap_or_default();
        format!("{}:{}", escape::clipped(file, LONGEST_CODE), values.line)
    };
    let lines = words::aligned(values.iter().map(place), columns / 2).into_iter().zip(values);
    let lines = lines.map(|(place, values)| {
        let room = columns.saturating_sub(place.chars().count() + 2);
        format!("{place}  {}", statement(values, room))
    });
    lines.collect()
}

/// As in `qty = 100`, or `qty > 100 was false (100 and 100)`. It takes about `room` characters.
pub(crate) fn statement(values: &SiteValues, room: usize) -> String {
    let code = Vec::from_iter(values.code.split_whitespace()).join(" ");
    let code = escape::clipped(&code, LONGEST_CODE.min(room / 2).max(LONGEST_CODE / 2));
    let room = room.saturating_sub(code.chars().count() + " returned ".len());
    let listed = |values: &[Value], between: &str| {
        let whole = |value| value::short(value, LONGEST_VALUE);
        let text = Vec::from_iter(values.iter().map(whole)).join(between);
        if text.chars().count() <= room {
            return text;
        }
        let share = (room / values.len()).saturating_sub(between.len()).clamp(14, LONGEST_VALUE);
        Vec::from_iter(values.iter().map(|value| value::short(value, share))).join(between)
    };
    let few = |values, has_more| listed(values, ", ") + if has_more { ", …" } else { "" };
    match &values.seen {
        SiteObservation::Values(values, has_more) => format!("{code} = {}", few(values, *has_more)),
        SiteObservation::Results(values, has_more) => {
            format!("{code} returned {}", few(values, *has_more))
        }
        SiteObservation::Decision { times, operands } => {
            let went = match *times {
                [1, 0] => "true".to_owned(),
                [0, 1] => "false".to_owned(),
                [all, 0] => format!("true all {all} times"),
                [0, all] => format!("false all {all} times"),
                [yes, no] => format!("true {yes} of {} times", yes.saturating_add(no)),
            };
            let once = if matches!(times, [1, 0] | [0, 1]) { "" } else { "once " };
            let operands =
                operands.as_ref().map(|pair| format!(" ({once}{})", listed(pair, " and ")));
            format!("{code} was {went}{}", operands.unwrap_or_default())
        }
    }
}
