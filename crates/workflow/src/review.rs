//! A sitting in which a person labels one run after another. Every answer is saved at once.

use runsayer_learn::{Label as Answer, State};
use runsayer_store::{Entry, Label, Mark, Origin, Standing, Store};
use runsayer_trace::Verdict;

use crate::explain::Condition;
use crate::next::Suggestion;
use crate::pool::{Pool, Replays};
use crate::status::Assessment;
use crate::{Error, Hints, Observer};

pub struct Review<'r> {
    store: &'r Store,
    hints: &'r Hints,
    seed: u64,
    by: Option<String>,
    pool: Pool,
    replays: Replays,
    /// The row of the latest question.
    asked: Option<usize>,
    /// The rows that were answered in this sitting, in order.
    answered: Vec<usize>,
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
        let (pool, replays) =
            (Pool::new(store, store.entries()?, hints, observer)?, Replays::default());
        Ok(Self { store, hints, seed, by, pool, replays, asked: None, answered: Vec::new() })
    }

    /// It asks what `next` would.
    pub fn turn(&mut self) -> Result<Turn, Error> {
        let pool = &self.pool;
        let (posterior, progress) = pool.progress(self.seed, &mut self.replays);
        let question = posterior.questions(&pool.open(), 1, &pool.gist.reach.crashes).pop();
        self.asked = question.map(|it| it.row);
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
        })
    }

    /// Labels the run of the latest turn, once.
    pub fn answer(&mut self, mark: Mark) -> Result<(), Error> {
        let Some(row) = self.asked.take() else { return Ok(()) };
        self.save(row, mark)?;
        self.pool.labels.extend(mark.verdict().map(|verdict| Answer { row, verdict }));
        self.answered.push(row);
        Ok(())
    }

    /// Withdraws the latest answer of this sitting that still stands, and gives its run.
    pub fn undo(&mut self) -> Result<Option<&Entry>, Error> {
        let Some(row) = self.answered.pop() else { return Ok(None) };
        self.save(row, Mark::Removed)?;
        self.pool.labels.retain(|label| label.row != row);
        self.replays.forget_past(self.pool.labels.len());
        Ok(Some(&self.pool.entries[row]))
    }

    /// How many answers of this sitting stand.
    pub fn answers(&self) -> usize {
        self.answered.len()
    }

    /// The label is for the behaviour that was shown, even if the run has been recorded again since.
    fn save(&mut self, row: usize, mark: Mark) -> Result<(), Error> {
        let entry = &mut self.pool.entries[row];
        let label =
            Label { by: self.by.clone(), ..Label::new(entry.subject(), mark, Origin::Person) };
        self.store.add_labels([(entry.name.as_str(), &label)])?;
        entry.label =
            if mark == Mark::Removed { Standing::Unlabelled } else { Standing::Current(label) };
        Ok(())
    }
}
