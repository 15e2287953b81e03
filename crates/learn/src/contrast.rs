//! A few short rules that tell the changed runs from the others, when every run is known as one.
//!
//! A rule is worth having if it makes the list of changed runs shorter to tell, by more than it
//! takes to tell the rule. All lengths are in nats.

use crate::space::RowSet;
use crate::{Literal, Space};

const MOST_RULES: usize = 8;
const MOST_CONDITIONS: usize = 3;
/// How many beginnings of a rule are followed up.
const BEAM: usize = 48;
/// For each unchanged run that a rule takes in.
const EXCEPTION: f64 = 3.0;
/// Candidates are far from independent, so naming one costs less than its prior says.
const NAMING: f64 = 0.7;

#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// All of them hold. With none, the rule holds in every run.
    pub when: Vec<Literal>,
    /// Every row that it holds in, those that it was not learned from too.
    pub rows: Vec<usize>,
}

/// Some candidates that all hold, with the rows that they hold in.
#[derive(Clone)]
struct Term {
    candidates: Vec<usize>,
    changed: RowSet,
    unchanged: RowSet,
    cost: f64,
}

/// The rows that are still to be told apart.
struct Search<'s> {
    space: &'s Space,
    costs: &'s [f64],
    whole: Term,
    totals: [f64; 2],
}

impl Space {
    /// The rule that explains most comes first.
    pub fn contrasts(&self, changed: &[usize], unchanged: &[usize]) -> Vec<Contrast> {
        let costs: Vec<_> = self.candidates.iter().map(|it| -NAMING * it.prior.ln()).collect();
        let (changed, unchanged) = (RowSet::of(self, changed), RowSet::of(self, unchanged));
        let best_beside = |others: &[Vec<usize>]| {
            let rest =
                others.iter().fold(changed.clone(), |it, term| it.filtered(self, term, false));
            Search::new(self, &costs, rest, unchanged.clone()).best()
        };
        let mut terms = Vec::new();
        while let Some(term) = best_beside(&terms).filter(|_| terms.len() < MOST_RULES) {
            terms.push(term);
        }
        // An early rule was chosen without knowing what the later ones would take care of.
        for _ in 0..if terms.len() > 1 { terms.len() } else { 0 } {
            terms.remove(0);
            terms.extend(best_beside(&terms));
        }
        let (everything, mut rest) = (RowSet::of(self, &Vec::from_iter(0..self.rows())), changed);
        let mut contrasts = Vec::new();
        while let Some(at) =
            (0..terms.len()).max_by_key(|&at| rest.filtered(self, &terms[at], true).count())
        {
            let term = terms.remove(at);
            rest = rest.filtered(self, &term, false);
            contrasts.push(Contrast {
                when: term.iter().map(|&it| self.candidates[it].clearest).collect(),
                rows: everything.filtered(self, &term, true).rows().collect(),
            });
        }
        contrasts
    }
}

/// What it takes to tell which of some runs changed, knowing nothing else.
fn length([changed, unchanged]: [f64; 2]) -> f64 {
    let runs = changed + unchanged;
    let part = |count: f64| if count > 0.0 { count * (runs / count).ln() } else { 0.0 };
    part(changed) + part(unchanged) + 0.5 * (runs + 1.0).ln()
}

impl<'s> Search<'s> {
    fn new(space: &'s Space, costs: &'s [f64], changed: RowSet, unchanged: RowSet) -> Self {
        let totals = [changed.count(), unchanged.count()].map(f64::from);
        Self {
            space,
            costs,
            whole: Term { candidates: vec![], changed, unchanged, cost: 0.0 },
            totals,
        }
    }

    fn outside(&self, [changed, unchanged]: [f64; 2]) -> f64 {
        length([self.totals[0] - changed, self.totals[1] - unchanged])
    }

    /// The length with a rule that holds in so many runs, and is meant to hold in no unchanged one.
    fn as_a_rule(&self, counts: [f64; 2]) -> f64 {
        self.outside(counts) + EXCEPTION * counts[1]
    }

    /// The length with a term that further conditions may still narrow.
    fn as_a_start(&self, counts: [f64; 2]) -> f64 {
        self.outside(counts) + length(counts)
    }

    fn best(&self) -> Option<Vec<usize>> {
        if self.totals[0] == 0.0 {
            return None;
        }
        let mut best = (length(self.totals), None);
        let mut offer = |length: f64, candidates: Vec<usize>| {
            if length < best.0 {
                best = (length, Some(candidates));
            }
        };
        offer(self.as_a_rule(self.totals), Vec::new());
        let mut beam = vec![self.whole.clone()];
        for _ in 0..MOST_CONDITIONS {
            let steps: Vec<_> = beam.iter().map(|term| self.steps(term)).collect();
            let mut steps: Vec<_> = steps
                .into_iter()
                .zip(&beam)
                .flat_map(|(it, term)| it.into_iter().map(move |step| (step, term)))
                .collect();
            if let Some((step, term)) = steps.iter().min_by(|a, b| a.0.rule.total_cmp(&b.0.rule)) {
                offer(step.rule, [&term.candidates[..], &[step.candidate]].concat());
            }
            steps.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
            let mut next = Vec::<Term>::new();
            for term in steps.iter().map(|(step, term)| self.narrowed(term, step.candidate)) {
                let is_known =
                    |it: &Term| it.changed == term.changed && it.unchanged == term.unchanged;
                if term.unchanged.count() > 0 && !next.iter().any(is_known) {
                    next.push(term);
                }
                if next.len() == BEAM {
                    break;
                }
            }
            beam = next;
        }
        best.1
    }

    /// The most promising ways to add a condition, and the one that makes the best rule as it is.
    fn steps(&self, term: &Term) -> Vec<Step> {
        let [changed, unchanged] =
            [&term.changed, &term.unchanged].map(|rows| self.space.counts_within(rows, usize::MAX));
        let (before, others) = (term.changed.count(), term.unchanged.count());
        let purifies = |&it: &usize| {
            u64::from(changed[it]) * u64::from(others)
                > u64::from(unchanged[it]) * u64::from(before)
        };
        let step = |candidate: usize| {
            let counts = [changed[candidate], unchanged[candidate]].map(f64::from);
            let cost = term.cost + self.costs[candidate];
            Step {
                candidate,
                rule: cost + self.as_a_rule(counts),
                start: cost + self.as_a_start(counts),
            }
        };
        let mut steps: Vec<_> = (0..changed.len()).filter(purifies).map(step).collect();
        let finished = steps.iter().copied().min_by(|a, b| a.rule.total_cmp(&b.rule));
        if steps.len() > 2 * BEAM {
            steps.select_nth_unstable_by(2 * BEAM, |a, b| a.start.total_cmp(&b.start));
            steps.truncate(2 * BEAM);
        }
        steps.extend(finished);
        steps
    }

    fn narrowed(&self, term: &Term, candidate: usize) -> Term {
        Term {
            candidates: [&term.candidates[..], &[candidate]].concat(),
            changed: term.changed.filtered(self.space, &[candidate], true),
            unchanged: term.unchanged.filtered(self.space, &[candidate], true),
            cost: term.cost + self.costs[candidate],
        }
    }
}

/// One more condition, with both lengths that it leads to.
#[derive(Clone, Copy)]
struct Step {
    candidate: usize,
    rule: f64,
    start: f64,
}
