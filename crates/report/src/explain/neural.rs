//! The calls that a network goes by.

use runsayer_oracle::{CallInfluence, CallsExplanation, InfluentialCall};
use runsayer_workflow::explain::RunExplanation;
use serde_json::{Value as Json, json};

use crate::{escape, show};

const FIRST_FEW: usize = 5;

pub(super) fn json(explanation: &CallsExplanation) -> Json {
    let CallsExplanation { failing, passing, settings, influential } = explanation;
    let call = |it: &InfluentialCall| {
        let caller = Some(&it.caller).filter(|it| !it.is_empty());
        json!({"caller": caller, "callee": it.callee, "file": it.path, "line": it.line, "source": it.source, "share": it.share})
    };
    json!({
        "failing": failing,
        "passing": passing,
        "settings": settings,
        "calls": influential.iter().map(call).collect::<Json>(),
    })
}

pub(super) fn text(explanation: &CallsExplanation, all: bool) -> String {
    let CallsExplanation { failing, passing, influential, .. } = explanation;
    let mut text = format!(
        "A network reads each run's calls, as it learned from {failing} failing and {passing} \
         passing runs.\nIt has no rule. These calls did most to move the failing runs:\n"
    );
    for call in influential.iter().take(if all { usize::MAX } else { FIRST_FEW }) {
        let by = if call.caller.is_empty() {
            String::new()
        } else {
            format!(", called by `{}`", call.caller)
        };
        let (what, share) = (escape::line(&format!("`{}`{by}", call.callee)), 100.0 * call.share);
        let (path, source) = (escape::line(&call.path), escape::clipped(&call.source, 120));
        text += &format!("  {share:3.0}%  {what}\n          {path}:{}  {source}\n", call.line);
    }
    text + "`runsayer explain RUN` shows one run's calls, with their values.\n"
}

pub(super) fn influences_json(
    RunExplanation { influences, run, units, .. }: &RunExplanation,
) -> Json {
    let calls = run.trace.calls(units);
    let row = |&CallInfluence { call, repeats, push }: &CallInfluence| {
        let mut row = show::call_json(&calls[call], units);
        (row["position"], row["repeats"], row["push"]) = (call.into(), repeats.into(), push.into());
        row
    };
    influences.iter().map(row).collect()
}

pub(super) fn influences_text(
    RunExplanation { influences, run, units, .. }: &RunExplanation,
) -> String {
    let Some(first) = influences.first() else { return String::new() };
    let way = if first.push > 0.0 { "fail" } else { "pass" };
    let mut text = format!("These calls most move it towards {way} (in log-odds):\n");
    let calls = run.trace.calls(units);
    for CallInfluence { call, repeats, push } in influences {
        let (call, callee) = (&calls[*call], calls[*call].callee);
        let more = if *repeats > 1 {
            format!(", the first of {repeats} in a loop")
        } else {
            String::new()
        };
        let (path, line) =
            (escape::line(&units.unit(callee.unit).path), units.function(callee).line);
        text += &format!(
            "  {push:+6.2}  {}{more}\n          {path}:{line}\n",
            show::describe(call, units, 160)
        );
    }
    text
}
