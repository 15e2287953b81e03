//! A yes-or-no question about a run: the part that trees and rules are made of.

use serde::{Deserialize, Serialize};

use crate::facts::shown_number;
use crate::{Description, FactId, Facts, Sentence};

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
            Sentence::Quantity(quantity) => {
                let family = crate::Family::of(self.fact);
                let sampled = family.is_some_and(|family| family.sampled);
                let is_count = family.is_some_and(|family| family.unobserved.is_some());
                let was = match (self.negated, sampled) {
                    (false, _) => "was",
                    (true, false) => "was not",
                    (true, true) => "was never seen to be",
                };
                match self.cut {
                    Some(Cut::Above(bound)) if is_count => {
                        format!("{quantity} {was} {} or more", shown_number(bound.floor() + 1.0))
                    }
                    Some(Cut::Below(..=1.0)) if is_count => format!("{quantity} {was} 0"),
                    Some(Cut::Below(bound)) if is_count => {
                        format!("{quantity} {was} {} or less", shown_number(bound.ceil() - 1.0))
                    }
                    Some(Cut::Above(bound)) => {
                        format!("{quantity} {was} above {}", shown_number(bound))
                    }
                    Some(Cut::Below(bound)) => {
                        format!("{quantity} {was} below {}", shown_number(bound))
                    }
                    None => format!("{quantity} {was} measured"),
                }
            }
        }
    }
}
