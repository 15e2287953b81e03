//! A large pool has its candidates chosen from a sample. This places the other runs among them.

use rustc_hash::FxHashMap;

use super::{Space, rows_in};
use crate::facts::Selection;
use crate::{FactId, Facts, Literal};

pub struct Placer {
    /// The facts that [`Self::row_of`] needs.
    pub selection: Selection,
    /// The literals about each fact, with their bits in a row.
    askers: FxHashMap<FactId, Vec<(usize, Literal)>>,
    /// That of a run without any fact.
    blank: Row,
}

/// Two bits for each candidate: that of its likeliest literal, and then that of its clearest.
#[derive(Clone)]
pub struct Row(Vec<u64>);

impl Row {
    fn set(&mut self, position: usize, holds: bool) {
        let (word, bit) = (&mut self.0[position / 64], position % 64);
        *word = *word & !(1 << bit) | u64::from(holds) << bit;
    }

    fn get(&self, position: usize) -> bool {
        self.0[position / 64] >> (position % 64) & 1 == 1
    }
}

impl Placer {
    pub fn new(space: &Space) -> Self {
        let literals =
            space.candidates.iter().flat_map(|candidate| [candidate.likeliest, candidate.clearest]);
        let (mut askers, nothing) = (FxHashMap::<_, Vec<_>>::default(), Facts::default());
        let mut blank = Row(vec![0; space.candidates.len().div_ceil(32)]);
        for (position, literal) in literals.clone().enumerate() {
            askers.entry(literal.fact).or_default().push((position, literal));
            blank.set(position, literal.holds(&nothing));
        }
        Self { selection: Selection::new(literals.map(|literal| literal.fact)), askers, blank }
    }

    pub fn row_of(&self, facts: &Facts) -> Row {
        let mut row = self.blank.clone();
        let claims = facts.holding().map(|fact| (fact, None));
        for (fact, measure) in claims.chain(facts.measures().map(|it| (it.0, Some(it.1)))) {
            for (position, literal) in self.askers.get(&fact).into_iter().flatten() {
                let observed = literal.cut.is_none_or(|cut| cut.admits(measure));
                row.set(*position, observed != literal.negated);
            }
        }
        row
    }
}

impl Space {
    /// Its candidates and then the other's, which get a `share` of the prior. `rows` has the
    /// other's row for each of its own.
    pub(crate) fn beside(&self, other: &Self, rows: &[Option<usize>], share: f64) -> Self {
        let mut both = self.clone();
        both.candidates.extend(other.candidates.iter().cloned());
        let (own, others) = both.candidates.split_at_mut(self.candidates.len());
        own.iter_mut().for_each(|it| it.prior *= 1.0 - share);
        others.iter_mut().for_each(|it| it.prior *= share);
        for (block, rows) in both.bits.iter_mut().zip(rows.chunks(64)) {
            let mut words = vec![0; other.candidates.len()];
            for (bit, row) in rows.iter().enumerate().filter_map(|it| Some((it.0, (*it.1)?))) {
                for (word, theirs) in words.iter_mut().zip(other.block(row / 64)) {
                    *word |= (theirs >> (row % 64) & 1) << bit;
                }
            }
            block.extend(words);
        }
        both
    }

    pub fn push(&mut self, row: &Row) {
        let (index, bit) = (self.rows / 64, self.rows % 64);
        self.bits.resize_with(index + 1, || vec![0; self.candidates.len()]);
        for position in rows_in(&row.0) {
            let candidate = position / 2;
            self.bits[index][candidate] |= u64::from(position % 2 == 0) << bit;
            // The two agreed on the sample only, and the one that is shown must be true of every
            // row.
            if !row.get(position ^ 1) {
                self.candidates[candidate].clearest = self.candidates[candidate].likeliest;
            }
        }
        self.rows += 1;
    }
}
