//! What to record.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use runsayer_trace::{Capture, Comparison, Mutation, Provenance, UnitId};
use serde::{Deserialize, Serialize};

use crate::Confinement;
use crate::jvm::JvmMethod;
use crate::python::ColumnType;

#[derive(Clone, Debug)]
pub struct Setup {
    pub program: Program,
    /// The working folder of the program; absolute.
    pub folder: PathBuf,
    /// Absolute files and folders of code to trace. Tests and dependencies below them are left out.
    /// One that is not absolute is the name of a dependency.
    pub sources: Vec<PathBuf>,
    /// Variables that the program gets in place of ours.
    pub environment: Vec<(OsString, OsString)>,
    pub capture: Capture,
    /// The limit for each run.
    pub timeout: Option<Duration>,
    /// How many cases run at once.
    pub jobs: usize,
    /// Whether the program may be started once and forked for each case.
    pub fork: bool,
    /// Whether one JVM serves many cases, each through a class loader of its own.
    pub keep_alive: bool,
    /// How many attempts are made at the command, or at each case.
    pub repeat: usize,
    /// Whether each example of a property-based test is a run of its own.
    pub examples: bool,
    /// Tells whether a rerun behaved the same.
    pub comparison: Comparison,
    /// The command-line tool, which cargo calls as its compiler.
    pub runsayer: PathBuf,
    pub mutating: Mutating,
    pub confinement: Confinement,
    /// Whether all that the program looks at is noted, so that its runs can be reused. Otherwise only
    /// what it opens is, which can show that they are out of date.
    pub is_reusable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mutating {
    No,
    /// The program runs as it is, and the sink also hears of its operators and its pace.
    Survey,
    /// No case is run twice, so forking must be known to be safe.
    Seed(Mutation),
}

impl Mutating {
    /// The fault that this unit gets.
    pub(crate) fn fault_in(&self, unit: UnitId) -> Option<&Mutation> {
        if let Self::Seed(it) = self { (it.unit == unit).then_some(it) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Program {
    /// In its words, `{}` or `@@` is the case's file, `{out}` a private file to write, and `{NAME}`
    /// a field of the case. With no file and no field among the words, the input is stdin.
    Command(Vec<OsString>),
    Call(FunctionCall),
}

/// A Python function or a JVM method whose arguments are the case's input, a JSON object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FunctionCall {
    pub python: OsString,
    /// On the JVM, the class.
    pub module: String,
    pub function: String,
    /// The field that names the case. It is passed only to a function that takes it.
    pub id_field: Option<String>,
    /// The fields come from a table, which has no types, so the function's annotations decide.
    pub untyped: bool,
    /// What all of the table's cells showed, for the parameters that declare no type.
    #[serde(default)]
    pub column_types: BTreeMap<String, ColumnType>,
    /// What the user adds to a JVM's class path, from the working folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub class_path: Vec<PathBuf>,
    /// What [`Self::locate`] found. It is not stored, since it differs between machines and builds.
    #[serde(skip)]
    pub jvm: Option<Box<JvmMethod>>,
}

/// A name with its input.
#[derive(Clone, Debug, PartialEq)]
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
}
