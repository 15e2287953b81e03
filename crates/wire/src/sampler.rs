//! Which calls, requests or rows become runs, when there are too many.
//!
//! A probe asks it, so that what is left out costs little. The recorder asks again, for all
//! processes together.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use crate::encode::call_end;
use crate::limits::MOST_PART_BYTES;
use crate::tally::SiteTally;

/// Past the limit, a part is kept if fewer than this many did something that it did.
pub const RARE_BELOW: u8 = 3;
/// Of the others, the n-th is kept with a chance of the limit over n times this.
pub(crate) const THINNING: u64 = 20;
pub(crate) const FEATURE_SLOTS: usize = 1 << 18;
/// What a call may spend on reading arguments, on average, once all the bytes are spent.
pub(crate) const BYTES_FOR_A_CALL: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleDecision {
    Keep,
    /// An equal one was kept.
    Repeat,
    LeaveOut,
}

/// Keeps the first distinct parts, and then those that do something rare and a thinning sample.
pub struct PartSampler {
    /// It comes down to the number of parts that used up the bytes.
    limit: u64,
    offered: u64,
    rare: u64,
    kept_bytes: u64,
    /// How many more bytes of arguments may be read.
    credit: i64,
    /// The digests of the kept parts, and of their inputs.
    kept: HashSet<u64, BuildHasherDefault<DigestHasher>>,
    /// By the hash of a feature: how many parts had it.
    features: Vec<u8>,
}

impl PartSampler {
    pub const fn new(limit: u64) -> Self {
        Self {
            limit,
            offered: 0,
            rare: 0,
            kept_bytes: 0,
            credit: MOST_PART_BYTES as i64,
            kept: HashSet::with_hasher(BuildHasherDefault::new()),
            features: Vec::new(),
        }
    }

    /// Whether the next call is to be looked at. Few are, after many with large arguments.
    #[inline]
    pub fn watches_next(&mut self) -> bool {
        self.credit += BYTES_FOR_A_CALL as i64;
        self.credit > 0
    }

    /// Notes that so many bytes of a call's arguments and result were read.
    #[inline]
    pub fn spend(&mut self, bytes: usize) {
        self.credit -= bytes as i64;
    }

    /// Whether a part with this [`hash`] of its input will be kept, however it goes.
    #[inline]
    pub fn expects(&self, input: u64) -> bool {
        (self.offered < self.limit || self.is_drawn(input)) && !self.kept.contains(&input)
    }

    /// By the input alone, so that two versions of a program keep much the same parts.
    #[inline]
    fn is_drawn(&self, input: u64) -> bool {
        u128::from(input) * u128::from(self.offered * THINNING) < u128::from(self.limit) << 64
    }

    #[inline]
    fn is_usual(&self, input: u64, digest: u64) -> bool {
        // Otherwise a function without arguments would be drawn every time, or never.
        self.offered < self.limit
            || self.is_drawn(if self.kept.contains(&input) { digest } else { input })
    }

    /// For a call that did nothing rare: one of [`call_end`] with its number, unless it is to be kept.
    #[inline]
    pub fn pass_over(&mut self, input: u64, digest: u64) -> Option<(u8, u64)> {
        if self.kept.contains(&digest) {
            return Some((call_end::REPEATED, digest));
        }
        let is_left_out = !self.is_usual(input, digest);
        self.offered += u64::from(is_left_out);
        is_left_out.then_some((call_end::LEFT_OUT, 1))
    }

    /// `digest` stands for the input and the behaviour, and `bytes` is the size of the records.
    /// A feature is something that the part did, such as [`SiteTally::feature`].
    pub fn decide(
        &mut self,
        input: u64,
        digest: u64,
        bytes: usize,
        features: impl Iterator<Item = u64>,
    ) -> SampleDecision {
        if self.kept.contains(&digest) {
            return SampleDecision::Repeat;
        }
        if self.features.is_empty() {
            self.features = vec![0; FEATURE_SLOTS];
        }
        let mut is_rare = false;
        for feature in features {
            let count = &mut self.features[feature as usize % FEATURE_SLOTS];
            if *count < RARE_BELOW {
                (*count, is_rare) = (*count + 1, true);
            }
        }
        let is_usual = self.is_usual(input, digest);
        self.offered += 1;
        if !is_usual {
            if !is_rare || self.rare >= self.limit.div_ceil(2) {
                return SampleDecision::LeaveOut;
            }
            self.rare += 1;
        }
        self.kept.extend([input, digest]);
        self.kept_bytes += bytes as u64;
        if self.kept_bytes >= MOST_PART_BYTES {
            self.limit = self.limit.min(self.offered);
        }
        SampleDecision::Keep
    }
}

impl SiteTally {
    /// Stands for the site, the outcomes that it had and the sorts of value that it saw.
    #[inline]
    pub fn feature(&self) -> u64 {
        let outcomes = self.counts.iter().fold(0, |bits, &count| bits << 1 | u64::from(count > 0));
        mix(self.unit ^ (u64::from(self.site) << 32 | u64::from(self.flags) << 3 | outcomes))
    }
}

/// The feature of having raised an error of this type. Its JSON has the type first.
pub fn error_feature(raised: &[u8]) -> u64 {
    hash(0, raised.split(|&byte| byte == b',').next().unwrap_or_default())
}

/// A quick digest, which no adversary chooses the bytes for.
#[inline]
pub fn hash(seed: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let rest = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let start = mix(seed ^ bytes.len() as u64);
    mix(words.iter().fold(start, |hash, &word| mix(hash ^ u64::from_le_bytes(word))) ^ rest)
}

/// The last step of SplitMix64.
#[inline]
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

#[derive(Default)]
struct DigestHasher(u64);

impl Hasher for DigestHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("only digests are hashed");
    }

    fn write_u64(&mut self, digest: u64) {
        self.0 = digest;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::SampleDecision::{Keep, LeaveOut, Repeat};
    use super::*;

    fn offer(sampler: &mut PartSampler, number: u64, feature: u64) -> SampleDecision {
        let input = hash(0, &number.to_le_bytes());
        sampler.decide(input, hash(input, b"result"), 10, [feature].into_iter())
    }

    #[test]
    fn all_are_kept_up_to_the_limit_and_then_the_rare_and_ever_fewer() {
        let mut sampler = PartSampler::new(1000);
        let decisions = Vec::from_iter((0..100_000).map(|number| offer(&mut sampler, number, 0)));
        assert_eq!(decisions[..1000], [Keep; 1000]);
        let later = decisions[1000..].iter().filter(|&&decision| decision == Keep).count();
        assert!((150..320).contains(&later), "{later}, where 50 ln 100 = 230 are expected");
        let rare = [0, 1, 2, 3].map(|number| offer(&mut sampler, 200_000 + number, 1));
        assert_eq!(rare, [Keep, Keep, Keep, LeaveOut]);
        assert_eq!(offer(&mut sampler, 7, 0), Repeat);
    }

    #[test]
    fn one_input_with_ever_new_results_is_thinned_too() {
        for input in [0, u64::MAX] {
            let mut sampler = PartSampler::new(1000);
            let digests = (0..100_000_u64).map(|number| hash(input, &number.to_le_bytes()));
            let kept =
                digests.filter(|&digest| sampler.decide(input, digest, 1, [].into_iter()) == Keep);
            assert!((1150..1320).contains(&kept.count()));
        }
    }

    #[test]
    fn large_arguments_are_read_ever_more_rarely() {
        let mut sampler = PartSampler::new(1000);
        let watched = (0..1_000_000).filter(|_| {
            let watches = sampler.watches_next();
            sampler.spend(usize::from(watches) << 20);
            watches
        });
        assert!((1200..1260).contains(&watched.count()));
    }
}
