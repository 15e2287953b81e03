//! Records one command: a run for each test if it runs tests, or else one run named `main`.

use std::io::{self, Read, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use runsayer_trace::{Behaviour, Exit, Provenance, Run, TestAlias, TestOutcome, Trace, Units};

use crate::delivery::{Delivery, Ending, Finished};
use crate::error::{During, Error, Result};
use crate::events::{Collector, FinishedTest, Room, hide_paths};
use crate::failure::is_build_failure;
use crate::naming::Naming;
use crate::process::{Started, supervise};
use crate::recorded::{Recorded, Warning};
use crate::session::Session;
use crate::setup::{Case, Setup};

/// Our stdin is passed on, and becomes the input of `main`. Further attempts get the same.
pub fn record_command(
    setup: &Setup,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(Recorded),
) -> Result<()> {
    let session = Session::open(setup, stop, true)?;
    let delivery = Delivery::new(&session, sink);
    let mut attempts =
        Attempts { session: &session, delivery, naming: Naming::default(), input: None };
    let (mut failed, mut started, mut made) = (None, 0, 0);
    while made < setup.repeat && (started == 0 || !stop.load(Ordering::Relaxed)) {
        match attempts.make(started)? {
            Some(ending) => {
                (failed, made) = (Some(ending).filter(|ending| ending.exit.is_crash()), made + 1)
            }
            // The new runs get the same names, and so take the place of these.
            None => (attempts.naming, made) = (Naming::default(), 0),
        }
        started += 1;
    }
    let delivered = attempts.delivery.finish(failed);
    if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { delivered }
}

struct Attempts<'s> {
    session: &'s Session<'s>,
    delivery: Delivery<'s>,
    naming: Naming,
    /// What the first attempt was given.
    input: Option<Vec<u8>>,
}

impl Attempts<'_> {
    /// Gives nothing if being watched hindered the command.
    fn make(&mut self, number: usize) -> Result<Option<Ending>> {
        let Self { session, delivery, naming, input } = self;
        let (setup, [memory, disk]) = (session.setup, session.folders(number)?);
        let invocation = session.template.invoke(None, &setup.folder, &disk, &session.copies)?;
        let oversight = session.oversight(true)?;

        let (mut has_tests, mut has_failures, mut unfinished) = (false, false, Vec::new());
        let (mut has_runner, mut refusals) = (false, Vec::new());
        let mut deliver = |test, exit: Exit| {
            // Tests are heard of a little late, so each refusal is put down to the next that fails.
            refusals.extend(
                oversight
                    .sandbox()
                    .into_iter()
                    .flat_map(|sandbox| sandbox.take_refusals(exit.is_crash())),
            );
            let refusal = exit.is_crash().then(|| refusals.pop()).flatten();
            has_failures |= exit.is_crash();
            let test = Finished { refusal, ..run_of_test(test, exit) };
            naming.of_test(test).into_iter().for_each(|it| delivery.deliver(it));
        };
        let mut on_test = |test: FinishedTest| {
            has_tests = true;
            has_runner |= test.has_runner;
            match test.outcome {
                Some(outcome) => deliver(test, Exit::Test(outcome)),
                None => unfinished.push(test),
            }
        };
        let (room, units) = (Room::new(setup.capture.exact), session.catalogue.units());
        let mut collector = Collector::new(memory.join("run"), room, units, &mut on_test)
            .during("create a temporary folder")?;

        let mut command = invocation.command(&setup.folder)?;
        let marker = session.probes.attach(command.stdin(Stdio::piped()), collector.folder());
        let (mut process, mut streams) = Started::spawn(&mut command, Some(marker), &oversight)?;
        let passed = process.take_stdin().and_then(|mut stdin| match input.clone() {
            None => Some(pass_on_stdin(stdin)),
            Some(earlier) => {
                std::thread::spawn(move || stdin.write_all(&earlier));
                None
            }
        });
        let exit = session
            .with_limits(|limits| supervise(&mut process, &mut streams, &mut collector, limits))?;
        let exit = exit.expect("only a corpus is served by forking");
        let assembly = collector.finish();
        for path in &assembly.unrecorded_files {
            let cause = "a process ran it after the test or fixture that had started that process; \
                         start one for each test";
            session
                .catalogue
                .warn(Warning::FileNotTraced { path: path.into(), cause: cause.into() });
        }
        let input = input.get_or_insert_with(|| passed.map(passed_so_far).unwrap_or_default());

        let was_stopped = matches!(exit, Exit::TimedOut | Exit::Interrupted);
        for test in unfinished {
            deliver(test, if was_stopped { exit } else { Exit::Test(TestOutcome::Crashed) });
        }
        if oversight.sandbox().is_none() && oversight.has_interfered(exit) {
            return Ok(None);
        }
        let [stdout, stderr] = session.outputs(streams, &oversight);
        let ending = Ending { exit, stderr: stderr.clone(), stdout: stdout.clone() };
        // A failure that no test accounts for, as of a fixture or a build, must show in some run.
        let is_unaccounted =
            || !has_failures || is_build_failure(&stderr) || is_build_failure(&stdout);
        let units = units.read().expect("no thread panics while it adds a unit");
        let has_own_work = !has_tests
            || !has_runner && calls_a_function(&assembly.trace, &units)
            || session.probes.native.may_be_of_ctest(&assembly.trace, &units);
        drop(units);
        if has_own_work || exit.is_crash() && exit != Exit::Interrupted && is_unaccounted() {
            let run = Run {
                name: "main".to_owned(),
                input: input.clone(),
                behaviour: invocation.behaviour(stdout, exit),
                stderr,
                complete: exit.is_its_own(),
                trace: Trace::default(),
                provenance: Provenance::Given,
                aliases: Vec::new(),
            };
            let mut finished = Finished {
                refusal: oversight.take_refusal(exit.is_crash()),
                ..Finished::new(run, assembly)
            };
            hide_paths(&mut finished.run.trace, &invocation.paths);
            delivery.deliver(naming.attempt(finished));
        }
        Ok(Some(ending))
    }
}

/// A script's top level does not count, since it may do no more than start the tests.
fn calls_a_function(trace: &Trace, units: &Units) -> bool {
    trace.functions(units).any(|function| units.function(function).name != "<module>")
}

fn run_of_test(test: FinishedTest, exit: Exit) -> Finished {
    let [arguments, stdout, stderr, aliases] = test.streams;
    let alias = |line: &str| {
        line.split_once('\t')
            .map(|(class, name)| TestAlias { class: class.into(), name: name.into() })
    };
    let run = Run {
        name: test.name,
        input: arguments.start,
        behaviour: Behaviour { stdout, file: None, result: None, exit },
        stderr,
        complete: matches!(exit, Exit::Test(outcome) if outcome != TestOutcome::Crashed),
        trace: Trace::default(),
        provenance: Provenance::Given,
        aliases: aliases.text().lines().filter_map(alias).collect(),
    };
    Finished::new(run, test.assembly)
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
