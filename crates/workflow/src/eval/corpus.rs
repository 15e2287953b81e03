//! Fully labelled stores in memory, read once for all splits.

use std::collections::BTreeMap;

use runsayer_analysis::Hints;
use runsayer_analysis::hints::FactReader;
use runsayer_analysis::learner::Learner;
use runsayer_analysis::learners::neural;
use runsayer_analysis::pool::{comparable, shuffle_by_name};
use runsayer_job::crash::Crash;
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{FactFamily, FactMatrix, RunFacts};
use runsayer_neural::CallSequence;
use runsayer_oracle::CoveragePoint;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, Outcome, Provenance, Run, SiteKind, Units, Verdict};

use super::{EvaluationProtocol, SplitKind};

/// Labels that were asked for are no fair sample, so at most this share may be missing.
const MOST_UNLABELLED: f64 = 0.1;

#[derive(Default)]
pub(super) struct Corpus {
    /// It has rows only if the learner needs all facts.
    pub matrix: FactMatrix,
    /// By row of the matrix.
    pub runs: Vec<Example>,
    /// So many are of the first store, and the rest of the one to test on.
    pub own: usize,
    pub labelled: usize,
    pub left_out: usize,
}

pub(super) struct Example {
    pub truth: Verdict,
    pub exit: Exit,
    pub crash: Option<u64>,
    pub input_size: usize,
    pub landmarks: Vec<CoveragePoint>,
    pub tree_facts: RunFacts,
    /// For a mutant's run: where its fault is.
    pub fault: Option<String>,
    /// These two are empty unless the protocol needs them.
    pub calls: CallSequence,
    pub callees: BTreeMap<String, u64>,
}

impl Corpus {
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
        let count = |verdict| corpus.runs.iter().filter(|it| it.truth == verdict).count();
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
    pub fn scored(&self) -> &[Example] {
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
        require_labels(&entries)?;
        let needs_facts = protocol.needs_rules() || matches!(protocol.learner, Learner::Novelty(_));
        let families: Vec<_> =
            FactFamily::all().iter().copied().filter(|it| needs_facts || it.in_tree).collect();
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
            let example = Example {
                truth: entry.verdict().expect("the others are left out"),
                exit: entry.exit,
                crash: Crash::of(run, units).map(|it| it.cause()),
                input_size: run.input.len(),
                landmarks: CoveragePoint::all_of(run, &reader.code),
                tree_facts: facts.for_tree(&own),
                fault: entry.label.current().and_then(|label| label.by.clone()),
                calls: match &protocol.learner {
                    Learner::Neural(settings, _) => neural::calls_of(run, units, settings),
                    _ => CallSequence::default(),
                },
                callees: if protocol.clustering { callees(run, units) } else { BTreeMap::new() },
            };
            Ok((needs_facts.then_some(facts), example))
        };
        observer.start("reading runs", Some(entries.len()));
        each_run(store, &entries, units, observer, read, |_, read| match read {
            Some((facts, example)) => {
                facts.iter().for_each(|facts| self.matrix.push(facts));
                self.runs.push(example);
            }
            None => self.labelled -= 1,
        })?;
        runsayer_analysis::hints::warn_of_idle_patterns(&reader.idle_patterns(), observer);
        Ok(())
    }
}

fn require_labels(entries: &[Entry]) -> Result<(), Error> {
    let (all, unlabelled) =
        (entries.len(), entries.iter().filter(|it| it.label.current().is_none()).count());
    if unlabelled as f64 > MOST_UNLABELLED * all as f64 {
        return Err(Error::usage(format!(
            "{unlabelled} of {all} runs have no label, and `eval` needs the truth about them; \
             label them with `runsayer label --from FILE` or `--reference 'CMD {{}}'`, or ask \
             `runsayer status` how the labels so far have done"
        )));
    }
    Ok(())
}

/// How often each function was called.
fn callees(run: &Run, units: &Units) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::<_, u64>::new();
    for summary in
        run.trace.summaries.iter().filter(|it| units.site(it.site).kind == SiteKind::Function)
    {
        let count =
            counts.entry(units.qualified_name(units.function_of(summary.site))).or_default();
        *count = count.saturating_add(summary.count(Outcome::CALLED));
    }
    counts
}
