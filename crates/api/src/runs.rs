//! Making runs, looking at them and keeping a store.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use crate::common::{LabelSource, OrderedMap, RunRow};

/// What `record` recorded.
#[derive(Serialize, JsonSchema)]
pub struct RecordDocument {
    /// The number of new runs.
    pub recorded: usize,
    /// The number of stored runs whose input and code are unchanged.
    pub reused: usize,
    /// Set if the command itself failed.
    pub failure: Option<RecordFailure>,
    /// Set if the runs are calls, requests or rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parts: Option<RecordedParts>,
    /// Functions whose calls would make good runs, the best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub functions: Option<Vec<SuggestedFunctionRow>>,
    /// The new and the reused runs.
    pub runs: Vec<RunRow>,
}

/// A function for `record --each`.
#[derive(Serialize, JsonSchema)]
pub struct SuggestedFunctionRow {
    /// Its name, as `--each` takes it.
    pub function: String,
    /// The number of its outermost calls.
    pub calls: u64,
    /// False if that number is an estimate.
    pub exact: bool,
    /// The share of the traced work that was done inside its calls.
    pub work: f64,
    /// The shell command that records each of them.
    pub command: String,
}

/// The calls, requests or rows of a recording.
#[derive(Serialize, JsonSchema)]
pub struct RecordedParts {
    /// How many there were, with the equal ones.
    pub total: u64,
    /// How many of them the sample left out.
    pub left_out: u64,
}

/// How a recorded command failed.
#[derive(Serialize, JsonSchema)]
pub struct RecordFailure {
    /// The run in which it failed.
    pub run: String,
    /// What it said.
    pub message: String,
}

/// What `import` made of a file.
#[derive(Serialize, JsonSchema)]
pub struct ImportDocument {
    /// The number of runs.
    pub imported: usize,
    /// How the rows were read; missing for text traces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<ImportedColumns>,
    /// The runs.
    pub runs: Vec<RunRow>,
}

/// What each field of the imported rows was taken for.
#[derive(Serialize, JsonSchema)]
pub struct ImportedColumns {
    /// The field that names a run.
    pub id: Option<String>,
    /// The fields of the input.
    pub input: Vec<String>,
    /// The fields of the output.
    pub output: Vec<String>,
    /// The field of the exit status.
    pub exit: Option<String>,
    /// The fields that were not used.
    pub left_out: Vec<String>,
}

/// One run in detail.
#[derive(Serialize, JsonSchema)]
pub struct ShowDocument {
    /// What `runs` says of it.
    #[serde(flatten)]
    pub run: RunRow,
    /// Its input.
    pub input: String,
    /// What it wrote to stdout.
    pub stdout: String,
    /// What it wrote to stderr.
    pub stderr: String,
    /// What it wrote to `{out}`.
    pub file: Option<String>,
    /// What the function of `--call` returned; a string if it was cut.
    pub result: Option<serde_json::Value>,
    /// Its exit status, or its signal negated; null if it timed out or was interrupted.
    pub exit: Option<i32>,
    /// The whole length in bytes of each output of which only the start was kept.
    pub cut: OrderedMap<u64>,
    /// The lines that it reached, by file.
    pub lines: BTreeMap<String, BTreeSet<u32>>,
    /// The calls that were kept, in the order in which they returned.
    pub calls: Vec<CallRow>,
    /// The number of calls, kept or not.
    pub calls_made: u64,
    /// Whether only a sample of its events was kept.
    pub sampled: bool,
    /// The kinds of event that were recorded, as for `--keep`.
    pub kept: Vec<&'static str>,
    /// Every label that it was given, oldest first.
    pub history: Vec<LabelHistoryRow>,
}

/// A label that a run was once given.
#[derive(Serialize, JsonSchema)]
pub struct LabelHistoryRow {
    /// `pass`, `fail`, `skip` or `removed`.
    pub label: &'static str,
    /// Where it came from.
    #[serde(flatten)]
    pub source: LabelSource,
    /// When it was given, in RFC 3339 form.
    pub given: Option<String>,
}

/// One call of a traced function.
#[derive(Serialize, JsonSchema)]
pub struct CallRow {
    /// The traced function that called it.
    pub caller: Option<String>,
    /// The function, after its qualifiers.
    pub callee: String,
    /// The names of its parameters.
    pub parameters: Vec<String>,
    /// Its arguments, in the order of the parameters.
    pub args: Vec<ValueJson>,
    /// What it returned; null also if it did not return.
    pub result: ValueJson,
    /// The exception that it raised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised: Option<ValueJson>,
    /// True if the run ended inside it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    /// The parameters, and `return`, whose strings were kept only in part.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut: Vec<String>,
}

/// A recorded value: plain JSON where that is exact, and else an object with a `type`.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ValueJson {
    /// The language's null.
    Null,
    /// A boolean.
    Bool(bool),
    /// A number, with all its digits.
    Number(serde_json::Number),
    /// A string, or its start.
    Text(String),
    /// A sequence that was read whole.
    List(Vec<ValueJson>),
    /// Any other value.
    Typed {
        /// The name of its type, or `unreadable`.
        r#type: String,
        /// What was read of it.
        #[serde(flatten)]
        contents: Option<Box<ValueContents>>,
    },
}

/// What was read of a value that plain JSON cannot hold.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ValueContents {
    /// A string of bytes.
    Bytes {
        /// The number of bytes.
        length: u64,
        /// The first of them, with escapes.
        start: String,
    },
    /// A member of an enumeration.
    Variant {
        /// Its name.
        name: String,
        /// What it holds.
        value: ValueJson,
    },
    /// A date, a time, a duration, or a number such as NaN.
    Written {
        /// It, as text.
        value: String,
    },
    /// A set, or a sequence that was read in part.
    Items {
        /// The number of items.
        length: u64,
        /// Those that were read.
        items: Vec<ValueJson>,
        /// A sequence's last item, or null if it was not read.
        #[serde(skip_serializing_if = "Option::is_none")]
        last: Option<ValueJson>,
    },
    /// A map.
    Entries {
        /// The number of entries.
        length: u64,
        /// Those that were read, each a key and a value.
        entries: Vec<[ValueJson; 2]>,
    },
    /// An object.
    Object {
        /// The fields that were read.
        fields: OrderedMap<ValueJson>,
    },
}

/// What `export` wrote.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ExportDocument {
    /// The lines of one run's text trace.
    Lines(Vec<String>),
    /// With `--out`, a file for each run.
    Traces(Vec<TraceFileRow>),
    /// With `--format csv`, the tables.
    Tables {
        /// Their paths.
        files: Vec<String>,
    },
}

/// A text trace that was written.
#[derive(Serialize, JsonSchema)]
pub struct TraceFileRow {
    /// The run.
    pub run: String,
    /// The file's path.
    pub file: String,
}

/// The page that `report` wrote.
#[derive(Serialize, JsonSchema)]
pub struct ReportDocument {
    /// Its path.
    pub out: String,
    /// Its size.
    pub bytes: usize,
    /// The number of runs that it is about.
    pub runs: usize,
    /// How many of them it lists.
    pub listed: usize,
    /// How many of them it has in full.
    pub detailed: usize,
}

/// What `merge` took in.
#[derive(Serialize, JsonSchema)]
pub struct MergeDocument {
    /// The number of runs that the store has now.
    pub runs: usize,
    /// What each other store gave.
    pub stores: Vec<MergedStoreRow>,
    /// The labels on which the stores disagree.
    pub conflicts: Vec<ConflictRow>,
}

/// What one store gave to a merge.
#[derive(Serialize, JsonSchema)]
pub struct MergedStoreRow {
    /// Its path.
    pub store: String,
    /// The number of new runs.
    pub runs: usize,
    /// The number of runs with new labels.
    pub labels: usize,
    /// The number of damaged runs, which were left out.
    pub damaged: usize,
}

/// Two labels of one run that disagree.
#[derive(Serialize, JsonSchema)]
pub struct ConflictRow {
    /// The run.
    pub run: String,
    /// The store that was being merged.
    pub store: String,
    /// The label that counts.
    pub kept: ConflictingLabel,
    /// The other label.
    pub overruled: ConflictingLabel,
}

/// One of two labels that disagree.
#[derive(Serialize, JsonSchema)]
pub struct ConflictingLabel {
    /// What it says of the run.
    pub verdict: &'static str,
    /// Where it came from.
    #[serde(flatten)]
    pub source: LabelSource,
}

/// What `gc` dropped, or would drop.
#[derive(Serialize, JsonSchema)]
pub struct GcDocument {
    /// The number of runs.
    pub dropped: usize,
    /// How many of them were recorded again since.
    pub replaced: usize,
    /// How many of them were too old.
    pub aged: usize,
    /// The store's size before.
    pub bytes_before: u64,
    /// Its size afterwards; null with `--dry-run`.
    pub bytes_after: Option<u64>,
}
