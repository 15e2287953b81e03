//! One run as a screenful of text.

use std::collections::BTreeSet;

use runsayer_job::runs::RunDetails;
use runsayer_trace::{KeptKinds, Output};

use super::tree;
use crate::{escape, words};

/// How much of each part is shown.
pub(crate) struct Bounds {
    pub lines: usize,
    pub width: usize,
    pub calls: usize,
    /// What shows the rest.
    pub elsewhere: &'static str,
}

pub(crate) const SCREENFUL: Bounds =
    Bounds { lines: 12, width: 160, calls: 40, elsewhere: "`show --all`" };

/// An input or output under a title. `length` is that of the whole, of which `start` was kept.
pub(crate) fn glimpse(title: &str, start: &[u8], length: u64, bounds: &Bounds) -> String {
    if length > 0 && start.trim_ascii().is_empty() {
        let spaces = escape::clipped(&start.escape_ascii().to_string(), bounds.width);
        return format!("  {title}: only white space, \"{spaces}\"\n");
    }
    let lines = excerpt(start, length, bounds);
    let lines = lines.iter().map(|line| format!("    {line}").trim_end().to_owned() + "\n");
    let none = if length == 0 { ": none" } else { "" };
    format!("  {title}{none}\n{}", lines.collect::<String>())
}

/// With `all`, nothing that the store holds is left out.
pub fn text(details: &RunDetails, all: bool) -> String {
    let RunDetails { entry, run, units, history } = details;
    let bounds = match all {
        true => Bounds { lines: usize::MAX, width: usize::MAX / 2, calls: usize::MAX, ..SCREENFUL },
        false => SCREENFUL,
    };
    let incomplete = if run.complete { "" } else { ", incomplete" };
    let mut text = format!(
        "{}: {}{incomplete}; {}\n",
        escape::line(&run.name),
        words::exit(entry.exit),
        words::standing(&entry.label),
    );
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            text += &format!("\n{title}\n");
            text.extend(lines.iter().map(|line| format!("  {line}").trim_end().to_owned() + "\n"));
        }
    };
    section("Input", excerpt(&run.input, run.input.len() as u64, &bounds));
    let output = |output: &Output| excerpt(&output.start, output.length, &bounds);
    section("Stdout", output(&run.behaviour.stdout));
    section("File", run.behaviour.written_file().map(output).unwrap_or_default());
    section("Result", run.behaviour.result.as_ref().map(output).unwrap_or_default());
    section("Stderr", output(&run.stderr));
    section("Calls", tree::lines(details, &bounds));
    let files =
        run.trace.lines(units).into_iter().map(|(path, lines)| {
            escape::clipped(&format!("{path}: {}", ranges(&lines)), bounds.width)
        });
    section("Lines", abridged(files.collect(), &bounds));
    if history.len() > 1 {
        section(
            "Labels, oldest first",
            abridged(history.iter().map(words::label).collect(), &bounds),
        );
    }
    if run.trace.kept != KeptKinds::ALL {
        text += &format!("\nRecorded with --keep {}.\n", run.trace.kept);
    }
    text
}

/// `length` is that of the whole, of which `start` was kept.
fn excerpt(start: &[u8], length: u64, bounds: &Bounds) -> Vec<String> {
    let text = escape::decoded(start);
    let lines = abridged(text.split_terminator('\n').collect(), bounds);
    // Few lines may be long ones, which the terminal wraps.
    let width = bounds.width.saturating_mul((bounds.lines / lines.len().max(1)).max(1));
    let width = width.min(usize::MAX / 2);
    let clipped = |line: &String| escape::clipped(&line.replace('\t', "    "), width);
    let mut lines: Vec<_> = lines.iter().map(clipped).collect();
    if lines.iter().any(|line| line.ends_with('…') && line.chars().count() == width) {
        lines.push(format!("… {} has the whole of each line", bounds.elsewhere));
    }
    if (start.len() as u64) < length {
        lines.push(format!("… only the first {} of {length} bytes were kept", start.len()));
    }
    lines
}

/// Keeps the end as well as the start, since that is where an error is.
fn abridged<T: ToString>(lines: Vec<T>, bounds: &Bounds) -> Vec<String> {
    let owned = |lines: &[T]| lines.iter().map(T::to_string).collect::<Vec<_>>();
    if lines.len() <= bounds.lines.saturating_add(1) {
        return owned(&lines);
    }
    let (head, tail) = (bounds.lines - bounds.lines / 3, bounds.lines / 3);
    let gap = format!("… {} more lines; {} has them", lines.len() - bounds.lines, bounds.elsewhere);
    [owned(&lines[..head]), vec![gap], owned(&lines[lines.len() - tail..])].concat()
}

/// As in `1-3, 7`.
fn ranges(lines: &BTreeSet<u32>) -> String {
    let lines: Vec<_> = lines.iter().copied().collect();
    let ranges = lines.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(", ")
}
