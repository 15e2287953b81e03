//! Phrases and layouts that several reports share.

use console::{Alignment, measure_text_width, pad_str};
use runsayer_store::{EffectiveLabel, Label, Origin};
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

/// As in `1-3, 7`.
pub(crate) fn ranges(lines: &std::collections::BTreeSet<u32>) -> String {
    let lines: Vec<_> = lines.iter().copied().collect();
    let ranges = lines.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(", ")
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
        (Some(by), Origin::Inferred) => format!("inferred from {}", escape::clipped(by, 60)),
        (Some(by), origin) => format!("{}: {}", origin.name(), escape::clipped(by, 60)),
        (None, origin) => origin.name().to_owned(),
    };
    let note = label.note.as_deref().filter(|note| !note.is_empty());
    let note = note.map(|note| format!(": {}", escape::clipped(note, 200))).unwrap_or_default();
    let at = match label.own_places() {
        [] => String::new(),
        places => format!(" at {}", escape::clipped(&places.join(", "), 60)),
    };
    format!("{}{at} ({origin}){note}", label.mark.name())
}

/// A label as it stands now: current, stale or missing.
pub fn effective_label(effective: &EffectiveLabel) -> String {
    match effective {
        EffectiveLabel::Unlabelled => "unlabelled".into(),
        EffectiveLabel::Current(current) => label(current),
        EffectiveLabel::Stale(stale) => format!("stale, was {}", label(stale)),
    }
}

/// The counts that are not zero, as in `3 pass, 1 fail`.
pub fn tally<'w>(counts: impl IntoIterator<Item = (usize, &'w str)>) -> String {
    let parts = counts.into_iter().filter(|&(number, _)| number > 0);
    parts.map(|(number, what)| format!("{number} {what}")).collect::<Vec<_>>().join(", ")
}

/// The line that stands for what was left out of a list, if anything was.
pub fn and_more(indent: &str, left_out: usize, hint: &str) -> String {
    if left_out == 0 { String::new() } else { format!("{indent}… and {left_out} more; {hint}\n") }
}

/// Pads the cells of one column to the same width on a terminal. One over `widest` sticks out.
pub fn aligned(cells: impl IntoIterator<Item = String>, widest: usize) -> Vec<String> {
    let cells = Vec::from_iter(cells);
    let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0).min(widest);
    cells.iter().map(|cell| pad_str(cell, width, Alignment::Left, None).into_owned()).collect()
}

/// Commands to suggest, each with its purpose as a shell comment.
pub fn commands(tool: &str, steps: &[(&str, &str)]) -> String {
    let commands = aligned(steps.iter().map(|&(command, _)| command.to_owned()), 48);
    let lines = commands.iter().zip(steps);
    lines.map(|(command, (_, purpose))| format!("  {tool} {command}  # {purpose}\n")).collect()
}

/// Bytes as text for JSON, where those that are not UTF-8 become U+FFFD.
pub(crate) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_aligned_by_their_width_on_a_terminal() {
        let cells = ["価格", "e\u{301}", "too wide"].map(String::from);
        assert_eq!(aligned(cells, 5), ["価格 ", "e\u{301}    ", "too wide"]);
    }
}
