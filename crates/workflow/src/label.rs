//! Giving runs their labels: one at a time, from a file, or by running another program.

use std::path::Path;

use runsayer_analysis::Hints;
use runsayer_analysis::audit::{Audit, AuditStart};
use runsayer_analysis::pointing::{Inference, infer_labels};
use runsayer_analysis::pool::{RunPool, kind_of};
use runsayer_execute::labeller::places::places_in;
use runsayer_execute::labeller::{LabellerAnswer, LabellerCommand, StoreLabeller};
use runsayer_execute::search::adopt_open_input;
use runsayer_job::labels::{LabelCounts, LabelRemarks};
use runsayer_job::{Error, Observer, runs};
use runsayer_learn::{LabelKind, RowLabel};
use runsayer_store::{Entry, Label, Mark, Origin, Store};
use runsayer_trace::Verdict;

pub use runsayer_files::labels::{export, export_to, from_files};

/// A fallible labeller is asked again if the rules gave its answer less of a chance than this.
const SURPRISING: f64 = 0.15;
/// Labels are inferred from so many of one command's answers.
const MOST_POINTING: usize = 12;

/// How often a labeller may run, and how its questions are picked.
#[derive(Debug)]
pub struct LabelBudget {
    pub runs: usize,
    pub hints: Hints,
    pub seed: u64,
    /// With one, they are those of the audit.
    pub audit: Option<AuditStart>,
}

/// A person's label for one run, which may point at some `places` of its output. This and the next
/// two return the run as it stands afterwards.
pub fn give(
    store: &Store,
    name: &str,
    (mark, places): (Mark, &[String]),
    remarks: LabelRemarks,
) -> Result<Entry, Error> {
    adopt_open_input(store, name)?;
    let entry = runs::find(store, name)?;
    let mut label = remarks.label(entry.subject(), mark, Origin::Person);
    if !places.is_empty() {
        label.places =
            places_in(store.behaviour(&entry)?.output(), places).map_err(Error::Usage)?;
    }
    add(store, name, &label)
}

/// Changes the remarks on the run's label, and nothing else.
pub fn annotate(store: &Store, name: &str, remarks: LabelRemarks) -> Result<Entry, Error> {
    let Some(label) = runs::find(store, name)?.label.any().cloned() else {
        let problem = format!("{name:?} has no label to annotate; add pass, fail or skip");
        return Err(Error::Usage(problem));
    };
    if remarks.is_of_a_model && !label.origin.is_fallible() {
        return Err(not_a_models(name, &label));
    }
    let (by, note) = (remarks.by.or(label.by), remarks.note.or(label.note));
    add(store, name, &Label { by, note, ..label })
}

/// The run's labels stop counting, and stay in its history.
pub fn remove(store: &Store, name: &str, remarks: LabelRemarks) -> Result<Entry, Error> {
    let entry = runs::find(store, name)?;
    match entry.label.any() {
        None => Ok(entry),
        Some(label) if remarks.is_of_a_model && !label.origin.is_fallible() => {
            Err(not_a_models(name, label))
        }
        Some(_) => give(store, name, (Mark::Removed, &[]), remarks),
    }
}

fn not_a_models(name: &str, label: &Label) -> Error {
    let origin = label.origin.name();
    Error::usage(format!("a model cannot change the {origin} label of {name:?}; ask a person to"))
}

fn add(store: &Store, name: &str, label: &Label) -> Result<Entry, Error> {
    store.add_labels([(name, label)])?;
    runs::find(store, name)
}

/// The label is saved by now, so a program that cannot be run again is no error.
pub fn infer(
    entry: &Entry,
    store: (&Store, &Path),
    working_folder: &Path,
    observer: &dyn Observer,
) -> Result<Inference, Error> {
    match infer_labels(entry, store, working_folder, observer) {
        Err(error) if !observer.is_stopped() => Ok(Err(error.to_string())),
        result => result,
    }
}

/// Labels by a reference, a checker or a model. With a `budget`, only the runs whose labels teach
/// most, or those of an audit. `path` is the store's.
pub fn by_program(
    (store, path): (&mut Store, &Path),
    command: &LabellerCommand,
    budget: Option<&LabelBudget>,
    observer: &dyn Observer,
) -> Result<LabelCounts, Error> {
    let labeller = StoreLabeller::new(store, command, observer)?;
    let mut answers = match budget {
        Some(budget @ &LabelBudget { audit: Some(start), .. }) => {
            let audit = Audit::open(start, store, (&budget.hints, budget.seed), observer)?;
            ask_in_order(&labeller, audit.open_runs().take(budget.runs), store, observer)?
        }
        Some(budget) => ask_within((&labeller, command.origin()), budget, store, observer)?,
        None => labeller.ask_all(store)?,
    };
    // With all runs labelled, there is nothing to infer.
    answers.iter_mut().filter(|_| budget.is_none()).for_each(|(_, answer)| answer.places.clear());
    let mut counts = labeller.save(store, &answers)?;
    let pointing = answers.iter().filter(|(_, answer)| !answer.places.is_empty());
    for (entry, _) in pointing.take(MOST_POINTING) {
        let entry = runs::find(store, &entry.name)?;
        counts.inferred += infer(&entry, (store, path), &command.folder, observer)?.unwrap_or(0);
    }
    Ok(counts)
}

/// After Ctrl-C, the answers so far are returned.
fn ask_in_order<'l, 'e>(
    labeller: &'l StoreLabeller,
    entries: impl Iterator<Item = &'e Entry>,
    store: &Store,
    observer: &dyn Observer,
) -> Result<Vec<(&'l Entry, LabellerAnswer)>, Error> {
    let entries = entries.filter_map(|entry| runs::named(&labeller.entries, &entry.name));
    let (entries, mut answers) = (Vec::from_iter(entries), Vec::new());
    observer.start("auditing", Some(entries.len()));
    for entry in entries {
        let Some(answer) = ask(labeller, entry, store, observer)? else { break };
        answers.push((entry, answer));
    }
    Ok(answers)
}

/// None after Ctrl-C, since the signal may have reached the labeller too.
fn ask(
    labeller: &StoreLabeller,
    entry: &Entry,
    store: &Store,
    observer: &dyn Observer,
) -> Result<Option<LabellerAnswer>, Error> {
    let answer = labeller.ask(store, entry);
    observer.advance();
    if observer.is_stopped() { Ok(None) } else { answer.map(Some) }
}

/// What a labeller has said of one run, each time that it was asked.
struct AskedRun<'l> {
    row: usize,
    entry: &'l Entry,
    /// The rules' chance of its failing, before the first answer.
    p_fail: f64,
    answers: Vec<LabellerAnswer>,
}

impl AskedRun<'_> {
    fn votes(&self, verdict: Verdict) -> usize {
        self.answers.iter().filter(|answer| answer.verdict == Ok(verdict)).count()
    }

    /// The first of those that most agree with. A tie fails, so that a bug is not lost.
    fn answer(&self) -> &LabellerAnswer {
        let merit = |answer: &&LabellerAnswer| {
            answer.verdict.clone().ok().map(|own| (self.votes(own), own == Verdict::Fail))
        };
        self.answers.iter().rev().max_by_key(merit).expect("it was asked")
    }

    fn needs_another(&self, doubted: &[RowLabel]) -> bool {
        let chance = if self.votes(Verdict::Fail) > 0 { self.p_fail } else { 1.0 - self.p_fail };
        match (self.answers.len(), self.votes(Verdict::Fail), self.votes(Verdict::Pass)) {
            (1, 0, 0) => false,
            (1, ..) => chance < SURPRISING || doubted.iter().any(|label| label.row == self.row),
            (answers, failing, passing) => (answers, failing, passing) == (2, 1, 1),
        }
    }
}

/// The answers are in the order of asking. After Ctrl-C, those so far are returned.
fn ask_within<'l>(
    (labeller, origin): (&'l StoreLabeller, Origin),
    budget: &LabelBudget,
    store: &Store,
    observer: &dyn Observer,
) -> Result<Vec<(&'l Entry, LabellerAnswer)>, Error> {
    let mut pool = RunPool::new(store, store.entries()?, &budget.hints, observer)?;
    let askable = |entry: &Entry| {
        let was_asked = entry.label.current().is_some_and(|label| label.origin == origin);
        runs::named(&labeller.entries, &entry.name).filter(|own| own.id == entry.id && !was_asked)
    };
    let (mut open, earlier, kind) = (pool.open(), pool.labels.len(), kind_of(origin));
    open.retain(|&row| askable(&pool.entries[row]).is_some());
    observer.start("labelling", Some(budget.runs.min(open.len())));
    let (mut asked, preference) = (Vec::<AskedRun>::new(), pool.preference());
    for _ in 0..budget.runs {
        let posterior = pool.posterior(budget.seed);
        let doubted = (kind == LabelKind::Fallible).then(|| posterior.doubted());
        let again = doubted.and_then(|own| asked.iter().position(|run| run.needs_another(&own)));
        let crashes = &pool.index.coverage.crashes;
        let next = || posterior.questions_with(&preference, &open, 1, crashes).pop();
        let at = match again.ok_or_else(next) {
            Ok(at) => at,
            Err(None) => break,
            Err(Some(question)) => {
                let (row, answers) = (question.row, Vec::new());
                let entry = askable(&pool.entries[row]).expect("it is open");
                open.retain(|&other| other != row);
                asked.push(AskedRun { row, entry, p_fail: question.p_fail, answers });
                asked.len() - 1
            }
        };
        let Some(answer) = ask(labeller, asked[at].entry, store, observer)? else { break };
        asked[at].answers.push(answer);
        let label = |run: &AskedRun| {
            Some(RowLabel { row: run.row, verdict: run.answer().verdict.clone().ok()?, kind })
        };
        pool.labels.splice(earlier.., asked.iter().filter_map(label));
    }
    asked.retain(|run| !run.answers.is_empty());
    Ok(asked.iter().map(|run| (run.entry, run.answer().clone())).collect())
}
