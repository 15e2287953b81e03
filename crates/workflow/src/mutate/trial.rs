//! Runs one mutant, and labels each run by whether it behaves as the original did.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use runsayer_execute::{RecordingPlan, StoppedRuns};
use runsayer_job::{Error, Observer};
use runsayer_record::{Mutating, Recorded};
use runsayer_trace::{Exit, Likeness, Verdict};

use super::choice::Runs;
use super::keeper::Keeper;
use super::survey::Survey;
use super::{Mutant, Tally};

/// A mutant that has hung this often gets no further input.
const MOST_TIMEOUTS: usize = 2;

pub(super) fn run(
    plan: &mut RecordingPlan,
    mutant: &Mutant,
    (survey, runs): (&Survey, Runs),
    keeper: &mut Keeper,
    stopped: &mut StoppedRuns,
    observer: &dyn Observer,
) -> Result<Tally, Error> {
    plan.setup.mutating = Mutating::Seed(mutant.mutation.clone());
    let (timeouts, mut verdicts) = (AtomicUsize::new(0), Vec::new());
    let original = |name: &str| {
        survey.originals.get(name).filter(|_| runs.as_ref().is_none_or(|it| it.contains(name)))
    };
    let is_wanted = |name: &str| timeouts.load(Relaxed) < MOST_TIMEOUTS && original(name).is_some();
    let result = runsayer_execute::run(plan, &is_wanted, observer.stop(), &mut |recorded| {
        match recorded {
            Recorded::Unit(unit) => keeper.add_unit(&unit)?,
            Recorded::Run(run) if run.behaviour.exit != Exit::Interrupted => {
                let Some(original) = original(&run.name) else { return Ok(()) };
                let verdict = match plan
                    .setup
                    .comparison
                    .compare(&keeper.store.behaviour(original)?, &run.behaviour)
                {
                    Likeness::Same => Verdict::Pass,
                    Likeness::Different => Verdict::Fail,
                    Likeness::Unknown(_) => return Ok(()),
                };
                timeouts.fetch_add((run.behaviour.exit == Exit::TimedOut).into(), Relaxed);

                verdicts.push((keeper.add_run(&mutant.name, *run)?, verdict));
            }
            Recorded::Stopped { run, refusal } => {
                stopped.add(format!("{}/{run}", mutant.name), refusal)
            }
            _ => {}
        }
        Ok(())
    });
    keeper.label(&verdicts, Some(mutant))?;
    match result {
        // The fault may end the program while it starts.
        Ok(()) => {}
        Err(Error::Record(error)) if error.is_nothing_traced() => {}
        Err(error) => return Err(error),
    }
    let failing = verdicts.iter().filter(|it| it.1 == Verdict::Fail).count();
    Ok(Tally { runs: verdicts.len(), failing, timed_out: timeouts.into_inner() })
}
