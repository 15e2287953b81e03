//! An oracle in words, with its source lines.

pub mod mixed;
mod neural;
mod novelty;
mod rules;
pub mod run;
mod tree;

use runsayer_learn::SiteLocation;
use runsayer_oracle::{Condition, Explanation};
use serde_json::{Value as Json, json};

use crate::escape;

pub fn json(explanation: &Explanation) -> Json {
    match explanation {
        Explanation::BestRule(explanation) => rules::json(explanation),
        Explanation::RuleList(explanation) => tree::json(explanation),
        Explanation::Habits(explanation) => novelty::json(explanation),
        Explanation::Calls(explanation) => neural::json(explanation),
    }
}

/// With `all`, nothing is left out for brevity.
pub fn text(explanation: &Explanation, all: bool) -> String {
    match explanation {
        Explanation::BestRule(explanation) => rules::text(explanation, all),
        Explanation::RuleList(explanation) => tree::text(explanation, all),
        Explanation::Habits(explanation) => novelty::text(explanation),
        Explanation::Calls(explanation) => neural::text(explanation, all),
    }
}

pub(crate) fn conditions_json(conditions: &[Condition]) -> Json {
    let site = |site: &SiteLocation| json!({"file": site.path, "line": site.line, "function": site.function, "source": site.source});
    let condition = |condition: &Condition| {
        json!({
            "says": condition.sentence,
            "family": condition.family,
            "negated": condition.negated,
            "example": condition.example,
            "sites": condition.sites.iter().map(site).collect::<Json>(),
        })
    };
    conditions.iter().map(condition).collect()
}

/// A line for each, joined by "and", with its source lines. `instance` introduces an example.
fn conditions_text(conditions: &[Condition], instance: &str) -> String {
    let mut text = String::new();
    for (index, condition) in conditions.iter().enumerate() {
        let and = if index == 0 { "" } else { "and " };
        let example = condition.example.as_ref().map(|it| format!(" ({instance} {it})"));
        let sentence = format!("{}{}", condition.sentence, example.unwrap_or_default());
        text += &format!("  {and}{}\n", escape::line(&sentence));
        let mut sites: Vec<_> = condition.sites.iter().collect();
        sites.dedup_by_key(|site| (&site.path, site.line));
        for site in sites {
            text += &format!("      {}  {}\n", place(site), escape::clipped(&site.source, 120));
        }
    }
    text
}

/// Terms of conditions on one line, each with its place.
pub(crate) fn rule_line(terms: &[Vec<Condition>]) -> String {
    let term = |term: &Vec<_>| term.iter().map(condition_line).collect::<Vec<_>>().join(" and ");
    terms.iter().map(term).collect::<Vec<_>>().join("; or ")
}

pub(crate) fn condition_line(condition: &Condition) -> String {
    let place = condition.sites.last().map(|site| format!(" ({})", place(site)));
    escape::line(&condition.sentence) + &place.unwrap_or_default()
}

/// As in `shop/pricing.py:12`.
pub(crate) fn place(site: &SiteLocation) -> String {
    format!("{}:{}", escape::line(&site.path), site.line)
}
