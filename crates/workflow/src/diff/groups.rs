//! Sorts the changed runs into groups, each with a rule that tells it from the unchanged ones.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_learn::Taste;
use runsayer_store::{Entry, Store};
use runsayer_trace::Digest;

use super::Request;
use crate::explain::Condition;
use crate::pool::{Pool, shuffle_by_name};
use crate::{Error, Observer};

/// So many runs of either kind choose the facts that rules are made of.
const SAMPLE: usize = 500;

#[derive(Debug)]
pub struct Group {
    /// All of them hold. With none, the rule holds in every run.
    pub when: Vec<Condition>,
    /// The changed runs that no earlier group has.
    pub runs: Vec<String>,
    /// The rule holds in these too.
    pub unchanged: Vec<String>,
}

pub(super) fn is_held_out(name: &str, request: &Request) -> bool {
    let draw = Digest::of_parts([name.as_bytes(), &request.seed.to_le_bytes()]);
    request.hold_out.is_some_and(|share| (draw.0 as f64) < share * u64::MAX as f64)
}

/// `entries` are the runs that both versions made. The largest group comes first.
pub(super) fn find(
    store: &Store,
    mut entries: Vec<Entry>,
    changed: &BTreeSet<&str>,
    request: &Request,
    observer: &dyn Observer,
) -> Result<Vec<Group>, Error> {
    let Some(first) = entries.first().filter(|_| !changed.is_empty()) else { return Ok(vec![]) };
    let capture = store.recording(first.recording)?.capture;
    let has_changed = |entry: &Entry| changed.contains(entry.name.as_str());
    let is_studied = |entry: &Entry| !is_held_out(&entry.name, request);
    shuffle_by_name(&mut entries);
    let mut taken = BTreeMap::<bool, usize>::new();
    let (sample, rest): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| {
        let count = taken.entry(has_changed(entry)).or_default();
        *count += usize::from(is_studied(entry));
        is_studied(entry) && *count <= SAMPLE
    });
    let (choice, hints) = ((sample.len(), Taste::Changes), &request.hints);
    let pool = Pool::unlabelled(store, [sample, rest].concat(), capture, choice, hints, observer)?;

    let studied = (0..pool.entries.len()).filter(|&row| is_studied(&pool.entries[row]));
    let (yes, no): (Vec<_>, Vec<_>) = studied.partition(|&row| has_changed(&pool.entries[row]));
    let contrasts = pool.gist.space.contrasts(&yes, &no);
    let literals: Vec<_> = contrasts.iter().flat_map(|it| &it.when).copied().collect();
    let mut conditions = pool.conditions(&literals, hints, store)?.into_iter();
    let (mut open, mut groups) = (changed.clone(), Vec::new());
    for contrast in contrasts {
        let mut names: Vec<_> =
            contrast.rows.iter().map(|&row| pool.entries[row].name.clone()).collect();
        names.sort();
        let (mut runs, unchanged): (Vec<_>, _) =
            names.into_iter().partition(|it| changed.contains(it.as_str()));
        runs.retain(|name| open.remove(name.as_str()));
        groups.push(Group {
            when: conditions.by_ref().take(contrast.when.len()).collect(),
            runs,
            unchanged,
        });
    }
    groups.retain(|group| !group.runs.is_empty());
    Ok(groups)
}
