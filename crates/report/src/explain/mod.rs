//! What `explain` says: of an oracle, of tests that fail only sometimes, and of one run.

pub(crate) mod mixed;
pub(crate) mod oracle;

use runsayer_analysis::mixed::MixedTest;
use runsayer_api as api;
use runsayer_oracle::{CallInfluence, Explanation, GroundsKind, Oracle, Ruling};
use runsayer_workflow::explain::RunExplanation;

use crate::{calls, conditions, escape, judge, words};

pub fn json(oracle: Option<&Explanation>, tests: &[MixedTest]) -> api::ExplainDocument {
    let (flaky, properties) = mixed::json(tests);
    api::ExplainDocument { oracle: oracle.map(oracle::json), flaky, properties }
}

/// So many `more` tests were left out. With `all`, nothing of the oracle is.
pub fn text(oracle: Option<&Explanation>, tests: &[MixedTest], more: usize, all: bool) -> String {
    let of_tests = (!tests.is_empty()).then(|| mixed::text(tests, more));
    let of_oracle = oracle.map(|explanation| oracle::text(explanation, all));
    Vec::from_iter(of_tests.into_iter().chain(of_oracle)).join("\nOver all the runs:\n")
}

pub fn run_json(explanation: &RunExplanation, oracle: &Oracle) -> api::ExplainRunDocument {
    let RunExplanation { judged, grounds, influences, run, units, .. } = explanation;
    let calls = (oracle.grounds_kind() == GroundsKind::Calls).then(|| {
        let calls = run.trace.calls(units);
        let row = |&CallInfluence { call: position, repeats, push }| {
            let call = calls::json(&calls[position], units);
            api::InfluenceRow { call, position, repeats, push }
        };
        influences.iter().map(row).collect()
    });
    let (verdict, because) = (judge::row(judged, oracle), conditions::json(grounds));
    api::ExplainRunDocument { verdict, because, calls }
}

pub fn run_text(explanation: &RunExplanation, oracle: &Oracle) -> String {
    let RunExplanation { judged, grounds, .. } = explanation;
    let mut text = format!(
        "{}: {} (p_fail {:.2}); {}{}\n",
        escape::line(&judged.entry.name),
        judge::word(judged.verdict()),
        judged.judgement.p_fail,
        if judged.entry.label.any().is_some() { "its label is " } else { "" },
        words::effective_label(&judged.entry.label),
    );
    let lead = match &judged.judgement.ruling {
        Ruling::Sure(_) if oracle.grounds_kind() == GroundsKind::BrokenHabits => {
            if grounds.is_empty() {
                text += &format!("That is because {}.\n", judge::LIKE_THE_PASSING);
            }
            "That is because, as in no passing run that got there,"
        }
        Ruling::Sure(_) => "That is because",
        Ruling::Unsure(doubt) => {
            text += &format!("The oracle is unsure: {}.\n", escape::line(&doubt.to_string()));
            match judged.judgement.p_fail >= 0.5 {
                true => "It leans to fail, because",
                false => "It leans to pass, because",
            }
        }
    };
    if !grounds.is_empty() {
        text += &format!("{lead}\n{}", conditions::text(grounds, "here"));
    }
    text + &influences_text(explanation)
}

fn influences_text(RunExplanation { influences, run, units, .. }: &RunExplanation) -> String {
    let Some(first) = influences.first() else { return String::new() };
    let way = if first.push > 0.0 { "fail" } else { "pass" };
    let mut text = format!("These calls most move it towards {way} (in log-odds):\n");
    let calls = run.trace.calls(units);
    for CallInfluence { call, repeats, push } in influences {
        let (call, callee) = (&calls[*call], calls[*call].callee);
        let more = (*repeats > 1).then(|| format!(", the first of {repeats} in a loop"));
        let more = more.unwrap_or_default();
        let (path, line) =
            (escape::line(&units.unit(callee.unit).path), units.function(callee).line);
        let call = calls::describe(call, units, 160);
        text += &format!("  {push:+6.2}  {call}{more}\n          {path}:{line}\n");
    }
    text
}
