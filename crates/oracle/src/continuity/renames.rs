//! The names that were changed along with the thing that they name.

use std::collections::{HashMap, HashSet};

use runsayer_trace::{SiteKind, Value, words};

use super::pairing::Pairing;
use crate::outline::Definition;

/// Pairs of a former name and today's.
pub(super) struct Renames<'r>(HashSet<(&'r str, &'r str)>);

/// From today's name of a type to its former one.
#[derive(Default)]
pub(super) struct TypeNames(HashMap<String, String>);

impl<'r> Renames<'r> {
    pub fn new(pairing: &Pairing<'r>) -> Self {
        let mut pairs = HashSet::new();
        for (old, new) in pairing.pairs() {
            if old.fingerprint != new.function.fingerprint {
                continue;
            }
            pairs.extend(differences(&old.path, &new.unit.path));
            pairs.extend(differences(&old.name, &new.function.name));
            // A caller may name a parameter.
            let parameters = new.sites.iter().filter(|it| it.1.kind == SiteKind::Argument).count();
            let variables = old.detail.iter().flat_map(|it| &it.variables).map(String::as_str);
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
    pub fn new(pairing: &Pairing, outline: &[Definition]) -> Self {
        let known: HashSet<_> = outline.iter().flat_map(|it| words(&it.name)).collect();
        let owners = |name| words(name).rev().skip(1);
        let pairs =
            pairing.pairs().flat_map(|it| owners(&it.1.function.name).zip(owners(&it.0.name)));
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
        let ends_a_word = |it: char| !it.is_alphanumeric() && it != '_';
        *type_name = type_name.split_inclusive(ends_a_word).map(restored).collect();
        parts.into_iter().for_each(|part| self.restore(part));
    }
}
