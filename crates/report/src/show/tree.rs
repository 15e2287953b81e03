//! The sampled calls as an indented tree.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::runs::RunDetails;
use runsayer_trace::{Call, Ending, FrameId, Trace, Units};

use super::calls_made;
use super::text::Bounds;
use crate::{escape, value};

/// Deeper calls are not indented further.
const DEEPEST: usize = 20;

/// Up to `most` of the calls in the order of a tree, each with its depth. The outer calls tell the
/// story, so the deepest are the first to go, except for those on the way to a `wanted` one.
pub(crate) fn outline<'c>(
    calls: &'c [Call<'c>],
    trace: &Trace,
    most: usize,
    wanted: impl Fn(&Call) -> bool,
) -> Vec<(&'c Call<'c>, usize)> {
    let by_frame: BTreeMap<_, _> = calls.iter().map(|call| (call.frame, call)).collect();
    let parent = |frame: FrameId| trace.frame(frame).parent.filter(|it| by_frame.contains_key(it));
    let mut children = BTreeMap::<Option<FrameId>, Vec<&Call>>::new();
    by_frame.values().for_each(|call| children.entry(parent(call.frame)).or_default().push(call));
    let mut below = |parent, depth: usize| {
        children.remove(&parent).into_iter().flatten().rev().map(move |call| (call, depth))
    };
    let mut pending: Vec<_> = below(None, 0).collect();
    let mut tree = Vec::new();
    while let Some((call, depth)) = pending.pop() {
        tree.push((call, depth));
        pending.extend(below(Some(call.frame), depth + 1));
    }
    let mut favoured = BTreeSet::new();
    for (call, _) in tree.iter().filter(|it| wanted(it.0)) {
        if favoured.len() < most / 2 {
            favoured
                .extend(std::iter::successors(Some(call.frame), |&frame| parent(frame)).take(most));
        }
    }
    let mut kept = Vec::from_iter(0..tree.len());
    kept.sort_by_key(|&at| (!favoured.contains(&tree[at].0.frame), tree[at].1));
    kept.truncate(most);
    kept.sort_unstable();
    kept.into_iter().map(|at| tree[at]).collect()
}

pub(super) fn lines(details: &RunDetails, bounds: &Bounds) -> Vec<String> {
    let (trace, units) = (&details.run.trace, &details.units);
    let calls = trace.calls(units);
    let tree = outline(&calls, trace, bounds.calls, |_| false);
    let line = |&(call, depth): &(&Call, usize)| {
        "  ".repeat(depth.min(DEEPEST)) + &describe(call, units, bounds.width)
    };
    let mut lines: Vec<_> = tree.iter().map(line).collect();
    if tree.len() < calls.len() {
        lines.push(format!("… {} more calls; --all shows them", calls.len() - tree.len()));
    }
    let made = calls_made(details);
    if (calls.len() as u64) < made {
        lines.push(format!("… {} of the run's {made} calls were kept as a sample", calls.len()));
    }
    lines
}

pub(crate) fn describe(call: &Call, units: &Units, width: usize) -> String {
    let short = |value| value::short(value, width / 4);
    let arguments = call.arguments.iter();
    let arguments = arguments.map(|&(site, it)| format!("{}={}", units.site(site).text, short(it)));
    let arguments = escape::clipped(&arguments.collect::<Vec<_>>().join(", "), width / 2);
    let ending = match call.ending {
        Ending::Returned(result) => format!(" -> {}", short(result)),
        Ending::Raised(exception) => format!(" raised {}", value::short(exception, width / 2)),
        Ending::Abandoned => String::new(),
        Ending::Unfinished => " did not finish".to_owned(),
    };
    format!("{}({arguments}){ending}", escape::line(&units.qualified_name(call.callee)))
}
