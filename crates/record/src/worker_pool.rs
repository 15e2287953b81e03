//! Runs cases in parallel, once it has checked that sharing a process's start changes nothing.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use runsayer_trace::{Exit, Split, StartMode};
use tracing::{debug, trace};

use crate::access_control::AccessControl;
use crate::confinement::Sandbox;
use crate::emitter::{FinishedRun, RunEmitter};
use crate::error::{Error, Result};
use crate::events::{CallBatch, Finished, hide_paths};
use crate::fork_server::ForkingWorker;
use crate::language::Probe;
use crate::languages::LANGUAGES;
use crate::recorded::RecorderWarning;
use crate::recorder::{Recorder, WorkerFolders};
use crate::setup::{Case, Cases, MutationMode, RecordingSetup};
use crate::worker::{FreshWorker, Worker, WorkerJob};

/// This many cases are run twice, to see whether forking or chance changes their behaviour.
const MOST_CHECKS: usize = 3;
pub const TIME_FOR_CHECKS: Duration = Duration::from_secs(5);

/// How many cases are run twice. Among attempts, what chance decides is the very thing to keep.
pub fn checks(setup: &RecordingSetup) -> usize {
    let has_a_fault = matches!(setup.mutating, MutationMode::Seed(_));
    // A job may take long, so it is run once.
    let is_a_job = setup.capture.row_key().is_some();
    // A search repeats what it finds, each in a process of its own.
    let is_a_search = setup.capture.split == Some(Split::Searched);
    if has_a_fault || is_a_job || is_a_search || setup.repeat > 1 { 0 } else { MOST_CHECKS }
}

/// Each worker gets a thread. `receive` is called on this one, and says whether to go on.
pub fn in_parallel<C, T: Send>(
    workers: impl ExactSizeIterator<Item = impl FnMut(C) -> Result<T> + Send>,
    cases: impl Iterator<Item = C> + Send,
    stop: &AtomicBool,
    mut receive: impl FnMut(T) -> bool,
) -> Result<()> {
    let cases = Mutex::new(cases);
    let next = || if stop.load(Relaxed) { None } else { cases.lock().ok()?.next() };
    let (sender, receiver) = sync_channel(workers.len());
    std::thread::scope(|scope| {
        for (sender, worker) in vec![sender; workers.len()].into_iter().zip(workers) {
            let results = std::iter::from_fn(&next).map(worker);
            // The other workers may still have finished runs to hand over.
            let mut results = results.take_while(|run| !matches!(run, Err(Error::Interrupted)));
            scope.spawn(move || results.all(|result| sender.send(result).is_ok()));
        }
        // Leaving this loop drops the receiver, which ends the workers.
        for result in receiver {
            if !receive(result?) {
                break;
            }
        }
        if stop.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    })
}

/// A runner for each job. When it is dropped, the programs that it keeps are ended.
pub struct WorkerPool<'s> {
    runners: Vec<CaseRunner<'s>>,
    /// Whether cases may share a process's start, by forking or by keeping it alive.
    pub may_fork: bool,
    /// Which parts are kept, and what they are called, depends on which come first.
    keeps_order: bool,
    stop: &'s AtomicBool,
}

impl<'s> WorkerPool<'s> {
    /// It records the first few cases, to see whether the others may fork.
    pub fn start(recorder: &'s Recorder, cases: Cases, emitter: &mut RunEmitter) -> Result<Self> {
        let RecordingSetup { jobs, start_mode, confinement, .. } = recorder.setup;
        let runner = |number| CaseRunner::new(recorder, number, recorder.access_control(true)?);
        let mut runners = (0..*jobs).map(runner).collect::<Result<Vec<_>>>()?;
        let may_fork = record_checked(&mut runners[0], cases, emitter)?;
        let used = if may_fork { *start_mode } else { StartMode::Fresh };
        debug!(jobs, wanted = ?start_mode, ?used, ?confinement, "chose how processes start");
        let keeps_order = recorder.setup.capture.split.is_some();
        Ok(Self { runners, may_fork, keeps_order, stop: recorder.stop })
    }

    pub fn record(&mut self, cases: Cases, emitter: &mut RunEmitter) -> Result<()> {
        let (runners, may_fork) = (self.runners.iter_mut(), self.may_fork);
        let workers =
            runners.map(|runner| move |(number, case)| Ok((number, runner.run(&case, may_fork)?)));
        let (mut waiting, mut emitted) = (BTreeMap::new(), 0);
        let result = in_parallel(workers, cases.enumerate(), self.stop, |(number, finished)| {
            waiting.insert(if self.keeps_order { number } else { emitted }, finished);
            while let Some(finished) = waiting.remove(&emitted) {
                emitter.emit(finished);
                emitted += 1;
            }
            !emitter.should_give_up()
        });
        waiting.into_values().for_each(|finished| emitter.emit(finished));
        result
    }
}

/// Records one case after another with its worker.
struct CaseRunner<'a> {
    recorder: &'a Recorder<'a>,
    folders: WorkerFolders,
    runs: u64,
    control: AccessControl,
    worker: Box<dyn Worker>,
}

impl<'a> CaseRunner<'a> {
    fn new(recorder: &'a Recorder<'a>, number: usize, control: AccessControl) -> Result<Self> {
        let (folders, words) = (recorder.create_folders(number)?, &recorder.template.words);
        let kept_alive = LANGUAGES.iter().filter_map(|language| language.kept_alive_worker(words));
        let worker: Box<dyn Worker> = match recorder.setup.start_mode {
            StartMode::Fresh => Box::new(FreshWorker),
            StartMode::Forked => Box::new(ForkingWorker::new(words)),
            StartMode::KeptAlive => kept_alive.reduce(Result::or).expect("a language offers it")?,
        };
        Ok(Self { recorder, folders, runs: 0, control, worker })
    }

    fn run(&mut self, case: &Case, may_fork: bool) -> Result<FinishedRun> {
        let Self { recorder, folders, runs, control, worker } = self;
        let (working_folder, copies) = (&recorder.setup.folder, &recorder.copies);
        let invocation =
            recorder.template.invoke(Some(case), working_folder, &folders.disk, copies)?;
        control.begin(invocation.input.clone());
        *runs += 1;
        let (events, mut calls) = (folders.memory.join(runs.to_string()), CallBatch::default());
        let mut on_finished = |finished| {
            if let Finished::Calls(batch) = finished {
                calls.append(batch);
            }
        };
        let mut collector = recorder.collector(events.clone(), &mut on_finished)?;
        let job = &mut WorkerJob {
            words: &invocation.words,
            stdin: &invocation.stdin,
            working_folder,
            events: &events,
            spawn: &|command, events| recorder.spawn(command, events, control),
            watcher: &mut collector,
            limits: recorder.limits(),
        };
        let began = Instant::now();
        let (exit, streams) = if may_fork { worker.run(job) } else { FreshWorker.run(job) }?;
        trace!(?exit, may_fork, took = ?began.elapsed(), "ran a case");
        if exit != Exit::TimedOut {
            recorder.slowest.fetch_max(began.elapsed().as_millis() as u64, Relaxed);
        }
        if exit == Exit::Interrupted {
            return Err(Error::Interrupted);
        }
        let (was_hindered, refusal) =
            (control.has_interfered(exit), control.take_refusal(exit.is_crash()));
        let has_forked = may_fork && worker.has_shared_a_start();
        if control.sandbox().is_some_and(Sandbox::take_is_used) || refusal.is_some() || was_hindered
        {
            // The next run must not find what this one left, nor lack what its start was refused.
            worker.reset();
        }
        if was_hindered {
            debug!("watching or confining a case hindered it, so it is run again");
            drop((invocation, collector));
            return self.run(case, may_fork);
        }
        let [stdout, stderr] = recorder.outputs(streams, control);
        let stderr = invocation.without_private_paths(stderr);
        let run = case.clone().into_run(invocation.behaviour(stdout, exit), stderr);
        let finished = FinishedRun::new(run, collector.finish(), refusal);
        invocation.hide_private_paths(&mut calls);
        let frames = recorder.take_frames(&events);
        let mut finished = FinishedRun { has_forked, calls, frames, ..finished };
        hide_paths(&mut finished.run.trace, &invocation.paths);
        Ok(finished)
    }
}

/// Records the first few cases afresh, and repeats each. Says whether the rest may fork.
fn record_checked(runner: &mut CaseRunner, cases: Cases, emitter: &mut RunEmitter) -> Result<bool> {
    let (recorder, setup, began) = (runner.recorder, runner.recorder.setup, Instant::now());
    let is_kept_alive = setup.start_mode == StartMode::KeptAlive;
    // What imports do can be recorded only in a process that does them.
    let mut may_fork =
        is_kept_alive || setup.start_mode == StartMode::Forked && !setup.capture.imports;
    if checks(setup) == 0 {
        return Ok(may_fork);
    }
    let mut repeater = match recorder.access_control(false) {
        Err(error @ Error::CannotConfine { .. }) => {
            if may_fork && (is_kept_alive || recorder.probes.iter().all(Probe::can_fork)) {
                let reason = format!("forking is checked by repeats, and {error}");
                emitter.warn(RecorderWarning::NotForking { reason });
            }
            return Ok(false);
        }
        control => CaseRunner::new(recorder, setup.jobs, control?)?,
    };
    let mut is_checked = false;
    for case in cases.take(checks(setup)) {
        let fresh = runner.run(&case, false)?;
        if fresh.run.behaviour.exit == Exit::TimedOut || fresh.refusal.is_some() {
            emitter.emit(fresh);
        } else {
            let check = repeat(&mut repeater, &case, &fresh, may_fork);
            // The user's own run is kept, whatever became of its repeat.
            emitter.emit(fresh);
            let RepeatCheck { second, is_safe_to_fork, warning } = check?;
            let varies = matches!(warning, Some(RecorderWarning::BehaviourVaries { .. }));
            (may_fork, is_checked) = (is_safe_to_fork, true);
            warning.into_iter().for_each(|warning| emitter.warn(warning));
            second.into_iter().for_each(|second| emitter.emit_rerun(second));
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

struct RepeatCheck {
    /// The same case again, which shows what chance decides.
    second: Option<FinishedRun>,
    is_safe_to_fork: bool,
    warning: Option<RecorderWarning>,
}

fn repeat(
    repeater: &mut CaseRunner,
    case: &Case,
    fresh: &FinishedRun,
    may_fork: bool,
) -> Result<RepeatCheck> {
    let RecordingSetup { comparison, start_mode, .. } = repeater.recorder.setup;
    let behaves_alike =
        |other: &FinishedRun| !comparison.differ(&fresh.run.behaviour, &other.run.behaviour);
    let says_the_same =
        |other: &FinishedRun| comparison.same_output(&fresh.run.stderr, &other.run.stderr);
    let not_forking = |reason| Some(RecorderWarning::NotForking { reason });

    let mut second = repeater.run(case, may_fork)?;
    let (was_forked, declined) =
        (second.has_forked, repeater.worker.take_refusal().and_then(not_forking));
    let check =
        |second, is_safe_to_fork, warning| Ok(RepeatCheck { second, is_safe_to_fork, warning });
    if was_forked && behaves_alike(&second) && says_the_same(&second) {
        return check(Some(second), true, None);
    }
    let first_was_alike = behaves_alike(&second);
    // A fresh repeat tells forking from chance. If the program declined to fork, its imports ran
    // ahead of their time, which shows if they fail or read the command line.
    let is_in_doubt = was_forked || declined.is_some() || !first_was_alike;
    if may_fork && second.refusal.is_none() && is_in_doubt {
        second = repeater.run(case, false)?;
    }
    let how = if *start_mode == StartMode::KeptAlive { "kept alive" } else { "forked" };
    match second.refusal.take() {
        Some(refusal) if was_forked => {
            let reason = format!(
                "the repeat that checks forking is confined, and it tried to {refusal}; \
                 --unconfined allows that"
            );
            check(None, false, not_forking(reason))
        }
        Some(_) => check(None, false, declined),
        None if !behaves_alike(&second) => {
            let varies = RecorderWarning::BehaviourVaries { run: case.name.clone() };
            check(Some(second), false, Some(varies))
        }
        None if !was_forked => check(Some(second), false, declined),
        None if first_was_alike && !says_the_same(&second) => check(Some(second), true, None),
        None => {
            let reason = format!("{} behaved differently when {how}", case.name);
            check(Some(second), false, not_forking(reason))
        }
    }
}
