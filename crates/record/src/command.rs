//! Records one command: a run for each call or request if asked, else for each test if it runs
//! tests, or else one run named `main`.

use std::io::{self, Read, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel, sync_channel};
use std::time::{Duration, Instant};

use runsayer_trace::{Behaviour, Exit, Run, TestAlias, TestOutcome};
use tracing::debug;

use crate::emitter::{FailedCommand, FinishedRun, RunEmitter};
use crate::error::{Error, Result};
use crate::events::{CallBatch, Finished, FinishedTest, hide_paths};
use crate::failure::is_build_failure;
use crate::language::Probe;
use crate::process::{command_of, supervise};
use crate::recorded::RecordedSink;
use crate::recorder::{Recorder, WorkerFolders};
use crate::setup::{Case, RecordingSetup};
use crate::test_runs::RunNamer;

const MOST_WAITING_PARTS: usize = 8192;

/// Our stdin is passed on, and becomes the input of `main`. Further attempts get the same.
pub fn record_command(setup: &RecordingSetup, stop: &AtomicBool, sink: RecordedSink) -> Result<()> {
    if setup.capture.split.is_none() {
        return record_attempts(setup, stop, sink);
    }
    // Calls come quicker than a sink stores them, and the program would have to wait.
    let (sender, receiver) = sync_channel(MOST_WAITING_PARTS);
    std::thread::scope(|scope| {
        let recording = scope
            .spawn(move || record_attempts(setup, stop, &mut |recorded| _ = sender.send(recorded)));
        receiver.into_iter().for_each(sink);
        recording.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn record_attempts(setup: &RecordingSetup, stop: &AtomicBool, sink: RecordedSink) -> Result<()> {
    let recorder = Recorder::open(setup, stop, true)?;
    let emitter = RunEmitter::new(&recorder, sink);
    let (namer, input, failure) = Default::default();
    let mut attempts = CommandAttempts { recorder: &recorder, emitter, namer, input, failure };
    let (mut started, mut made) = (0, 0);
    while made < setup.repeat && (started == 0 || !stop.load(Ordering::Relaxed)) {
        if attempts.make(started)? {
            made += 1;
        } else {
            debug!("watching the command hindered it, so it is run again");
            // The new runs get the same names, and so take the place of these.
            (attempts.namer, made) = (RunNamer::default(), 0);
            attempts.emitter.forget_parts();
        }
        started += 1;
    }
    let emitted = attempts.emitter.finish(attempts.failure);
    if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { emitted }
}

struct CommandAttempts<'s> {
    recorder: &'s Recorder<'s>,
    emitter: RunEmitter<'s>,
    namer: RunNamer,
    /// What the first attempt was given.
    input: Option<Vec<u8>>,
    /// Of the latest attempt.
    failure: Option<FailedCommand>,
}

impl CommandAttempts<'_> {
    /// False if being watched hindered the command.
    fn make(&mut self, number: usize) -> Result<bool> {
        let Self { recorder, emitter, namer, input, failure } = self;
        let (folder, WorkerFolders { memory, disk }) =
            (&recorder.setup.folder, recorder.create_folders(number)?);
        let invocation = recorder.template.invoke(None, folder, &disk, &recorder.copies)?;
        let control = recorder.access_control(true)?;

        let (mut has_tests, mut has_failures, mut unfinished) = (false, false, Vec::new());
        let (mut has_runner, mut refusals) = (false, Vec::new());
        let mut cut_short = CallBatch::default();
        let mut emit = |test, exit: Exit, emitter: &mut RunEmitter| {
            // Tests are heard of a little late, so each refusal is put down to the next that fails.
            if let Some(sandbox) = control.sandbox() {
                refusals.extend(sandbox.take_refusals(exit.is_crash()));
            }
            let refusal = exit.is_crash().then(|| refusals.pop()).flatten();
            has_failures |= exit.is_crash();
            let ready = namer.of_test(run_of_test(test, exit, refusal));
            ready.into_iter().for_each(|run| emitter.emit(run));
        };
        let mut on_finished = |finished| match finished {
            Finished::Test(test) => {
                has_tests = true;
                has_runner |= test.has_runner;
                match test.outcome {
                    Some(outcome) => emit(*test, Exit::Test(outcome), emitter),
                    None => unfinished.push(*test),
                }
            }
            Finished::Calls(mut batch) => {
                invocation.hide_private_paths(&mut batch);
                // They wait to hear how the command ends.
                cut_short.calls.extend(batch.calls.extract_if(.., |call| call.digest.is_none()));
                emitter.emit_calls(batch, None, None);
            }
        };
        let mut collector = recorder.collector(memory.join("run"), &mut on_finished)?;

        let mut command = command_of(&invocation.words, folder);
        let (mut process, mut streams) =
            recorder.spawn(command.stdin(Stdio::piped()), collector.folder(), &control)?;
        let passed = process.take_stdin().and_then(|mut stdin| match input.clone() {
            None => Some(pass_on_stdin(stdin)),
            Some(earlier) => {
                std::thread::spawn(move || stdin.write_all(&earlier));
                None
            }
        });
        let exit = supervise(&mut process, &mut streams, &mut collector, &recorder.limits())?;
        let exit = exit.expect("only a corpus is served by forking");
        let builder = collector.finish();
        for path in &builder.unrecorded_files {
            let cause = "a process ran it after the test or fixture that had started that process; \
                         start one for each test";
            recorder.registry.warn_untraced(path, cause);
        }
        let input = input.get_or_insert_with(|| passed.map(passed_so_far).unwrap_or_default());

        let was_stopped = matches!(exit, Exit::TimedOut | Exit::Interrupted);
        for test in unfinished {
            emit(test, if was_stopped { exit } else { Exit::Test(TestOutcome::Crashed) }, emitter);
        }
        if control.sandbox().is_none() && control.has_interfered(exit) {
            return Ok(false);
        }
        let [stdout, stderr] = recorder.outputs(streams, &control);
        let failed = || FailedCommand { exit, stderr: stderr.clone(), stdout: stdout.clone() };
        *failure = exit.is_crash().then(failed);
        // A failure that no test accounts for, as of a fixture or a build, must show in some run.
        let is_unaccounted =
            || !has_failures || is_build_failure(&stderr) || is_build_failure(&stdout);
        let is_kept =
            |probe: &dyn Probe| probe.keeps_work_outside_tests(&builder.trace, has_runner);
        let has_own_work = !has_tests || recorder.probes.iter().any(is_kept);
        debug!(?exit, has_tests, has_own_work, "the command has ended");
        if has_own_work || exit.is_crash() && exit != Exit::Interrupted && is_unaccounted() {
            let case = Case { name: "main".to_owned(), input: input.clone(), ..Case::default() };
            let run = case.into_run(invocation.behaviour(stdout, exit), stderr);
            let mut finished =
                FinishedRun::new(run, builder, control.take_refusal(exit.is_crash()));
            hide_paths(&mut finished.run.trace, &invocation.paths);
            finished.frames = recorder.take_frames(&memory.join("run"));
            match recorder.setup.capture.split {
                Some(_) => emitter.emit_split(FinishedRun { calls: cut_short, ..finished }, None),
                None => emitter.emit(namer.attempt(finished)),
            }
        }
        Ok(true)
    }
}

fn run_of_test(test: FinishedTest, exit: Exit, refusal: Option<String>) -> FinishedRun {
    let [arguments, stdout, stderr, aliases] = test.streams;
    let alias = |line: &str| {
        line.split_once('\t')
            .map(|(class, name)| TestAlias { class: class.into(), name: name.into() })
    };
    let case = Case { name: test.name, input: arguments.start, ..Case::default() };
    let run = case.into_run(Behaviour { stdout, file: None, result: None, exit }, stderr);
    let complete = matches!(exit, Exit::Test(outcome) if outcome != TestOutcome::Crashed);
    let aliases = aliases.text().lines().filter_map(alias).collect();
    FinishedRun::new(Run { complete, aliases, ..run }, test.builder, refusal)
}

/// Our stdin may never end, so it is copied as it comes, by a thread that nobody waits for.
fn pass_on_stdin(mut program: ChildStdin) -> Receiver<Vec<u8>> {
    let (passed, receiver) = channel();
    let is_in_background = rustix::termios::tcgetpgrp(io::stdin())
        .is_ok_and(|foreground| foreground != rustix::process::getpgrp());
    // Reading the terminal from the background would suspend us.
    if !is_in_background {
        std::thread::spawn(move || {
            let (mut buffer, mut room) = (vec![0; 1 << 16], Case::LIMIT);
            while let Ok(length @ 1..) = io::stdin().read(&mut buffer) {
                let kept = &buffer[..length.min(room)];
                room -= kept.len();
                if !kept.is_empty() && passed.send(kept.to_vec()).is_err()
                    || program.write_all(&buffer[..length]).is_err()
                {
                    break;
                }
            }
        });
    }
    receiver
}

fn passed_so_far(pieces: Receiver<Vec<u8>>) -> Vec<u8> {
    let deadline = Instant::now() + Duration::from_millis(10);
    let next = || pieces.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    std::iter::from_fn(next).flatten().collect()
}
