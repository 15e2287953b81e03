//! One run in full, and what it did that another did not.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_analysis::evidence::RuleEvidence;
use runsayer_job::runs::RunDetails;
use runsayer_trace::{Call, Ending, FrameId, SiteKind, ValueId};
use serde::Serialize;

use super::findings::PlaceView;
use crate::excerpt::ExcerptLimits;
use crate::sections::{self, RunContents, Section, SectionBody, SectionKind};
use crate::table::SmallTable;
use crate::{calls, escape, value, words};

const LONGEST_VALUE: usize = 80;
const MOST_ARGUMENTS: usize = 8;
const MOST_ASSIGNMENTS: usize = 6;
const MOST_LINES: usize = 6;
/// Values are laid out for one of two runs that stand side by side.
const COLUMNS: usize = 64;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunPanel {
    name: String,
    ended: String,
    label: Option<String>,
    origin: Option<String>,
    sections: Vec<SectionView>,
    calls: Vec<CallView>,
    calls_made: u64,
}

/// Part of an input or an output, with the numbers of bytes that are left out around it.
#[derive(Serialize)]
struct SectionView {
    kind: SectionKind,
    title: String,
    text: String,
    before: usize,
    after: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<SmallTable>,
}

/// Names, each with its value.
type VariablesView = Vec<[String; 2]>;
/// Its depth, name, arguments, ending and variables; whether it ran a line of the rule; and how many
/// arguments and variables are left out.
type CallView = (usize, String, VariablesView, String, VariablesView, bool, [usize; 2]);
/// Names, each with its last value and whether that was on a line of the rule.
type LastValues<'d> = Vec<(&'d str, ValueId, bool)>;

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
        let RunDetails { entry, run, units, split, .. } = details;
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
            let mut variables = assigned.remove(&call.frame).unwrap_or_default();
            variables.sort_by_key(|&(.., is_marked)| !is_marked);
            let left_out = [
                call.arguments.len().saturating_sub(MOST_ARGUMENTS),
                variables.len().saturating_sub(MOST_ASSIGNMENTS),
            ];
            let variables = variables.into_iter().take(MOST_ASSIGNMENTS).map(|(name, last, _)| {
                [escape::clipped(name, 40), value::short(run.trace.value(last), LONGEST_VALUE / 2)]
            });
            let is_marked = marked.contains(&call.frame);
            (depth, name, arguments.collect(), ending, variables.collect(), is_marked, left_out)
        };
        let sections = RunContents::of(details).sections();
        RunPanel {
            name: escape::clipped(&entry.name, 300),
            ended: words::exit(run.behaviour.exit) + if run.complete { "" } else { ", incomplete" },
            label: entry.label.any().map(|_| words::effective_label(&entry.label)),
            origin: sections::origin(entry, split.as_ref()),
            sections: sections.iter().map(|section| self.section(section, skipped)).collect(),
            calls: tree.iter().map(call).collect(),
            calls_made: calls::count(details),
        }
    }

    fn section(&self, Section { kind, title, body }: &Section, skipped: usize) -> SectionView {
        let skipped = if *kind == SectionKind::Output { skipped } else { 0 };
        let (text, before, after, table) = match body {
            SectionBody::Text { start, length, table } => {
                // An error comes last.
                let from = match kind {
                    SectionKind::Stderr => start.len().saturating_sub(self.bytes / 2),
                    _ => 0,
                };
                let shown = &start[from..start.len().min(from + self.bytes)];
                let after = length.saturating_sub((skipped + from + shown.len()) as u64);
                (escape::block(&escape::decoded(shown)), skipped + from, after, table.as_ref())
            }
            SectionBody::Values(_) | SectionBody::Rows(_) => {
                let (lines, elsewhere) = (self.bytes / COLUMNS, "`runsayer show --all`");
                let limits = ExcerptLimits { lines, width: COLUMNS, columns: COLUMNS, elsewhere };
                let table = if let SectionBody::Rows(table) = body { Some(table) } else { None };
                (body.lines(&limits).join("\n"), skipped, 0, table)
            }
        };
        let table = table.and_then(|table| table.start(self.bytes));
        SectionView { kind: *kind, title: title.clone(), text, before, after, table }
    }

    /// The last values of each call's variables, and the calls that came by a line of the rule.
    fn frames<'d>(
        &self,
        RunDetails { run, units, .. }: &'d RunDetails,
    ) -> (BTreeMap<FrameId, LastValues<'d>>, BTreeSet<FrameId>) {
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
        (last, marked)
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
