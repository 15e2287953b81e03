//! Hashes that are the same on every machine. They stand for labels and walks, and order shuffles.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub fn of_text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

pub fn extend(hash: u64, next: u64) -> u64 {
    xxh3_64_with_seed(&next.to_le_bytes(), hash)
}

pub fn shuffled(examples: &[usize], seed: u64) -> Vec<usize> {
    let seed = extend(0, seed);
    let mut order = examples.to_vec();
    order.sort_by_cached_key(|&example| extend(seed, example as u64));
    order
}
