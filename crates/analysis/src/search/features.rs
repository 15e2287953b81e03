//! What tells one call's way through the changed code from another's.

use std::hash::{BuildHasher, Hash};

use runsayer_execute::search::MadeCall;
use runsayer_trace::call_outcome::RAISES;
use runsayer_trace::term::Term;
use runsayer_trace::{SiteKind, SiteRef, Trace, Units, Value};
use rustc_hash::FxBuildHasher;

const LONGEST_OPERAND: usize = 40;

pub(super) fn hash(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

/// Zero, one, two and three stand for themselves, and larger numbers for their power of two.
fn bucket(count: u64) -> u32 {
    if count < 4 { count as u32 } else { 2 + count.ilog2().min(6) }
}

pub(super) fn add_features(
    MadeCall { outcome, trace }: &MadeCall,
    units: &Units,
    features: &mut Vec<u64>,
) {
    let path = add_trace_features(trace, units, |_| true, features);
    features.push(hash((path % 4096, outcome.ending, outcome.value_of(RAISES))));
}

/// Those of the sites that are `wanted`. Gives a hash of the way through their branches.
pub(super) fn add_trace_features(
    trace: &Trace,
    units: &Units,
    wanted: impl Fn(SiteRef) -> bool,
    features: &mut Vec<u64>,
) -> u64 {
    let mut path = 0_u64;
    for summary in trace.summaries.iter().filter(|summary| wanted(summary.site)) {
        let (site, counts) = (summary.site, summary.counts.map(bucket));
        features.push(hash((site, counts)));
        let flags = (0..32).filter(|bit| summary.flags.0 >> bit & 1 == 1);
        features.extend(flags.map(|bit| hash((site, bit))));
        if units.site(site).kind == SiteKind::Branch {
            path ^= hash((site, counts.map(|count| count > 0))).rotate_left(site.index);
        }
    }
    // Numbers that come nearer to each other are on their way to an edge.
    for (site, left, right) in comparisons(trace, units).filter(|(site, ..)| wanted(*site)) {
        if let (Some(left), Some(right)) = (left.number(), right.number()) {
            let distance = (left - right).abs().min(1e18) as u64;
            features.push(hash((site, left.partial_cmp(&right), distance.checked_ilog2())));
        }
    }
    path
}

/// The texts and numbers that the code compared, which an edit may want to meet.
pub(super) fn operands<'t>(trace: &'t Trace, units: &'t Units) -> impl Iterator<Item = Term> + 't {
    comparisons(trace, units).flat_map(|(_, left, right)| {
        let members = |value: &'t Value| match value {
            Value::Sequence { items, .. } | Value::Set { items, .. } => &items[..],
            other => std::slice::from_ref(other),
        };
        members(left).iter().chain(members(right)).filter_map(|value| match value {
            Value::Int(number) => Some(Term::integer(number)),
            Value::Float(number) => Some(Term::Float(format!("{number:?}"))),
            _ => value
                .as_text()
                .filter(|text| text.len() <= LONGEST_OPERAND)
                .map(|text| Term::Text(text.into())),
        })
    })
}

fn comparisons<'t>(
    trace: &'t Trace,
    units: &'t Units,
) -> impl Iterator<Item = (SiteRef, &'t Value, &'t Value)> {
    trace.events.windows(2).filter_map(|pair| {
        let [left, right] = [pair[0], pair[1]].map(|event| trace.summary(event.site).site);
        let is_pair = right.index == left.index + 1 && units.site(left).kind == SiteKind::Left;
        is_pair.then_some((left, trace.value(pair[0].value?), trace.value(pair[1].value?)))
    })
}
