//! Which functions may do something else than they did, and which names changed with what they name.

use std::collections::{HashMap, HashSet};

use runsayer_trace::{SiteKind, Value, words};

use super::pairing::DefinitionPairing;
use crate::outline::{CurrentDefinition, FormerDefinition, short_name};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum FunctionState {
    Same,
    /// Its own code, or else what is named, which it uses through constants.
    Changed(Option<String>),
    /// Its file or class was not loaded when the oracle was learned, and may be new.
    Unknown,
}

/// By body.
pub(super) fn states(
    old: &[FormerDefinition],
    new: &[CurrentDefinition],
    pairing: &DefinitionPairing,
) -> Vec<FunctionState> {
    let renames = RenamedWords::new(pairing);
    let known_units: HashSet<_> = pairing.pairs().map(|(_, new)| new.unit.id).collect();
    let own_state = |(body, former): (&CurrentDefinition, &Option<usize>)| {
        let is_same = |old: &FormerDefinition| {
            old.fingerprint == body.function.fingerprint
                && (old.detail.is_none() || renames.explain(old.names(), &body.function.names))
        };
        match former.map(|at| is_same(&old[at])) {
            Some(true) => FunctionState::Same,
            // Only code that has changed too can use a new constant.
            None if body.at.is_none() || !known_units.contains(&body.unit.id) => {
                FunctionState::Unknown
            }
            _ => FunctionState::Changed(None),
        }
    };
    let mut states: Vec<_> = new.iter().zip(&pairing.former).map(own_state).collect();
    spread(new, &pairing.former, &mut states);
    states
}

/// A run shows the functions that it called, but not the constants that it read, nor the functions
/// that made those before it began.
fn spread(bodies: &[CurrentDefinition], former: &[Option<usize>], states: &mut [FunctionState]) {
    let mut users = HashMap::<_, Vec<_>>::new();
    for (at, body) in bodies.iter().enumerate() {
        for name in &body.function.names {
            users.entry(name.as_str()).or_default().push(at);
        }
    }
    let is_source = |&at: &usize| states[at] != FunctionState::Same && former[at].is_some();
    let mut pending: Vec<_> = (0..bodies.len()).filter(is_source).collect();
    while let Some(at) = pending.pop() {
        let (name, is_constant) = (short_name(&bodies[at].function.name), bodies[at].at.is_none());
        let origin = match &states[at] {
            FunctionState::Changed(Some(origin)) => origin.clone(),
            _ => name.to_owned(),
        };
        for &user in users.get(name).into_iter().flatten() {
            if states[user] == FunctionState::Same && (is_constant || bodies[user].at.is_none()) {
                states[user] = FunctionState::Changed(Some(origin.clone()));
                pending.push(user);
            }
        }
    }
}

/// Pairs of a former name and today's.
pub(super) struct RenamedWords<'r>(HashSet<(&'r str, &'r str)>);

/// From today's name of a type to its former one.
#[derive(Default)]
pub(super) struct TypeNames(HashMap<String, String>);

impl<'r> RenamedWords<'r> {
    pub fn new(pairing: &DefinitionPairing<'r>) -> Self {
        let mut pairs = HashSet::new();
        for (old, new) in pairing.pairs() {
            if old.fingerprint != new.function.fingerprint {
                continue;
            }
            pairs.extend(differences(&old.path, &new.unit.path));
            pairs.extend(differences(&old.name, &new.function.name));
            // A caller may name a parameter.
            let parameters =
                new.sites.iter().filter(|(_, site)| site.kind == SiteKind::Argument).count();
            let variables = old.variables().iter().map(String::as_str);
            pairs.extend(variables.zip(new.variables()).take(parameters));
        }
        Self(pairs)
    }

    /// Whether they are all that tells the lists apart.
    pub fn explain(&self, old: &[String], new: &[String]) -> bool {
        let is_same = |(old, new): (&String, &String)| old == new || self.0.contains(&(old, new));
        old.len() == new.len() && old.iter().zip(new).all(is_same)
    }
}

fn differences<'t>(old: &'t str, new: &'t str) -> Vec<(&'t str, &'t str)> {
    let [old, new] = [old, new].map(|name| words(name).collect::<Vec<_>>());
    let gone = old.iter().filter(|word| !new.contains(word));
    let fresh = || new.iter().filter(|word| !old.contains(word));
    gone.flat_map(|&old| fresh().map(move |&new| (old, new))).collect()
}

impl TypeNames {
    /// A type shows as a word before the name of a method.
    pub fn new(pairing: &DefinitionPairing, outline: &[FormerDefinition]) -> Self {
        let known: HashSet<_> = outline.iter().flat_map(|old| words(&old.name)).collect();
        let owners = |name| words(name).rev().skip(1);
        let names = pairing.pairs().map(|(old, new)| (&new.function.name, &old.name));
        let pairs = names.flat_map(|(new, old)| owners(new).zip(owners(old)));
        let renamed = pairs.filter(|(new, _)| !known.contains(new));
        Self(renamed.map(|(new, old)| (new.to_owned(), old.to_owned())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn restore(&self, value: &mut Value) {
        let (type_name, parts): (_, Vec<&mut Value>) = match value {
            Value::Enum { type_name, value, .. } => (type_name, vec![value]),
            Value::Sequence { type_name, items, last, .. } => {
                (type_name, items.iter_mut().chain(last.as_deref_mut()).collect())
            }
            Value::Set { type_name, items, .. } => (type_name, items.iter_mut().collect()),
            Value::Map { type_name, entries, .. } => {
                (type_name, entries.iter_mut().flat_map(|(key, value)| [key, value]).collect())
            }
            Value::Object { type_name, fields } => {
                (type_name, fields.iter_mut().map(|(_, value)| value).collect())
            }
            _ => return,
        };
        let restored = |piece: &str| {
            let word = words(piece).next().unwrap_or_default();
            self.0.get(word).map_or(piece.to_owned(), |old| piece.replacen(word, old, 1))
        };
        let ends_a_word = |character: char| !character.is_alphanumeric() && character != '_';
        *type_name = type_name.split_inclusive(ends_a_word).map(restored).collect();
        parts.into_iter().for_each(|part| self.restore(part));
    }
}
