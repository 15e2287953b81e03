//! What a recorded command said when it failed, other than in a test of the traced code.

use runsayer_record::Failure;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, TestOutcome};

use crate::{Error, Observer, Warning};

/// So many failed tests are looked at for one that ran no traced code.
const MOST_TESTS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct CommandFailure {
    /// The run that shows it.
    pub run: String,
    pub said: Failure,
}

impl CommandFailure {
    pub(crate) fn warn(&self, observer: &dyn Observer) {
        observer.warn(&Warning::CommandFailed(self.clone()));
    }
}

/// The command's own failure, or else that of a test which never came to the traced code, as when
/// its file cannot be imported. `runs` are those of one recording without inputs.
pub(super) fn find(store: &Store, runs: &[Entry]) -> Result<Option<CommandFailure>, Error> {
    let own = runs.iter().find(|entry| matches!(entry.exit, Exit::Code(1..) | Exit::Signal(_)));
    let mut failed =
        runs.iter().filter(|entry| entry.exit == Exit::Test(TestOutcome::Failed)).peekable();
    let units = store.units(failed.peek().copied())?;
    let is_untraced = |entry: &&Entry| {
        let run = store.packed(entry).and_then(|packed| packed.unpack(&units));
        run.is_ok_and(|run| run.trace.is_empty())
    };
    let Some(entry) = own.or_else(|| failed.take(MOST_TESTS).find(is_untraced)) else {
        return Ok(None);
    };
    let said = Failure::find(&store.stderr(entry)?, &store.behaviour(entry)?.stdout, entry.exit);
    Ok(Some(CommandFailure { run: entry.name.clone(), said }))
}
