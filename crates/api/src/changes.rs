//! What a change to the program did to its results.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

/// Which results differ between two versions, and why.
#[derive(Serialize, JsonSchema)]
pub struct DiffDocument {
    /// The runs whose result changed.
    pub changed: Vec<String>,
    /// Those of them that a rule explains, by rule.
    pub groups: Vec<DiffGroupRow>,
    /// Those that no rule explains.
    pub unexplained: Vec<String>,
    /// The number of runs that were compared.
    pub compared: usize,
    /// The runs whose new result is labelled as right.
    pub approved: Vec<String>,
    /// The runs whose new result is labelled as wrong.
    pub rejected: Vec<String>,
    /// The changed runs whose old result is labelled as failing, and whose new one has no label.
    pub used_to_fail: BTreeSet<String>,
    /// The runs that only the new version made.
    pub added: Vec<String>,
    /// The runs that only the base made.
    pub removed: Vec<String>,
    /// Those of `added` that fail.
    pub new_failures: BTreeSet<String>,
    /// Those of `removed` that are no mere repetition of another run.
    pub vanished: BTreeSet<String>,
    /// The runs that could not be compared, each with the reason.
    pub not_compared: BTreeMap<String, String>,
    /// What was ignored or set aside.
    #[serde(flatten)]
    pub noise: NoiseSummary,
    /// The dependencies that were traced because the two commands have other versions of them.
    pub upgrades: Vec<UpgradeRow>,
    /// The runs that `--hold-out` kept from the rules.
    pub held_out: BTreeSet<String>,
    /// How many calls, requests or rows were left out of a sample; the larger of the two versions' counts.
    pub left_out: u64,
    /// With `--each` or `--rows`: the inputs, or `main`, on which the command has begun to fail,
    /// each with what it said.
    pub failed_commands: BTreeMap<String, String>,
    /// With `--rows`: what changed in the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<DiffRowsSummary>,
    /// With `--base`, unless nothing is traced.
    pub search: Option<DiffSearchSummary>,
    /// The old version.
    pub base: DiffBaseSummary,
    /// Each changed run's old and new result.
    pub changes: Vec<ChangeRow>,
}

/// What a comparison of two versions left out.
#[derive(Serialize, JsonSchema)]
pub struct NoiseSummary {
    /// The runs that were set aside since their results vary, each with what varies.
    pub flaky: BTreeMap<String, String>,
    /// The places in the results that vary between runs of one version, each with its number of runs.
    pub ignored: BTreeMap<String, usize>,
    /// The unchanged runs whose results differ in layout, or in an order that does not count.
    pub layout_only: BTreeSet<String>,
    /// The changed runs that were not repeated, so that their change may be noise.
    pub not_repeated: BTreeSet<String>,
}

/// A package or jar that the two versions have with other code.
#[derive(Serialize, JsonSchema)]
pub struct UpgradeRow {
    /// Its name, as `--source` takes it.
    pub name: String,
    /// Its version in the base, if that is known.
    pub before: Option<String>,
    /// Its new version, if that is known.
    pub after: Option<String>,
}

/// Changed runs that one rule explains.
#[derive(Serialize, JsonSchema)]
pub struct DiffGroupRow {
    /// The rule, in words.
    pub rule: String,
    /// The changed runs in the group.
    pub runs: Vec<String>,
    /// The unchanged runs in which the rule holds too.
    pub unchanged: Vec<String>,
    /// The lines that it is about, as `FILE:LINE`.
    pub places: Vec<String>,
    /// With `--rows`: the columns that changed in its runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
}

/// What changed in the table that a job writes.
#[derive(Serialize, JsonSchema)]
pub struct DiffRowsSummary {
    /// How many keys were compared, whether or not they have runs.
    pub compared: usize,
    /// How many of them differ and have no run, since `--max-runs` is too low.
    pub not_kept: usize,
    /// The columns that changed, each with its number of runs.
    pub columns: BTreeMap<String, usize>,
    /// The columns that changed in each changed run.
    pub columns_by_run: BTreeMap<String, Vec<String>>,
    /// The changed runs that have a row only in the new version.
    pub added: Vec<String>,
    /// Those that have one only in the base.
    pub dropped: Vec<String>,
}

/// The old version of a diff.
#[derive(Serialize, JsonSchema)]
pub struct DiffBaseSummary {
    /// Its git commit; null with `--base-command`.
    pub commit: Option<String>,
    /// Whether it did not have to run.
    pub cached: bool,
}

/// A run's result before and after a change.
#[derive(Serialize, JsonSchema)]
pub struct ChangeRow {
    /// Its name.
    pub run: String,
    /// The start of its input.
    pub input: String,
    /// The old result.
    pub before: ResultExcerpt,
    /// The new result; null if it was not run.
    pub after: Option<ResultExcerpt>,
    /// The number of equal bytes that are left out before both outputs.
    pub output_from: usize,
    /// The first parts that differ, as the lines of a unified diff with a place for each heading.
    pub diff: Vec<String>,
}

/// What one version made of an input.
#[derive(Serialize, JsonSchema)]
pub struct ResultExcerpt {
    /// Part of its main output.
    pub output: String,
    /// The length of the whole output, in bytes.
    pub length: u64,
    /// How it ended, such as `exit 0`.
    pub ended: String,
}

/// What a diff knows of the changed code, beyond the results of its command.
#[derive(Serialize, JsonSchema)]
pub struct DiffSearchSummary {
    /// By qualified name.
    pub changed_functions: BTreeSet<String>,
    /// Whether it made any call, or ran any new input, on both versions.
    pub searched: bool,
    /// The smallest call for each change that it found. Each is also among the changed runs.
    pub examples: Vec<FoundExampleRow>,
    /// Differences that no user may ever meet. They need no approval.
    pub set_apart: Vec<FoundExampleRow>,
    /// What varies from run to run, and so was not compared.
    pub flaky: BTreeSet<String>,
    /// The functions whose calls confinement stopped.
    pub stopped: BTreeSet<String>,
    /// Why the search could not run.
    pub obstacle: Option<String>,
    /// By file: the changed lines that nothing ran. A file that was never loaded has none.
    pub unreached: BTreeMap<String, BTreeSet<u32>>,
    /// The new or edited tests that tell the versions apart.
    pub new_tests_failing_on_base: Vec<String>,
    /// The new tests that do not.
    pub new_tests_passing_on_base: Vec<String>,
    /// The new tests that the base cannot load or skips.
    pub new_tests_not_run_on_base: Vec<String>,
}

/// A call on which two versions differ.
#[derive(Serialize, JsonSchema)]
pub struct FoundExampleRow {
    /// Its name.
    pub run: String,
    /// The qualified name of the function that it calls.
    pub function: String,
    /// `result`, `state`, `now-raises`, `no-longer-raises`, `other-error`, `now-endless` or `now-ends`.
    pub kind: &'static str,
    /// Source that makes the call, or with a corpus the input.
    pub code: String,
    /// The part that differs, in the base.
    pub before: String,
    /// The same, now.
    pub after: String,
    /// The changed functions that it goes through.
    pub through: BTreeSet<String>,
    /// Why it does not count: `unexpected-type`, `private` or `chance`.
    pub set_apart: Option<&'static str>,
}

/// Whether a fix is accepted, and why.
#[derive(Serialize, JsonSchema)]
pub struct CheckFixDocument {
    /// `accepted`, `rejected` or `unsure`.
    pub verdict: &'static str,
    /// The runs behind the verdict; for an accepted fix, those that deserve a look.
    pub runs: Vec<String>,
    /// What the verdict rests on, in words.
    pub basis: String,
    /// The number of unchanged runs that raise no objection.
    pub unchanged: usize,
    /// How many calls, requests or rows were not checked, since the store lacks them.
    pub outside_sample: usize,
    /// What was ignored or set aside.
    #[serde(flatten)]
    pub noise: NoiseSummary,
    /// Whether new inputs were tried. They are only for a fix that is otherwise accepted.
    pub searched: bool,
    /// Why the search could not run.
    pub search_obstacle: Option<String>,
    /// Every other run.
    pub findings: Vec<FixFindingRow>,
}

/// What a fix did to one run.
#[derive(Serialize, JsonSchema)]
pub struct FixFindingRow {
    /// Its old and new result.
    #[serde(flatten)]
    pub change: ChangeRow,
    /// What that means for the fix, such as `mended`, `broken` or `still-fails`.
    pub reason: &'static str,
    /// The probability that it failed before the fix, by the oracle.
    pub p_fail: Option<f64>,
}
