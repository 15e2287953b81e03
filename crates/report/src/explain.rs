//! An oracle in words, with its source lines.

use runsayer_workflow::explain::{Condition, Explanation, Location, Rule};
use serde_json::{Value as Json, json};

use crate::{escape, words};

const MOST_RULES: usize = 3;
const MOST_CONDITIONS: usize = 4;

pub fn json(explanation: &Explanation) -> Json {
    let site = |site: &Location| json!({"file": site.path, "line": site.line, "function": site.function, "source": site.source});
    let condition = |condition: &Condition| {
        json!({
            "says": condition.sentence,
            "family": condition.family,
            "negated": condition.negated,
            "example": condition.example,
            "sites": condition.sites.iter().map(site).collect::<Json>(),
        })
    };
    let rule = |rule: &Rule| {
        let when: Json = rule.conditions.iter().map(condition).collect();
        json!({"when": when, "failing": rule.failing, "passing": rule.passing})
    };
    json!({
        "rules": explanation.rules.iter().map(rule).collect::<Json>(),
        "other_labels": explanation.other_labels,
    })
}

/// With `all`, no rule or condition is left out.
pub fn text(explanation: &Explanation, all: bool) -> String {
    let Explanation { rules, other_labels } = explanation;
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

fn rule_text(rule: &Rule, all: bool) -> String {
    let Rule { conditions, failing, passing } = rule;
    let labels = format!("{failing} failing and {passing} passing labels");
    let mut text = match passing {
        _ if conditions.is_empty() => format!("No fact tells the runs apart ({labels}).\n"),
        0 => format!("A run fails ({}) when\n", words::count(*failing as usize, "label")),
        _ => format!("A run may fail ({labels}) when\n"),
    };
    let most = if all { usize::MAX } else { MOST_CONDITIONS };
    for (index, condition) in conditions.iter().take(most).enumerate() {
        let and = if index == 0 { "" } else { "and " };
        let example = condition.example.as_ref().map(|it| format!(" (for example {it})"));
        let sentence = format!("{}{}", condition.sentence, example.unwrap_or_default());
        text += &format!("  {and}{}\n", escape::line(&sentence));
        for site in &condition.sites {
            text += &format!("      {}  {}\n", place(site), escape::clipped(&site.source, 120));
        }
    }
    if conditions.len() > most {
        let more = words::count(conditions.len() - most, "more condition");
        text += &format!("  … and {more}; --all shows every one\n");
    }
    text
}

/// As in `shop/pricing.py:12`.
pub(crate) fn place(site: &Location) -> String {
    format!("{}:{}", escape::line(&site.path), site.line)
}
