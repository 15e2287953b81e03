//! The ways in which a tree calls a run failing.

use runsayer_oracle::{ListedRule, RuleListExplanation};
use serde_json::{Value as Json, json};

use super::{conditions_json, conditions_text};
use crate::words;

const MOST_RULES: usize = 3;
const MOST_CONDITIONS: usize = 4;

pub(super) fn json(explanation: &RuleListExplanation) -> Json {
    let rule = |rule: &ListedRule| {
        let when = conditions_json(&rule.conditions);
        json!({"when": when, "failing": rule.failing, "passing": rule.passing})
    };
    json!({
        "rules": explanation.rules.iter().map(rule).collect::<Json>(),
        "other_labels": explanation.other_labels,
    })
}

/// With `all`, no rule or condition is left out.
pub(super) fn text(explanation: &RuleListExplanation, all: bool) -> String {
    let RuleListExplanation { rules, other_labels } = explanation;
    let (shown, rest) = rules.split_at(if all { rules.len() } else { rules.len().min(MOST_RULES) });
    let mut parts: Vec<_> = shown.iter().map(|rule| rule_text(rule, all)).collect();
    if !rest.is_empty() {
        let labels = rest.iter().map(|rule| rule.failing as usize).sum();
        parts.push(format!(
            "… and {}, for {}; --all shows every one.\n",
            words::count(rest.len(), "more rule"),
            words::count(labels, "failing label"),
        ));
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
    text += &conditions_text(&conditions[..most.min(conditions.len())], "for example");
    if conditions.len() > most {
        let more = words::count(conditions.len() - most, "more condition");
        text += &format!("  … and {more}; --all shows every one\n");
    }
    text
}
