//! Active learning by query by committee: which runs to ask about.

use runsayer_trace::Verdict;

use super::posterior::RulePosterior;
use crate::triage::Suspiciousness;
use crate::{SeededRng, TriageContext};

/// The first labels go to the known bug. By this many, a look for a further one counts in full.
const LABELS_TO_EXPLORE: f64 = 30.0;
/// Of this many of the most disputed runs, the one is asked about that settles most for the others.
const SHORTLIST: usize = 32;
/// How many of the pool's first runs stand for those others.
const AFFECTED_ROWS: usize = 1024;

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
        let passing = self.labels.iter().filter(|label| label.verdict == Verdict::Pass);
        let passing: Vec<_> = passing.map(|label| label.row).collect();
        if passing.len() < self.labels.len() {
            return self.most_informative(open, count, &passing);
        }
        let question = |row: usize| {
            let reason =
                crashes[row].map_or(QuestionReason::Exploring, |_| QuestionReason::Crashed);
            LabelQuestion { row, p_fail: self.p_fail()[row], reason }
        };
        let triage = TriageContext { space: self.space, crashes, passing, p_fail: None };
        triage.order(open, count).into_iter().map(question).collect()
    }

    fn most_informative(
        &self,
        open: &[usize],
        count: usize,
        passing: &[usize],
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
            shortlist.sort_by(|&a, &b| disagreement[b].total_cmp(&disagreement[a]));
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
            let top = (0..open.len()).max_by(|&a, &b| gain(&open[a]).total_cmp(&gain(&open[b])));
            let (row, _) = open.swap_remove(top.unwrap_or(0));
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
