//! One run in detail.

use runsayer_api as api;
use runsayer_job::runs::RunDetails;
use runsayer_learn::SiteValues;
use runsayer_trace::{Behaviour, Call, Exit, KeptKinds, Output, Split, TestOutcome};

use crate::excerpt::{self, ExcerptLimits};
use crate::sections::{self, RunContents, SectionBody, SectionKind};
use crate::{calls, escape, question, runs, words};

/// Deeper calls are not indented further.
const DEEPEST: usize = 20;
const MOST_CALLS: usize = 40;

/// With `all`, nothing that the store holds is left out.
pub fn text(details: &RunDetails, all: bool) -> String {
    let RunDetails { entry, run, units, history, split } = details;
    let limits = match all {
        true => ExcerptLimits { lines: usize::MAX, width: usize::MAX / 2, ..excerpt::screenful() },
        false => excerpt::screenful(),
    };
    let incomplete = if run.complete { "" } else { ", incomplete" };
    let (name, label) = (escape::line(&run.name), words::effective_label(&entry.label));
    let origin = sections::origin(entry, split.as_ref()).map(|origin| format!(" ({origin})"));
    let (origin, ended) = (origin.unwrap_or_default(), words::exit(entry.exit));
    let mut text = format!("{name}{origin}: {ended}{incomplete}; {label}\n");
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            text += &format!("\n{title}\n{}", excerpt::indented(&lines, "  "));
        }
    };
    for part in RunContents::of(details).sections() {
        let title = match (part.kind, &part.body) {
            (SectionKind::Output, SectionBody::Text { .. }) => output_title(&run.behaviour),
            _ => &part.title,
        };
        section(title, part.body.lines(&limits));
    }
    // A row passes through frames, and mostly through no call of its own.
    if let Some(Split::Rows(_)) = split {
        let values = question::value_lines(&SiteValues::all(run, units), limits.columns);
        section("On the way", excerpt::abridged(values, &limits));
    }
    section("Calls", call_tree(details, if all { usize::MAX } else { MOST_CALLS }, limits.width));
    let files = run.trace.lines(units).into_iter().map(|(path, lines)| {
        escape::clipped(&format!("{path}: {}", words::ranges(&lines)), limits.width)
    });
    section("Lines", excerpt::abridged(files.collect(), &limits));
    if history.len() > 1 {
        let labels = history.iter().map(words::label).collect();
        section("Labels, oldest first", excerpt::abridged(labels, &limits));
    }
    if run.trace.kept != KeptKinds::ALL {
        text += &format!("\nRecorded with --keep {}.\n", run.trace.kept);
    }
    text
}

fn output_title(behaviour: &Behaviour) -> &'static str {
    match behaviour {
        Behaviour { result: Some(_), .. } => "Result",
        Behaviour { file: Some(_), .. } => "File",
        _ => "Stdout",
    }
}

/// Up to `most` calls, as an indented tree.
fn call_tree(details: &RunDetails, most: usize, width: usize) -> Vec<String> {
    let (trace, units) = (&details.run.trace, &details.units);
    let calls = trace.calls(units);
    let tree = calls::outline(&calls, trace, most, |_| false);
    let line = |&(call, depth): &(&Call, usize)| {
        "  ".repeat(depth.min(DEEPEST)) + &calls::describe(call, units, width)
    };
    let mut lines: Vec<_> = tree.iter().map(line).collect();
    if tree.len() < calls.len() {
        lines.push(format!("… {} more calls; --all shows them", calls.len() - tree.len()));
    }
    let made = calls::count(details);
    if (calls.len() as u64) < made {
        lines.push(format!("… {} of the run's {made} calls were kept as a sample", calls.len()));
    }
    lines
}

pub fn json(details: &RunDetails) -> api::ShowDocument {
    let RunDetails { entry, run, units, history, .. } = details;
    let behaviour = &run.behaviour;
    let outputs = [
        ("stdout", Some(&behaviour.stdout)),
        ("stderr", Some(&run.stderr)),
        ("file", behaviour.written_file()),
        ("result", behaviour.result.as_ref()),
    ];
    let cut = outputs.into_iter().filter_map(|(name, output)| {
        Some((name.into(), output.filter(|output| output.is_cut())?.length))
    });
    let history = history.iter().map(|label| api::LabelHistoryRow {
        label: label.mark.name(),
        source: runs::label_source(label),
        given: jiff::Timestamp::from_second(label.given).ok().map(|time| time.to_string()),
    });
    // A result that was cut is no longer JSON, and stays text.
    let result = |output: &Output| {
        serde_json::from_slice(&output.start).unwrap_or_else(|_| output.text().into())
    };
    let lines = run.trace.lines(units).into_iter();
    api::ShowDocument {
        run: runs::row(entry),
        input: words::lossy(&run.input),
        stdout: behaviour.stdout.text().into(),
        stderr: run.stderr.text().into(),
        file: behaviour.written_file().map(|file| file.text().into()),
        result: behaviour.result.as_ref().map(result),
        exit: exit_code(behaviour.exit),
        cut: api::OrderedMap(cut.collect()),
        lines: lines.map(|(file, lines)| (file.into(), lines)).collect(),
        calls: run.trace.calls(units).iter().map(|call| calls::json(call, units)).collect(),
        calls_made: calls::count(details),
        sampled: is_sampled(details),
        kept: run.trace.kept.names(),
        history: history.collect(),
    }
}

/// Events of a kind that was not kept are missing too, but not by sampling.
fn is_sampled(RunDetails { run, units, .. }: &RunDetails) -> bool {
    let mut with_gaps = run.trace.summaries.iter().filter(|summary| summary.sampled_from.is_some());
    with_gaps.any(|summary| run.trace.kept.has(KeptKinds::of(units.site(summary.site).kind)))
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
