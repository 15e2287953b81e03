//! An oracle in words, with its source lines.

use runsayer_api as api;
use runsayer_neural::NetworkDesign;
use runsayer_oracle::{
    BestRuleExplanation, CallsExplanation, DescribedRule, Explanation, HabitsExplanation,
    InfluentialCall, ListedRule, PoolCounts, RuleListExplanation, SuspectLine,
};

use crate::{conditions, escape, words};

const MOST_SUSPECTS: usize = 3;
const MOST_RULES: usize = 3;
const MOST_CONDITIONS: usize = 4;
const MOST_CALLS: usize = 5;

pub(super) fn json(explanation: &Explanation) -> api::OracleSummary {
    match explanation {
        Explanation::BestRule(explanation) => best_rule_json(explanation),
        Explanation::RuleList(explanation) => rule_list_json(explanation),
        &Explanation::Habits(HabitsExplanation { runs, habits, false_alarms, ref examples }) => {
            let examples = conditions::json(examples);
            api::OracleSummary::Novelty { runs, habits, false_alarms, examples }
        }
        Explanation::Calls(explanation) => calls_json(explanation),
    }
}

/// With `all`, nothing is left out for brevity.
pub(crate) fn text(explanation: &Explanation, all: bool) -> String {
    match explanation {
        Explanation::BestRule(explanation) => best_rule_text(explanation, all),
        Explanation::RuleList(explanation) => rule_list_text(explanation, all),
        Explanation::Habits(explanation) => habits_text(explanation),
        Explanation::Calls(explanation) => calls_text(explanation, all),
    }
}

fn best_rule_json(explanation: &BestRuleExplanation) -> api::OracleSummary {
    let BestRuleExplanation { pool, best, rivals, suspects } = explanation;
    let rule = |rule: &DescribedRule| api::CoveringRule {
        rule: conditions::rule_json(rule),
        covered: rule.covered,
    };
    let suspect = |SuspectLine { path: file, line, source, score }| api::SuspectRow {
        file,
        line,
        source,
        score,
    };
    api::OracleSummary::Rules {
        best: rule(best),
        runs: pool.runs,
        explained: pool.explained,
        rivals: rivals.iter().map(rule).collect(),
        suspects: suspects.iter().cloned().map(suspect).collect(),
    }
}

fn best_rule_text(explanation: &BestRuleExplanation, all: bool) -> String {
    let BestRuleExplanation { pool, best, rivals, suspects } = explanation;
    let PoolCounts { runs, failing, passing, explained, narrowed, .. } = *pool;
    if !explained && !narrowed || best.terms.is_empty() {
        return format!(
            "Nothing was learned: no rule explains the {failing} failing and {passing} passing \
             labels better than chance does.\n"
        );
    }
    let opening = match narrowed {
        true => "No rule tells just which runs fail, but every known failure is a run where",
        false => "A run fails when",
    };
    let mut text = format!(
        "{opening}\n{}That covers {} of {}: {} of the {failing} labelled as failing, and {} \
         of the {passing} labelled as passing.\n",
        conditions::rule_text(best),
        best.covered,
        words::count(runs as usize, "run"),
        best.failing,
        best.passing,
    );
    if !rivals.is_empty() {
        text += "\nThe labels cannot yet tell it from these, which cover other runs:\n";
        text.extend(rivals.iter().map(rival_text));
    }
    let shown = &suspects[..if all { suspects.len() } else { suspects.len().min(MOST_SUSPECTS) }];
    if !shown.is_empty() {
        text += "\nSuspicious lines:\n";
    }
    for SuspectLine { path, line, source, score } in shown {
        let (path, source) = (escape::line(path), escape::clipped(source, 120));
        text += &format!("  {score:.2}  {path}:{line}  {source}\n");
    }
    text
}

fn rival_text(rival: &DescribedRule) -> String {
    let runs = words::count(rival.covered as usize, "run");
    format!("  {runs}: {}\n", conditions::rule_line(&rival.terms))
}

fn rule_list_json(explanation: &RuleListExplanation) -> api::OracleSummary {
    let rules = explanation.rules.iter().map(|rule| api::CountedTerm {
        when: conditions::json(&rule.conditions),
        labels: conditions::counts(rule.failing, rule.passing),
    });
    api::OracleSummary::Tree { rules: rules.collect(), other_labels: explanation.other_labels }
}

/// With `all`, no rule or condition is left out.
fn rule_list_text(explanation: &RuleListExplanation, all: bool) -> String {
    let RuleListExplanation { rules, other_labels } = explanation;
    let (shown, rest) = rules.split_at(if all { rules.len() } else { rules.len().min(MOST_RULES) });
    let mut parts: Vec<_> = shown.iter().map(|rule| rule_text(rule, all)).collect();
    if !rest.is_empty() {
        let labels = rest.iter().map(|rule| rule.failing as usize).sum();
        let (more, labels) =
            (words::count(rest.len(), "more rule"), words::count(labels, "failing label"));
        parts.push(format!("… and {more}, for {labels}; --all shows every one.\n"));
    }
    if *other_labels > 0 {
        let labels = words::count(*other_labels as usize, "label");
        parts.push(format!("Any other run passes ({labels}).\n"));
    }
    parts.join("\n")
}

fn rule_text(rule: &ListedRule, all: bool) -> String {
    let ListedRule { conditions, failing, passing } = rule;
    let labels = format!("{failing} failing and {passing} passing labels");
    let mut text = match passing {
        _ if conditions.is_empty() => format!("No fact tells the runs apart ({labels}).\n"),
        0 => format!("A run fails ({}) when\n", words::count(*failing as usize, "label")),
        _ => format!("A run may fail ({labels}) when\n"),
    };
    let most = if all { usize::MAX } else { MOST_CONDITIONS };
    text += &conditions::text(&conditions[..most.min(conditions.len())], "for example");
    if conditions.len() > most {
        let more = words::count(conditions.len() - most, "more condition");
        text += &format!("  … and {more}; --all shows every one\n");
    }
    text
}

fn habits_text(explanation: &HabitsExplanation) -> String {
    let HabitsExplanation { runs, habits, false_alarms, examples } = explanation;
    let mut text = format!(
        "A run fails when it breaks more of {} than all but {} of passing runs do.\n",
        words::count(*habits, "habit"),
        words::percent(*false_alarms),
    );
    if !examples.is_empty() {
        text += &format!("For example, every time that it came up in the {runs} passing runs,\n");
        text += &conditions::text(examples, "for example");
    }
    text
}

fn calls_json(explanation: &CallsExplanation) -> api::OracleSummary {
    let CallsExplanation { failing, passing, settings, influential } = explanation;
    let call = |InfluentialCall { caller, callee, path, line, source, share }| {
        let caller = Some(caller).filter(|caller| !caller.is_empty());
        api::CallEdgeRow { caller, callee, file: path, line, source, share }
    };
    api::OracleSummary::Neural {
        labels: conditions::counts(*failing, *passing),
        settings: api::NetworkSummary {
            design: if settings.design == NetworkDesign::Paper { "paper" } else { "tuned" },
            value_size: settings.value_size,
            trace_size: settings.trace_size,
            layers: settings.layers.clone(),
            head: settings.head,
            tail: settings.tail,
            without: settings.without.iter().map(|part| part.name()).collect(),
            threshold: settings.threshold,
        },
        calls: influential.iter().cloned().map(call).collect(),
    }
}

fn calls_text(explanation: &CallsExplanation, all: bool) -> String {
    let CallsExplanation { failing, passing, influential, .. } = explanation;
    let mut text = format!(
        "A network reads each run's calls, as it learned from {failing} failing and {passing} \
         passing runs.\nIt has no rule. These calls did most to move the failing runs:\n"
    );
    for call in influential.iter().take(if all { usize::MAX } else { MOST_CALLS }) {
        let by = (!call.caller.is_empty()).then(|| format!(", called by `{}`", call.caller));
        let by = by.unwrap_or_default();
        let (what, share) = (escape::line(&format!("`{}`{by}", call.callee)), 100.0 * call.share);
        let (path, source) = (escape::line(&call.path), escape::clipped(&call.source, 120));
        text += &format!("  {share:3.0}%  {what}\n          {path}:{}  {source}\n", call.line);
    }
    text + "`runsayer explain RUN` shows one run's calls, with their values.\n"
}
