//! The rule with its evidence, and the learning curve.

use std::collections::HashMap;

use runsayer_analysis::evidence::{RuleEvidence, SourceExcerpt, ValuePlot};
use runsayer_analysis::labelling::LearningHistory;
use runsayer_oracle::{Condition, Explanation};
use runsayer_trace::Verdict;
use serde::Serialize;

use crate::{conditions, escape, explain};

const LONGEST_LINE: usize = 240;
const MOST_SOURCE_LINES: usize = 500;

/// A path, a line's number and its text.
pub(super) type PlaceView = (String, u32, String);

#[derive(Serialize)]
pub(super) struct ConditionView {
    says: String,
    example: Option<String>,
    sites: Vec<PlaceView>,
    /// In how many failing and passing runs of the sample.
    holds: Option<[usize; 2]>,
}

/// The rule, and what speaks for it in a sample of the runs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FindingsView {
    terms: Vec<Vec<ConditionView>>,
    /// For an oracle that has no terms.
    words: Option<String>,
    /// The number of runs that each covers, and its text.
    rivals: Vec<(u32, String)>,
    sample: [usize; 2],
    is_of_the_base: bool,
    plots: Vec<PlotView>,
    sources: Vec<SourceView>,
}

#[derive(Serialize)]
struct PlotView {
    title: String,
    place: Option<PlaceView>,
    threshold: Option<f64>,
    /// A run's number, whether it fails, and its value.
    points: Vec<(Option<usize>, bool, f64)>,
}

#[derive(Serialize)]
struct SourceView {
    path: String,
    /// Its number, its text, whether it is in the rule or a suspect, and the runs that reached it.
    lines: Vec<(u32, String, bool, bool, [usize; 2])>,
}

#[derive(Serialize)]
pub(super) struct LearningView {
    /// A label's number, its run's number, its verdict, and the `p_fail` that earlier labels gave.
    forecasts: Vec<(usize, Option<usize>, Verdict, f64)>,
    decided: Vec<(usize, f64)>,
}

fn clipped(text: &str) -> String {
    escape::clipped(&text.replace('\t', "    "), LONGEST_LINE)
}

pub(super) fn place(path: &str, number: u32, source: &str) -> PlaceView {
    (clipped(path), number, clipped(source))
}

pub(super) fn condition(condition: &Condition, holds: Option<[usize; 2]>) -> ConditionView {
    let mut sites: Vec<_> =
        condition.sites.iter().map(|site| place(&site.path, site.line, &site.source)).collect();
    sites.dedup();
    let says = escape::clipped(&condition.sentence, 2 * LONGEST_LINE);
    ConditionView { says, example: condition.example.as_deref().map(clipped), sites, holds }
}

/// `ids` has each run's number.
pub(super) fn view(
    explanation: Option<&Explanation>,
    evidence: &RuleEvidence,
    ids: &HashMap<&str, usize>,
) -> FindingsView {
    let term = |term: &Vec<_>| term.iter().map(|(part, holds)| condition(part, *holds)).collect();
    let plot = |plot: &ValuePlot| {
        let id = |run: &str| ids.get(run).copied();
        let points =
            plot.points.iter().map(|point| (id(&point.run), point.is_failing, point.value));
        let place = plot.place.as_ref().map(|(path, line)| place(path, *line, ""));
        let (title, threshold) = (clipped(&plot.title), plot.threshold);
        PlotView { title, place, threshold, points: points.collect() }
    };
    let source = |file: &SourceExcerpt| {
        let lines = file.lines.iter().enumerate();
        let lines = lines
            .filter(|(at, line)| *at < MOST_SOURCE_LINES || line.is_in_rule || line.is_suspect);
        let lines = lines.map(|(_, line)| {
            (line.number, clipped(&line.text), line.is_in_rule, line.is_suspect, line.reached)
        });
        SourceView { path: clipped(&file.path), lines: lines.collect() }
    };
    let rivals = match explanation {
        Some(Explanation::BestRule(rules)) if rules.pool.explained => &rules.rivals[..],
        _ => &[],
    };
    let rivals = rivals.iter().map(|rival| (rival.covered, conditions::rule_line(&rival.terms)));
    let without_terms = explanation.filter(|_| evidence.terms.is_empty());
    FindingsView {
        terms: evidence.terms.iter().map(term).collect(),
        words: without_terms.map(|explanation| explain::oracle::text(explanation, false)),
        rivals: rivals.collect(),
        sample: evidence.sample,
        is_of_the_base: evidence.is_of_the_base,
        plots: evidence.plots.iter().map(plot).collect(),
        sources: evidence.sources.iter().map(source).collect(),
    }
}

pub(super) fn learning(history: &LearningHistory, ids: &HashMap<&str, usize>) -> LearningView {
    let forecasts = history.forecasts.iter().map(|forecast| {
        let run = ids.get(forecast.run.as_str()).copied();
        (forecast.number, run, forecast.verdict, forecast.p_fail)
    });
    LearningView { forecasts: forecasts.collect(), decided: history.decided.clone() }
}
