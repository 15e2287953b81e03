//! An oracle's verdicts.

use std::collections::HashMap;

use rayon::prelude::*;
use runsayer_analysis::judge::JudgedRun;
use runsayer_analysis::verdicts::StoreVerdicts;
use runsayer_api as api;
use runsayer_job::NameList;
use runsayer_job::gate::{CheckOutcome, Finding, GateCheck};
use runsayer_oracle::{Doubt, GroundsKind, Oracle, Ruling};
use runsayer_store::SplitCommand;
use runsayer_trace::{Exit, Verdict};

use crate::summary::{CheckMessage, GateDetails, code, table};
use crate::{conditions, escape, words};

/// How many failing runs are listed, and how many unsure ones.
const MOST_RUNS: usize = 10;
pub(crate) const LIKE_THE_PASSING: &str = "it is no stranger than the passing runs";

/// The verdicts, with the oracle that can say why.
pub struct JudgeReport<'r> {
    pub verdicts: &'r StoreVerdicts,
    pub oracle: &'r Oracle,
}

/// One run, with what the gate made of it.
#[derive(Clone, Copy)]
struct CheckedRun<'r> {
    run: &'r JudgedRun,
    check: &'r GateCheck,
    change: &'r Option<String>,
}

impl JudgeReport<'_> {
    fn lines(&self) -> impl Iterator<Item = CheckedRun<'_>> {
        let StoreVerdicts { runs, gate, changes, .. } = self.verdicts;
        let parts = runs.iter().zip(&gate.checks).zip(changes);
        parts.map(|((run, check), change)| CheckedRun { run, check, change })
    }

    pub fn json(&self) -> Vec<api::JudgeRow> {
        let row = |CheckedRun { run, check, change }| api::JudgeRow {
            verdict: api::VerdictRow { run: check.name.clone(), ..row(run, self.oracle) },
            stored_as: run.entry.name.clone(),
            known: matches!(check.outcome, CheckOutcome::Known(_)),
            finding: match check.outcome {
                CheckOutcome::Found(finding) | CheckOutcome::Known(finding) => {
                    Some(finding.words().0)
                }
                _ => None,
            },
            input_hash: run.entry.input.to_string(),
            crash: run.new_crash.clone(),
            out_of_date: change.clone(),
        };
        Vec::from_iter(self.lines()).into_par_iter().map(row).collect()
    }

    /// With `all`, every run is listed, the passing ones too.
    pub fn text(&self, all: bool) -> String {
        let mut text = String::new();
        for verdict in [Some(Verdict::Fail), None, Some(Verdict::Pass)] {
            let mut lines: Vec<_> =
                self.lines().filter(|line| line.run.verdict() == verdict).collect();
            lines.retain(|line| all || line.needs_a_look());
            lines.sort_by_key(|line| line.check.outcome.finding().is_none());
            let shown = &lines[..if all { lines.len() } else { lines.len().min(MOST_RUNS) }];
            let names = shown.iter().map(|line| escape::line(&line.run.entry.name));
            for (name, line) in words::aligned(names, 50).iter().zip(shown) {
                let why = escape::line(&self.why(*line));
                text += &format!("{:6}  {name}  {why}\n", word(verdict));
            }
            text += &words::and_more("", lines.len() - shown.len(), "--all lists every run");
        }
        let gap = if text.is_empty() { "" } else { "\n" };
        format!("{text}{gap}Judged {}.\n{}", self.headline(), self.remarks())
    }

    /// The findings that no verdict shows, and what to do about them.
    pub fn remarks(&self) -> String {
        let found = |finding| {
            self.lines().filter(move |line| line.check.outcome == CheckOutcome::Found(finding))
        };
        let remark = |finding: Finding, advice: &str| {
            let (runs, what) = (found(finding).count(), finding.words().1);
            (runs > 0).then(|| format!("Found {} {what}; {advice}.", words::count(runs, "run")))
        };
        let changed = found(Finding::OutOfDate).next().and_then(|line| line.change.as_deref());
        let changed = changed.unwrap_or_default();
        let unrecorded = NameList(self.verdicts.unrecorded.clone());
        let remarks = [
            remark(Finding::Crashed, "if that is right, label one of them as passing"),
            remark(Finding::RowCount, "if that is right, label one of them as passing"),
            remark(Finding::LeansFailing, "if the change is the fix, label them and learn again"),
            remark(Finding::OutOfDate, &format!("{changed} is not as it was, so record again")),
            (!unrecorded.0.is_empty()).then(|| {
                format!("No run was recorded for {unrecorded}; record again, or give --shard.")
            }),
            self.excess().map(|excess| excess + "."),
        ];
        let failures = self
            .verdicts
            .failures
            .iter()
            .take(MOST_RUNS)
            .map(|command| format!("{}.", failure(command)));
        remarks
            .into_iter()
            .flatten()
            .chain(failures)
            .map(|remark| escape::line(&remark) + "\n")
            .collect()
    }

    fn why(&self, CheckedRun { run, check, change }: CheckedRun) -> String {
        match (change, check.outcome) {
            (Some(changed), _) => format!("{changed} has changed since it was recorded"),
            (_, CheckOutcome::Found(Finding::Crashed | Finding::RowCount))
                if !matches!(run.judgement.ruling, Ruling::Unsure(Doubt::NewCrash { .. })) =>
            {
                let of_row = run.new_crash.clone().filter(|_| !run.entry.exit.is_crash());
                let ending = of_row.unwrap_or_else(|| words::exit(run.entry.exit));
                format!("{ending}, and {}", why(run, self.oracle))
            }
            _ => why(run, self.oracle),
        }
    }

    /// What to say if the oracle is unsure of too many runs.
    fn excess(&self) -> Option<String> {
        let [unsure, most] = self.verdicts.excess?;
        let (unsure, most) = (words::count(unsure, "run"), words::grouped(most));
        let advice = "label some of those, and learn again";
        Some(format!("The oracle is unsure of {unsure}, and at most {most} may be; {advice}"))
    }
}

impl CheckedRun<'_> {
    /// One remark speaks for all the runs that are out of date.
    fn needs_a_look(&self) -> bool {
        match self.check.outcome {
            CheckOutcome::Passed | CheckOutcome::Known(_) => false,
            _ => self.change.is_none() || self.run.verdict() != Some(Verdict::Pass),
        }
    }
}

impl GateDetails for JudgeReport<'_> {
    fn messages(&self) -> HashMap<&str, CheckMessage> {
        let mut messages = HashMap::new();
        for line in self.lines().filter(|line| line.check.outcome != CheckOutcome::Passed) {
            let grounds = line.run.grounds(self.oracle).into_iter();
            let is_failing = line.run.judgement.ruling.verdict() == Some(Verdict::Fail);
            let details =
                grounds.filter(|_| is_failing).map(|ground| ground.sentence + "\n").collect();
            messages
                .insert(line.check.name.as_str(), CheckMessage { line: self.why(line), details });
        }
        for command in &self.verdicts.failures {
            messages.insert(
                command.name(),
                CheckMessage { line: failure(command), details: command.said.clone() },
            );
        }
        if let Some(line) = self.excess() {
            let message = CheckMessage { line, details: String::new() };
            messages.insert(StoreVerdicts::UNSURE_CHECK, message);
        }
        messages
    }

    fn headline(&self) -> String {
        let runs = self.verdicts.runs.len();
        if runs == 0 {
            return "no runs".into();
        }
        let stale = self.lines().filter(|line| line.change.is_some()).count();
        let current = || self.lines().filter(|line| line.change.is_none());
        let new = || current().filter(|line| !matches!(line.check.outcome, CheckOutcome::Known(_)));
        let counts = [Some(Verdict::Fail), None, Some(Verdict::Pass)].map(|verdict| {
            (new().filter(|line| line.run.verdict() == verdict).count(), word(verdict))
        });
        let others = [(runs - stale - new().count(), "known to fail"), (stale, "out of date")];
        format!("{}: {}", words::count(runs, "run"), words::tally(counts.into_iter().chain(others)))
    }

    fn markdown(&self) -> String {
        let mut lines: Vec<_> = self.lines().filter(CheckedRun::needs_a_look).collect();
        lines.sort_by_key(|line| {
            (line.check.outcome.finding().is_none(), line.run.verdict().is_none())
        });
        let row = |line: CheckedRun| {
            let why = self.why(line).replace('`', "");
            [code(&line.run.entry.name), word(line.run.verdict()).to_owned(), code(&why)]
        };
        let table = table(["Run", "Verdict", "Why"], lines.into_iter().map(row));
        let excess = self.excess().map(|excess| format!("\n{excess}.\n")).unwrap_or_default();
        let is_outdated = |line: &CheckedRun| {
            line.run.label.is_none()
                && matches!(line.run.judgement.ruling, Ruling::Unsure(Doubt::ChangedFunction(_)))
        };
        let outdated = match self.lines().filter(is_outdated).count() {
            0 => String::new(),
            runs => format!(
                "\nCode has changed since the oracle was learned, which leaves {} without a \
                 verdict.\n",
                words::count(runs, "run")
            ),
        };
        format!("{excess}{outdated}{table}")
    }
}

fn failure(command: &SplitCommand) -> String {
    let input = command.source.as_ref().map(|source| format!(" on {source}")).unwrap_or_default();
    let said = command.said.lines().next().unwrap_or_default();
    format!("The command failed{input}, so some of its work may not have been judged: {said}")
}

pub(crate) fn row(run: &JudgedRun, oracle: &Oracle) -> api::VerdictRow {
    let verdict = |verdict: Option<Verdict>| verdict.map_or(api::RunVerdict::Unsure, Into::into);
    api::VerdictRow {
        run: run.entry.name.clone(),
        verdict: verdict(run.verdict()),
        p_fail: run.judgement.p_fail,
        doubt: doubt(run),
        why: why(run, oracle),
        label: run.label.map(Into::into),
        oracle: verdict(run.judgement.ruling.verdict()),
        changed_code: run.judgement.change.as_ref().map(ToString::to_string),
    }
}

pub(crate) fn doubt(run: &JudgedRun) -> Option<&'static str> {
    if let Ruling::Unsure(doubt) = &run.judgement.ruling { Some(doubt.slug()) } else { None }
}

pub(crate) fn word(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Pass) => "pass",
        Some(Verdict::Fail) => "fail",
        None => "unsure",
    }
}

pub(crate) fn why(run: &JudgedRun, oracle: &Oracle) -> String {
    let own = run.judgement.ruling.verdict();
    if run.label.is_none() || run.label == own {
        return oracles_reason(run, oracle);
    }
    let though = own.map(|_| format!(", though the oracle would say {}", word(own)));
    format!("it is labelled {}{}", word(run.label), though.unwrap_or_default())
}

/// The doubt, or else the main condition: the first thing that happened, or failing that, did not.
fn oracles_reason(run: &JudgedRun, oracle: &Oracle) -> String {
    let (grounds, is_novelty) =
        (run.grounds(oracle), oracle.grounds_kind() == GroundsKind::BrokenHabits);
    let main = match (&run.judgement.ruling, grounds.iter().min_by_key(|ground| ground.negated)) {
        (Ruling::Unsure(doubt), _) => return doubt.to_string(),
        (Ruling::Sure(verdict), _) if oracle.grounds_kind() == GroundsKind::Calls => {
            let (kind, p_fail) = (word(Some(*verdict)), run.judgement.p_fail);
            return format!("its calls are like those of {kind}ing runs (p_fail {p_fail:.2})");
        }
        (Ruling::Sure(_), None) if is_novelty => return LIKE_THE_PASSING.to_owned(),
        (Ruling::Sure(_), None) => return "the oracle says so of every run".to_owned(),
        (Ruling::Sure(_), Some(main)) => main,
    };
    let place = main.sites.last().map(|site| format!(" ({})", conditions::place(site)));
    let more = match grounds.len() - 1 {
        _ if is_novelty => ", as in no passing run that got there".to_owned(),
        0 => String::new(),
        others => format!(", and {}", words::count(others, "more condition")),
    };
    // After a crash much else "never" happens, which alone would mislead.
    let has_crashed = matches!(run.entry.exit, Exit::Code(1..) | Exit::Signal(_) | Exit::TimedOut);
    let ending =
        (has_crashed && main.negated).then(|| format!("{}, and ", words::exit(run.entry.exit)));
    format!("{}{}{}{more}", ending.unwrap_or_default(), main.sentence, place.unwrap_or_default())
}
