//! A sitting in which a person labels one run after another. Every answer is saved at once.

use runsayer_analysis::Hints;
use runsayer_analysis::catalog::RunCatalog;
use runsayer_analysis::curves::LearningCurves;
use runsayer_analysis::evidence::RuleEvidence;
use runsayer_analysis::labelling::{LabelAssessment, LearningHistory, SuggestedRun};
use runsayer_analysis::learners::rules::{from_pool, weakness};
use runsayer_analysis::pool::{ReplayCache, RunPool};
use runsayer_analysis::training::kept_oracle;
use runsayer_job::runs::{self, RunDetails};
use runsayer_job::{Error, NameList, Observer, Warning, WarningLog};
use runsayer_learn::{LabellingState, RowLabel as Answer};
use runsayer_oracle::{Condition, Explanation, verdict_at};
use runsayer_store::{Entry, Label, Mark, Origin, Standing, Store};
use runsayer_trace::Verdict;

pub struct ReviewSession<'r> {
    pub(crate) store: &'r Store,
    pub(crate) hints: &'r Hints,
    pub(crate) seed: u64,
    by: Option<String>,
    pub(crate) pool: RunPool,
    replays: ReplayCache,
    /// The runs that were answered in this sitting, in order, each with the label that this added.
    /// An answer that repeats the run's last label adds none.
    answered: Vec<(Entry, Option<Label>)>,
    /// What [`Store::runs_version`] and [`Store::foreign_writes`] said when the pool was read.
    versions: [i64; 2],
    /// Why quitting would leave the store's oracle as it is.
    pub(crate) oracle_kept: Option<Warning>,
}

/// Where the labels stand, and what to ask.
#[derive(Debug)]
pub struct ReviewTurn {
    /// None when no run is left.
    pub question: Option<SuggestedRun>,
    pub runs: usize,
    pub failing: usize,
    pub passing: usize,
    pub assessment: LabelAssessment,
    /// The terms of the best rule, and how many runs it calls failing.
    pub rule: Option<(Vec<Vec<Condition>>, usize)>,
    pub course: LearningHistory,
    /// By row of the pool.
    pub(crate) p_fail: Vec<f64>,
}

/// What became of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerOutcome {
    Saved,
    /// The run was recorded anew meanwhile, and the answer does not count for what it does now.
    ForEarlierBehaviour,
    /// A skip does not replace a verdict that someone else gave meanwhile.
    LabelledMeanwhile,
}

/// An answer that was withdrawn.
#[derive(Debug)]
pub struct UndoneAnswer {
    /// With the label that it has now.
    pub entry: Entry,
    /// Whether that label was given after the answer.
    pub is_relabelled: bool,
}

impl<'r> ReviewSession<'r> {
    /// The labels are given in the name of `by`.
    pub fn open(
        store: &'r Store,
        hints: &'r Hints,
        seed: u64,
        by: Option<String>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let versions = [store.runs_version()?, store.foreign_writes()?];
        let pool = RunPool::new(store, store.entries()?, hints, observer)?;
        let oracle_kept = kept_oracle(store, hints)?;
        oracle_kept.iter().for_each(|warning| observer.warn(warning));
        Ok(Self {
            store,
            hints,
            seed,
            by,
            pool,
            replays: ReplayCache::default(),
            answered: Vec::new(),
            versions,
            oracle_kept,
        })
    }

    /// Whether runs were recorded since the sitting read them.
    pub fn is_outdated(&self) -> Result<bool, Error> {
        Ok(self.store.runs_version()? != self.versions[0])
    }

    /// Reads the runs anew, and goes on with the same sitting.
    pub fn reopen(&mut self, observer: &dyn Observer) -> Result<(), Error> {
        let fresh = Self::open(self.store, self.hints, self.seed, self.by.clone(), observer)?;
        *self = Self { answered: std::mem::take(&mut self.answered), ..fresh };
        Ok(())
    }

    /// Takes in the labels that others have given meanwhile. Says whether there were any.
    pub fn catch_up(&mut self) -> Result<bool, Error> {
        let writes = self.store.foreign_writes()?;
        if std::mem::replace(&mut self.versions[1], writes) == writes {
            return Ok(false);
        }
        self.oracle_kept = kept_oracle(self.store, self.hints)?;
        let has_news = self.pool.read_labels(self.store)?;
        if has_news {
            self.replays = ReplayCache::default();
        }
        Ok(has_news)
    }

    /// It asks what `next` would.
    pub fn turn(&mut self) -> Result<ReviewTurn, Error> {
        self.catch_up()?;
        let pool = &self.pool;
        let (posterior, progress) = pool.progress(self.seed, &mut self.replays);
        let question = posterior.questions(&pool.open(), 1, &pool.index.coverage.crashes).pop();
        let has_rules = matches!(progress.state, LabellingState::Learning | LabellingState::Enough);
        let best = has_rules.then(|| posterior.rules().0.swap_remove(0));
        let rule = best.filter(|best| !best.terms.is_empty()).map(|best| {
            let mut words =
                pool.conditions(&best.terms.concat(), self.hints, self.store)?.into_iter();
            let terms = best.terms.iter().map(|term| words.by_ref().take(term.len()).collect());
            Ok::<_, Error>((terms.collect(), best.covered as usize))
        });
        Ok(ReviewTurn {
            question: question.map(|it| SuggestedRun::new(it, pool, self.store)).transpose()?,
            runs: pool.entries.len(),
            failing: pool.labelled(Verdict::Fail).len(),
            passing: pool.labelled(Verdict::Pass).len(),
            assessment: LabelAssessment::new(pool, &progress),
            rule: rule.transpose()?,
            course: LearningHistory::new(pool, &progress, &self.replays),
            p_fail: posterior.p_fail().to_vec(),
        })
    }

    /// All of a run as the sitting shows it, even if it has been recorded again since.
    pub fn details(&self, entry: &Entry) -> Result<RunDetails, Error> {
        RunDetails::of(entry.clone(), self.store, self.store.units([entry])?)
    }

    /// The label is for the behaviour that was shown, even if the run has been recorded again
    /// since.
    pub fn answer(&mut self, run: &str, mark: Mark) -> Result<AnswerOutcome, Error> {
        let shown = self.pool.entries[self.row(run)?].clone();
        let standing = self.store.standing_of(&shown, self.store)?;
        let has_verdict = standing.current().is_some_and(|label| label.mark.verdict().is_some());
        if mark == Mark::Skip && has_verdict && standing != shown.label {
            return Ok(AnswerOutcome::LabelledMeanwhile);
        }
        let label =
            Label { by: self.by.clone(), ..Label::new(shown.subject(), mark, Origin::Person) };
        let before = self.store.history(run)?.len();
        self.store.add_labels([(run, &label)])?;
        let mut added = self.store.history(run)?.into_iter().skip(before);
        let added = added.find(|other| (other.mark, &other.by) == (mark, &label.by));
        self.read_label(run)?;
        let standing = self.store.standing_of(&shown, self.store)?;
        let counts = self.store.entry(run)?.is_some_and(|latest| latest.label == standing);
        self.answered.push((shown, added));
        Ok(if counts { AnswerOutcome::Saved } else { AnswerOutcome::ForEarlierBehaviour })
    }

    /// Withdraws the latest answer of this sitting that still stands, and no other label.
    pub fn undo(&mut self) -> Result<Option<UndoneAnswer>, Error> {
        let Some((mut entry, added)) = self.answered.last().cloned() else { return Ok(None) };
        let standing = self.store.standing_of(&entry, self.store)?;
        let is_relabelled = added.is_some() && standing.current() != added.as_ref();
        if let Some(answer) = added.filter(|_| !is_relabelled) {
            // A removal withdraws every label of the name, so the others are given again.
            let history = self.store.history(&entry.name)?;
            let in_force = history.rsplit(|label| label.mark == Mark::Removed).next();
            let mut others = in_force.unwrap_or_default().to_vec();
            if let Some(at) = others.iter().rposition(|label| *label == answer) {
                others.remove(at);
            }
            let removal = Label::new(answer.subject, Mark::Removed, Origin::Person);
            let removal = Label { by: self.by.clone(), ..removal };
            let labels = [&removal].into_iter().chain(&others);
            self.store.add_labels(labels.map(|label| (entry.name.as_str(), label)))?;
            self.read_label(&entry.name)?;
        }
        self.answered.pop();
        entry.label = self.store.standing_of(&entry, self.store)?;
        Ok(Some(UndoneAnswer { entry, is_relabelled }))
    }

    /// How many answers of this sitting stand.
    pub fn answers(&self) -> usize {
        self.answered.len()
    }

    pub(crate) fn row(&self, run: &str) -> Result<usize, Error> {
        let entries = &self.pool.entries;
        entries
            .iter()
            .position(|entry| entry.name == run)
            .ok_or_else(|| runs::unknown(run, entries))
    }

    /// Takes in a label that this sitting has just written.
    fn read_label(&mut self, run: &str) -> Result<(), Error> {
        let RunPool { entries, labels: answers, .. } = &mut self.pool;
        let Some(row) = entries.iter().position(|entry| entry.name == run) else { return Ok(()) };
        let entry = &mut entries[row];
        entry.label = self.store.standing_of(entry, self.store)?;
        if let Some(at) = answers.iter().position(|answer| answer.row == row) {
            answers.remove(at);
            self.replays.forget_past(at);
        }
        answers.extend(entry.verdict().map(|verdict| Answer { row, verdict }));
        Ok(())
    }
}

/// By run of the catalog.
pub struct RunEstimates(pub Vec<RunEstimate>);

pub struct RunEstimate {
    /// None until the labels give rules.
    pub p_fail: Option<f64>,
    pub label: Standing,
}

impl RunEstimate {
    /// By the rules' odds alone; `judge` also doubts a run that is unlike any other.
    pub fn verdict(&self) -> Option<Verdict> {
        verdict_at(self.p_fail?)
    }
}

impl RunEstimates {
    /// A label outweighs the rules.
    pub fn with(&self, verdict: Verdict) -> Vec<usize> {
        let of = |it: &RunEstimate| {
            it.label.current().and_then(|label| label.mark.verdict()).or(it.verdict())
        };
        (0..self.0.len()).filter(|&run| of(&self.0[run]) == Some(verdict)).collect()
    }
}

impl ReviewSession<'_> {
    pub fn catalog(&self, observer: &dyn Observer) -> Result<RunCatalog, Error> {
        RunCatalog::new(
            &self.pool,
            self.pool.entries.clone(),
            self.store,
            (self.hints, self.seed),
            observer,
        )
    }

    /// `turn` is the latest.
    pub fn estimates(&self, catalog: &RunCatalog, turn: &ReviewTurn) -> RunEstimates {
        let has_rules =
            matches!(turn.assessment.state, LabellingState::Learning | LabellingState::Enough);
        let prospect = |&row: &usize| RunEstimate {
            p_fail: has_rules.then(|| turn.p_fail[row]),
            label: self.pool.entries[row].label.clone(),
        };
        RunEstimates(catalog.rows.iter().flatten().map(prospect).collect())
    }

    /// Of the oracle that the labels would give now. None while they are one-sided.
    pub fn findings(
        &self,
        catalog: &RunCatalog,
        outlook: &RunEstimates,
        observer: &dyn Observer,
    ) -> Result<Option<(Explanation, RuleEvidence)>, Error> {
        if [Verdict::Fail, Verdict::Pass].iter().any(|&it| self.pool.labelled(it).is_empty()) {
            return Ok(None);
        }
        let explanation =
            from_pool(&self.pool, self.store, self.hints, self.seed)?.0.oracle.explain();
        let entry = |run: usize| Some(self.pool.entries[catalog.rows[run]?].clone());
        let sides = [Verdict::Fail, Verdict::Pass]
            .map(|it| outlook.with(it).into_iter().filter_map(entry).collect());
        let evidence = RuleEvidence::of_oracle(&explanation, sides, self.store, observer)?;
        Ok(Some((explanation, evidence)))
    }

    /// What holds at the latest `turn`: `log`, brought up to date, and what quitting would warn of.
    pub fn warnings(&self, turn: &ReviewTurn, log: &WarningLog) -> Vec<Warning> {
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

    pub fn curves(&self) -> Result<Option<LearningCurves>, Error> {
        LearningCurves::latest(self.store)
    }
}
