//! Records a program on many cases, in parallel.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

use runsayer_trace::{Exit, Run};

use crate::delivery::{Delivery, Finished};
use crate::error::{Error, Result};
use crate::recorded::{Recorded, Warning};
use crate::runner::Runner;
use crate::session::Session;
use crate::setup::{Case, Setup};

/// This many cases are run twice, to see whether forking or chance changes their behaviour.
const MOST_CHECKS: usize = 3;
const TIME_FOR_CHECKS: Duration = Duration::from_secs(5);

type Cases<'c> = &'c mut (dyn Iterator<Item = Case> + Send);

/// The runs reach the sink in any order, on the caller's thread.
pub fn record_cases(
    setup: &Setup,
    cases: Cases,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(Recorded),
) -> Result<()> {
    let session = Session::open(setup, stop, false)?;
    let mut delivery = Delivery::new(&session, sink);
    let mut first = Runner::new(&session, 0)?;
    let may_fork = record_checked(&mut first, cases, setup, &mut delivery)?;

    let others = (1..setup.jobs).map(|number| Runner::new(&session, number));
    let runners = [Ok(first)].into_iter().chain(others).collect::<Result<Vec<_>>>()?;
    let cases = Mutex::new(cases);
    let (sender, receiver) = sync_channel(setup.jobs);
    std::thread::scope(|scope| {
        for runner in runners {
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
    if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { delivery.finish(None) }
}

fn work(
    mut runner: Runner,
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
    let same = |a: &Run, b: &Run| setup.comparison.same(&a.behaviour, &b.behaviour);
    let same_stderr = |a: &Run, b: &Run| setup.comparison.same_output(&a.stderr, &b.stderr);
    let began = Instant::now();
    // What imports do can be recorded only in a process that does them.
    let mut may_fork = setup.fork && !setup.capture.imports;
    for case in cases.take(MOST_CHECKS) {
        let mut kept = runner.run(&case, may_fork)?;
        may_fork = runner.is_forking();
        let mut obstacle = runner.refusal.take();
        let mut varies = false;
        if kept.run.behaviour.exit != Exit::TimedOut {
            let fresh = runner.run(&case, false)?;
            varies = !same(&kept.run, &fresh.run);
            if may_fork && (varies || !same_stderr(&kept.run, &fresh.run)) {
                let again = runner.run(&case, false)?;
                if varies || same_stderr(&fresh.run, &again.run) {
                    obstacle = Some(format!("{} behaved differently when forked", case.name));
                    varies = !same(&fresh.run, &again.run);
                    (kept, may_fork) = (fresh, false);
                    runner.stop_forking();
                }
            }
        }
        if varies {
            delivery.warn(Warning::BehaviourVaries { run: case.name });
        } else if let Some(reason) = obstacle {
            delivery.warn(Warning::NotForking { reason });
        }
        delivery.deliver(kept);
        if varies || began.elapsed() > TIME_FOR_CHECKS {
            break;
        }
    }
    Ok(may_fork)
}
