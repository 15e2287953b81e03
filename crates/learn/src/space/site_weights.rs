//! What is known beforehand of where a cause lies, as when a diff knows the edit.

use std::collections::BTreeMap;

use runsayer_trace::{Digest, SiteKey};

use crate::facts::{VariableClass, VariableRole};

/// What the plausibility and the readability of some facts are multiplied by. The default changes
/// nothing.
#[derive(Clone, Debug, Default)]
pub struct SiteWeights(BTreeMap<u32, u32>);

impl SiteWeights {
    /// Every other fact has a weight of 1.
    pub fn new(sites: impl IntoIterator<Item = (SiteKey, u32)>, of_the_input: u32) -> Self {
        let sites = sites.into_iter().map(|(key, weight)| (VariableClass::hash_of(key), weight));
        let input = VariableClass::of_run(VariableRole::Input).site;
        Self(sites.chain([(input, of_the_input)]).collect())
    }

    pub fn digest(&self) -> Digest {
        Digest::of_parts(
            self.0.iter().flat_map(|(site, weight)| [site, weight].map(|part| part.to_le_bytes())),
        )
    }

    pub(super) fn factor(&self, class: VariableClass) -> f64 {
        self.0.get(&class.site).map_or(1.0, |&weight| weight.into())
    }
}
