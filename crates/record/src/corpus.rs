//! Records a program on many cases, in parallel.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

use runsayer_trace::{Comparison, Exit, Repetition};

use crate::delivery::{Delivery, Finished};
use crate::error::{Error, Result};
use crate::recorded::{Recorded, Warning};
use crate::runner::Runner;
use crate::session::Session;
use crate::setup::{Case, Mutating, Setup};

/// This many cases are run twice, to see whether forking or chance changes their behaviour.
const MOST_CHECKS: usize = 3;
pub(crate) const TIME_FOR_CHECKS: Duration = Duration::from_secs(5);

pub type Cases<'c> = &'c mut (dyn Iterator<Item = Case> + Send);

/// The runs reach the sink in any order, on the caller's thread.
pub fn record_cases(
    setup: &Setup,
    cases: Cases,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(Recorded),
) -> Result<()> {
    let mut attempts = cases.flat_map(|case| {
        let attempt =
            move |it| Case { name: Repetition::Attempt.name(&case.name, it), ..case.clone() };
        (1..=setup.repeat).map(attempt)
    });
    if setup.capture.black_box {
        return crate::black_box::record(setup, &mut attempts, stop, sink);
    }
    let session = Session::open(setup, stop, false)?;
    let mut delivery = Delivery::new(&session, sink);
    let mut crew = Crew::start(&session, &mut attempts, &mut delivery)?;
    crew.record(&mut attempts, &mut delivery)?;
    let may_fork = crew.dismiss();
    delivery.finish(&[])?;
    if setup.mutating == Mutating::Survey {
        sink(Recorded::Pace { slowest: session.slowest(), may_fork });
    }
    Ok(())
}

/// How many cases are run twice. Among attempts, what chance decides is the very thing to keep.
pub(crate) fn checks(setup: &Setup) -> usize {
    if matches!(setup.mutating, Mutating::Seed(_)) || setup.repeat > 1 { 0 } else { MOST_CHECKS }
}

/// A runner for each job.
pub(crate) struct Crew<'s> {
    runners: Vec<Runner<'s>>,
    may_fork: bool,
    stop: &'s AtomicBool,
}

impl<'s> Crew<'s> {
    /// It records the first few cases, to see whether the others may fork.
    pub fn start(session: &'s Session<'s>, cases: Cases, delivery: &mut Delivery) -> Result<Self> {
        let mut first = Runner::new(session, 0)?;
        let may_fork = record_checked(&mut first, cases, session.setup, delivery)?;
        let others = (1..session.setup.jobs).map(|number| Runner::new(session, number));
        let runners = [Ok(first)].into_iter().chain(others).collect::<Result<_>>()?;
        Ok(Self { runners, may_fork, stop: session.stop })
    }

    pub fn record(&mut self, cases: Cases, delivery: &mut Delivery) -> Result<()> {
        let (cases, may_fork, stop) = (Mutex::new(cases), self.may_fork, self.stop);
        let (sender, receiver) = sync_channel(self.runners.len());
        std::thread::scope(|scope| {
            for runner in &mut self.runners {
                let (cases, sender) = (&cases, sender.clone());
                scope.spawn(move || work(runner, cases, may_fork, stop, &sender));
            }
            drop(sender);
            // Leaving this loop drops the receiver, which ends the workers.
            for finished in receiver {
                delivery.deliver(finished?);
                if delivery.is_hopeless() {
                    break;
                }
            }
            Ok(())
        })?;
        if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Ends the programs that it keeps. Says whether they could fork.
    fn dismiss(self) -> bool {
        self.may_fork
    }
}

fn work(
    runner: &mut Runner,
    cases: &Mutex<Cases>,
    may_fork: bool,
    stop: &AtomicBool,
    results: &SyncSender<Result<Finished>>,
) {
    let next = || cases.lock().ok()?.next();
    while !stop.load(Ordering::Relaxed)
        && let Some(case) = next()
    {
        match runner.run(&case, may_fork) {
            // The other workers may still have finished runs to hand over.
            Err(Error::Interrupted) => return,
            result => {
                if results.send(result).is_err() {
                    return;
                }
            }
        }
    }
}

/// Records the first few cases with a second, fresh run of each. Says whether the rest may fork.
fn record_checked(
    runner: &mut Runner,
    cases: Cases,
    setup: &Setup,
    delivery: &mut Delivery,
) -> Result<bool> {
    let began = Instant::now();
    // What imports do can be recorded only in a process that does them.
    let mut may_fork = setup.keep_alive || setup.fork && !setup.capture.imports;
    for case in cases.take(checks(setup)) {
        let (finished, rerun, warning) = run_checked(runner, &case, may_fork, &setup.comparison)?;
        let varies = matches!(warning, Some(Warning::BehaviourVaries { .. }));
        may_fork = runner.is_forking();
        warning.into_iter().for_each(|warning| delivery.warn(warning));
        delivery.deliver(finished);
        rerun.into_iter().for_each(|rerun| delivery.deliver_rerun(rerun));
        if varies || began.elapsed() > TIME_FOR_CHECKS {
            break;
        }
    }
    Ok(may_fork)
}

/// Gives the run to keep, and its twin. The runner stops forking if that may have mattered.
fn run_checked(
    runner: &mut Runner,
    case: &Case,
    may_fork: bool,
    comparison: &Comparison,
) -> Result<(Finished, Option<Finished>, Option<Warning>)> {
    let same = |a: &Finished, b: &Finished| comparison.same(&a.run.behaviour, &b.run.behaviour);
    let same_stderr =
        |a: &Finished, b: &Finished| comparison.same_output(&a.run.stderr, &b.run.stderr);
    let varies = Warning::BehaviourVaries { run: case.name.clone() };

    let mut first = runner.run(case, may_fork)?;
    let refusal = runner.refusal.take().map(|reason| Warning::NotForking { reason });
    if first.run.behaviour.exit == Exit::TimedOut {
        return Ok((first, None, refusal));
    }
    let was_forked = runner.is_forking();
    if may_fork && !was_forked {
        // Its imports ran ahead of their time, which shows if they fail or read the command line.
        first = runner.run(case, false)?;
    }
    let fresh = runner.run(case, false)?;
    if !was_forked || same(&first, &fresh) && same_stderr(&first, &fresh) {
        let warning = if same(&first, &fresh) { refusal } else { Some(varies) };
        return Ok((first, Some(fresh), warning));
    }

    // A second fresh run tells whether the difference is from forking or from chance.
    let again = runner.run(case, false)?;
    if same(&first, &fresh) && !same_stderr(&fresh, &again) {
        return Ok((first, Some(fresh), None));
    }
    let how = if runner.keeps_a_jvm() { "kept alive" } else { "forked" };
    runner.stop_forking();
    let reason = format!("{} behaved differently when {how}", case.name);
    let warning = if same(&fresh, &again) { Warning::NotForking { reason } } else { varies };
    Ok((fresh, Some(again), Some(warning)))
}
