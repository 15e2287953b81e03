//! The rule with its evidence, and the curves.

use std::collections::HashMap;

use runsayer_analysis::evidence::{RuleEvidence, SourceExcerpt, ValuePlot};
use runsayer_analysis::labelling::LearningHistory;
use runsayer_oracle::{Condition, Explanation};
use serde_json::{Value as Json, json};

use crate::{escape, explain};

const LONGEST_LINE: usize = 240;
const MOST_SOURCE_LINES: usize = 500;

fn line(text: &str) -> String {
    escape::clipped(&text.replace('\t', "    "), LONGEST_LINE)
}

pub(super) fn place(path: &str, number: u32, source: &str) -> Json {
    json!([line(path), number, line(source)])
}

pub(super) fn condition(condition: &Condition, holds: Option<[usize; 2]>) -> Json {
    let mut sites: Vec<_> =
        condition.sites.iter().map(|it| place(&it.path, it.line, &it.source)).collect();
    sites.dedup();
    json!({"says": escape::clipped(&condition.sentence, 2 * LONGEST_LINE), "example": condition.example.as_deref().map(line), "sites": sites, "holds": holds})
}

/// `ids` has each run's number.
pub(super) fn json(
    explanation: Option<&Explanation>,
    evidence: &RuleEvidence,
    ids: &HashMap<&str, usize>,
) -> Json {
    let term = |term: &Vec<(Condition, _)>| {
        term.iter().map(|(it, holds)| condition(it, *holds)).collect::<Json>()
    };
    let plot = |plot: &ValuePlot| {
        let points =
            plot.points.iter().map(|it| json!([ids.get(it.run.as_str()), it.is_failing, it.value]));
        json!({"title": line(&plot.title), "place": plot.place.as_ref().map(|it| place(&it.0, it.1, "")), "threshold": plot.threshold, "points": points.collect::<Json>()})
    };
    let source = |file: &SourceExcerpt| {
        let lines = file
            .lines
            .iter()
            .enumerate()
            .filter(|(at, it)| *at < MOST_SOURCE_LINES || it.is_in_rule || it.is_suspect);
        let lines = lines.map(|(_, it)| {
            json!([it.number, line(&it.text), it.is_in_rule, it.is_suspect, it.reached])
        });
        json!({"path": line(&file.path), "lines": lines.collect::<Json>()})
    };
    let rivals = match explanation {
        Some(Explanation::BestRule(it)) if it.pool.explained => &it.rivals[..],
        _ => &[],
    };
    json!({
        "terms": evidence.terms.iter().map(term).collect::<Json>(),
        "words": explanation.filter(|_| evidence.terms.is_empty()).map(|it| explain::text(it, false)),
        "rivals": rivals.iter().map(|it| json!([it.covered, explain::rule_line(&it.terms)])).collect::<Json>(),
        "sample": evidence.sample,
        "isOfTheBase": evidence.is_of_the_base,
        "plots": evidence.plots.iter().map(plot).collect::<Json>(),
        "sources": evidence.sources.iter().map(source).collect::<Json>(),
    })
}

pub(super) fn learning(history: &LearningHistory, ids: &HashMap<&str, usize>) -> Json {
    let forecasts = history
        .forecasts
        .iter()
        .map(|it| json!([it.number, ids.get(it.run.as_str()), it.verdict, it.p_fail]));
    json!({
        "forecasts": forecasts.collect::<Json>(),
        "decided": history.decided,
    })
}
