//! Setting runsayer up, and building a program for it.

use schemars::JsonSchema;
use serde::Serialize;

/// How a build ended.
#[derive(Serialize, JsonSchema)]
pub struct BuildDocument {
    /// Its exit status.
    pub exit: u8,
    /// For Cargo, the folder of the programs to record.
    pub cargo_folder: Option<String>,
}

/// How the demo's oracle did on the runs that had no label.
#[derive(Serialize, JsonSchema)]
pub struct DemoDocument {
    /// The number of labels that it was learned from.
    pub labels: usize,
    /// The number of other runs.
    pub unlabelled: u64,
    /// How many of those got the right verdict.
    pub right: u64,
    /// How many got a wrong one.
    pub wrong: u64,
    /// How many got none.
    pub unsure: u64,
    /// How many were rightly called failing.
    pub caught: u64,
}

/// A tool that `doctor` looked for.
#[derive(Serialize, JsonSchema)]
pub struct ToolchainRow {
    /// Its name.
    pub tool: &'static str,
    /// The work that needs it.
    pub needed_for: &'static str,
    /// Whether it can be used.
    pub ok: bool,
    /// If so, what was found.
    pub found: Option<String>,
    /// If not, what to do.
    pub problem: Option<String>,
}

/// What `completions` prints.
#[derive(Serialize, JsonSchema)]
pub struct CompletionsDocument {
    /// The script for the shell.
    pub script: String,
}

/// What `man` made.
#[derive(Serialize, JsonSchema)]
pub struct ManDocument {
    /// Without `--out`, the main page in roff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
    /// With `--out`, the folder of the pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out: Option<String>,
}
