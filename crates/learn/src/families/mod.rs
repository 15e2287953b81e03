//! The vocabulary: every family of facts.
//!
//! Oracle files hold families' names, paths and predicates. Once released, none changes its
//! meaning, and new predicates go in a new family: an oracle of habits takes any that it lacks for
//! novel.

mod amount;
mod band;
mod boundary;
mod branch;
mod brink;
mod call;
mod caller;
mod change;
mod characters;
mod condition;
mod crash;
mod def_use;
mod elements;
mod encoding;
mod ends;
mod equal;
mod finale;
mod fraction;
mod history;
mod hits;
mod kind;
mod length;
mod line;
mod loops;
mod moment;
mod multiple;
mod non_finite;
mod null;
mod order;
mod overflow;
mod pair;
mod passage;
mod piece;
mod raise;
mod range;
mod repeat;
#[cfg(test)]
mod sentence_tests;
mod sequel;
mod shape;
mod sign;
mod state;
#[cfg(test)]
mod tests;
mod text;
mod together;
mod turns;
mod user;
mod within;
mod wording;

use crate::facts::{Context, Sink};
use crate::{FactId, FamilyId};

/// The most telling first: of facts that fit the labels equally well, a person is shown the
/// earliest.
static FAMILIES: &[&Family] = &[
    &user::FAMILY,
    &crash::FAMILY,
    &raise::FAMILY,
    &non_finite::FAMILY,
    &overflow::FAMILY,
    &branch::FAMILY,
    &condition::FAMILY,
    &call::FAMILY,
    &loops::FAMILY,
    &null::FAMILY,
    &sign::FAMILY,
    &length::FAMILY,
    &line::FAMILY,
    &boundary::FAMILY,
    &pair::FAMILY,
    &text::FAMILY,
    &def_use::FAMILY,
    &hits::FAMILY,
    &state::FAMILY,
    &kind::FAMILY,
    &equal::FAMILY,
    &multiple::FAMILY,
    &fraction::FAMILY,
    &band::FAMILY,
    &brink::FAMILY,
    &range::FAMILY,
    &ends::FAMILY,
    &shape::FAMILY,
    &piece::FAMILY,
    &characters::FAMILY,
    &encoding::FAMILY,
    &order::FAMILY,
    &elements::FAMILY,
    &within::FAMILY,
    &repeat::FAMILY,
    &change::FAMILY,
    &finale::FAMILY,
    &sequel::FAMILY,
    &together::FAMILY,
    &moment::FAMILY,
    &caller::FAMILY,
    &history::FAMILY,
    &turns::FAMILY,
    &wording::FAMILY,
    &amount::FAMILY,
    &passage::FAMILY,
];

/// One kind of fact, and the code that finds it in a run.
pub struct Family {
    pub name: &'static str,
    pub id: FamilyId,
    /// It sees only part of what happened, so a fact that it lacks was "never seen", not "never".
    pub sampled: bool,
    /// The decision tree uses it. That learner is BASHIRI's, and keeps to its vocabulary.
    pub in_tree: bool,
    pub(crate) weight: Weight,
    /// Its predicates for the cases that programmers tend to forget.
    pub(crate) edges: &'static [&'static str],
    /// The value of its measures in a run that emits none.
    pub(crate) unobserved: Option<f64>,
    observe: fn(&Context, &mut Sink),
}

/// How plausible a family's facts are as causes.
#[derive(Clone, Copy)]
pub(crate) enum Weight {
    /// Against 1 for the usual family.
    Relative(f64),
    /// Against all the relative ones together, however large the program is.
    Share(f64),
}

impl Family {
    /// A family that reads the summaries.
    const fn exact(name: &'static str, observe: fn(&Context, &mut Sink)) -> Self {
        Self {
            name,
            id: FamilyId::of(name),
            sampled: false,
            in_tree: false,
            weight: Weight::Relative(1.0),
            edges: &[],
            unobserved: None,
            observe,
        }
    }

    /// A family that reads the sample, or only the start of a long value.
    const fn sampled(name: &'static str, observe: fn(&Context, &mut Sink)) -> Self {
        Self { sampled: true, ..Self::exact(name, observe) }
    }

    const fn in_tree(self) -> Self {
        Self { in_tree: true, ..self }
    }

    const fn weighing(self, weight: f64) -> Self {
        Self { weight: Weight::Relative(weight), ..self }
    }

    const fn claiming(self, share: f64) -> Self {
        Self { weight: Weight::Share(share), ..self }
    }

    const fn with_edges(self, edges: &'static [&'static str]) -> Self {
        Self { edges, ..self }
    }

    /// Its measures count something, so none means 0.
    const fn counting(self) -> Self {
        Self { unobserved: Some(0.0), ..self }
    }

    pub fn all() -> &'static [&'static Self] {
        FAMILIES
    }

    /// Those whose every fact is something that went wrong.
    pub(crate) fn troubles() -> impl Iterator<Item = &'static Self> {
        [&crash::FAMILY, &raise::FAMILY, &non_finite::FAMILY, &overflow::FAMILY].into_iter()
    }

    /// None for a fact of a later release.
    pub fn of(fact: FactId) -> Option<&'static Self> {
        FAMILIES.get(Self::rank(fact)).copied()
    }

    /// The families that it takes to decide these facts.
    pub fn behind(facts: impl IntoIterator<Item = FactId>) -> Vec<&'static Self> {
        let ids: rustc_hash::FxHashSet<_> = facts.into_iter().map(|fact| fact.family).collect();
        FAMILIES.iter().copied().filter(|family| ids.contains(&family.id)).collect()
    }

    /// 1 for the most telling family, and ever less for the later ones.
    pub(crate) fn clarity(fact: FactId) -> f64 {
        0.93f64.powi(Self::rank(fact) as i32)
    }

    /// 0 for the most telling family.
    pub(crate) fn rank(fact: FactId) -> usize {
        FAMILIES.iter().position(|family| family.id == fact.family).unwrap_or(FAMILIES.len())
    }

    pub(crate) fn observe(&self, context: &Context, sink: &mut Sink) {
        (self.observe)(context, sink);
    }
}
