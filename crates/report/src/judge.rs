//! An oracle's verdicts.

use rayon::prelude::*;
use runsayer_trace::{Exit, Verdict};
use runsayer_workflow::gate::{Gate, Limit};
use runsayer_workflow::judge::Judged;
use runsayer_workflow::oracle::{Doubt, Model, Oracle, Ruling};
use serde_json::{Value as Json, json};

use crate::junit::{self, Case, Outcome};
use crate::markdown::{code, table};
use crate::{escape, explain, words};

/// How many failing runs are listed, and how many unsure ones.
const MOST_RUNS: usize = 10;
pub(crate) const LIKE_THE_PASSING: &str = "it is no stranger than the passing runs";

pub fn json(judged: &[Judged], oracle: &Oracle, gate: &Gate) -> Json {
    let row = |run| {
        let mut row = row(run, oracle);
        row["known"] = gate.is_known(run).into();
        row
    };
    Json::Array(judged.par_iter().map(row).collect())
}

pub(crate) fn row(run: &Judged, oracle: &Oracle) -> Json {
    let doubt = match &run.judgement.ruling {
        Ruling::Sure(_) => None,
        Ruling::Unsure(doubt) => Some(doubt.slug()),
    };
    json!({
        "run": run.entry.name,
        "verdict": word(run.verdict()),
        "p_fail": run.judgement.p_fail,
        "doubt": doubt,
        "why": why(run, oracle),
        "label": run.entry.verdict(),
        "changed_code": run.judgement.change.as_ref().map(ToString::to_string),
    })
}

/// With `all`, every run is listed, the passing ones too.
pub fn text(judged: &[Judged], oracle: &Oracle, gate: &Gate, all: bool) -> String {
    let mut text = String::new();
    for verdict in [Some(Verdict::Fail), None, Some(Verdict::Pass)] {
        let mut runs: Vec<_> = judged.iter().filter(|run| run.verdict() == verdict).collect();
        runs.retain(|run| all || !gate.is_known(run));
        if verdict == Some(Verdict::Pass) && !all {
            runs.retain(|run| run.entry.verdict() == Some(Verdict::Fail));
        }
        let shown = &runs[..if all { runs.len() } else { runs.len().min(MOST_RUNS) }];
        let names = shown.iter().map(|run| escape::line(&run.entry.name).chars().count());
        let width = names.max().unwrap_or(0).min(50);
        for run in shown {
            let (name, why) = (escape::line(&run.entry.name), escape::line(&why(run, oracle)));
            let label = run.entry.verdict().filter(|&label| Some(label) != verdict);
            let label =
                label.map(|it| format!("; labelled {}", word(Some(it)))).unwrap_or_default();
            text += &format!("{:6}  {name:width$}  {why}{label}\n", word(verdict));
        }
        if shown.len() < runs.len() {
            text += &format!("… and {} more; --all lists every run\n", runs.len() - shown.len());
        }
    }
    let gap = if text.is_empty() { "" } else { "\n" };
    let excess = excess(judged, gate).map(|it| format!("{it}.\n")).unwrap_or_default();
    format!("{text}{gap}Judged {}.\n{excess}", summary(judged, gate))
}

pub fn markdown(judged: &[Judged], oracle: &Oracle, gate: &Gate) -> String {
    let mut runs: Vec<_> =
        judged.iter().filter(|run| run.verdict() != Some(Verdict::Pass)).collect();
    runs.retain(|run| !gate.is_known(run));
    runs.sort_by_key(|run| run.verdict().is_none());
    let row = |run: &Judged| {
        [
            code(&run.entry.name),
            word(run.verdict()).to_owned(),
            code(&why(run, oracle).replace('`', "")),
        ]
    };
    let table = table(["Run", "Verdict", "Why"], runs.into_iter().map(row));
    let excess = excess(judged, gate).map(|it| format!("\n{it}.\n")).unwrap_or_default();
    let is_outdated =
        |run: &&Judged| matches!(run.judgement.ruling, Ruling::Unsure(Doubt::ChangedFunction(_)));
    let outdated = match judged.iter().filter(is_outdated).count() {
        0 => String::new(),
        runs => format!(
            "\nCode has changed since the oracle was learned, which leaves {} without a verdict.\n",
            words::count(runs, "run")
        ),
    };
    format!("### runsayer judge: {}\n{excess}{outdated}{table}", summary(judged, gate))
}

pub fn junit(judged: &[Judged], oracle: &Oracle, gate: &Gate) -> String {
    let outcome = |run: &Judged| match run.verdict() {
        Some(Verdict::Pass) => Outcome::Passed,
        Some(Verdict::Fail) if !gate.is_known(run) => {
            let details = run.grounds(oracle).into_iter().map(|it| it.sentence + "\n").collect();
            Outcome::Failed { message: why(run, oracle), details }
        }
        Some(_) => Outcome::Skipped { message: format!("a known failure: {}", why(run, oracle)) },
        None => Outcome::Skipped { message: format!("unsure: {}", why(run, oracle)) },
    };
    let cases = judged.iter().map(|run| Case { run: &run.entry.name, outcome: outcome(run) });
    // Or a build that fails would show no failure.
    let limit = excess(judged, gate).map(|message| Case {
        run: "--max-unsure",
        outcome: Outcome::Failed { message, details: String::new() },
    });
    junit::document("judge", cases.chain(limit).collect())
}

fn summary(judged: &[Judged], gate: &Gate) -> String {
    if judged.is_empty() {
        return "no runs".into();
    }
    let new = || judged.iter().filter(|run| !gate.is_known(run));
    let counts = [Some(Verdict::Fail), None, Some(Verdict::Pass)]
        .map(|verdict| (new().filter(|run| run.verdict() == verdict).count(), word(verdict)));
    let counts = counts.into_iter().chain([(judged.len() - new().count(), "known to fail")]);
    format!("{}: {}", words::count(judged.len(), "run"), words::tally(counts))
}

fn excess(judged: &[Judged], gate: &Gate) -> Option<String> {
    let limit = match gate.exceeded(judged)? {
        Limit::Runs(most) => words::count(most, "run"),
        Limit::Share(most) => format!("{} of the runs", words::percent(most)),
    };
    Some(format!("The oracle is unsure of more than {limit}; label some of those, and learn again"))
}

pub(crate) fn word(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Pass) => "pass",
        Some(Verdict::Fail) => "fail",
        None => "unsure",
    }
}

/// The doubt, or else the chief ground: the first thing that happened, or failing that, did not.
pub(crate) fn why(run: &Judged, oracle: &Oracle) -> String {
    let (grounds, is_novelty) = (run.grounds(oracle), matches!(oracle.model(), Model::Novelty(_)));
    let chief = match (&run.judgement.ruling, grounds.iter().min_by_key(|it| it.negated)) {
        (Ruling::Unsure(doubt), _) => return doubt.to_string(),
        (Ruling::Sure(verdict), _) if matches!(oracle.model(), Model::Neural(_)) => {
            let (kind, p_fail) = (word(Some(*verdict)), run.judgement.p_fail);
            return format!("its calls are like those of {kind}ing runs (p_fail {p_fail:.2})");
        }
        (Ruling::Sure(_), None) if is_novelty => return LIKE_THE_PASSING.to_owned(),
        (Ruling::Sure(_), None) => return "the oracle says so of every run".to_owned(),
        (Ruling::Sure(_), Some(chief)) => chief,
    };
    let place = chief.sites.last().map(|site| format!(" ({})", explain::place(site)));
    let more = match grounds.len() - 1 {
        _ if is_novelty => ", as in no passing run".to_owned(),
        0 => String::new(),
        others => format!(", and {}", words::count(others, "more condition")),
    };
    // After a crash much else "never" happens, which alone would mislead.
    let has_crashed = matches!(run.entry.exit, Exit::Code(1..) | Exit::Signal(_) | Exit::TimedOut);
    let ending =
        (has_crashed && chief.negated).then(|| format!("{}, and ", words::exit(run.entry.exit)));
    format!("{}{}{}{more}", ending.unwrap_or_default(), chief.sentence, place.unwrap_or_default())
}
