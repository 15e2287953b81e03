//! Gives today's sites the keys and the variables' names that an oracle knows them by.

use std::collections::{HashMap, HashSet};

use runsayer_learn::SiteAliases;
use runsayer_trace::{Digest, SiteKey, UnitId, Units};

use super::pairing::Pairing;
use crate::outline::{Body, Definition, Detail};

/// Also gives the keys of the pins that were found.
pub(super) fn aliases(
    units: &Units,
    pairing: &Pairing,
) -> (HashMap<UnitId, SiteAliases>, HashSet<SiteKey>) {
    let (mut aliases, mut found) = (HashMap::new(), HashSet::new());
    for unit in units.iter() {
        // A site that is not found must not pass for another that had its name.
        let strange = |site| SiteKey(Digest::of(&unit.key(site).0.to_bytes()));
        let keys = unit.sites.iter().map(strange).collect();
        aliases.insert(unit.id, SiteAliases { keys, variables: HashMap::new() });
    }
    for (old, new) in pairing.pairs() {
        let (Some(detail), Some(alias)) = (&old.detail, aliases.get_mut(&new.unit.id)) else {
            continue;
        };
        for (site, key) in find_pins(old, detail, new) {
            alias.keys[site] = key;
            found.insert(key);
        }
        if old.fingerprint == new.function.fingerprint {
            alias.variables.extend(former_variables(detail, new));
        }
    }
    (aliases, found)
}

/// By position in code of the same shape. In other code, by tokens, where that is unambiguous.
fn find_pins(old: &Definition, detail: &Detail, new: &Body) -> Vec<(usize, SiteKey)> {
    if detail.pins.is_empty() {
        return Vec::new();
    }
    let today = new.pins(&old.path, &old.name).into_iter().zip(new.sites.iter().map(|it| it.0));
    let pins = detail.pins.iter();
    if old.fingerprint == new.function.fingerprint {
        let sites: HashMap<_, _> = today.map(|(pin, site)| (pin.position, site)).collect();
        pins.filter_map(|pin| Some((*sites.get(&pin.position)?, pin.key))).collect()
    } else {
        let sites: HashMap<_, _> = today.map(|(pin, site)| ((pin.key, pin.equals), site)).collect();
        pins.filter_map(|pin| Some((*sites.get(&(pin.key, pin.equals))?, pin.key))).collect()
    }
}

fn former_variables(detail: &Detail, new: &Body) -> Vec<(usize, String)> {
    let today = new.variables();
    if today.len() != detail.variables.len() {
        return Vec::new();
    }
    let renamed = today.into_iter().zip(&detail.variables).filter(|(new, old)| new != old);
    let renamed: HashMap<_, _> = renamed.collect();
    let sites = new.sites.iter().filter(|(_, site)| site.kind.assigns());
    sites.filter_map(|(at, it)| Some((*at, (*renamed.get(it.text.as_str())?).clone()))).collect()
}
