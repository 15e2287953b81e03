//! Records a program on many cases: all at once, or batch after batch.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use runsayer_trace::{Exit, Repetition, Run, Split, StartMode, Units};
use tracing::debug;

use crate::dependencies::{DependencyTracker, DependencyWatcher};
use crate::emitter::RunEmitter;
use crate::error::{Error, Result};
use crate::recorded::{Recorded, RecordedSink, RecorderWarning};
use crate::recorder::Recorder;
use crate::setup::{Case, Cases, MutationMode, RecordingSetup};
use crate::untraced::{UntracedRun, UntracedRunner};
use crate::worker_pool::{TIME_FOR_CHECKS, WorkerPool, checks, in_parallel};

/// The runs reach the sink in any order, on the caller's thread.
pub fn record_cases(
    setup: &RecordingSetup,
    cases: Cases,
    stop: &AtomicBool,
    sink: RecordedSink,
) -> Result<()> {
    let mut attempts = cases.flat_map(|case| {
        (1..=setup.repeat).map(move |number| {
            match Repetition::Attempt.numbered(&case.name, number) {
                Some((name, provenance)) => Case { name, provenance, ..case.clone() },
                None => case.clone(),
            }
        })
    });
    if setup.capture.black_box && setup.capture.split.is_none() {
        return record_black_box(setup, &mut attempts, stop, sink);
    }
    let recorder = Recorder::open(setup, stop, false)?;
    let mut emitter = RunEmitter::new(&recorder, sink);
    let mut pool = WorkerPool::start(&recorder, &mut attempts, &mut emitter)?;
    pool.record(&mut attempts, &mut emitter)?;
    let may_fork = pool.may_fork;
    drop(pool);
    emitter.finish(None)?;
    if setup.mutating == MutationMode::Survey {
        sink(Recorded::Pace { slowest: recorder.slowest(), may_fork });
    }
    Ok(())
}

/// The same, with a new process for each case, and none run twice to check that.
pub fn record_unchecked(
    setup: &RecordingSetup,
    cases: Cases,
    stop: &AtomicBool,
    sink: RecordedSink,
) -> Result<()> {
    let jobs = cases.size_hint().1.map_or(setup.jobs, |most| most.clamp(1, setup.jobs));
    let setup = &RecordingSetup { jobs, start_mode: StartMode::Fresh, ..setup.clone() };
    let recorder = Recorder::open(setup, stop, false)?;
    let mut emitter = RunEmitter::new(&recorder, sink);
    WorkerPool::start(&recorder, &mut std::iter::empty(), &mut emitter)?
        .record(cases, &mut emitter)?;
    emitter.finish(None)
}

/// Records these cases. Their runs reach the sink in any order.
pub type RecordBatch<'r> = dyn FnMut(Cases, RecordedSink) -> Result<()> + 'r;

/// Starts the program once for all batches. The first that `work` records must be of the user's own
/// cases, since it sets the others' time limit.
pub fn record_on_demand<T>(
    setup: &RecordingSetup,
    stop: &AtomicBool,
    work: impl FnOnce(&mut RecordBatch) -> T,
) -> Result<T> {
    // A generated case may ask for endless work, so it gets only a few times as long as a real one.
    let shorter_timeout = |slowest: Duration| {
        (3 * slowest + Duration::from_millis(500)).min(setup.timeout.unwrap_or(Duration::MAX))
    };
    if setup.capture.black_box {
        let (mut setup, mut is_first) = (setup.clone(), true);
        return Ok(work(&mut |cases, sink| {
            let began = Instant::now();
            record_black_box(&setup, cases, stop, sink)?;
            if std::mem::take(&mut is_first) {
                setup.timeout = Some(shorter_timeout(began.elapsed()));
            }
            Ok(())
        }));
    }
    let recorder = Recorder::open(setup, stop, false)?;
    let mut pool: Option<WorkerPool> = None;
    Ok(work(&mut |cases, sink| {
        let mut emitter = RunEmitter::new(&recorder, sink);
        if let Some(pool) = &mut pool {
            return pool.record(cases, &mut emitter.without_holding());
        }
        pool.insert(WorkerPool::start(&recorder, cases, &mut emitter)?)
            .record(cases, &mut emitter)?;
        // A search's driver has a limit for each of its calls.
        if setup.capture.split != Some(Split::Searched) {
            recorder.shorter_timeout.get_or_init(|| shorter_timeout(recorder.slowest()));
        }
        emitter.finish(None)
    }))
}

/// Records any program by its input, output and exit status alone.
fn record_black_box(
    setup: &RecordingSetup,
    cases: Cases,
    stop: &AtomicBool,
    sink: RecordedSink,
) -> Result<()> {
    debug!(jobs = setup.jobs, folder = %setup.folder.display(), "recording a black box, with no probe");
    let (untraced, dependencies) = (UntracedRunner::of(setup)?, DependencyTracker::of(setup));
    let redaction = setup.redaction()?;
    let run = |case: Case, is_asked| {
        let watch = Some(DependencyWatcher::new(&dependencies, None));
        let UntracedRun { behaviour, stderr, refusal } =
            untraced.run_as(&setup.program, &case, is_asked, watch, None, stop)?;
        let complete = matches!(behaviour.exit, Exit::Code(_));
        Ok(match refusal {
            Some(refusal) => Recorded::Stopped { run: case.name, refusal },
            None => Recorded::Run(Box::new(Run { complete, ..case.into_run(behaviour, stderr) })),
        })
    };
    let mut emit = |mut recorded| {
        if let Recorded::Run(run) | Recorded::Rerun(run) = &mut recorded {
            redaction.run(run, &Units::default());
        }
        sink(Recorded::Dependencies(dependencies.take_pending()));
        sink(recorded);
    };
    record_twice(setup, cases, &run, &mut emit)?;
    in_parallel((0..setup.jobs).map(|_| |case| run(case, true)), cases, stop, |recorded| {
        emit(recorded);
        true
    })?;
    sink(Recorded::Dependencies(dependencies.finish()));
    Ok(())
}

/// Repeats the first few cases, which shows what chance decides. `run` is told whether the user
/// asked for the run.
fn record_twice(
    setup: &RecordingSetup,
    cases: Cases,
    run: &dyn Fn(Case, bool) -> Result<Recorded>,
    sink: RecordedSink,
) -> Result<()> {
    let began = Instant::now();
    for case in cases.take(checks(setup)) {
        let first = run(case.clone(), true)?;
        let behaviour =
            if let Recorded::Run(run) = &first { Some(run.behaviour.clone()) } else { None };
        sink(first);
        let Some(behaviour) = behaviour.filter(|first| first.exit != Exit::TimedOut) else { break };
        let second = match run(case, false) {
            Ok(Recorded::Run(second)) => second,
            Ok(_) | Err(Error::CannotConfine { .. }) => break,
            Err(error) => return Err(error),
        };
        let varies = setup.comparison.differ(&behaviour, &second.behaviour);
        if varies {
            sink(Recorded::Warning(RecorderWarning::BehaviourVaries { run: second.name.clone() }));
        }
        sink(Recorded::Rerun(second));
        if varies || began.elapsed() > TIME_FOR_CHECKS {
            break;
        }
    }
    Ok(())
}
