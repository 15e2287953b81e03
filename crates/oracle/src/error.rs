//! Why some text is not an oracle.

/// The largest oracle file.
pub const MAX_MEGABYTES: u64 = 32;

/// Why some text is not an oracle. Each message follows the name of the file.
#[derive(Debug, thiserror::Error)]
pub enum BadOracle {
    #[error("is larger than {MAX_MEGABYTES} MB, the most that an oracle may be")]
    TooLarge,
    #[error("is not an oracle; `runsayer learn --out FILE` writes one")]
    NotAnOracle,
    #[error("has format {0}, which is newer than this runsayer reads; update runsayer")]
    NewerFormat(u32),
    #[error("uses facts of the family {0:?}, which this runsayer does not know; update runsayer")]
    UnknownFamily(String),
    #[error("has no model of a kind that this runsayer knows; update runsayer")]
    UnknownModel,
    #[error("is damaged: {0}; restore it, or write it again with `runsayer learn --out FILE`")]
    Damaged(String),
}
