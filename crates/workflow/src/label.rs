//! Giving runs their labels: one at a time, from a file, or by running another program.

use std::collections::HashSet;

use runsayer_analysis::Hints;
use runsayer_analysis::pool::RunPool;
use runsayer_execute::labeller::{LabellerAnswer, LabellerCommand, StoreLabeller};
use runsayer_execute::search::adopt_open_input;
use runsayer_job::labels::{LabelCounts, LabelRemarks};
use runsayer_job::{Error, Observer, runs};
use runsayer_learn::RowLabel;
use runsayer_store::{Entry, Label, Mark, Origin, Store};

pub use runsayer_files::labels::{export, export_to, from_files};

/// How often a labeller may run, and how its questions are picked.
#[derive(Debug)]
pub struct LabelBudget {
    pub runs: usize,
    pub hints: Hints,
    pub seed: u64,
}

/// A person's label for one run. This and the next two return the run as it stands afterwards.
pub fn give(store: &Store, name: &str, mark: Mark, remarks: LabelRemarks) -> Result<Entry, Error> {
    adopt_open_input(store, name)?;
    add(store, name, &remarks.label(runs::find(store, name)?.subject(), mark, Origin::Person))
}

/// Changes the remarks on the run's label, and nothing else.
pub fn annotate(store: &Store, name: &str, remarks: LabelRemarks) -> Result<Entry, Error> {
    let Some(label) = runs::find(store, name)?.label.any().cloned() else {
        let problem = format!("{name:?} has no label to annotate; add pass, fail or skip");
        return Err(Error::Usage(problem));
    };
    let (by, note) = (remarks.by.or(label.by), remarks.note.or(label.note));
    add(store, name, &Label { by, note, ..label })
}

/// The run's labels stop counting, and stay in its history.
pub fn remove(store: &Store, name: &str, remarks: LabelRemarks) -> Result<Entry, Error> {
    let entry = runs::find(store, name)?;
    if entry.label.any().is_none() { Ok(entry) } else { give(store, name, Mark::Removed, remarks) }
}

fn add(store: &Store, name: &str, label: &Label) -> Result<Entry, Error> {
    store.add_labels([(name, label)])?;
    runs::find(store, name)
}

/// Labels by a reference or a checker. With a `budget`, only the runs whose labels teach most.
pub fn by_program(
    store: &mut Store,
    command: &LabellerCommand,
    budget: Option<&LabelBudget>,
    observer: &dyn Observer,
) -> Result<LabelCounts, Error> {
    let labeller = StoreLabeller::new(store, command, observer)?;
    let answers = match budget {
        Some(budget) => ask_within(&labeller, budget, store, observer)?,
        None => labeller.ask_all(store)?,
    };
    labeller.save(store, &answers)
}

/// The answers are in the order of asking. After Ctrl-C, those so far are returned.
fn ask_within<'l>(
    labeller: &'l StoreLabeller,
    budget: &LabelBudget,
    store: &Store,
    observer: &dyn Observer,
) -> Result<Vec<(&'l Entry, LabellerAnswer)>, Error> {
    let mut pool = RunPool::new(store, store.entries()?, &budget.hints, observer)?;
    let askable: HashSet<_> = labeller.entries.iter().map(|entry| entry.id).collect();
    let mut open = pool.open();
    open.retain(|&row| askable.contains(&pool.entries[row].id));
    observer.start("labelling", Some(budget.runs.min(open.len())));
    let (mut answers, preference) = (Vec::new(), pool.preference());
    while answers.len() < budget.runs
        && let Some(next) = pool
            .posterior(budget.seed)
            .questions_with(&preference, &open, 1, &pool.index.coverage.crashes)
            .pop()
        && let Some(entry) = runs::named(&labeller.entries, &pool.entries[next.row].name)
    {
        open.retain(|&row| row != next.row);
        let answer = labeller.ask(store, entry);
        // The signal that stopped us may have reached the labeller too.
        if observer.is_stopped() {
            break;
        }
        let answer = answer?;
        let label = |&verdict| RowLabel { row: next.row, verdict };
        pool.labels.extend(answer.verdict.iter().map(label));
        answers.push((entry, answer));
        observer.advance();
    }
    Ok(answers)
}
