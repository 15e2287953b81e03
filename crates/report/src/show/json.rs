//! One run as JSON.

use runsayer_job::runs::RunDetails;
use runsayer_trace::{Call, Ending, Exit, KeptKinds, Output, TestOutcome, Units};
use serde_json::{Value as Json, json};

use super::calls_made;
use crate::{runs, value};

pub fn json(details: &RunDetails) -> Json {
    let RunDetails { entry, run, units, history } = details;
    let behaviour = &run.behaviour;
    let calls = run.trace.calls(units);
    let outputs = [
        ("stdout", Some(&behaviour.stdout)),
        ("stderr", Some(&run.stderr)),
        ("file", behaviour.written_file()),
        ("result", behaviour.result.as_ref()),
    ];
    let cut = outputs
        .into_iter()
        .filter_map(|(name, output)| Some((name, output.filter(|output| output.is_cut())?.length)));
    let history = history.iter().map(|label| {
        json!({
            "label": label.mark.name(),
            "origin": label.origin.name(),
            "by": label.by,
            "note": label.note,
            "given": jiff::Timestamp::from_second(label.given).ok().map(|it| it.to_string()),
        })
    });
    let fields = [
        ("input", json!(String::from_utf8_lossy(&run.input))),
        ("stdout", json!(behaviour.stdout.text())),
        ("stderr", json!(run.stderr.text())),
        ("file", json!(behaviour.written_file().map(Output::text))),
        ("result", behaviour.result.as_ref().map_or(Json::Null, result)),
        ("exit", json!(exit_code(behaviour.exit))),
        ("cut", Json::Object(cut.map(|(name, length)| (name.into(), length.into())).collect())),
        ("lines", json!(run.trace.lines(units))),
        ("calls", calls.iter().map(|call| call_json(call, units)).collect()),
        ("calls_made", json!(calls_made(details))),
        ("sampled", json!(is_sampled(details))),
        ("kept", json!(run.trace.kept)),
        ("history", history.collect()),
    ];
    let mut document = runs::entry_json(entry);
    for (name, field) in fields {
        document[name] = field;
    }
    document
}

/// Events of a kind that was not kept are missing too, but not by sampling.
fn is_sampled(RunDetails { run, units, .. }: &RunDetails) -> bool {
    let mut with_gaps = run.trace.summaries.iter().filter(|it| it.sampled_from.is_some());
    with_gaps.any(|it| run.trace.kept.has(KeptKinds::of(units.site(it.site).kind)))
}

/// A result that was cut is no longer JSON, and stays text.
fn result(output: &Output) -> Json {
    serde_json::from_slice(&output.start).unwrap_or_else(|_| json!(output.text()))
}

fn exit_code(exit: Exit) -> Option<i32> {
    match exit {
        Exit::Code(code) => Some(code),
        Exit::Signal(signal) => Some(signal.saturating_neg()),
        Exit::TimedOut | Exit::Interrupted => None,
        Exit::Test(TestOutcome::Passed | TestOutcome::Skipped) => Some(0),
        Exit::Test(TestOutcome::Failed | TestOutcome::Crashed) => Some(1),
    }
}

pub(crate) fn call_json(call: &Call, units: &Units) -> Json {
    let names = || call.arguments.iter().map(|&(site, _)| units.site(site).text.as_str());
    let values = || call.arguments.iter().map(|&(_, value)| value);
    let mut cut: Vec<_> =
        names().zip(values()).filter(|it| value::is_cut_text(it.1)).map(|it| it.0).collect();
    let mut json = json!({
        "caller": call.caller.map(|caller| units.qualified_name(caller)),
        "callee": units.qualified_name(call.callee),
        "parameters": names().collect::<Json>(),
        "args": values().map(value::json).collect::<Json>(),
        "result": null,
    });
    match call.ending {
        Ending::Returned(result) => {
            json["result"] = value::json(result);
            cut.extend(value::is_cut_text(result).then_some("return"));
        }
        Ending::Raised(exception) => json["raised"] = value::json(exception),
        Ending::Unfinished => json["unfinished"] = true.into(),
        Ending::Abandoned => {}
    }
    if !cut.is_empty() {
        json["cut"] = cut.into();
    }
    json
}
