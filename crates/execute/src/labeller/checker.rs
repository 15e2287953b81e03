//! Labels by the exit status of a checker, which is shown each run's input and output.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::{env, fs};

use runsayer_job::{Error, crash};
use runsayer_record::Case;
use runsayer_store::Recording;
use runsayer_trace::{Behaviour, Exit, Output, Run, Split, Verdict, mask};

use super::command::{LabellerAnswer, Launcher, command, words};
use super::runtime_errors::{UncaughtError, UncaughtErrorKind};
use crate::inputs::stored_case;
use crate::parts::plain;
use crate::{TIMEOUT_FOR_AN_INPUT, config};

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
/// These exit 2 on trouble, even when they are told to say nothing.
const COMPARING_TOOLS: [&str; 3] = ["cmp", "diff", "grep"];

/// `{}` or `@@` is the input's file. The output is on stdin, and in the file `{out}`.
#[derive(Debug)]
pub struct Checker {
    pub(super) words: Vec<String>,
    pub(super) launcher: Launcher,
}

impl Checker {
    pub fn new(command: &str, folder: PathBuf) -> Result<Self, Error> {
        let words = words(command)?;
        let redaction = crate::secrets::of_command(&words, &folder, [])?;
        let confinement = config::confinement(false, &folder)?;
        let launcher = Launcher::new(folder, Some(TIMEOUT_FOR_AN_INPUT), confinement, redaction)?;
        Ok(Self { words, launcher })
    }

    /// The files that its words name.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.words.iter().map(|word| self.launcher.folder().join(word));
        paths.filter(|path| path.is_file())
    }

    /// Whether it exits 0 for the run. None when it gives no answer. A crash is an error, since
    /// a fact either holds or does not.
    pub fn accepts(
        &self,
        run: &Run,
        recording: &Recording,
        stop: &AtomicBool,
    ) -> Result<Option<bool>, Error> {
        let folder = self.launcher.folder();
        let case = stored_case(&run.name, &run.provenance, run.input.clone(), recording, folder)?;
        let answer = match recording.capture.split {
            Some(Split::Calls(_)) => {
                self.check(&plain::case(&case), &plain::behaviour(&run.behaviour), stop)
            }
            _ => self.check(&case, &run.behaviour, stop),
        };
        match answer? {
            LabellerAnswer { complaint: Some(error), .. } => Err(Error::usage(format!(
                "the fact `{}` crashed on {:?}: {error}; make it exit 0 or 1 for every run",
                shell_words::join(&self.words),
                run.name
            ))),
            answer => Ok(answer.verdict.ok().map(|verdict| verdict == Verdict::Pass)),
        }
    }

    pub(super) fn check(
        &self,
        case: &Case,
        behaviour: &Behaviour,
        stop: &AtomicBool,
    ) -> Result<LabellerAnswer, Error> {
        let output = runsayer_trace::revealed_output(behaviour.output(), &[&case.input]);
        if mask::stands_for_a_secret_in(&output.start) {
            return Ok(LabellerAnswer::none(
                "the output had a secret, which was not stored; use --reference, or record with \
                 `--redact '!*'` to keep secrets",
            ));
        }
        if output.is_cut() {
            return Ok(LabellerAnswer::none(
                "only the start of the output was kept, which is too little to check",
            ));
        }
        let scratch = tempfile::tempdir().map_err(Error::writing(&env::temp_dir()))?;
        let out = scratch.path().join("output");
        fs::write(&out, &output.start).map_err(Error::writing(&out))?;
        // Here `{out}` is a file to read, so it is filled in as a field would be.
        let program = command(self.words.iter().map(|word| word.replace("{out}", "{the output}")));
        let fields = vec![("the output".into(), out.to_string_lossy().into())];
        let case = Case { fields, ..case.clone() };
        Ok(match self.launcher.run(&program, &case, Some(&out), stop)? {
            Err(cause) => LabellerAnswer::none(cause),
            Ok((checker, stderr)) => match self.verdict(checker.exit, &stderr) {
                Ok(verdict) => LabellerAnswer::of(verdict),
                Err(error) => LabellerAnswer::crashed(error),
            },
        })
    }

    /// Or else the error that it crashed with.
    fn verdict(&self, exit: Exit, stderr: &Output) -> Result<Verdict, String> {
        let program = self.words[0].rsplit('/').next().unwrap_or_default();
        if exit == Exit::Code(0) {
            let is_shell = program.rsplit('.').next().is_some_and(|end| SHELLS.contains(&end));
            return UncaughtError::survived(stderr, is_shell)
                .map_or(Ok(Verdict::Pass), |crash| Err(crash.message));
        }
        match (UncaughtError::of(exit, stderr), crash::complaint(stderr)) {
            (Some(crash), _) if crash.kind == UncaughtErrorKind::Assertion => Ok(Verdict::Fail),
            (Some(crash), _) => Err(crash.message),
            // 1 is a checker's "no". Tools and argument parsers report trouble with more.
            _ if exit == Exit::Code(1) => Ok(Verdict::Fail),
            (None, Some(complaint)) => {
                Err(format!("{complaint} (a checker exits 1 for a wrong run)"))
            }
            _ if COMPARING_TOOLS.contains(&program) => {
                Err(format!("{program} could not read a file"))
            }
            _ => Ok(Verdict::Fail),
        }
    }
}
