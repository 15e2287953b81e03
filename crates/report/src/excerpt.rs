//! As much of an input or an output as fits on a screen.

use console::{Term, measure_text_width};

use crate::escape;

/// How much of each part is shown.
pub(crate) struct ExcerptLimits {
    pub lines: usize,
    /// A line of text is cut at so many characters.
    pub width: usize,
    /// Tables and values are laid out in so many.
    pub columns: usize,
    /// What shows the rest.
    pub elsewhere: &'static str,
}

pub(crate) const SCREENFUL: ExcerptLimits =
    ExcerptLimits { lines: 12, width: 160, columns: 96, elsewhere: "`show --all`" };

/// [`SCREENFUL`], laid out for the terminal if stdout is one.
pub(crate) fn screenful() -> ExcerptLimits {
    let columns =
        Term::stdout().size_checked().map(|(_, columns)| usize::from(columns).max(24) - 4);
    ExcerptLimits { columns: columns.unwrap_or(SCREENFUL.columns), ..SCREENFUL }
}

/// The rows that these lines take on a screen that wraps them.
pub(crate) fn height(lines: &[impl AsRef<str>], columns: usize) -> usize {
    lines.iter().map(|line| measure_text_width(line.as_ref()).div_ceil(columns).max(1)).sum()
}

pub(crate) fn indented(lines: &[String], indent: &str) -> String {
    lines.iter().map(|line| format!("{indent}{line}").trim_end().to_owned() + "\n").collect()
}

/// An input or output under a title. `length` is that of the whole, of which `start` was kept.
pub(crate) fn titled(title: &str, start: &[u8], length: u64, limits: &ExcerptLimits) -> String {
    if length > 0 && start.trim_ascii().is_empty() {
        let spaces = escape::clipped(&start.escape_ascii().to_string(), limits.width);
        return format!("  {title}: only white space, \"{spaces}\"\n");
    }
    let none = if length == 0 { ": none" } else { "" };
    format!("  {title}{none}\n{}", indented(&lines(start, length, limits), "    "))
}

/// `length` is that of the whole, of which `start` was kept.
pub(crate) fn lines(start: &[u8], length: u64, limits: &ExcerptLimits) -> Vec<String> {
    let text = escape::decoded(start);
    let lines = abridged(text.split_terminator('\n').collect(), limits);
    // Few lines may be long ones, which the terminal wraps.
    let width = limits.width.saturating_mul((limits.lines / lines.len().max(1)).max(1));
    let width = width.min(usize::MAX / 2);
    let clipped = |line: &String| escape::clipped(&line.replace('\t', "    "), width);
    let mut lines: Vec<_> = lines.iter().map(clipped).collect();
    if lines.iter().any(|line| line.ends_with('…') && line.chars().count() == width) {
        lines.push(format!("… {} has the whole of each line", limits.elsewhere));
    }
    if (start.len() as u64) < length {
        lines.push(format!("… only the first {} of {length} bytes were kept", start.len()));
    }
    lines
}

/// Keeps the end as well as the start, since that is where an error is.
pub(crate) fn abridged<T: ToString>(lines: Vec<T>, limits: &ExcerptLimits) -> Vec<String> {
    let owned = |lines: &[T]| lines.iter().map(T::to_string).collect::<Vec<_>>();
    if lines.len() <= limits.lines.saturating_add(1) {
        return owned(&lines);
    }
    let (head, tail) = (limits.lines - limits.lines / 3, limits.lines / 3);
    let gap = format!("… {} more lines; {} has them", lines.len() - limits.lines, limits.elsewhere);
    [owned(&lines[..head]), vec![gap], owned(&lines[lines.len() - tail..])].concat()
}
