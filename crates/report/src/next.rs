//! The runs to label next, each with what it takes to decide.

use runsayer_analysis::labelling::SuggestedRun;
use runsayer_learn::QuestionReason;
use serde_json::{Value as Json, json};

use crate::show::{self, Bounds, SCREENFUL};
use crate::{escape, words};

pub fn json(suggestions: &[SuggestedRun]) -> Json {
    let row = |it: &SuggestedRun| {
        json!({
            "run": it.entry.name,
            "why": why(it),
            "input": String::from_utf8_lossy(&it.input),
            "output": it.behaviour.output().text(),
            "ended": words::exit(it.entry.exit),
            "p_fail": it.p_fail,
        })
    };
    suggestions.iter().map(row).collect()
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(suggestions: &[SuggestedRun], tool: &str) -> String {
    let [first, ..] = suggestions else {
        return format!("No run is left to label.\nNext: {tool} status\n");
    };
    let one = |it: &SuggestedRun| {
        format!("{}: {}\n{}", escape::line(&it.entry.name), why(it), exhibit(it, &SCREENFUL))
    };
    format!(
        "{}\nNext: {tool} label {} pass|fail|skip\n",
        suggestions.iter().map(one).collect::<Vec<_>>().join("\n"),
        words::run_argument(&first.entry.name),
    )
}

/// What a person needs to see, to say whether the run is right.
pub(crate) fn exhibit(suggestion: &SuggestedRun, bounds: &Bounds) -> String {
    let SuggestedRun { entry, input, behaviour, complaint, .. } = suggestion;
    let (output, title) = (behaviour.output(), format!("Output ({})", words::exit(entry.exit)));
    let complaint =
        complaint.as_ref().map(|it| format!("  Last on stderr\n    {}\n", escape::line(it)));
    show::glimpse("Input", input, input.len() as u64, bounds)
        + &show::glimpse(&title, &output.start, output.length, bounds)
        + &complaint.unwrap_or_default()
}

fn why(suggestion: &SuggestedRun) -> String {
    let percent = 100.0 * suggestion.p_fail;
    match suggestion.reason {
        QuestionReason::Exploring => {
            "no failing run is known yet, and this one does most that no passing run did".into()
        }
        QuestionReason::Crashed => {
            "no failing run is known yet, and this one did not end normally".into()
        }
        QuestionReason::Disputed => {
            format!("plausible rules disagree about it: its chance of failing is {percent:.0}%")
        }
        QuestionReason::Unfamiliar => format!(
            "the rules expect it to {}, and its label would put them to the test",
            if percent >= 50.0 { "fail" } else { "pass" },
        ),
    }
}
