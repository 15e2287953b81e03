//! A store's runs as a list, and those that `record` has just made.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::once;
use std::path::Path;

use runsayer_analysis::learner::FEWEST_FOR_NOVELTY;
use runsayer_analysis::mixed::mixed_tests;
use runsayer_api as api;
use runsayer_execute::{
    FailureMessage, PartsSummary, RecordedRuns, SourceFailure, SuggestedFunction,
};
use runsayer_job::CommandFailure;
use runsayer_store::{Entry, Label, Mark};
use runsayer_trace::{Exit, Split};

use crate::{escape, words};

pub fn json(entries: &[Entry]) -> Vec<api::RunRow> {
    entries.iter().map(row).collect()
}

pub fn row(entry: &Entry) -> api::RunRow {
    let label = entry.label.any();
    api::RunRow {
        run: entry.name.clone(),
        complete: entry.complete,
        label: entry.verdict().map(Into::into),
        skipped: has_mark(entry, Mark::Skip),
        stale: entry.label.stale().map(|label| label.mark.name()),
        origin: label.map(|label| label.origin.name()),
        by: label.and_then(|label| label.by.clone()),
        note: label.and_then(|label| label.note.clone()),
        ended: ending(entry),
        count: entry.provenance.part().map(|part| part.count),
    }
}

pub(crate) fn label_source(label: &Label) -> api::LabelSource {
    let (by, note) = (label.by.clone(), label.note.clone());
    api::LabelSource { origin: label.origin.name(), by, note, at: label.own_places().to_vec() }
}

/// An old run's ending must not pass for today's.
fn ending(entry: &Entry) -> String {
    match entry {
        Entry { is_gone: true, .. } => "gone".into(),
        Entry { is_unreached: true, .. } => "not reached".into(),
        _ => words::exit(entry.exit),
    }
}

pub fn text(entries: &[Entry]) -> String {
    let column = |title: &str, cell: fn(&Entry) -> String| {
        once(title.to_owned()).chain(entries.iter().map(cell))
    };
    let names = words::aligned(column("RUN", |entry| escape::line(&entry.name)), 70);
    let ended = |entry: &Entry| ending(entry) + if entry.complete { "" } else { ", incomplete" };
    let labels = column("LABEL", |entry| {
        entry.label.any().map_or("-".into(), |_| words::effective_label(&entry.label))
    });
    let rows = names.iter().zip(words::aligned(column("ENDED", ended), usize::MAX)).zip(labels);
    let rows: String =
        rows.map(|((name, ended), label)| format!("{name}  {ended}  {label}\n")).collect();
    format!("{rows}\n{}: {}\n", words::count(entries.len(), "run"), label_tally(entries))
}

/// As in `3 pass, 1 fail, 20 unlabelled`.
pub(crate) fn label_tally(entries: &[Entry]) -> String {
    let marked = |mark| entries.iter().filter(|entry| has_mark(entry, mark)).count();
    let tally = words::tally([
        (marked(Mark::Pass), "pass"),
        (marked(Mark::Fail), "fail"),
        (marked(Mark::Skip), "skipped"),
        (entries.iter().filter(|entry| entry.label.stale().is_some()).count(), "stale"),
        (entries.iter().filter(|entry| entry.label.any().is_none()).count(), "unlabelled"),
    ]);
    match entries.iter().filter(|entry| entry.is_unreached && !entry.is_gone).count() {
        0 => tally,
        runs => {
            format!("{tally}; the latest recording failed before {} of them", words::grouped(runs))
        }
    }
}

pub(crate) fn has_mark(entry: &Entry, wanted: Mark) -> bool {
    matches!(entry.label.current(), Some(Label { mark, .. }) if *mark == wanted)
}

/// The functions that `record` suggests for `--each`.
pub struct EachAdvice {
    pub functions: Vec<SuggestedFunction>,
    /// The user asked for them, so it is said when there is none.
    pub is_asked: bool,
    /// The words of the user's command, before and after the place for `--each FUNCTION`.
    pub command_line: [Vec<String>; 2],
}

impl EachAdvice {
    fn command(&self, function: &SuggestedFunction) -> String {
        let ([before, after], each) =
            (&self.command_line, ["--each".into(), function.name.clone()]);
        let words = before.iter().chain(&each).chain(after).map(|word| escape::shell_word(word));
        Vec::from_iter(words).join(" ")
    }

    fn json(&self) -> Option<Vec<api::SuggestedFunctionRow>> {
        let row = |function: &SuggestedFunction| api::SuggestedFunctionRow {
            function: function.name.clone(),
            calls: function.calls,
            exact: function.is_exact,
            work: (function.work * 1000.0).round() / 1000.0,
            command: self.command(function),
        };
        let is_said = self.is_asked || !self.functions.is_empty();
        is_said.then(|| self.functions.iter().map(row).collect())
    }

    /// A line for each function.
    fn commands(&self) -> String {
        let commands = words::aligned(self.functions.iter().map(|own| self.command(own)), 100);
        let line = |(command, function): (&String, &SuggestedFunction)| {
            let about = if function.is_exact { "" } else { "about " };
            let calls = words::count(function.calls as usize, "call");
            format!(
                "  {command}  # {about}{calls}, {} of the work\n",
                words::percent((function.work * 100.0).round() / 100.0)
            )
        };
        commands.iter().zip(&self.functions).map(line).collect()
    }
}

pub fn record_json(recorded: &RecordedRuns, advice: &EachAdvice) -> api::RecordDocument {
    api::RecordDocument {
        recorded: recorded.runs.len().saturating_sub(recorded.reused),
        reused: recorded.reused,
        failure: failure(recorded).map(|(run, said)| api::RecordFailure {
            run: run.to_owned(),
            message: said.to_string(),
        }),
        parts: (recorded.parts.as_ref())
            .map(|(_, parts)| api::RecordedParts { total: parts.total, left_out: parts.left_out }),
        functions: advice.json(),
        runs: json(&recorded.runs),
    }
}

/// The first run or input on which the command failed, and what it said.
fn failure(recorded: &RecordedRuns) -> Option<(&str, &FailureMessage)> {
    let own = recorded.failure.as_ref().map(|CommandFailure { run, said }| (run.as_str(), said));
    own.or_else(|| {
        let mut failures = recorded.parts.as_ref()?.1.failures.iter();
        let first = failures.find(|failure| failure.exit != Exit::Interrupted)?;
        Some((first.source.as_deref().unwrap_or("main"), &first.said))
    })
}

/// `har_file` is the one that was replayed.
pub fn record_text(
    recorded: &RecordedRuns,
    advice: &EachAdvice,
    har_file: Option<&Path>,
    tool: &str,
) -> String {
    if recorded.runs.is_empty() {
        return "No input is in this shard.\n".into();
    }
    let mut text = String::new();
    if let Some((run, said)) = failure(recorded) {
        let (run, said) = (escape::line(run), escape::block(&said.to_string()));
        let place = match recorded.parts.as_ref().map(|(_, parts)| &parts.failures[..]) {
            None => format!(", in the run {run}"),
            Some([SourceFailure { source: None, .. }, ..]) => String::new(),
            Some([_]) => format!(" on {run}"),
            Some(all) => format!(" on {} inputs, first on {run}", words::grouped(all.len())),
        };
        text += &format!("The command failed{place}: {said}\n\n");
    }
    text += &summary(recorded);
    if recorded.runs.iter().any(|entry| entry.label.any().is_some()) {
        text += &format!("Labels: {}.\n", label_tally(&recorded.runs));
    }
    let steps = format!("\nNext:\n{}", next_steps(recorded, har_file, tool));
    text + &match (advice.is_asked, advice.functions.is_empty()) {
        (true, false) => {
            format!("\nNext, make each call of a function a run:\n{}", advice.commands())
        }
        (true, true) => format!(
            "\nNo traced function was called several times with arguments or results that vary.\n\
             If a dependency does the work, name it with --source.\n{steps}"
        ),
        (false, false) => {
            format!("{steps}\nOr make each call of a function a run:\n{}", advice.commands())
        }
        (false, true) => steps,
    }
}

/// How many runs were made and reused, and how they ended.
fn summary(recorded: &RecordedRuns) -> String {
    let new = words::count(recorded.runs.len().saturating_sub(recorded.reused), "run");
    let reused = match recorded.reused {
        0 => String::new(),
        reused => format!(" and reused {reused} whose input and code are unchanged"),
    };
    let mut endings = BTreeMap::<String, usize>::new();
    for entry in &recorded.runs {
        *endings.entry(words::exit(entry.exit)).or_default() += 1;
    }
    let mut endings: Vec<_> = endings.into_iter().collect();
    endings.sort_by_key(|&(_, number)| Reverse(number));
    let endings: Vec<_> = endings.iter().map(|(how, number)| format!("{how} ({number})")).collect();
    let parts = recorded.parts.as_ref().map(parts_summary).unwrap_or_default();
    format!("Recorded {new}{reused}{parts}.\nEnded: {}.\n", endings.join(", "))
}

fn parts_summary((split, parts): &(Split, PartsSummary)) -> String {
    let total = format!(", from {}", words::count(parts.total as usize, split.noun()));
    match parts.left_out {
        0 => total,
        left_out => format!(
            "{total}.\nThey are a sample, which leaves out {}; --max-runs keeps more",
            words::count(left_out as usize, split.noun())
        ),
    }
}

fn next_steps(recorded: &RecordedRuns, har_file: Option<&Path>, tool: &str) -> String {
    let entries = &recorded.runs;
    let (reference, source) = match (&recorded.parts, har_file) {
        (Some((Split::Requests, _)), Some(file)) => {
            (escape::shell_word(&file.to_string_lossy()), "or let the file's responses say so")
        }
        (Some((Split::Requests, _)), None) => {
            ("FILE.har".to_owned(), "or let responses that you trust say so")
        }
        _ => ("'CMD {}'".to_owned(), "or let a program that you trust say so"),
    };
    let label = format!("label --reference {reference}");
    let marked = |mark| entries.iter().filter(move |entry| has_mark(entry, mark));
    let example = marked(Mark::Fail).next().or(entries.first());
    let name = example.map_or("RUN".into(), |entry| words::run_argument(&entry.name));
    let show = format!("show {name}");
    let mut steps = vec![(show.as_str(), "see what a run did")];
    let review = ("review", "say of a few runs whether they are right");
    if let Some(mixed) = mixed_tests(entries).first() {
        steps.push(match mixed.is_flaky() {
            true => ("explain", "see what sets the failing attempts apart"),
            false => ("explain", "see for which inputs a property fails"),
        });
    } else if marked(Mark::Pass).count() > 0 && marked(Mark::Fail).count() > 0 {
        steps.push(("learn", "learn what sets the failing runs apart"));
    } else if entries.iter().any(|entry| matches!(entry.exit, Exit::Test(_))) {
        if marked(Mark::Pass).count() >= FEWEST_FOR_NOVELTY {
            steps.push(("learn --learner novelty", "learn what holds in the passing tests"));
        }
    } else if entries.len() > 1 {
        steps.extend([("triage", "see the odd runs first"), review, (&label, source)]);
    } else {
        steps.push(review);
    }
    words::commands(tool, &steps)
}
