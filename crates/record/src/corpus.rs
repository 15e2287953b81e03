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
        (1..=setup.repeat).map(move |number| {
            match Repetition::Attempt.numbered(&case.name, number) {
                Some((name, provenance)) => Case { name, provenance, ..case.clone() },
                None => case.clone(),
            }
        })
    });
    if setup.capture.black_box {
        return crate::black_box::record(setup, &mut attempts, stop, sink);
    }
    let session = Session::open(setup, stop, false)?;
    let mut delivery = Delivery::new(&session, sink);
    let mut crew = Crew::start(&session, &mut attempts, &mut delivery)?;
    crew.record(&mut attempts, &mut delivery)?;
    let may_fork = crew.dismiss();
    delivery.finish(None)?;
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
        let runner = |number| Runner::new(session, number, session.oversight(true)?);
        let mut runners = (0..session.setup.jobs).map(runner).collect::<Result<Vec<_>>>()?;
        let may_fork = record_checked(&mut runners[0], cases, session, delivery)?;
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

/// Records the first few cases afresh, and repeats each. Says whether the rest may fork.
fn record_checked(
    runner: &mut Runner,
    cases: Cases,
    session: &Session,
    delivery: &mut Delivery,
) -> Result<bool> {
    let (setup, began) = (session.setup, Instant::now());
    // What imports do can be recorded only in a process that does them.
    let mut may_fork = setup.keep_alive || setup.fork && !setup.capture.imports;
    if checks(setup) == 0 {
        return Ok(may_fork);
    }
    let mut repeater = match session.oversight(false) {
        Err(error @ Error::CannotConfine { .. }) => {
            if may_fork && (setup.keep_alive || session.probes.jvm.is_none()) {
                delivery.warn(Warning::NotForking {
                    reason: format!("forking is checked by repeats, and {error}"),
                });
            }
            return Ok(false);
        }
        oversight => Runner::new(session, setup.jobs, oversight?)?,
    };
    let mut is_checked = false;
    for case in cases.take(checks(setup)) {
        let fresh = runner.run(&case, false)?;
        if fresh.run.behaviour.exit == Exit::TimedOut || fresh.refusal.is_some() {
            delivery.deliver(fresh);
        } else {
            let check = repeat(&mut repeater, &case, &fresh, may_fork, &setup.comparison);
            // The user's own run is kept, whatever became of its repeat.
            delivery.deliver(fresh);
            let Check { twin, is_safe_to_fork, warning } = check?;
            let varies = matches!(warning, Some(Warning::BehaviourVaries { .. }));
            (may_fork, is_checked) = (is_safe_to_fork, true);
            warning.into_iter().for_each(|warning| delivery.warn(warning));
            twin.into_iter().for_each(|twin| delivery.deliver_rerun(twin));
            if varies {
                break;
            }
        }
        if is_checked && began.elapsed() > TIME_FOR_CHECKS {
            break;
        }
    }
    Ok(may_fork && is_checked)
}

struct Check {
    /// The same case again, which shows what chance decides.
    twin: Option<Finished>,
    is_safe_to_fork: bool,
    warning: Option<Warning>,
}

fn repeat(
    repeater: &mut Runner,
    case: &Case,
    fresh: &Finished,
    may_fork: bool,
    comparison: &Comparison,
) -> Result<Check> {
    let behaves_alike =
        |other: &Finished| !comparison.differ(&fresh.run.behaviour, &other.run.behaviour);
    let says_the_same =
        |other: &Finished| comparison.same_output(&fresh.run.stderr, &other.run.stderr);
    let not_forking = |reason| Some(Warning::NotForking { reason });

    let mut twin = repeater.run(case, may_fork)?;
    let (was_forked, declined) =
        (repeater.has_forked(), repeater.refusal.take().and_then(not_forking));
    let check = |twin, is_safe_to_fork, warning| Ok(Check { twin, is_safe_to_fork, warning });
    if was_forked && behaves_alike(&twin) && says_the_same(&twin) {
        return check(Some(twin), true, None);
    }
    let first_was_alike = behaves_alike(&twin);
    // A fresh repeat tells forking from chance. If the program declined to fork, its imports ran
    // ahead of their time, which shows if they fail or read the command line.
    if may_fork && twin.refusal.is_none() && (was_forked || declined.is_some() || !first_was_alike)
    {
        twin = repeater.run(case, false)?;
    }
    let how = if repeater.keeps_a_jvm() { "kept alive" } else { "forked" };
    match twin.refusal.take() {
        Some(refusal) if was_forked => {
            let reason = format!(
                "the repeat that checks forking is confined, and it tried to {refusal}; \
                 --unconfined allows that"
            );
            check(None, false, not_forking(reason))
        }
        Some(_) => check(None, false, declined),
        None if !behaves_alike(&twin) => {
            check(Some(twin), false, Some(Warning::BehaviourVaries { run: case.name.clone() }))
        }
        None if !was_forked => check(Some(twin), false, declined),
        None if first_was_alike && !says_the_same(&twin) => check(Some(twin), true, None),
        None => check(
            Some(twin),
            false,
            not_forking(format!("{} behaved differently when {how}", case.name)),
        ),
    }
}
