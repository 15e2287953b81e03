//! Which functions an edit has changed, between two recordings of the code.

use std::collections::BTreeSet;

use runsayer_trace::{FunctionRef, Units};

use super::changes::{self, FunctionState};
use super::pairing::DefinitionPairing;
use crate::outline::{CodeOutline, CurrentDefinition};

/// The functions of `new` that `old` lacks or has otherwise, or that use a constant which changed.
/// Layout, comments, moves and renames do not count.
pub fn changed_functions(old: &Units, new: &Units) -> BTreeSet<FunctionRef> {
    let all = CurrentDefinition::all_of(old).iter().filter_map(|body| body.at).collect();
    let outline = CodeOutline::new(old, &all, &BTreeSet::new(), |_| false);
    let bodies = CurrentDefinition::all_of(new);
    let states = changes::states(&outline.0, &bodies, &DefinitionPairing::new(&outline.0, &bodies));
    let changed = bodies.iter().zip(states).filter(|(_, state)| *state != FunctionState::Same);
    changed.filter_map(|(body, _)| body.at).collect()
}
