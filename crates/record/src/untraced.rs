//! Runs a program without tracing it, as for a reference, a checker or a black box.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use runsayer_trace::{Behaviour, Exit, Output};

use crate::error::{During, Error, Result};
use crate::invocation::Template;
use crate::process::{Limits, Started, Unwatched, supervise};
use crate::setup::{Case, Program};

/// Gives the program's behaviour on the case, and its stderr.
pub fn run_untraced(
    program: &Program,
    folder: &Path,
    case: &Case,
    timeout: Option<Duration>,
    stop: &AtomicBool,
) -> Result<(Behaviour, Output)> {
    let private = tempfile::tempdir().during("create a temporary folder")?;
    let invocation = Template::new(program, &[])?.invoke(Some(case), private.path())?;
    let (mut process, mut streams) = Started::spawn(&mut invocation.command(folder)?, None)?;
    let limits = Limits { timeout, stop, is_clock_stopped: &|| false };
    match supervise(&mut process, &mut streams, &mut Unwatched, &limits)? {
        Some(Exit::Interrupted) | None => Err(Error::Interrupted),
        Some(exit) => {
            let [stdout, stderr] = streams.outputs();
            Ok((invocation.behaviour(stdout, exit), invocation.without_private_paths(stderr)))
        }
    }
}
