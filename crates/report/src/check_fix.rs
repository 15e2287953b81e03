//! Whether a fix is accepted, and why.

use std::collections::{BTreeMap, HashMap};

use runsayer_workflow::check_fix::{Basis, Check, Finding, Reason, Ruling};

use serde_json::{Value as Json, json};

use crate::markdown::{code, table};
use crate::summary::Details;
use crate::{change, escape, words};

/// How many runs are shown in full, and how many more in a line each.
const EXHIBITS: usize = 3;
const LINES: usize = 7;

fn word(ruling: Ruling) -> &'static str {
    match ruling {
        Ruling::Accepted => "accepted",
        Ruling::Rejected => "rejected",
        Ruling::Unsure => "unsure",
    }
}

/// Its stable name, and its words.
fn reason(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::StillFails => ("still-fails", "labelled failing, and still so"),
        Reason::Broken => ("broken", "labelled passing, and changed"),
        Reason::NewCrash => ("new-crash", "ended in an error for the first time"),
        Reason::UnlikeTheReference => ("unlike-reference", "not what the reference does"),
        Reason::Gone => ("gone", "no longer run"),
        Reason::NotCompared => ("not-compared", "has a result that cannot be compared whole"),
        Reason::LooksUnfixed => {
            ("looks-unfixed", "unchanged, though the oracle suspects a failure")
        }
        Reason::LooksBroken => ("looks-broken", "changed, though the oracle expects a pass"),
        Reason::Mended => ("mended", "labelled failing, and changed"),
        Reason::Changed => ("changed", "changed, with no objection"),
        Reason::LikeTheReference => ("like-reference", "changed to what the reference does"),
        Reason::Approved => ("approved", "changed to what is labelled passing"),
    }
}

/// Those behind the ruling. For an accepted fix, those that deserve a look.
fn telling(check: &Check) -> Vec<&Finding> {
    let is_telling = |it: &&Finding| match check.ruling {
        Ruling::Accepted => it.reason.needs_a_look(),
        ruling => it.reason.ruling() == ruling,
    };
    check.findings.iter().filter(is_telling).collect()
}

/// How many runs have each reason.
fn tally(check: &Check) -> Vec<(usize, &'static str)> {
    let mut counts = BTreeMap::<Reason, usize>::new();
    check.findings.iter().for_each(|it| *counts.entry(it.reason).or_default() += 1);
    let others = match check.basis {
        Basis::Nothing => "without a label, and so not checked",
        _ => "unchanged, with no objection",
    };
    let kept = [
        (check.kept_labelled, "labelled passing, and unchanged"),
        (check.kept.len() - check.kept_labelled, others),
    ];
    let counts = counts.into_iter().map(|(it, count)| (count, reason(it).1));
    counts.chain(kept).filter(|it| it.0 > 0).collect()
}

fn basis(check: &Check) -> String {
    match check.basis {
        Basis::Labels(labels) => format!(
            "It rests on {}, and on the rules learned from them.",
            words::count(labels, "label")
        ),
        Basis::Oracle => "It rests on the store's labels, and on the oracle.".to_owned(),
        Basis::Nothing => "It rests on the labels alone: the store has no failing run of the old \
                           program, and no oracle."
            .to_owned(),
    }
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(check: &Check, tool: &str) -> String {
    let (telling, tally) = (telling(check), tally(check));
    let mut text = String::new();
    for (at, finding) in telling.iter().enumerate().take(EXHIBITS + LINES) {
        let (name, it) = (escape::line(&finding.change.run), &finding.change);
        let chance = finding.p_fail.filter(|_| check.ruling == Ruling::Unsure);
        let chance =
            chance.map(|it| format!(" (chance of failing {:.0}%)", 100.0 * it)).unwrap_or_default();
        text += &match (at < EXHIBITS, check.ruling) {
            (_, Ruling::Accepted) => format!("{name}: {}\n", change::brief(it)),
            (true, _) => {
                format!("{name}: {}{chance}\n{}\n", reason(finding.reason).1, change::exhibit(it))
            }
            (false, _) => format!("{name}: {}: {}\n", reason(finding.reason).1, change::brief(it)),
        };
    }
    if let more @ 1.. = telling.len().saturating_sub(EXHIBITS + LINES) {
        text += &format!("… and {more} more; --json lists every run\n");
    }
    let gap = if text.is_empty() || text.ends_with("\n\n") { "" } else { "\n" };
    let verdict = if check.ruling == Ruling::Unsure {
        "not yet accepted: unsure"
    } else {
        word(check.ruling)
    };
    text += &format!("{gap}The fix is {verdict}.\n");
    let width = tally.iter().map(|it| words::grouped(it.0).len()).max().unwrap_or(0);
    text.extend(
        tally.iter().map(|(count, what)| format!("  {:>width$}  {what}\n", words::grouped(*count))),
    );
    if let Some(folder) = &check.elsewhere {
        text += &format!(
            "The program ran where it was recorded, in {}.\n",
            escape::line(&folder.to_string_lossy())
        );
    }
    match (check.ruling, telling.first()) {
        (Ruling::Unsure, Some(first)) => format!(
            "{text}\nNext, say whether the result from before the fix was right, and check \
             again:\n  {tool} label {} pass|fail\n",
            words::run_argument(&first.change.run)
        ),
        (Ruling::Accepted, Some(_)) => format!(
            "{text}{}\nA changed result is not yet a right one: look at those above, or add \
             --reference 'CMD {{}}'.\n",
            basis(check)
        ),
        (Ruling::Accepted, None) => format!("{text}{}\n", basis(check)),
        _ => text,
    }
}

pub fn json(check: &Check) -> Json {
    let row = |finding: &Finding| {
        let mut row = change::json(&finding.change);
        (row["reason"], row["p_fail"]) = (reason(finding.reason).0.into(), finding.p_fail.into());
        row
    };
    json!({
        "verdict": word(check.ruling),
        "runs": Vec::from_iter(telling(check).iter().map(|it| &it.change.run)),
        "basis": basis(check),
        "unchanged": check.kept.len(),
        "findings": Vec::from_iter(check.findings.iter().map(row)),
    })
}

impl Details for Check {
    fn of_checks(&self) -> HashMap<&str, [String; 2]> {
        let objections =
            self.findings.iter().filter(|finding| finding.reason.ruling() != Ruling::Accepted);
        objections
            .map(|finding| {
                (
                    finding.change.run.as_str(),
                    [reason(finding.reason).1.to_owned(), change::exhibit(&finding.change)],
                )
            })
            .collect()
    }

    fn markdown(&self) -> [String; 2] {
        [word(self.ruling).to_owned(), markdown(self)]
    }
}

fn markdown(check: &Check) -> String {
    let tally: String =
        tally(check).iter().map(|(count, what)| format!("- {count} {what}\n")).collect();
    let row = |it: &Finding| {
        [code(&it.change.run), reason(it.reason).1.to_owned(), code(&change::brief(&it.change))]
    };
    let table = table(["Run", "Why", "Before → after"], telling(check).into_iter().map(row));
    format!("\n{tally}\n{}\n{table}", basis(check))
}
