//! Records the requests of a command that has to end by itself, as a test suite does.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use super::ports::listening_addresses;
use crate::command::record_command;
use crate::error::{Error, Result};
use crate::process::ProcessFamily;
use crate::recorded::{Recorded, RecordedSink};
use crate::setup::RecordingSetup;

const TIME_FOR_A_FIRST_REQUEST: Duration = Duration::from_secs(30);
const TIME_BETWEEN_LOOKS: Duration = Duration::from_secs(1);
const TIME_TO_NOTICE_A_STOP: Duration = Duration::from_millis(20);

/// Gives up on a server that waits for requests which nobody will send, unless it has a time limit.
pub fn record_unattended(
    setup: &RecordingSetup,
    stop: &AtomicBool,
    sink: RecordedSink,
) -> Result<()> {
    let [has_request, is_over] = &[false, false].map(AtomicBool::new);
    let watch = || {
        let (mut looked, mut waited) = (Instant::now(), Duration::ZERO);
        while !is_over.load(Relaxed) {
            if looked.elapsed() >= TIME_BETWEEN_LOOKS {
                let ours = || ProcessFamily::default().members(&[rustix::process::getpid()]);
                let is_waiting = setup.timeout.is_none()
                    && !has_request.load(Relaxed)
                    && !listening_addresses(&ours()).is_empty();
                waited = if is_waiting { waited + looked.elapsed() } else { Duration::ZERO };
                looked = Instant::now();
            }
            let is_in_vain = waited >= TIME_FOR_A_FIRST_REQUEST;
            if is_in_vain || stop.load(Relaxed) {
                is_over.store(true, Relaxed);
                return is_in_vain;
            }
            thread::park_timeout(TIME_TO_NOTICE_A_STOP);
        }
        false
    };
    thread::scope(|threads| {
        let watcher = threads.spawn(watch);
        let recorded = record_command(setup, is_over, &mut |recorded| {
            has_request.fetch_or(matches!(recorded, Recorded::Run(_)), Relaxed);
            sink(recorded);
        });
        is_over.store(true, Relaxed);
        watcher.thread().unpark();
        if !watcher.join().expect("watching does not panic") {
            return recorded;
        }
        Err(Error::BadCommand {
            cause: format!(
                "the command has listened on a port for {} seconds, and got no request; give \
                 --inputs a HAR file to send it, or --timeout if its own tests take that long to start",
                TIME_FOR_A_FIRST_REQUEST.as_secs()
            ),
        })
    })
}
