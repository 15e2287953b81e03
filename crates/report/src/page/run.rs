//! One run in full, and what it did that another did not.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_analysis::evidence::RuleEvidence;
use runsayer_job::runs::RunDetails;
use runsayer_trace::{Call, Ending, FrameId, Output, SiteKind};
use serde::Serialize;

use super::findings::PlaceView;
use crate::{calls, escape, value, words};

const LONGEST_VALUE: usize = 80;
const MOST_ARGUMENTS: usize = 8;
const MOST_ASSIGNMENTS: usize = 6;
const MOST_LINES: usize = 6;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunPanel {
    name: String,
    ended: String,
    label: Option<String>,
    input: TextView,
    output: TextView,
    stdout: Option<TextView>,
    stderr: Option<TextView>,
    calls: Vec<CallView>,
    calls_made: u64,
}

/// Part of an input or an output, with the numbers of bytes that are left out around it.
#[derive(Serialize)]
struct TextView {
    text: String,
    before: usize,
    after: u64,
}

/// Names, each with its value.
type VariablesView = Vec<[String; 2]>;
/// Its depth, name, arguments, ending and variables, and whether it ran a line of the rule.
type CallView = (usize, String, VariablesView, String, VariablesView, bool);

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum ComparisonView {
    /// The number of the other run, and what only each of the two reached.
    Nearest { other: usize, only: [LinesView; 2] },
    /// The same run before a change.
    Base { before: Box<RunPanel> },
}

/// The first of `count` lines.
#[derive(Serialize)]
pub(super) struct LinesView {
    lines: Vec<PlaceView>,
    count: usize,
}

/// How much of a run is shown.
pub(super) struct RunViewOptions {
    bytes: usize,
    calls: usize,
    /// The lines of the rule, whose calls and variables are the last to go.
    marked: BTreeSet<(String, u32)>,
}

impl RunViewOptions {
    pub fn for_report(evidence: &RuleEvidence) -> Self {
        let marked = evidence.sources.iter().flat_map(|file| {
            let in_rule = file.lines.iter().filter(|line| line.is_in_rule);
            in_rule.map(|line| (file.path.clone(), line.number))
        });
        Self { bytes: 8000, calls: 120, marked: marked.collect() }
    }

    pub fn for_review(marked: impl Iterator<Item = (String, u32)>) -> Self {
        Self { bytes: 100_000, calls: 500, marked: marked.collect() }
    }

    /// So many bytes before the output were `skipped`.
    pub fn view(&self, details: &RunDetails, skipped: usize) -> RunPanel {
        let RunDetails { entry, run, units, .. } = details;
        let behaviour = &run.behaviour;
        let text = |start: &[u8], length: u64, skipped: usize| {
            let shown = &start[..start.len().min(self.bytes)];
            let after = length.saturating_sub((skipped + shown.len()) as u64);
            TextView { text: escape::block(&escape::decoded(shown)), before: skipped, after }
        };
        let other =
            |output: &Output| (output.length > 0).then(|| text(&output.start, output.length, 0));
        let errors = run.stderr.start.len().saturating_sub(self.bytes / 2);
        let calls = run.trace.calls(units);
        let (mut assigned, marked) = self.frames(details);
        let tree =
            calls::outline(&calls, &run.trace, self.calls, |call| marked.contains(&call.frame));
        let call = |&(call, depth): &(&Call, usize)| {
            let arguments = call.arguments.iter().take(MOST_ARGUMENTS);
            let arguments = arguments.map(|&(site, argument)| {
                [escape::clipped(&units.site(site).text, 40), value::short(argument, LONGEST_VALUE)]
            });
            let ending = match call.ending {
                Ending::Returned(result) => format!("→ {}", value::short(result, LONGEST_VALUE)),
                Ending::Raised(error) => {
                    format!("raised {}", value::short(error, 2 * LONGEST_VALUE))
                }
                Ending::Abandoned => String::new(),
                Ending::Unfinished => "did not finish".to_owned(),
            };
            let name = escape::clipped(&units.function(call.callee).name, 100);
            let variables = assigned.remove(&call.frame).unwrap_or_default();
            (depth, name, arguments.collect(), ending, variables, marked.contains(&call.frame))
        };
        let stderr = &run.stderr;
        let has_other_output = behaviour.result.is_some() || behaviour.file.is_some();
        RunPanel {
            name: escape::clipped(&entry.name, 300),
            ended: words::exit(behaviour.exit) + if run.complete { "" } else { ", incomplete" },
            label: entry.label.any().map(|_| words::effective_label(&entry.label)),
            input: text(&run.input, run.input.len() as u64, 0),
            output: text(&behaviour.output().start, behaviour.output().length, skipped),
            stdout: other(&behaviour.stdout).filter(|_| has_other_output),
            stderr: (stderr.length > 0)
                .then(|| text(&stderr.start[errors..], stderr.length, errors)),
            calls: tree.iter().map(call).collect(),
            calls_made: calls::count(details),
        }
    }

    /// The last values of each call's variables, and the calls that came by a line of the rule.
    fn frames(
        &self,
        RunDetails { run, units, .. }: &RunDetails,
    ) -> (BTreeMap<FrameId, VariablesView>, BTreeSet<FrameId>) {
        let trace = &run.trace;
        let on_marked_line = |summary: &runsayer_trace::Summary| {
            let path = units.unit(summary.site.unit).path.clone();
            self.marked.contains(&(path, units.site(summary.site).line))
        };
        let is_marked: Vec<_> = trace.summaries.iter().map(on_marked_line).collect();
        let (mut last, mut marked) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (event, frame) in trace.events.iter().filter_map(|event| Some((event, event.frame?))) {
            let site = units.site(trace.summary(event.site).site);
            let is_marked = is_marked[event.site.0 as usize];
            marked.extend(is_marked.then_some(frame));
            use SiteKind::{Argument, Division, Expression, Left, Right};
            let is_operand = matches!(site.kind, Expression | Division | Left | Right);
            let is_assignment = site.kind.assigns() && site.kind != Argument;
            let is_shown = is_assignment || is_marked && is_operand && !site.literal;
            if let Some(value) = event.value.filter(|_| is_shown) {
                let variables: &mut Vec<(&str, _, bool)> = last.entry(frame).or_default();
                match variables.iter_mut().find(|(name, ..)| *name == site.text) {
                    Some(known) => (known.1, known.2) = (value, known.2 || is_marked),
                    None => variables.push((&site.text, value, is_marked)),
                }
            }
        }
        let variable = |(name, last, _)| {
            [escape::clipped(name, 40), value::short(trace.value(last), LONGEST_VALUE / 2)]
        };
        let in_words = |mut variables: Vec<(_, _, bool)>| {
            variables.sort_by_key(|&(.., is_marked)| !is_marked);
            variables.into_iter().take(MOST_ASSIGNMENTS).map(variable).collect()
        };
        // Only the first so many calls can be shown.
        let frames = last.into_iter().enumerate();
        let shown =
            frames.filter(|(at, (frame, _))| *at < 50 * self.calls || marked.contains(frame));
        (shown.map(|(_, (frame, variables))| (frame, in_words(variables))).collect(), marked)
    }
}

/// `other` is the run of that number. Gives the first lines that only one of them reached.
pub(super) fn comparison(own: &RunDetails, (id, other): (usize, &RunDetails)) -> ComparisonView {
    let only = |ours: &RunDetails, theirs: &RunDetails| {
        let reached = theirs.run.trace.lines(&theirs.units);
        let statements = ours.run.trace.statements(&ours.units).into_keys();
        let lines = statements.map(|site| (ours.units.unit(site.unit), ours.units.site(site).line));
        let lines = lines.filter(|(unit, line)| {
            reached.get(unit.path.as_str()).is_none_or(|lines| !lines.contains(line))
        });
        let lines: BTreeMap<_, _> = lines.map(|(unit, line)| ((&unit.path, line), unit)).collect();
        let first = lines.iter().take(MOST_LINES).map(|((path, line), unit)| {
            (escape::clipped(path, 200), *line, escape::clipped(unit.line(*line), 120))
        });
        LinesView { lines: first.collect(), count: lines.len() }
    };
    ComparisonView::Nearest { other: id, only: [only(own, other), only(other, own)] }
}
