//! Giving runs their labels.

mod one;

pub use one::{annotate, give, remove};

/// What a user may add to a label.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    pub by: Option<String>,
    pub note: Option<String>,
}
