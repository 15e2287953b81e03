//! Active learning by query by committee: which runs to ask about.

use std::collections::BTreeMap;

use runsayer_trace::Verdict;

use super::posterior::RulePosterior;
use crate::triage::Suspiciousness;
use crate::{Literal, RunPreference, SeededRng, TriageContext};

/// The first labels go to the known bug. By this many, a look for a further one counts in full.
const LABELS_TO_EXPLORE: f64 = 30.0;
/// Of this many of the most disputed runs, the one is asked about that settles most for the others.
const SHORTLIST: usize = 32;
/// How many of the pool's first runs stand for those others.
const AFFECTED_ROWS: usize = 1024;
/// So many candidates of the rules, and so many rare ones, are searched for values to show.
const MOST_DISPUTED: usize = 16;
const MOST_RARE: usize = 48;
/// The weight of a candidate in a term that two or more of its candidates keep from holding.
const UNDECISIVE: f64 = 0.1;

/// A run to ask the user about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelQuestion {
    pub row: usize,
    pub p_fail: f64,
    pub reason: QuestionReason,
}

/// Why a run is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuestionReason {
    /// Plausible rules disagree about it.
    Disputed,
    /// The rules agree. It does something that no passing run did, if any run that is left does.
    Unfamiliar,
    /// No run is labelled as failing yet, and this one does most that no passing run did.
    Exploring,
    /// Likewise, and this one crashed or timed out.
    Crashed,
    /// It was drawn at random from the runs that were judged passing.
    Audited,
}

impl RulePosterior<'_> {
    /// Up to `count` of the `open` rows. Each is the most informative, supposing that the earlier
    /// are answered. `crashes` is that of a [`TriageContext`], whose order it follows until some
    /// run is known to fail.
    pub fn questions(
        &self,
        open: &[usize],
        count: usize,
        crashes: &[Option<u64>],
    ) -> Vec<LabelQuestion> {
        self.questions_with(&RunPreference::default(), open, count, crashes)
    }

    /// Like [`Self::questions`], for someone who would rather answer some than others.
    pub fn questions_with(
        &self,
        preference: &RunPreference,
        open: &[usize],
        count: usize,
        crashes: &[Option<u64>],
    ) -> Vec<LabelQuestion> {
        let passing = self.passing();
        if passing.len() < self.labels.len() {
            return self.most_informative(open, count, &passing, preference);
        }
        let question = |row: usize| {
            let reason =
                crashes[row].map_or(QuestionReason::Exploring, |_| QuestionReason::Crashed);
            LabelQuestion { row, p_fail: self.p_fail()[row], reason }
        };
        let triage =
            TriageContext { space: self.space, crashes, passing, p_fail: None, preference };
        triage.order(open, count).into_iter().map(question).collect()
    }

    fn passing(&self) -> Vec<usize> {
        let passing = self.labels.iter().filter(|label| label.verdict == Verdict::Pass);
        passing.map(|label| label.row).collect()
    }

    /// What a question about this row turns on, the weightiest first: the literals that the rules
    /// ask of it, if some run is known to fail; and those that make it suspicious.
    pub fn literals_about(&self, row: usize) -> [Vec<Literal>; 2] {
        let (space, passing) = (self.space, self.passing());
        let mut asked = BTreeMap::<usize, f64>::new();
        for rule in self.hypotheses.iter().filter(|_| passing.len() < self.labels.len()) {
            for term in rule.formula.terms() {
                let candidates = || term.iter().flatten().map(|&candidate| usize::from(candidate));
                let unmet = candidates().filter(|&candidate| !space.holds(candidate, row)).count();
                let weight = rule.weight * if unmet > 1 { UNDECISIVE } else { 1.0 };
                candidates().for_each(|candidate| *asked.entry(candidate).or_default() += weight);
            }
        }
        let rare = Suspiciousness::of_a_first_bug(space, &passing).causes_in(row).collect();
        [(Vec::from_iter(asked), MOST_DISPUTED), (rare, MOST_RARE)].map(|(mut weighted, most)| {
            weighted.sort_by(|a, b| b.1.total_cmp(&a.1));
            // The likeliest literal may be about the input, where another of the same rows has a site.
            let literals = weighted.into_iter().take(most).flat_map(|(candidate, _)| {
                let candidate = &space.candidates[candidate];
                let others = candidate.by_site.into_iter().flatten().map(|(_, literal)| literal);
                let mut literals = Vec::from_iter(others.chain([candidate.most_readable]));
                literals.dedup();
                literals
            });
            literals.collect()
        })
    }

    fn most_informative(
        &self,
        open: &[usize],
        count: usize,
        passing: &[usize],
        preference: &RunPreference,
    ) -> Vec<LabelQuestion> {
        let mut suspiciousness = Suspiciousness::of_a_further_bug(self.space, passing);
        let exploration = (self.labels.len() as f64 / LABELS_TO_EXPLORE).min(1.0).powi(2);
        let mut random = SeededRng::new(self.seed, !(self.labels.len() as u64));
        let mut open: Vec<_> = open.iter().map(|&row| (row, 1e-9 * random.fraction())).collect();
        // Rules that would give the same answers to the questions so far form a class.
        let mut classes = vec![(0..self.hypotheses.len()).collect::<Vec<_>>()];
        let (mut questions, mut influences) = (Vec::new(), vec![None; self.space.rows()]);
        while questions.len() < count && !open.is_empty() {
            let disagreement = self.disagreement(&classes);
            let mut shortlist: Vec<_> =
                open.iter().map(|&(row, _)| row).filter(|&row| disagreement[row] > 0.0).collect();
            let promise = |row: usize| disagreement[row] * preference.discount(row).sqrt();
            shortlist.sort_by(|&a, &b| {
                promise(b)
                    .total_cmp(&promise(a))
                    .then(preference.length(a).cmp(&preference.length(b)))
            });
            let mut information = vec![0.0; self.space.rows()];
            for row in shortlist.into_iter().take(SHORTLIST) {
                let influence = influences[row].get_or_insert_with(|| self.influence(row));
                information[row] = disagreement[row].powi(2) * *influence;
            }
            let gain = |&(row, tie): &(usize, f64)| {
                information[row]
                    + exploration * suspiciousness.of(row) * (1.0 - self.p_fail()[row])
                    + tie
            };
            let top = preference.choose(open.iter().map(|open| (open.0, gain(open))));
            let (row, _) = open.swap_remove(top);
            let p_fail = self.p_fail()[row];
            let reason = match p_fail {
                0.1..=0.9 => QuestionReason::Disputed,
                _ => QuestionReason::Unfamiliar,
            };
            questions.push(LabelQuestion { row, p_fail, reason });
            suspiciousness.assume_passing(row);
            let holds = |&index: &usize| self.hypotheses[index].rows.contains(row);
            let sides = |class: Vec<usize>| <[Vec<_>; 2]>::from(class.into_iter().partition(holds));
            classes = classes.into_iter().flat_map(sides).filter(|class| class.len() > 1).collect();
        }
        questions
    }

    /// How far the answer about this row is expected to move the other rows' `p_fail`.
    fn influence(&self, row: usize) -> f64 {
        let p_fail = self.p_fail()[row];
        let (mut excess, mut base) = (vec![0.0; self.space.rows().min(AFFECTED_ROWS)], 0.0);
        for rule in &self.hypotheses {
            let rate = if rule.rows.contains(row) { rule.inside } else { rule.outside };
            let covariance = rule.weight * (rate - p_fail);
            for other in rule.rows.ones().take_while(|&other| other < AFFECTED_ROWS) {
                excess[other] += covariance * (rule.inside - rule.outside);
            }
            base += covariance * rule.outside;
        }
        let others = excess.iter().enumerate().filter(|&(other, _)| other != row);
        let covariances: f64 = others.map(|(_, excess)| (base + excess).powi(2)).sum();
        (covariances / (p_fail * (1.0 - p_fail))).sqrt()
    }

    /// By row, from 0 to 1: how evenly the rules of a class are divided about it, over all classes.
    fn disagreement(&self, classes: &[Vec<usize>]) -> Vec<f64> {
        let mut disagreement = vec![0.0; self.space.rows()];
        for class in classes {
            let (mut excess, mut base, mut weight) = (vec![0.0; self.space.rows()], 0.0, 0.0);
            for rule in class.iter().map(|&index| &self.hypotheses[index]) {
                let more = rule.weight * (rule.inside - rule.outside);
                rule.rows.ones().for_each(|row| excess[row] += more);
                (base, weight) = (base + rule.weight * rule.outside, weight + rule.weight);
            }
            for (disagreement, excess) in disagreement.iter_mut().zip(excess) {
                let p_fail = (base + excess) / weight;
                *disagreement += weight * 4.0 * p_fail * (1.0 - p_fail);
            }
        }
        disagreement
    }
}
