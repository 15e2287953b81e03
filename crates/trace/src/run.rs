//! One recording of one case.

use serde::{Deserialize, Serialize};

use crate::{Behaviour, Output, Trace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The case's name: a path below the inputs' folder, a row's id, a test's id, or `main`.
    pub name: String,
    /// Empty for a test.
    pub input: Vec<u8>,
    pub behaviour: Behaviour,
    pub stderr: Output,
    /// False when the program was killed or its trace was damaged. What it did until then is kept.
    pub complete: bool,
    pub trace: Trace,
}

/// The options that change what a trace holds. An oracle needs runs recorded with its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capture {
    /// Keep every event, where the default backs off to samples.
    pub exact: bool,
    /// Also record what modules do while they are imported.
    pub imports: bool,
    /// Trace nothing, so that only the input, the output and the exit status are known.
    pub black_box: bool,
}

/// Whether a run's behaviour is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
}
