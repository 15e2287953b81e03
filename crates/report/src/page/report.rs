//! The page that `report` writes, of a store or of a diff.

use std::collections::HashMap;
use std::path::Path;

use runsayer_analysis::curves::LearningCurves;
use runsayer_api::{self as api, OrderedMap};
use runsayer_store::{Entry, Mark, Store};
use runsayer_trace::Verdict;
use runsayer_workflow::report::{DiffReport, StoreReport};
use serde::Serialize;

use super::confidence::{self, ConclusionView, ConfidenceView};
use super::findings::{self, FindingsView, LearningView, PlaceView};
use super::html;
use super::list::{self, ListView, ListedRun};
use super::run::{ComparisonView, RunPanel, RunViewOptions, comparison};
use crate::diff::{self, DiffSection};
use crate::{escape, explain, judge, words};

/// With the list and the findings, whose sizes are bounded too, a page stays below 20 MB.
const MOST_DETAIL_BYTES: usize = 8_000_000;

/// A report that is ready to write.
pub struct HtmlReport {
    pub html: String,
    runs: usize,
    /// How many runs it lists, and how many it has in full.
    listed: usize,
    detailed: usize,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "store")]
struct StoreOverview<'v> {
    title: String,
    learner: Option<&'static str>,
    conclusion: Option<ConclusionView>,
    warnings: Vec<[String; 2]>,
    sureness: Option<ConfidenceView>,
    tally: TallyView,
    labels: [usize; 2],
    groups: Vec<String>,
    findings: FindingsView,
    learning: LearningView,
    curves: Option<&'v LearningCurves>,
    mixed: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "diff")]
struct DiffOverview {
    title: String,
    conclusion: ConclusionView,
    warnings: Vec<[String; 2]>,
    base: Option<String>,
    tally: TallyView,
    parts: Vec<SectionView>,
    notes: Vec<String>,
    groups: Vec<String>,
    findings: FindingsView,
}

#[derive(Serialize)]
struct TallyView {
    fail: usize,
    unsure: usize,
    pass: usize,
}

#[derive(Serialize)]
struct SectionView {
    title: String,
    runs: usize,
    sites: Vec<PlaceView>,
    remarks: Vec<String>,
}

/// An overview, the list of runs, and as many runs in full as fit, by their numbers.
#[derive(Serialize)]
struct ReportData<O> {
    #[serde(flatten)]
    overview: O,
    #[serde(flatten)]
    list: ListView,
    total: usize,
    details: OrderedMap<RunPanel>,
    comparisons: OrderedMap<ComparisonView>,
    #[serde(skip)]
    detail_bytes: usize,
}

impl<O: Serialize> ReportData<O> {
    fn new<'r>(overview: O, rows: impl ExactSizeIterator<Item = ListedRun<'r>>) -> Self {
        let (details, comparisons) = (OrderedMap([].into()), OrderedMap([].into()));
        let (total, list) = (rows.len(), list::view(rows));
        Self { overview, list, total, details, comparisons, detail_bytes: 0 }
    }

    /// The last run may go past the limit, by no more than one pair can hold.
    fn is_full(&self) -> bool {
        self.detail_bytes >= MOST_DETAIL_BYTES
    }

    fn add(&mut self, run: usize, view: RunPanel) {
        self.details.0.entry(run.to_string()).or_insert_with(|| {
            self.detail_bytes += html::size(&view);
            view
        });
    }

    fn add_comparison(&mut self, run: usize, comparison: ComparisonView) {
        self.detail_bytes += html::size(&comparison);
        self.comparisons.0.insert(run.to_string(), comparison);
    }

    fn finish(self) -> HtmlReport {
        let (listed, detailed) = (self.list.runs.len(), self.details.0.len());
        HtmlReport { html: html::document(&self, false), runs: self.total, listed, detailed }
    }
}

/// `title` names the project.
pub fn of_store(report: &StoreReport, store: &Store, title: &str) -> HtmlReport {
    let StoreReport { catalog, oracle, judged, evidence, history, curves, mixed, .. } = report;
    let (ids, order) = (list::ids(catalog), report.by_interest());
    let (oracle, explanation) =
        oracle.as_ref().map(|(oracle, explanation)| (oracle, explanation)).unzip();
    let (passing, fail) = (report.with(Verdict::Pass), report.with(Verdict::Fail).len());
    let labels = [Verdict::Fail, Verdict::Pass].map(|verdict| {
        catalog.triage.runs.iter().filter(|(entry, _)| entry.verdict() == Some(verdict)).count()
    });
    let known = report.confidence.as_ref();
    let weakness = known.and_then(|known| known.weakness.as_ref());
    let overview = StoreOverview {
        title: escape::line(title),
        learner: oracle.map(|oracle| oracle.learner()),
        conclusion: report.gate.as_ref().map(|gate| confidence::conclusion("judge", gate)),
        warnings: confidence::warnings(weakness, &report.warnings),
        sureness: known
            .map(|known| confidence::of_oracle(known, report.audit.as_ref(), order.len())),
        tally: TallyView { fail, unsure: order.len() - fail - passing.len(), pass: passing.len() },
        labels,
        groups: list::groups(catalog),
        findings: findings::view(explanation, evidence, &ids),
        learning: findings::learning(history, &ids),
        curves: curves.as_ref(),
        mixed: (!mixed.is_empty()).then(|| explain::mixed::text(mixed, 0)),
    };
    let row = |&id: &usize| {
        let (Entry { name, label, .. }, group) = &catalog.triage.runs[id];
        let run = judged.get(id);
        let own_verdict = run.and_then(|run| run.judgement.ruling.verdict());
        let verdict = list::verdict(own_verdict, run.map(|run| run.judgement.p_fail), label);
        let why = run.zip(oracle).map(|(run, oracle)| judge::why(run, oracle)).unwrap_or_default();
        ListedRun { id, name, group: *group, preview: &catalog.previews[id], verdict, why }
    };
    let mut data = ReportData::new(overview, order.iter().map(row));

    let options = RunViewOptions::for_report(evidence);
    for &id in &order {
        if data.is_full() {
            break;
        }
        // A damaged run has been warned of.
        let Ok(own) = catalog.details(id, store) else { continue };
        data.add(id, options.view(&own, 0));
        if passing.binary_search(&id).is_err()
            && let Some(nearest) = catalog.nearest(id, &passing)
            && let Ok(other) = catalog.details(nearest, store)
        {
            data.add(nearest, options.view(&other, 0));
            data.add_comparison(id, comparison(&own, (nearest, &other)));
        }
    }
    data.finish()
}

/// A run that changed is shown as one that fails would be.
pub fn of_diff(report: &DiffReport, title: &str) -> HtmlReport {
    let DiffReport { diff, entries, previews, evidence, .. } = report;
    let sections = diff::sections(diff);
    let ids: HashMap<_, _> = entries.iter().map(|entry| entry.name.as_str()).zip(0..).collect();
    let section = |section: &DiffSection| {
        let places = section.group.iter().flat_map(|group| &group.places);
        let sites = places.map(|at| findings::place(&at.path, at.line, &at.source)).collect();
        let (title, remarks) = (section.title(), section.remarks());
        SectionView { title, runs: section.runs.len(), sites, remarks }
    };
    let overview = DiffOverview {
        title: escape::line(title),
        conclusion: confidence::conclusion("diff", &diff.gate()),
        warnings: confidence::warnings(None, &report.warnings),
        base: diff.commit.clone(),
        tally: TallyView { fail: diff.changed.len(), unsure: 0, pass: diff.unchanged.len() },
        parts: sections.iter().map(section).collect(),
        notes: diff::notes(diff).lines().map(String::from).collect(),
        groups: sections.iter().map(DiffSection::title).chain(["unchanged".into()]).collect(),
        findings: findings::view(None, evidence, &ids),
    };
    // The groups take turns, so each has some runs in full.
    let members = sections.iter().enumerate().flat_map(|(group, section)| {
        section.runs.iter().enumerate().map(move |(turn, run)| (turn, group, run))
    });
    let mut order: Vec<_> = members.collect();
    order.sort_unstable();
    order.extend(diff.unchanged.iter().map(|run| (0, sections.len(), run)));
    let row = |&(_, group, name): &(usize, usize, &String)| {
        let (id, section) = (ids[name.as_str()], sections.get(group));
        let label = diff.verdicts.get(name).map(|&verdict| Mark::from(verdict).name());
        let verdict = (Some(if section.is_some() { "fail" } else { "pass" }), None, label);
        let why = section.map(DiffSection::title).unwrap_or_default();
        ListedRun { id, name: &entries[id].name, group, preview: &previews[id], verdict, why }
    };
    let mut data = ReportData::new(overview, order.iter().map(row));

    let options = RunViewOptions::for_report(evidence);
    for &(_, _, name) in &order {
        if data.is_full() {
            break;
        }
        let id = ids[name.as_str()];
        let skipped = diff.changed.get(name).map_or(0, |change| change.skipped);
        let Ok((after, before)) = report.details(id) else { continue };
        data.add(id, options.view(&after, skipped));
        if let Some(before) = before {
            let before = Box::new(options.view(&before, skipped));
            data.add_comparison(id, ComparisonView::Base { before });
        }
    }
    data.finish()
}

pub fn text(report: &HtmlReport, out: &Path) -> String {
    let [runs, listed, detailed] =
        [report.runs, report.listed, report.detailed].map(words::grouped);
    let cover = match (report.listed == report.runs, report.detailed == report.runs) {
        (_, true) => "every run in full".to_owned(),
        (true, false) => format!("all {runs} runs, and the {detailed} most telling in full"),
        (false, _) => format!("the {listed} most telling of {runs} runs, and {detailed} in full"),
    };
    let megabytes = report.html.len() as f64 / 1e6;
    format!("Wrote {} ({megabytes:.1} MB), with {cover}.\n", escape::path(out))
}

pub fn json(report: &HtmlReport, out: &Path) -> api::ReportDocument {
    let HtmlReport { runs, listed, detailed, .. } = *report;
    let (out, bytes) = (out.display().to_string(), report.html.len());
    api::ReportDocument { out, bytes, runs, listed, detailed }
}
