//! Joining two histories of one name's labels.

use std::collections::BTreeMap;

use runsayer_trace::Digest;

use super::RunCopier;
use crate::{Error, Label, Mark};

/// Of the labels in one slot, only the last can ever count.
type Slot = (Digest, Digest, u8);

/// What of a history still matters.
#[derive(Clone, Default)]
struct LiveLabels {
    /// It withdrew whatever was given before it.
    removal: Option<Label>,
    labels: BTreeMap<Slot, Label>,
}

/// The later label is the greater. Within one second it is `fail`, so that a bug is not lost.
fn order(label: &Label) -> impl Ord + use<> {
    let Label { subject, mark, origin, by, note, places, given } = label.clone();
    let judged = (subject.input, subject.behaviour);
    (given, mark == Mark::Fail, mark.name(), origin.name(), by, (note, places), judged)
}

fn is_same(one: &Label, other: &Label) -> bool {
    order(one) == order(other)
}

impl LiveLabels {
    fn of(history: &[Label]) -> Self {
        let mut live = Self::default();
        for label in history {
            if label.mark == Mark::Removed {
                live = Self { removal: Some(label.clone()), labels: BTreeMap::new() };
            } else {
                let slot = (label.subject.input, label.subject.behaviour, label.origin.rank());
                live.labels.insert(slot, label.clone());
            }
        }
        live
    }

    fn joined(mut self, mut other: Self) -> Self {
        if self.removal.as_ref().map(order) < other.removal.as_ref().map(order) {
            std::mem::swap(&mut self, &mut other);
        }
        if let Some(removal) = &self.removal
            && !other.removal.is_some_and(|own| is_same(&own, removal))
        {
            other.labels.retain(|_, label| label.given >= removal.given);
        }
        for (slot, label) in other.labels {
            if self.labels.get(&slot).is_none_or(|ours| order(ours) < order(&label)) {
                self.labels.insert(slot, label);
            }
        }
        self
    }

    /// The shortest history that comes to this.
    fn history(&self) -> Vec<&Label> {
        let mut labels = Vec::from_iter(self.labels.values());
        labels.sort_by_key(|label| order(label));
        self.removal.iter().chain(labels).collect()
    }
}

/// Says whether anything was new.
pub(super) fn merge(copier: &mut RunCopier, name: &str) -> Result<bool, Error> {
    let (known, mut theirs) =
        (copier.to.history(name)?, LiveLabels::of(&copier.from.history(name)?));
    let is_known = |label: &Label| known.iter().any(|old| is_same(old, label));
    // What was replaced or withdrawn here does not come back.
    theirs.labels.retain(|_, label| !is_known(label));
    let ours = LiveLabels::of(&known);
    let joined = ours.clone().joined(theirs);
    let (before, after) = (ours.history(), joined.history());
    let shared = before.iter().zip(&after).take_while(|(old, new)| is_same(old, new)).count();
    for &label in &after[shared..] {
        let subject = match known.iter().find(|old| is_same(old, label)) {
            Some(ours) => ours.subject,
            None => copier.subject(name, label.subject)?,
        };
        copier.to.insert_label(name, &Label { subject, ..label.clone() })?;
    }
    Ok(shared < after.len())
}
