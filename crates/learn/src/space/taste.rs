//! Which facts make the better answer, for each question that rules are asked.

use crate::facts::{Class, Role};
use crate::{FactId, Family, FamilyId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taste {
    /// Which runs fail?
    Bugs,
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

impl Taste {
    pub fn families(self) -> Vec<&'static Family> {
        let all = Family::all().iter().copied();
        all.filter(|family| self != Self::ChangesInBrief || !family.sampled).collect()
    }

    /// What a fact's plausibility and clarity are multiplied by.
    pub(super) fn factor(self, fact: FactId, class: Class) -> f64 {
        match (self, class.role) {
            (Self::Bugs, _) => 1.0,
            (Self::ChangesBefore, Role::Output) => 0.0,
            (Self::ChangesBefore, _) if fact.family == CRASH => 0.0,
            (_, Role::Output) => 0.05,
            _ if BARE.contains(&fact.family) => 0.05,
            _ => 1.0,
        }
    }
}
