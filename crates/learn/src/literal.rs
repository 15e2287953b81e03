//! A yes-or-no question about a run: the part that trees and rules are made of.

use serde::{Deserialize, Serialize};

use crate::facts::shown_number;
use crate::{FactDescription, FactFamily, FactId, FactSentence, RunFacts};

/// Names that oracle files may hold and that claim too much: the family, the words, and true ones.
const FORMER_NAMES: [(&str, &str, &str); 9] = [
    ("ends", "the first time, ", "the first numeric value of "),
    ("ends", "the last time, ", "the last numeric value of "),
    ("range", "at its least, ", "the lowest value seen for "),
    ("range", "at its greatest, ", "the highest value seen for "),
    ("brink", ", the size of ", ", the least size seen for "),
    ("turns", "the most times in one call", "the most times seen in one call"),
    ("turns", " under way at once", " seen to be open at once"),
    ("amount", "\" in the ", "\" tokens seen in the "),
    ("passage", "the output's lines less", "the output's lines seen less"),
];

/// A fact, or a measure beyond a threshold; or the negation of either.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    pub fact: FactId,
    /// There for a measure, and only then.
    pub cut: Option<Cut>,
    pub negated: bool,
}

/// A threshold on a measure. A run without the measure is neither above nor below.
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

    pub fn holds(&self, facts: &RunFacts) -> bool {
        let observed = match self.cut {
            None => facts.holds(self.fact),
            Some(cut) => cut.admits(facts.measure(self.fact)),
        };
        observed != self.negated
    }

    /// The fact's example, if this holds of it: a measure has one for all of its cuts.
    pub fn example(&self, description: &FactDescription) -> Option<String> {
        let fits = |example: &String| self.cut.is_none_or(|cut| cut.admits(example.parse().ok()));
        description.example.clone().filter(|example| !self.negated && fits(example))
    }

    /// Whether it could have stopped holding, had the run gone on.
    pub fn needs_the_whole_run(&self) -> bool {
        self.negated || self.cut.is_some()
    }

    /// `description` is that of its fact.
    pub fn sentence(&self, description: &FactDescription) -> String {
        match &description.sentence {
            FactSentence::Claim { otherwise, .. } if self.negated => otherwise.clone(),
            FactSentence::Claim { holds, .. } => holds.clone(),
            FactSentence::Quantity(name) => threshold_sentence(name, self),
        }
    }
}

/// `name` is that of the literal's measure.
fn threshold_sentence(name: &str, literal: &Literal) -> String {
    let family = FactFamily::of(literal.fact);
    let name = (FORMER_NAMES.iter())
        .filter(|(owner, ..)| family.is_some_and(|family| family.name == *owner))
        .fold(name.to_owned(), |name, (_, former, present)| name.replacen(former, present, 1));
    let Some(cut) = literal.cut else { return format!("{name} was measured") };
    if FactFamily::default_measure(literal.fact).is_some() {
        return format!("{name} was {}", count_phrase(cut, literal.negated));
    }
    // A negation also holds in a run that has no such number, as when it never reached the site.
    let (side, bound) = match (cut, literal.negated) {
        (Cut::Above(bound), false) => (" was above", bound),
        (Cut::Below(bound), false) => (" was below", bound),
        (Cut::Above(bound), true) => (", if there was one, was at most", bound),
        (Cut::Below(bound), true) => (", if there was one, was at least", bound),
    };
    format!("{name}{side} {}", shown_number(bound))
}

/// Every run has a count, so a negation is just the other side.
fn count_phrase(cut: Cut, negated: bool) -> String {
    let (highest_below, is_above) = match cut {
        Cut::Above(bound) => (bound.floor(), !negated),
        Cut::Below(bound) => (bound.ceil() - 1.0, negated),
    };
    match highest_below {
        _ if is_above => format!("{} or more", shown_number(highest_below + 1.0)),
        0.0 => "0".to_owned(),
        _ => format!("{} or less", shown_number(highest_below)),
    }
}
