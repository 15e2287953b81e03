//! What a check finds in its verdicts, and which of those findings the user lets pass.

mod selection;

use std::collections::HashMap;
use std::path::PathBuf;
use std::str::FromStr;

use runsayer_files::{labels, text};
use runsayer_job::Error;
use runsayer_job::gate::{CheckOutcome, Finding, Gate};
use runsayer_oracle::{Oracle, Ruling};
use runsayer_store::SplitCommand;
use runsayer_trace::{Provenance, Verdict};
use serde::Deserialize;

use crate::judge::JudgedRun;
pub use selection::RunSelection;

const MOST_MEGABYTES: u64 = 512;

/// What the user lets pass.
#[derive(Default)]
pub struct AllowedFindings {
    pub baseline: Option<FailureBaseline>,
    /// Without one, clearly more than the oracle had when it was learned.
    pub most_unsure: Option<UnsureLimit>,
}

/// What `--max-unsure` says.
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
        (text::parse_share(text).filter(|share| (0.0..=1.0).contains(share)).map(Self::Share))
            .ok_or("give a share, as in 20% or 0.2, or a whole number of runs")
    }
}

/// The judged runs of a check, with its findings.
pub struct StoreVerdicts {
    pub runs: Vec<JudgedRun>,
    /// It begins with a check for each run, in their order.
    pub gate: Gate,
    /// For each run, what has changed since it was recorded.
    pub changes: Vec<Option<String>>,
    pub unrecorded: Vec<String>,
    /// The commands that failed, where the runs are their calls, requests or rows.
    pub failures: Vec<SplitCommand>,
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
        allowed: AllowedFindings,
    ) -> Result<Self, Error> {
        let RunSelection { mut out_of_date, unrecorded, failures, unbuilt, is_recorded, .. } =
            selection;
        let named = runs.iter().map(|run| match &run.entry.provenance {
            Provenance::Renamed(own) if is_recorded => (own, run),
            _ => (&run.entry.name, run),
        });
        let named: Vec<_> = named.collect();
        let known = allowed.baseline.map(|baseline| baseline.known_failures(&named)).transpose()?;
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

        let current = || (0..runs.len()).filter(|&at| changes[at].is_none());
        // A run with a finding, known or not, does not count again.
        let unsure =
            current().filter(|&at| matches!(checks[at].1, CheckOutcome::Skipped(_))).count();
        let unlabelled = current().filter(|&at| runs[at].label.is_none()).count();
        let most = match allowed.most_unsure {
            Some(UnsureLimit::Runs(most)) => most,
            Some(UnsureLimit::Share(most)) => (most * current().count() as f64 + 1e-9) as usize,
            None => oracle.calibration.most_unsure(unlabelled),
        };
        // With no verdict at all, nothing was checked.
        let most = most.min(current().count().saturating_sub(1));
        let excess = (unsure > most).then_some([unsure, most]);
        let found = |name: &str, finding| (name.to_owned(), CheckOutcome::Found(finding));
        checks.extend(excess.map(|_| found(Self::UNSURE_CHECK, Finding::TooManyUnsure)));
        checks.extend(unrecorded.iter().map(|name| found(name, Finding::NotRecorded)));
        checks.extend(failures.iter().map(|command| found(command.name(), Finding::CommandFailed)));

        let if_empty = "there is no run to judge; record or merge some first, or use fewer shards";
        let gate = Gate::new(checks, if_empty).unless_unbuilt(unbuilt.as_deref());
        Ok(Self { runs, gate, changes, unrecorded, failures, excess })
    }
}

fn finding(run: &JudgedRun) -> Option<Finding> {
    match (run.label, &run.judgement.ruling) {
        (Some(label), _) => (label == Verdict::Fail).then_some(Finding::LabelledFailing),
        (None, Ruling::Sure(Verdict::Fail)) => Some(Finding::JudgedFailing),
        _ if run.new_crash.is_some() && run.entry.exit.is_crash() => Some(Finding::Crashed),
        _ if run.new_crash.is_some() => Some(Finding::RowCount),
        _ => run.judgement.leans_to_failing().then_some(Finding::LeansFailing),
    }
}

/// A row of `judge --json`.
#[derive(Deserialize)]
pub struct BaselineRow {
    run: String,
    verdict: String,
    finding: Option<String>,
    /// The first release printed neither of these.
    input_hash: Option<String>,
    crash: Option<String>,
}

/// What `--baseline` names.
pub enum FailureBaseline {
    /// The store's own labels.
    Labels,
    /// What `judge --json` once printed.
    Verdicts(HashMap<String, BaselineRow>),
    /// A file of labels, with its text.
    File(PathBuf, String),
}

impl FailureBaseline {
    pub fn read(file: Option<PathBuf>) -> Result<Self, Error> {
        let Some(path) = file else { return Ok(Self::Labels) };
        let text = text::read(&path, MOST_MEGABYTES)?;
        let start = text.trim_start();
        if start.is_empty() {
            let problem = "it is empty; a shell empties a file before it writes to it with `>`";
            return Err(Error::in_file(&path, problem));
        }
        if start.starts_with("{\"error\"") {
            let problem = "it holds an error of runsayer's, and no verdicts; make it again";
            return Err(Error::in_file(&path, problem));
        }
        if !start.starts_with(['[', '{']) {
            return Ok(Self::File(path, text));
        }
        let rows: Vec<BaselineRow> = serde_json::from_str(&text).map_err(|cause| {
            Error::in_file(&path, format!("{cause}; give what `runsayer judge --json` prints"))
        })?;
        let failing = rows.into_iter().filter(|row| {
            let failures = [Finding::Crashed, Finding::RowCount, Finding::LeansFailing]
                .map(|finding| Some(finding.words().0));
            row.verdict.eq_ignore_ascii_case("fail") || failures.contains(&row.finding.as_deref())
        });
        Ok(Self::Verdicts(failing.map(|row| (row.run.clone(), row)).collect()))
    }

    /// Whether each run, under the name beside it, is known to fail as it does. One that has begun
    /// to crash is not.
    pub fn known_failures(&self, judged: &[(&String, &JudgedRun)]) -> Result<Vec<bool>, Error> {
        let in_file = match self {
            Self::File(path, text) => {
                let entries: Vec<_> = judged.iter().map(|(_, run)| run.entry.clone()).collect();
                labels::failing_in(path, text, &entries)?
            }
            _ => HashMap::new(),
        };
        let is_known = |&(name, run): &(&String, &JudgedRun)| {
            let is_labelled = run.label == Some(Verdict::Fail);
            let covers = |row: &BaselineRow| row.covers(run);
            match self {
                Self::Labels => is_labelled,
                Self::Verdicts(rows) => {
                    [name, &run.entry.name].iter().any(|&name| rows.get(name).is_some_and(covers))
                }
                Self::File(..) => in_file.get(&run.entry.name).is_some_and(|has_changed| {
                    !has_changed || is_labelled || run.new_crash.is_none()
                }),
            }
        };
        Ok(judged.iter().map(is_known).collect())
    }
}

impl BaselineRow {
    fn covers(&self, run: &JudgedRun) -> bool {
        self.input_hash.as_ref().is_none_or(|hash| {
            *hash == run.entry.input.to_string()
                && (run.new_crash.is_none() || run.new_crash == self.crash)
        })
    }
}
