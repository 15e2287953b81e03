//! Seeded random numbers that are the same on every machine and in every release.

/// SplitMix64's finaliser, over two numbers whose order matters.
#[inline]
pub(crate) fn mix(state: u64, number: u64) -> u64 {
    let mut bits = state.rotate_left(23).wrapping_add(0x9e37_79b9_7f4a_7c15) ^ number;
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// A counter-based generator over SplitMix64.
pub struct SeededRng {
    seed: u64,
    drawn: u64,
}

impl SeededRng {
    /// Each `stream` of one seed is independent of the others.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed: mix(seed, stream), drawn: 0 }
    }

    /// From 0 up to, but not including, 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        self.drawn += 1;
        (mix(self.seed, self.drawn) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.fraction() * count as f64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in (1..items.len()).rev() {
            items.swap(at, self.below(at + 1));
        }
    }
}
