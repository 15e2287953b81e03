//! A few short rules that tell the changed runs from the others, when every run is known as one.
//!
//! Rules are worth having if they make the list of changed runs shorter to tell, by more than it
//! takes to tell the rules.

mod cover;
mod length;
mod terms;
#[cfg(test)]
mod tests;

use crate::space::RowSet;
use crate::{Literal, Space};
use cover::Cover;
use length::Lengths;
use terms::Term;

/// Each round looks for new terms, beside the best cover of those that are known.
const MOST_ROUNDS: usize = 6;

/// The share of the prior that the facts of the old version's runs have.
const BEFORE: f64 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// All of them hold, those about the new version's runs and those about the old one's. With
    /// none, the rule holds in every run.
    pub when: [Vec<Literal>; 2],
    /// Every row that it holds in, those that it was not learned from too.
    pub rows: Vec<usize>,
}

/// What the terms and the covers are searched for.
struct Problem<'s> {
    space: &'s Space,
    lengths: Lengths,
    /// The term without a condition.
    whole: Term,
}

impl Space {
    /// The rule that explains most comes first. `before` has the old version's runs, and its row for
    /// each of these.
    pub fn contrasts(
        &self,
        before: Option<(&Self, &[Option<usize>])>,
        changed: &[usize],
        unchanged: &[usize],
    ) -> Vec<Contrast> {
        let both = before.map(|(other, rows)| self.beside(other, rows, BEFORE));
        let space = both.as_ref().unwrap_or(self);
        let whole = Term::whole(RowSet::of(space, changed), RowSet::of(space, unchanged));
        let problem = Problem { space, lengths: Lengths::new(space), whole };
        let (mut terms, mut open) = (problem.best_terms(), problem.whole.changed.clone());
        let everything = RowSet::of(space, &Vec::from_iter(0..space.rows()));
        let mut contrasts = Vec::new();
        while let Some(at) = (0..terms.len()).max_by_key(|&at| open.shared(&terms[at].changed)) {
            let term = terms.remove(at);
            open.remove(&term.changed);
            let mut when = [Vec::new(), Vec::new()];
            for &it in &term.candidates {
                when[usize::from(it >= self.candidates.len())].push(space.candidates[it].clearest);
            }
            let rows = everything.filtered(space, &term.candidates, true).rows().collect();
            contrasts.push(Contrast { when, rows });
        }
        contrasts
    }
}

impl Problem<'_> {
    fn best_terms(&self) -> Vec<Term> {
        let (mut known, mut searched) = (vec![self.whole.clone()], Vec::new());
        let mut best = Cover::of(self, &known, Vec::new());
        for _ in 0..MOST_ROUNDS {
            // Something for the runs that are left, and a better one in the place of each term.
            let fewer = (0..best.terms.len()).map(|at| best.without(self, &known, at).open);
            let mut wanted: Vec<_> = fewer.chain([best.open.clone()]).collect();
            wanted.retain(|rows| rows.count() > 0 && !searched.contains(rows));
            for term in wanted.iter().flat_map(|rows| terms::promising(self, rows)) {
                match known.iter_mut().find(|it| it.holds_like(&term)) {
                    Some(like) if like.cost > term.cost => *like = term,
                    Some(_) => {}
                    None => known.push(term),
                }
            }
            searched.extend(wanted);
            best = cover::shortest(self, &known);
        }
        best.terms.iter().map(|&at| known[at].clone()).collect()
    }
}
