//! What a user asked `record` for, by flags or in a file.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use runsayer_job::Error;
use runsayer_record::{FunctionCall, FunctionFilter, Program, source_in};
use runsayer_trace::{Capture, Exit, KeptKinds, Redaction, Split, StartMode, TestOutcome, Verdict};

/// Whatever is empty or None was not said.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordOptions {
    pub command: Vec<OsString>,
    /// `MODULE:FUNCTION` or `CLASS:METHOD`.
    pub call: Option<String>,
    pub python: Option<OsString>,
    /// Each may be a list, as Java takes one.
    pub class_path: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    pub inputs: Option<PathBuf>,
    /// Leave out the inputs that `runsayer.toml` names.
    pub no_inputs: bool,
    pub id: Option<String>,
    /// A function, or `request`.
    pub each: Option<String>,
    /// The key of the rows that the command writes.
    pub rows: Option<String>,
    /// Leave out the `each` or `rows` of `runsayer.toml`.
    pub no_split: bool,
    /// So many distinct calls, requests or rows are all kept.
    pub max_runs: Option<u64>,
    /// In seconds; 0 is no limit.
    pub timeout: Option<f64>,
    pub jobs: Option<usize>,
    pub fork: Option<bool>,
    pub keep_alive: Option<bool>,
    pub exact: Option<bool>,
    pub imports: Option<bool>,
    pub black_box: Option<bool>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub keep: Option<KeptKinds>,
    pub ignore_assertions: Option<bool>,
    pub redact: Vec<String>,
    pub outcomes: Option<OutcomeLabels>,
    pub scrub: Vec<String>,
    pub tolerance: Option<f64>,
    /// How many attempts are made at each input or test.
    pub repeat: Option<usize>,
    /// Run every input, even one whose stored run is up to date.
    pub force: bool,
    /// Confine no run, even one that the user did not ask for.
    pub unconfined: bool,
}

/// Which of a test framework's outcomes become labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutcomeLabels {
    #[default]
    All,
    Failures,
    None,
}

impl OutcomeLabels {
    pub(super) fn verdict(self, exit: Exit) -> Option<Verdict> {
        match (self, exit) {
            (Self::None, _) => None,
            (Self::All, Exit::Test(TestOutcome::Passed)) => Some(Verdict::Pass),
            (_, Exit::Test(TestOutcome::Failed | TestOutcome::Crashed)) => Some(Verdict::Fail),
            _ => None,
        }
    }
}

impl FromStr for OutcomeLabels {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word.to_ascii_lowercase().as_str() {
            "all" => Ok(Self::All),
            "failures" => Ok(Self::Failures),
            "none" => Ok(Self::None),
            _ => Err(format!("outcomes cannot be {word:?}; choose all, failures or none")),
        }
    }
}

impl RecordOptions {
    pub(crate) fn names_program(&self) -> bool {
        !self.command.is_empty() || self.call.is_some()
    }

    /// Lays these flags over the options of a file or an earlier recording. The program runs in the
    /// folder of whichever of the two names it; that folder is returned, and every relative path
    /// starts there.
    pub(super) fn over(
        self,
        file: Self,
        file_folder: &Path,
        working_folder: &Path,
    ) -> (PathBuf, Self) {
        let flags_lead = self.names_program() || !file.names_program();
        let folder = if flags_lead { working_folder } else { file_folder };
        let flags = self.rebased(working_folder, folder);
        let file = file.rebased(file_folder, folder);
        let inputs = flags.inputs.or(file.inputs).filter(|_| !flags.no_inputs);
        let has_rows = inputs.as_ref().is_some_and(|path| !folder.join(path).is_dir());
        let names_sources = !flags.sources.is_empty();
        let names_parts = flags.each.is_some() || flags.rows.is_some() || flags.no_split;
        let options = Self {
            command: if flags_lead { flags.command } else { file.command },
            call: if flags_lead { flags.call } else { file.call },
            python: flags.python.or(file.python),
            class_path: said_or(flags.class_path, file.class_path),
            sources: said_or(flags.sources, file.sources),
            inputs,
            id: flags.id.or(file.id.filter(|_| has_rows)),
            each: if names_parts { flags.each } else { file.each },
            rows: if names_parts { flags.rows } else { file.rows },
            max_runs: flags.max_runs.or(file.max_runs),
            timeout: flags.timeout.or(file.timeout),
            jobs: flags.jobs.or(file.jobs),
            fork: flags.fork.or(file.fork),
            keep_alive: flags.keep_alive.or(file.keep_alive),
            exact: flags.exact.or(file.exact),
            imports: flags.imports.or(file.imports),
            // Naming the code to trace asks for a trace.
            black_box: flags.black_box.or(file.black_box.filter(|_| !names_sources)),
            include: said_or(flags.include, file.include),
            exclude: said_or(flags.exclude, file.exclude),
            keep: flags.keep.or(file.keep),
            ignore_assertions: flags.ignore_assertions.or(file.ignore_assertions),
            // A flag must not let out what the project keeps in.
            redact: [flags.redact, file.redact].concat(),
            outcomes: flags.outcomes.or(file.outcomes),
            scrub: said_or(flags.scrub, file.scrub),
            tolerance: flags.tolerance.or(file.tolerance),
            unconfined: flags.unconfined || file.unconfined,
            ..flags
        };
        (folder.to_owned(), options)
    }

    /// Paths stay as they were written where they can, since a program may print its input's.
    fn rebased(mut self, from: &Path, to: &Path) -> Self {
        if from != to {
            self.sources.iter_mut().for_each(|source| *source = source_in(from, source));
            let entries = self.class_path.iter().flat_map(std::env::split_paths);
            self.class_path = entries.map(|entry| from.join(entry)).collect();
            self.inputs = self.inputs.map(|inputs| from.join(inputs));
            let is_path = |python: &&mut OsString| Path::new(python).components().count() > 1;
            if let Some(python) = self.python.as_mut().filter(is_path) {
                *python = from.join(&python).into();
            }
        }
        self
    }

    pub(super) fn capture(&self) -> Result<Capture, Error> {
        let sorted =
            |patterns: &[String]| BTreeSet::from_iter(patterns).into_iter().cloned().collect();
        let redact = sorted(&self.redact);
        let split = self.split()?;
        if self.black_box == Some(true) {
            return match split {
                Some(Split::Requests) if self.has_traffic() => {
                    Ok(Capture { black_box: true, redact, split, ..Capture::default() })
                }
                Some(Split::Calls(_) | Split::Requests) => {
                    Err(Error::usage("--each needs a traced program; drop --black-box"))
                }
                _ => Ok(Capture { black_box: true, redact, split, ..Capture::default() }),
            };
        }
        let capture = Capture {
            exact: self.exact.unwrap_or(false),
            imports: self.imports.unwrap_or(false),
            black_box: false,
            include: sorted(&self.include),
            exclude: sorted(&self.exclude),
            keep: self.keep.unwrap_or_default(),
            ignore_assertions: self.ignore_assertions.unwrap_or(false),
            redact,
            split,
        };
        // A slip in a pattern is reported before any input is read.
        FunctionFilter::new(&capture).map_err(runsayer_record::Error::BadPattern)?;
        Redaction::new(&capture.redact).map_err(runsayer_record::Error::BadName)?;
        Ok(capture)
    }

    fn has_traffic(&self) -> bool {
        self.inputs.as_deref().is_some_and(runsayer_files::har::is_har)
    }

    fn split(&self) -> Result<Option<Split>, Error> {
        Ok(match (self.each.as_deref(), &self.rows) {
            (Some(_), Some(_)) => return Err(Error::usage("give --each or --rows, and not both")),
            (Some(""), _) => {
                return Err(Error::usage(
                    "--each needs a function here; `runsayer record --each -- CMD` names some",
                ));
            }
            (_, Some(_)) if self.call.is_some() => {
                return Err(Error::usage(
                    "--rows splits the table that a command writes; drop --call",
                ));
            }
            (_, Some(key)) if key.is_empty() || key.contains('=') => {
                return Err(Error::usage("--rows needs the name of a column, with no `=` in it"));
            }
            (Some("request" | "requests"), _) => Some(Split::Requests),
            (Some(function), _) => Some(Split::Calls(function.to_owned())),
            (None, None) if self.has_traffic() => Some(Split::Requests),
            (None, key) => key.clone().map(Split::Rows),
        })
    }

    /// The options that ask for it.
    pub(crate) fn with_split(mut self, split: Option<&Split>) -> Self {
        match split.cloned() {
            Some(Split::Calls(function)) => self.each = Some(function),
            Some(Split::Requests) => self.each = Some("request".to_owned()),
            Some(Split::Rows(key)) => self.rows = Some(key),
            Some(Split::Searched) | None => {}
        }
        self
    }

    pub(super) fn program(&self) -> Result<Program, Error> {
        match (&self.call, self.command.is_empty()) {
            (None, false) => Ok(Program::Command(self.command.clone())),
            (None, true) => Err(Error::usage(
                "there is nothing to record; give a command after `--`, as in \
                 `runsayer record -- pytest`, or set `command` in runsayer.toml",
            )),
            (Some(_), false) => Err(Error::usage("--call stands in place of a command; drop one")),
            (Some(call), true) => {
                let (module, function) = function_name(call).ok_or_else(|| {
                    Error::usage(format!(
                        "--call {call:?} is not MODULE:FUNCTION; write it like shop.pricing:total, \
                         or shop.Price:total for a JVM method"
                    ))
                })?;
                let interpreter = self.python.clone().unwrap_or_else(|| "python3".into());
                let call = FunctionCall {
                    interpreter,
                    module,
                    function,
                    class_path: self.class_path.clone(),
                    ..FunctionCall::default()
                };
                Ok(Program::Call(call))
            }
        }
    }

    /// A compiled function is kept alive without being asked.
    pub(crate) fn start_mode(&self, program: &Program) -> StartMode {
        // Forks share their parent's hash seed, which may be just what varies.
        let may_fork = self.fork.unwrap_or(true) && self.repeat.unwrap_or(1) == 1;
        // A library of frames may have started threads, which a fork would lack.
        if self.rows.is_some() {
            return StartMode::Fresh;
        }
        let is_compiled = matches!(program, Program::Call(call) if call.is_compiled());
        match (self.keep_alive.unwrap_or(is_compiled && may_fork), may_fork) {
            (true, _) => StartMode::KeptAlive,
            (_, true) => StartMode::Forked,
            _ => StartMode::Fresh,
        }
    }
}

fn said_or<T>(flags: Vec<T>, file: Vec<T>) -> Vec<T> {
    if flags.is_empty() { file } else { flags }
}

/// The two halves of `MODULE:FUNCTION`. A JVM method may be written `shop.Price#total(int,long)`.
pub(crate) fn function_name(text: &str) -> Option<(String, String)> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '$'))
    };
    let (module, function) = text.split_once("::").or_else(|| text.split_once([':', '#']))?;
    let with_types = function.split_once('(').filter(|_| function.ends_with(')'));
    let name = with_types.map_or(function, |(name, _)| name);
    let is_name = module.split('.').chain(name.split('.')).all(is_word);
    is_name.then(|| (module.to_owned(), function.replace(' ', "")))
}

/// What a word stands for in the place of a call: another function, or for a JVM method a jar or
/// folder with another version of its class. None if it is neither.
pub(crate) fn other_call(
    call: &FunctionCall,
    word: &str,
    folder: &Path,
    sources: &[PathBuf],
) -> Result<Option<FunctionCall>, Error> {
    let mut other = call.clone();
    let is_jar = |entry: &Path| entry.is_file() && entry.extension() == Some("jar".as_ref());
    let has_classes = |entry: PathBuf| entry.is_dir() || is_jar(&entry);
    if std::env::split_paths(word).all(has_classes) {
        if !other.is_compiled() {
            other.locate(folder, sources, &[])?;
        }
        if !other.is_compiled() {
            return Ok(None);
        }
        let entries =
            std::env::split_paths(word).filter_map(|entry| std::path::absolute(entry).ok());
        other.class_path.splice(..0, entries);
    } else if let Some(name) = function_name(word) {
        (other.module, other.function) = name;
    } else {
        return Ok(None);
    }
    other.locate(folder, sources, &[])?;
    Ok(Some(other))
}
