//! Conditions, and rules made of them, in words and as JSON.

use runsayer_api as api;
use runsayer_learn::SiteLocation;
use runsayer_oracle::{Condition, DescribedRule};

use crate::escape;

pub(crate) fn json(conditions: &[Condition]) -> Vec<api::ConditionRow> {
    let site = |site: &SiteLocation| api::SiteRow {
        file: site.path.clone(),
        line: site.line,
        function: site.function.clone(),
        source: site.source.clone(),
    };
    let row = |condition: &Condition| api::ConditionRow {
        says: condition.sentence.clone(),
        family: condition.family.clone(),
        negated: condition.negated,
        example: condition.example.clone(),
        sites: condition.sites.iter().map(site).collect(),
    };
    conditions.iter().map(row).collect()
}

pub(crate) fn rule_json(rule: &DescribedRule) -> api::CountedRule {
    let rules = rule.terms.iter().map(|term| api::RuleTerm { when: json(term) }).collect();
    api::CountedRule { rules, labels: counts(rule.failing, rule.passing) }
}

pub(crate) fn counts(failing: u32, passing: u32) -> api::FailingAndPassing {
    api::FailingAndPassing { failing: failing as usize, passing: passing as usize }
}

/// The terms of a rule, joined by "or when".
pub(crate) fn rule_text(rule: &DescribedRule) -> String {
    Vec::from_iter(rule.terms.iter().map(|term| text(term, "for example"))).join("or when\n")
}

/// A line for each, joined by "and", with its source lines. `instance` introduces an example.
pub(crate) fn text(conditions: &[Condition], instance: &str) -> String {
    let mut text = String::new();
    for (index, condition) in conditions.iter().enumerate() {
        let and = if index == 0 { "" } else { "and " };
        let example = condition.example.as_ref().map(|example| format!(" ({instance} {example})"));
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
