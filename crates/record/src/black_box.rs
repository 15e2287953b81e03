//! Records any program by its input, output and exit status alone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use runsayer_trace::{Exit, Run, Trace, Units};

use crate::corpus::{Cases, TIME_FOR_CHECKS, checks};
use crate::dependencies::Dependencies;
use crate::error::{Error, Result};
use crate::recorded::{Recorded, Warning};
use crate::setup::{Case, Setup};
use crate::untraced::{Untraced, UntracedRun};

struct BlackBox<'b> {
    setup: &'b Setup,
    untraced: Untraced,
    dependencies: Arc<Dependencies>,
    stop: &'b AtomicBool,
}

pub(crate) fn record(
    setup: &Setup,
    cases: Cases,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(Recorded),
) -> Result<()> {
    let program = BlackBox {
        setup,
        untraced: Untraced::of(setup)?,
        dependencies: Dependencies::of(setup),
        stop,
    };
    let redaction = crate::delivery::redaction(setup)?;
    let mut deliver = |mut recorded| {
        if let Recorded::Run(run) | Recorded::Rerun(run) = &mut recorded {
            redaction.run(run, &Units::default());
        }
        sink(Recorded::Dependencies(program.dependencies.take_news()));
        sink(recorded);
    };
    program.record_checked(cases, &mut deliver)?;
    program.record(cases, &mut deliver)?;
    sink(Recorded::Dependencies(program.dependencies.finish()));
    Ok(())
}

impl BlackBox<'_> {
    fn record(&self, cases: Cases, sink: &mut dyn FnMut(Recorded)) -> Result<()> {
        let (cases, is_stopped) = (Mutex::new(cases), || self.stop.load(Ordering::Relaxed));
        let next = || cases.lock().ok()?.next().filter(|_| !is_stopped());
        let (sender, receiver) = sync_channel(self.setup.jobs);
        std::thread::scope(|scope| {
            for sender in vec![sender; self.setup.jobs] {
                let runs = std::iter::from_fn(&next).map(|case| self.run(case, true));
                scope.spawn(move || runs.map(|run| sender.send(run)).all(|sent| sent.is_ok()));
            }
            // Leaving this loop drops the receiver, which ends the workers.
            for run in receiver {
                match run {
                    // The other workers may still have finished runs to hand over.
                    Err(Error::Interrupted) => {}
                    run => sink(run?),
                }
            }
            if is_stopped() { Err(Error::Interrupted) } else { Ok(()) }
        })
    }

    /// Records the first few cases twice, which shows what chance decides.
    fn record_checked(&self, cases: Cases, sink: &mut dyn FnMut(Recorded)) -> Result<()> {
        let began = Instant::now();
        for case in cases.take(checks(self.setup)) {
            let first = self.run(case.clone(), true)?;
            let behaviour =
                if let Recorded::Run(run) = &first { Some(run.behaviour.clone()) } else { None };
            sink(first);
            let Some(behaviour) = behaviour.filter(|behaviour| behaviour.exit != Exit::TimedOut)
            else {
                break;
            };
            let second = match self.run(case, false) {
                Ok(Recorded::Run(second)) => second,
                Ok(_) | Err(Error::CannotConfine { .. }) => break,
                Err(error) => return Err(error),
            };
            let varies = self.setup.comparison.differ(&behaviour, &second.behaviour);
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

    fn run(&self, case: Case, is_asked: bool) -> Result<Recorded> {
        let dependencies = Some(&self.dependencies).filter(|_| is_asked);
        let oversight = self.untraced.oversight(is_asked, dependencies)?;
        let UntracedRun { behaviour, stderr, refusal } =
            self.untraced.run_as(&self.setup.program, &case, &oversight, None, self.stop)?;
        let complete = matches!(behaviour.exit, Exit::Code(_));
        let Case { name, input, provenance, .. } = case;
        Ok(match refusal {
            Some(refusal) => Recorded::Stopped { run: name, refusal },
            None => Recorded::Run(Box::new(Run {
                aliases: Vec::new(),
                name,
                input,
                behaviour,
                stderr,
                complete,
                trace: Trace::default(),
                provenance,
            })),
        })
    }
}
