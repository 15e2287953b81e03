//! Weighs a version's sites by how near they are to an edit, so that a diff's rules are in the
//! patch's own terms.

use std::collections::{BTreeSet, HashSet};

use runsayer_learn::{SiteWeight, SiteWeights};
use runsayer_oracle::changed_functions;
use runsayer_trace::{FunctionRef, Site, Units};

/// Within a function these read almost alike, so that the condition which guards an edited line is
/// shown, and not some value which says only that the line ran.
const CHANGED_LINE: SiteWeight = SiteWeight { plausibility: 8.0, readability: 3.0 };
const NEARBY_LINE: SiteWeight = SiteWeight { plausibility: 6.0, readability: 2.9 };
const CHANGED_FUNCTION: SiteWeight = SiteWeight { plausibility: 3.0, readability: 2.5 };
const INPUT: SiteWeight = SiteWeight { plausibility: 2.0, readability: 1.5 };
/// So many lines above or below an edit.
const NEARBY: u32 = 3;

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
        // In compiled code these depend on layout, so they may be new where no code is.
        let is_new = |site: &&Site| {
            (!site.kind.follows_layout() || site.anchor == 0) && !known.contains(&unit.key(site))
        };
        let edited: BTreeSet<_> = sites().filter(is_new).map(|site| site.line).collect();
        let is_nearby = |site: &Site| {
            let mut guarded = site.leads_to.iter().map(|&(_, at)| unit.sites[at as usize].line);
            edited.range(site.line.saturating_sub(NEARBY)..=site.line + NEARBY).next().is_some()
                || guarded.any(|line| edited.contains(&line))
        };
        let weight = |site: &Site| match edited.contains(&site.line) {
            true => CHANGED_LINE,
            false if is_nearby(site) => NEARBY_LINE,
            false => CHANGED_FUNCTION,
        };
        weights.extend(sites().map(|site| (unit.key(site), weight(site))));
    }
    SiteWeights::new(weights, INPUT)
}
