//! Records any program by its input, output and exit status alone.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::sync_channel;
use std::time::Instant;

use runsayer_trace::{Exit, Run, Trace};

use crate::corpus::{Cases, TIME_FOR_CHECKS, checks};
use crate::error::{Error, Result};
use crate::recorded::{Recorded, Warning};
use crate::setup::{Case, Setup};
use crate::untraced::run_untraced;

pub(crate) fn record(
    setup: &Setup,
    cases: Cases,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(Recorded),
) -> Result<()> {
    record_checked(setup, cases, stop, sink)?;
    let cases = Mutex::new(cases);
    let next = || cases.lock().ok()?.next().filter(|_| !stop.load(Ordering::Relaxed));
    let (sender, receiver) = sync_channel(setup.jobs);
    std::thread::scope(|scope| {
        for sender in vec![sender; setup.jobs] {
            let runs = std::iter::from_fn(&next).map(|case| run(setup, case, stop));
            scope.spawn(move || runs.map(|run| sender.send(run)).all(|sent| sent.is_ok()));
        }
        // Leaving this loop drops the receiver, which ends the workers.
        for run in receiver {
            match run {
                // The other workers may still have finished runs to hand over.
                Err(Error::Interrupted) => {}
                run => sink(Recorded::Run(run?)),
            }
        }
        if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    })
}

/// Records the first few cases twice, which shows what chance decides.
fn record_checked(
    setup: &Setup,
    cases: Cases,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(Recorded),
) -> Result<()> {
    let began = Instant::now();
    for case in cases.take(checks(setup)) {
        let first = run(setup, case.clone(), stop)?;
        let behaviour = first.behaviour.clone();
        sink(Recorded::Run(first));
        if behaviour.exit == Exit::TimedOut {
            break;
        }
        let second = run(setup, case, stop)?;
        let varies = !setup.comparison.same(&behaviour, &second.behaviour);
        if varies {
            sink(Recorded::Warning(Warning::BehaviourVaries { run: second.name.clone() }));
        }
        sink(Recorded::Rerun(second));
        if varies || began.elapsed() > TIME_FOR_CHECKS {
            break;
        }
    }
    Ok(())
}

fn run(setup: &Setup, case: Case, stop: &AtomicBool) -> Result<Box<Run>> {
    let (behaviour, stderr) =
        run_untraced(&setup.program, &setup.folder, &case, setup.timeout, stop)?;
    let complete = matches!(behaviour.exit, Exit::Code(_));
    let Case { name, input, .. } = case;
    Ok(Box::new(Run { name, input, behaviour, stderr, complete, trace: Trace::default() }))
}
