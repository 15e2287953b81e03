//! The sampled calls as an indented tree.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_trace::{Call, Ending, FrameId, Units};
use runsayer_workflow::runs::Details;

use super::calls_made;
use super::text::Bounds;
use crate::{escape, value};

/// Deeper calls are not indented further.
const DEEPEST: usize = 20;

pub(super) fn lines(details: &Details, bounds: &Bounds) -> Vec<String> {
    let (trace, units) = (&details.run.trace, &details.units);
    let mut calls = trace.calls(units);
    calls.sort_by_key(|call| call.frame);
    let frames: BTreeSet<_> = calls.iter().map(|call| call.frame).collect();
    let mut children = BTreeMap::<Option<FrameId>, Vec<&Call>>::new();
    for call in &calls {
        let parent = trace.frame(call.frame).parent.filter(|parent| frames.contains(parent));
        children.entry(parent).or_default().push(call);
    }
    let mut below = |parent, depth: usize| {
        children.remove(&parent).into_iter().flatten().rev().map(move |call| (call, depth))
    };
    let mut pending: Vec<_> = below(None, 0).collect();
    let mut tree = Vec::new();
    while let Some((call, depth)) = pending.pop() {
        tree.push((call, depth));
        pending.extend(below(Some(call.frame), depth + 1));
    }
    // The outer calls tell the story, so the deepest are the first to go.
    let mut depths: Vec<_> = tree.iter().map(|&(_, depth)| depth).collect();
    depths.sort_unstable();
    let deepest = depths.get(bounds.calls).copied().unwrap_or(usize::MAX);
    let mut room = bounds.calls - depths.partition_point(|&depth| depth < deepest);
    tree.retain(|&(_, depth)| {
        let fits = depth == deepest && room > 0;
        room -= usize::from(fits);
        depth < deepest || fits
    });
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
