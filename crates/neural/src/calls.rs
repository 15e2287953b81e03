//! What a network reads of a run: its calls as they return, with loops pooled and the middle cut out.

use std::cmp::Reverse;
use std::sync::Arc;

use runsayer_trace::{Call, FunctionRef};
use rustc_hash::FxHashMap;

use crate::{BitVector, NetworkDesign, NetworkSettings};

/// A loop's body may have this many calls.
const LONGEST_TURN: usize = 32;

/// A run as the network reads it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallSequence(pub Vec<EncodedCall>);

/// One call, or the mean of those that a loop repeats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EncodedCall {
    /// Empty if no traced function made the call.
    pub caller: Arc<str>,
    pub callee: Arc<str>,
    pub arguments: Vec<BitVector>,
    pub result: Vec<BitVector>,
    /// The position of the first among the run's calls.
    pub first: usize,
    pub repeats: usize,
}

impl CallSequence {
    pub fn new<'n>(
        calls: &[Call],
        name: impl Fn(FunctionRef) -> &'n str,
        settings: &NetworkSettings,
    ) -> Self {
        let (design, room) = (settings.design, settings.head + settings.tail);
        let mut groups = match design == NetworkDesign::Paper || calls.len() > room {
            true => repeats(&Vec::from_iter(calls.iter().map(|call| (call.caller, call.callee)))),
            false => (0..calls.len()).map(|at| vec![at]).collect(),
        };
        if groups.len() > room {
            groups.drain(settings.head..groups.len() - settings.tail);
        }
        let mut names = FxHashMap::<_, Arc<str>>::default();
        let mut name = |at: Option<FunctionRef>| {
            Arc::clone(names.entry(at).or_insert_with(|| at.map_or("", &name).into()))
        };
        let encode = |group: &Vec<usize>| {
            let mean = |words: &dyn Fn(&Call) -> Vec<BitVector>| {
                let each: Vec<_> = group.iter().map(|&at| words(&calls[at])).collect();
                BitVector::means(&Vec::from_iter(each.iter().map(Vec::as_slice)))
            };
            EncodedCall {
                caller: name(calls[group[0]].caller),
                callee: name(Some(calls[group[0]].callee)),
                arguments: mean(&|call| {
                    BitVector::of_arguments(call.arguments.iter().map(|&(_, value)| value), design)
                }),
                result: mean(&|call| BitVector::of_ending(call.ending, design)),
                first: group[0],
                repeats: group.len(),
            }
        };
        Self(groups.iter().map(encode).collect())
    }

    /// How many steps the two LSTMs take at most, which decides the memory needed.
    pub(crate) fn steps(&self) -> usize {
        self.0.iter().map(|call| 1 + call.arguments.len() + call.result.len()).sum()
    }
}

/// The names of functions that a network tells apart. All others are Unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NameVocabulary(Vec<String>);

impl NameVocabulary {
    /// Each costs two rows of weights.
    pub const MOST_NAMES: usize = 1000;
    pub(crate) const UNKNOWN: usize = 0;

    /// The commonest of those that are met at least `rare` times.
    pub fn of<'c>(runs: impl IntoIterator<Item = &'c CallSequence>, rare: usize) -> Self {
        let mut counts = FxHashMap::<&str, usize>::default();
        let calls = runs.into_iter().flat_map(|run| &run.0);
        for name in calls.flat_map(|call| [&call.caller, &call.callee]) {
            *counts.entry(name).or_default() += 1;
        }
        let mut common: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= rare).collect();
        common.sort_unstable_by_key(|&(name, count)| (Reverse(count), name));
        let mut names: Vec<_> =
            common.into_iter().take(Self::MOST_NAMES).map(|(name, _)| name.to_owned()).collect();
        names.sort_unstable();
        Self(names)
    }

    /// None unless they are as [`Self::names`] gave them.
    pub fn from_names(names: Vec<String>) -> Option<Self> {
        (names.is_sorted_by(|a, b| a < b) && names.len() <= Self::MOST_NAMES).then_some(Self(names))
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn knows(&self, name: &str) -> bool {
        self.position(name) != Self::UNKNOWN
    }

    /// Of its one in a one-hot vector.
    pub fn position(&self, name: &str) -> usize {
        self.0.binary_search_by(|known| known.as_str().cmp(name)).map_or(Self::UNKNOWN, |at| at + 1)
    }

    pub(crate) fn width(&self) -> usize {
        self.0.len() + 1
    }
}

/// Groups the positions of `keys`. Where a stretch is repeated at once, each of its keys is grouped
/// with its repeats. Short stretches go first, so an outer loop finds its inner ones pooled.
fn repeats<K: PartialEq>(keys: &[K]) -> Vec<Vec<usize>> {
    let mut groups: Vec<_> = (0..keys.len()).map(|at| vec![at]).collect();
    for length in 1..=LONGEST_TURN {
        let mut kept = Vec::<Vec<usize>>::with_capacity(groups.len());
        for group in groups {
            kept.push(group);
            let Some(start) = kept.len().checked_sub(2 * length) else { continue };
            let (first, second) = kept[start..].split_at_mut(length);
            if first.iter().zip(&*second).all(|(a, b)| keys[a[0]] == keys[b[0]]) {
                first.iter_mut().zip(second).for_each(|(a, b)| a.append(b));
                kept.truncate(start + length);
            }
        }
        groups = kept;
    }
    groups
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pooled(calls: &str) -> String {
        repeats(calls.as_bytes()).iter().map(|group| calls.as_bytes()[group[0]] as char).collect()
    }

    #[test]
    fn a_loop_leaves_one_turn_however_often_its_inner_loop_went_round() {
        assert_eq!(pooled("saaabaabaaaabe"), "sabe");
        assert_eq!(pooled("abcacb"), "abcacb");
    }

    proptest! {
        #[test]
        fn every_call_is_in_one_group_with_its_like(calls in "[abc]{0,60}") {
            let (keys, groups) = (calls.as_bytes(), repeats(calls.as_bytes()));
            prop_assert!(groups.iter().all(|group| group.iter().all(|&at| keys[at] == keys[group[0]])));
            let mut all = groups.concat();
            all.sort_unstable();
            prop_assert_eq!(all, Vec::from_iter(0..keys.len()));
        }
    }
}
