//! A sitting in which a person labels one run after another. Every answer is saved at once.

use runsayer_learn::{Label as Answer, State};
use runsayer_store::{Entry, Label, Mark, Origin, Standing, Store};
use runsayer_trace::Verdict;

use crate::explain::Condition;
use crate::next::Suggestion;
use crate::pool::{Pool, Replays};
use crate::status::{Assessment, Course};
use crate::{Error, Hints, Observer, runs};

pub struct Review<'r> {
    pub(crate) store: &'r Store,
    pub(crate) hints: &'r Hints,
    pub(crate) seed: u64,
    by: Option<String>,
    pub(crate) pool: Pool,
    replays: Replays,
    /// The runs that were answered in this sitting, in order, each with the label that it had.
    answered: Vec<(String, Option<Label>)>,
    /// What [`Store::runs_version`] and [`Store::foreign_writes`] said when the pool was read.
    versions: [i64; 2],
}

/// Where the labels stand, and what to ask.
#[derive(Debug)]
pub struct Turn {
    /// None when no run is left.
    pub question: Option<Suggestion>,
    pub runs: usize,
    pub failing: usize,
    pub passing: usize,
    pub assessment: Assessment,
    /// The terms of the best rule, and how many runs it calls failing.
    pub rule: Option<(Vec<Vec<Condition>>, usize)>,
    pub course: Course,
    /// By row of the pool.
    pub(crate) p_fail: Vec<f64>,
}

impl<'r> Review<'r> {
    /// The labels are given in the name of `by`.
    pub fn open(
        store: &'r Store,
        hints: &'r Hints,
        seed: u64,
        by: Option<String>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let versions = [store.runs_version()?, store.foreign_writes()?];
        let pool = Pool::new(store, store.entries()?, hints, observer)?;
        Ok(Self {
            store,
            hints,
            seed,
            by,
            pool,
            replays: Replays::default(),
            answered: Vec::new(),
            versions,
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
        let has_news = std::mem::replace(&mut self.versions[1], writes) != writes
            && self.pool.read_labels(self.store)?;
        if has_news {
            self.replays = Replays::default();
        }
        Ok(has_news)
    }

    /// It asks what `next` would.
    pub fn turn(&mut self) -> Result<Turn, Error> {
        self.catch_up()?;
        let pool = &self.pool;
        let (posterior, progress) = pool.progress(self.seed, &mut self.replays);
        let question = posterior.questions(&pool.open(), 1, &pool.gist.reach.crashes).pop();
        let has_rules = matches!(progress.state, State::Learning | State::Enough);
        let best = has_rules.then(|| posterior.rules().0.swap_remove(0));
        let rule = best.filter(|best| !best.terms.is_empty()).map(|best| {
            let mut words =
                pool.conditions(&best.terms.concat(), self.hints, self.store)?.into_iter();
            let terms = best.terms.iter().map(|term| words.by_ref().take(term.len()).collect());
            Ok::<_, Error>((terms.collect(), best.covered as usize))
        });
        Ok(Turn {
            question: question.map(|it| Suggestion::new(it, pool, self.store)).transpose()?,
            runs: pool.entries.len(),
            failing: pool.labelled(Verdict::Fail).len(),
            passing: pool.labelled(Verdict::Pass).len(),
            assessment: Assessment::new(pool, &progress),
            rule: rule.transpose()?,
            course: Course::new(pool, &progress, &self.replays),
            p_fail: posterior.p_fail().to_vec(),
        })
    }

    pub fn answer(&mut self, run: &str, mark: Mark) -> Result<(), Error> {
        let row = self.row(run)?;
        let entry = &self.pool.entries[row];
        let earlier = entry.label.current().cloned();
        let label =
            Label { by: self.by.clone(), ..Label::new(entry.subject(), mark, Origin::Person) };
        self.save(row, &[label])?;
        self.answered.push((run.to_owned(), earlier));
        Ok(())
    }

    /// Withdraws the latest answer of this sitting that still stands, and gives its run.
    pub fn undo(&mut self) -> Result<Option<&Entry>, Error> {
        let Some((run, earlier)) = self.answered.pop() else { return Ok(None) };
        let row = self.row(&run)?;
        let removal = Label::new(self.pool.entries[row].subject(), Mark::Removed, Origin::Person);
        self.save(
            row,
            &Vec::from_iter([Label { by: self.by.clone(), ..removal }].into_iter().chain(earlier)),
        )?;
        Ok(Some(&self.pool.entries[row]))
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

    /// The labels are for the behaviour that was shown, even if the run has been recorded again since.
    fn save(&mut self, row: usize, labels: &[Label]) -> Result<(), Error> {
        let Pool { entries, labels: answers, .. } = &mut self.pool;
        let entry = &mut entries[row];
        self.store.add_labels(labels.iter().map(|label| (entry.name.as_str(), label)))?;
        let standing = labels.last().filter(|label| label.mark != Mark::Removed);
        entry.label = standing.cloned().map_or(Standing::Unlabelled, Standing::Current);
        if let Some(at) = answers.iter().position(|answer| answer.row == row) {
            answers.remove(at);
            self.replays.forget_past(at);
        }
        answers.extend(entry.verdict().map(|verdict| Answer { row, verdict }));
        Ok(())
    }
}
