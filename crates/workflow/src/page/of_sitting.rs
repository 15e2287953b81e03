//! A sitting that is under way, with what its labels say so far.

use runsayer_job::{Error, NameList, Observer, Warning};
use runsayer_learn::State;
use runsayer_oracle::verdict_at;
use runsayer_store::Standing;
use runsayer_trace::Verdict;

use super::{Atlas, Evidence, WarningLog};
use crate::eval::Curves;
use crate::explain::{Explanation, explain};
use crate::learn::rules::{from_pool, weakness};
use crate::review::{Review, Turn};

/// By run of the atlas.
pub struct Outlook(pub Vec<Prospect>);

pub struct Prospect {
    /// None until the labels give rules.
    pub p_fail: Option<f64>,
    pub label: Standing,
}

impl Prospect {
    /// By the rules' odds alone; `judge` also doubts a run that is unlike any other.
    pub fn verdict(&self) -> Option<Verdict> {
        verdict_at(self.p_fail?)
    }
}

impl Outlook {
    /// A label outweighs the rules.
    pub fn with(&self, verdict: Verdict) -> Vec<usize> {
        let of = |it: &Prospect| {
            it.label.current().and_then(|label| label.mark.verdict()).or(it.verdict())
        };
        (0..self.0.len()).filter(|&run| of(&self.0[run]) == Some(verdict)).collect()
    }
}

impl Review<'_> {
    pub fn atlas(&self, observer: &dyn Observer) -> Result<Atlas, Error> {
        Atlas::new(
            &self.pool,
            self.pool.entries.clone(),
            self.store,
            (self.hints, self.seed),
            observer,
        )
    }

    /// `turn` is the latest.
    pub fn outlook(&self, atlas: &Atlas, turn: &Turn) -> Outlook {
        let has_rules = matches!(turn.assessment.state, State::Learning | State::Enough);
        let prospect = |&row: &usize| Prospect {
            p_fail: has_rules.then(|| turn.p_fail[row]),
            label: self.pool.entries[row].label.clone(),
        };
        Outlook(atlas.rows.iter().flatten().map(prospect).collect())
    }

    /// Of the oracle that the labels would give now. None while they are one-sided.
    pub fn findings(
        &self,
        atlas: &Atlas,
        outlook: &Outlook,
        observer: &dyn Observer,
    ) -> Result<Option<(Explanation, Evidence)>, Error> {
        if [Verdict::Fail, Verdict::Pass].iter().any(|&it| self.pool.labelled(it).is_empty()) {
            return Ok(None);
        }
        let explanation =
            explain(&from_pool(&self.pool, self.store, self.hints, self.seed)?.0.oracle);
        let entry = |run: usize| Some(self.pool.entries[atlas.rows[run]?].clone());
        let sides = [Verdict::Fail, Verdict::Pass]
            .map(|it| outlook.with(it).into_iter().filter_map(entry).collect());
        let evidence = Evidence::of_oracle(&explanation, sides, self.store, observer)?;
        Ok(Some((explanation, evidence)))
    }

    /// What holds at the latest `turn`: `log`, brought up to date, and what quitting would warn of.
    pub fn warnings(&self, turn: &Turn, log: &WarningLog) -> Vec<Warning> {
        let mut warnings = log.warnings();
        warnings.retain(|warning| {
            !matches!(warning, Warning::StaleLabels { .. } | Warning::OracleKept { .. })
        });
        let stale = self.pool.entries.iter().filter(|entry| entry.label.stale().is_some());
        let runs = NameList(stale.map(|entry| entry.name.clone()).collect());
        warnings.extend((!runs.0.is_empty()).then_some(Warning::StaleLabels { runs }));
        if turn.failing.min(turn.passing) > 0 {
            let weakness = weakness(&turn.assessment);
            warnings.extend(weakness.filter(|weakness| !log.warnings().contains(weakness)));
        }
        warnings.extend(self.oracle_kept.clone());
        warnings
    }

    pub fn curves(&self) -> Result<Option<Curves>, Error> {
        Curves::latest(self.store)
    }
}
