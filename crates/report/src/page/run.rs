//! One run in full, and what it did that another did not.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_analysis::evidence::RuleEvidence;
use runsayer_job::runs::RunDetails;
use runsayer_trace::{Call, Ending, FrameId, Output, SiteKind};
use serde_json::{Value as Json, json};

use crate::{escape, show, value, words};

const LONGEST_VALUE: usize = 80;
const MOST_ARGUMENTS: usize = 8;
const MOST_ASSIGNMENTS: usize = 6;
const MOST_LINES: usize = 6;

/// How much of a run is shown.
pub(super) struct Lens {
    bytes: usize,
    calls: usize,
    /// The lines of the rule, whose calls and variables are the last to go.
    marked: BTreeSet<(String, u32)>,
}

impl Lens {
    pub fn for_a_report(evidence: &RuleEvidence) -> Self {
        let lines = evidence
            .sources
            .iter()
            .flat_map(|file| file.lines.iter().map(|line| (&file.path, line)));
        let marked =
            lines.filter(|it| it.1.is_in_rule).map(|(path, line)| (path.clone(), line.number));
        Self { bytes: 8000, calls: 120, marked: marked.collect() }
    }

    pub fn for_a_sitting(marked: impl Iterator<Item = (String, u32)>) -> Self {
        Self { bytes: 100_000, calls: 500, marked: marked.collect() }
    }

    /// So many bytes before the output were `skipped`.
    pub fn details(&self, details: &RunDetails, skipped: usize) -> Json {
        let RunDetails { entry, run, units, .. } = details;
        let behaviour = &run.behaviour;
        let text = |start: &[u8], length: u64, skipped: usize| {
            let shown = &start[..start.len().min(self.bytes)];
            json!({"text": escape::block(&escape::decoded(shown)), "before": skipped, "after": length.saturating_sub((skipped + shown.len()) as u64)})
        };
        let other = |it: &Output| (it.length > 0).then(|| text(&it.start, it.length, 0));
        let errors = run.stderr.start.len().saturating_sub(self.bytes / 2);
        let calls = run.trace.calls(units);
        let (mut assigned, marked) = self.frames(details);
        let tree =
            show::outline(&calls, &run.trace, self.calls, |call| marked.contains(&call.frame));
        let call = |&(call, depth): &(&Call, usize)| {
            let arguments = call.arguments.iter().take(MOST_ARGUMENTS);
            let arguments = arguments.map(|&(site, it)| {
                [escape::clipped(&units.site(site).text, 40), value::short(it, LONGEST_VALUE)]
            });
            let ending = match call.ending {
                Ending::Returned(it) => format!("→ {}", value::short(it, LONGEST_VALUE)),
                Ending::Raised(it) => format!("raised {}", value::short(it, 2 * LONGEST_VALUE)),
                Ending::Abandoned => String::new(),
                Ending::Unfinished => "did not finish".to_owned(),
            };
            let (name, variables) = (
                escape::clipped(&units.function(call.callee).name, 100),
                assigned.remove(&call.frame).unwrap_or_default(),
            );
            json!([
                depth,
                name,
                Vec::from_iter(arguments),
                ending,
                variables,
                marked.contains(&call.frame)
            ])
        };
        json!({
            "name": escape::clipped(&entry.name, 300),
            "ended": words::exit(behaviour.exit) + if run.complete { "" } else { ", incomplete" },
            "label": entry.label.any().map(|_| words::standing(&entry.label)),
            "input": text(&run.input, run.input.len() as u64, 0),
            "output": text(&behaviour.output().start, behaviour.output().length, skipped),
            "stdout": other(&behaviour.stdout).filter(|_| behaviour.result.is_some() || behaviour.file.is_some()),
            "stderr": (run.stderr.length > 0).then(|| text(&run.stderr.start[errors..], run.stderr.length, errors)),
            "calls": tree.iter().map(call).collect::<Json>(),
            "callsMade": show::calls_made(details),
        })
    }

    /// The last values of each call's variables, and the calls that came by a line of the rule.
    fn frames(
        &self,
        RunDetails { run, units, .. }: &RunDetails,
    ) -> (BTreeMap<FrameId, Vec<[String; 2]>>, BTreeSet<FrameId>) {
        let trace = &run.trace;
        let on_marked_line = |it: &runsayer_trace::Summary| {
            self.marked.contains(&(units.unit(it.site.unit).path.clone(), units.site(it.site).line))
        };
        let is_marked: Vec<_> = trace.summaries.iter().map(on_marked_line).collect();
        let (mut last, mut marked) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (event, frame) in trace.events.iter().filter_map(|event| Some((event, event.frame?))) {
            let (site, is_marked) =
                (units.site(trace.summary(event.site).site), is_marked[event.site.0 as usize]);
            marked.extend(is_marked.then_some(frame));
            let is_shown = site.kind.assigns() && site.kind != SiteKind::Argument
                || is_marked
                    && !site.literal
                    && matches!(
                        site.kind,
                        SiteKind::Expression
                            | SiteKind::Division
                            | SiteKind::Left
                            | SiteKind::Right
                    );
            if let Some(value) = event.value.filter(|_| is_shown) {
                let variables: &mut Vec<(&str, _, bool)> = last.entry(frame).or_default();
                match variables.iter_mut().find(|it| it.0 == site.text) {
                    Some(known) => (known.1, known.2) = (value, known.2 || is_marked),
                    None => variables.push((&site.text, value, is_marked)),
                }
            }
        }
        let in_words = |mut variables: Vec<(&str, _, bool)>| {
            variables.sort_by_key(|it| !it.2);
            let first = variables.into_iter().take(MOST_ASSIGNMENTS);
            first
                .map(|(name, it, _)| {
                    [escape::clipped(name, 40), value::short(trace.value(it), LONGEST_VALUE / 2)]
                })
                .collect()
        };
        // Only the first so many calls can be shown.
        let shown = last
            .into_iter()
            .enumerate()
            .filter(|(at, (frame, _))| *at < 50 * self.calls || marked.contains(frame));
        (shown.map(|(_, (frame, variables))| (frame, in_words(variables))).collect(), marked)
    }
}

/// `other` is the run of that number. Gives the first lines that only one of them reached.
pub(super) fn comparison(own: &RunDetails, (id, other): (usize, &RunDetails)) -> Json {
    let only = |ours: &RunDetails, theirs: &RunDetails| {
        let reached = theirs.run.trace.lines(&theirs.units);
        let statements = ours.run.trace.statements(&ours.units).into_keys();
        let lines = statements.map(|it| (ours.units.unit(it.unit), ours.units.site(it).line));
        let lines = lines.filter(|(unit, line)| {
            reached.get(unit.path.as_str()).is_none_or(|it| !it.contains(line))
        });
        let lines: BTreeMap<_, _> = lines.map(|(unit, line)| ((&unit.path, line), unit)).collect();
        let first = lines.iter().take(MOST_LINES).map(|((path, line), unit)| {
            json!([escape::clipped(path, 200), line, escape::clipped(unit.line(*line), 120)])
        });
        json!({"lines": first.collect::<Json>(), "count": lines.len()})
    };
    json!({"other": id, "only": [only(own, other), only(other, own)]})
}
