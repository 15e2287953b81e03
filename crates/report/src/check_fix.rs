//! Whether a fix is accepted, and why.

use std::collections::{BTreeMap, HashMap};

use runsayer_api as api;
use runsayer_trace::typed_json::UNCOMPARABLE;
use runsayer_workflow::check_fix::{ExpectationBasis, FixCheck, FixFinding, FixReason, FixVerdict};

use crate::summary::{CheckMessage, GateDetails, code, table};
use crate::{change, escape, noise, row_changes, words};

/// How many runs are shown in full, and how many more in a line each.
const SHOWN_IN_FULL: usize = 3;
const SHOWN_IN_BRIEF: usize = 7;

fn word(ruling: FixVerdict) -> &'static str {
    match ruling {
        FixVerdict::Accepted => "accepted",
        FixVerdict::Rejected => "rejected",
        FixVerdict::Unsure => "unsure",
    }
}

/// Its stable name, and its words.
fn reason(reason: FixReason) -> (&'static str, &'static str) {
    match reason {
        FixReason::StillFails => ("still-fails", "labelled failing, and still so"),
        FixReason::Broken => ("broken", "labelled passing, and changed"),
        FixReason::NewCrash => ("new-crash", "ended in an error for the first time"),
        FixReason::UnlikeTheReference => ("unlike-reference", "not what the reference does"),
        FixReason::UnlikeOutsideSample => {
            ("unlike-outside-sample", "outside the sample, and changed from the reference's row")
        }
        FixReason::UnlikeNearby => {
            ("unlike-nearby", "a new input, changed from the reference's result")
        }
        FixReason::TooNarrow => ("too-narrow", "a new input like the failing ones, and unchanged"),
        FixReason::TooWide => ("too-wide", "a new input like the passing ones, and changed"),
        FixReason::Dropped => ("dropped", "no longer written by the job"),
        FixReason::Gone => ("gone", "no longer run"),
        FixReason::NotMade => ("not-made", "no longer made by the command, and so not checked"),
        FixReason::NotCompared => ("not-compared", "has a result that cannot be compared whole"),
        FixReason::LooksUnfixed => {
            ("looks-unfixed", "unchanged, though the oracle suspects a failure")
        }
        FixReason::LooksBroken => ("looks-broken", "changed, though the oracle expects a pass"),
        FixReason::Mended => ("mended", "labelled failing, and changed"),
        FixReason::Changed => ("changed", "changed, with no objection"),
        FixReason::LikeTheReference => ("like-reference", "changed to what the reference does"),
        FixReason::Approved => ("approved", "changed to what is labelled passing"),
    }
}

/// Those behind the ruling. For an accepted fix, those that deserve a look.
fn relevant(check: &FixCheck) -> Vec<&FixFinding> {
    let is_relevant = |finding: &&FixFinding| match check.ruling {
        FixVerdict::Accepted => finding.reason.needs_a_look(),
        ruling => finding.reason.ruling() == ruling,
    };
    check.findings.iter().filter(is_relevant).collect()
}

/// How many runs have each reason.
fn tally(check: &FixCheck) -> Vec<(usize, &'static str)> {
    let mut counts = BTreeMap::<FixReason, usize>::new();
    check.findings.iter().for_each(|finding| *counts.entry(finding.reason).or_default() += 1);
    let others = match check.basis {
        ExpectationBasis::Nothing => "without a label, and so not checked",
        _ => "unchanged, with no objection",
    };
    let kept = [
        (check.kept_labelled, "labelled passing, and unchanged"),
        (check.kept.len() - check.kept_labelled, others),
        (check.missed, "without a label, and not made again"),
        (check.outside_sample, "not in the store, and so not checked"),
    ];
    let counts = counts.into_iter().map(|(why, count)| (count, reason(why).1));
    counts.chain(kept).filter(|&(count, _)| count > 0).collect()
}

fn basis(check: &FixCheck) -> String {
    match check.basis {
        ExpectationBasis::Labels(labels) => {
            let labels = words::count(labels, "label");
            format!("It rests on {labels}, and on the rules learned from them.")
        }
        ExpectationBasis::Oracle => "It rests on the store's labels, and on the oracle.".to_owned(),
        ExpectationBasis::Nothing => {
            "It rests on the labels alone: the store has no failing run of the old \
                           program, and no oracle."
                .to_owned()
        }
    }
}

/// As in `91.80 → 82.62`, or for a row `tier: "box" → "pallet"`.
fn brief(finding: &FixFinding) -> String {
    let of_row = finding.row_change.as_ref().and_then(row_changes::brief);
    of_row.unwrap_or_else(|| change::brief(&finding.change))
}

/// The reason that a result gives in the place of a part that could not be kept.
fn obstacle(FixFinding { change, .. }: &FixFinding) -> Option<String> {
    change.after.iter().chain([&change.before]).find_map(|side| {
        let text = side.output().text();
        let (_, rest) = text.split_once(&format!("\"{UNCOMPARABLE}\":"))?;
        serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
    })
}

fn search_note(check: &FixCheck) -> Option<String> {
    let search = check.search.as_ref()?;
    Some(match &search.obstacle {
        Some(cause) => format!("No new inputs were tried, since {}.\n", escape::line(cause)),
        None => "New inputs near the store's were tried too.\n".into(),
    })
}

/// What an accepted fix has not shown, and what would.
fn caveats(check: &FixCheck, has_unverified: bool) -> String {
    let reference = check.earlier_reference.as_deref().unwrap_or("CMD {}");
    let option = format!("--reference {}", escape::shell_word(reference));
    let mut text = match (&check.reference, has_unverified) {
        (None, true) => {
            format!(
                "A changed result is not yet a right one: look at those above, or add {option}.\n"
            )
        }
        (Some(_), true) => {
            "The reference gave no verdict on those above, so look at them.\n".into()
        }
        (Some(reference), false) => {
            format!("The changed results agree with `{}`.\n", escape::line(reference))
        }
        (None, false) => String::new(),
    };
    if check.outside_sample > 0 {
        text +=
            "To see those that are not in the store, run `diff`; for rows, --reference does too.\n";
    }
    text
}

pub fn text(check: &FixCheck, tool: &str) -> String {
    let (relevant, tally) = (relevant(check), tally(check));
    let mut text = String::new();
    for (at, finding) in relevant.iter().enumerate().take(SHOWN_IN_FULL + SHOWN_IN_BRIEF) {
        let (name, change) = (escape::line(&finding.change.run), &finding.change);
        let chance = finding.p_fail.filter(|_| check.ruling == FixVerdict::Unsure);
        let chance = chance
            .map(|p_fail| format!(" (chance of failing {:.0}%)", 100.0 * p_fail))
            .unwrap_or_default();
        let why = reason(finding.reason).1;
        let is_cell_change = finding.row_change.as_ref().and_then(row_changes::brief).is_some();
        text += &match (at < SHOWN_IN_FULL, check.ruling) {
            (_, FixVerdict::Accepted) => format!("{name}: {}\n", brief(finding)),
            (true, _) if !is_cell_change => {
                format!("{name}: {why}{chance}\n{}\n", change::in_full(change))
            }
            _ => format!("{name}: {why}{chance}: {}\n", brief(finding)),
        };
    }
    let left_out = relevant.len().saturating_sub(SHOWN_IN_FULL + SHOWN_IN_BRIEF);
    text += &words::and_more("", left_out, "--json lists every run");
    let gap = if text.is_empty() || text.ends_with("\n\n") { "" } else { "\n" };
    let not_yet = if check.ruling == FixVerdict::Unsure { "not yet accepted: " } else { "" };
    text += &format!("{gap}The fix is {not_yet}{}.\n", word(check.ruling));
    let width = tally.iter().map(|&(count, _)| words::grouped(count).len()).max().unwrap_or(0);
    text.extend(
        tally.iter().map(|(count, what)| format!("  {:>width$}  {what}\n", words::grouped(*count))),
    );
    text += &noise::text(&check.noise);
    if let Some(folder) = &check.elsewhere {
        let folder = escape::path(folder);
        text += &format!("The program ran where it was recorded, in {folder}.\n");
    }
    text.extend(search_note(check));
    match (check.ruling, relevant.first()) {
        (FixVerdict::Unsure, Some(first))
            if matches!(first.reason, FixReason::NotMade | FixReason::Dropped) =>
        {
            format!(
                "{text}\nNext, if the change is meant to leave those out, record again, or see what \
             it did:\n  {tool} diff --base REV\n"
            )
        }
        (FixVerdict::Unsure, Some(first)) if first.reason == FixReason::NotCompared => {
            let cause = obstacle(first).map(|cause| format!(": {}", escape::line(&cause)));
            let (name, cause) = (escape::line(&first.change.run), cause.unwrap_or_default());
            format!("{text}\nNo label would help, since {name} cannot be compared{cause}.\n")
        }
        (FixVerdict::Unsure, Some(first)) => format!(
            "{text}\nNext, say whether the result from before the fix was right, and check \
             again:\n  {tool} label {} pass|fail\n",
            words::run_argument(&first.change.run)
        ),
        (FixVerdict::Accepted, first) => {
            format!("{text}{}\n{}", basis(check), caveats(check, first.is_some()))
        }
        _ => text,
    }
}

pub fn json(check: &FixCheck) -> api::CheckFixDocument {
    let row = |finding: &FixFinding| api::FixFindingRow {
        change: change::json(&finding.change),
        reason: reason(finding.reason).0,
        p_fail: finding.p_fail,
    };
    api::CheckFixDocument {
        verdict: word(check.ruling),
        runs: relevant(check).iter().map(|finding| finding.change.run.clone()).collect(),
        basis: basis(check),
        unchanged: check.kept.len(),
        outside_sample: check.outside_sample,
        noise: noise::json(&check.noise),
        searched: check.search.as_ref().is_some_and(|search| search.obstacle.is_none()),
        search_obstacle: check.search.as_ref().and_then(|search| search.obstacle.clone()),
        findings: check.findings.iter().map(row).collect(),
    }
}

impl GateDetails for FixCheck {
    fn messages(&self) -> HashMap<&str, CheckMessage> {
        let objections =
            self.findings.iter().filter(|finding| finding.reason.ruling() != FixVerdict::Accepted);
        let messages = objections.map(|FixFinding { reason: why, change, .. }| {
            let (line, details) = (reason(*why).1.to_owned(), change::in_full(change));
            (change.run.as_str(), CheckMessage { line, details })
        });
        messages.collect()
    }

    fn headline(&self) -> String {
        word(self.ruling).to_owned()
    }

    fn markdown(&self) -> String {
        let tally: String =
            tally(self).iter().map(|(count, what)| format!("- {count} {what}\n")).collect();
        let row = |finding: &FixFinding| {
            [code(&finding.change.run), reason(finding.reason).1.to_owned(), code(&brief(finding))]
        };
        let table = table(["Run", "Why", "Before → after"], relevant(self).into_iter().map(row));
        let diffs = change::markdown(
            relevant(self)
                .into_iter()
                .take(SHOWN_IN_FULL)
                .map(|finding| (String::new(), &finding.change)),
        );
        format!("\n{tally}\n{}\n{table}{diffs}{}", basis(self), noise::markdown(&self.noise))
    }
}
