//! What a random sample says of the runs that it was drawn from.

/// A bound is too low for at most this share of samples.
const RISK: f64 = 0.05;

/// The exact upper bound, at 95% confidence, on how many of a population fail, if `failing` did of
/// those that were `drawn` without replacement.
pub fn most_failing(population: usize, drawn: usize, failing: usize) -> usize {
    let logs = (1..=population).scan(0.0, |sum, number| {
        *sum += (number as f64).ln();
        Some(*sum)
    });
    let factorials = Vec::from_iter([0.0].into_iter().chain(logs));
    let ways = |all: usize, some: usize| match all.checked_sub(some) {
        Some(rest) => factorials[all] - factorials[some] - factorials[rest],
        None => f64::NEG_INFINITY,
    };
    // The hypergeometric chance of so few failures, if the population had `all` of them.
    let is_plausible = |&all: &usize| {
        let exactly = |some| ways(all, some) + ways(population - all, drawn - some);
        (0..=failing).map(|some| (exactly(some) - ways(population, drawn)).exp()).sum::<f64>()
            > RISK
    };
    let counts = Vec::from_iter(failing..=population - (drawn - failing));
    counts[counts.partition_point(is_plausible).saturating_sub(1)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SeededRng;

    #[test]
    fn the_bound_is_the_binomial_one_for_many_runs_and_the_count_itself_for_all() {
        // 1 - 0.05^(1/60) is 4.87%.
        assert_eq!(most_failing(100_000, 60, 0) / 10, 486);
        assert_eq!(
            [most_failing(50, 50, 3), most_failing(50, 0, 0), most_failing(9, 4, 4)],
            [3, 50, 9]
        );
    }

    #[test]
    fn the_bound_holds_for_95_in_100_samples_and_not_for_all() {
        let mut random = SeededRng::new(0, 0);
        for (population, all, drawn) in [(300, 15, 60), (300, 60, 20), (2000, 70, 100), (40, 9, 25)]
        {
            let bounds =
                Vec::from_iter((0..=drawn).map(|own| most_failing(population, drawn, own)));
            let mut runs = Vec::from_iter((0..population).map(|run| run < all));
            let is_too_low = |_: &u32| {
                random.shuffle(&mut runs);
                bounds[runs[..drawn].iter().filter(|&&fails| fails).count()] < all
            };
            let too_low = (0..2000).filter(is_too_low).count();
            // 100 would be 5%, and chance may add two standard deviations.
            assert!((1..=120).contains(&too_low), "{too_low} for {all} of {population}");
        }
    }
}
