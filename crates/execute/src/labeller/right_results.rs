//! What a reference does with an input, for a test to expect.

use runsayer_job::{Error, Observer};
use runsayer_record::Case;
use runsayer_store::Recording;
use runsayer_trace::Behaviour;

use super::command::{LabellerCommand, LabellerKind, Launcher, words};
use super::reference::Reference;

/// As a run of the recording would show it. None unless the reference takes the input by itself,
/// and ends well.
pub fn reference_result(
    command: &LabellerCommand,
    recording: &Recording,
    case: &Case,
    observer: &dyn Observer,
) -> Result<Option<Behaviour>, Error> {
    let LabellerKind::Reference(options) = &command.kind else { return Ok(None) };
    let (words, launcher) = (words(&command.command)?, Launcher::of(command, [recording])?);
    let reference = Reference::new(&words, launcher, recording, options.over(recording)?);
    match reference.and_then(|reference| reference.result(case, observer.stop())) {
        Err(Error::Usage(_)) => Ok(None),
        result => result,
    }
}
