//! The page of a sitting, and the answers to what it asks of its server.

use runsayer_analysis::catalog::RunCatalog;
use runsayer_analysis::curves::LearningCurves;
use runsayer_analysis::evidence::RuleEvidence;
use runsayer_job::{Error, Warning};
use runsayer_oracle::Explanation;
use runsayer_store::Store;
use runsayer_trace::Verdict;
use runsayer_workflow::review::{ReviewTurn, RunEstimates};
use serde_json::{Value as Json, json};

use super::run::{Lens, comparison};
use super::runs::{self, Row};
use super::{confidence, document, findings};
use crate::{escape, review, status};

/// A sitting as it stands.
pub struct Scene<'s> {
    pub store: &'s Store,
    pub catalog: &'s RunCatalog,
    pub turn: &'s ReviewTurn,
    pub outlook: &'s RunEstimates,
    pub warnings: &'s [Warning],
}

impl Scene<'_> {
    /// Runs are numbered anew when they are read again, so the page is told its `edition`.
    pub fn page(
        &self,
        title: &str,
        curves: Option<&LearningCurves>,
        edition: u64,
    ) -> Result<String, Error> {
        let catalog = self.catalog;
        let mut data = json!({
            "kind": "sitting",
            "title": escape::line(title),
            "edition": edition,
            "total": catalog.previews.len(),
            "groups": runs::groups(catalog),
            "curves": curves,
            "turn": self.turn()?,
        });
        let row = |id: usize| {
            let ((entry, group), standing) =
                (&catalog.triage.runs[id], [Json::Null, Json::Null, Json::Null]);
            Row {
                id,
                name: &entry.name,
                group: *group,
                glimpse: &catalog.previews[id],
                standing,
                why: String::new(),
            }
        };
        runs::add_to(&mut data, (0..catalog.previews.len()).map(row));
        Ok(document(&data, true))
    }

    /// All that a label can change.
    pub fn turn(&self) -> Result<Json, Error> {
        let (ReviewTurn { question, failing, passing, assessment, rule, history, .. }, ids) =
            (self.turn, runs::ids(self.catalog));
        let question = question.as_ref().and_then(|it| ids.get(it.entry.name.as_str()).copied());
        let details = question.map(|id| self.catalog.details(id, self.store)).transpose()?;
        let term =
            |term: &Vec<_>| term.iter().map(|it| findings::condition(it, None)).collect::<Json>();
        // Which calls the rule is about would give its guess away.
        let details = details.map(|it| Lens::for_a_sitting([].into_iter()).details(&it, 0));
        Ok(json!({
            "question": question,
            "details": details,
            "labels": [failing, passing],
            "advice": review::advice(self.turn),
            "rule": rule.as_ref().map(|(terms, covered)| json!({"terms": terms.iter().map(term).collect::<Json>(), "covered": covered})),
            "learning": findings::learning(history, &ids),
            "state": status::state_name(assessment.state),
            "notes": Vec::from_iter(status::assessment_text(assessment).lines()),
            "warnings": self.warnings(),
            "keepsOracle": self.warnings.iter().any(|warning| matches!(warning, Warning::OracleKept { .. })),
            "standings": Vec::from_iter(self.outlook.0.iter().map(|it| runs::standing(it.verdict(), it.p_fail, &it.label))),
        }))
    }

    pub fn warnings(&self) -> Json {
        confidence::warnings(None, self.warnings)
    }

    /// With the nearest passing run, unless it passes itself.
    pub fn run(&self, id: usize) -> Result<Json, Error> {
        let sites =
            self.turn.rule.iter().flat_map(|it| it.0.iter().flatten()).flat_map(|it| &it.sites);
        let lens = Lens::for_a_sitting(sites.map(|site| (site.path.clone(), site.line)));
        let details = |id: usize| {
            let mut details = self.catalog.details(id, self.store)?;
            details.entry.label = self.outlook.0[id].label.clone();
            Ok::<_, Error>(details)
        };
        let (own, passing) = (details(id)?, self.outlook.with(Verdict::Pass));
        let mut reply = json!({"details": lens.details(&own, 0)});
        if let Some(nearest) = self.catalog.nearest(id, &passing).filter(|_| !passing.contains(&id))
        {
            let other = details(nearest)?;
            (reply["other"], reply["comparison"]) =
                (lens.details(&other, 0), comparison(&own, (nearest, &other)));
        }
        Ok(reply)
    }

    pub fn findings(&self, found: Option<&(Explanation, RuleEvidence)>) -> Json {
        let nothing = RuleEvidence::default();
        findings::json(
            found.map(|it| &it.0),
            found.map_or(&nothing, |it| &it.1),
            &runs::ids(self.catalog),
        )
    }
}
