//! An oracle's best rule, its rivals, and the lines to suspect.

use runsayer_oracle::{BestRuleExplanation, DescribedRule, PoolCounts, SuspectLine};
use serde_json::{Value as Json, json};

use super::{conditions_json, conditions_text, rule_line};
use crate::{escape, words};

const MOST_SUSPECTS: usize = 3;

/// `rules` has the terms of the best rule, as a tree's has its ways to fail.
pub(super) fn json(explanation: &BestRuleExplanation) -> Json {
    let BestRuleExplanation { pool, best, rivals, suspects } = explanation;
    let reading = |reading: &DescribedRule| {
        let terms = reading.terms.iter().map(|term| json!({"when": conditions_json(term)}));
        let DescribedRule { failing, passing, covered, .. } = reading;
        json!({"rules": terms.collect::<Json>(), "failing": failing, "passing": passing, "covered": covered})
    };
    let suspect = |it: &SuspectLine| json!({"file": it.path, "line": it.line, "source": it.source, "score": it.score});
    let mut document = reading(best);
    document["runs"] = pool.runs.into();
    document["explained"] = pool.explained.into();
    document["rivals"] = rivals.iter().map(reading).collect();
    document["suspects"] = suspects.iter().map(suspect).collect();
    document
}

pub(super) fn text(explanation: &BestRuleExplanation, all: bool) -> String {
    let BestRuleExplanation { pool, best, rivals, suspects } = explanation;
    let PoolCounts { runs, failing, passing, explained } = *pool;
    if !explained || best.terms.is_empty() {
        return format!(
            "Nothing was learned: no rule explains the {failing} failing and {passing} passing \
             labels better than chance does.\n"
        );
    }
    let terms: Vec<_> = best.terms.iter().map(|it| conditions_text(it, "for example")).collect();
    let mut text = format!(
        "A run fails when\n{}That covers {} of {}: {} of the {failing} labelled as failing, and {} \
         of the {passing} labelled as passing.\n",
        terms.join("or when\n"),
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
    format!("  {}: {}\n", words::count(rival.covered as usize, "run"), rule_line(&rival.terms))
}
