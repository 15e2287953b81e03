//! The facts of one run: all of them, a selection of them, or their descriptions.
//!
//! The same code of a family serves each: [`RunFacts::of`] keeps only compact ids, and [`describe`]
//! builds the words of a few wanted facts.

use std::sync::OnceLock;

use runsayer_trace::Run;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{
    EmittedFacts, RunDocument, RunView, SinkMode, SiteFilter, VariableClass, VariableRole,
    WantedVariables,
};
use crate::{CodeIndex, FactDescription, FactFamily, FactFilter, FactId, FactKey, UserFact};

/// The facts of one run, in the order of their families and then as they were emitted.
#[derive(Clone, Debug)]
pub struct RunFacts {
    pub(crate) holding: FactList<VariableClass>,
    pub(crate) measures: FactList<(f64, VariableClass)>,
}

impl Default for RunFacts {
    fn default() -> Self {
        Self::new(Vec::new(), Vec::new())
    }
}

impl RunFacts {
    /// The facts must be distinct.
    pub(crate) fn new(
        holding: Vec<(FactId, VariableClass)>,
        measures: Vec<(FactId, (f64, VariableClass))>,
    ) -> Self {
        Self { holding: FactList::new(holding), measures: FactList::new(measures) }
    }

    /// `code` must have every unit of the run's trace.
    pub fn of(run: &Run, code: &CodeIndex, families: &[&'static FactFamily]) -> Self {
        Self::without(&FactFilter::default(), run, code, families)
    }

    /// Like [`Self::of`], less the facts that the filter excludes.
    pub fn without(
        filter: &FactFilter,
        run: &Run,
        code: &CodeIndex,
        families: &[&'static FactFamily],
    ) -> Self {
        let filter = Some(filter).filter(|filter| !filter.is_empty());
        let documents = RunDocument::both(run);
        let view = RunView::new(run, code, &documents);
        let mut found = EmittedFacts::default();
        for family in families {
            family.observe(&view, SinkMode::Collect { found: &mut found, filter, wanted: None });
        }
        Self::new(found.holding, found.measures)
    }

    /// Notes that one of the user's own facts holds. It comes first, as the most telling.
    pub fn add(&mut self, fact: &UserFact) {
        let (id, holding) = (fact.id(), self.holding.edit());
        holding.retain(|&(other, _)| other != id);
        holding.insert(0, (id, VariableClass::of_run(VariableRole::ControlFlow)));
    }

    /// Less those about the output.
    pub fn without_output(self) -> Self {
        self.in_roles(|role| role != VariableRole::Output)
    }

    pub fn about_the_input(self) -> Self {
        self.in_roles(|role| role == VariableRole::Input)
    }

    pub fn about_the_code(self) -> Self {
        self.in_roles(|role| !role.is_document())
    }

    fn in_roles(mut self, is_kept: impl Fn(VariableRole) -> bool) -> Self {
        self.holding.edit().retain(|(_, class)| is_kept(class.role));
        self.measures.edit().retain(|(_, (_, class))| is_kept(class.role));
        self
    }

    /// The Jaccard index: the share of the facts of either that both have.
    pub fn similarity(&self, other: &Self) -> f64 {
        let both = self.holding().filter(|&fact| other.holds(fact)).count();
        both as f64 / (self.holding.len() + other.holding.len() - both).max(1) as f64
    }

    /// Those that the tree may ask about: its own families, and the user's facts.
    pub fn for_tree(&self, user_facts: &[FactId]) -> Self {
        let families = FactFamily::all().iter().filter(|family| family.in_tree);
        let families: Vec<_> = families.map(|family| family.id).collect();
        let is_kept = |fact: &FactId| families.contains(&fact.family) || user_facts.contains(fact);
        let holding = self.holding.iter().filter(|(fact, _)| is_kept(fact));
        Self::new(holding.collect(), Vec::new())
    }

    pub fn holds(&self, fact: FactId) -> bool {
        self.holding.get(fact).is_some()
    }

    /// None when the run has no such number, as for the minimum of a variable that was never set.
    pub fn measure(&self, fact: FactId) -> Option<f64> {
        let measured = self.measures.get(fact).map(|(number, _)| number);
        measured.or_else(|| FactFamily::default_measure(fact))
    }

    pub fn holding(&self) -> impl Iterator<Item = FactId> {
        self.holding.iter().map(|(fact, _)| fact)
    }

    pub fn measures(&self) -> impl Iterator<Item = (FactId, f64)> {
        self.measures.iter().map(|(fact, (number, _))| (fact, number))
    }
}

#[cfg(test)]
impl FromIterator<FactId> for RunFacts {
    fn from_iter<I: IntoIterator<Item = FactId>>(facts: I) -> Self {
        let class = VariableClass::of_run(VariableRole::ControlFlow);
        Self::new(facts.into_iter().map(|fact| (fact, class)).collect(), Vec::new())
    }
}

/// The keys and words of those `wanted` facts that the run has.
pub fn describe(run: &Run, code: &CodeIndex, wanted: &[FactId]) -> Vec<FactDescription> {
    describe_each(run, code, wanted).into_iter().map(|(_, description)| description).collect()
}

/// Like [`describe`], with the ids. Where sites have aliases, the keys do not give them.
pub fn describe_each(
    run: &Run,
    code: &CodeIndex,
    wanted: &[FactId],
) -> Vec<(FactId, FactDescription)> {
    let documents = RunDocument::both(run);
    let view = RunView::new(run, code, &documents);
    let mut missing = wanted.iter().copied().collect();
    let mut found = Vec::new();
    for family in FactFamily::needed_for(wanted.iter().copied()) {
        family.observe(&view, SinkMode::Describe { missing: &mut missing, found: &mut found });
    }
    found
}

impl FactFilter {
    /// Adds every variable in which two recordings of one input differ.
    pub fn add_differences(&mut self, first: &RunFacts, second: &RunFacts) {
        for (one, other) in [(first, second), (second, first)] {
            let facts = one.holding().filter(|&fact| !other.holds(fact));
            let measures =
                one.measures().filter(|&(fact, number)| other.measure(fact) != Some(number));
            self.unstable
                .extend(facts.chain(measures.map(|(fact, _)| fact)).map(|fact| fact.variable));
        }
    }
}

/// Finds only some given facts of a run, which is quicker than finding all.
pub struct FactSelection {
    families: Vec<SelectedFamily>,
    sites: SiteFilter,
}

struct SelectedFamily {
    family: &'static FactFamily,
    /// Each as its [`FactId::within_family`].
    facts: FxHashSet<u64>,
    variables: WantedVariables,
}

impl FactSelection {
    pub fn new(facts: impl Iterator<Item = FactId> + Clone) -> Self {
        let selected = |family: &'static FactFamily| {
            let own = facts.clone().filter(|fact| fact.family == family.id);
            let ids = own.clone().map(|fact| fact.variable).collect();
            let variables = WantedVariables { ids, sites: SiteFilter::ANY };
            SelectedFamily { family, facts: own.map(FactId::within_family).collect(), variables }
        };
        let families = FactFamily::needed_for(facts.clone()).into_iter().map(selected).collect();
        Self { families, sites: SiteFilter::ANY }
    }

    /// Quicker still, since keys tell where to look.
    pub fn of_keys<'k>(keys: impl Iterator<Item = &'k FactKey> + Clone) -> Self {
        let mut families = Self::new(keys.clone().map(FactKey::id)).families;
        for SelectedFamily { family, variables, .. } in &mut families {
            variables.sites = SiteFilter::of(keys.clone().filter(|key| key.family == family.name));
        }
        Self { families, sites: SiteFilter::of(keys) }
    }

    /// `code` must have every unit of the run's trace.
    pub fn facts(&self, run: &Run, code: &CodeIndex) -> RunFacts {
        let documents = RunDocument::both(run);
        let mut view = RunView::new(run, code, &documents);
        view.decomposed = &self.sites;
        let mut found = EmittedFacts::default();
        for SelectedFamily { family, facts, variables } in &self.families {
            view.wanted = Some(variables);
            let wanted = Some(facts);
            family.observe(&view, SinkMode::Collect { found: &mut found, filter: None, wanted });
        }
        RunFacts::new(found.holding, found.measures)
    }
}

/// Distinct facts in the order of their emission, each with a value.
///
/// A run of a large program has hundreds of thousands, and most are only ever read in order.
#[derive(Clone, Debug)]
pub(crate) struct FactList<V> {
    entries: Vec<(FactId, V)>,
    /// Made for the first lookup.
    positions: OnceLock<FxHashMap<FactId, usize>>,
}

impl<V: Copy> FactList<V> {
    fn new(entries: Vec<(FactId, V)>) -> Self {
        Self { entries, positions: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (FactId, V)> {
        self.entries.iter().copied()
    }

    pub fn get(&self, fact: FactId) -> Option<V> {
        let positions = || self.entries.iter().map(|&(fact, _)| fact).zip(0..).collect();
        self.positions.get_or_init(positions).get(&fact).map(|&at| self.entries[at].1)
    }

    /// The caller must keep the facts distinct.
    #[inline]
    fn edit(&mut self) -> &mut Vec<(FactId, V)> {
        self.positions.take();
        &mut self.entries
    }
}
