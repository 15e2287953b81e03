//! What a recording did, and what to do next.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use runsayer_analysis::learner::FEWEST_FOR_NOVELTY;
use runsayer_analysis::mixed::mixed_tests;
use runsayer_execute::RecordedRuns;
use runsayer_job::CommandFailure;
use runsayer_store::{Entry, Mark};
use runsayer_trace::Exit;
use serde::Serialize;

use crate::{escape, runs, words};

pub fn json(covered: &RecordedRuns) -> impl Serialize {
    #[derive(Serialize)]
    struct Document<R> {
        recorded: usize,
        reused: usize,
        failure: Option<FailureDocument>,
        runs: R,
    }
    #[derive(Serialize)]
    struct FailureDocument {
        run: String,
        message: String,
    }
    let failure = covered.failure.as_ref().map(|failure| FailureDocument {
        run: failure.run.clone(),
        message: failure.said.to_string(),
    });
    let recorded = covered.runs.len().saturating_sub(covered.reused);
    Document { recorded, reused: covered.reused, failure, runs: runs::json(&covered.runs) }
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(covered: &RecordedRuns, tool: &str) -> String {
    if covered.runs.is_empty() {
        return "No input is in this shard.\n".into();
    }
    let mut text = String::new();
    if let Some(CommandFailure { run, said }) = &covered.failure {
        text += &format!(
            "The command failed, in the run {}: {}\n\n",
            escape::line(run),
            escape::block(&said.to_string())
        );
    }
    text += &summary(covered);
    if covered.runs.iter().any(|entry| entry.label.any().is_some()) {
        text += &format!("Labels: {}.\n", runs::label_tally(&covered.runs));
    }
    let steps = next_steps(&covered.runs);
    let width = steps.iter().map(|(words, _)| words.chars().count()).max().unwrap_or(0).min(48);
    text += "\nNext:\n";
    for (words, purpose) in steps {
        text += &format!("  {tool} {words:width$}  # {purpose}\n");
    }
    text
}

/// How many runs were made and reused, and how they ended.
pub fn summary(covered: &RecordedRuns) -> String {
    let new = words::count(covered.runs.len().saturating_sub(covered.reused), "run");
    let reused = match covered.reused {
        0 => String::new(),
        reused => format!(" and reused {reused} whose input and code are unchanged"),
    };
    let mut endings = BTreeMap::<String, usize>::new();
    for entry in &covered.runs {
        *endings.entry(words::exit(entry.exit)).or_default() += 1;
    }
    let mut endings: Vec<_> = endings.into_iter().collect();
    endings.sort_by_key(|&(_, number)| Reverse(number));
    let endings: Vec<_> = endings.iter().map(|(how, number)| format!("{how} ({number})")).collect();
    format!("Recorded {new}{reused}.\nEnded: {}.\n", endings.join(", "))
}

fn next_steps(entries: &[Entry]) -> Vec<(String, &'static str)> {
    let some = |mark| entries.iter().any(|entry| runs::has_mark(entry, mark));
    let example =
        entries.iter().find(|entry| runs::has_mark(entry, Mark::Fail)).or(entries.first());
    let name = example.map_or("RUN".into(), |entry| words::run_argument(&entry.name));
    let show = (format!("show {name}"), "see what a run did");
    if let Some(mixed) = mixed_tests(entries).first() {
        let aim = match mixed.is_flaky() {
            true => "see what sets the failing attempts apart",
            false => "see for which inputs a property fails",
        };
        return vec![show, ("explain".into(), aim)];
    }
    if some(Mark::Pass) && some(Mark::Fail) {
        return vec![show, ("learn".into(), "learn what sets the failing runs apart")];
    }
    if entries.iter().any(|entry| matches!(entry.exit, Exit::Test(_))) {
        let novelty = ("learn --learner novelty".into(), "learn what holds in the passing tests");
        let passing = entries.iter().filter(|entry| runs::has_mark(entry, Mark::Pass)).count();
        return [show]
            .into_iter()
            .chain((passing >= FEWEST_FOR_NOVELTY).then_some(novelty))
            .collect();
    }
    let mut steps = vec![show, ("review".into(), "say of a few runs whether they are right")];
    if entries.len() > 1 {
        steps.insert(1, ("triage".into(), "see the odd runs first"));
        steps.push(("label --reference 'CMD {}'".into(), "or let a program that you trust say so"));
    }
    steps
}
