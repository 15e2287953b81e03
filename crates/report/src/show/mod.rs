//! One run in detail.

mod json;
mod text;
mod tree;

use runsayer_job::runs::RunDetails;
use runsayer_trace::{Outcome, SiteKind};

pub(crate) use json::call_json;
pub use json::json;
pub use text::text;
pub(crate) use text::{Bounds, SCREENFUL, glimpse};
pub(crate) use tree::{describe, outline};

/// How many calls the run made, in the sample or not.
pub(crate) fn calls_made(details: &RunDetails) -> u64 {
    let summaries = details.run.trace.summaries.iter();
    let functions = summaries.filter(|it| details.units.site(it.site).kind == SiteKind::Function);
    functions.fold(0, |sum, summary| sum.saturating_add(summary.count(Outcome::CALLED)))
}
