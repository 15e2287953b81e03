//! Prequential evaluation and the stopping rule: whether the rules predicted each answer from the
//! earlier ones, and whether the labels are enough.

use runsayer_trace::Verdict;

use super::posterior::RulePosterior;
use crate::metrics::VerdictCounts;
use crate::{ConfusionMatrix, LabelKind, NarrowedRuns, RowLabel};

/// This many of the last answers are each predicted from all the labels before it.
const LAST_ANSWERS: usize = 5;
/// The earlier ones are predicted in this many batches, each from the labels before the batch.
const BATCHES: usize = 5;
/// The labels are enough when the rules expect this F1, and predicted so many answers in a row.
const GOOD_F1: f64 = 0.94;
const STREAK: usize = 4;
/// With fewer labels than this, a streak may well be luck.
const FEWEST_TO_STOP: usize = 10;
/// With fewer failing or passing labels, none of that kind can be predicted from the others.
const FEWEST_OF_EACH: usize = 2;
/// Fewer labels than this could not tell even the right rule from chance.
const FEWEST_TO_GIVE_UP: usize = 16;
/// So many labels that the rules go against may be mistakes. More show uncovered failures.
const MOST_MISLABELLED: usize = 4;
/// And so may this share of the fallible labels.
const MOST_ERRORS: f64 = 0.2;
/// Bounds on [`RulePosterior::evidence`], and the F1 that makes up for weak evidence.
const HOPELESS_EVIDENCE: f64 = -4.0;
const WEAK_EVIDENCE: f64 = 1.0;
const WEAK_F1: f64 = 0.55;

/// How far the labels have got.
#[derive(Clone, Debug, PartialEq)]
pub struct LabellingProgress {
    pub state: LabellingState,
    /// Whether there are labels of both kinds to test the rules on. Without them, none are enough.
    pub is_tested: bool,
    /// In the order of the labels, from the first that had a failing and a passing one before it:
    /// each with the chance of failure that earlier labels gave its run.
    pub predictions: Vec<(RowLabel, f64)>,
    /// See [`RulePosterior::expected_f1`]. Past a few doubted labels, at most their F1 on the labels.
    pub expected_f1: f64,
    pub doubted: Vec<RowLabel>,
    /// Only if no rule explains the labels.
    pub narrowed: Option<NarrowedRuns>,
    /// A further bug may be among the runs that the rules would pass, so the labels are not enough.
    pub withholds_passes: bool,
}

/// Whether more labels are needed, and would help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabellingState {
    /// A failing or a passing label is missing.
    OneSided,
    /// No rule explains the labels better than chance does, though there are enough for one to.
    Unexplained,
    Learning,
    Enough,
}

impl LabellingProgress {
    /// How many of the labels, in the order that they were given, each replay learns from.
    pub fn replays(labels: &[RowLabel]) -> Vec<usize> {
        let first = |verdict| labels.iter().position(|label| label.verdict == verdict);
        let Some(start) = first(Verdict::Fail).zip(first(Verdict::Pass)).map(|(a, b)| a.max(b) + 1)
        else {
            return Vec::new();
        };
        let answers = (start..labels.len()).filter(|&at| labels[at].kind != LabelKind::Inferred);
        let answers = Vec::from_iter(answers);
        let singly = answers.len().saturating_sub(LAST_ANSWERS);
        let batches = (0..BATCHES).map(|batch| batch * singly / BATCHES);
        let counts = batches.chain(singly..answers.len()).filter_map(|at| answers.get(at));
        let mut counts = Vec::from_iter(counts.copied());
        counts.dedup();
        counts
    }

    /// `replayed` has, for each count of [`Self::replays`], the `p_fail` that those labels gave.
    pub fn new(
        posterior: &RulePosterior,
        labels: &[RowLabel],
        replayed: &[Vec<f64>],
        withholds_passes: bool,
    ) -> Self {
        let counts = Self::replays(labels);
        let ends = counts.iter().skip(1).copied().chain([labels.len()]);
        let predictions = (counts.iter().zip(ends).zip(replayed))
            .flat_map(|((&start, end), p_fail)| {
                labels[start..end].iter().map(|&label| (label, p_fail[label.row]))
            })
            .filter(|(label, _)| label.kind != LabelKind::Inferred)
            .collect();
        let (mut expected_f1, doubted) = (posterior.expected_f1(), posterior.doubted());
        let fallible = labels.iter().filter(|label| label.kind != LabelKind::Reliable).count();
        if doubted.len() > MOST_MISLABELLED.max((MOST_ERRORS * fallible as f64) as usize) {
            let failing = |labels| VerdictCounts::of_labels(labels).failing;
            let caught = (failing(labels) - failing(&doubted)) as f64;
            expected_f1 = expected_f1.min(2.0 * caught / (2.0 * caught + doubted.len() as f64));
        }
        let VerdictCounts { failing, passing } = posterior.answers();
        let is_tested = failing.min(passing) >= FEWEST_OF_EACH;
        let (state, narrowed) = (LabellingState::Learning, None);
        let mut progress = Self {
            state,
            is_tested,
            predictions,
            expected_f1,
            doubted,
            narrowed,
            withholds_passes,
        };
        progress.state = progress.assess(posterior);
        if progress.state == LabellingState::Unexplained {
            progress.narrowed = posterior.narrowed_runs();
        }
        let evidence = posterior.evidence();
        tracing::trace!(failing, passing, expected_f1, evidence, "assessed the labels");
        progress
    }

    fn assess(&self, posterior: &RulePosterior) -> LabellingState {
        let VerdictCounts { failing, passing } = posterior.likelihood.all;
        let is_chance = failing + passing >= FEWEST_TO_GIVE_UP
            && match posterior.evidence() {
                ..HOPELESS_EVIDENCE => true,
                // Asking about the most disputed runs keeps the evidence low even for a good rule.
                ..WEAK_EVIDENCE => posterior.unaided_f1() < WEAK_F1,
                _ => false,
            };
        let was_foreseen = self.foreseen(STREAK).right() == STREAK as u64;
        if failing == 0 || passing == 0 {
            LabellingState::OneSided
        } else if posterior.space.is_empty() || is_chance {
            LabellingState::Unexplained
        } else if self.is_tested
            && self.expected_f1 >= GOOD_F1
            && was_foreseen
            && !self.withholds_passes
            && posterior.answers().total() >= FEWEST_TO_STOP
        {
            LabellingState::Enough
        } else {
            LabellingState::Learning
        }
    }

    /// How the predictions of up to so many of the last answers turned out.
    pub fn foreseen(&self, last: usize) -> ConfusionMatrix {
        let mut confusion = ConfusionMatrix::default();
        for (label, p_fail) in self.predictions.iter().rev().take(last) {
            confusion
                .add(label.verdict, if *p_fail >= 0.5 { Verdict::Fail } else { Verdict::Pass });
        }
        confusion
    }
}
