//! The results of the commands as text for a terminal.

use std::collections::BTreeMap;

use runsayer_api::{
    FunctionGraphRow, LearnerComparison, RelationAuc, RelationPredictionRow, RelationScore,
    RelationsTrainDocument,
};
use runsayer_report::escape;
use runsayer_report::words::{count, percent};

use crate::check::{CheckedRelation, ExpectedBy, RelationsCheck, RelationsReport};
use crate::predict::RelationsGraph;
use crate::search::catalogue::KnownRelation;
use crate::search::finding::CallOutcome;
use crate::search::function::{DataKind, SubjectFunction};
use crate::search::value::{PlainValue, listed};
use crate::train::RelationsTrain;

const WIDEST_NAME: usize = 100;
const WIDEST_VALUES: usize = 300;
const LEGEND_WIDTH: usize = 100;
/// Of the functions that were skipped, and of the reasons, unless all are asked for.
const MOST_NAMES: usize = 3;
const MOST_REASONS: usize = 8;

/// The result of `relations check`.
pub fn check(command: &RelationsCheck, report: &RelationsReport) -> String {
    let RelationsReport { rows, functions, .. } = report;
    let mut text = [DataKind::Sequence, DataKind::Matrix].map(|kind| marks(report, kind)).concat();
    if !text.is_empty() {
        text += "  ✓ holds   · does not   ✗ does not, but was expected to\n\n";
    }
    let custom = rows.iter().filter(|row| row.is_custom && row.finding.holds()).map(|row| {
        format!("  ✓ {}: {}\n", title(&functions[row.function]), escape::line(&row.relation))
    });
    text += &paragraph(custom.collect());
    text += &paragraph(skipped(command, report));
    let mut shown: Vec<_> = rows.iter().filter(|row| command.all || row.is_likely_bug()).collect();
    shown.sort_by_key(|row| row.is_likely_bug());
    text.extend(shown.iter().map(|row| paragraph(violation(row, functions))));

    let number = |test: fn(&CheckedRelation) -> bool| rows.iter().filter(|row| test(row)).count();
    let (holding, relations) = (number(|row| row.finding.holds()), count(rows.len(), "relation"));
    let checked = count(rows.chunk_by(|a, b| a.function == b.function).count(), "function");
    text += &format!("{holding} of {relations} hold, in {checked}. ");
    text += &match number(CheckedRelation::breaks_a_declaration) {
        0 => "No declared relation is violated.\n".into(),
        bugs => format!("Violated, though declared: {bugs}.\n"),
    };
    if let guesses @ 1.. = number(|row| row.is_likely_bug() && !row.breaks_a_declaration()) {
        text += &format!(
            "The model expected {guesses} more to hold. If it is right, declare them with \
             --relations.\n"
        );
    }
    if let Some(path) = &command.emit {
        let tests = count(number(CheckedRelation::deserves_test), "test");
        text += &format!("Wrote {tests} to {}.\n", escape::line(&path.to_string_lossy()));
    }
    text
}

fn paragraph(text: String) -> String {
    if text.is_empty() { text } else { text + "\n" }
}

fn title(function: &SubjectFunction) -> String {
    escape::clipped(&function.title(), WIDEST_NAME)
}

/// Which of the known relations hold for each function that takes this kind of data.
fn marks(report: &RelationsReport, kind: DataKind) -> String {
    let relations: Vec<_> = KnownRelation::of_kind(kind).map(|known| known.name).collect();
    let lines = report.rows.chunk_by(|a, b| a.function == b.function).filter_map(|rows| {
        let mark = |name| match rows.iter().find(|row| !row.is_custom && row.relation == name) {
            None => "",
            Some(row) if row.is_likely_bug() => "✗",
            Some(row) if row.finding.holds() => "✓",
            Some(_) => "·",
        };
        let marks: Vec<_> = relations.iter().map(|&name| mark(name).to_owned()).collect();
        let name = report.functions[rows[0].function].title();
        marks.iter().any(|mark| !mark.is_empty()).then_some((name, marks))
    });
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() { String::new() } else { grid(&relations, lines) }
}

/// A line for each function, with a column for each relation. Names come last, since they are long.
fn grid(relations: &[&str], lines: impl IntoIterator<Item = (String, Vec<String>)>) -> String {
    let heading =
        |name| KnownRelation::named(name).map_or(escape::line(name), |own| own.alias.into());
    let headings: Vec<_> = relations.iter().copied().map(heading).collect();
    let line = |cells: &[String], name: &str| {
        let cell =
            |(cell, heading): (_, &String)| format!("{cell:^0$} ", heading.chars().count().max(4));
        let cells: String = cells.iter().zip(&headings).map(cell).collect();
        format!("  {cells} {}\n", escape::clipped(name, WIDEST_NAME))
    };
    let mut text = line(&headings, "").trim_end().to_owned() + "\n";
    text.extend(lines.into_iter().map(|(name, cells)| line(&cells, &name)));
    let mut legend = String::new();
    for known in relations.iter().copied().filter_map(KnownRelation::named) {
        if legend.len() + known.name.len() > LEGEND_WIDTH {
            text += &(std::mem::take(&mut legend) + "\n");
        }
        legend += &format!("  {}: {}", known.alias, known.name);
    }
    format!("{text}{legend}\n\n")
}

fn violation(row: &CheckedRelation, functions: &[SubjectFunction]) -> String {
    let Some(trial) = row.finding.counterexample() else { return String::new() };
    let (function, relation) = (&functions[row.function], escape::line(&row.relation));
    let place = function.place.as_ref().map(|place| format!(" at {}", escape::line(place)));
    let expected = match (row.expected, row.probability) {
        (Some(ExpectedBy::File), _) => ", which your file expects".into(),
        (Some(ExpectedBy::Model), Some(p)) => format!(", which the model expects (p = {p:.2})"),
        _ => String::new(),
    };
    let heading = title(function) + &place.unwrap_or_default();
    let mut lines = vec![format!("{heading} violates {relation}{expected}")];
    if row.statement != row.relation {
        lines.push(format!("should: {}", escape::line(&row.statement)));
    }
    let shown = |text: String| escape::clipped(&text, WIDEST_VALUES);
    for call in &trial.calls {
        let name = functions[call.variant.function].name.rsplit('.').next().unwrap_or_default();
        let outcome = shown(match &call.outcome {
            CallOutcome::Returned(value) => format!("= {value}"),
            CallOutcome::Raised(why) | CallOutcome::Unreadable(why) => format!("failed: {why}"),
        });
        lines.push(format!("{} {outcome}", shown(format!("{name}({})", listed(&call.arguments)))));
    }
    let is_result = |side: &&PlainValue| {
        trial.calls.iter().any(|call| call.outcome == CallOutcome::Returned((*side).clone()))
    };
    if let Some(sides) = trial.compared().filter(|sides| !sides.iter().all(is_result)) {
        let [left, right] = sides.map(|side| shown(side.to_string()));
        lines.push(format!("so not {left} {} {right}", trial.comparison.symbol()));
    }
    lines.join("\n    ") + "\n"
}

/// The functions that `relations check` skipped, grouped by reason, the commonest first.
pub fn skipped(command: &RelationsCheck, report: &RelationsReport) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (at, why) in &report.skipped {
        groups.entry(why).or_default().push(title(&report.functions[*at]));
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, titles)| std::cmp::Reverse(titles.len()));
    let (reasons, names, rest) = match report.skipped.len() {
        0 => return String::new(),
        total if command.all || total <= MOST_NAMES * MOST_REASONS => (total, total, ""),
        _ => (MOST_REASONS, MOST_NAMES, " (--all lists each)"),
    };
    let mut text = format!("Skipped {}{rest}:\n", count(report.skipped.len(), "function"));
    for (why, titles) in groups.iter().take(reasons) {
        text += &format!("  {}\n", escape::line(why));
        text.extend(titles.iter().take(names).map(|title| format!("      {title}\n")));
        if titles.len() > names {
            text += &format!("      and {} more\n", titles.len() - names);
        }
    }
    text
}

/// The result of `relations predict`.
pub fn predictions(rows: &[RelationPredictionRow]) -> String {
    if rows.is_empty() {
        return "No function seems to take a sequence or a matrix; --input says that they do.\n"
            .into();
    }
    let line = |row: &RelationPredictionRow| {
        let cells = row.relations.0.values().map(|p| format!("{p:.2}"));
        (format!("{}{}", row.function, row.signature), cells.collect())
    };
    let grids = rows.chunk_by(|a, b| a.input == b.input).map(|rows| {
        grid(&Vec::from_iter(rows[0].relations.0.keys().map(String::as_str)), rows.iter().map(line))
    });
    String::from_iter(grids)
        + "How likely each relation is to hold, going by the code alone. `runsayer relations check` runs them.\n"
}

/// The result of `relations graph`.
pub fn graphs(command: &RelationsGraph, rows: &[FunctionGraphRow]) -> String {
    match command.out.as_ref().map(|folder| escape::line(&folder.to_string_lossy())) {
        Some(folder) => format!("Wrote {} to {folder}.\n", count(rows.len(), "graph")),
        None => rows.iter().map(|row| escape::block(&row.dot)).collect(),
    }
}

fn table_row<T: ToString>(relation: &str, cells: impl IntoIterator<Item = T>) -> String {
    let cells: String = cells.into_iter().map(|cell| format!("{:>10}", cell.to_string())).collect();
    format!("{:<25}{cells}\n", escape::clipped(relation, 24))
}

/// The result of `relations train`.
pub fn trained(command: &RelationsTrain, trained: &RelationsTrainDocument) -> String {
    let mut text = table_row("relation", ["holds", "does not"]);
    for counts in &trained.relations {
        text += &table_row(&counts.relation, [counts.positives, counts.negatives]);
    }
    format!(
        "{text}\nLearned from {}, {} of them unlabelled. Use it with --model {}\n",
        count(trained.functions, "function"),
        trained.unlabelled,
        escape::shell_word(&command.out.to_string_lossy()),
    )
}

/// The result of `relations eval`.
pub fn scores(scores: &[RelationScore]) -> String {
    let figures = |auc: &RelationAuc| [auc.model, auc.size, auc.labels];
    let row = |name: &str, counts: [String; 2], figures: Option<[f64; 3]>| {
        let figures = figures.map(|all| all.map(|figure| format!("{figure:.2}")).into());
        table_row(name, counts.into_iter().chain(figures.unwrap_or(vec!["too few".into()])))
    };
    let mut text = table_row("relation", ["holds", "does not", "AUC", "by size", "by labels"]);
    for score in scores {
        let counts = [score.positives, score.negatives].map(|count| count.to_string());
        text += &row(&score.relation, counts, score.auc.as_ref().map(figures));
        for (group, auc) in &score.groups {
            text += &row(&format!("  {group}"), Default::default(), Some(figures(auc)));
        }
    }
    let all: Vec<_> = scores.iter().filter_map(|score| score.auc.as_ref().map(figures)).collect();
    let mean = |at: usize| all.iter().map(|figures| figures[at]).sum::<f64>() / all.len() as f64;
    text += &row("mean", Default::default(), (!all.is_empty()).then(|| [0, 1, 2].map(mean)));
    text + "\nAUC on functions that were not learned from; 0.5 is a guess. The baselines know only a graph's \
        size, or only how often each label is in it.\n"
}

/// The result of `relations eval --shares`.
pub fn comparisons(comparisons: &[LearnerComparison]) -> String {
    let mut text = table_row("relation", ["labelled", "SVM", "S3VM", "p"]);
    for LearnerComparison { relation, share, svm, s3vm, p } in comparisons {
        let cells = [percent(*share), format!("{svm:.2}"), format!("{s3vm:.2}"), format!("{p:.3}")];
        text += &table_row(relation, cells);
    }
    text + "\nAUC on functions that were not learned from; p is of a one-tailed paired t-test that S3VM is better.\n"
}
