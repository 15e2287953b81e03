//! What a program said when it broke down.

use runsayer_trace::Output;

/// The last thing that a program wrote, which is where it says what went wrong. The frames of a
/// stack trace, which may follow that, are indented.
pub(crate) fn complaint(stderr: &Output) -> Option<String> {
    let text = stderr.text();
    let mut lines = text.lines().rev().filter(|line| !line.trim().is_empty());
    let last = lines.clone().find(|line| !line.starts_with('\t')).or_else(|| lines.next())?;
    Some(clipped(last))
}

/// As much of a line as a message can quote.
pub(crate) fn clipped(line: &str) -> String {
    line.trim().chars().take(200).collect()
}
