//! What is known beforehand of where a cause lies, as when a diff knows the edit.

use std::collections::BTreeMap;

use runsayer_trace::{Digest, SiteKey};

use crate::facts::{VariableClass, VariableRole};

/// What is multiplied into the facts of one site.
#[derive(Clone, Copy, Debug)]
pub struct SiteWeight {
    /// It decides which runs a rule takes in.
    pub plausibility: f64,
    /// It decides which is shown, of the facts that hold in the same runs.
    pub readability: f64,
}

/// The weights of some sites. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct SiteWeights(BTreeMap<u32, SiteWeight>);

impl SiteWeights {
    /// Every other fact has weights of 1.
    pub fn new(
        sites: impl IntoIterator<Item = (SiteKey, SiteWeight)>,
        of_the_input: SiteWeight,
    ) -> Self {
        let sites = sites.into_iter().map(|(key, weight)| (VariableClass::hash_of(key), weight));
        let input = VariableClass::of_run(VariableRole::Input).site;
        Self(sites.chain([(input, of_the_input)]).collect())
    }

    pub fn digest(&self) -> Digest {
        Digest::of_parts(self.0.iter().flat_map(|(&site, weight)| {
            [site.into(), weight.plausibility, weight.readability].map(f64::to_le_bytes)
        }))
    }

    pub(super) fn of(&self, class: VariableClass) -> SiteWeight {
        self.0
            .get(&class.site)
            .copied()
            .unwrap_or(SiteWeight { plausibility: 1.0, readability: 1.0 })
    }
}
