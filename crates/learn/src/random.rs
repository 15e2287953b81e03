//! Seeded random numbers that are the same on every machine and in every release.

use crate::facts::mix;

pub struct Random {
    seed: u64,
    drawn: u64,
}

impl Random {
    /// Each `stream` of one seed is independent of the others.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed: mix(seed, stream), drawn: 0 }
    }

    /// From 0 up to, but not including, 1.
    #[inline]
    pub fn share(&mut self) -> f64 {
        self.drawn += 1;
        (mix(self.seed, self.drawn) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in (1..items.len()).rev() {
            items.swap(at, self.below(at + 1));
        }
    }
}
