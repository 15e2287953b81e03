//! How plausible a fact is as the cause of a failure, before any label.
//!
//! A family's weight is shared among its variables, and a variable's among its facts. So a family
//! gains nothing by emitting more.

use rustc_hash::FxHashMap;

use crate::facts::{Class, Role};
use crate::{FactId, Family, FamilyId, VariableId};

/// Each field or element between a variable and a value makes the value this much less plausible.
const ONE_LEVEL_DOWN: f64 = 0.35;

#[derive(Default)]
pub(super) struct Prior {
    /// The shares of each variable's facts, added up.
    variables: FxHashMap<(FamilyId, VariableId), f64>,
    /// The plausibility of each family's variables, added up.
    families: FxHashMap<FamilyId, f64>,
}

/// These, and the families' weights, follow how often each turned up in rules for real bugs.
fn plausibility(Class { role, depth }: Class) -> f64 {
    let in_program = |weight: f64| weight * ONE_LEVEL_DOWN.powi(depth.into());
    match role {
        Role::Input => 0.7,
        Role::Output => 0.75,
        Role::Course => in_program(1.2),
        Role::Argument => in_program(0.8),
        Role::Local | Role::Shared | Role::Result => in_program(1.0),
        Role::Operand => in_program(0.7),
        Role::Expression => in_program(1.8),
    }
}

impl Prior {
    /// Counts a fact that tells some runs from others.
    pub fn admit(&mut self, fact: FactId, class: Class, share: f64) {
        *self.variables.entry((fact.family, fact.variable)).or_insert_with(|| {
            *self.families.entry(fact.family).or_default() += plausibility(class);
            0.0
        }) += share;
    }

    /// The weight of a whole share of an admitted fact.
    pub fn weight(&self, fact: FactId, class: Class) -> f64 {
        let family = Family::of(fact).map_or(1.0, |family| family.weight);
        let variable = family * plausibility(class) / self.families[&fact.family];
        variable / self.variables[&(fact.family, fact.variable)]
    }
}
