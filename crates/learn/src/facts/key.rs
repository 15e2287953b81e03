//! A fact in full, as people and oracle files have it.

use runsayer_trace::{Digest, SiteKey, SiteKind};
use serde::{Deserialize, Serialize};

use super::id::{SitesHash, TextHash};
use super::{FactId, FamilyId, PredicateId, Sentence, VariableId};

#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub key: FactKey,
    pub sentence: Sentence,
    /// What one run had, such as `-3`.
    pub example: Option<String>,
}

/// A fact's identity, readable. It needs no store.
#[derive(Clone, Debug, PartialEq)]
pub struct FactKey {
    pub family: String,
    pub sites: Vec<Location>,
    /// From the sites to the value, such as `.price` or `[0]`.
    pub path: String,
    /// For a measure, its statistic.
    pub predicate: String,
}

/// A site, with what it takes to show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Location {
    pub path: String,
    pub line: u32,
    /// The text of that line.
    pub source: String,
    pub function: String,
    pub kind: SiteKind,
    pub tokens: Digest,
    pub ordinal: u32,
}

impl FactKey {
    pub fn id(&self) -> FactId {
        let sites =
            self.sites.iter().map(Location::key).fold(SitesHash::default(), SitesHash::then);
        FactId {
            family: FamilyId::of(&self.family),
            variable: VariableId::of(sites, TextHash::EMPTY.then(self.path.as_bytes())),
            predicate: PredicateId::of(&self.predicate.as_str()),
        }
    }
}

impl Location {
    pub fn key(&self) -> SiteKey {
        SiteKey::new(&self.path, &self.function, self.kind, self.tokens, self.ordinal)
    }
}
