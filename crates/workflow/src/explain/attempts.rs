//! What sets the failing attempts at one test apart from the passing ones.

use std::collections::BTreeSet;

use runsayer_learn::{Divergence, Facts, separators};
use runsayer_trace::{Run, Units, Verdict};

use super::mixed::Sample;
use super::{Condition, Location};

const MOST_DIFFERENCES: usize = 3;
/// The clearest facts are put in words, and the failing attempt is held against a few passing ones.
const MOST_FACTS: usize = 4000;
const MOST_COMPARED: usize = 8;
/// With fewer ways to pick the failing attempts among all, some fact will fit them by chance.
const FEWEST_WAYS: f64 = 1000.0;

#[derive(Debug)]
pub struct Flakiness {
    /// Each on a line of its own, in the order in which they showed. The first is nearest the cause.
    pub differences: Vec<Difference>,
    pub may_be_chance: bool,
}

#[derive(Debug)]
pub struct Difference {
    pub condition: Condition,
    /// The attempts that it holds in.
    pub failing: usize,
    pub passing: usize,
    /// How many threads came to its place in a failing attempt.
    pub threads: usize,
}

impl Flakiness {
    pub(super) fn of(sample: &Sample) -> Self {
        let (units, failures) = (sample.reader.code.units(), sample.with(Verdict::Fail).count());
        let ways: f64 =
            (0..failures).map(|it| (sample.runs.len() - it) as f64 / (it + 1) as f64).product();
        let mut flakiness = Self { differences: Vec::new(), may_be_chance: ways < FEWEST_WAYS };
        let Some(failing) = sample.with(Verdict::Fail).next() else { return flakiness };
        let passing: Vec<_> = sample.with(Verdict::Pass).take(MOST_COMPARED).collect();
        let divergence = Divergence::new(failing, &passing, units);

        let mut found = separators(&sample.matrix(Facts::about_the_code), &sample.verdicts);
        found.truncate(MOST_FACTS);
        let conditions = sample.conditions(&Vec::from_iter(found.iter().map(|it| it.literal)));
        let mut found: Vec<_> =
            found.into_iter().zip(conditions).filter_map(|it| Some((it.0, it.1?))).collect();
        found.sort_by_cached_key(|(_, it)| divergence.of(&it.sites).unwrap_or(usize::MAX));

        let line = |it: &Condition| it.sites.last().map(|site| (site.path.clone(), site.line));
        let mut lines = BTreeSet::new();
        for wanted in found.iter().map(|it| line(&it.1)).filter(|it| lines.insert(it.clone())) {
            let there = found.iter().filter(|it| line(&it.1) == wanted).rev();
            let clearest = there.max_by(|a, b| a.0.clarity.total_cmp(&b.0.clarity));
            flakiness.differences.extend(clearest.map(|(separator, condition)| Difference {
                condition: condition.clone(),
                failing: separator.failing,
                passing: separator.passing,
                threads: condition.sites.last().map_or(0, |site| threads_at(site, failing, units)),
            }));
            if flakiness.differences.len() == MOST_DIFFERENCES {
                break;
            }
        }
        flakiness
    }
}

fn threads_at(site: &Location, run: &Run, units: &Units) -> usize {
    let (trace, key) = (&run.trace, site.key());
    let at = trace.summaries.iter().position(|summary| units.key(summary.site) == key);
    let there = trace.events.iter().filter(|event| Some(event.site.0 as usize) == at);
    BTreeSet::from_iter(there.filter_map(|event| Some(trace.frame(event.frame?).thread))).len()
}
