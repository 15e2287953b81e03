//! A reference or a checker, ready for runs like those of one recording.

use std::sync::atomic::AtomicBool;

use runsayer_job::Error;
use runsayer_record::Case;
use runsayer_store::Recording;
use runsayer_trace::{Behaviour, Output};

use super::checker::Checker;
use super::command::{LabellerAnswer, LabellerCommand, LabellerKind, Launcher, words};
use super::reference::Reference;

/// Gives verdicts on runs like those of one recording.
pub struct ProgramLabeller(LabellingMethod);

enum LabellingMethod {
    Reference(Box<Reference>, Launcher),
    Checker(Checker),
}

impl ProgramLabeller {
    pub fn new(command: &LabellerCommand, recording: &Recording) -> Result<Self, Error> {
        Self::with_launcher(command, Launcher::of(command, [recording])?, recording)
    }

    pub(super) fn with_launcher(
        command: &LabellerCommand,
        launcher: Launcher,
        recording: &Recording,
    ) -> Result<Self, Error> {
        let words = words(&command.command)?;
        Ok(Self(match &command.kind {
            LabellerKind::Reference(options) => LabellingMethod::Reference(
                Box::new(Reference::new(&words, recording, options)?),
                launcher,
            ),
            LabellerKind::Checker => LabellingMethod::Checker(Checker { words, launcher }),
        }))
    }

    /// `stderr` tells which error the run ended with, where that is known.
    pub fn ask(
        &self,
        case: &Case,
        behaviour: &Behaviour,
        stderr: Option<&Output>,
        stop: &AtomicBool,
    ) -> Result<LabellerAnswer, Error> {
        match &self.0 {
            LabellingMethod::Reference(reference, launcher) => {
                reference.check(launcher, case, behaviour, stderr, stop)
            }
            LabellingMethod::Checker(checker) => checker.check(case, behaviour, stop),
        }
    }
}
