//! What `judge` finds in its verdicts.

mod baseline;
mod selection;

use std::str::FromStr;

use runsayer_files::text;
use runsayer_job::Error;
use runsayer_job::gate::{CheckOutcome, Finding, Gate};
use runsayer_oracle::{Oracle, Ruling};
use runsayer_trace::{Provenance, Verdict};

use crate::judge::JudgedRun;
pub use baseline::FailureBaseline;
pub use selection::RunSelection;

/// What the user lets pass.
#[derive(Default)]
pub struct AllowedFindings {
    pub baseline: Option<FailureBaseline>,
    /// Without one, clearly more than the oracle had when it was learned.
    pub most_unsure: Option<UnsureLimit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnsureLimit {
    Runs(usize),
    Share(f64),
}

impl FromStr for UnsureLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Ok(runs) = text.parse() {
            return Ok(Self::Runs(runs));
        }
        (text::parse_share(text).filter(|it| (0.0..=1.0).contains(it)).map(Self::Share))
            .ok_or("give a share, as in 20% or 0.2, or a whole number of runs")
    }
}

pub struct StoreVerdicts {
    pub runs: Vec<JudgedRun>,
    /// It begins with a check for each run, in their order.
    pub gate: Gate,
    /// For each run, what has changed since it was recorded.
    pub changes: Vec<Option<String>>,
    pub unrecorded: Vec<String>,
    /// How many runs the oracle is unsure of, and how many are allowed, if that is fewer.
    pub excess: Option<[usize; 2]>,
}

impl StoreVerdicts {
    /// The name of the check on how many runs are unsure.
    pub const UNSURE_CHECK: &str = "--max-unsure";

    /// `runs` are those of the selection.
    pub fn new(
        oracle: &Oracle,
        runs: Vec<JudgedRun>,
        selection: RunSelection,
        allowance: AllowedFindings,
    ) -> Result<Self, Error> {
        let RunSelection { mut out_of_date, unrecorded, unbuilt, is_recorded, .. } = selection;
        let named = runs.iter().map(|run| match &run.entry.provenance {
            Provenance::Renamed(own) if is_recorded => (own, run),
            _ => (&run.entry.name, run),
        });
        let named: Vec<_> = named.collect();
        let known =
            allowance.baseline.map(|baseline| baseline.known_failures(&named)).transpose()?;
        let changes: Vec<_> = runs.iter().map(|run| out_of_date.remove(&run.entry.id)).collect();
        let check = |(at, &(name, run)): (usize, &(&String, &JudgedRun))| {
            let outcome = match finding(run) {
                _ if changes[at].is_some() => CheckOutcome::Found(Finding::OutOfDate),
                Some(finding) if known.as_ref().is_some_and(|known| known[at]) => {
                    CheckOutcome::Known(finding)
                }
                Some(finding) => CheckOutcome::Found(finding),
                None if run.verdict().is_none() => CheckOutcome::Skipped("unsure"),
                None => CheckOutcome::Passed,
            };
            (name.clone(), outcome)
        };
        let mut checks: Vec<_> = named.iter().enumerate().map(check).collect();

        let current = || {
            runs.iter()
                .zip(&checks)
                .zip(&changes)
                .filter(|(_, change)| change.is_none())
                .map(|(pair, _)| pair)
        };
        // A run with a finding, known or not, does not count again.
        let unsure = current()
            .filter(|(_, (_, outcome))| matches!(outcome, CheckOutcome::Skipped(_)))
            .count();
        let most = match allowance.most_unsure {
            Some(UnsureLimit::Runs(most)) => most,
            Some(UnsureLimit::Share(most)) => (most * current().count() as f64 + 1e-9) as usize,
            None => oracle
                .calibration
                .most_unsure(current().filter(|(run, _)| run.label.is_none()).count()),
        };
        // With no verdict at all, nothing was checked.
        let most = most.min(current().count().saturating_sub(1));
        let excess = (unsure > most).then_some([unsure, most]);
        checks.extend(
            excess.map(|_| {
                (Self::UNSURE_CHECK.to_owned(), CheckOutcome::Found(Finding::TooManyUnsure))
            }),
        );
        checks.extend(
            unrecorded.iter().map(|name| (name.clone(), CheckOutcome::Found(Finding::NotRecorded))),
        );

        let gate = Gate::new(
            checks,
            "there is no run to judge; record or merge some first, or use fewer shards",
        );
        Ok(Self {
            runs,
            gate: gate.unless_unbuilt(unbuilt.as_deref()),
            changes,
            unrecorded,
            excess,
        })
    }
}

fn finding(run: &JudgedRun) -> Option<Finding> {
    match (run.label, &run.judgement.ruling) {
        (Some(label), _) => (label == Verdict::Fail).then_some(Finding::LabelledFailing),
        (None, Ruling::Sure(Verdict::Fail)) => Some(Finding::JudgedFailing),
        _ if run.new_crash.is_some() => Some(Finding::Crashed),
        _ => run.judgement.leans_to_failing().then_some(Finding::LeansFailing),
    }
}
