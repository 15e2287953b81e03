//! The page of a review session, and the answers to what it asks of its server.

use runsayer_analysis::catalog::RunCatalog;
use runsayer_analysis::curves::LearningCurves;
use runsayer_analysis::evidence::RuleEvidence;
use runsayer_job::{Error, Warning};
use runsayer_oracle::Explanation;
use runsayer_store::Store;
use runsayer_trace::Verdict;
use runsayer_workflow::review::{ReviewTurn, RunEstimates};
use serde::Serialize;

use super::findings::{self, ConditionView, FindingsView, LearningView, PlaceView};
use super::list::{self, ListView, ListedRun, VerdictView};
use super::run::{ComparisonView, RunPanel, RunViewOptions, comparison};
use super::{confidence, html};
use crate::{escape, labels, question, review};

/// All that the page shows of a review session.
pub struct ReviewPage<'s> {
    pub store: &'s Store,
    pub catalog: RunCatalog,
    pub turn: ReviewTurn,
    pub estimates: RunEstimates,
    pub warnings: Vec<Warning>,
    /// Runs are numbered anew when they are read again, and then this goes up.
    pub edition: u64,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "sitting")]
struct ReviewData<'d> {
    title: String,
    edition: u64,
    total: usize,
    groups: Vec<String>,
    curves: Option<&'d LearningCurves>,
    turn: TurnView,
    #[serde(flatten)]
    list: ListView,
}

/// All that a label can change.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnView {
    question: Option<usize>,
    details: Option<RunPanel>,
    why: Option<&'static str>,
    /// Each is a path, a line and what was seen there.
    values: Vec<PlaceView>,
    labels: [usize; 2],
    advice: &'static str,
    rule: Option<RuleView>,
    learning: LearningView,
    state: &'static str,
    notes: Vec<String>,
    warnings: Vec<[String; 2]>,
    keeps_oracle: bool,
    standings: Vec<VerdictView>,
}

#[derive(Serialize)]
struct RuleView {
    terms: Vec<Vec<ConditionView>>,
    covered: usize,
}

/// A run, with the nearest passing one unless it passes itself.
#[derive(Serialize)]
pub struct RunPairView {
    details: RunPanel,
    #[serde(skip_serializing_if = "Option::is_none")]
    other: Option<RunPanel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<ComparisonView>,
}

impl ReviewPage<'_> {
    /// `title` names the project.
    pub fn html(&self, title: &str, curves: Option<&LearningCurves>) -> Result<String, Error> {
        let catalog = &self.catalog;
        let rows = catalog.previews.iter().enumerate().map(|(id, preview)| {
            let (entry, group) = &catalog.triage.runs[id];
            let (verdict, why) = Default::default();
            ListedRun { id, name: &entry.name, group: *group, preview, verdict, why }
        });
        let data = ReviewData {
            title: escape::line(title),
            edition: self.edition,
            total: catalog.previews.len(),
            groups: list::groups(catalog),
            curves,
            turn: self.turn()?,
            list: list::view(rows),
        };
        Ok(html::document(&data, true))
    }

    pub fn turn(&self) -> Result<TurnView, Error> {
        let ReviewTurn { question, failing, passing, assessment, rule, history, .. } = &self.turn;
        let ids = list::ids(&self.catalog);
        let why = question.as_ref().map(|run| question::why(run.reason));
        let values = question.iter().flat_map(|run| &run.values).map(|values| {
            (escape::clipped(&values.path, 200), values.line, question::statement(values, 200))
        });
        let values = values.collect();
        let question = question.as_ref().and_then(|run| ids.get(run.entry.name.as_str()).copied());
        let details = question.map(|id| self.catalog.details(id, self.store)).transpose()?;
        let term =
            |term: &Vec<_>| term.iter().map(|part| findings::condition(part, None)).collect();
        let verdicts =
            self.estimates.0.iter().map(|run| list::verdict(run.verdict(), run.p_fail, &run.label));
        let is_kept = |warning: &Warning| matches!(warning, Warning::OracleKept { .. });
        Ok(TurnView {
            question,
            // Which calls the rule is about would give its guess away.
            details: details.map(|run| RunViewOptions::for_review([].into_iter()).view(&run, 0)),
            why,
            values,
            labels: [*failing, *passing],
            advice: review::advice(&self.turn),
            rule: rule.as_ref().map(|(terms, covered)| RuleView {
                terms: terms.iter().map(term).collect(),
                covered: *covered,
            }),
            learning: findings::learning(history, &ids),
            state: labels::state_name(assessment.state),
            notes: (labels::assessment_text(assessment)
                + &self.turn.audit.as_ref().map(labels::audit_text).unwrap_or_default())
                .lines()
                .map(String::from)
                .collect(),
            warnings: self.warnings(),
            keeps_oracle: self.warnings.iter().any(is_kept),
            standings: verdicts.collect(),
        })
    }

    /// Each is a slug and a text.
    pub fn warnings(&self) -> Vec<[String; 2]> {
        confidence::warnings(None, &self.warnings)
    }

    pub fn run(&self, id: usize) -> Result<RunPairView, Error> {
        let conditions = self.turn.rule.iter().flat_map(|(terms, _)| terms.iter().flatten());
        let sites = conditions.flat_map(|condition| &condition.sites);
        let options = RunViewOptions::for_review(sites.map(|site| (site.path.clone(), site.line)));
        let read = |id: usize| {
            let mut details = self.catalog.details(id, self.store)?;
            details.entry.label = self.estimates.0[id].label.clone();
            Ok::<_, Error>(details)
        };
        let (own, passing) = (read(id)?, self.estimates.with(Verdict::Pass));
        let nearest = self.catalog.nearest(id, &passing).filter(|_| !passing.contains(&id));
        let other = nearest.map(read).transpose()?;
        Ok(RunPairView {
            details: options.view(&own, 0),
            other: other.as_ref().map(|other| options.view(other, 0)),
            comparison: nearest.zip(other.as_ref()).map(|other| comparison(&own, other)),
        })
    }

    pub fn findings(&self, found: Option<(Explanation, RuleEvidence)>) -> FindingsView {
        let (explanation, evidence) = found.unzip();
        let ids = list::ids(&self.catalog);
        findings::view(explanation.as_ref(), &evidence.unwrap_or_default(), &ids)
    }
}
