//! What a report opens with: the same as the exit status of the command that it is about.

use serde::Serialize;

#[derive(Clone, Debug)]
pub struct Conclusion {
    pub status: ConclusionStatus,
    pub text: String,
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ConclusionStatus {
    Clear,
    Findings,
    Unchecked,
}
