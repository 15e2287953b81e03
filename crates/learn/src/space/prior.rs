//! The prior over facts: how plausible each is as a cause, before any label.
//!
//! A variable's weight is shared among its facts, and a family's grows only as the root of the
//! number of its variables. So a family gains little by emitting more. The numbers here, and the
//! families' weights, were fitted to the rules of real bugs.

use std::sync::LazyLock;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::facts::{FamilyWeight, VariableClass, VariableRole};
use crate::random::mix;
use crate::{FactFamily, FactId, FactMatrix, FamilyId, PredicateId, VariableId};

/// A failure follows from something that happened far more often than from something that did not.
pub(crate) const NEGATION: f64 = 0.07;
const CRASH: FamilyId = FamilyId::of("crash");
/// These name particular values.
const VALUE_FAMILIES: [FamilyId; 9] = [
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
/// Among generated inputs: the weights of those families, of input and output, and of a condition.
const INHERITED_VALUE: f64 = 0.1;
const INHERITED_TEXT: f64 = 0.3;
const INHERITED_DETAIL: f64 = 0.15;
/// For each field or element between a variable and a value.
const ONE_LEVEL_DOWN: f64 = 0.68;
const ONE_LEVEL_DOWN_IN_A_DOCUMENT: f64 = 0.48;
/// For a case that programmers tend to forget, such as negative or empty.
const EDGE: f64 = 2.7;
/// A program counts as large, little by little, from so many sites that tell runs apart to twice
/// that.
const MANY_SITES: f64 = 1000.0;
/// Past these, the variables of one site, and the sites that the same runs reach, are discounted.
const FEW_VARIABLES: f64 = 20.0;
const FEW_SITES: f64 = 30.0;

/// The question that rules are to answer, which decides the facts that the prior favours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PriorKind {
    /// Which runs fail?
    Failures,
    /// The same, where most inputs were generated from a few others. Their words and numbers are
    /// inherited, so failing runs share those without that meaning anything.
    GeneratedInputs,
    /// Which runs did an edit change? Its author knows what code ran, and sees the new output.
    Changes,
    /// The same, of the runs from before the edit. How those ended is shown beside the rule.
    ChangesBefore,
    /// The same, beside those: only what is quick to read, which has the edit's own decisions.
    ChangesInBrief,
}

/// These say only that some code ran.
const COVERAGE_FAMILIES: [FamilyId; 4] =
    [FamilyId::of("line"), FamilyId::of("call"), FamilyId::of("def-use"), FamilyId::of("hits")];

impl PriorKind {
    pub fn is_for_failures(self) -> bool {
        matches!(self, Self::Failures | Self::GeneratedInputs)
    }

    /// What the odds of one more condition in a term are multiplied by.
    pub(crate) fn extra_literal_factor(self) -> f64 {
        if self == Self::GeneratedInputs { INHERITED_DETAIL } else { 1.0 }
    }

    /// How plausible a cause is that holds in so many runs.
    pub(crate) fn rarity(self, covered: usize, runs: usize) -> f64 {
        let share = (covered as f64 + 0.5) / (runs as f64 + 1.0);
        match self {
            // Many of them were generated to fail.
            Self::GeneratedInputs if covered > 0 => share.sqrt() * (1.0 - share),
            _ => rarity(covered, runs),
        }
    }

    pub fn families(self) -> Vec<&'static FactFamily> {
        let all = FactFamily::all().iter().copied();
        all.filter(|family| self != Self::ChangesInBrief || !family.sampled).collect()
    }

    /// What a fact's plausibility and readability are multiplied by.
    pub(super) fn factor(self, fact: FactId, class: VariableClass) -> f64 {
        match (self, class.role) {
            (Self::Failures, _) => 1.0,
            (Self::GeneratedInputs, role) => {
                let of_family =
                    if VALUE_FAMILIES.contains(&fact.family) { INHERITED_VALUE } else { 1.0 };
                of_family * if role.is_document() { INHERITED_TEXT } else { 1.0 }
            }
            (Self::ChangesBefore, VariableRole::Output) => 0.0,
            (Self::ChangesBefore, _) if fact.family == CRASH => 0.0,
            (_, VariableRole::Output) => 0.05,
            _ if COVERAGE_FAMILIES.contains(&fact.family) => 0.05,
            _ => 1.0,
        }
    }
}

/// A fact of an early family, about a variable itself and not a part of it, reads best.
pub(crate) fn readability(fact: FactId, class: VariableClass) -> f64 {
    // A value that is read in several places is best shown where it decides something.
    let tie_break = if class.role == VariableRole::Deciding { 1.001 } else { 1.0 };
    tie_break * FactFamily::readability(fact) * 0.7f64.powi(class.depth.into())
}

pub(super) struct FactPrior {
    /// The shares of each variable's facts, added up.
    variables: FxHashMap<(FamilyId, VariableId), f64>,
    /// What the plausibility of a family's variable is multiplied by.
    scales: FxHashMap<FamilyId, f64>,
}

pub(crate) fn plausibility(VariableClass { role, depth, .. }: VariableClass) -> f64 {
    let (weight, level) = match role {
        VariableRole::Deciding => (2.8, ONE_LEVEL_DOWN),
        VariableRole::Expression => (2.7, ONE_LEVEL_DOWN),
        VariableRole::ControlFlow => (1.9, ONE_LEVEL_DOWN),
        VariableRole::Result => (1.5, ONE_LEVEL_DOWN),
        VariableRole::Shared => (0.95, ONE_LEVEL_DOWN),
        VariableRole::Operand => (0.8, ONE_LEVEL_DOWN),
        VariableRole::Local => (0.65, ONE_LEVEL_DOWN),
        VariableRole::Argument => (0.55, ONE_LEVEL_DOWN),
        VariableRole::Input => (0.75, ONE_LEVEL_DOWN_IN_A_DOCUMENT),
        VariableRole::Output => (0.65, ONE_LEVEL_DOWN_IN_A_DOCUMENT),
    };
    weight * level.powi(depth.into())
}

pub(crate) fn edge_factor(fact: FactId) -> f64 {
    static EDGE_CASES: LazyLock<FxHashSet<(FamilyId, PredicateId)>> = LazyLock::new(|| {
        let edge_cases = |family: &&'static FactFamily| {
            let id = family.id;
            family.edge_cases.iter().map(move |case| (id, PredicateId::of(case)))
        };
        FactFamily::all().iter().flat_map(edge_cases).collect()
    });
    if EDGE_CASES.contains(&(fact.family, fact.predicate)) { EDGE } else { 1.0 }
}

/// How plausible a cause is that holds in so many runs: bugs are rare, but not vanishingly so.
pub(crate) fn rarity(covered: usize, runs: usize) -> f64 {
    let share = (covered as f64 + 0.5) / (runs as f64 + 1.0);
    if covered == 0 { 1e-9 } else { share.sqrt() * (1.0 - share).powi(6) }
}

impl FactPrior {
    /// From the facts that tell some runs from others, each with the shares of its cuts added up.
    pub fn new(facts: impl Iterator<Item = (FactId, VariableClass, f64)>) -> Self {
        let mut variables = FxHashMap::<_, f64>::default();
        let mut families = FxHashMap::<FamilyId, (f64, f64)>::default();
        for (fact, class, share) in facts {
            *variables.entry((fact.family, fact.variable)).or_insert_with(|| {
                let (count, plausible) = families.entry(fact.family).or_default();
                (*count, *plausible) = (*count + 1.0, *plausible + plausibility(class));
                0.0
            }) += share;
        }
        let present = || {
            FactFamily::all().iter().filter_map(|family| Some((family, *families.get(&family.id)?)))
        };
        let mass = |(family, (count, plausible)): (&&FactFamily, (f64, f64))| match family.weight {
            FamilyWeight::Relative(weight) => weight * plausible / count.sqrt(),
            FamilyWeight::Share(_) => 0.0,
        };
        let total = present().map(mass).sum::<f64>().max(1.0);
        let scales = present().map(|(family, (count, plausible))| match family.weight {
            FamilyWeight::Relative(weight) => (family.id, weight / count.sqrt()),
            FamilyWeight::Share(share) => (family.id, share * total / plausible),
        });
        Self { variables, scales: scales.collect() }
    }

    /// The weight of a whole share of one of its facts.
    pub fn weight(&self, fact: FactId, class: VariableClass) -> f64 {
        let variable = self.scales.get(&fact.family).unwrap_or(&1.0) * plausibility(class);
        edge_factor(fact) * variable / self.variables[&(fact.family, fact.variable)]
    }
}

/// By site: what the weight of its facts is multiplied by.
///
/// In a large program, most facts are about a few big structures, and about code that many runs go
/// through together. They would drown the rest, so such a group weighs as the root of its size.
#[derive(Default)]
pub(super) struct RedundancyDiscount(FxHashMap<u32, f64>);

impl RedundancyDiscount {
    pub fn new(
        matrix: &FactMatrix,
        rows: &[usize],
        informative: impl Iterator<Item = (FactId, VariableClass)>,
    ) -> Self {
        let (mut seen, mut variables) = (FxHashSet::default(), FxHashMap::<u32, f64>::default());
        for (fact, class) in informative.filter(|(_, class)| !class.role.is_document()) {
            if seen.insert((fact.family, fact.variable)) {
                *variables.entry(class.site).or_default() += 1.0;
            }
        }
        let largeness = (variables.len() as f64 / MANY_SITES - 1.0).min(1.0);
        if largeness <= 0.0 {
            return Self::default();
        }
        let reach = reach(matrix, rows);
        let mut companions = FxHashMap::<_, f64>::default();
        variables.keys().for_each(|site| *companions.entry(reach.get(site)).or_default() += 1.0);
        let factor = |(site, variables): (u32, f64)| {
            let excesses = [variables / FEW_VARIABLES, companions[&reach.get(&site)] / FEW_SITES];
            (site, excesses.map(|excess| excess.max(1.0).powf(-largeness / 2.0)).iter().product())
        };
        Self(variables.into_iter().map(factor).collect())
    }

    pub fn factor(&self, class: VariableClass) -> f64 {
        self.0.get(&class.site).copied().unwrap_or(1.0)
    }
}

/// By site: a hash of the rows that have any fact about it.
fn reach(matrix: &FactMatrix, rows: &[usize]) -> FxHashMap<u32, u64> {
    let mut sites = IndexSet::<u32, FxBuildHasher>::default();
    let site_of: Vec<_> =
        matrix.facts.values().map(|class| sites.insert_full(class.site).0).collect();
    let mut reach = vec![(0, usize::MAX); sites.len()];
    for &row in rows {
        for &fact in &matrix.rows[row] {
            let (hash, last_row) = &mut reach[site_of[fact as usize]];
            if *last_row != row {
                (*hash, *last_row) = (mix(*hash, row as u64 + 1), row);
            }
        }
    }
    sites.into_iter().zip(reach.into_iter().map(|(hash, _)| hash)).collect()
}

#[cfg(test)]
mod tests {
    use runsayer_trace::{Outcome, SiteKind};

    use super::*;
    use crate::RunFacts;
    use crate::fixture::{TraceBuilder, named};

    /// The factors of a site that both runs reach with so many others, and of one that only one does.
    fn factors(common: u32) -> [f64; 2] {
        let mut matrix = FactMatrix::default();
        for count in [common, common + 1] {
            let mut builder = TraceBuilder::default();
            for line in 0..count {
                builder.event(SiteKind::Branch, line, &format!("x > {line}"), Outcome::TRUE, None);
            }
            let (run, code) = builder.finish();

            matrix.push(&RunFacts::of(&run, &code, &[named("branch")]));
        }
        let facts = matrix.facts.iter().map(|(&fact, &class)| (fact, class));
        let discount = RedundancyDiscount::new(&matrix, &[0, 1], facts);
        [matrix.facts.first(), matrix.facts.last()].map(|entry| discount.factor(*entry.unwrap().1))
    }

    #[test]
    fn common_code_weighs_less_only_in_a_large_program() {
        assert_eq!(factors(900), [1.0, 1.0]);
        let [common, rare] = factors(3000);
        assert!((common - 0.1).abs() < 1e-3 && rare == 1.0, "{common} {rare}");
    }
}
