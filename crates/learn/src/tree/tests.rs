//! What the tree finds in tables whose truth is known.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use runsayer_trace::Verdict;

use super::*;
use crate::facts::mix;
use crate::{FactId, FactKey};

fn fact(family: &str, number: u64) -> FactId {
    let (family, predicate) = (family.to_owned(), number.to_string());
    FactKey { family, sites: Vec::new(), path: String::new(), predicate }.id()
}

/// A run that has fact `n` when bit `n` is set.
fn facts(bits: u64) -> Facts {
    (0..64).filter(|bit| bits >> bit & 1 == 1).map(|bit| fact("branch", bit)).collect()
}

fn table(rows: impl IntoIterator<Item = (Facts, bool)>) -> Table {
    let mut table = Table::default();
    for (facts, fails) in rows {
        table.push(&facts, if fails { Verdict::Fail } else { Verdict::Pass });
    }
    table
}

fn random_runs(seed: u64, count: u64) -> impl Iterator<Item = u64> {
    (0..count).map(move |row| mix(seed, row))
}

#[test]
fn two_bugs_among_noise_are_found_and_judge_unseen_runs() {
    let fails = |bits: u64| bits & 0b11 == 0b11 || bits & 0b11100 == 0b01100;
    let table = table(random_runs(1, 400).map(|bits| (facts(bits), fails(bits))));
    let tree = Tree::grow(&table, 0);
    for bits in random_runs(2, 200) {
        assert_eq!(tree.leaf_of(&facts(bits)).p_fail() > 0.5, fails(bits));
    }
    assert!(cross_validate(&table, 0).unwrap().mcc() > 0.95);
}

#[test]
fn labels_that_nothing_explains_fit_perfectly_but_validate_badly() {
    let table = table(random_runs(1, 300).map(|bits| (facts(bits), mix(7, bits) & 3 == 0)));
    assert!(Tree::grow(&table, 0).leaves().iter().all(|leaf| leaf.failing.min(leaf.passing) == 0));
    let score = cross_validate(&table, 0).unwrap();
    assert_eq!(score.total(), 300);
    assert!(score.mcc().abs() < 0.2, "{score:?}");
}

#[test]
fn a_split_that_gains_nothing_is_made_when_the_next_one_needs_it() {
    let table = table((0..4).map(|bits| (facts(bits), bits == 1 || bits == 2)));
    assert_eq!(Tree::grow(&table, 0).leaves().len(), 4);
}

#[test]
fn of_equal_splits_the_one_that_happened_in_the_failing_run_wins() {
    let (in_failing, in_passing) = (fact("line", 0), fact("branch", 0));
    let table = table(
        [([in_passing], false), ([in_failing], true)]
            .map(|(facts, fails)| (Facts::from_iter(facts), fails)),
    );
    for seed in 0..8 {
        assert_eq!(Tree::grow(&table, seed).leaves()[0].when, [Literal::of(in_failing, true)]);
    }
}

#[test]
fn of_equal_splits_the_more_telling_family_wins_and_then_the_seed_decides() {
    let first_question = |family: &str, seed| {
        let rows =
            [(vec![fact(family, 0)], true), (vec![fact("branch", 1)], true), (vec![], false)];
        let table = table(rows.map(|(facts, fails)| (Facts::from_iter(facts), fails)));
        Tree::grow(&table, seed).leaves()[0].when[0].fact
    };
    assert!((0..16).all(|seed| first_question("def-use", seed) == fact("branch", 1)));
    assert!((0..16).any(|seed| first_question("branch", seed) == fact("branch", 0)));
    assert!((0..16).any(|seed| first_question("branch", seed) == fact("branch", 1)));
}

#[test]
fn one_failing_label_is_too_few_to_validate() {
    assert_eq!(cross_validate(&table((0..9).map(|bits| (facts(bits), bits == 0))), 0), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn a_grown_tree_is_whole_and_its_leaves_count_their_runs(
        rows in prop::collection::vec((0..32_u64, any::<bool>()), 1..150),
    ) {
        let tree = Tree::grow(&table(rows.iter().map(|&(bits, fails)| (facts(bits), fails))), 0);
        prop_assert_eq!(Tree::from_leaves(tree.leaves().to_vec()), Some(tree.clone()));
        prop_assert_eq!(Tree::from_leaves(tree.leaves()[1..].to_vec()), None);
        for leaf in tree.leaves() {
            let here = rows.iter().filter(|row| tree.leaf_of(&facts(row.0)) == leaf);
            let (failing, passing): (Vec<&(u64, bool)>, Vec<_>) = here.partition(|row| row.1);
            prop_assert_eq!((failing.len() as u32, passing.len() as u32), (leaf.failing, leaf.passing));
        }
    }
}
