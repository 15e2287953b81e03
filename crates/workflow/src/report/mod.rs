//! `report`: what the page shows of a store, or of its latest diff.

mod diff;

use std::collections::HashMap;

use runsayer_analysis::Hints;
use runsayer_analysis::audit::{self, AuditBound};
use runsayer_analysis::catalog::RunCatalog;
use runsayer_analysis::curves::LearningCurves;
use runsayer_analysis::evidence::RuleEvidence;
use runsayer_analysis::judge::{JudgedRun, judge};
use runsayer_analysis::labelling::LearningHistory;
use runsayer_analysis::mixed::{MixedTest, mixed_tests};
use runsayer_analysis::pool::{ReplayCache, RunPool};
use runsayer_analysis::training::{digest_of_labels, slug_and_text};
use runsayer_analysis::verdicts::{AllowedFindings, RunSelection, StoreVerdicts};
use runsayer_job::gate::Gate;
use runsayer_job::{Error, Observer, Warning, WarningLog};
use runsayer_oracle::{Explanation, Oracle, TrainingRecord};
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

pub use diff::DiffReport;

const MOST_MIXED_TESTS: usize = 8;

/// All that the page shows of a store.
pub struct StoreReport {
    pub catalog: RunCatalog,
    pub oracle: Option<(Oracle, Explanation)>,
    /// By run of the catalog. Empty without an oracle.
    pub judged: Vec<JudgedRun>,
    pub evidence: RuleEvidence,
    /// Of the oracle.
    pub confidence: Option<OracleConfidence>,
    pub audit: Option<AuditBound>,
    /// Of rules that are learned from today's labels, whatever the oracle is.
    pub history: LearningHistory,
    pub curves: Option<LearningCurves>,
    pub mixed: Vec<MixedTest>,
    /// Those that were given while it was made.
    pub warnings: Vec<Warning>,
    /// What `judge` makes of these runs. None without an oracle.
    pub gate: Option<Gate>,
}

impl StoreReport {
    pub fn new(
        store: &Store,
        oracle: Option<Oracle>,
        (selection, allowed): (RunSelection, AllowedFindings),
        hints: &Hints,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let observer = &WarningLog::new(observer);
        let all = store.entries()?;
        if all.is_empty() {
            return Err(Error::usage(
                "the store has no runs of its own; record some, or give --diff for the latest diff",
            ));
        }
        let mixed = mixed_tests(&all).into_iter().take(MOST_MIXED_TESTS);
        let mixed =
            mixed.map(|test| test.explain(store, hints, observer)).collect::<Result<_, _>>()?;
        let (pool, mut replays) =
            (RunPool::new(store, all.clone(), hints, observer)?, ReplayCache::default());
        let (_, progress) = pool.progress(seed, &mut replays);
        let catalog = RunCatalog::new(&pool, all.clone(), store, hints, seed, observer)?;
        let entries: Vec<Entry> =
            catalog.triage.runs.iter().map(|(entry, _)| entry.clone()).collect();
        let judged = oracle.as_ref().map(|oracle| judge(oracle, store, &entries, hints, observer));
        let judged = judged.transpose()?.unwrap_or_default();
        let by_id: HashMap<_, _> = judged.iter().map(|run| (run.entry.id, run)).collect();
        let selected = selection.runs.iter().filter_map(|entry| by_id.get(&entry.id));
        let selected = selected.map(|&run| run.clone()).collect();
        let verdicts =
            oracle.as_ref().map(|oracle| StoreVerdicts::new(oracle, selected, selection, allowed));
        let gate = verdicts.transpose()?.map(|verdicts| verdicts.gate);
        let explanation = oracle.as_ref().map(Oracle::explain);
        let mut report = Self {
            catalog,
            confidence: oracle.as_ref().map(|oracle| OracleConfidence::new(oracle, &all, &judged)),
            audit: audit::bound(store, &all)?,
            judged,
            oracle: oracle.zip(explanation),
            evidence: RuleEvidence::default(),
            history: LearningHistory::new(&pool, &progress, &replays),
            curves: LearningCurves::latest(store)?,
            mixed,
            warnings: Vec::new(),
            gate,
        };
        let sides = [Verdict::Fail, Verdict::Pass].map(|verdict| {
            report.with(verdict).into_iter().map(|run| entries[run].clone()).collect()
        });
        report.evidence = match &report.oracle {
            Some((_, explanation)) => RuleEvidence::of_oracle(explanation, sides, store, observer)?,
            None => RuleEvidence::gather(&[], &[], sides, store, observer)?,
        };
        report.warnings = observer.warnings();
        Ok(report)
    }

    /// A label outweighs the oracle.
    fn verdict(&self, run: usize) -> Option<Verdict> {
        self.catalog.entry(run).verdict().or_else(|| self.judged.get(run)?.verdict())
    }

    pub fn with(&self, verdict: Verdict) -> Vec<usize> {
        (0..self.catalog.previews.len()).filter(|&run| self.verdict(run) == Some(verdict)).collect()
    }

    /// Every run, those that a reader is likeliest to open first: the failing and the labelled,
    /// then the unsure, then the rest. Within each kind, the groups take turns.
    pub fn by_interest(&self) -> Vec<usize> {
        let mut turns = HashMap::<_, usize>::new();
        let rank = |(run, (entry, group)): (usize, &(Entry, usize))| {
            let own_verdict = self.judged.get(run).map(|judged| judged.judgement.ruling.verdict());
            let is_disputed = own_verdict.is_some_and(|own| own != self.verdict(run));
            let (kind, pace) = match self.verdict(run) {
                Some(Verdict::Fail) => (0, 1),
                Some(Verdict::Pass) if is_disputed => (0, 1),
                Some(Verdict::Pass) if entry.verdict().is_some() => (1, 3),
                None => (2, 2),
                Some(Verdict::Pass) => (3, 12),
            };
            let turn = turns.entry((kind, *group)).or_default();
            *turn += 1;
            (*turn * pace, kind, entry.verdict().is_none(), run)
        };
        let mut ranked: Vec<_> = self.catalog.triage.runs.iter().enumerate().map(rank).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., run)| run).collect()
    }
}

/// How far a report's oracle can be trusted, by its own record and by the store's labels today.
#[derive(Debug)]
pub struct OracleConfidence {
    /// None if the oracle has no record of its learning.
    pub training: Option<TrainingRecord>,
    /// Whether the store has labels, and they are not those that it was learned from.
    pub is_behind: bool,
    /// The runs whose labels are the opposite of its verdict.
    pub contradicted: Vec<String>,
    /// How many runs it gives a verdict itself, and how many went through code that has changed
    /// since.
    pub decided: usize,
    pub in_changed_code: usize,
    /// The slug and the text of what `learn` warned of.
    pub weakness: Option<[String; 2]>,
}

impl OracleConfidence {
    /// `entries` are all the store's, in the order of their names.
    fn new(oracle: &Oracle, entries: &[Entry], judged: &[JudgedRun]) -> Self {
        let own_verdict = |run: &JudgedRun| run.judgement.ruling.verdict();
        let is_contradicted = |run: &&JudgedRun| {
            own_verdict(run).zip(run.entry.verdict()).is_some_and(|(own, label)| own != label)
        };
        let contradicted: Vec<_> =
            judged.iter().filter(is_contradicted).map(|run| run.entry.name.clone()).collect();
        let labels = entries.iter().filter_map(Entry::verdict).count();
        let (is_behind, weakness) = match (&oracle.training, oracle.explain()) {
            (Some(training), _) => (
                labels > 0 && !training.of_mutants && training.labels != digest_of_labels(entries),
                training.warning.clone(),
            ),
            (None, Explanation::BestRule(rule)) => {
                let counts = rule.pool;
                let weakness = if counts.explained {
                    (counts.failing.min(counts.passing) < 2).then_some(Warning::OracleUntested)
                } else {
                    Some(Warning::PoorOracle { cause: "no rule explains its labels".into() })
                };
                let learned_from = u64::from(counts.failing) + u64::from(counts.passing);
                (labels as u64 > learned_from, weakness.as_ref().map(slug_and_text))
            }
            (None, _) => (false, None),
        };
        Self {
            training: oracle.training.clone(),
            is_behind,
            contradicted,
            decided: judged.iter().filter_map(own_verdict).count(),
            in_changed_code: judged.iter().filter(|run| run.judgement.change.is_some()).count(),
            weakness,
        }
    }
}
