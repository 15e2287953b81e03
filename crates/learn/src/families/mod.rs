//! Every family of facts. To add one, write its file and list it here.
//!
//! Oracle files hold families' names, paths and predicates. Once released, none changes its
//! meaning, and new predicates go in a new family: a novelty oracle takes any that it lacks for new.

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

pub use user::UserFact;

use crate::facts::{FactFamily, FactId};

/// The most telling first: of facts that fit the labels equally well, a person is shown the
/// earliest.
static FAMILIES: &[&FactFamily] = &[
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

impl FactFamily {
    pub fn all() -> &'static [&'static Self] {
        FAMILIES
    }

    /// Those whose every fact is something that went wrong.
    pub(crate) fn of_errors() -> impl Iterator<Item = &'static Self> {
        [&crash::FAMILY, &raise::FAMILY, &non_finite::FAMILY, &overflow::FAMILY].into_iter()
    }

    /// None for a fact of a later release.
    pub fn of(fact: FactId) -> Option<&'static Self> {
        FAMILIES.get(Self::rank(fact)).copied()
    }

    /// The value of a measure in a run that emits none.
    pub(crate) fn default_measure(fact: FactId) -> Option<f64> {
        Self::of(fact)?.unobserved
    }

    /// The families that it takes to decide these facts.
    pub fn needed_for(facts: impl IntoIterator<Item = FactId>) -> Vec<&'static Self> {
        let ids: rustc_hash::FxHashSet<_> = facts.into_iter().map(|fact| fact.family).collect();
        FAMILIES.iter().copied().filter(|family| ids.contains(&family.id)).collect()
    }

    /// 1 for the most telling family, and ever less for the later ones.
    pub(crate) fn readability(fact: FactId) -> f64 {
        0.93f64.powi(Self::rank(fact) as i32)
    }

    /// 0 for the most telling family.
    pub(crate) fn rank(fact: FactId) -> usize {
        FAMILIES.iter().position(|family| family.id == fact.family).unwrap_or(FAMILIES.len())
    }
}
