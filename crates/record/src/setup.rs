//! What to record.

use std::any::Any;
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use runsayer_trace::{
    Behaviour, Capture, Comparison, Mutation, Output, Provenance, Redaction, Run, StartMode, Trace,
    UnitId,
};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::rows::RowOptions;

/// Variables to set. A later one takes the place of an earlier.
pub type Environment = Vec<(OsString, OsString)>;

pub type Cases<'c> = &'c mut (dyn Iterator<Item = Case> + Send);

/// The program to record, and how.
#[derive(Clone, Debug)]
pub struct RecordingSetup {
    pub program: Program,
    /// The working folder of the program; absolute.
    pub folder: PathBuf,
    /// Absolute files and folders of code to trace. Tests and dependencies below them are left out.
    /// One that is not absolute is the name of a dependency.
    pub sources: Vec<PathBuf>,
    /// Variables that the program gets in place of ours.
    pub environment: Environment,
    pub capture: Capture,
    /// The limit for each run.
    pub timeout: Option<Duration>,
    /// How many cases run at once.
    pub jobs: usize,
    pub start_mode: StartMode,
    /// How many attempts are made at the command, or at each case.
    pub repeat: usize,
    /// Whether each example of a property-based test is a run of its own.
    pub examples: bool,
    /// So many distinct calls, requests or rows are all kept, and then a sample.
    pub most_parts: u64,
    pub rows: RowOptions,
    /// For a reference: the qualified name of the function that it is compared on. Its own copy of
    /// that is traced even outside the sources.
    pub compared_function: Option<String>,
    /// Tells whether a rerun behaved the same.
    pub comparison: Comparison,
    /// The command-line tool, which cargo calls as its compiler.
    pub runsayer: PathBuf,
    pub mutating: MutationMode,
    pub confinement: Confinement,
    /// Whether all that the program looks at is noted, so that its runs can be reused. Otherwise only
    /// what it opens is, which can show that they are out of date.
    pub is_reusable: bool,
}

impl RecordingSetup {
    /// What keeps the secrets out of its runs.
    pub fn redaction(&self) -> Result<Redaction> {
        let redaction = Redaction::new(&self.capture.redact).map_err(Error::BadName)?;
        let redaction = redaction.with_environment(self.environment.iter().cloned());
        let redaction = redaction.with_scrub(self.comparison.scrub_patterns());
        Ok(match &self.program {
            Program::Command(words) => redaction.with_command(words),
            Program::Call(_) => redaction,
        })
    }
}

/// The value that a program finds, if it gets `environment` on top of ours.
pub fn variable(environment: &[(OsString, OsString)], name: &str) -> Option<OsString> {
    let given = environment.iter().rfind(|(given, _)| given == name);
    given.map(|(_, value)| value.clone()).or_else(|| env::var_os(name))
}

/// Which runs are confined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Confinement {
    /// Those of generated inputs, and the repeats that check forking.
    #[default]
    Unasked,
    All,
    /// The user has said that no run needs it.
    Off,
}

/// A recording's part in mutation testing.
#[derive(Clone, Debug, PartialEq)]
pub enum MutationMode {
    No,
    /// The program runs as it is, and the sink also hears of its operators and its pace.
    Survey,
    /// No case is run twice, so forking must be known to be safe.
    Seed(Mutation),
}

impl MutationMode {
    /// The fault that this unit gets.
    pub(crate) fn fault_in(&self, unit: UnitId) -> Option<&Mutation> {
        if let Self::Seed(fault) = self { (fault.unit == unit).then_some(fault) } else { None }
    }
}

/// What is run for each case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Program {
    /// In its words, `{}` or `@@` is the case's file, `{out}` a private file to write, and `{NAME}`
    /// a field of the case. With no file and no field among the words, the input is stdin.
    Command(Vec<OsString>),
    Call(FunctionCall),
}

/// A function whose arguments are the case's input, a JSON object.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FunctionCall {
    /// It runs a function that is not compiled.
    #[serde(rename = "python")]
    pub interpreter: OsString,
    /// Or the class.
    pub module: String,
    pub function: String,
    /// The field that names the case. It is passed only to a function that takes it.
    pub id_field: Option<String>,
    /// The fields come from a table, which has no types, so the function's annotations decide.
    pub untyped: bool,
    /// What all of the table's cells showed, for the parameters that declare no type.
    #[serde(default)]
    pub column_types: BTreeMap<String, ColumnType>,
    /// Where the user says that compiled code lies, from the working folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub class_path: Vec<PathBuf>,
    /// Stdin has the inputs of recorded calls, one on each line. The function is called on each that
    /// can be rebuilt, whatever it raises, and nothing is written: a probe sees those calls.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_replay: bool,
    /// What [`Self::locate`] found. It is not stored, since it differs between machines and builds.
    #[serde(skip)]
    pub target: Option<Arc<dyn CallTarget>>,
}

impl FunctionCall {
    /// Where it and its libraries were found, if it is compiled.
    pub fn compiled_code(&self) -> Option<&[PathBuf]> {
        self.target.as_ref()?.compiled_code()
    }

    pub fn is_compiled(&self) -> bool {
        self.compiled_code().is_some()
    }
}

/// A function as one language has found it on this machine.
pub trait CallTarget: Any + Debug + Send + Sync {
    /// It reads JSON on its stdin, and writes its answer to `{out}`.
    fn command(&self, request: CallRequest) -> Result<Vec<OsString>>;

    fn compiled_code(&self) -> Option<&[PathBuf]> {
        None
    }
}

pub struct CallRequest<'r> {
    pub call: &'r FunctionCall,
    pub sources: &'r [PathBuf],
    /// The command calls nothing, and says which parameter each of a table's columns goes to.
    pub only_describes: bool,
}

/// What a table's column is passed as, to a parameter that declares no type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    Text,
    Integer,
    Float,
    Truth,
    Date,
    DateTime,
    Time,
}

/// A name with its input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub name: String,
    pub input: Vec<u8>,
    /// Where the user has or had the input, from the program's working folder. The program gets a
    /// copy, which has the same name.
    pub file: Option<PathBuf>,
    /// For a row: each field's name and text.
    pub fields: Vec<(String, String)>,
    pub provenance: Provenance,
}

impl Case {
    /// The most bytes that an input may have.
    pub const LIMIT: usize = 64 << 20;

    /// Its run, with no trace yet.
    pub(crate) fn into_run(self, behaviour: Behaviour, stderr: Output) -> Run {
        let Self { name, input, provenance, .. } = self;
        let (complete, trace, aliases) =
            (behaviour.exit.is_its_own(), Trace::default(), Vec::new());
        let is_split = provenance.part().is_some();
        Run { name, input, behaviour, stderr, complete, trace, provenance, aliases, is_split }
    }
}
