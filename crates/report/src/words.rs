//! Small phrases that several reports share.

use runsayer_store::{Label, Origin, Standing};
use runsayer_trace::{Exit, TestOutcome};

use crate::escape;

/// `1 run` or `2 runs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `5,000`.
pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `5%` or `0.25%`.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1e5).round() / 1e3)
}

/// A run's name as the argument of a command that the user may paste.
pub fn run_argument(name: &str) -> String {
    let end_of_options = if name.starts_with('-') { "-- " } else { "" };
    format!("{end_of_options}{}", escape::shell_word(name))
}

/// How a run ended.
pub fn exit(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("exit {code}"),
        Exit::Signal(signal) => format!("killed by signal {signal}"),
        Exit::TimedOut => "timed out".into(),
        Exit::Interrupted => "interrupted".into(),
        Exit::Test(TestOutcome::Passed) => "test passed".into(),
        Exit::Test(TestOutcome::Failed) => "test failed".into(),
        Exit::Test(TestOutcome::Skipped) => "test skipped".into(),
        Exit::Test(TestOutcome::Crashed) => "test crashed".into(),
    }
}

/// A label with its origin and note, as in `fail (Ada): rounds down`.
pub fn label(label: &Label) -> String {
    let origin = match (&label.by, label.origin) {
        (Some(by), Origin::Person) => escape::clipped(by, 60),
        (Some(by), origin) => format!("{}: {}", origin.name(), escape::clipped(by, 60)),
        (None, origin) => origin.name().to_owned(),
    };
    let note = label.note.as_deref().filter(|note| !note.is_empty());
    let note = note.map(|note| format!(": {}", escape::clipped(note, 200))).unwrap_or_default();
    format!("{} ({origin}){note}", label.mark.name())
}

pub fn standing(standing: &Standing) -> String {
    match standing {
        Standing::Unlabelled => "unlabelled".into(),
        Standing::Current(current) => label(current),
        Standing::Stale(stale) => format!("stale, was {}", label(stale)),
    }
}

/// The counts that are not zero, as in `3 pass, 1 fail`.
pub fn tally<'w>(counts: impl IntoIterator<Item = (usize, &'w str)>) -> String {
    let parts = counts.into_iter().filter(|&(number, _)| number > 0);
    parts.map(|(number, what)| format!("{number} {what}")).collect::<Vec<_>>().join(", ")
}
