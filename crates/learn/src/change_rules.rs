//! Subgroup discovery by minimum description length: a few short rules that tell the changed runs
//! from the others, when every run is known as one or the other.
//!
//! Rules are worth having if they shorten the description of which runs changed by more than their
//! own length. All lengths are in nats.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use crate::{CandidateSpace, Literal};

/// Each round looks for new terms, beside the best cover of those that are known.
const MOST_ROUNDS: usize = 6;
/// The share of the prior that the facts of the old version's runs have.
const OLD_VERSION_SHARE: f64 = 0.25;
/// For each unchanged run that a rule takes in.
const EXCEPTION: f64 = 5.0;
/// Candidates are far from independent, so naming one costs less than its prior says.
const NAMING: f64 = 0.8;
const MOST_CONDITIONS: usize = 3;
/// How many beginnings of a term are followed up.
const TERM_BEAM: usize = 24;
/// How many terms of each length are handed on.
const TERMS_KEPT: usize = 16;
const MOST_RULES: usize = 8;
/// How many covers of each size are followed up.
const COVER_BEAM: usize = 64;

/// A conjunction that holds in changed runs, and in few others.
#[derive(Clone, Debug, PartialEq)]
pub struct ChangeRule {
    /// All of them hold, those about the new version's runs and those about the old one's. With
    /// none, the rule holds in every run.
    pub when: [Vec<Literal>; 2],
    /// Every row that it holds in, those that it was not learned from too.
    pub rows: Vec<usize>,
}

/// What the terms and the covers are searched for.
struct ChangeSearch<'s> {
    space: &'s CandidateSpace,
    lengths: CodeLengths,
    /// The term without a condition.
    whole: Conjunction,
}

impl CandidateSpace {
    /// The rule that explains most comes first. `before` has the old version's runs, and its row for
    /// each of these.
    pub fn change_rules(
        &self,
        before: Option<(&Self, &[Option<usize>])>,
        changed: &[usize],
        unchanged: &[usize],
    ) -> Vec<ChangeRule> {
        let both = before.map(|(other, rows)| self.concatenated(other, rows, OLD_VERSION_SHARE));
        let space = both.as_ref().unwrap_or(self);
        let [changed, unchanged] =
            [changed, unchanged].map(|rows| space.row_set(rows.iter().copied()));
        let whole = Conjunction { candidates: Vec::new(), changed, unchanged, cost: 0.0 };
        let search = ChangeSearch { space, lengths: CodeLengths::new(space), whole };
        let (mut terms, mut open) = (search.best_terms(), search.whole.changed.clone());
        let everything = space.row_set(0..space.rows());
        let mut rules = Vec::new();
        while let Some(at) =
            (0..terms.len()).max_by_key(|&at| open.intersection_count(&terms[at].changed))
        {
            let term = terms.remove(at);
            open.difference_with(&term.changed);
            let mut when = [Vec::new(), Vec::new()];
            for &candidate in &term.candidates {
                when[usize::from(candidate >= self.candidates.len())]
                    .push(space.candidates[candidate].most_readable);
            }
            let rows = space.matching(&everything, &term.candidates).ones().collect();
            rules.push(ChangeRule { when, rows });
        }
        let unexplained = open.count_ones(..);
        tracing::debug!(rules = rules.len(), unexplained, "searched for rules of changed runs");
        rules
    }
}

impl ChangeSearch<'_> {
    fn best_terms(&self) -> Vec<Conjunction> {
        let (mut known, mut searched) = (vec![self.whole.clone()], Vec::new());
        let mut best = TermCover::of(self, &known, Vec::new());
        for _ in 0..MOST_ROUNDS {
            // Something for the runs that are left, and a better one in the place of each term.
            let fewer = (0..best.terms.len()).map(|at| best.without(self, &known, at).open);
            let mut wanted: Vec<_> = fewer.chain([best.open.clone()]).collect();
            wanted.retain(|rows| !rows.is_clear() && !searched.contains(rows));
            for term in wanted.iter().flat_map(|rows| promising_terms(self, rows)) {
                match known.iter_mut().find(|other| other.holds_like(&term)) {
                    Some(like) if like.cost > term.cost => *like = term,
                    Some(_) => {}
                    None => known.push(term),
                }
            }
            searched.extend(wanted);
            best = shortest_cover(self, &known);
        }
        best.terms.iter().map(|&at| known[at].clone()).collect()
    }
}

/// The description lengths of rules, and of the runs that they leave unexplained.
struct CodeLengths {
    /// By candidate.
    names: Vec<f64>,
    /// By n: n ln n, and half of ln (n + 1).
    logarithms: Vec<[f64; 2]>,
}

impl CodeLengths {
    fn new(space: &CandidateSpace) -> Self {
        let logarithms = |n: f64| [n * n.max(1.0).ln(), 0.5 * n.ln_1p()];
        Self {
            names: space.priors().map(|prior| -NAMING * prior.ln()).collect(),
            logarithms: (0..=space.rows()).map(|count| logarithms(count as f64)).collect(),
        }
    }

    /// Which of some runs changed, knowing nothing else.
    #[inline]
    fn mixed(&self, changed: usize, unchanged: usize) -> f64 {
        let [all, changed, unchanged] =
            [changed + unchanged, changed, unchanged].map(|count| self.logarithms[count]);
        all[0] - changed[0] - unchanged[0] + all[1]
    }
}

/// Some candidates that all hold, with the rows that they hold in.
#[derive(Clone)]
struct Conjunction {
    candidates: Vec<usize>,
    changed: FixedBitSet,
    unchanged: FixedBitSet,
    cost: f64,
}

/// One more condition for a term of the beam, and the length that it leads to.
#[derive(Clone, Copy)]
struct Refinement {
    term: usize,
    candidate: usize,
    length: f64,
}

impl Conjunction {
    fn holds_like(&self, other: &Self) -> bool {
        self.changed == other.changed && self.unchanged == other.unchanged
    }

    fn and(&self, search: &ChangeSearch, candidate: usize) -> Self {
        Self {
            candidates: [&self.candidates[..], &[candidate]].concat(),
            changed: search.space.matching(&self.changed, &[candidate]),
            unchanged: search.space.matching(&self.unchanged, &[candidate]),
            cost: self.cost + search.lengths.names[candidate],
        }
    }
}

/// A beam search for terms that hold in many of the changed runs that are `open`, and few others.
fn promising_terms(search: &ChangeSearch, open: &FixedBitSet) -> Vec<Conjunction> {
    let (mut beam, mut found) = (vec![search.whole.clone()], Vec::new());
    for _ in 0..MOST_CONDITIONS {
        let (as_rules, as_starts): (Vec<_>, Vec<_>) =
            (beam.par_iter().enumerate()).map(|term| refine(search, open, term)).unzip();
        let best = |steps: Vec<Vec<Refinement>>, most| {
            let (mut steps, mut terms) = (steps.concat(), Vec::<Conjunction>::new());
            steps.sort_by(|a, b| a.length.total_cmp(&b.length));
            for term in steps.iter().map(|step| beam[step.term].and(search, step.candidate)) {
                if terms.len() == most {
                    break;
                } else if !terms.iter().any(|kept| kept.holds_like(&term)) {
                    terms.push(term);
                }
            }
            terms
        };
        found.extend(best(as_rules, TERMS_KEPT));
        beam = best(as_starts, TERM_BEAM);
    }
    found
}

/// The best ways to finish a term, and the best that further conditions may still narrow.
fn refine(
    search: &ChangeSearch,
    open: &FixedBitSet,
    (at, term): (usize, &Conjunction),
) -> (Vec<Refinement>, Vec<Refinement>) {
    let ChangeSearch { space, lengths, whole } = search;
    let inside = space.matching(open, &term.candidates);
    let [all_changed, all_unchanged, changed_before, unchanged_before] =
        [open, &whole.unchanged, &inside, &term.unchanged].map(|rows| rows.count_ones(..));
    let [changed, unchanged] =
        [&inside, &term.unchanged].map(|rows| space.counts_within(rows, usize::MAX));
    let (mut as_rules, mut as_starts) =
        (BestRefinements::new(TERMS_KEPT), BestRefinements::new(TERM_BEAM));
    for (candidate, (changed, unchanged)) in changed.into_iter().zip(unchanged).enumerate() {
        let (changed, unchanged) = (changed as usize, unchanged as usize);
        let outside = lengths.mixed(all_changed - changed, all_unchanged - unchanged);
        let length = term.cost + lengths.names[candidate] + outside;
        let step = |more: f64| Refinement { term: at, candidate, length: length + more };
        let [as_rule, as_start] =
            [EXCEPTION * unchanged as f64, lengths.mixed(changed, unchanged)].map(step);
        let narrows = || changed * unchanged_before > unchanged * changed_before;
        if as_rule.length < as_rules.bound && narrows() {
            as_rules.push(as_rule);
        }
        if as_start.length < as_starts.bound && unchanged > 0 && narrows() {
            as_starts.push(as_start);
        }
    }
    (as_rules.steps, as_starts.steps)
}

/// The shortest refinements so far, in order.
struct BestRefinements {
    steps: Vec<Refinement>,
    most: usize,
    /// A refinement must be shorter than this to be kept.
    bound: f64,
}

impl BestRefinements {
    fn new(most: usize) -> Self {
        Self { steps: Vec::new(), most, bound: f64::INFINITY }
    }

    fn push(&mut self, step: Refinement) {
        self.steps.insert(self.steps.partition_point(|kept| kept.length <= step.length), step);
        self.steps.truncate(self.most);
        self.bound = self.steps.get(self.most - 1).map_or(self.bound, |last| last.length);
    }
}

/// Some terms that together describe the changed runs.
#[derive(Clone)]
struct TermCover {
    /// Positions among the known terms, in rising order.
    terms: Vec<usize>,
    /// The changed rows that none of them holds in.
    open: FixedBitSet,
    length: f64,
}

impl TermCover {
    fn of(search: &ChangeSearch, known: &[Conjunction], mut terms: Vec<usize>) -> Self {
        terms.sort_unstable();
        let ChangeSearch { lengths, whole, .. } = search;
        let (mut open, mut rest, mut cost) = (whole.changed.clone(), whole.unchanged.clone(), 0.0);
        for term in terms.iter().map(|&at| &known[at]) {
            open.difference_with(&term.changed);
            rest.difference_with(&term.unchanged);
            cost += term.cost;
        }
        let exceptions = EXCEPTION * whole.unchanged.difference_count(&rest) as f64;
        let length = cost + exceptions + lengths.mixed(open.count_ones(..), rest.count_ones(..));
        Self { terms, open, length }
    }

    fn without(&self, search: &ChangeSearch, known: &[Conjunction], at: usize) -> Self {
        Self::of(search, known, [&self.terms[..at], &self.terms[at + 1..]].concat())
    }
}

/// Taking the best term first will not do: one contrived term can outdo each of two plain ones.
fn shortest_cover(search: &ChangeSearch, known: &[Conjunction]) -> TermCover {
    let mut best = TermCover::of(search, known, Vec::new());
    let mut beam = vec![best.clone()];
    for _ in 0..MOST_RULES {
        let mut next = Vec::new();
        for cover in &beam {
            let adds_runs = |&at: &usize| !cover.open.is_disjoint(&known[at].changed);
            let with = |at| TermCover::of(search, known, [&cover.terms[..], &[at]].concat());
            let larger = (0..known.len()).filter(adds_runs).map(with);
            next.extend(larger.filter(|larger| larger.length < cover.length));
        }
        next.sort_by(|a, b| a.length.total_cmp(&b.length).then_with(|| a.terms.cmp(&b.terms)));
        next.dedup_by(|a, b| a.terms == b.terms);
        next.truncate(COVER_BEAM);
        if let Some(first) = next.first().filter(|first| first.length < best.length) {
            best = first.clone();
        }
        beam = next;
    }
    best
}

#[cfg(test)]
mod tests {
    use runsayer_trace::{Outcome, SiteKind};

    use super::ChangeRule;
    use crate::fixture::{TraceBuilder, named};
    use crate::{CandidateSpace, FactMatrix, PriorKind, RunFacts, SeededRng};

    const RUNS: usize = 300;
    const DECISIONS: usize = 40;

    /// Every run takes each decision with a chance of one in four. For each rule: how many
    /// conditions it has, and the shares of the changed runs and of the others that it holds in.
    fn rules(mut has_changed: impl FnMut(&[bool]) -> bool) -> Vec<(usize, [u32; 2])> {
        let (mut random, mut matrix) = (SeededRng::new(7, 0), FactMatrix::default());

        let mut sides = [Vec::new(), Vec::new()];
        for row in 0..RUNS {
            let taken: Vec<_> = (0..DECISIONS).map(|_| random.below(4) == 0).collect();
            let mut builder = TraceBuilder::default();
            for (line, &is_taken) in (0..).zip(&taken) {
                let how = if is_taken { Outcome::TRUE } else { Outcome::FALSE };
                builder.event(SiteKind::Branch, line, &format!("x > {line}"), how, None);
            }
            let (run, code) = builder.finish();
            matrix.push(&RunFacts::of(&run, &code, &[named("branch")]));
            sides[usize::from(!has_changed(&taken))].push(row);
        }
        let space =
            CandidateSpace::with_prior(&matrix, &Vec::from_iter(0..RUNS), PriorKind::Changes);
        let percent = |side: &Vec<usize>, rows: &[usize]| {
            (100 * side.iter().filter(|row| rows.contains(row)).count() / side.len().max(1)) as u32
        };
        let rules = space.change_rules(None, &sides[0], &sides[1]);
        let shares = |rule: &ChangeRule| sides.each_ref().map(|side| percent(side, &rule.rows));
        rules.iter().map(|rule| (rule.when[0].len(), shares(rule))).collect()
    }

    #[test]
    fn two_causes_get_a_rule_each_and_the_larger_comes_first() {
        let found = rules(|taken| taken[0] && taken[1] || taken[2]);
        assert!(matches!(found[..], [(1, [70..=100, 0]), (2, [10..40, 0])]), "{found:?}");
    }

    #[test]
    fn a_cause_of_three_conditions_is_found_whole() {
        assert_eq!(rules(|taken| taken[3] && !taken[4] && !taken[5]), [(3, [100, 0])]);
    }

    #[test]
    fn a_change_to_every_run_needs_no_condition() {
        assert_eq!(rules(|_| true), [(0, [100, 0])]);
    }

    #[test]
    fn changes_at_random_get_no_rule() {
        for seed in 0..5 {
            let mut random = SeededRng::new(seed, 1);
            assert_eq!(rules(|_| random.below(6) == 0), []);
        }
    }
}
