//! Finds the calls that a loop repeats.

/// A loop's body may have this many calls.
const LONGEST_TURN: usize = 32;

/// Groups the positions of `keys`. Where a stretch is repeated at once, each of its keys is grouped
/// with its repeats. Short stretches go first, so an outer loop finds its inner ones pooled.
pub fn repeats<K: PartialEq>(keys: &[K]) -> Vec<Vec<usize>> {
    let mut groups: Vec<_> = (0..keys.len()).map(|at| vec![at]).collect();
    for length in 1..=LONGEST_TURN {
        let mut kept = Vec::<Vec<usize>>::with_capacity(groups.len());
        for group in groups {
            kept.push(group);
            let Some(start) = kept.len().checked_sub(2 * length) else { continue };
            let (first, second) = kept[start..].split_at_mut(length);
            if first.iter().zip(&*second).all(|(a, b)| keys[a[0]] == keys[b[0]]) {
                first.iter_mut().zip(second).for_each(|(a, b)| a.append(b));
                kept.truncate(start + length);
            }
        }
        groups = kept;
    }
    groups
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn pooled(calls: &str) -> String {
        repeats(calls.as_bytes()).iter().map(|group| calls.as_bytes()[group[0]] as char).collect()
    }

    #[test]
    fn a_loop_leaves_one_turn_however_often_its_inner_loop_went_round() {
        assert_eq!(pooled("saaabaabaaaabe"), "sabe");
        assert_eq!(pooled("abcacb"), "abcacb");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_call_is_in_one_group_with_its_like(calls in "[abc]{0,60}") {
            let (keys, groups) = (calls.as_bytes(), repeats(calls.as_bytes()));
            prop_assert!(groups.iter().all(|group| group.iter().all(|&at| keys[at] == keys[group[0]])));
            let mut all = groups.concat();
            all.sort_unstable();
            prop_assert_eq!(all, Vec::from_iter(0..keys.len()));
        }
    }
}
