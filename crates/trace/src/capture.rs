//! The options that change what a trace holds.

use serde::{Deserialize, Serialize};

use crate::Keep;

/// An oracle needs runs recorded with its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    /// Keep every event, where the default backs off to samples.
    pub exact: bool,
    /// Also record what modules do while they are imported.
    pub imports: bool,
    /// Trace nothing, so that only the input, the output and the exit status are known.
    pub black_box: bool,
    /// Patterns for the only functions to trace; with none, all are. Sorted, so that their order
    /// makes no difference.
    pub include: Vec<String>,
    /// Patterns for functions not to trace, included or not. Sorted too.
    pub exclude: Vec<String>,
    pub keep: Keep,
    /// Leave out the checks that act as an oracle, and the exceptions that they raise.
    pub ignore_assertions: bool,
    /// Names whose values are secrets besides the usual ones, or with `!` are none. Sorted.
    pub redact: Vec<String>,
}

impl Capture {
    /// Whether something is left out, so that a run of the right code may have an empty trace.
    pub fn is_filtered(&self) -> bool {
        !self.filter_flags().is_empty()
    }

    /// The filters, as a user would type them.
    pub fn filter_flags(&self) -> Vec<String> {
        let include = self.include.iter().map(|it| format!("--include {}", quoted(it)));
        let exclude = self.exclude.iter().map(|it| format!("--exclude {}", quoted(it)));
        let keep = (self.keep != Keep::ALL).then(|| format!("--keep {}", self.keep));
        let assertions = self.ignore_assertions.then(|| "--ignore-assertions".to_owned());
        include.chain(exclude).chain(keep).chain(assertions).collect()
    }

    /// All the flags that ask for this capture.
    pub fn flags(&self) -> Vec<String> {
        let switches =
            [("--exact", self.exact), ("--imports", self.imports), ("--black-box", self.black_box)];
        let switches = switches.into_iter().filter(|it| it.1).map(|it| it.0.to_owned());
        let redact = self.redact.iter().map(|it| format!("--redact {}", quoted(it)));
        switches.chain(self.filter_flags()).chain(redact).collect()
    }
}

/// As one word for a shell.
fn quoted(pattern: &str) -> String {
    match pattern.chars().all(|it| it.is_alphanumeric() || "._:/".contains(it)) {
        true => pattern.to_owned(),
        false => format!("'{}'", pattern.replace('\'', r"'\''")),
    }
}
