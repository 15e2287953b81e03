//! What the runs behind an oracle did, so that it can notice a run that does something else.

use std::collections::BTreeSet;

use runsayer_learn::CodeIndex;
use runsayer_trace::{Digest, Exit, Outcome, Run, SiteKind, SiteRef};
use serde::{Deserialize, Serialize};

use crate::thresholds::MOST_UNLABELLED;
use crate::{CodeMapping, Doubt};

/// A short hash of a function, or of one outcome of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CoveragePoint(pub u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KnownCoverage {
    pub(crate) endings: BTreeSet<String>,
    pub(crate) labelled: BTreeSet<CoveragePoint>,
    /// Those that only unlabelled runs reached.
    pub(crate) unlabelled: BTreeSet<CoveragePoint>,
}

/// How a run differs from the familiar ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unfamiliarity {
    Ending,
    /// No run of the pool reached it.
    Unreached(CoveragePoint),
    /// No labelled run reached it, nor many of the run's others.
    Unlabelled(CoveragePoint),
}

impl CoveragePoint {
    pub fn all_of(run: &Run, code: &CodeIndex) -> Vec<Self> {
        reached(run, code).map(|it| it.0).collect()
    }
}

fn reached(run: &Run, code: &CodeIndex) -> impl Iterator<Item = (CoveragePoint, SiteRef, Outcome)> {
    run.trace.summaries.iter().flat_map(move |summary| {
        let outcomes: &[Outcome] = match code.units().site(summary.site).kind {
            SiteKind::Function => &[Outcome::CALLED],
            SiteKind::Branch => &[Outcome::FALSE, Outcome::TRUE],
            _ => &[],
        };
        outcomes.iter().filter(|&&outcome| summary.count(outcome) > 0).map(move |&outcome| {
            let mut bytes = [outcome.0; 9];
            bytes[..8].copy_from_slice(&code.key(summary.site).0.to_bytes());
            (CoveragePoint(Digest::of(&bytes).0 as u32), summary.site, outcome)
        })
    })
}

/// A test's outcome is its label, so every test ends alike.
pub(crate) fn ending(exit: Exit) -> String {
    match exit {
        Exit::Code(0) | Exit::Test(_) => "normally".to_owned(),
        Exit::Code(code) => format!("with exit status {code}"),
        Exit::Signal(signal) => format!("by signal {signal}"),
        Exit::TimedOut => "by timing out".to_owned(),
        Exit::Interrupted => "by an interruption".to_owned(),
    }
}

impl KnownCoverage {
    /// From how the labelled runs ended, what they reached, and what all the pool's runs reached.
    pub fn new(
        exits: impl IntoIterator<Item = Exit>,
        labelled: impl IntoIterator<Item = CoveragePoint>,
        pool: impl IntoIterator<Item = CoveragePoint>,
    ) -> Self {
        let labelled: BTreeSet<_> = labelled.into_iter().collect();
        let unlabelled = pool.into_iter().filter(|it| !labelled.contains(it)).collect();
        Self { endings: exits.into_iter().map(ending).collect(), labelled, unlabelled }
    }

    pub fn novelty(&self, exit: Exit, landmarks: &[CoveragePoint]) -> Option<Unfamiliarity> {
        self.novelty_beside(0, exit, landmarks)
    }

    /// The run has so many more landmarks in `changed` code, which may have led it anywhere.
    fn novelty_beside(
        &self,
        changed: usize,
        exit: Exit,
        others: &[CoveragePoint],
    ) -> Option<Unfamiliarity> {
        if !self.endings.contains(&ending(exit)) {
            return Some(Unfamiliarity::Ending);
        }
        let new: Vec<_> = others.iter().filter(|it| !self.labelled.contains(it)).collect();
        let unreached = new.iter().find(|it| !self.unlabelled.contains(it));
        if let (0, Some(&&unreached)) = (changed, unreached) {
            return Some(Unfamiliarity::Unreached(unreached));
        }
        let are_many = new.len() as f64 > MOST_UNLABELLED * (others.len() + changed) as f64;
        new.first().filter(|_| are_many).map(|&&first| Unfamiliarity::Unlabelled(first))
    }

    /// In a run through changed code, new ways are to be expected: any there, and a few elsewhere.
    pub(crate) fn doubt(
        &self,
        run: &Run,
        mapping: &CodeMapping,
        met_changes: bool,
    ) -> Option<Doubt> {
        let (exit, code) = (run.behaviour.exit, &mapping.code);
        let counts = |at| !met_changes || mapping.is_as_it_was(code.units().function_of(at));
        let (others, changed): (Vec<_>, Vec<_>) = reached(run, code).partition(|it| counts(it.1));
        let landmarks: Vec<_> = others.into_iter().map(|it| it.0).collect();
        let in_words = |wanted| {
            let (_, at, outcome) = reached(run, code).find(|it| it.0 == wanted)?;
            let (unit, site) = (code.units().unit(at.unit), code.units().site(at));
            let what = match (site.kind, outcome == Outcome::TRUE) {
                (SiteKind::Function, _) => format!("`{}` was called", unit.function_of(site).name),
                (_, way) => format!("{} was {way}", code.quoted(at)),
            };
            Some(format!("{what} ({}:{})", unit.path, site.line))
        };
        let how = match self.novelty_beside(changed.len(), exit, &landmarks)? {
            Unfamiliarity::Ending => format!("it ended {}, and no labelled run did", ending(exit)),
            Unfamiliarity::Unreached(it) => {
                format!("{}, as in no run that the oracle has met", in_words(it)?)
            }
            Unfamiliarity::Unlabelled(it) => {
                format!("much of what it did is in no labelled run, such as that {}", in_words(it)?)
            }
        };
        Some(Doubt::Unfamiliar { how })
    }
}
