//! What the runs behind an oracle did, so that it can notice a run that does something else.

use std::collections::BTreeSet;

use runsayer_learn::CodeIndex;
use runsayer_oracle::{BadOracle, Doubt, ObservedRun};
use runsayer_trace::{Digest, Exit, Outcome, Run, SiteKind, SiteRef, Verdict};
use serde::{Deserialize, Serialize};

use crate::vouching::MOST_UNVOUCHED;

/// The share of a run's coverage points that may be ones that no labelled run reached.
const MOST_UNLABELLED: f64 = 0.33;

/// A short hash of a function, or of one outcome of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CoveragePoint(pub u32);

/// How the labelled runs ended, and what the runs of the pool reached.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KnownCoverage {
    endings: BTreeSet<String>,
    labelled: BTreeSet<CoveragePoint>,
    /// Those that only unlabelled runs reached.
    unlabelled: BTreeSet<CoveragePoint>,
    /// The labelled ones that no passing run reached. An earlier release's oracle does not say.
    only_failing: Option<BTreeSet<CoveragePoint>>,
}

/// How a run differs from the familiar ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unfamiliarity {
    Ending,
    /// No run of the pool reached it.
    Unreached(CoveragePoint),
    /// No labelled run reached it, nor many of the run's others.
    Unlabelled(CoveragePoint),
    /// No run with a passing label reached it, which matters only to a pass.
    Unvouched(CoveragePoint),
}

impl CoveragePoint {
    /// Those that the run reached.
    pub fn all_of(run: &Run, code: &CodeIndex) -> Vec<Self> {
        reached(run, code).map(|(point, ..)| point).collect()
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
    /// From how the labelled runs ended, what the failing and the passing ones reached, and what all the pool's runs reached.
    pub fn new(
        exits: impl IntoIterator<Item = Exit>,
        [failing, passing]: [BTreeSet<CoveragePoint>; 2],
        pool: impl IntoIterator<Item = CoveragePoint>,
    ) -> Self {
        let (labelled, only_failing) = (&failing | &passing, Some(&failing - &passing));
        let unlabelled = pool.into_iter().filter(|point| !labelled.contains(point)).collect();
        Self {
            endings: exits.into_iter().map(ending).collect(),
            labelled,
            unlabelled,
            only_failing,
        }
    }

    /// `verdict` is the one that the rules would give.
    pub fn unfamiliarity(
        &self,
        ending: (Exit, Option<Verdict>),
        points: &[CoveragePoint],
    ) -> Option<Unfamiliarity> {
        self.unfamiliarity_beside(0, ending, points)
    }

    /// The run has so many more points in `changed` code, which may have led it anywhere.
    fn unfamiliarity_beside(
        &self,
        changed: usize,
        (exit, verdict): (Exit, Option<Verdict>),
        others: &[CoveragePoint],
    ) -> Option<Unfamiliarity> {
        if !self.endings.contains(&ending(exit)) {
            return Some(Unfamiliarity::Ending);
        }
        let new: Vec<_> = others.iter().filter(|point| !self.labelled.contains(point)).collect();
        let unreached = new.iter().find(|point| !self.unlabelled.contains(point));
        if let (0, Some(&&unreached)) = (changed, unreached) {
            return Some(Unfamiliarity::Unreached(unreached));
        }
        let are_many = new.len() as f64 > MOST_UNLABELLED * (others.len() + changed) as f64;
        if let (true, Some(&&first)) = (are_many, new.first()) {
            return Some(Unfamiliarity::Unlabelled(first));
        }
        let only_failing = self
            .only_failing
            .as_ref()
            .filter(|_| verdict == Some(Verdict::Pass) && changed == 0)?;
        let of_failing = others.iter().filter(|point| only_failing.contains(point));
        let unvouched = Vec::from_iter(new.into_iter().chain(of_failing));
        let are_many = unvouched.len() as f64 > MOST_UNVOUCHED * others.len() as f64;
        are_many.then(|| Unfamiliarity::Unvouched(*unvouched[0]))
    }

    /// In a run through changed code, new ways are to be expected: any there, and a few elsewhere.
    pub(crate) fn doubt(&self, observed: &ObservedRun, verdict: Option<Verdict>) -> Option<Doubt> {
        let ObservedRun { run, mapping, .. } = *observed;
        let (exit, code) = (run.behaviour.exit, &mapping.code);
        let counts =
            |at| !observed.met_changed_code() || mapping.is_unchanged(code.units().function_of(at));
        let (others, changed): (Vec<_>, Vec<_>) =
            reached(run, code).partition(|&(_, site, _)| counts(site));
        let points: Vec<_> = others.into_iter().map(|(point, ..)| point).collect();
        let in_words = |wanted| {
            let (_, at, outcome) = reached(run, code).find(|&(point, ..)| point == wanted)?;
            let (unit, site) = (code.units().unit(at.unit), code.units().site(at));
            let what = match (site.kind, outcome == Outcome::TRUE) {
                (SiteKind::Function, _) => format!("`{}` was called", unit.function_of(site).name),
                (_, way) => format!("{} was {way}", code.quoted(at)),
            };
            Some(format!("{what} ({}:{})", unit.path, site.line))
        };
        let how = match self.unfamiliarity_beside(changed.len(), (exit, verdict), &points)? {
            Unfamiliarity::Ending => format!("it ended {}, and no labelled run did", ending(exit)),
            Unfamiliarity::Unreached(point) => {
                format!("{}, as in no run that the oracle has met", in_words(point)?)
            }
            Unfamiliarity::Unvouched(point) => {
                format!("{}, as in no run with a passing label", in_words(point)?)
            }
            Unfamiliarity::Unlabelled(point) => {
                let example = in_words(point)?;
                format!("much of what it did is in no labelled run, such as that {example}")
            }
        };
        Some(Doubt::Unfamiliar { how })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoverageEntry {
    endings: BTreeSet<String>,
    labelled: Vec<String>,
    unlabelled: Vec<String>,
    only_failing: Option<Vec<String>>,
}

impl CoverageEntry {
    pub fn new(known: &KnownCoverage) -> Self {
        Self {
            endings: known.endings.clone(),
            labelled: write_points(&known.labelled),
            unlabelled: write_points(&known.unlabelled),
            only_failing: known.only_failing.as_ref().map(write_points),
        }
    }

    pub fn read(self) -> Result<KnownCoverage, BadOracle> {
        Ok(KnownCoverage {
            endings: self.endings,
            labelled: read_points(&self.labelled)?,
            unlabelled: read_points(&self.unlabelled)?,
            only_failing: self.only_failing.as_deref().map(read_points).transpose()?,
        })
    }
}

/// A line ends after each hash that is a multiple of 8, so one more hash changes one line.
fn write_points(points: &BTreeSet<CoveragePoint>) -> Vec<String> {
    let hashes: Vec<_> = points.iter().map(|point| point.0).collect();
    let line = |hashes: &[u32]| {
        hashes.iter().map(|hash| format!("{hash:08x}")).collect::<Vec<_>>().join(" ")
    };
    hashes.split_inclusive(|hash| hash % 8 == 0).map(line).collect()
}

fn read_points(lines: &[String]) -> Result<BTreeSet<CoveragePoint>, BadOracle> {
    let point = |word: &str| {
        let hash = u32::from_str_radix(word, 16).map(CoveragePoint);
        hash.map_err(|_| BadOracle::Damaged(format!("{word:?} under `familiar` is not a hash")))
    };
    lines.iter().flat_map(|line| line.split_whitespace()).map(point).collect()
}
