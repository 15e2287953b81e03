//! An oracle that is a network.

use std::collections::BTreeSet;

use runsayer_neural::{CallSequence, Network};
use runsayer_trace::{Exit, Run, Verdict};
use serde::{Deserialize, Serialize};

use crate::familiar::ending;
use crate::{CodeMapping, Doubt, Judgement, Ruling};

/// A verdict needs odds of failure that are this many times those at the threshold, or as far below.
const MARGIN: f64 = 3.0;

#[derive(Clone, Debug, PartialEq)]
pub struct NeuralModel {
    pub network: Network,
    pub failing: u32,
    pub passing: u32,
    /// How the labelled runs ended.
    pub endings: BTreeSet<String>,
    /// For people.
    pub telling: Vec<InfluentialCall>,
}

/// Calls of one function by another that moved the labelled failing runs towards their verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InfluentialCall {
    /// Empty if no traced function made them.
    pub caller: String,
    pub callee: String,
    /// Where the callee is.
    pub path: String,
    pub line: u32,
    pub source: String,
    /// Of all that moved those runs that way.
    pub share: f64,
}

impl NeuralModel {
    pub fn endings(exits: impl IntoIterator<Item = Exit>) -> BTreeSet<String> {
        exits.into_iter().map(ending).collect()
    }

    /// With the names that its functions had when the oracle was learned.
    pub fn calls(&self, run: &Run, mapping: &CodeMapping) -> CallSequence {
        let calls = run.trace.calls(mapping.code.units());
        CallSequence::new(&calls, |at| mapping.former_name(at), self.network.settings())
    }

    pub fn is_mostly_unknown(&self, calls: &CallSequence) -> bool {
        let known = calls.0.iter().filter(|it| self.network.vocabulary().knows(&it.callee)).count();
        2 * known < calls.0.len()
    }

    pub fn ruling(&self, p_fail: f64, exit: Exit, calls: &CallSequence) -> Ruling {
        let unfamiliar = |how: String| Ruling::Unsure(Doubt::Unfamiliar { how });
        let odds = |p: f64| p / (1.0 - p);
        match odds(p_fail) / odds(self.network.settings().threshold) {
            _ if calls.0.is_empty() => unfamiliar("it made no call for the network to read".into()),
            _ if self.is_mostly_unknown(calls) => {
                unfamiliar("most of its calls are of functions that the network never met".into())
            }
            _ if !self.endings.contains(&ending(exit)) => {
                unfamiliar(format!("it ended {}, and no labelled run did", ending(exit)))
            }
            ratio if ratio >= MARGIN => Ruling::Sure(Verdict::Fail),
            ratio if ratio * MARGIN <= 1.0 => Ruling::Sure(Verdict::Pass),
            _ => Ruling::Unsure(Doubt::NearThreshold),
        }
    }

    pub(crate) fn judge(&self, run: &Run, mapping: &CodeMapping) -> Judgement {
        let calls = self.calls(run, mapping);
        let p_fail = self.network.p_fail(&[&calls])[0];
        Judgement::new(self.ruling(p_fail, run.behaviour.exit, &calls), p_fail, Vec::new())
    }
}
