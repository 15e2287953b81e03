//! Which facts make the better answer, for each question that rules are asked.

use crate::facts::{Class, Role};
use crate::{FactId, FamilyId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taste {
    /// Which runs fail?
    Bugs,
    /// Which runs did an edit change? Its author knows what code ran, and sees the new output.
    Changes,
}

/// These say only that some code ran.
const BARE: [FamilyId; 4] =
    [FamilyId::of("line"), FamilyId::of("call"), FamilyId::of("def-use"), FamilyId::of("hits")];

impl Taste {
    /// What a fact's plausibility and clarity are multiplied by.
    pub(super) fn factor(self, fact: FactId, class: Class) -> f64 {
        match (self, class.role) {
            (Self::Bugs, _) => 1.0,
            (Self::Changes, Role::Output) => 0.05,
            (Self::Changes, _) if BARE.contains(&fact.family) => 0.05,
            (Self::Changes, _) => 1.0,
        }
    }
}
