//! How a run crashed or timed out, in just enough detail to tell one cause from another.

use std::sync::LazyLock;

use regex::Regex;
use runsayer_trace::{Digest, Exit, Run, SiteKind, SiteRef, Trace, Units};

use crate::stderr;

/// What a message is likely to have taken from the input: quoted text, and words with digits.
static PARTICULARS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*"|`[^`]*`|\S*\d\S*"#).expect("a valid pattern"));
/// The rest of a message is too often a part of the input.
const WORDS_OF_A_MESSAGE: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Crash {
    pub exit: Exit,
    /// The function that it happened in, and its file.
    pub place: Option<(String, String)>,
    /// The last thing on its stderr.
    pub complaint: Option<String>,
}

impl Crash {
    /// A test's outcome is its label, and an interruption is the user's doing.
    pub(crate) fn of(run: &Run, units: &Units) -> Option<Self> {
        let (exit, trace) = (run.behaviour.exit, &run.trace);
        let (site, complaint) = match exit {
            Exit::Code(0) | Exit::Test(_) | Exit::Interrupted => return None,
            Exit::TimedOut => {
                (trace.summaries.iter().max_by_key(|it| it.total()).map(|it| it.site), None)
            }
            Exit::Code(_) | Exit::Signal(_) => {
                (last_site(trace, units), stderr::complaint(&run.stderr))
            }
        };
        let place = site.map(|site| {
            (
                units.function(units.function_of(site)).name.clone(),
                units.unit(site.unit).path.clone(),
            )
        });
        Some(Self { exit, place, complaint })
    }

    /// Equal for crashes that are likely to have one cause.
    pub(crate) fn cause(&self) -> u64 {
        let message = PARTICULARS.replace_all(self.complaint.as_deref().unwrap_or_default(), "_");
        let words: Vec<_> = message.split_whitespace().take(WORDS_OF_A_MESSAGE).collect();
        Digest::of(format!("{:?}", (self.exit, &self.place, words)).as_bytes()).0
    }
}

/// Where the exception that ended the run came from, or else the last thing that it did.
fn last_site(trace: &Trace, units: &Units) -> Option<SiteRef> {
    let site = |event: &runsayer_trace::Event| trace.summary(event.site).site;
    let raises =
        trace.events.iter().rev().filter(|it| units.site(site(it)).kind == SiteKind::Raise);
    let thrown = raises.clone().next().map(|event| event.value);
    raises.take_while(|event| Some(event.value) == thrown).last().or(trace.events.last()).map(site)
}
