//! A yes-or-no question about a run: the part that trees and rules are made of.

use serde::{Deserialize, Serialize};

use crate::{Description, FactId, Facts, Sentence, threshold};

/// A fact, or a measure beyond a threshold; or the denial of either.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    pub fact: FactId,
    /// There for a measure, and only then.
    pub cut: Option<Cut>,
    pub negated: bool,
}

/// A run without the measure is neither above nor below.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cut {
    Above(f64),
    Below(f64),
}

impl Cut {
    pub(crate) fn admits(self, measure: Option<f64>) -> bool {
        measure.is_some_and(|number| match self {
            Self::Above(bound) => number > bound,
            Self::Below(bound) => number < bound,
        })
    }
}

impl Literal {
    pub fn of(fact: FactId, holds: bool) -> Self {
        Self { fact, cut: None, negated: !holds }
    }

    pub fn opposite(self) -> Self {
        Self { negated: !self.negated, ..self }
    }

    pub fn holds(&self, facts: &Facts) -> bool {
        let observed = match self.cut {
            None => facts.holds(self.fact),
            Some(cut) => cut.admits(facts.measure(self.fact)),
        };
        observed != self.negated
    }

    /// The fact's example, if this holds of it: a measure has one for all of its cuts.
    pub fn example(&self, description: &Description) -> Option<String> {
        let fits = |example: &String| self.cut.is_none_or(|cut| cut.admits(example.parse().ok()));
        description.example.clone().filter(|example| !self.negated && fits(example))
    }

    /// Whether it could have stopped holding, had the run gone on.
    pub fn needs_the_whole_run(&self) -> bool {
        self.negated || self.cut.is_some()
    }

    /// `description` is that of its fact.
    pub fn sentence(&self, description: &Description) -> String {
        match &description.sentence {
            Sentence::Claim { otherwise, .. } if self.negated => otherwise.clone(),
            Sentence::Claim { holds, .. } => holds.clone(),
            Sentence::Quantity(name) => threshold::sentence(name, self),
        }
    }
}
