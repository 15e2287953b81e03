//! The facts that no learner may see: those that the user ignores, and nondeterministic ones.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{PoisonError, RwLock};

use regex::RegexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::description::FactSentence;
use super::id::{FactId, VariableId};
use super::variable::FactVariable;

/// Leaves out the facts that match a pattern, and those about unstable variables.
#[derive(Debug, Default)]
pub struct FactFilter {
    patterns: RegexSet,
    /// By pattern: whether it has matched a fact.
    used: Vec<AtomicBool>,
    pub(crate) unstable: FxHashSet<VariableId>,
    /// Matching needs a fact's words, which are slow to make.
    matched: RwLock<FxHashMap<FactId, bool>>,
}

impl PartialEq for FactFilter {
    fn eq(&self, other: &Self) -> bool {
        self.patterns().eq(other.patterns()) && self.unstable == other.unstable
    }
}

impl FactFilter {
    /// Of the facts with a pattern in their sentence, family, `file:line` or function.
    pub fn new(patterns: RegexSet) -> Self {
        let used = (0..patterns.len()).map(|_| AtomicBool::default()).collect();
        Self { patterns, used, ..Self::default() }
    }

    /// It stays as it is if the patterns would grow too large.
    pub fn add_pattern(&mut self, pattern: &str) {
        if let Ok(patterns) = RegexSet::new(self.patterns().chain([pattern])) {
            (self.patterns, self.matched) = (patterns, RwLock::default());
            self.used.push(AtomicBool::default());
        }
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.patterns.patterns().iter().map(String::as_str)
    }

    /// Those that have matched no fact so far.
    pub fn idle_patterns(&self) -> impl Iterator<Item = &str> {
        let all = self.patterns().zip(&self.used);
        all.filter(|(_, is_used)| !is_used.load(Relaxed)).map(|(pattern, _)| pattern)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.patterns.is_empty() && self.unstable.is_empty()
    }

    pub(super) fn excludes(
        &self,
        fact: FactId,
        family: &str,
        variable: &FactVariable,
        sentence: impl FnOnce() -> FactSentence,
    ) -> bool {
        let is_matched = || {
            let is_named = self.matches(family) | self.names_a_site_of(variable);
            if is_named && self.idle_patterns().next().is_none() {
                return true;
            }
            let is_said = match sentence() {
                FactSentence::Quantity(quantity) => self.matches(&quantity),
                FactSentence::Claim { holds, otherwise } => {
                    self.matches(&holds) | self.matches(&otherwise)
                }
            };
            is_named || is_said
        };
        let is_ignored = !self.patterns.is_empty() && self.cached(fact, is_matched);
        is_ignored || self.unstable.contains(&fact.variable)
    }

    fn cached(&self, fact: FactId, decide: impl FnOnce() -> bool) -> bool {
        let known = self.matched.read().unwrap_or_else(PoisonError::into_inner).get(&fact).copied();
        known.unwrap_or_else(|| {
            let is_matched = decide();
            self.matched.write().unwrap_or_else(PoisonError::into_inner).insert(fact, is_matched);
            is_matched
        })
    }

    fn names_a_site_of(&self, variable: &FactVariable) -> bool {
        variable.places().fold(false, |is_named, place| {
            let (unit, site) = (place.unit(), place.site());
            is_named
                | self.matches(&unit.function_of(site).name)
                | self.matches(&format!("{}:{}", unit.path, site.line))
        })
    }

    /// Callers try every text of a fact, since a pattern that another one overlaps is not idle.
    fn matches(&self, text: &str) -> bool {
        if !self.patterns.is_match(text) {
            return false;
        }
        self.patterns.matches(text).iter().for_each(|index| self.used[index].store(true, Relaxed));
        true
    }
}
