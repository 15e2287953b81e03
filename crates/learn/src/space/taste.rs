//! Which facts make the better answer, for each question that rules are asked.

use serde::{Deserialize, Serialize};

use crate::facts::{Class, Role};
use crate::{FactId, Family, FamilyId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Taste {
    /// Which runs fail?
    Bugs,
    /// The same, where most inputs were made from a few others. Their words and numbers are
    /// inherited, so failing runs share those without that meaning anything.
    BugsInKin,
    /// Which runs did an edit change? Its author knows what code ran, and sees the new output.
    Changes,
    /// The same, of the runs from before the edit. How those ended is shown beside the rule.
    ChangesBefore,
    /// The same, beside those: only what is quick to read, which has the edit's own decisions.
    ChangesInBrief,
}

const CRASH: FamilyId = FamilyId::of("crash");
/// These say only that some code ran.
const BARE: [FamilyId; 4] =
    [FamilyId::of("line"), FamilyId::of("call"), FamilyId::of("def-use"), FamilyId::of("hits")];

/// These name particular values.
const PARTICULAR: [FamilyId; 9] = [
    FamilyId::of("equal"),
    FamilyId::of("piece"),
    FamilyId::of("wording"),
    FamilyId::of("amount"),
    FamilyId::of("passage"),
    FamilyId::of("shape"),
    FamilyId::of("ends"),
    FamilyId::of("multiple"),
    FamilyId::of("moment"),
];

/// Among kin: the weight of those families, of facts about the input or output, and of one more condition.
const INHERITED_VALUE: f64 = 0.1;
const INHERITED_TEXT: f64 = 0.3;
const INHERITED_DETAIL: f64 = 0.15;

impl Taste {
    pub fn is_for_bugs(self) -> bool {
        matches!(self, Self::Bugs | Self::BugsInKin)
    }

    /// What the odds of one more condition in a term are multiplied by.
    pub(crate) fn liking_for_detail(self) -> f64 {
        if self == Self::BugsInKin { INHERITED_DETAIL } else { 1.0 }
    }

    /// How plausible a cause is that holds in so many runs.
    pub(crate) fn rarity(self, covered: usize, runs: usize) -> f64 {
        let share = (covered as f64 + 0.5) / (runs as f64 + 1.0);
        match self {
            // Many of them were made to fail.
            Self::BugsInKin if covered > 0 => share.sqrt() * (1.0 - share),
            _ => super::rarity(covered, runs),
        }
    }

    pub fn families(self) -> Vec<&'static Family> {
        let all = Family::all().iter().copied();
        all.filter(|family| self != Self::ChangesInBrief || !family.sampled).collect()
    }

    /// What a fact's plausibility and clarity are multiplied by.
    pub(super) fn factor(self, fact: FactId, class: Class) -> f64 {
        match (self, class.role) {
            (Self::Bugs, _) => 1.0,
            (Self::BugsInKin, role) => {
                let of_family =
                    if PARTICULAR.contains(&fact.family) { INHERITED_VALUE } else { 1.0 };
                of_family
                    * if matches!(role, Role::Input | Role::Output) { INHERITED_TEXT } else { 1.0 }
            }
            (Self::ChangesBefore, Role::Output) => 0.0,
            (Self::ChangesBefore, _) if fact.family == CRASH => 0.0,
            (_, Role::Output) => 0.05,
            _ if BARE.contains(&fact.family) => 0.05,
            _ => 1.0,
        }
    }
}
