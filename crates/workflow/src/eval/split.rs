//! One division of a corpus into a pool to learn from and runs to be tested on.

use std::collections::BTreeSet;

use runsayer_job::Error;
use runsayer_learn::{CandidateSpace, RowLabel, RunPrediction, SeededRng};
use runsayer_trace::Verdict;

use super::corpus::{Corpus, Example};
use super::{EvaluationProtocol, SplitKind};

const VERDICTS: [Verdict; 2] = [Verdict::Fail, Verdict::Pass];

pub(super) struct Split<'c> {
    pub corpus: &'c Corpus,
    /// Runs of the corpus, in a random order that starts with the answers that are given. A
    /// label's row is a position here.
    pub pool: Vec<usize>,
    pub test: Vec<usize>,
    pub budgets: Vec<usize>,
    /// For a learner that leaves much to chance.
    pub seed: u64,
    /// By row.
    answers: Vec<Verdict>,
    /// The turns, from 0, on which the answer is wrong.
    slips: Vec<usize>,
}

impl<'c> Split<'c> {
    pub fn new(
        corpus: &'c Corpus,
        protocol: &EvaluationProtocol,
        number: u64,
    ) -> Result<Self, Error> {
        let mut random = SeededRng::new(protocol.seed, number);
        let (mut pool, test) = match protocol.division {
            SplitKind::Runs => by_run(corpus, protocol, &mut random),
            SplitKind::Mutants => by_mutant(corpus, &mut random)?,
            SplitKind::Store(_) => (0..corpus.runs.len()).partition(|&run| run < corpus.own),
        };
        random.shuffle(&mut pool);
        let mut budgets = protocol.budgets.clone();
        if !protocol.shares.is_empty() {
            let whole = if protocol.division == SplitKind::Runs { corpus.own } else { pool.len() };
            budgets = protocol.shares.iter().map(|&it| part(it, whole).max(2)).collect();
            pool = stratified(corpus, &pool);
        }
        let mut answers: Vec<_> = pool.iter().map(|&run| corpus.runs[run].truth).collect();
        if protocol.shuffle_labels {
            random.shuffle(&mut answers);
        }
        if protocol.from_nothing && !protocol.shares.is_empty() {
            return Err(Error::usage(
                "a share has labels of both kinds; drop --from-nothing, or give --budgets",
            ));
        }
        for (turn, verdict) in VERDICTS.into_iter().enumerate().filter(|_| !protocol.from_nothing) {
            let rows: Vec<_> = (0..pool.len()).filter(|&row| answers[row] == verdict).collect();
            let row = rows[if protocol.shares.is_empty() { random.below(rows.len()) } else { 0 }];
            pool.swap(turn, row);
            answers.swap(turn, row);
        }
        let seed = protocol.seed.wrapping_add(number);
        let mut split = Self { corpus, pool, test, budgets, seed, answers, slips: Vec::new() };
        split.slips.extend(2..split.most_labels());
        random.shuffle(&mut split.slips);
        split.slips.truncate(protocol.wrong_labels);
        Ok(split)
    }

    pub fn most_labels(&self) -> usize {
        self.budgets.last().map_or(0, |&most| most.min(self.pool.len()))
    }

    pub fn space(&self) -> CandidateSpace {
        CandidateSpace::new(&self.corpus.matrix, &self.pool)
    }

    pub fn example(&self, row: usize) -> &'c Example {
        &self.corpus.runs[self.pool[row]]
    }

    pub fn answer(&self, row: usize, turn: usize) -> RowLabel {
        let is_failing = (self.answers[row] == Verdict::Fail) != self.slips.contains(&turn);
        RowLabel { row, verdict: if is_failing { Verdict::Fail } else { Verdict::Pass } }
    }

    pub fn random_labels(&self, count: usize) -> Vec<RowLabel> {
        (0..count).map(|turn| self.answer(turn, turn)).collect()
    }

    /// `judge` gets each run to be tested with its position among those, and gives its `p_fail` and
    /// its verdict.
    pub fn predict(
        &self,
        judge: impl Fn(usize, &Example) -> (f64, Option<Verdict>),
    ) -> Vec<RunPrediction> {
        let prediction = |(position, &run): (usize, &usize)| {
            let example = &self.corpus.runs[run];
            let (p_fail, verdict) = judge(position, example);
            RunPrediction { truth: example.truth, p_fail, verdict }
        };
        self.test.iter().enumerate().map(prediction).collect()
    }
}

fn part(share: f64, whole: usize) -> usize {
    (share * whole as f64).round() as usize
}

/// Random labels for a share leave all other runs to be tested. Questions need a pool to be picked from.
fn by_run(
    corpus: &Corpus,
    protocol: &EvaluationProtocol,
    random: &mut SeededRng,
) -> (Vec<usize>, Vec<usize>) {
    let share = protocol.shares.last().map(|&it| if protocol.asks { it.max(0.5) } else { it });
    let (mut pool, mut test) = (Vec::new(), Vec::new());
    for verdict in VERDICTS {
        let mut runs: Vec<_> =
            (0..corpus.own).filter(|&it| corpus.runs[it].truth == verdict).collect();
        random.shuffle(&mut runs);
        let size = share.map_or(runs.len().div_ceil(2), |it| part(it, runs.len()));
        test.extend(runs.split_off(size.clamp(1, runs.len() - 1)));
        pool.extend(runs);
    }
    (pool, test)
}

/// Half of the lines whose faults failed a run are tested on, and half of the original's runs.
fn by_mutant(corpus: &Corpus, random: &mut SeededRng) -> Result<(Vec<usize>, Vec<usize>), Error> {
    let failing = corpus.runs.iter().filter(|it| it.truth == Verdict::Fail);
    let mut lines = Vec::from_iter(BTreeSet::from_iter(failing.map(|it| &it.fault)));
    random.shuffle(&mut lines);
    let unseen = &lines[..lines.len() / 2];
    let (mut originals, faulty): (Vec<_>, Vec<_>) =
        (0..corpus.own).partition(|&run| corpus.runs[run].fault.is_none());
    let (mut test, mut pool): (Vec<_>, Vec<_>) =
        faulty.iter().partition(|&&run| unseen.contains(&&corpus.runs[run].fault));
    random.shuffle(&mut originals);
    test.extend(originals.split_off(originals.len().div_ceil(2)));
    pool.extend(originals);
    if unseen.is_empty() || pool.iter().all(|&run| corpus.runs[run].truth == Verdict::Fail) {
        return Err(Error::usage(
            "a split by mutant needs passing runs, and faults on two lines that each fail a run; \
             give `runsayer mutate` a higher --count",
        ));
    }
    Ok((pool, test))
}

/// An order in which every beginning has the two verdicts in the shares of the whole.
fn stratified(corpus: &Corpus, pool: &[usize]) -> Vec<usize> {
    let mut placed = Vec::new();
    for verdict in VERDICTS {
        let runs: Vec<_> = pool.iter().filter(|&&run| corpus.runs[run].truth == verdict).collect();
        placed.extend(
            runs.iter().zip(0..).map(|(&&run, at)| (f64::from(at) / runs.len() as f64, run)),
        );
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed.into_iter().map(|it| it.1).collect()
}
