//! Tells whether all that was traced is a thin harness, which leaves the work to other code.

use runsayer_trace::{Exit, Run, SiteKind, SiteRef, UnitId, Units};
use rustc_hash::FxHashSet;

/// Enough to read an input, go through its items, call a library and print the result.
const MOST_LINES: usize = 30;
const MOST_DECISIONS: usize = 3;

/// The code that has run so far, for as long as it is little.
#[derive(Default)]
pub struct HarnessCheck {
    lines: FxHashSet<(UnitId, u32)>,
    decisions: FxHashSet<SiteRef>,
    /// What has tests of its own is no harness.
    has_tests: bool,
}

impl HarnessCheck {
    pub fn add(&mut self, Run { trace, behaviour, .. }: &Run, units: &Units) {
        self.has_tests |= matches!(behaviour.exit, Exit::Test(_));
        if !self.is_thin() {
            return;
        }
        let statements = trace.statements(units).into_keys();
        self.lines.extend(statements.map(|site| (site.unit, units.site(site).line)));
        let sites = trace.summaries.iter().map(|summary| summary.site);
        self.decisions.extend(sites.filter(|&site| units.site(site).kind == SiteKind::Branch));
    }

    /// How many lines ran, if they are a harness.
    pub fn lines(&self) -> Option<usize> {
        Some(self.lines.len()).filter(|&lines| lines > 0 && self.is_thin())
    }

    fn is_thin(&self) -> bool {
        !self.has_tests && self.lines.len() <= MOST_LINES && self.decisions.len() <= MOST_DECISIONS
    }
}
