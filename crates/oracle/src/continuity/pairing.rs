//! Finds for each of today's functions and constants the one that it used to be.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use runsayer_trace::words;

use crate::outline::{Body, Definition, short_name};

/// Past this many possible pairs, code of one shape is not followed through a rename.
const MOST_PAIRS: usize = 250_000;

pub(super) struct Pairing<'p> {
    old: &'p [Definition],
    new: &'p [Body<'p>],
    /// By body: the index of its definition.
    pub former: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'p> Pairing<'p> {
    pub fn new(old: &'p [Definition], new: &'p [Body<'p>]) -> Self {
        let (former, is_taken) = (vec![None; new.len()], vec![false; old.len()]);
        let mut pairing = Self { old, new, former, is_taken };
        pairing.pair_untouched();
        // Moved or renamed.
        pairing.pair_alike(|it| it.fingerprint, |it| it.function.fingerprint);
        // Edited in place, and then edited in a file that was renamed.
        pairing.pair_alike(|it| (&it.path, &it.name), |it| (&it.unit.path, &it.function.name));
        let paths: HashMap<_, _> =
            pairing.pairs().map(|it| (&it.1.unit.path, &it.0.path)).collect();
        pairing.pair_alike(
            |it| (Some(&it.path), short_name(&it.name)),
            |it| (paths.get(&it.unit.path).copied(), short_name(&it.function.name)),
        );
        pairing
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&'p Definition, &'p Body<'p>)> + '_ {
        self.former.iter().zip(self.new).filter_map(|(old, new)| Some((&self.old[(*old)?], new)))
    }

    /// Several bodies may share a definition here, as the copies of a generic function do.
    fn pair_untouched(&mut self) {
        let mut known = HashMap::<_, Vec<_>>::new();
        for (at, it) in self.old.iter().enumerate() {
            known.entry((it.is_constant, &it.path, &it.name, it.fingerprint)).or_default().push(at);
        }
        for (former, body) in self.former.iter_mut().zip(self.new) {
            let (path, function) = (&body.unit.path, body.function);
            let identity = (body.at.is_none(), path, &function.name, function.fingerprint);
            *former = match known.get(&identity).map(Vec::as_slice) {
                None => continue,
                Some(&[only]) => Some(only),
                Some(namesakes) => {
                    let pins = HashSet::<_>::from_iter(
                        body.pins(path, &function.name).into_iter().map(|it| it.key),
                    );
                    namesakes.iter().copied().min_by_key(|&at| {
                        let own = self.old[at].detail.iter().flat_map(|it| &it.pins);
                        let lost = own.filter(|it| !pins.contains(&it.key)).count();
                        let detail = self.old[at].detail.as_ref();
                        let is_other = detail.is_some_and(|it| it.names != function.names);
                        (is_other, lost, self.is_taken[at], detail.is_none())
                    })
                }
            };
            former.inspect(|&at| self.is_taken[at] = true);
        }
    }

    /// Among those that are still single and have equal keys, the likest pair up first.
    fn pair_alike<K: Ord>(
        &mut self,
        old_key: impl Fn(&'p Definition) -> K,
        new_key: impl Fn(&'p Body<'p>) -> K,
    ) {
        let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (at, old) in self.old.iter().enumerate().filter(|it| !self.is_taken[it.0]) {
            groups.entry((old.is_constant, old_key(old))).or_default().0.push(at);
        }
        for (at, new) in self.new.iter().enumerate().filter(|it| self.former[it.0].is_none()) {
            groups.entry((new.at.is_none(), new_key(new))).or_default().1.push(at);
        }
        for (olds, news) in groups.into_values().filter(|it| it.0.len() * it.1.len() <= MOST_PAIRS)
        {
            let mut pairs: Vec<_> =
                olds.iter().flat_map(|&old| news.iter().map(move |&new| (old, new))).collect();
            pairs.sort_by_cached_key(|&(old, new)| {
                Reverse(likeness(&self.old[old], &self.new[new]))
            });
            for (old, new) in pairs {
                if !self.is_taken[old] && self.former[new].is_none() {
                    (self.former[new], self.is_taken[old]) = (Some(old), true);
                }
            }
        }
    }
}

/// The greater, the more likely that they are one.
fn likeness(old: &Definition, new: &Body) -> impl Ord + use<> {
    let (path, function) = (&new.unit.path, new.function);
    let names = old.detail.as_ref().map_or(&[][..], |it| &it.names);
    let other_names = names.iter().zip(&function.names).filter(|it| it.0 != it.1).count();
    let shared = words(&old.name).zip(words(&function.name)).filter(|it| it.0 == it.1).count();
    let spelling = strsim::sorensen_dice(&old.name, &function.name);
    (
        short_name(&old.name) == short_name(&function.name),
        shared + usize::from(old.path == *path),
        (spelling * 100.0) as u32,
        Reverse(other_names),
    )
}
