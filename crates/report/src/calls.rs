//! A run's calls: as a tree, in words and as JSON.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_api as api;
use runsayer_job::runs::RunDetails;
use runsayer_trace::{Call, Ending, FrameId, Outcome, SiteKind, Trace, Units};

use crate::{escape, value};

/// Up to `most` of the calls in the order of a tree, each with its depth. The outer calls matter
/// most, so the deepest are the first to go, except for those on the way to a `wanted` one.
pub(crate) fn outline<'c>(
    calls: &'c [Call<'c>],
    trace: &Trace,
    most: usize,
    wanted: impl Fn(&Call) -> bool,
) -> Vec<(&'c Call<'c>, usize)> {
    let by_frame: BTreeMap<_, _> = calls.iter().map(|call| (call.frame, call)).collect();
    let parent =
        |frame: FrameId| trace.frame(frame).parent.filter(|parent| by_frame.contains_key(parent));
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
    for (call, _) in tree.iter().filter(|(call, _)| wanted(call)) {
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

/// As in `total(count=3) -> 7.5`.
pub(crate) fn describe(call: &Call, units: &Units, width: usize) -> String {
    let short = |value| value::short(value, width / 4);
    let arguments = call.arguments.iter();
    let arguments =
        arguments.map(|&(site, argument)| format!("{}={}", units.site(site).text, short(argument)));
    let arguments = escape::clipped(&arguments.collect::<Vec<_>>().join(", "), width / 2);
    let ending = match call.ending {
        Ending::Returned(result) => format!(" -> {}", short(result)),
        Ending::Raised(exception) => format!(" raised {}", value::short(exception, width / 2)),
        Ending::Abandoned => String::new(),
        Ending::Unfinished => " did not finish".to_owned(),
    };
    format!("{}({arguments}){ending}", escape::line(&units.qualified_name(call.callee)))
}

/// How many calls the run made, in the sample or not.
pub(crate) fn count(details: &RunDetails) -> u64 {
    let summaries = details.run.trace.summaries.iter();
    let functions =
        summaries.filter(|summary| details.units.site(summary.site).kind == SiteKind::Function);
    functions.fold(0, |sum, summary| sum.saturating_add(summary.count(Outcome::CALLED)))
}

pub(crate) fn json(call: &Call, units: &Units) -> api::CallRow {
    let name = |site| units.site(site).text.clone();
    let (result, raised) = match call.ending {
        Ending::Returned(result) => (Some(result), None),
        Ending::Raised(exception) => (None, Some(exception)),
        Ending::Unfinished | Ending::Abandoned => (None, None),
    };
    let cut = call.arguments.iter().filter(|(_, argument)| value::is_cut_text(argument));
    let cut_result = result.is_some_and(value::is_cut_text).then(|| "return".to_owned());
    api::CallRow {
        caller: call.caller.map(|caller| units.qualified_name(caller)),
        callee: units.qualified_name(call.callee),
        parameters: call.arguments.iter().map(|&(site, _)| name(site)).collect(),
        args: call.arguments.iter().map(|(_, argument)| value::json(argument)).collect(),
        result: result.map_or(api::ValueJson::Null, value::json),
        raised: raised.map(value::json),
        unfinished: matches!(call.ending, Ending::Unfinished),
        cut: cut.map(|&(site, _)| name(site)).chain(cut_result).collect(),
    }
}
