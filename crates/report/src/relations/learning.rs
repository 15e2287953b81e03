//! The results of `relations train` and `relations eval`.

use std::path::Path;

use runsayer_workflow::relations::{Auc, Comparison, Score, Trained};
use serde_json::{Value as Json, json};

use crate::escape;
use crate::words::{count, percent};

fn line(relation: &str, cells: &[String]) -> String {
    let cells: String = cells.iter().map(|cell| format!("{cell:>10}")).collect();
    format!("{:<25}{cells}\n", escape::clipped(relation, 24))
}

fn header(names: &[&str]) -> String {
    line("relation", &names.iter().map(|it| it.to_string()).collect::<Vec<_>>())
}

pub fn trained_json(trained: &Trained) -> Json {
    let relation = |(name, [yes, no]): &(_, [_; 2])| json!({"relation": name, "positives": yes, "negatives": no});
    let relations: Json = trained.relations.iter().map(relation).collect();
    json!({"functions": trained.functions, "unlabelled": trained.unlabelled, "relations": relations})
}

pub fn trained_text(trained: &Trained, out: &Path) -> String {
    let lines =
        trained.relations.iter().map(|(name, counts)| line(name, &counts.map(|it| it.to_string())));
    format!(
        "{}{}\nLearned from {}, {} of them unlabelled. Use it with --model {}\n",
        header(&["holds", "does not"]),
        lines.collect::<String>(),
        count(trained.functions, "function"),
        trained.unlabelled,
        escape::shell_word(&out.to_string_lossy()),
    )
}

pub fn scores_text(scores: &[Score]) -> String {
    let figures = |it: &Auc| [it.model, it.size, it.labels];
    let cells = |counts: [String; 2], figures: Option<[f64; 3]>| {
        let figures =
            figures.map_or(vec!["too few".into()], |all| all.map(|it| format!("{it:.2}")).into());
        [&counts[..], &figures].concat()
    };
    let mut text = header(&["holds", "does not", "AUC", "by size", "by labels"]);
    for score in scores {
        let counts = [score.positives, score.negatives].map(|it| it.to_string());
        text += &line(&score.relation, &cells(counts, score.auc.as_ref().map(figures)));
        for (group, auc) in &score.groups {
            text += &line(&format!("  {group}"), &cells(Default::default(), Some(figures(auc))));
        }
    }
    let all: Vec<_> = scores.iter().filter_map(|it| it.auc.as_ref().map(figures)).collect();
    let mean = |at: usize| all.iter().map(|it| it[at]).sum::<f64>() / all.len() as f64;
    text +=
        &line("mean", &cells(Default::default(), (!all.is_empty()).then(|| [0, 1, 2].map(mean))));
    text + "\nAUC on functions that were not learned from; 0.5 is a guess. The baselines know only a graph's \
        size, or only how often each label is in it.\n"
}

pub fn comparisons_text(comparisons: &[Comparison]) -> String {
    let lines = comparisons.iter().map(|it| {
        let [svm, s3vm] = [it.svm, it.s3vm].map(|it| format!("{it:.2}"));
        line(&it.relation, &[percent(it.share), svm, s3vm, format!("{:.3}", it.p)])
    });
    header(&["labelled", "SVM", "S3VM", "p"])
        + &lines.collect::<String>()
        + "\nAUC on functions that were not learned from; p is of a one-tailed paired t-test that S3VM is better.\n"
}
