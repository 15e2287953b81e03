//! Lines up items and words whose order is chance, or does not count.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::tokens;
use crate::structure::Node;

/// Hashes of where a token is within an item, and of the token.
type PlacedToken = (u64, u64);

/// The items of each list, in an order that is the same for lists with the same items.
pub(super) struct SortedItems<'n> {
    pub lists: Vec<Vec<&'n Node>>,
    /// Whether the witnesses have the same items in different orders.
    pub has_varied: bool,
}

/// The first few lists are `witnesses`: repeats of one run. What varies among those, such as an id
/// in each item, plays no part in the order.
pub(super) fn sorted<'n>(lists: &[&'n Node], witnesses: usize) -> SortedItems<'n> {
    let tokens_of = |item: &Node| {
        let mut all = Vec::new();
        collect(item, 0, &mut all);
        all
    };
    let mut keys =
        Vec::from_iter(lists.iter().map(|list| Vec::from_iter(list.items.iter().map(tokens_of))));
    let sums = Vec::from_iter(keys[..witnesses].iter().map(|items| {
        let mut sums = HashMap::<u64, u64>::new();
        for &(place, token) in items.iter().flatten() {
            let sum = sums.entry(place).or_default();
            *sum = sum.wrapping_add(token);
        }
        sums
    }));
    for key in keys.iter_mut().flatten() {
        key.retain(|(place, _)| sums.iter().all(|sum| sum.get(place) == sums[0].get(place)));
        key.sort_unstable();
    }
    let mut has_varied = keys[..witnesses].iter().any(|items| *items != keys[0]);
    let mut ordered = Vec::new();
    for (list, keys) in lists.iter().zip(&mut keys) {
        let mut order = Vec::from_iter(0..keys.len());
        order.sort_by_key(|&at| &keys[at]);
        ordered.push(Vec::from_iter(order.into_iter().map(|at| &list.items[at])));
        keys.sort_unstable();
    }
    has_varied &= keys[..witnesses].iter().all(|items| *items == keys[0]);
    SortedItems { lists: ordered, has_varied }
}

fn collect(node: &Node, above: u64, all: &mut Vec<PlacedToken>) {
    let place = hash((above, &node.name));
    all.push((place, hash(node.form)));
    all.extend(
        tokens::of(&node.text)
            .into_iter()
            .enumerate()
            .map(|(at, token)| (hash((place, at)), hash(token))),
    );
    node.fields.iter().chain(&node.items).for_each(|child| collect(child, place, all));
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Sorts the tokens that the witnesses have in different orders, as when a set is printed. Says
/// whether there were any. All attempts have as many tokens.
pub(super) fn sort_shuffled(attempts: &mut [Vec<&str>], witnesses: usize) -> bool {
    let (witnesses, length) = (&attempts[..witnesses], attempts[0].len());
    let varies = |at: &usize| witnesses.iter().any(|tokens| tokens[*at] != witnesses[0][*at]);
    let moving = Vec::from_iter((0..length).filter(varies));
    // The same line may have a time or an id too.
    let is_word = |at: &usize| {
        !witnesses.iter().any(|tokens| tokens[*at].contains(|digit: char| digit.is_ascii_digit()))
    };
    let words = Vec::from_iter(moving.iter().copied().filter(is_word));
    let is_shuffled = |places: &Vec<usize>| {
        let first = sorted_at(&witnesses[0], places);
        !places.is_empty() && witnesses.iter().all(|tokens| sorted_at(tokens, places) == first)
    };
    let Some(places) = [moving, words].into_iter().find(is_shuffled) else { return false };
    for tokens in attempts {
        places.iter().zip(sorted_at(tokens, &places)).for_each(|(&at, token)| tokens[at] = token);
    }
    true
}

fn sorted_at<'t>(tokens: &[&'t str], places: &[usize]) -> Vec<&'t str> {
    let mut sorted = Vec::from_iter(places.iter().map(|&at| tokens[at]));
    sorted.sort_unstable();
    sorted
}
