//! Spends a budget of a helper's runs on the questions that teach most, one at a time.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use runsayer_learn::Label;
use runsayer_store::{Entry, Store};

use super::helper::{Answer, Question};
use super::survey::Survey;
use crate::pool::Pool;
use crate::{Error, Hints, runs};

/// How often a reference may run, and how its questions are picked.
#[derive(Debug)]
pub struct Budget {
    pub runs: usize,
    pub hints: Hints,
    pub seed: u64,
}

impl Survey<'_> {
    /// The answers are in the order of asking. After Ctrl-C, those so far are returned.
    pub fn ask_within(
        &self,
        budget: &Budget,
        store: &Store,
        ask: impl Fn(&Question) -> Result<Answer, Error>,
    ) -> Result<Vec<(&Entry, Answer)>, Error> {
        let mut pool = Pool::new(store, store.entries()?, &budget.hints, self.observer)?;
        let askable: HashSet<_> = self.entries.iter().map(|entry| entry.id).collect();
        let mut open = pool.open();
        open.retain(|&row| askable.contains(&pool.entries[row].id));
        self.observer.start("labelling", Some(budget.runs.min(open.len())));
        let mut answers = Vec::new();
        while answers.len() < budget.runs
            && let Some(next) =
                pool.posterior(budget.seed).questions(&open, 1, &pool.gist.reach.crashes).pop()
            && let Some(entry) = runs::named(&self.entries, &pool.entries[next.row].name)
        {
            open.retain(|&row| row != next.row);
            let answer = match self.question(store, entry) {
                Ok(question) => ask(&question),
                Err(damage) => Ok(Answer::none(damage.to_string())),
            };
            // The signal that stopped us may have reached the helper too.
            if self.observer.stop().load(Ordering::Relaxed) {
                break;
            }
            let answer = answer?;
            pool.labels
                .extend(answer.verdict.iter().map(|&verdict| Label { row: next.row, verdict }));
            answers.push((entry, answer));
            self.observer.advance();
        }
        Ok(answers)
    }
}
