//! How plausible a fact is as the cause of a failure, before any label.
//!
//! A family's weight is shared among its variables, and a variable's among its facts. So a family
//! gains nothing by emitting more.

use rustc_hash::FxHashMap;

use crate::facts::{Class, Role};
use crate::knob::knob;
use crate::{FactId, Family, FamilyId, VariableId};

pub(super) struct Prior {
    /// The shares of each variable's facts, added up.
    variables: FxHashMap<(FamilyId, VariableId), f64>,
    /// Each family's weight, and the plausibility of its variables added up.
    families: FxHashMap<FamilyId, (f64, f64)>,
    roles: [f64; Role::COUNT],
    depth: f64,
    spread: f64,
    within: f64,
}

impl Prior {
    pub fn new() -> Self {
        let families = Family::all()
            .iter()
            .map(|it| (it.id, (knob(&format!("f.{}", it.name), 1.0) * it.weight, 0.0)));
        let roles = [1.2, 0.7, 0.75, 0.8, 1.0, 1.0, 1.0, 0.7, 1.8];
        Self {
            variables: FxHashMap::default(),
            families: families.collect(),
            roles: std::array::from_fn(|at| knob(&format!("r.{at}"), 1.0) * roles[at]),
            depth: knob("depth", 0.35),
            spread: knob("spread", 1.0),
            within: knob("within", 1.0),
        }
    }

    fn plausibility(&self, class: Class) -> f64 {
        let is_document = matches!(class.role, Role::Input | Role::Output);
        self.roles[class.role as usize]
            * if is_document { 1.0 } else { self.depth.powi(class.depth.into()) }
    }

    /// Counts a fact that tells some runs from others.
    pub fn admit(&mut self, fact: FactId, class: Class, share: f64) {
        let plausibility = self.plausibility(class);
        *self.variables.entry((fact.family, fact.variable)).or_insert_with(|| {
            self.families.entry(fact.family).or_insert((1.0, 0.0)).1 += plausibility;
            0.0
        }) += share;
    }

    /// The weight of a whole share of an admitted fact.
    pub fn weight(&self, fact: FactId, class: Class) -> f64 {
        let (weight, variables) = self.families[&fact.family];
        weight * self.plausibility(class)
            / variables.powf(self.spread)
            / self.variables[&(fact.family, fact.variable)].powf(self.within)
    }
}
