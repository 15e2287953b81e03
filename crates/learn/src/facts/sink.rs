//! Where a family puts its facts.

use rustc_hash::FxHashSet;

use super::phrase::Phrase;
use super::{Description, FactId, FactKey, Facts, PredicateId, Sentence, Variable, Veto, Words};
use crate::Family;

/// A family emits a fact as often as it likes. The closures run only for a fact that is wanted in
/// words, so all formatting belongs inside them.
pub(crate) struct Sink<'s> {
    family: &'static Family,
    pass: Pass<'s>,
}

/// A run's facts, while one family after another adds to them.
#[derive(Default)]
pub(super) struct Gathering {
    pub facts: Facts,
    /// What the present family has emitted. Unlike all of a run's facts, it fits the processor's cache.
    seen: FxHashSet<u64>,
}

impl Gathering {
    #[inline]
    fn is_new_claim(&mut self, fact: FactId) -> bool {
        self.seen.insert(fact.within_family())
    }

    #[inline]
    fn is_new_measure(&mut self, fact: FactId) -> bool {
        self.seen.insert(!fact.within_family())
    }
}

enum Pass<'s> {
    Collect(&'s mut Gathering),
    Sift(&'s mut Gathering, &'s Veto),
    Pick(&'s mut Gathering, &'s FxHashSet<u64>),
    Describe { missing: &'s mut FxHashSet<FactId>, found: &'s mut Vec<(FactId, Description)> },
}

impl<'s> Sink<'s> {
    pub(super) fn collecting(
        family: &'static Family,
        found: &'s mut Gathering,
        veto: Option<&'s Veto>,
    ) -> Self {
        found.seen.clear();
        let pass = match veto {
            Some(veto) => Pass::Sift(found, veto),
            None => Pass::Collect(found),
        };
        Self { family, pass }
    }

    /// `wanted` has the [`FactId::within_family`] of the facts to keep.
    pub(super) fn picking(
        family: &'static Family,
        found: &'s mut Gathering,
        wanted: &'s FxHashSet<u64>,
    ) -> Self {
        found.seen.clear();
        Self { family, pass: Pass::Pick(found, wanted) }
    }

    pub(super) fn describing(
        family: &'static Family,
        missing: &'s mut FxHashSet<FactId>,
        found: &'s mut Vec<(FactId, Description)>,
    ) -> Self {
        Self { family, pass: Pass::Describe { missing, found } }
    }

    /// The predicate was true of the variable at least once.
    #[inline]
    pub fn holds(
        &mut self,
        variable: &Variable,
        predicate: impl Phrase,
        words: impl FnOnce() -> Words,
    ) {
        let (family, id) = (self.family, self.id(variable, &predicate));
        match &mut self.pass {
            Pass::Pick(_, wanted) if !wanted.contains(&id.within_family()) => {}
            Pass::Collect(found) | Pass::Pick(found, _) => {
                if found.is_new_claim(id) {
                    found.facts.holding.edit().push((id, variable.class));
                }
            }
            Pass::Sift(found, veto) => {
                if found.is_new_claim(id)
                    && !veto.forbids((id, family), variable, || words().sentence(family))
                {
                    found.facts.holding.edit().push((id, variable.class));
                }
            }
            Pass::Describe { missing, found } => {
                if missing.remove(&id) {
                    let mut words = words();
                    let (key, example) = (key(family, variable, &predicate), words.example.take());
                    found
                        .push((id, Description { key, sentence: words.sentence(family), example }));
                }
            }
        }
    }

    /// A number for the whole run, which `quantity` names. The first counts, and NaN is no number.
    #[inline]
    pub fn measure(
        &mut self,
        variable: &Variable,
        statistic: impl Phrase,
        number: f64,
        quantity: impl FnOnce() -> String,
    ) {
        let (family, id) = (self.family, self.id(variable, &statistic));
        match &mut self.pass {
            _ if number.is_nan() => {}
            Pass::Pick(_, wanted) if !wanted.contains(&id.within_family()) => {}
            Pass::Collect(found) | Pass::Pick(found, _) => {
                if found.is_new_measure(id) {
                    found.facts.measures.edit().push((id, (number, variable.class)));
                }
            }
            Pass::Sift(found, veto) => {
                if found.is_new_measure(id)
                    && !veto.forbids((id, family), variable, || Sentence::Quantity(quantity()))
                {
                    found.facts.measures.edit().push((id, (number, variable.class)));
                }
            }
            Pass::Describe { missing, found } => {
                if missing.remove(&id) {
                    let description = Description {
                        key: key(family, variable, &statistic),
                        sentence: Sentence::Quantity(quantity()),
                        example: Some(super::shown_number(number)),
                    };
                    found.push((id, description));
                }
            }
        }
    }

    #[inline]
    fn id(&self, variable: &Variable, predicate: &impl Phrase) -> FactId {
        let predicate = PredicateId::of(predicate);
        FactId { family: self.family.id, variable: variable.id(), predicate }
    }
}

#[cold]
fn key(family: &Family, variable: &Variable, phrase: &dyn Phrase) -> FactKey {
    let mut predicate = String::new();
    phrase.write(&mut predicate);
    let (sites, path) = (variable.locations(), variable.path());
    FactKey { family: family.name.to_owned(), sites, path, predicate }
}
