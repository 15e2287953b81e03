//! Which functions may now do something else than they did.

use std::collections::{HashMap, HashSet};

use super::pairing::Pairing;
use super::renames::Renames;
use crate::outline::{Body, Definition, short_name};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum State {
    Same,
    /// Its own code, or else what is named, which it uses through constants.
    Changed(Option<String>),
    /// Its file or class was not loaded when the oracle was learned, and may be new.
    Unknown,
}

/// By body.
pub(super) fn states(old: &[Definition], new: &[Body], pairing: &Pairing) -> Vec<State> {
    let renames = Renames::new(pairing);
    let known_units: HashSet<_> = pairing.pairs().map(|(_, new)| new.unit.id).collect();
    let own_state = |(body, former): (&Body, &Option<usize>)| {
        let is_same = |old: &Definition| {
            old.fingerprint == body.function.fingerprint
                && old.detail.iter().all(|it| renames.explain(&it.names, &body.function.names))
        };
        match former.map(|at| is_same(&old[at])) {
            Some(true) => State::Same,
            // Only code that has changed too can use a new constant.
            None if body.at.is_none() || !known_units.contains(&body.unit.id) => State::Unknown,
            _ => State::Changed(None),
        }
    };
    let mut states: Vec<_> = new.iter().zip(&pairing.former).map(own_state).collect();
    spread(new, &pairing.former, &mut states);
    states
}

/// A run shows the functions that it called, but not the constants that it read, nor the functions
/// that made those before it began.
fn spread(bodies: &[Body], former: &[Option<usize>], states: &mut [State]) {
    let mut users = HashMap::<_, Vec<_>>::new();
    for (at, body) in bodies.iter().enumerate() {
        body.function.names.iter().for_each(|it| users.entry(it.as_str()).or_default().push(at));
    }
    let is_source = |&at: &usize| states[at] != State::Same && former[at].is_some();
    let mut pending: Vec<_> = (0..bodies.len()).filter(is_source).collect();
    while let Some(at) = pending.pop() {
        let (name, is_constant) = (short_name(&bodies[at].function.name), bodies[at].at.is_none());
        let origin = match &states[at] {
            State::Changed(Some(origin)) => origin.clone(),
            _ => name.to_owned(),
        };
        for &user in users.get(name).into_iter().flatten() {
            if states[user] == State::Same && (is_constant || bodies[user].at.is_none()) {
                states[user] = State::Changed(Some(origin.clone()));
                pending.push(user);
            }
        }
    }
}
