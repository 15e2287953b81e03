//! A store with its oracle's verdicts, for a report.

use std::collections::HashMap;

use runsayer_job::gate::Gate;
use runsayer_job::{Error, Observer, Warning};
use runsayer_oracle::Oracle;
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

use super::{Atlas, Confidence, Evidence, WarningLog};
use crate::Hints;
use crate::eval::Curves;
use crate::explain::{Explanation, MixedTest, explain, mixed_tests};
use crate::judge::{Allowance, Judged, Selection, Verdicts, judge};
use crate::pool::{Pool, Replays};
use crate::status::Course;

const MOST_MIXED_TESTS: usize = 8;

pub struct StoreView {
    pub atlas: Atlas,
    pub oracle: Option<(Oracle, Explanation)>,
    /// By run of the atlas. Empty without an oracle.
    pub judged: Vec<Judged>,
    pub evidence: Evidence,
    /// Of the oracle.
    pub confidence: Option<Confidence>,
    /// Of rules that are learned from today's labels, whatever the oracle is.
    pub course: Course,
    pub curves: Option<Curves>,
    pub mixed: Vec<MixedTest>,
    /// Those that were given while it was made.
    pub warnings: Vec<Warning>,
    /// What `judge` makes of these runs. None without an oracle.
    pub gate: Option<Gate>,
}

impl StoreView {
    pub fn new(
        store: &Store,
        oracle: Option<Oracle>,
        (selection, allowance): (Selection, Allowance),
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
            (Pool::new(store, all.clone(), hints, observer)?, Replays::default());
        let (_, progress) = pool.progress(seed, &mut replays);
        let atlas = Atlas::new(&pool, all.clone(), store, (hints, seed), observer)?;
        let entries: Vec<Entry> = atlas.triage.runs.iter().map(|it| it.0.clone()).collect();
        let judged = oracle.as_ref().map(|it| judge(it, store, &entries, hints, observer));
        let judged = judged.transpose()?.unwrap_or_default();
        let by_id: HashMap<_, _> = judged.iter().map(|run| (run.entry.id, run)).collect();
        let selected = selection
            .runs
            .iter()
            .filter_map(|entry| Some(Judged::clone(by_id.get(&entry.id)?)))
            .collect();
        let verdicts =
            oracle.as_ref().map(|oracle| Verdicts::new(oracle, selected, selection, allowance));
        let gate = verdicts.transpose()?.map(|verdicts| verdicts.gate);
        let mut view = Self {
            atlas,
            confidence: oracle.as_ref().map(|oracle| Confidence::new(oracle, &all, &judged)),
            judged,
            oracle: oracle.map(|it| (explain(&it), it)).map(|(explanation, it)| (it, explanation)),
            evidence: Evidence::default(),
            course: Course::new(&pool, &progress, &replays),
            curves: Curves::latest(store)?,
            mixed,
            warnings: Vec::new(),
            gate,
        };
        let sides = [Verdict::Fail, Verdict::Pass]
            .map(|it| view.with(it).into_iter().map(|run| entries[run].clone()).collect());
        view.evidence = match &view.oracle {
            Some((_, explanation)) => Evidence::of_oracle(explanation, sides, store, observer)?,
            None => Evidence::gather(&[], &[], sides, store, observer)?,
        };
        view.warnings = observer.warnings();
        Ok(view)
    }

    /// A label outweighs the oracle.
    fn verdict(&self, run: usize) -> Option<Verdict> {
        self.atlas.entry(run).verdict().or_else(|| self.judged.get(run)?.verdict())
    }

    pub fn with(&self, verdict: Verdict) -> Vec<usize> {
        (0..self.atlas.glimpses.len()).filter(|&run| self.verdict(run) == Some(verdict)).collect()
    }

    /// Every run, those that a reader is likeliest to open first: the failing and the labelled,
    /// then the unsure, then the rest. Within each kind, the groups take turns.
    pub fn most_telling(&self) -> Vec<usize> {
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
        let mut ranked: Vec<_> = self.atlas.triage.runs.iter().enumerate().map(rank).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|it| it.3).collect()
    }
}
