//! Making new inputs that teach, labelling a few of them, and learning again.

mod editing;
mod examples;
mod labelling;
mod rounds;
mod runner;
mod sample;
mod seeds;
mod shrink;

use std::path::Path;

use runsayer_analysis::learner::LearnedOracle;
use runsayer_analysis::pool::RunPool;
use runsayer_analysis::training::update_rules;
use runsayer_execute::search::InputTests;
use runsayer_job::{Error, Observer, runs};
use runsayer_learn::{LabelQuestion, QuestionReason, RowLabel, RulePosterior};
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

use labelling::BudgetedLabeller;
pub use labelling::LabelSource;
use rounds::RefinementLoop;
pub use runner::InputCounts;
pub use seeds::RefineOptions;
use seeds::{ExternalInputs, SeedRuns};
pub use shrink::MinimalPair;

/// What `refine` tried, labelled and learned.
#[derive(Debug)]
pub struct RefineResult {
    pub trials: InputCounts,
    /// The runs that got a label, in order.
    pub labelled: Vec<Entry>,
    pub ran_out_of_time: bool,
    /// None if the labels are one-sided, or if there is no new one for the store's oracle.
    pub learned: Option<LearnedOracle>,
    pub pair: Option<MinimalPair>,
    /// Empty unless they were asked for.
    pub tests: InputTests,
}

impl RefineResult {
    /// The user's own runs that were found to fail.
    pub fn found(&self) -> impl Iterator<Item = &Entry> {
        let own = self.labelled.iter().filter(|entry| !entry.is_generated());
        own.filter(|entry| entry.verdict() == Some(Verdict::Fail))
    }
}

/// Each label is saved at once, with the runs that were made until then.
pub fn refine(
    request: &RefineOptions,
    source: LabelSource,
    path: &Path,
    observer: &dyn Observer,
) -> Result<RefineResult, Error> {
    let store = Store::open(path)?;
    let seeds = SeedRuns::find(&store, path, request, observer)?;
    let external = ExternalInputs::open(request, &seeds, path, observer)?;
    let reference = if let LabelSource::Program(own) = &source { Some(own.clone()) } else { None };
    let mut labeller = BudgetedLabeller::new(source, &seeds, request, &store, observer)?;
    let result = seeds.plan.in_batches(&seeds.recording, &seeds.store, observer, |batches| {
        RefinementLoop::new(request, &seeds, &store, batches, external, observer)?
            .run(&mut labeller)
    })?;
    let (trials, shrunk) = result.map_err(|error| labeller.explain_stop(error))?;

    let mut pool = RunPool::new(&store, store.entries()?, &request.hints, observer)?;
    if request.shrink.is_none() {
        ask_about_own_runs(&mut pool, &mut labeller, &seeds, request.seed, observer)
            .map_err(|error| labeller.explain_stop(error))?;
    }
    let ran_out_of_time = labeller.time.ran_out;
    let labelled = labeller.finish()?;

    let has_both =
        [Verdict::Fail, Verdict::Pass].iter().all(|&verdict| !pool.labelled(verdict).is_empty());
    let is_wanted = !labelled.is_empty() || request.out.is_some() || store.oracle()?.is_none();
    let RefineOptions { hints, seed, out, .. } = request;
    let learned = (has_both && is_wanted)
        .then(|| update_rules(&store, hints, *seed, out.as_deref(), observer));
    let learned = learned.transpose()?.and_then(|update| update.learned);
    let pair = MinimalPair::among(&pool, &shrunk, request, &store)?;
    let failing = (pair.as_ref().map(|pair| &pair.failing.entry), &labelled[..]);
    let tests = || examples::tests_of(failing, (&seeds, &store), reference.as_ref(), observer);
    let tests = request.wants_tests.then(tests).transpose()?.unwrap_or_default();
    Ok(RefineResult { trials, labelled, ran_out_of_time, learned, pair, tests })
}

/// Spends the last labels on the user's own runs, to find the failures among them.
fn ask_about_own_runs(
    pool: &mut RunPool,
    labeller: &mut BudgetedLabeller,
    seeds: &SeedRuns,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let mut open = pool.open();
    open.retain(|&row| {
        !pool.entries[row].is_generated()
            && runs::named(&seeds.entries, &pool.entries[row].name).is_some()
    });
    observer.start("labelling", Some(labeller.left().min(open.len())));
    while let (left @ 1.., [_, ..]) = (labeller.left(), &open[..]) {
        let question = next_question(pool, &open, left, seed);
        open.retain(|&row| row != question.row);
        let verdict = labeller.ask(&pool.entries[question.row].name, question, None)?;
        pool.labels.extend(verdict.map(|verdict| RowLabel::reliable(question.row, verdict)));
        observer.advance();
    }
    Ok(())
}

/// While few runs look like failures, each is worth confirming. When many do, the disputed ones
/// teach more.
fn next_question(pool: &RunPool, open: &[usize], labels_left: usize, seed: u64) -> LabelQuestion {
    let suspects = |posterior: &RulePosterior| {
        open.iter().filter(|&&row| posterior.p_fail()[row] >= 0.5).count()
    };
    let mut posterior = pool.posterior(seed);
    if suspects(&posterior) == 0 && !labels_left.is_multiple_of(3) {
        // Inputs generated from one failure bear out too narrow a rule. Without them, wider
        // ones have a chance.
        let own = pool.labels.iter().filter(|label| !pool.entries[label.row].is_generated());
        posterior = RulePosterior::new(&pool.index.space, &Vec::from_iter(own.copied()), seed);
    }
    let p_fail = posterior.p_fail();
    match open.iter().copied().max_by(|&a, &b| p_fail[a].total_cmp(&p_fail[b])) {
        Some(row) if (1..=labels_left).contains(&suspects(&posterior)) => {
            LabelQuestion { row, p_fail: p_fail[row], reason: QuestionReason::Unfamiliar }
        }
        _ => posterior.questions(open, 1, &pool.index.coverage.crashes).swap_remove(0),
    }
}
