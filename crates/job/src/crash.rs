//! How a run crashed or timed out, in just enough detail to tell one cause from another.

use std::sync::LazyLock;

use regex::Regex;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Digest, Exit, Output, Run, SiteKind, SiteRef, Trace, Units};

/// What a message is likely to have taken from the input: quoted text, and words with digits.
static PARTICULARS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*"|`[^`]*`|\S*\d\S*"#).expect("a valid pattern"));
/// The rest of a message is too often a part of the input.
const WORDS_OF_A_MESSAGE: usize = 3;

/// How and where a run ended badly.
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
    pub fn of(run: &Run, units: &Units) -> Option<Self> {
        let (exit, trace) = (run.behaviour.exit, &run.trace);
        let (site, complaint) = match exit {
            Exit::Code(0) | Exit::Test(_) | Exit::Interrupted => return None,
            Exit::TimedOut => {
                let busiest = trace.summaries.iter().max_by_key(|summary| summary.total());
                (busiest.map(|summary| summary.site), None)
            }
            Exit::Code(_) | Exit::Signal(_) => {
                (last_site(trace, units), last_words(&run.behaviour, &run.stderr))
            }
        };
        let place = site.map(|site| {
            let function = units.function(units.function_of(site));
            (function.name.clone(), units.unit(site.unit).path.clone())
        });
        Some(Self { exit, place, complaint })
    }

    /// What a passing label on one crash covers: the same ending with the same type of error, or
    /// else with a message that begins alike. It holds when code is moved or renamed.
    pub fn kind(&self) -> String {
        let ending = match self.exit {
            Exit::Code(code) => format!("exit {code}"),
            Exit::Signal(signal) => format!("signal {signal}"),
            _ => "timed out".to_owned(),
        };
        let message = PARTICULARS.replace_all(self.complaint.as_deref().unwrap_or_default(), "_");
        let words = message.split_whitespace();
        let error_type = words.clone().find(|word| {
            word.len() > "Exception".len() && word.trim_end_matches(':').ends_with("Exception")
                || word.ends_with("Error:")
                || word.ends_with("Error")
        });
        let telling: Vec<_> =
            match error_type.or(words.clone().next().filter(|first| first.ends_with(':'))) {
                Some(word) => vec![word.trim_end_matches(':')],
                None => words.take(WORDS_OF_A_MESSAGE).collect(),
            };
        if telling.is_empty() { ending } else { format!("{ending}, {}", telling.join(" ")) }
    }

    /// Of a stored run, without reading its trace.
    pub fn kind_of(store: &Store, entry: &Entry) -> Option<String> {
        let complaint = match entry.exit {
            Exit::Code(0) | Exit::Test(_) | Exit::Interrupted => return None,
            Exit::TimedOut => None,
            Exit::Code(_) | Exit::Signal(_) => {
                let ending = store.behaviour(entry).ok().zip(store.stderr(entry).ok());
                ending.and_then(|(behaviour, stderr)| last_words(&behaviour, &stderr))
            }
        };
        Some(Self { exit: entry.exit, place: None, complaint }.kind())
    }

    /// Equal for crashes that are likely to have one cause.
    pub fn cause(&self) -> u64 {
        let message = PARTICULARS.replace_all(self.complaint.as_deref().unwrap_or_default(), "_");
        let words: Vec<_> = message.split_whitespace().take(WORDS_OF_A_MESSAGE).collect();
        Digest::of(format!("{:?}", (self.exit, &self.place, words)).as_bytes()).0
    }
}

/// Where the exception that ended the run came from, or else the last thing that it did.
fn last_site(trace: &Trace, units: &Units) -> Option<SiteRef> {
    let site = |event: &runsayer_trace::Event| trace.summary(event.site).site;
    let raises =
        trace.events.iter().rev().filter(|event| units.site(site(event)).kind == SiteKind::Raise);
    let thrown = raises.clone().next().map(|event| event.value);
    raises.take_while(|event| Some(event.value) == thrown).last().or(trace.events.last()).map(site)
}

/// The error that a call raised, as in `ValueError: no items`.
pub fn raised(behaviour: &Behaviour) -> Option<String> {
    let result = behaviour.result.as_ref().filter(|_| behaviour.exit.is_crash())?;
    let result: serde_json::Value = serde_json::from_slice(&result.start).ok()?;
    let (kind, message) =
        (result["raised"].as_str()?, result["message"].as_str().unwrap_or_default());
    Some(clipped(&format!("{kind}: {}", message.lines().next().unwrap_or_default())))
}

/// An error that ends a program is on its stderr. One that ends only a call is in its result.
pub fn last_words(behaviour: &Behaviour, stderr: &Output) -> Option<String> {
    let is_unsaid =
        |error: &String| !stderr.text().contains(error.split(':').next().unwrap_or(error));
    raised(behaviour).filter(is_unsaid).or_else(|| complaint(stderr))
}

/// The last thing that a program wrote, which is where it says what went wrong. The frames of a
/// stack trace, which may follow that, are indented.
pub fn complaint(stderr: &Output) -> Option<String> {
    let text = stderr.text();
    let mut lines = text.lines().rev().filter(|line| !line.trim().is_empty());
    let last = lines.clone().find(|line| !line.starts_with('\t')).or_else(|| lines.next())?;
    Some(clipped(last))
}

/// As much of a line as a message can quote.
pub fn clipped(line: &str) -> String {
    line.trim().chars().take(200).collect()
}
