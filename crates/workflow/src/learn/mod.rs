//! Learning an oracle from a store's labelled runs.

mod examples;
pub(crate) mod neural;
mod novelty;
pub(crate) mod rules;
mod suspects;
pub(crate) mod training;
mod tree;
mod update;

use std::path::Path;

use runsayer_job::{Error, Observer, Warning};
use runsayer_oracle::{BadOracle, Oracle};
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

use crate::status::{Assessment, FEWEST_FOR_NOVELTY};
use crate::{Hints, judge, oracle};
pub use runsayer_learn::Confusion;
pub use runsayer_neural::{Design, Fit, Part, Schedule, Settings};
pub(crate) use update::kept_oracle;
pub use update::{Update, update_rules};

#[derive(Clone, Debug, PartialEq)]
pub enum Learner {
    Rules,
    Tree,
    /// With the share of passing runs that it may flag.
    Novelty(f64),
    Neural(Settings, Schedule),
}

impl Learner {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::Tree => "tree",
            Self::Novelty(_) => "novelty",
            Self::Neural(..) => "neural",
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self::Neural(settings, schedule) = self else { return Ok(()) };
        let checked = settings.check().and_then(|()| schedule.check());
        checked.map_err(|bad| Error::usage(format!("{bad}; correct that option of the network")))
    }
}

#[derive(Debug)]
pub struct Learned {
    pub oracle: Oracle,
    pub failing: usize,
    pub passing: usize,
    pub check: Check,
}

/// How an oracle fares on labels that it did not learn from.
#[derive(Debug)]
pub enum Check {
    Replayed(Assessment),
    /// None with too few labels.
    CrossValidated(Option<Confusion>),
    /// So many of the passing runs were flagged when they were left out.
    Calibrated {
        flagged: usize,
    },
    /// It was not tested, since that would take as long again.
    Trained(Fit),
}

/// Learns from the runs of `store`. The oracle becomes that of `home`, and `out` is a copy.
pub fn learn(
    [store, home]: [&Store; 2],
    learner: Learner,
    hints: &Hints,
    seed: u64,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<Learned, Error> {
    // The copy comes first, so that a bad path leaves the store's oracle as it was.
    let (learned, text) = train(store, learner, hints, seed, out, observer)?;
    home.set_oracle(text.as_bytes())?;
    Ok(learned)
}

/// Also gives the oracle's text, which it writes only to `out`.
fn train(
    store: &Store,
    learner: Learner,
    hints: &Hints,
    seed: u64,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<(Learned, String), Error> {
    learner.check()?;
    let out = oracle::out_file(out)?;
    let entries = store.entries()?;
    let all = entries.clone();
    let (mut learned, weakness): (_, Option<Warning>) = match learner {
        Learner::Rules => rules::learn(store, entries, hints, seed, observer)?,
        Learner::Tree => tree::learn(store, entries, hints, seed, observer)?,
        Learner::Novelty(rate) => novelty::learn(store, entries, rate, hints, observer)?,
        Learner::Neural(settings, schedule) => {
            neural::learn(store, entries, (&settings, &schedule), seed, observer)?
        }
    };
    let training = training::record(&learned, weakness.as_ref(), &all, hints);
    learned.oracle = learned.oracle.with_training(Some(training));
    learned.oracle.calibration = judge::calibrate(&learned.oracle, store, hints, observer)?;
    let text = learned.oracle.to_text().map_err(unusable)?;
    if let Some(out) = out {
        out.write(&text)?;
    }
    weakness.iter().for_each(|warning| observer.warn(warning));
    Ok((learned, text))
}

fn require_both<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> Result<(), Error> {
    let entries = Vec::from_iter(entries);
    let labels: Vec<_> = entries.iter().filter_map(|entry| entry.verdict()).collect();
    let other_way = match labels.len() < FEWEST_FOR_NOVELTY || labels.contains(&Verdict::Fail) {
        true => "",
        false => "; `--learner novelty` learns from passing runs alone",
    };
    let (missing, word) = match [Verdict::Fail, Verdict::Pass].map(|it| labels.contains(&it)) {
        [true, true] => return Ok(()),
        [false, true] => ("no run is labelled as failing", "fail"),
        [true, false] => ("no run is labelled as passing", "pass"),
        [false, false] => ("no run is labelled as failing or as passing", "pass|fail"),
    };
    if entries.iter().all(|entry| entry.label.current().is_some()) {
        let correction = match entries.is_empty() {
            true => String::new(),
            false => format!(", or correct a label with `runsayer label RUN {word}`"),
        };
        return Err(Error::usage(format!(
            "{missing}, and learning needs one of each; no run is left to label, so record more \
             tests or inputs{correction}{other_way}"
        )));
    }
    Err(Error::usage(format!(
        "{missing}, and learning needs one of each; look at a run with `runsayer next` and \
         give `runsayer label RUN {word}`, or let a program that you trust decide with \
         `runsayer label --reference 'CMD {{}}'`{other_way}"
    )))
}

fn unusable(bad: BadOracle) -> Error {
    Error::usage(format!("the learned oracle {bad}; check the labels, or learn from fewer"))
}
