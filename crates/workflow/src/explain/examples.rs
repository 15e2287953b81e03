//! For which inputs a property fails, and what the code does with those.

use runsayer_learn::{Facts, Label, Posterior, Space};
use runsayer_trace::Verdict;

use super::Reading;
use super::mixed::Sample;

#[derive(Debug)]
pub struct Property {
    /// Each is None when no rule fits better than chance.
    pub of_the_input: Option<Reading>,
    pub of_the_code: Option<Reading>,
    /// The arguments of the smallest example that fails.
    pub smallest: Option<Vec<u8>>,
}

impl Property {
    pub(super) fn of(sample: &Sample) -> Self {
        let inputs = sample.with(Verdict::Fail).map(|run| &run.input);
        Self {
            of_the_input: rule(sample, Facts::about_the_input),
            of_the_code: rule(sample, Facts::about_the_code),
            smallest: inputs.min_by_key(|input| input.len()).cloned(),
        }
    }
}

fn rule(sample: &Sample, chosen: fn(Facts) -> Facts) -> Option<Reading> {
    sample.with(Verdict::Pass).next()?;
    let space = Space::new(&sample.matrix(chosen), &Vec::from_iter(0..sample.runs.len()));
    let labels = sample.verdicts.iter().enumerate().map(|(row, &verdict)| Label { row, verdict });
    let best = Posterior::new(&space, &Vec::from_iter(labels), 0).rules().0.swap_remove(0);
    let [failing, passing] =
        [Verdict::Fail, Verdict::Pass].map(|it| sample.with(it).count() as f64);
    let lead = f64::from(best.failing) / failing - f64::from(best.passing) / passing;
    let terms = best.terms.iter().map(|term| sample.conditions(term).into_iter().collect());
    let terms = terms.collect::<Option<_>>().filter(|_| lead > 0.5)?;
    Some(Reading { terms, failing: best.failing, passing: best.passing, covered: best.covered })
}
