//! When each site of a failing run first saw something else than it did in passing runs.
//!
//! All that follows from a cause tells the runs apart as well as the cause does, but comes later.

use runsayer_trace::{Outcome, Run, SiteKey, Units, Value};
use rustc_hash::FxHashMap;

use crate::SiteLocation;

/// By site: the position among the events at which a failing run first differed there.
pub struct DivergenceTimes(FxHashMap<SiteKey, usize>);

/// What a site saw, in order, each with its position among all the run's events.
type Observations<'r> = Vec<(usize, (Outcome, Option<&'r Value>))>;

fn observations<'r>(run: &'r Run, units: &Units) -> FxHashMap<SiteKey, Observations<'r>> {
    let trace = &run.trace;
    let mut by_summary = vec![Vec::new(); trace.summaries.len()];
    for (position, event) in trace.events.iter().enumerate() {
        let seen = (event.outcome, event.value.map(|id| trace.value(id)));
        by_summary[event.site.0 as usize].push((position, seen));
    }
    trace.summaries.iter().map(|summary| units.key(summary.site)).zip(by_summary).collect()
}

impl DivergenceTimes {
    pub fn new(failing: &Run, passing: &[&Run], units: &Units) -> Self {
        let (own, mut times) = (observations(failing, units), FxHashMap::default());
        for others in passing.iter().map(|run| observations(run, units)) {
            for site in own.keys().chain(others.keys()) {
                let [ours, theirs] =
                    [&own, &others].map(|run| run.get(site).map_or(&[][..], Vec::as_slice));
                let alike = ours.iter().zip(theirs).take_while(|(a, b)| a.1 == b.1).count();
                if let Some(&(position, _)) = ours.get(alike).or(theirs.get(alike)) {
                    let time = times.entry(*site).or_insert(position);
                    *time = position.max(*time);
                }
            }
        }
        Self(times)
    }

    /// When the last of these sites had differed. None if the sample does not show that any did.
    pub fn of(&self, sites: &[SiteLocation]) -> Option<usize> {
        sites.iter().filter_map(|site| self.0.get(&site.key()).copied()).max()
    }
}
