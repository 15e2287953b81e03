//! A fully labelled store in memory, read once for all splits.

use runsayer_learn::{Facts, Family, Matrix};
use runsayer_oracle::Landmark;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, Run, Verdict};

use crate::each_run::each_run;
use crate::hints::FactReader;
use crate::pool::{Crash, comparable, shuffle_by_name};
use crate::{Error, Hints, Observer};

const MOST_RUNS: usize = 2000;
/// Labels that were asked for are no fair sample, so at most this share may be missing.
const MOST_UNLABELLED: f64 = 0.1;

pub(super) struct Corpus {
    pub matrix: Matrix,
    /// By row of the matrix.
    pub runs: Vec<Example>,
    pub labelled: usize,
    pub left_out: usize,
}

pub(super) struct Example {
    pub truth: Verdict,
    pub exit: Exit,
    pub crash: Option<u64>,
    pub input_size: usize,
    pub landmarks: Vec<Landmark>,
    pub tree_facts: Facts,
}

impl Corpus {
    pub fn read(store: &Store, hints: &Hints, observer: &dyn Observer) -> Result<Self, Error> {
        let (mut entries, _) = comparable(store, store.entries()?, observer)?;
        let (all, unlabelled) =
            (entries.len(), entries.iter().filter(|it| it.label.current().is_none()).count());
        if unlabelled as f64 > MOST_UNLABELLED * all as f64 {
            return Err(Error::usage(format!(
                "{unlabelled} of {all} runs have no label, and `eval` needs the truth about them; \
                 label them with `runsayer label --from FILE` or `--reference 'CMD {{}}'`, or ask \
                 `runsayer status` how the labels so far have done"
            )));
        }
        let reader = FactReader::new(store, &entries, hints, observer)?;
        entries.retain(|entry| entry.verdict().is_some());
        let labelled = entries.len();
        if labelled > MOST_RUNS {
            shuffle_by_name(&mut entries);
            entries.truncate(MOST_RUNS);
        }

        let (matrix, runs, own) = (Matrix::default(), Vec::new(), hints.ids());
        let mut corpus = Self { matrix, runs, labelled, left_out: all - labelled };
        let read = |entry: &Entry, run: &Run| {
            let facts = reader.read(entry, run, Family::all())?;
            let example = Example {
                truth: entry.verdict().expect("the others are left out"),
                exit: entry.exit,
                crash: Crash::of(run, reader.code.units()).map(|it| it.cause()),
                input_size: run.input.len(),
                landmarks: Landmark::all_of(run, &reader.code),
                tree_facts: facts.for_tree(&own),
            };
            Ok((facts, example))
        };
        observer.start("reading runs", Some(entries.len()));
        each_run(store, &entries, reader.code.units(), observer, read, |_, read| match read {
            Some((facts, example)) => {
                corpus.matrix.push(&facts);
                corpus.runs.push(example);
            }
            None => corpus.labelled -= 1,
        })?;
        let [failing, passing] = [Verdict::Fail, Verdict::Pass].map(|it| corpus.with(it).len());
        if failing.min(passing) < 2 {
            return Err(Error::usage(format!(
                "there are {failing} failing and {passing} passing runs to use, and each half of a \
                 split needs one of each; record and label more"
            )));
        }
        Ok(corpus)
    }

    pub fn with(&self, truth: Verdict) -> Vec<usize> {
        (0..self.runs.len()).filter(|&run| self.runs[run].truth == truth).collect()
    }
}
