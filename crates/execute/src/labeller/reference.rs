//! Labels by comparing each run with what a trusted program does on the same input.

use std::sync::atomic::AtomicBool;

use runsayer_job::{Error, crash};
use runsayer_record::{Case, Program};
use runsayer_store::Recording;
use runsayer_trace::{Behaviour, Comparison, Equivalence, Exit, Output, Verdict};

use super::command::{LabellerAnswer, Launcher, command};
use super::runtime_errors::{UncaughtError, UncaughtErrorKind};
use super::{ComparisonOptions, results};
use crate::options::{function_name, other_call};
use crate::relocation::program_of;

/// The reference for the runs of one recording.
pub(super) struct Reference {
    program: Program,
    comparison: Comparison,
    /// The runs are calls of a function, and the reference is a command that prints the result.
    prints_result: bool,
}

impl Reference {
    /// `run_stderr` tells which error the run ended with, where that is known.
    pub fn check(
        &self,
        launcher: &Launcher,
        case: &Case,
        behaviour: &Behaviour,
        run_stderr: Option<&Output>,
        stop: &AtomicBool,
    ) -> Result<LabellerAnswer, Error> {
        let (right, stderr) = match launcher.run(&self.program, case, None, stop)? {
            Ok(ran) => ran,
            Err(cause) => return Ok(LabellerAnswer::none(cause)),
        };
        let behaviour = &crate::secrets::revealed(behaviour, &right, &case.input);
        let likeness = match self.prints_result {
            true => results::compare(behaviour, &right, &self.comparison),
            false => self.comparison.compare(behaviour, &right),
        };
        if let Equivalence::Unknown(reason) = likeness {
            return Ok(LabellerAnswer::none(format!("they cannot be compared, since {reason}")));
        }
        let same = likeness == Equivalence::Same;
        let crash =
            (right.exit != Exit::Code(0)).then(|| UncaughtError::of(right.exit, &stderr)).flatten();
        let run_crash = || UncaughtError::of(behaviour.exit, run_stderr?);
        let is_behaviour = |crash: &UncaughtError| match crash.kind {
            UncaughtErrorKind::Assertion | UncaughtErrorKind::Rejection => {
                matches!(right.exit, Exit::Code(_))
            }
            // A function's result names its error.
            UncaughtErrorKind::Fault => {
                same && (right.result.is_some()
                    || run_crash().is_some_and(|own| own.is_like(crash)))
            }
            UncaughtErrorKind::Death => false,
        };
        let complaint = match crash {
            Some(crash) if !is_behaviour(&crash) => {
                return Ok(LabellerAnswer::crashed(crash.message));
            }
            _ if right.exit == Exit::Code(0) || right.stdout.length > 0 => None,
            Some(crash) => Some(crash.message),
            None => crash::complaint(&stderr),
        };
        Ok(LabellerAnswer {
            verdict: Ok(if same { Verdict::Pass } else { Verdict::Fail }),
            complaint,
        })
    }

    pub fn new(
        words: &[String],
        recording: &Recording,
        sameness: &ComparisonOptions,
    ) -> Result<Self, Error> {
        let scrub = if sameness.scrub.is_empty() { &recording.scrub } else { &sameness.scrub };
        let comparison = Comparison::new(scrub, sameness.tolerance.unwrap_or(recording.tolerance))?;
        let function = if let [word] = words { function_name(word) } else { None };
        let (program, prints_result) = match (program_of(recording)?, function) {
            (Program::Call(call), _) => {
                let other =
                    |word: &String| other_call(&call, word, &recording.folder, &recording.sources);
                match words.first().filter(|_| words.len() == 1).map(other).transpose()?.flatten() {
                    Some(call) => (Program::Call(call), false),
                    None => (command(words), true),
                }
            }
            (Program::Command(_), Some(_)) => {
                return Err(Error::usage(
                    "a function is a reference only for runs of --call; give a command, as in \
                     'CMD {}'",
                ));
            }
            (Program::Command(recorded), None) => {
                let wrote = recorded.iter().any(|word| word.to_string_lossy().contains("{out}"));
                if wrote != words.iter().any(|word| word.contains("{out}")) {
                    return Err(Error::usage(
                        "only one of the recorded command and the reference writes {out}, \
                         so they would always differ; give it to both",
                    ));
                }
                (command(words), false)
            }
        };
        Ok(Self { program, comparison, prints_result })
    }
}
