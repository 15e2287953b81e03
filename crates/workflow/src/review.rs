//! `review`: a session in which a person labels one run after another, in the terminal or on a page.
//! Every answer is saved at once.

use runsayer_analysis::Hints;
use runsayer_analysis::audit::{Audit, AuditBound};
use runsayer_analysis::catalog::RunCatalog;
use runsayer_analysis::evidence::RuleEvidence;
use runsayer_analysis::labelling::{LabelAssessment, LearningHistory, SuggestedRun};
use runsayer_analysis::learners::rules::from_pool;
use runsayer_analysis::pool::{ReplayCache, RunPool, row_label, verdict_at};
use runsayer_analysis::telling_values::telling_values;
use runsayer_analysis::training::kept_oracle;
use runsayer_job::runs::{self, RunDetails};
use runsayer_job::{Error, NameList, Observer, Warning, WarningLog};
use runsayer_oracle::{Condition, Explanation};
use runsayer_store::{EffectiveLabel, Entry, Label, Mark, Origin, Store};
use runsayer_trace::Verdict;

/// A review that is under way.
pub struct ReviewSession<'r> {
    store: &'r Store,
    hints: &'r Hints,
    seed: u64,
    by: Option<String>,
    pool: RunPool,
    replays: ReplayCache,
    /// The runs that were answered in this session, in order, each with the label that this added.
    /// An answer that repeats the run's last label adds none.
    answered: Vec<(Entry, Option<Label>)>,
    /// What [`Store::runs_version`] and [`Store::foreign_writes`] said when the pool was read.
    runs_version: i64,
    foreign_writes: i64,
    /// Why quitting would leave the store's oracle as it is.
    oracle_kept: Option<Warning>,
    /// Whether it asks about the runs of the store's audit.
    pub is_audit: bool,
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
    pub history: LearningHistory,
    pub audit: Option<AuditBound>,
    /// By row of the pool.
    p_fail: Vec<f64>,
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
        let (runs_version, foreign_writes) = (store.runs_version()?, store.foreign_writes()?);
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
            runs_version,
            foreign_writes,
            oracle_kept,
            is_audit: false,
        })
    }

    /// Whether runs were recorded since the session read them.
    pub fn is_outdated(&self) -> Result<bool, Error> {
        Ok(self.store.runs_version()? != self.runs_version)
    }

    /// Reads the runs anew, and goes on with the same session.
    pub fn reopen(&mut self, observer: &dyn Observer) -> Result<(), Error> {
        let fresh = Self::open(self.store, self.hints, self.seed, self.by.clone(), observer)?;
        *self =
            Self { answered: std::mem::take(&mut self.answered), is_audit: self.is_audit, ..fresh };
        Ok(())
    }

    /// Takes in the labels that others have given meanwhile. Says whether there were any.
    pub fn catch_up(&mut self) -> Result<bool, Error> {
        let writes = self.store.foreign_writes()?;
        if std::mem::replace(&mut self.foreign_writes, writes) == writes {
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
        let audit = self.is_audit.then(|| Audit::of(self.store, &self.store.entries()?));
        let audit = audit.transpose()?.flatten();
        let audited = audit.as_ref().map(|audit| audit.questions(1, self.store)).transpose()?;
        let question = (!self.is_audit).then(|| pool.questions(&posterior, 1).pop()).flatten();
        let question = question.map(|question| {
            let values = telling_values(question, &posterior, pool, self.hints, self.store)?;
            Ok::<_, Error>(SuggestedRun {
                values,
                ..SuggestedRun::new(question, pool, self.store)?
            })
        });
        let assessment = LabelAssessment::new(pool, &progress);
        let best = assessment.has_rules().then(|| posterior.rules().0.swap_remove(0));
        let rule = best.filter(|best| !best.terms.is_empty()).map(|best| {
            let mut words =
                pool.conditions(&best.terms.concat(), self.hints, self.store)?.into_iter();
            let terms = best.terms.iter().map(|term| words.by_ref().take(term.len()).collect());
            Ok::<_, Error>((terms.collect(), best.covered as usize))
        });
        Ok(ReviewTurn {
            question: question.transpose()?.or(audited.and_then(|mut runs| runs.pop())),
            audit: audit.and_then(|audit| audit.bound()),
            runs: pool.entries.len(),
            failing: pool.labelled(Verdict::Fail).len(),
            passing: pool.labelled(Verdict::Pass).len(),
            assessment,
            rule: rule.transpose()?,
            history: LearningHistory::new(pool, &progress, &self.replays),
            p_fail: posterior.p_fail().to_vec(),
        })
    }

    /// All of a run as the session shows it, even if it has been recorded again since.
    pub fn details(&self, entry: &Entry) -> Result<RunDetails, Error> {
        RunDetails::of(entry.clone(), self.store, self.store.units([entry])?)
    }

    /// The label is for the behaviour that was shown, even if the run has been recorded again
    /// since.
    pub fn answer(&mut self, run: &str, mark: Mark) -> Result<AnswerOutcome, Error> {
        self.answer_at(run, mark, Vec::new())
    }

    /// The same, with the wrong places of its output.
    pub fn answer_at(
        &mut self,
        run: &str,
        mark: Mark,
        places: Vec<String>,
    ) -> Result<AnswerOutcome, Error> {
        let shown = self.pool.entries.iter().find(|entry| entry.name == run);
        let shown = shown.ok_or_else(|| runs::unknown(run, &self.pool.entries))?.clone();
        let effective = self.store.effective_label_of(&shown, self.store)?;
        let has_verdict = effective.current().is_some_and(|label| label.mark.verdict().is_some());
        if mark == Mark::Skip && has_verdict && effective != shown.label {
            return Ok(AnswerOutcome::LabelledMeanwhile);
        }
        let label = Label {
            by: self.by.clone(),
            places,
            ..Label::new(shown.subject(), mark, Origin::Person)
        };
        let before = self.store.history(run)?.len();
        self.store.add_labels([(run, &label)])?;
        let mut added = self.store.history(run)?.into_iter().skip(before);
        let added = added.find(|other| (other.mark, &other.by) == (mark, &label.by));
        self.read_label(run)?;
        let effective = self.store.effective_label_of(&shown, self.store)?;
        let counts = self.store.entry(run)?.is_some_and(|latest| latest.label == effective);
        self.answered.push((shown, added));
        Ok(if counts { AnswerOutcome::Saved } else { AnswerOutcome::ForEarlierBehaviour })
    }

    /// Withdraws the latest answer of this session that still stands, and no other label.
    pub fn undo(&mut self) -> Result<Option<UndoneAnswer>, Error> {
        let Some((mut entry, added)) = self.answered.last().cloned() else { return Ok(None) };
        let effective = self.store.effective_label_of(&entry, self.store)?;
        let is_relabelled = added.is_some() && effective.current() != added.as_ref();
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
            // What was inferred from it has gone too.
            if !answer.places.is_empty() && self.pool.read_labels(self.store)? {
                self.replays = ReplayCache::default();
            }
        }
        self.answered.pop();
        entry.label = self.store.effective_label_of(&entry, self.store)?;
        Ok(Some(UndoneAnswer { entry, is_relabelled }))
    }

    /// How many answers of this session stand.
    pub fn answers(&self) -> usize {
        self.answered.len()
    }

    /// Takes in a label that this session has just written.
    fn read_label(&mut self, run: &str) -> Result<(), Error> {
        let RunPool { entries, labels: answers, .. } = &mut self.pool;
        let Some(row) = entries.iter().position(|entry| entry.name == run) else { return Ok(()) };
        let entry = &mut entries[row];
        entry.label = self.store.effective_label_of(entry, self.store)?;
        if let Some(at) = answers.iter().position(|answer| answer.row == row) {
            answers.remove(at);
            self.replays.forget_past(at);
        }
        answers.extend(row_label(row, entry));
        Ok(())
    }
}

/// What the labels so far say, by run of the catalog.
pub struct RunEstimates(pub Vec<RunEstimate>);

/// A run's label, and its chance of failing.
pub struct RunEstimate {
    /// None until the labels give rules.
    pub p_fail: Option<f64>,
    pub label: EffectiveLabel,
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
        let of = |run: &RunEstimate| {
            run.label.current().and_then(|label| label.mark.verdict()).or(run.verdict())
        };
        (0..self.0.len()).filter(|&run| of(&self.0[run]) == Some(verdict)).collect()
    }
}

/// What only the page needs.
impl ReviewSession<'_> {
    pub fn catalog(&self, observer: &dyn Observer) -> Result<RunCatalog, Error> {
        let Self { store, hints, seed, ref pool, .. } = *self;
        RunCatalog::new(pool, pool.entries.clone(), store, hints, seed, observer)
    }

    /// `turn` is the latest.
    pub fn estimates(&self, catalog: &RunCatalog, turn: &ReviewTurn) -> RunEstimates {
        let estimate = |&row: &usize| RunEstimate {
            p_fail: turn.assessment.has_rules().then(|| turn.p_fail[row]),
            label: self.pool.entries[row].label.clone(),
        };
        RunEstimates(catalog.rows.iter().flatten().map(estimate).collect())
    }

    /// Of the oracle that the labels would give now. None while they are one-sided.
    pub fn findings(
        &self,
        catalog: &RunCatalog,
        estimates: &RunEstimates,
        observer: &dyn Observer,
    ) -> Result<Option<(Explanation, RuleEvidence)>, Error> {
        let verdicts = [Verdict::Fail, Verdict::Pass];
        if verdicts.iter().any(|&verdict| self.pool.labelled(verdict).is_empty()) {
            return Ok(None);
        }
        let explanation =
            from_pool(&self.pool, self.store, self.hints, self.seed)?.oracle.explain();
        let entry = |run: usize| Some(self.pool.entries[catalog.rows[run]?].clone());
        let sides =
            verdicts.map(|verdict| estimates.with(verdict).into_iter().filter_map(entry).collect());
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
            let weakness = turn.assessment.weakness();
            warnings.extend(weakness.filter(|weakness| !log.warnings().contains(weakness)));
        }
        warnings.extend(self.oracle_kept.clone());
        warnings
    }
}
