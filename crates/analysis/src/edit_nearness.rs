//! Weighs a version's sites by how near they are to an edit, so that a diff's rules are in the
//! patch's own terms.

use std::collections::{BTreeSet, HashSet};

use runsayer_learn::SiteWeights;
use runsayer_oracle::changed_functions;
use runsayer_trace::{FunctionRef, Site, Units};

const CHANGED_LINE: u32 = 24;
/// A change often shows in the condition that guards it.
const NEARBY_LINE: u32 = 12;
const NEARBY: u32 = 3;
const CHANGED_FUNCTION: u32 = 6;
const INPUT: u32 = 4;

/// For the sites of `own`. `other` is the version before or after it.
pub(crate) fn weights(own: &Units, other: &Units) -> SiteWeights {
    let changed = changed_functions(other, own);
    if changed.is_empty() || other.count() == 0 {
        return SiteWeights::default();
    }
    let known: HashSet<_> =
        other.iter().flat_map(|unit| unit.sites.iter().map(|site| unit.key(site))).collect();
    let mut weights = Vec::new();
    for FunctionRef { unit, index } in changed {
        let unit = own.unit(unit);
        let sites = || unit.sites.iter().filter(|site| site.function == index);
        // In compiled code these are numbered, so an edit gives all the later ones new keys.
        let is_new = |site: &&Site| {
            (!site.kind.follows_layout() || site.anchor == 0) && !known.contains(&unit.key(site))
        };
        let edited: BTreeSet<_> = sites().filter(is_new).map(|site| site.line).collect();
        let weight =
            |line: u32| match edited.range(line.saturating_sub(NEARBY)..=line + NEARBY).next() {
                _ if edited.contains(&line) => CHANGED_LINE,
                Some(_) => NEARBY_LINE,
                None => CHANGED_FUNCTION,
            };
        weights.extend(sites().map(|site| (unit.key(site), weight(site.line))));
    }
    SiteWeights::new(weights, INPUT)
}
