//! What a network reads of a run: its calls as they return, with loops pooled and the middle cut out.

use std::sync::Arc;

use runsayer_trace::{Call, FunctionRef};
use rustc_hash::FxHashMap;

use crate::{Design, Settings, Word, pooling};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calls(pub Vec<Line>);

/// One call, or the mean of those that a loop repeats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    /// Empty if no traced function made the call.
    pub caller: Arc<str>,
    pub callee: Arc<str>,
    pub arguments: Vec<Word>,
    pub result: Vec<Word>,
    /// The position of the first among the run's calls.
    pub first: usize,
    pub repeats: usize,
}

impl Calls {
    pub fn new<'n>(
        calls: &[Call],
        name: impl Fn(FunctionRef) -> &'n str,
        settings: &Settings,
    ) -> Self {
        let (design, room) = (settings.design, settings.head + settings.tail);
        let mut groups = match design == Design::Paper || calls.len() > room {
            true => {
                pooling::repeats(&Vec::from_iter(calls.iter().map(|it| (it.caller, it.callee))))
            }
            false => (0..calls.len()).map(|at| vec![at]).collect(),
        };
        if groups.len() > room {
            groups.drain(settings.head..groups.len() - settings.tail);
        }
        let mut names = FxHashMap::<_, Arc<str>>::default();
        let mut name = |at: Option<FunctionRef>| {
            Arc::clone(names.entry(at).or_insert_with(|| at.map_or("", &name).into()))
        };
        let line = |group: &Vec<usize>| {
            let mean = |words: &dyn Fn(&Call) -> Vec<Word>| {
                let each: Vec<_> = group.iter().map(|&at| words(&calls[at])).collect();
                Word::means(&Vec::from_iter(each.iter().map(Vec::as_slice)))
            };
            Line {
                caller: name(calls[group[0]].caller),
                callee: name(Some(calls[group[0]].callee)),
                arguments: mean(&|call| {
                    Word::of_arguments(call.arguments.iter().map(|it| it.1), design)
                }),
                result: mean(&|call| Word::of_ending(call.ending, design)),
                first: group[0],
                repeats: group.len(),
            }
        };
        Self(groups.iter().map(line).collect())
    }

    /// How many steps the two LSTMs take at most, which decides the memory needed.
    pub(crate) fn steps(&self) -> usize {
        self.0.iter().map(|line| 1 + line.arguments.len() + line.result.len()).sum()
    }
}
