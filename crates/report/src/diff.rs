//! What a change did to the results.

use std::collections::HashMap;

use runsayer_execute::diff::{Diff, Group, Place};
use runsayer_job::gate::Finding;
use runsayer_trace::Verdict;
use runsayer_workflow::approve::Choice;
use serde_json::{Value as Json, json};

use crate::markdown::{code, table};
use crate::summary::Details;
use crate::{change, escape, words};

/// How many of a group's runs are shown when someone is asked about it.
const EXAMPLES: usize = 2;
const MOST_OTHERS: usize = 10;
const SOURCE_WIDTH: usize = 80;

/// A group, or the runs that are in none.
pub struct Part<'d> {
    pub choice: Choice,
    pub(crate) group: Option<&'d Group>,
    pub runs: &'d [String],
    diff: &'d Diff,
}

pub fn parts(diff: &Diff) -> Vec<Part<'_>> {
    let groups = diff.groups.iter().zip(1..).map(|(it, n)| (Choice::Group(n), Some(it), &it.runs));
    let all = groups.chain([(Choice::Unexplained, None, &diff.unexplained)]);
    let parts = all.map(|(choice, group, runs)| Part { choice, group, runs, diff });
    parts.filter(|part| !part.runs.is_empty()).collect()
}

fn rule(group: &Group) -> String {
    if group.when.is_empty() { "every run".to_owned() } else { group.when.join(" and ") }
}

fn place(Place { path, line, is_gone, .. }: &Place) -> String {
    format!("{}:{line}{}", escape::line(path), if *is_gone { " of the base" } else { "" })
}

fn places(group: &Group) -> Vec<String> {
    group.places.iter().map(place).collect()
}

impl Part<'_> {
    pub fn is_settled(&self) -> bool {
        self.runs.iter().all(|run| self.diff.verdicts.contains_key(run))
    }

    pub fn title(&self) -> String {
        match self.group {
            None => "unexplained".to_owned(),
            Some(group) if group.when.is_empty() => "whatever the input".to_owned(),
            Some(group) => format!("where {}", escape::line(&rule(group))),
        }
    }

    /// What a person needs to see, to approve it.
    pub fn question(&self) -> String {
        let title = format!("{} changed, {}", words::count(self.runs.len(), "run"), self.title());
        let example = |run: &String| {
            format!("{}\n{}", escape::line(run), change::exhibit(&self.diff.changed[run]))
        };
        format!("\n{title}\n{}", self.examples().take(EXAMPLES).map(example).collect::<String>())
    }

    /// A line for every run.
    pub fn listing(&self) -> String {
        self.runs.iter().map(|run| self.example(run) + "\n").collect()
    }

    /// The open ones first, and among those the quickest to read.
    fn examples(&self) -> impl Iterator<Item = &String> {
        let mut runs: Vec<_> = self.runs.iter().collect();
        runs.sort_by_key(|run| (self.diff.is_approved(run), self.diff.changed[*run].input.length));
        runs.into_iter()
    }

    fn example(&self, run: &str) -> String {
        format!("{}: {}", escape::clipped(run, 60), change::brief(&self.diff.changed[run]))
    }

    fn first_example(&self) -> String {
        self.examples().next().map(|run| self.example(run)).unwrap_or_default()
    }

    pub(crate) fn remarks(&self) -> Vec<String> {
        let labelled = |verdict, word: &str| match self
            .runs
            .iter()
            .filter(|it| self.diff.verdicts.get(*it) == Some(&verdict))
            .count()
        {
            0 => None,
            all if all == self.runs.len() => Some(word.to_owned()),
            some => Some(format!("{some} {word}")),
        };
        let others = self.group.map(|group| group.unchanged.len()).filter(|&count| count > 0);
        let others = others.map(|it| format!("also true of {}", words::count(it, "unchanged run")));
        let failed = self.runs.iter().filter(|it| self.diff.used_to_fail.contains(*it)).count();
        let failed = (failed > 0).then(|| format!("{failed} labelled failing before"));
        [others, failed, labelled(Verdict::Pass, "approved"), labelled(Verdict::Fail, "rejected")]
            .into_iter()
            .flatten()
            .collect()
    }

    fn word(&self) -> String {
        if let Choice::Group(number) = self.choice {
            number.to_string()
        } else {
            "unexplained".into()
        }
    }
}

fn headline(diff: &Diff) -> String {
    let (changed, runs) = (diff.changed.len(), diff.changed.len() + diff.unchanged.len());
    let results = if runs == 1 { "result" } else { "results" };
    format!("{} of {} {results} changed", words::grouped(changed), words::grouped(runs))
}

pub(crate) fn notes(diff: &Diff) -> String {
    let only = [(&diff.added, "the new version"), (&diff.removed, "the base")];
    let note = |(runs, side): (&Vec<String>, &str)| {
        (!runs.is_empty())
            .then(|| format!("Only {side} made {}.\n", words::count(runs.len(), "other run")))
    };
    let mut text: String = only.into_iter().filter_map(note).collect();
    let both_sides = [
        (diff.dead.len(), "crashed, failed or were skipped"),
        (diff.timed_out.len(), "timed out, and were not compared"),
    ];
    for (runs, how) in both_sides.into_iter().filter(|(runs, _)| *runs > 0) {
        text += &format!("Runs that {how} on both sides: {}.\n", words::grouped(runs));
    }
    if !diff.held_out.is_empty() {
        let held = |runs: &mut dyn Iterator<Item = &String>| {
            runs.filter(|it| diff.held_out.contains(*it))
                .collect::<std::collections::BTreeSet<_>>()
                .len()
        };
        text += &format!(
            "Of {} held out, {} changed; the rules hold in {} of those, and in {} unchanged.\n",
            words::count(diff.held_out.len(), "run"),
            held(&mut diff.changed.keys()),
            held(&mut diff.groups.iter().flat_map(|it| &it.runs)),
            held(&mut diff.groups.iter().flat_map(|it| &it.unchanged)),
        );
    }
    text
}

pub fn text(diff: &Diff) -> String {
    let (mut text, parts) = (headline(diff) + "\n", parts(diff));
    let width = parts.iter().map(|part| words::grouped(part.runs.len()).len()).max().unwrap_or(0);
    for part in &parts {
        text += &format!("  {:>width$}  {}\n", words::grouped(part.runs.len()), part.title());
        for it in part.group.iter().flat_map(|group| &group.places) {
            let source = escape::clipped(&it.source, SOURCE_WIDTH);
            text += format!("  {:width$}  {}   {source}", "", place(it)).trim_end();
            text += "\n";
        }
        let group = part.group.map(|_| format!("group {}", part.word()));
        let remarks: Vec<_> = group.into_iter().chain(part.remarks()).collect();
        let remarks =
            if remarks.is_empty() { String::new() } else { format!("   ({})", remarks.join("; ")) };
        text += &format!("  {:width$}  e.g. {}{remarks}\n", "", part.first_example());
    }
    for (run, what) in others(diff).take(MOST_OTHERS) {
        text += &format!("  {}: {what}\n", escape::line(run));
    }
    if let more @ 1.. = others(diff).count().saturating_sub(MOST_OTHERS) {
        text += &format!("  … and {more} more; --json lists every run\n");
    }
    text + &notes(diff)
}

/// The runs that need approval and are in no group, each with what is the matter.
fn others(diff: &Diff) -> impl Iterator<Item = (&String, String)> {
    diff.others().map(|(run, finding)| {
        let what = match finding {
            Finding::NewAndFailing => "new, and failing".to_owned(),
            Finding::Vanished => "no longer run".to_owned(),
            _ => format!("not compared, since {}", diff.not_compared[run]),
        };
        (run, what + if diff.is_approved(run) { " (approved)" } else { "" })
    })
}

/// The commands that settle what is open. `tool` is how the user calls runsayer on this store.
pub fn next_steps(diff: &Diff, tool: &str) -> String {
    let Some(part) = parts(diff).into_iter().find(|part| !part.is_settled()) else {
        let open = diff.others().find(|(run, _)| !diff.verdicts.contains_key(*run));
        let step = |(run, _): (&String, _)| {
            format!(
                "\nNext, if that is meant:\n  {tool} approve --run {}\n",
                escape::shell_word(run)
            )
        };
        return open.map(step).unwrap_or_default();
    };
    let word = part.word();
    format!(
        "\nNext:\n  {tool} approve {word}           # the new results are right\n  \
         {tool} approve {word} --reject  # they are wrong\n"
    )
}

pub fn json(diff: &Diff) -> Json {
    let group = |group: &Group| {
        json!({
            "rule": rule(group),
            "runs": group.runs,
            "unchanged": group.unchanged,
            "places": places(group),
        })
    };
    let labelled =
        |verdict| Vec::from_iter(diff.verdicts.iter().filter(|it| *it.1 == verdict).map(|it| it.0));
    json!({
        "changed": Vec::from_iter(diff.changed.keys()),
        "groups": Vec::from_iter(diff.groups.iter().map(group)),
        "unexplained": diff.unexplained,
        "compared": diff.changed.len() + diff.unchanged.len(),
        "approved": labelled(Verdict::Pass),
        "rejected": labelled(Verdict::Fail),
        "used_to_fail": diff.used_to_fail,
        "added": diff.added,
        "removed": diff.removed,
    "new_failures": diff.new_failures,
    "vanished": diff.vanished,
    "not_compared": diff.not_compared,
        "held_out": diff.held_out,
        "base": {"commit": diff.commit, "cached": diff.is_base_cached},
        "changes": Vec::from_iter(diff.changed.values().map(change::json)),
    })
}

impl Details for Diff {
    fn of_checks(&self) -> HashMap<&str, [String; 2]> {
        let reasons = self
            .not_compared
            .iter()
            .map(|(run, reason)| (run.as_str(), [reason.clone(), String::new()]));
        let mut details: HashMap<_, _> = reasons.collect();
        for part in parts(self) {
            for changed in part.runs.iter().map(|run| &self.changed[run]) {
                let line = format!("{}: {}", part.title(), change::brief(changed));
                details.insert(changed.run.as_str(), [line, change::exhibit(changed)]);
            }
        }
        details
    }

    fn markdown(&self) -> [String; 2] {
        [headline(self), markdown(self)]
    }
}

fn markdown(diff: &Diff) -> String {
    let row = |part: &Part| {
        let places = part.group.map(places).unwrap_or_default();
        [
            part.word(),
            words::grouped(part.runs.len()),
            part.group.map(|group| code(&rule(group).replace('`', ""))).unwrap_or_default(),
            places.iter().map(|place| code(place)).collect::<Vec<_>>().join(" "),
            code(&part.first_example()),
            part.remarks().join("; "),
        ]
    };
    let others = table(
        ["Run", "What"],
        Vec::from_iter(others(diff).map(|(run, what)| [code(run), what])).into_iter(),
    );
    let table =
        table(["Group", "Runs", "Where", "Code", "Example", "Note"], parts(diff).iter().map(row));
    let notes: String = notes(diff).lines().map(|line| format!("\n{line}\n")).collect();
    format!("{table}{others}{notes}")
}
