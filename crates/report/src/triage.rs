//! Groups of runs, in the order in which to look at them.

use runsayer_analysis::triage::{GroupFeature, Triage, TriageGroup};
use runsayer_api as api;
use runsayer_job::crash::Crash;
use runsayer_learn::DistinctiveToken;
use runsayer_store::Entry;
use runsayer_trace::Verdict;
use runsayer_workflow::triage::SimilarRun;

use crate::{conditions, escape, words};

const MOST_GROUPS: usize = 10;
const MOST_RELATED: usize = 4;

pub fn json(triage: &Triage) -> Vec<api::TriageRow> {
    let reasons: Vec<_> = triage.groups.iter().map(|group| feature_text(&group.apart)).collect();
    let row = |&(ref entry, index): &(Entry, usize)| {
        let TriageGroup { size, typical, related, .. } = &triage.groups[index];
        api::TriageRow {
            run: entry.name.clone(),
            label: entry.verdict().map(Into::into),
            cluster: index + 1,
            size: *size,
            small: triage.is_small(index),
            typical: typical.clone(),
            why: reasons[index].clone(),
            related: related.iter().map(|other| other + 1).collect(),
        }
    };
    triage.runs.iter().map(row).collect()
}

/// What the groups are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TriageGoal {
    FindFailures,
    /// Finding failures, by a method that flags the small groups.
    FlagSmallGroups,
    /// Telling the bugs of failing runs apart.
    SeparateBugs,
}

/// With `all`, every group is listed.
pub fn text(triage: &Triage, goal: TriageGoal, all: bool, tool: &str) -> String {
    let mut members = vec![Vec::new(); triage.groups.len()];
    let mut order = Vec::new();
    for (entry, group) in &triage.runs {
        order.extend(members[*group].is_empty().then_some(*group));
        members[*group].push(entry);
    }
    let (runs, groups) = (triage.runs.len(), order.len());
    let mut text = match goal {
        TriageGoal::SeparateBugs if runs == 0 => {
            return "No run is labelled or judged as failing.\n".to_owned();
        }
        _ if runs == 0 => return "The store has no run.\n".to_owned(),
        TriageGoal::SeparateBugs => {
            format!("{}, by likely cause:\n", words::count(runs, "failing run"))
        }
        _ => {
            let (runs, groups) = (words::count(runs, "run"), words::count(groups, "group"));
            format!("{runs} in {groups}, in the order to look at them:\n")
        }
    };
    let shown = if all { groups } else { groups.min(MOST_GROUPS) };
    text.extend(
        order[..shown].iter().map(|&group| group_text(triage, group, &members[group], goal)),
    );
    text += &words::and_more("\n", groups - shown, "--all lists every group");
    let is_labelled = triage.runs.iter().all(|(entry, _)| entry.label.current().is_some());
    let next = match goal {
        TriageGoal::SeparateBugs => {
            &format!("show {}", words::run_argument(&triage.runs[0].0.name))
        }
        _ if is_labelled => "status",
        _ => "review",
    };
    format!("{text}\nNext: {tool} {next}\n")
}

fn group_text(triage: &Triage, index: usize, members: &[&Entry], goal: TriageGoal) -> String {
    let group = &triage.groups[index];
    let small =
        if goal == TriageGoal::FlagSmallGroups && triage.is_small(index) { ", small" } else { "" };
    let mut notes = Vec::new();
    if goal != TriageGoal::SeparateBugs
        && members[0].name != group.typical
        && members[0].label.current().is_none()
    {
        notes.push(format!("first: {}", escape::line(&members[0].name)));
    }
    notes.push(format!("typical: {}", escape::line(&group.typical)));
    let count = |verdict| members.iter().filter(|entry| entry.verdict() == Some(verdict)).count();
    let labels = words::tally([(count(Verdict::Fail), "fail"), (count(Verdict::Pass), "pass")]);
    notes.extend((!labels.is_empty()).then(|| format!("labels: {labels}")));
    let related = group.related.iter().take(MOST_RELATED).map(|other| (other + 1).to_string());
    let related = related.collect::<Vec<_>>().join(", ");
    notes.extend((!related.is_empty()).then(|| format!("overlaps: {related}")));
    let (size, feature) = (words::count(group.size, "run"), feature_text(&group.apart));
    let title = format!("Group {}, {size}{small}: {}", index + 1, escape::line(&feature));
    format!("\n{title}\n  {}\n", notes.join("; "))
}

/// What sets a group apart.
pub(crate) fn feature_text(feature: &GroupFeature) -> String {
    match feature {
        GroupFeature::Crash(Crash { exit, place, complaint }) => {
            let place = place.as_ref().map(|(function, file)| format!(" in `{function}` ({file})"));
            // The runs of a group share only the start of it.
            let complaint = complaint.as_ref().map(|line| format!(", such as: {line}"));
            words::exit(*exit) + &place.unwrap_or_default() + &complaint.unwrap_or_default()
        }
        GroupFeature::Fact(condition) => conditions::condition_line(condition),
        GroupFeature::Token(DistinctiveToken { side, token, present }) => {
            let does = if *present { "has" } else { "lacks" };
            format!("more than elsewhere, the {side} {does} \"{}\"", escape::clipped(token, 60))
        }
        GroupFeature::Nothing => "no one fact sets these apart".to_owned(),
        GroupFeature::Unread => "damaged, or recorded with other options than the rest".to_owned(),
    }
}

pub fn like_json(neighbours: &[SimilarRun]) -> Vec<api::SimilarRunRow> {
    let row = |SimilarRun { entry, likeness }: &SimilarRun| api::SimilarRunRow {
        run: entry.name.clone(),
        likeness: *likeness,
        label: entry.verdict().map(Into::into),
    };
    neighbours.iter().map(row).collect()
}

pub fn like_text(neighbours: &[SimilarRun], name: &str) -> String {
    if neighbours.is_empty() {
        return "There is no other run.\n".to_owned();
    }
    let line = |SimilarRun { entry, likeness }: &SimilarRun| {
        let label = words::effective_label(&entry.label);
        format!("  {likeness:.2}  {}  {label}\n", escape::line(&entry.name))
    };
    let lines: String = neighbours.iter().map(line).collect();
    let name = escape::line(name);
    format!("Most like {name}, where 1 is the same in every fact that was compared:\n{lines}")
}
