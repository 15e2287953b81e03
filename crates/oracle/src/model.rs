//! What a learner's model must do to be part of an oracle.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;

use runsayer_learn::{FactId, Literal, RunFacts};
use runsayer_trace::{Run, SiteKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::file::OracleDocument;
use crate::mapping::ChangesInRun;
use crate::{
    BadOracle, CallInfluence, CodeMapping, Doubt, Explanation, FactNames, GroundsKind, Judgement,
    OracleFacts, Ruling,
};

/// The learned part of an oracle. It must also be a [`StoredModel`].
pub trait Model: ErasedModel + Debug + Send + Sync {
    /// All that it asks about a run. The oracle keeps the words of these facts, and observes them.
    fn literals(&self) -> Vec<Literal>;

    /// The oracle adds the doubts that hold for every model, as about changed code.
    fn judge(&self, run: &ObservedRun) -> Judgement;

    fn explain(&self, facts: &OracleFacts) -> Explanation;

    /// The `p_fail` of a run of which nothing is known.
    fn base_rate(&self) -> f64;

    /// Whether it must find sites of this kind in later code, though no literal names them.
    fn needs_sites(&self, _kind: SiteKind) -> bool {
        false
    }

    fn grounds_kind(&self) -> GroundsKind {
        GroundsKind::Conditions
    }

    /// For [`GroundsKind::Calls`]: those that most move a run the way that it leans, strongest first.
    fn influences(&self, _run: &Run, _mapping: &CodeMapping, _p_fail: f64) -> Vec<CallInfluence> {
        Vec::new()
    }
}

/// A model's part of the oracle file, which is under `model.LEARNER`.
pub trait StoredModel: PartialEq + Sized + 'static {
    type Entry: Serialize + DeserializeOwned;

    fn to_entry(&self, facts: &OracleFacts) -> Self::Entry;

    /// The entry may have been edited or damaged.
    fn from_entry(entry: Self::Entry, names: &FactNames) -> Result<Self, BadOracle>;
}

/// A simple kind of [`Model`], which judges a run by its facts alone.
pub trait FactModel: StoredModel + Debug + Send + Sync {
    fn literals(&self) -> Vec<Literal>;

    /// The verdict is withheld if any literal in its `because` could not be observed.
    fn judge(&self, facts: &RunFacts) -> Judgement;

    fn explain(&self, facts: &OracleFacts) -> Explanation;

    /// See [`Model::base_rate`].
    fn base_rate(&self) -> f64 {
        0.5
    }
}

impl<M: FactModel> Model for M {
    fn literals(&self) -> Vec<Literal> {
        FactModel::literals(self)
    }

    fn judge(&self, run: &ObservedRun) -> Judgement {
        let judgement = FactModel::judge(self, &run.facts);
        let doubt = judgement.because.iter().find_map(|literal| run.doubt(literal));
        // A verdict that was reached by way of a lost fact does not speak for the run.
        let is_lost = matches!(doubt, Some(Doubt::ChangedFunction(_)));
        let p_fail = judgement.p_fail.max(if is_lost { Judgement::LEANING } else { 0.0 });
        Judgement { ruling: doubt.map_or(judgement.ruling, Ruling::Unsure), p_fail, ..judgement }
    }

    fn explain(&self, facts: &OracleFacts) -> Explanation {
        FactModel::explain(self, facts)
    }

    fn base_rate(&self) -> f64 {
        FactModel::base_rate(self)
    }
}

/// What an oracle needs of a [`StoredModel`] whose type it does not know.
pub trait ErasedModel: Any {
    fn equals(&self, other: &dyn Any) -> bool;

    fn to_toml(&self, learner: &str, facts: &OracleFacts, rest: OracleDocument<()>) -> String;
}

impl<M: StoredModel> ErasedModel for M {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn to_toml(&self, learner: &str, facts: &OracleFacts, rest: OracleDocument<()>) -> String {
        rest.write_with(learner, self.to_entry(facts))
    }
}

/// What is known of the run that is being judged, and what cannot be.
pub struct ObservedRun<'r> {
    /// With the names of types that the oracle knows.
    pub run: &'r Run,
    pub mapping: &'r CodeMapping,
    /// Only those that the model asks about.
    pub facts: RunFacts,
    pub(crate) descriptions: &'r OracleFacts,
    /// The user's commands that were not run, or gave no answer.
    pub(crate) unanswered: BTreeMap<FactId, &'r str>,
    pub(crate) changes: ChangesInRun,
}

impl ObservedRun<'_> {
    pub fn met_changed_code(&self) -> bool {
        self.changes.first.is_some()
    }

    /// Why the literal's truth in this run cannot be trusted.
    pub fn doubt(&self, literal: &Literal) -> Option<Doubt> {
        if let Some(&command) = self.unanswered.get(&literal.fact) {
            return Some(Doubt::CommandNotRun { command: command.to_owned() });
        }
        if let Some(change) = self.changes.unknown_facts.get(&literal.fact) {
            return Some(Doubt::ChangedFunction(change.clone()));
        }
        let truth = if literal.holds(&self.facts) { *literal } else { literal.opposite() };
        (!self.run.complete && truth.needs_the_whole_run())
            .then(|| Doubt::Incomplete { absence: self.descriptions.condition(&truth).sentence })
    }
}
