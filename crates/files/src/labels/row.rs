//! One row of a file of labels, and the columns of our own.

use runsayer_store::{Mark, Origin};
use runsayer_trace::Digest;

pub(super) const MOST_MEGABYTES: u64 = 512;

/// What one row of a file says.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct LabelRow {
    pub line: u64,
    pub run: String,
    /// None where no verdict is given.
    pub mark: Option<Mark>,
    pub origin: Origin,
    pub by: Option<String>,
    pub note: Option<String>,
    /// The digests of the input and behaviour that were judged, where the file has them.
    pub judged: Option<(Digest, Digest)>,
}

impl LabelRow {
    pub fn new(line: u64, run: String, mark: Option<Mark>, origin: Origin) -> Self {
        Self { line, run, mark, origin, by: None, note: None, judged: None }
    }
}

/// Keeps a spreadsheet from taking a hash such as `12e34…` for a number.
pub(super) const DIGEST_PREFIX: char = 'h';

pub(super) const HEADER: [&str; 7] =
    ["run", "verdict", "origin", "by", "note", "input_hash", "behaviour_hash"];
