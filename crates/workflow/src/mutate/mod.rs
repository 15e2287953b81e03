//! Seeding faults, to get failing runs without a label.
//!
//! Their runs go to a store of their own, inside the user's, as `m7/NAME` beside `original/NAME`.

mod choosing;
mod mutants;
mod original;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use runsayer_execute::side_store::{self, SideStore};
use runsayer_execute::{RecordOptions, RecordingPlan, Rerun, StoppedRuns};
use runsayer_job::{Error, Observer};
use runsayer_record::Recorded;
use runsayer_store::Store;
use runsayer_trace::{Equivalence, Exit, OperatorKind, Verdict};

use choosing::RunNames;
use mutants::MutantStore;
pub use mutants::{Mutant, MutantCounts};
use original::OriginalRuns;
pub use runsayer_record::Pattern;

/// What `mutate` is asked to do.
pub struct MutateOptions {
    pub flags: RecordOptions,
    pub working_folder: PathBuf,
    pub count: usize,
    /// The most runs for each mutant, of those that reach it; None for every run, reaching or not.
    pub runs: Option<usize>,
    /// With none, all.
    pub kinds: Vec<OperatorKind>,
    /// The functions to mutate; with none, all that are traced.
    pub within: Vec<Pattern>,
    pub seed: u64,
}

/// The mutants that were run.
#[derive(Debug)]
pub struct MutateResult {
    pub originals: usize,
    /// How many could have been mutated.
    pub operators: usize,
    pub mutants: Vec<Mutant>,
}

/// The mutants' runs of the store at `path`.
pub fn open(path: &Path) -> Result<Store, Error> {
    Store::open_if_any(&SideStore::Mutants.within(path))?.ok_or_else(|| {
        let path = path.display();
        Error::usage(format!("there are no mutants in {path}; make them with `runsayer mutate`"))
    })
}

/// These mutants replace the earlier ones. The runs and labels of the store at `path` stay as they
/// are.
pub fn mutate(
    request: &MutateOptions,
    path: &Path,
    observer: &dyn Observer,
) -> Result<MutateResult, Error> {
    let mut plan = plan(request, path, observer)?.confined().listing_operators();
    let own = Store::open_or_create(path)?;
    let [draft, folder] =
        [SideStore::MutantsDraft, SideStore::Mutants].map(|side| side.within(path));
    let _lock = side_store::lock(path, observer)?;

    side_store::discard(&draft)?;
    let mut mutant_store = MutantStore::new(&draft, &plan)?;
    let discard_draft = |_: &Error| _ = side_store::discard(&draft);
    let originals = original::run_original(&mut plan, &own, &mut mutant_store, observer)
        .inspect_err(discard_draft)?;
    let (chosen, operators) = choosing::choose(&originals, &mutant_store.store, request, observer)
        .inspect_err(discard_draft)?;
    let mut mutant_store = mutant_store.moved(&draft, &folder)?;
    let mut stopped = StoppedRuns::default();

    observer.start("running mutants", Some(chosen.len()));
    let mut mutants = Vec::new();
    for (mut mutant, runs) in chosen {
        let tally =
            run_mutant(&plan, &mutant, &originals, runs, &mut mutant_store, &mut stopped, observer);
        if let Err(Error::Record(runsayer_record::Error::Interrupted)) = tally {
            return Err(Error::Interrupted {
                kept: format!(
                    "the earlier mutants are gone, and the runs of {} new ones are kept, with \
                     some of the next",
                    mutants.len()
                ),
            });
        }
        mutant.tally = tally?;
        tracing::debug!(mutant.name, place = mutant.place(), tally = ?mutant.tally, "ran a mutant");
        mutants.push(mutant);
        observer.advance();
    }
    stopped.warn(observer);
    Ok(MutateResult { originals: originals.by_name.len(), operators, mutants })
}

/// What the flags name, or else the store's latest recording.
fn plan(
    request: &MutateOptions,
    path: &Path,
    observer: &dyn Observer,
) -> Result<RecordingPlan, Error> {
    let MutateOptions { flags, working_folder, .. } = request;
    let is_named = !flags.command.is_empty() || flags.call.is_some() || flags.inputs.is_some();
    let stored = Store::open_if_any(path)?.filter(|_| !is_named && !flags.no_inputs);
    let again = |store: Store| {
        let mut entries = store.entries()?;
        entries.retain(|entry| !entry.is_gone && !entry.is_generated());
        Rerun::all(flags, &store, &entries, path, working_folder)
    };
    let plan = match stored.map(again).transpose()?.and_then(|plans| plans.into_iter().next()) {
        Some(rerun) => rerun.command(observer)?,
        None => RecordingPlan::new(flags.clone(), working_folder, path, observer)?,
    };
    if plan.setup.capture.black_box {
        return Err(Error::usage("a black box has no code to mutate; name the code with --source"));
    }
    Ok(plan)
}

/// A mutant that has hung this often gets no further input.
const MOST_TIMEOUTS: usize = 2;

/// Labels each run by whether it behaves as the original did.
fn run_mutant(
    plan: &RecordingPlan,
    mutant: &Mutant,
    originals: &OriginalRuns,
    runs: RunNames,
    mutant_store: &mut MutantStore,
    stopped: &mut StoppedRuns,
    observer: &dyn Observer,
) -> Result<MutantCounts, Error> {
    let plan = &plan.with_fault(mutant.mutation.clone());
    let (timeouts, mut verdicts) = (AtomicUsize::new(0), Vec::new());
    let is_chosen = |name: &str| runs.as_ref().is_none_or(|names| names.contains(name));
    let original = |name: &str| originals.by_name.get(name).filter(|_| is_chosen(name));
    let inputs = originals.inputs(is_chosen);
    let is_wanted = |name: &str| timeouts.load(Relaxed) < MOST_TIMEOUTS && inputs.contains(name);
    let result = runsayer_execute::run(plan, &is_wanted, observer.stop(), &mut |recorded| {
        match recorded {
            Recorded::Unit(unit) => mutant_store.add_unit(&unit)?,
            Recorded::Run(run) if run.behaviour.exit != Exit::Interrupted => {
                let Some(original) = original(&run.name) else { return Ok(()) };
                let before = mutant_store.store.behaviour(original)?;
                let verdict = match plan.setup.comparison.compare(&before, &run.behaviour) {
                    Equivalence::Same => Verdict::Pass,
                    Equivalence::Different => Verdict::Fail,
                    Equivalence::Unknown(_) => return Ok(()),
                };
                timeouts.fetch_add((run.behaviour.exit == Exit::TimedOut).into(), Relaxed);
                verdicts.push((mutant_store.add_run(&mutant.name, *run)?, verdict));
            }
            Recorded::Stopped { run, refusal } => {
                stopped.add(format!("{}/{run}", mutant.name), refusal)
            }
            _ => {}
        }
        Ok(())
    });
    mutant_store.label(&verdicts, Some(mutant))?;
    match result {
        // The fault may end the program while it starts.
        Ok(()) => {}
        Err(Error::Record(error)) if error.is_nothing_traced() => {}
        Err(error) => return Err(error),
    }
    let failing = verdicts.iter().filter(|(_, verdict)| *verdict == Verdict::Fail).count();
    Ok(MutantCounts { runs: verdicts.len(), failing, timed_out: timeouts.into_inner() })
}
