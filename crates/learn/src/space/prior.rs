//! How plausible a fact is as the cause of a failure, before any label.
//!
//! A variable's weight is shared among its facts, and a family's grows only as the root of the
//! number of its variables. So a family gains little by emitting more. The numbers here, and the
//! families' weights, were fitted to the rules of real bugs.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Class, Role};
use crate::families::Weight;
use crate::{FactId, Family, FamilyId, PredicateId, VariableId};

/// For each field or element between a variable and a value.
const ONE_LEVEL_DOWN: f64 = 0.68;
const ONE_LEVEL_DOWN_IN_A_DOCUMENT: f64 = 0.48;
/// For a case that programmers tend to forget, such as negative or empty.
const EDGE: f64 = 2.7;

pub(super) struct Prior {
    /// The shares of each variable's facts, added up.
    variables: FxHashMap<(FamilyId, VariableId), f64>,
    /// What the plausibility of a family's variable is multiplied by.
    scales: FxHashMap<FamilyId, f64>,
}

pub(crate) fn plausibility(Class { role, depth, .. }: Class) -> f64 {
    let (weight, level) = match role {
        Role::Expression => (2.7, ONE_LEVEL_DOWN),
        Role::Course => (1.9, ONE_LEVEL_DOWN),
        Role::Result => (1.5, ONE_LEVEL_DOWN),
        Role::Shared => (0.95, ONE_LEVEL_DOWN),
        Role::Operand => (0.8, ONE_LEVEL_DOWN),
        Role::Local => (0.65, ONE_LEVEL_DOWN),
        Role::Argument => (0.55, ONE_LEVEL_DOWN),
        Role::Input => (0.75, ONE_LEVEL_DOWN_IN_A_DOCUMENT),
        Role::Output => (0.65, ONE_LEVEL_DOWN_IN_A_DOCUMENT),
    };
    weight * level.powi(depth.into())
}

pub(crate) fn edge_factor(fact: FactId) -> f64 {
    static EDGES: LazyLock<FxHashSet<(FamilyId, PredicateId)>> = LazyLock::new(|| {
        let edges = |it: &&'static Family| {
            let family = it.id;
            it.edges.iter().map(move |edge| (family, PredicateId::of(edge)))
        };
        Family::all().iter().flat_map(edges).collect()
    });
    if EDGES.contains(&(fact.family, fact.predicate)) { EDGE } else { 1.0 }
}

/// How plausible a cause is that holds in so many runs: bugs are rare, but not vanishingly so.
pub(crate) fn rarity(covered: usize, runs: usize) -> f64 {
    let share = (covered as f64 + 0.5) / (runs as f64 + 1.0);
    if covered == 0 { 1e-9 } else { share.sqrt() * (1.0 - share).powi(6) }
}

impl Prior {
    /// From the facts that tell some runs from others, each with the shares of its cuts added up.
    pub fn new(facts: impl Iterator<Item = (FactId, Class, f64)>) -> Self {
        let mut variables = FxHashMap::<_, f64>::default();
        let mut families = FxHashMap::<FamilyId, (f64, f64)>::default();
        for (fact, class, share) in facts {
            *variables.entry((fact.family, fact.variable)).or_insert_with(|| {
                let (count, plausible) = families.entry(fact.family).or_default();
                (*count, *plausible) = (*count + 1.0, *plausible + plausibility(class));
                0.0
            }) += share;
        }
        let present = || Family::all().iter().filter_map(|it| Some((it, *families.get(&it.id)?)));
        let mass = |(family, (count, plausible)): (&&Family, (f64, f64))| match family.weight {
            Weight::Relative(weight) => weight * plausible / count.sqrt(),
            Weight::Share(_) => 0.0,
        };
        let total = present().map(mass).sum::<f64>().max(1.0);
        let scales = present().map(|(family, (count, plausible))| match family.weight {
            Weight::Relative(weight) => (family.id, weight / count.sqrt()),
            Weight::Share(share) => (family.id, share * total / plausible),
        });
        Self { variables, scales: scales.collect() }
    }

    /// The weight of a whole share of one of its facts.
    pub fn weight(&self, fact: FactId, class: Class) -> f64 {
        let variable = self.scales.get(&fact.family).unwrap_or(&1.0) * plausibility(class);
        edge_factor(fact) * variable / self.variables[&(fact.family, fact.variable)]
    }
}
