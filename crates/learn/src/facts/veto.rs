//! The facts that no learner may see: those that the user ignores, and those that chance decides.

use std::sync::{PoisonError, RwLock};

use regex::RegexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{FactId, Facts, Sentence, Variable, VariableId};
use crate::Family;

#[derive(Debug, Default)]
pub struct Veto {
    patterns: RegexSet,
    unstable: FxHashSet<VariableId>,
    /// Matching needs a fact's words, which are slow to make.
    matched: RwLock<FxHashMap<FactId, bool>>,
}

impl PartialEq for Veto {
    fn eq(&self, other: &Self) -> bool {
        self.patterns().eq(other.patterns()) && self.unstable == other.unstable
    }
}

impl Veto {
    /// Of the facts with a pattern in their sentence, family, `file:line` or function.
    pub fn new(patterns: RegexSet) -> Self {
        Self { patterns, ..Self::default() }
    }

    /// It stays as it is if the patterns would grow too large.
    pub fn add_pattern(&mut self, pattern: &str) {
        if let Ok(patterns) = RegexSet::new(self.patterns().chain([pattern])) {
            (self.patterns, self.matched) = (patterns, RwLock::default());
        }
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.patterns.patterns().iter().map(String::as_str)
    }

    /// Adds every variable in which two recordings of one input differ.
    pub fn add_differences(&mut self, first: &Facts, second: &Facts) {
        for (one, other) in [(first, second), (second, first)] {
            let facts = one.holding().filter(|&fact| !other.holds(fact));
            let measures = one.measures().filter(|&(fact, it)| other.measure(fact) != Some(it));
            self.unstable.extend(facts.chain(measures.map(|it| it.0)).map(|fact| fact.variable));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.patterns.is_empty() && self.unstable.is_empty()
    }

    pub(super) fn forbids(
        &self,
        (fact, family): (FactId, &Family),
        variable: &Variable,
        sentence: impl FnOnce() -> Sentence,
    ) -> bool {
        self.unstable.contains(&fact.variable)
            || !self.patterns.is_empty()
                && self.remembered(fact, || {
                    self.matches(family.name)
                        || self.names_a_site_of(variable)
                        || match sentence() {
                            Sentence::Quantity(quantity) => self.matches(&quantity),
                            Sentence::Claim { holds, otherwise } => {
                                self.matches(&holds) || self.matches(&otherwise)
                            }
                        }
                })
    }

    fn remembered(&self, fact: FactId, decide: impl FnOnce() -> bool) -> bool {
        let known = self.matched.read().unwrap_or_else(PoisonError::into_inner).get(&fact).copied();
        known.unwrap_or_else(|| {
            let is_matched = decide();
            self.matched.write().unwrap_or_else(PoisonError::into_inner).insert(fact, is_matched);
            is_matched
        })
    }

    fn names_a_site_of(&self, variable: &Variable) -> bool {
        variable.places().any(|place| {
            let (unit, site) = (place.unit(), place.site());
            self.matches(&unit.function_of(site).name)
                || self.matches(&format!("{}:{}", unit.path, site.line))
        })
    }

    fn matches(&self, text: &str) -> bool {
        self.patterns.is_match(text)
    }
}
