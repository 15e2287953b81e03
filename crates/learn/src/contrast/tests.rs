//! Rules for planted causes of change.

use runsayer_trace::{Outcome, SiteKind};

use crate::fixture::Script;
use crate::{Facts, Family, Matrix, Random, Space, Taste};

const RUNS: usize = 300;
const DECISIONS: usize = 40;

/// Every run takes each decision with a chance of one in four. For each rule: how many conditions it
/// has, and the shares of the changed runs and of the others that it holds in.
fn rules(mut has_changed: impl FnMut(&[bool]) -> bool) -> Vec<(usize, [u32; 2])> {
    let (mut random, mut matrix) = (Random::new(7, 0), Matrix::default());
    let branches: Vec<_> = Family::all().iter().copied().filter(|it| it.name == "branch").collect();
    let mut sides = [Vec::new(), Vec::new()];
    for row in 0..RUNS {
        let taken: Vec<_> = (0..DECISIONS).map(|_| random.below(4) == 0).collect();
        let mut script = Script::default();
        for (line, &is_taken) in (0..).zip(&taken) {
            let how = if is_taken { Outcome::TRUE } else { Outcome::FALSE };
            script.event(SiteKind::Branch, line, &format!("x > {line}"), how, None);
        }
        let (run, code) = script.finish();
        matrix.push(&Facts::of(&run, &code, &branches));
        sides[usize::from(!has_changed(&taken))].push(row);
    }
    let space = Space::with_taste(&matrix, &Vec::from_iter(0..RUNS), Taste::Changes);
    let percent = |side: &Vec<usize>, rows: &[usize]| {
        (100 * side.iter().filter(|row| rows.contains(row)).count() / side.len().max(1)) as u32
    };
    let contrasts = space.contrasts(None, &sides[0], &sides[1]);
    contrasts
        .iter()
        .map(|it| (it.when[0].len(), sides.each_ref().map(|s| percent(s, &it.rows))))
        .collect()
}

#[test]
fn two_causes_get_a_rule_each_and_the_larger_comes_first() {
    let found = rules(|taken| taken[0] && taken[1] || taken[2]);
    assert!(matches!(found[..], [(1, [70..=100, 0]), (2, [10..40, 0])]), "{found:?}");
}

#[test]
fn a_cause_of_three_conditions_is_found_whole() {
    assert_eq!(rules(|taken| taken[3] && !taken[4] && !taken[5]), [(3, [100, 0])]);
}

#[test]
fn a_change_to_every_run_needs_no_condition() {
    assert_eq!(rules(|_| true), [(0, [100, 0])]);
}

#[test]
fn changes_at_random_get_no_rule() {
    for seed in 0..5 {
        let mut random = Random::new(seed, 1);
        assert_eq!(rules(|_| random.below(6) == 0), []);
    }
}
