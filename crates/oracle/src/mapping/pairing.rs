//! Finds for each of today's functions and constants the one that it was.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use runsayer_trace::words;

use crate::outline::{CurrentDefinition, FormerDefinition, short_name};

/// Past this many possible pairs, code of one shape is not followed through a rename.
const MOST_PAIRS: usize = 250_000;

pub(super) struct DefinitionPairing<'p> {
    old: &'p [FormerDefinition],
    new: &'p [CurrentDefinition<'p>],
    /// By body: the index of its definition.
    pub former: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// For a former name and one of today's: how often the code of the first pairs has the one in
    /// place of the other.
    replaced: HashMap<(&'p str, &'p str), usize>,
}

impl<'p> DefinitionPairing<'p> {
    pub fn new(old: &'p [FormerDefinition], new: &'p [CurrentDefinition<'p>]) -> Self {
        let (former, is_taken) = (vec![None; new.len()], vec![false; old.len()]);
        let mut pairing = Self { old, new, former, is_taken, replaced: HashMap::new() };
        pairing.pair_untouched();
        // Moved or renamed. Code of a unique shape shows which file is which, and that decides the rest.
        pairing.pair_alike(1, |old| old.fingerprint, |new| new.function.fingerprint);
        pairing.replaced = pairing.replaced_names();
        let paths = pairing.former_paths();
        let former_path = |body: &CurrentDefinition| paths.get(&body.unit.path).copied();
        pairing.pair_alike(
            MOST_PAIRS,
            |old| (Some(&old.path), old.fingerprint),
            |new| (former_path(new), new.function.fingerprint),
        );
        pairing.pair_alike(MOST_PAIRS, |old| old.fingerprint, |new| new.function.fingerprint);
        // Edited in place, and then edited in a file that was renamed.
        pairing.pair_alike(
            MOST_PAIRS,
            |old| (&old.path, &old.name),
            |new| (&new.unit.path, &new.function.name),
        );
        pairing.pair_alike(
            MOST_PAIRS,
            |old| (Some(&old.path), short_name(&old.name)),
            |new| (former_path(new), short_name(&new.function.name)),
        );
        pairing.pair_overloads();
        pairing
    }

    pub fn pairs(
        &self,
    ) -> impl Iterator<Item = (&'p FormerDefinition, &'p CurrentDefinition<'p>)> + '_ {
        self.former.iter().zip(self.new).filter_map(|(old, new)| Some((&self.old[(*old)?], new)))
    }

    /// For each of today's files, the one that most of its paired code was in.
    fn former_paths(&self) -> HashMap<&'p String, &'p String> {
        let mut votes = BTreeMap::<_, usize>::new();
        self.pairs()
            .for_each(|(old, new)| *votes.entry((&new.unit.path, &old.path)).or_default() += 1);
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|&(_, count)| count);
        votes.into_iter().map(|(paths, _)| paths).collect()
    }

    /// Its callers show what a function is called now, where others have the same shape.
    fn replaced_names(&self) -> HashMap<(&'p str, &'p str), usize> {
        let mut replaced = HashMap::new();
        for (old, new) in self.pairs() {
            let names = old.names().iter().zip(&new.function.names);
            let own = (short_name(&old.name), short_name(&new.function.name));
            let names = names.map(|(old, new)| (old.as_str(), new.as_str())).chain([own]);
            names
                .filter(|(old, new)| old != new)
                .for_each(|pair| *replaced.entry(pair).or_default() += 1);
        }
        replaced
    }

    /// Overloads may differ in nothing but their types. An outline may have one definition for them
    /// all, or pins for only the one that runs entered.
    fn pair_overloads(&mut self) {
        let shape = |new: &'p CurrentDefinition| {
            (new.unit.id, &new.function.name, new.function.fingerprint)
        };
        let paired = self.new.iter().zip(&self.former);
        let paired: HashMap<_, _> =
            paired.filter_map(|(new, former)| Some((shape(new), (*former)?))).collect();
        for (former, body) in self.former.iter_mut().zip(self.new) {
            *former = former.or(paired.get(&shape(body)).copied());
        }
        let identity = |old: &'p FormerDefinition| {
            (&old.path, &old.name, old.fingerprint, old.detail.as_ref().map(|detail| &detail.names))
        };
        let has_pins = |old: &FormerDefinition| !old.pins().is_empty();
        let entered = self.old.iter().zip(0..).filter(|(old, _)| has_pins(old));
        let entered: HashMap<_, _> = entered.map(|(old, at)| (identity(old), at)).collect();
        for at in self.former.iter_mut().flatten().filter(|at| !has_pins(&self.old[**at])) {
            *at = entered.get(&identity(&self.old[*at])).copied().unwrap_or(*at);
        }
    }

    /// Several bodies may share a definition here, as the copies of a generic function do.
    fn pair_untouched(&mut self) {
        let mut known = HashMap::<_, Vec<_>>::new();
        for (at, old) in self.old.iter().enumerate() {
            let identity = (old.is_constant, &old.path, &old.name, old.fingerprint);
            known.entry(identity).or_default().push(at);
        }
        for (former, body) in self.former.iter_mut().zip(self.new) {
            let (path, function) = (&body.unit.path, body.function);
            let identity = (body.at.is_none(), path, &function.name, function.fingerprint);
            *former = match known.get(&identity).map(Vec::as_slice) {
                None => continue,
                Some(&[only]) => Some(only),
                Some(namesakes) => {
                    let pins = body.pins(path, &function.name);
                    let pins: HashSet<_> = pins.iter().map(|pin| pin.key).collect();
                    namesakes.iter().copied().min_by_key(|&at| {
                        let own = self.old[at].pins().iter();
                        let lost = own.filter(|pin| !pins.contains(&pin.key)).count();
                        let detail = self.old[at].detail.as_ref();
                        let is_other = detail.is_some_and(|detail| detail.names != function.names);
                        (is_other, lost, self.is_taken[at], detail.is_none())
                    })
                }
            };
            former.inspect(|&at| self.is_taken[at] = true);
        }
    }

    /// Among those that are still unpaired and have equal keys, the most similar pair up first. A group with
    /// more than `most` possible pairs is left alone.
    fn pair_alike<K: Ord>(
        &mut self,
        most: usize,
        old_key: impl Fn(&'p FormerDefinition) -> K,
        new_key: impl Fn(&'p CurrentDefinition<'p>) -> K,
    ) {
        let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (at, old) in self.old.iter().enumerate().filter(|&(at, _)| !self.is_taken[at]) {
            groups.entry((old.is_constant, old_key(old))).or_default().0.push(at);
        }
        for (at, new) in self.new.iter().enumerate().filter(|&(at, _)| self.former[at].is_none()) {
            groups.entry((new.at.is_none(), new_key(new))).or_default().1.push(at);
        }
        groups.retain(|_, (olds, news)| olds.len() * news.len() <= most);
        for (olds, news) in groups.into_values() {
            let mut pairs: Vec<_> =
                olds.iter().flat_map(|&old| news.iter().map(move |&new| (old, new))).collect();
            pairs.sort_by_cached_key(|&(old, new)| {
                Reverse(self.similarity(&self.old[old], &self.new[new]))
            });
            for (old, new) in pairs {
                if !self.is_taken[old] && self.former[new].is_none() {
                    (self.former[new], self.is_taken[old]) = (Some(old), true);
                }
            }
        }
    }

    /// The greater, the more likely that they are one.
    fn similarity(&self, old: &FormerDefinition, new: &CurrentDefinition) -> impl Ord + use<> {
        let (path, function) = (&new.unit.path, new.function);
        let replaced = |old: &str, new: &str| self.replaced.get(&(old, new)).copied().unwrap_or(0);
        let names = old.names().iter().zip(&function.names);
        let other_names = names.filter(|(old, new)| old != new && replaced(old, new) == 0).count();
        let shared =
            words(&old.name).zip(words(&function.name)).filter(|(old, new)| old == new).count();
        let spelling = strsim::sorensen_dice(&old.name, &function.name);
        (
            short_name(&old.name) == short_name(&function.name),
            replaced(short_name(&old.name), short_name(&function.name)),
            shared + usize::from(old.path == *path),
            Reverse(other_names),
            (spelling * 100.0) as u32,
        )
    }
}
