//! Finds the code that a process runs once its test or fixture has ended, which is in no run.

use std::collections::BTreeSet;

use runsayer_trace::{Digest, Outcome, SiteKind, SiteRef, UnitId, Units};
use runsayer_wire::SiteTally;
use rustc_hash::FxHashMap;
use rustix::process::Pid;

use super::segment::Segment;

#[derive(Default)]
pub struct OutlivingProcesses {
    /// Each one's segment, and its tallies as they were read for the last time.
    segments: FxHashMap<Pid, (Segment, Vec<SiteTally>)>,
    /// The paths of the units whose functions were called after that.
    pub files: BTreeSet<String>,
}

impl OutlivingProcesses {
    pub fn add(&mut self, process: Pid, segment: Segment, read: Vec<SiteTally>) {
        segment.close();
        self.segments.insert(process, (segment, read));
    }

    /// Looks at these processes once more, and forgets them.
    pub fn settle(&mut self, is_done: impl Fn(Pid) -> bool, units: &Units) {
        let calls = |tally: &SiteTally| tally.counts[usize::from(Outcome::CALLED.0)];
        for (_, (segment, read)) in self.segments.extract_if(|&process, _| is_done(process)) {
            for (number, tally) in segment.tallies().iter().enumerate() {
                let site = SiteRef { unit: UnitId(Digest(tally.unit)), index: tally.site };
                if calls(tally) > read.get(number).map_or(0, calls)
                    && units.has_site(site)
                    && units.site(site).kind == SiteKind::Function
                {
                    self.files.insert(units.unit(site.unit).path.clone());
                }
            }
        }
    }
}
