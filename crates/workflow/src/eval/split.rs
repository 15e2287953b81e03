//! One division of a corpus into a pool to learn from and a half to be tested on.

use runsayer_learn::{Label, Metrics, Prediction, Random, Space};
use runsayer_trace::Verdict;

use super::Protocol;
use super::corpus::{Corpus, Example};

pub(super) struct Split<'c> {
    pub corpus: &'c Corpus,
    /// Runs of the corpus, in a random order that starts with the answers that are given. A
    /// label's row is a position here.
    pub pool: Vec<usize>,
    pub test: Vec<usize>,
    /// By row.
    answers: Vec<Verdict>,
    /// The turns, from 0, on which the answer is wrong.
    slips: Vec<usize>,
}

impl<'c> Split<'c> {
    pub fn new(corpus: &'c Corpus, protocol: &Protocol, number: u64) -> Self {
        let mut random = Random::new(protocol.seed, number);
        let (mut pool, mut test) = (Vec::new(), Vec::new());
        for verdict in [Verdict::Fail, Verdict::Pass] {
            let mut runs = corpus.with(verdict);
            random.shuffle(&mut runs);
            test.extend(runs.split_off(runs.len().div_ceil(2)));
            pool.extend(runs);
        }
        random.shuffle(&mut pool);
        let mut answers: Vec<_> = pool.iter().map(|&run| corpus.runs[run].truth).collect();
        if protocol.shuffle_labels {
            random.shuffle(&mut answers);
        }
        let start = if protocol.from_nothing { &[][..] } else { &[Verdict::Fail, Verdict::Pass] };
        for (turn, &verdict) in start.iter().enumerate() {
            let rows: Vec<_> = (0..pool.len()).filter(|&row| answers[row] == verdict).collect();
            let row = rows[random.below(rows.len())];
            pool.swap(turn, row);
            answers.swap(turn, row);
        }
        let mut slips = Vec::from_iter(2..protocol.largest_budget().min(pool.len()));
        random.shuffle(&mut slips);
        slips.truncate(protocol.wrong_labels);
        Self { corpus, pool, test, answers, slips }
    }

    pub fn space(&self) -> Space {
        Space::new(&self.corpus.matrix, &self.pool)
    }

    pub fn example(&self, row: usize) -> &'c Example {
        &self.corpus.runs[self.pool[row]]
    }

    pub fn answer(&self, row: usize, turn: usize) -> Label {
        let is_failing = (self.answers[row] == Verdict::Fail) != self.slips.contains(&turn);
        Label { row, verdict: if is_failing { Verdict::Fail } else { Verdict::Pass } }
    }

    pub fn random_labels(&self, count: usize) -> Vec<Label> {
        (0..count).map(|turn| self.answer(turn, turn)).collect()
    }

    /// `judge` gets each run of the test half with its position there, and gives its `p_fail` and
    /// its verdict.
    pub fn score(&self, judge: impl Fn(usize, &Example) -> (f64, Option<Verdict>)) -> Metrics {
        let prediction = |(position, &run): (usize, &usize)| {
            let example = &self.corpus.runs[run];
            let (p_fail, verdict) = judge(position, example);
            Prediction { truth: example.truth, p_fail, verdict }
        };
        Metrics::of(&self.test.iter().enumerate().map(prediction).collect::<Vec<_>>())
    }
}
