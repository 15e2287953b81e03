//! Fully labelled stores in memory, and their division into runs to learn from and to test on.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_analysis::Hints;
use runsayer_analysis::coverage::CoveragePoint;
use runsayer_analysis::hints::{FactReader, tree_families};
use runsayer_analysis::learner::LearnerInput;
use runsayer_analysis::pool::{comparable, shuffle_by_name};
use runsayer_analysis::simulation::{EvaluationRun, EvaluationSplit, calls_of};
use runsayer_job::crash::Crash;
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{FactFamily, FactMatrix, RowLabel, SeededRng};
use runsayer_neural::CallSequence;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Outcome, Provenance, Run, SiteKind, Units, Verdict};

use super::protocol::{EvaluationProtocol, SplitKind};

const VERDICTS: [Verdict; 2] = [Verdict::Fail, Verdict::Pass];
/// Labels that were asked for are no fair sample, so at most this share may be missing.
const MOST_UNLABELLED: f64 = 0.1;

/// A split, with the answers that its simulated labeller gives.
pub(super) struct LabelledSplit<'c> {
    /// Its pool is in a random order that starts with the answers that are given.
    pub runs: EvaluationSplit<'c>,
    pub budgets: Vec<usize>,
    /// By row.
    answers: Vec<Verdict>,
    /// The turns, from 0, on which the answer is wrong.
    wrong_turns: Vec<usize>,
}

impl<'c> LabelledSplit<'c> {
    pub fn new(
        corpus: &'c EvaluationCorpus,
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
            budgets = protocol.shares.iter().map(|&share| part(share, whole).max(2)).collect();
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
        let runs = EvaluationSplit { matrix: &corpus.matrix, runs: &corpus.runs, pool, test, seed };
        let mut split = Self { runs, budgets, answers, wrong_turns: Vec::new() };
        split.wrong_turns.extend(2..split.most_labels());
        random.shuffle(&mut split.wrong_turns);
        split.wrong_turns.truncate(protocol.wrong_labels);
        Ok(split)
    }

    pub fn most_labels(&self) -> usize {
        self.budgets.last().map_or(0, |&most| most.min(self.answers.len()))
    }

    pub fn answer(&self, row: usize, turn: usize) -> RowLabel {
        let is_failing = (self.answers[row] == Verdict::Fail) != self.wrong_turns.contains(&turn);
        RowLabel::reliable(row, if is_failing { Verdict::Fail } else { Verdict::Pass })
    }

    pub fn random_labels(&self, count: usize) -> Vec<RowLabel> {
        (0..count).map(|turn| self.answer(turn, turn)).collect()
    }
}

fn part(share: f64, whole: usize) -> usize {
    (share * whole as f64).round() as usize
}

/// Random labels for a share leave all other runs to be tested. Questions need a pool to be picked from.
fn by_run(
    corpus: &EvaluationCorpus,
    protocol: &EvaluationProtocol,
    random: &mut SeededRng,
) -> (Vec<usize>, Vec<usize>) {
    let share =
        protocol.shares.last().map(|&share| if protocol.asks { share.max(0.5) } else { share });
    let (mut pool, mut test) = (Vec::new(), Vec::new());
    for verdict in VERDICTS {
        let mut runs: Vec<_> =
            (0..corpus.own).filter(|&run| corpus.runs[run].truth == verdict).collect();
        random.shuffle(&mut runs);
        let size = share.map_or(runs.len().div_ceil(2), |share| part(share, runs.len()));
        test.extend(runs.split_off(size.clamp(1, runs.len() - 1)));
        pool.extend(runs);
    }
    (pool, test)
}

/// Half of the lines whose faults failed a run are tested on, and half of the original's runs.
fn by_mutant(
    corpus: &EvaluationCorpus,
    random: &mut SeededRng,
) -> Result<(Vec<usize>, Vec<usize>), Error> {
    let failing = corpus.runs.iter().filter(|run| run.truth == Verdict::Fail);
    let mut lines = Vec::from_iter(BTreeSet::from_iter(failing.map(|run| &run.fault)));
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
fn stratified(corpus: &EvaluationCorpus, pool: &[usize]) -> Vec<usize> {
    let mut placed = Vec::new();
    for verdict in VERDICTS {
        let runs: Vec<_> = pool.iter().filter(|&&run| corpus.runs[run].truth == verdict).collect();
        let total = runs.len() as f64;
        placed.extend(runs.iter().zip(0..).map(|(&&run, at)| (f64::from(at) / total, run)));
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed.into_iter().map(|(_, run)| run).collect()
}

#[derive(Default)]
pub(super) struct EvaluationCorpus {
    /// It has rows only if the learner needs all facts.
    pub matrix: FactMatrix,
    /// By row of the matrix.
    pub runs: Vec<EvaluationRun>,
    /// So many are of the first store, and the rest of the one to test on.
    pub own: usize,
    pub labelled: usize,
    pub left_out: usize,
}

impl EvaluationCorpus {
    pub fn read(
        store: &Store,
        protocol: &EvaluationProtocol,
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (mut corpus, mut entries) = (Self::default(), store.entries()?);
        if let Some(mutant) = &protocol.mutant {
            entries.retain(|entry| matches!(&entry.provenance, Provenance::Mutant { fault, .. } if fault == mutant));
            if entries.is_empty() {
                return Err(Error::usage(format!(
                    "no mutant {mutant:?} has runs; `runsayer runs --mutants` lists them, as \
                     m1/NAME and so on"
                )));
            }
        }
        let other = match &protocol.division {
            SplitKind::Store(path) => Some(Store::open(&Store::locate(path))?),
            _ => None,
        };
        corpus.add(store, entries, protocol, hints, observer)?;
        corpus.own = corpus.runs.len();
        let count = |verdict| corpus.runs.iter().filter(|run| run.truth == verdict).count();
        let [failing, passing] = [Verdict::Fail, Verdict::Pass].map(count);
        if failing.min(passing) < 2 {
            let remedy = match protocol.mutant {
                Some(_) => "pick another mutant, or give `runsayer mutate` --every-run",
                None => "record and label more",
            };
            return Err(Error::usage(format!(
                "there are {failing} failing and {passing} passing runs to use, and each half of a \
                 split needs one of each; {remedy}"
            )));
        }
        if let Some(other) = other {
            corpus.add(&other, other.entries()?, protocol, hints, observer)?;
            if corpus.own == corpus.runs.len() {
                return Err(Error::usage("the store to test on has no labelled run; label it"));
            }
        }
        Ok(corpus)
    }

    /// The runs that a split may test on.
    pub fn scored(&self) -> &[EvaluationRun] {
        &self.runs[if self.own < self.runs.len() { self.own } else { 0 }..]
    }

    fn add(
        &mut self,
        store: &Store,
        entries: Vec<Entry>,
        protocol: &EvaluationProtocol,
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let (mut entries, _) = comparable(store, entries, observer)?;
        require_labels(store, &entries)?;
        let needs_facts = protocol.asks || protocol.learner.learner.input == LearnerInput::AllFacts;
        let families = if needs_facts { FactFamily::all().to_vec() } else { tree_families() };
        let reader = FactReader::for_families(&families, store, &entries, hints, observer)?;
        self.left_out += entries.extract_if(.., |entry| entry.verdict().is_none()).count();
        self.labelled += entries.len();
        if entries.len() > protocol.most_runs {
            shuffle_by_name(&mut entries);
            entries.truncate(protocol.most_runs);
        }

        let (units, own) = (reader.code.units(), hints.ids());
        let read = |entry: &Entry, run: &Run| {
            let facts = reader.read(entry, run, &families)?;
            let kept = EvaluationRun {
                truth: entry.verdict().expect("the others are left out"),
                exit: entry.exit,
                crash: Crash::of(run, units).map(|crash| crash.cause()),
                input_size: run.input.len(),
                shown_length: run.shown_length(),
                coverage: CoveragePoint::all_of(run, &reader.code),
                tree_facts: facts.for_tree(&own),
                fault: entry.label.current().and_then(|label| label.by.clone()),
                calls: match protocol.learner.reads_calls() {
                    true => calls_of(run, units, &protocol.learner.network),
                    false => CallSequence::default(),
                },
                callees: if protocol.clustering { callees(run, units) } else { BTreeMap::new() },
            };
            Ok((needs_facts.then_some(facts), kept))
        };
        observer.start("reading runs", Some(entries.len()));
        each_run(store, &entries, units, observer, read, |_, read| match read {
            Some((facts, kept)) => {
                facts.iter().for_each(|facts| self.matrix.push(facts));
                self.runs.push(kept);
            }
            None => self.labelled -= 1,
        })?;
        reader.warn_of_idle_patterns();
        Ok(())
    }
}

fn require_labels(store: &Store, entries: &[Entry]) -> Result<(), Error> {
    let (all, unlabelled) =
        (entries.len(), entries.iter().filter(|entry| entry.label.current().is_none()).count());
    if unlabelled as f64 > MOST_UNLABELLED * all as f64 {
        let reference = if runsayer_job::runs::is_request(store, &entries[0])? {
            "FILE.har"
        } else {
            "'CMD {}'"
        };
        return Err(Error::usage(format!(
            "{unlabelled} of {all} runs have no label, and `eval` needs the truth about them; \
             label them with `runsayer label --from FILE` or `--reference {reference}`, or ask \
             `runsayer status` how the labels so far have done"
        )));
    }
    Ok(())
}

/// How often each function was called.
fn callees(run: &Run, units: &Units) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::<_, u64>::new();
    let summaries = run.trace.summaries.iter();
    for summary in summaries.filter(|summary| units.site(summary.site).kind == SiteKind::Function) {
        let count =
            counts.entry(units.qualified_name(units.function_of(summary.site))).or_default();
        *count = count.saturating_add(summary.count(Outcome::CALLED));
    }
    counts
}
