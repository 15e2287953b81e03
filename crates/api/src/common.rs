//! Shapes that many documents share.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use runsayer_trace::Verdict;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// An object whose keys keep their order.
#[derive(JsonSchema)]
#[schemars(inline)]
pub struct OrderedMap<V>(#[schemars(with = "BTreeMap<String, V>")] pub IndexMap<String, V>);

impl<V: Serialize> Serialize for OrderedMap<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(&self.0)
    }
}

/// Whether a run's behaviour is right. A label is never `unsure`.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RunVerdict {
    /// It is right.
    Pass,
    /// It is wrong.
    Fail,
    /// The oracle cannot tell.
    Unsure,
}

impl From<Verdict> for RunVerdict {
    fn from(verdict: Verdict) -> Self {
        if verdict == Verdict::Pass { Self::Pass } else { Self::Fail }
    }
}

/// A run, with how it ended and its label.
#[derive(Serialize, JsonSchema)]
pub struct RunRow {
    /// Its name.
    pub run: String,
    /// False if its trace was cut short.
    pub complete: bool,
    /// Its label, unless that is stale or a skip.
    pub label: Option<RunVerdict>,
    /// Whether it is labelled `skip`.
    pub skipped: bool,
    /// A label that no longer counts, since the run's behaviour has changed.
    pub stale: Option<&'static str>,
    /// Where the label came from, such as `person`, `file` or `reference`.
    pub origin: Option<&'static str>,
    /// Who gave the label.
    pub by: Option<String>,
    /// The label's note.
    pub note: Option<String>,
    /// How it ended, such as `exit 0` or `test failed`.
    pub ended: String,
    /// For a call, request or row: how many had this input and behaviour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

/// Who or what gave a label, and why.
#[derive(Serialize, JsonSchema)]
pub struct LabelSource {
    /// Where it came from, such as `person`, `file` or `reference`.
    pub origin: &'static str,
    /// Who gave it.
    pub by: Option<String>,
    /// Its note.
    pub note: Option<String>,
    /// The lines or JSON pointers of the output that it says are wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<String>,
}

/// A run with its input and output.
#[derive(Serialize, JsonSchema)]
pub struct RunSample {
    /// Its name.
    pub run: String,
    /// Its input.
    pub input: String,
    /// Its main output.
    pub output: String,
    /// Its label.
    pub label: Option<RunVerdict>,
    /// The probability that it fails.
    pub p_fail: f64,
}

/// How many runs with each label.
#[derive(Serialize, JsonSchema)]
pub struct FailingAndPassing {
    /// The number of failing runs.
    pub failing: usize,
    /// The number of passing runs.
    pub passing: usize,
}

/// Why a command did not finish.
#[derive(Serialize, JsonSchema)]
pub struct ErrorDocument {
    /// The message, which is also on stderr.
    pub error: String,
    /// The exit status.
    pub exit: u8,
}
