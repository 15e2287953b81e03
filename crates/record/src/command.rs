//! Records one command: a run for each test if it runs tests, or else one run named `main`.

use std::io::{self, Read, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use runsayer_trace::{Behaviour, Exit, Run, TestOutcome, Trace};
use rustc_hash::FxHashMap;

use crate::delivery::{Delivery, Finished};
use crate::error::{During, Error, Result};
use crate::events::{Collector, FinishedTest, Room, hide_paths};
use crate::process::{Capturing, Started, supervise};
use crate::recorded::Recorded;
use crate::session::Session;
use crate::setup::{Case, Setup};

/// Our stdin is passed on, and becomes the input of `main`.
pub fn record_command(
    setup: &Setup,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(Recorded),
) -> Result<()> {
    let session = Session::open(setup, stop, true)?;
    let [memory, disk] = session.folders(0)?;
    let invocation = session.template.invoke(None, &disk)?;
    let mut delivery = Delivery::new(&session, sink);

    let mut attempts = FxHashMap::<String, u32>::default();
    let mut unfinished = Vec::new();
    let mut on_test = |mut test: FinishedTest| {
        let attempt = attempts.entry(test.name.clone()).or_default();
        *attempt += 1;
        if *attempt > 1 {
            test.name += &format!("#{attempt}");
        }
        match test.outcome {
            Some(outcome) => delivery.deliver(run_of_test(test, Exit::Test(outcome))),
            None => unfinished.push(test),
        }
    };
    let (room, units) = (Room::new(setup.capture.exact), session.catalogue.units());
    let mut collector = Collector::new(memory.join("run"), room, units, &mut on_test)
        .during("create a temporary folder")?;

    let mut command = invocation.command(&setup.folder)?;
    let marker = session.probes.attach(command.stdin(Stdio::piped()), collector.folder());
    let (mut process, mut streams) = Started::spawn(&mut command, Some(marker))?;
    let input = process.take_stdin().map(pass_on_stdin);
    let exit = session
        .with_limits(|limits| supervise(&mut process, &mut streams, &mut collector, limits))?;
    let exit = exit.expect("only a corpus is served by forking");
    let assembly = collector.finish();

    let was_stopped = matches!(exit, Exit::TimedOut | Exit::Interrupted);
    for test in unfinished {
        let exit = if was_stopped { exit } else { Exit::Test(TestOutcome::Crashed) };
        delivery.deliver(run_of_test(test, exit));
    }
    let [stdout, stderr] = session.outputs(streams);
    let said = [stderr.clone(), stdout.clone()];
    if attempts.is_empty() {
        let run = Run {
            name: "main".to_owned(),
            input: input.map(passed_so_far).unwrap_or_default(),
            behaviour: invocation.behaviour(stdout, exit),
            stderr,
            complete: exit.is_its_own(),
            trace: Trace::default(),
        };
        let mut finished = Finished::new(run, assembly);
        hide_paths(&mut finished.run.trace, &invocation.paths);
        delivery.deliver(finished);
    }
    let delivered = delivery.finish(if exit == Exit::Code(0) { &[] } else { &said });
    if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { delivered }
}

fn run_of_test(test: FinishedTest, exit: Exit) -> Finished {
    let [stdout, stderr] = test.output.map(Capturing::output);
    let run = Run {
        name: test.name,
        input: Vec::new(),
        behaviour: Behaviour { stdout, file: None, result: None, exit },
        stderr,
        complete: matches!(exit, Exit::Test(outcome) if outcome != TestOutcome::Crashed),
        trace: Trace::default(),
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
