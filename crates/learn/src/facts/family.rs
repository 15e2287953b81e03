//! A family of facts, and the sink that it emits them into.

use runsayer_trace::Flags;
use rustc_hash::FxHashSet;

use super::description::{FactDescription, FactSentence, FactWords, shown_number};
use super::filter::FactFilter;
use super::id::{FactId, FamilyId, Phrase, PredicateId};
use super::variable::{FactVariable, VariableClass};
use super::view::{RunView, ValueSummary};

/// One kind of fact, and the code that finds it in a run.
pub struct FactFamily {
    pub name: &'static str,
    pub id: FamilyId,
    /// It sees only part of what happened, so a fact that it lacks was "never seen", not "never".
    pub sampled: bool,
    /// The decision tree uses it. That learner is BASHIRI's, and keeps to its facts.
    pub in_tree: bool,
    pub(crate) weight: FamilyWeight,
    /// Its predicates for the cases that programmers tend to forget.
    pub(crate) edge_cases: &'static [&'static str],
    /// The value of its measures in a run that emits none.
    pub(crate) unobserved: Option<f64>,
    observe: fn(&RunView, &mut FactSink),
}

/// How plausible a family's facts are as causes.
#[derive(Clone, Copy)]
pub(crate) enum FamilyWeight {
    /// Against 1 for the usual family.
    Relative(f64),
    /// Against all the relative ones together, however large the program is.
    Share(f64),
}

impl FactFamily {
    /// A family that reads the summaries.
    pub(crate) const fn exact(name: &'static str, observe: fn(&RunView, &mut FactSink)) -> Self {
        Self {
            name,
            id: FamilyId::of(name),
            sampled: false,
            in_tree: false,
            weight: FamilyWeight::Relative(1.0),
            edge_cases: &[],
            unobserved: None,
            observe,
        }
    }

    /// A family that reads the sample, or only the start of a long value.
    pub(crate) const fn sampled(name: &'static str, observe: fn(&RunView, &mut FactSink)) -> Self {
        Self { sampled: true, ..Self::exact(name, observe) }
    }

    pub(crate) const fn in_tree(self) -> Self {
        Self { in_tree: true, ..self }
    }

    pub(crate) const fn with_weight(self, weight: f64) -> Self {
        Self { weight: FamilyWeight::Relative(weight), ..self }
    }

    pub(crate) const fn with_share(self, share: f64) -> Self {
        Self { weight: FamilyWeight::Share(share), ..self }
    }

    pub(crate) const fn with_edge_cases(self, edge_cases: &'static [&'static str]) -> Self {
        Self { edge_cases, ..self }
    }

    /// Its measures count something, so none means 0.
    pub(crate) const fn counting(self) -> Self {
        Self { unobserved: Some(0.0), ..self }
    }

    pub(crate) fn observe<'s>(&'s self, view: &RunView, mut mode: SinkMode<'s>) {
        if let SinkMode::Collect { found, .. } = &mut mode {
            found.seen.clear();
        }
        (self.observe)(view, &mut FactSink { family: self, mode });
    }
}

/// A run's facts, while one family after another adds to them.
#[derive(Default)]
pub(crate) struct EmittedFacts {
    pub holding: Vec<(FactId, VariableClass)>,
    pub measures: Vec<(FactId, (f64, VariableClass))>,
    /// What the present family has emitted. Unlike all of a run's facts, it fits the processor's
    /// cache.
    seen: FxHashSet<u64>,
}

/// A family emits a fact as often as it likes. The closures run only for a fact that is wanted in
/// words, so all formatting belongs inside them.
pub(crate) struct FactSink<'s> {
    family: &'s FactFamily,
    mode: SinkMode<'s>,
}

pub(crate) enum SinkMode<'s> {
    /// Keeps the facts that pass the `filter`, and whose [`FactId::within_family`] is `wanted`.
    Collect {
        found: &'s mut EmittedFacts,
        filter: Option<&'s FactFilter>,
        wanted: Option<&'s FxHashSet<u64>>,
    },
    /// Describes those `missing` facts that the run has, and removes them from there.
    Describe { missing: &'s mut FxHashSet<FactId>, found: &'s mut Vec<(FactId, FactDescription)> },
}

impl FactSink<'_> {
    /// The predicate was true of the variable at least once.
    #[inline]
    pub fn holds(
        &mut self,
        variable: &FactVariable,
        predicate: impl Phrase,
        words: impl FnOnce() -> FactWords,
    ) {
        let is_sampled = self.family.sampled;
        self.emit(variable, predicate, None, || {
            let mut words = words();
            (words.example.take(), words.sentence(is_sampled))
        });
    }

    /// A number for the whole run, which `quantity` names. The first counts, and NaN is no number.
    #[inline]
    pub fn measure(
        &mut self,
        variable: &FactVariable,
        statistic: impl Phrase,
        number: f64,
        quantity: impl FnOnce() -> String,
    ) {
        if !number.is_nan() {
            let words = || (Some(shown_number(number)), FactSentence::Quantity(quantity()));
            self.emit(variable, statistic, Some(number), words);
        }
    }

    /// Emits each of the predicates for each variable whose flags had it.
    pub fn flags(&mut self, view: &RunView, predicates: &[FlagPredicate]) {
        for &ValueSummary { place, flags, .. } in view.value_summaries() {
            for predicate in predicates.iter().filter(|predicate| flags.has_any(predicate.flags)) {
                self.holds(&FactVariable::at(place), predicate.name, || {
                    let example =
                        predicate.with_example.then(|| view.example(place, predicate.flags));
                    FactWords::was(place.subject(), predicate.complement)
                        .negated_as(predicate.negated)
                        .example(example.flatten())
                });
            }
        }
    }

    /// `words` gives an example, and the sentence.
    #[inline]
    fn emit(
        &mut self,
        variable: &FactVariable,
        phrase: impl Phrase,
        number: Option<f64>,
        words: impl FnOnce() -> (Option<String>, FactSentence),
    ) {
        let (family, predicate) = (self.family, PredicateId::of(&phrase));
        let id = FactId { family: family.id, variable: variable.id(), predicate };
        match &mut self.mode {
            SinkMode::Collect { found, filter, wanted } => {
                let hash = id.within_family();
                let is_excluded =
                    |filter: &FactFilter| filter.excludes(id, family.name, variable, || words().1);
                if wanted.is_none_or(|wanted| wanted.contains(&hash))
                    && found.seen.insert(if number.is_some() { !hash } else { hash })
                    && !filter.is_some_and(is_excluded)
                {
                    match number {
                        Some(number) => found.measures.push((id, (number, variable.class))),
                        None => found.holding.push((id, variable.class)),
                    }
                }
            }
            SinkMode::Describe { missing, found } => {
                if missing.remove(&id) {
                    let ((example, sentence), key) = (words(), variable.key(family.name, &phrase));
                    found.push((id, FactDescription { key, sentence, example }));
                }
            }
        }
    }
}

/// Something that a summary's flags tell of a value.
pub(crate) struct FlagPredicate {
    /// Any one of these is enough.
    pub flags: Flags,
    pub name: &'static str,
    /// Follows "was".
    pub complement: &'static str,
    /// Follows "was never".
    pub negated: &'static str,
    /// Whether a value would tell more than the sentence does.
    pub with_example: bool,
}

impl FlagPredicate {
    pub const fn new(flags: Flags, name: &'static str, complement: &'static str) -> Self {
        Self { flags, name, complement, negated: complement, with_example: false }
    }

    /// See [`FactWords::negated_as`].
    pub const fn negated_as(self, negated: &'static str) -> Self {
        Self { negated, ..self }
    }

    pub const fn with_example(self) -> Self {
        Self { with_example: true, ..self }
    }
}
