//! What is true of a run: the machinery that every family of facts is written on.
//!
//! A family reads a [`Context`] and emits into a [`Sink`]. The same code runs in two passes:
//! [`Facts::of`] keeps only compact ids, and [`describe`] builds the words of a few wanted facts.

mod class;
mod code;
mod context;
mod dissection;
mod documents;
mod holder;
mod id;
mod key;
mod listing;
mod parts;
mod phrase;
mod relations;
mod scope;
mod selection;
mod sink;
pub(crate) mod tokens;
mod variable;
mod veto;
mod words;

use runsayer_trace::Run;

pub(crate) use class::{Class, Role};
pub(crate) use code::Place;
pub use code::{Alias, Code};
pub(crate) use context::{Context, Step};
pub(crate) use documents::Document;
pub(crate) use holder::Trait;
pub(crate) use id::TextHash;
pub(crate) use id::mix;
pub use id::{FactId, FamilyId, PredicateId, VariableId};
pub use key::{Description, FactKey, Location};
use listing::Listing;
pub(crate) use parts::Atom;
pub(crate) use phrase::Phrase;
pub use selection::Selection;
use sink::Gathering;
pub(crate) use sink::Sink;
pub(crate) use variable::Variable;
pub use veto::Veto;
pub use words::Sentence;
pub(crate) use words::{Words, shown, shown_number, shown_text};

use crate::{Family, UserFact};

/// The facts of one run, in the order of their families and then as they were emitted.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub(crate) holding: Listing<Class>,
    pub(crate) measures: Listing<(f64, Class)>,
}

impl Facts {
    /// `code` must have every unit of the run's trace.
    pub fn of(run: &Run, code: &Code, families: &[&'static Family]) -> Self {
        Self::without(&Veto::default(), run, code, families)
    }

    /// Like [`Self::of`], less the facts under the veto.
    pub fn without(veto: &Veto, run: &Run, code: &Code, families: &[&'static Family]) -> Self {
        let veto = Some(veto).filter(|veto| !veto.is_empty());
        let documents = Document::both(run);
        let context = Context::new(run, code, &documents);
        let mut found = Gathering::default();
        for family in families {
            family.observe(&context, &mut Sink::collecting(family, &mut found, veto));
        }
        found.facts
    }

    /// Notes that one of the user's own facts holds. It comes first, as the most telling.
    pub fn add(&mut self, fact: &UserFact) {
        let (id, holding) = (fact.id(), self.holding.edit());
        holding.retain(|it| it.0 != id);
        holding.insert(0, (id, Class::of_run(Role::Course)));
    }

    /// Less those about the output.
    pub fn without_output(self) -> Self {
        self.in_roles(|role| role != Role::Output)
    }

    pub fn about_the_input(self) -> Self {
        self.in_roles(|role| role == Role::Input)
    }

    pub fn about_the_code(self) -> Self {
        self.in_roles(|role| !matches!(role, Role::Input | Role::Output))
    }

    fn in_roles(mut self, is_kept: impl Fn(Role) -> bool) -> Self {
        self.holding.edit().retain(|(_, class)| is_kept(class.role));
        self.measures.edit().retain(|(_, (_, class))| is_kept(class.role));
        self
    }

    /// Jaccard's: the share of the facts of either that both have.
    pub fn similarity(&self, other: &Self) -> f64 {
        let both = self.holding().filter(|&fact| other.holds(fact)).count();
        both as f64 / (self.holding.len() + other.holding.len() - both).max(1) as f64
    }

    /// Those that the tree may ask about: its own vocabulary, and the user's facts.
    pub fn for_tree(&self, user_facts: &[FactId]) -> Self {
        let families = Family::all().iter().filter(|family| family.in_tree);
        let families: Vec<_> = families.map(|family| family.id).collect();
        let is_kept = |fact: &FactId| families.contains(&fact.family) || user_facts.contains(fact);
        let holding = self.holding.iter().filter(|it| is_kept(&it.0));
        Self { holding: holding.collect(), ..Self::default() }
    }

    pub fn holds(&self, fact: FactId) -> bool {
        self.holding.get(fact).is_some()
    }

    /// None when the run has no such number, as for the minimum of a variable that was never set.
    pub fn measure(&self, fact: FactId) -> Option<f64> {
        self.measures.get(fact).map(|it| it.0).or_else(|| Family::of(fact)?.unobserved)
    }

    pub fn holding(&self) -> impl Iterator<Item = FactId> {
        self.holding.iter().map(|it| it.0)
    }

    pub fn measures(&self) -> impl Iterator<Item = (FactId, f64)> {
        self.measures.iter().map(|(fact, (number, _))| (fact, number))
    }
}

#[cfg(test)]
impl FromIterator<FactId> for Facts {
    fn from_iter<I: IntoIterator<Item = FactId>>(facts: I) -> Self {
        let class = Class::of_run(Role::Course);
        Self { holding: facts.into_iter().map(|fact| (fact, class)).collect(), ..Self::default() }
    }
}

/// The keys and words of those `wanted` facts that the run has.
pub fn describe(run: &Run, code: &Code, wanted: &[FactId]) -> Vec<Description> {
    describe_each(run, code, wanted).into_iter().map(|(_, description)| description).collect()
}

/// Like [`describe`], with the ids. Where sites have aliases, the keys do not give them.
pub fn describe_each(run: &Run, code: &Code, wanted: &[FactId]) -> Vec<(FactId, Description)> {
    let documents = Document::both(run);
    let context = Context::new(run, code, &documents);
    let mut missing = wanted.iter().copied().collect();
    let mut found = Vec::new();
    for family in Family::behind(wanted.iter().copied()) {
        family.observe(&context, &mut Sink::describing(family, &mut missing, &mut found));
    }
    found
}
