//! One of several parts of the inputs, for one of several workers.

use std::str::FromStr;

use runsayer_trace::Digest;

/// An input's name alone decides its part, so it stays there as the corpus grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    number: u64,
    count: u64,
}

impl Shard {
    pub fn has(self, name: &str) -> bool {
        Digest::of(name.as_bytes()).0 % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let whole = |part: &str| part.trim().parse().ok();
        match text.split_once('/').and_then(|(number, count)| whole(number).zip(whole(count))) {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("write K/N, with K from 1 to N, as in 1/4".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_part_that_does_not_exist_is_refused() {
        for text in ["0/2", "3/2", "1/0", "2", "-1/2", "1/2/3", ""] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_name_is_in_just_one_shard(name: String, count in 1..20u64) {
            let shards = (1..=count).map(|number| format!("{number}/{count}").parse::<Shard>());
            prop_assert_eq!(shards.filter(|it| it.as_ref().unwrap().has(&name)).count(), 1);
        }
    }
}
