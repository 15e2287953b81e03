//! What a caller may ask of a recording of rows, and how it refers to them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use runsayer_trace::Part;
use runsayer_wire::hash;

use super::keys::RowKey;
use super::table::FindLayout;

/// How tables are split, beside their key.
#[derive(Clone, Debug)]
pub struct RowOptions {
    pub find_layout: FindLayout,
    /// These become runs, whether or not the sample has them.
    pub wanted: Arc<HashSet<RowId>>,
    /// Digests then leave out what another program may do in another way: the order of the
    /// columns, and the spelling of numbers and truths.
    pub has_loose_digests: bool,
}

impl RowOptions {
    pub fn new(find_layout: FindLayout) -> Self {
        Self { find_layout, wanted: Arc::default(), has_loose_digests: false }
    }
}

/// Stands for the name of a row's run, however its key is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(pub(super) u64);

/// By input: every key, sampled or not, with a digest of its result. They are sorted.
pub type RowDigests = BTreeMap<Option<String>, Vec<(RowId, u64)>>;

impl RowId {
    pub(super) fn new(source: Option<&str>) -> impl Fn(RowKey) -> Self + use<> {
        let source = hash(0, source.unwrap_or_default().as_bytes());
        move |key| Self(hash(source, &key.loose.to_le_bytes()))
    }

    /// Of a row's run.
    pub fn of_run(name: &str, part: &Part) -> Option<Self> {
        let source = part.source.as_deref();
        let (_, key) = name.get(source.map_or(0, str::len)..)?.split_once('=')?;
        Some(Self::new(source)(RowKey::of(key.as_bytes())))
    }
}
