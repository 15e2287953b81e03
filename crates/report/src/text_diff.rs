//! Before and after, as a diff of the parts that differ.

use runsayer_execute::structure::{self, DifferingPart, LineMark};

use crate::escape;

/// The lines of a diff of two texts, safe to print. JSON, tables and XML are shown by path.
pub fn of_texts(before: &str, after: &str, most_lines: usize) -> Vec<String> {
    lines(&structure::between_texts(before, after), most_lines)
}

/// In the unified format, with each part's place for its heading.
pub fn lines(parts: &[DifferingPart], most_lines: usize) -> Vec<String> {
    let mut lines = Vec::from_iter(parts.iter().flat_map(|part| {
        let heading = format!("@@ {} @@", escape::line(&part.place));
        [heading].into_iter().chain(part.lines.iter().map(|(mark, text)| {
            let sign = match mark {
                LineMark::Both => ' ',
                LineMark::Before => '-',
                LineMark::After => '+',
            };
            format!("{sign} {}", escape::line(text))
        }))
    }));
    if lines.len() > most_lines.saturating_add(1) {
        lines.truncate(most_lines);
        lines.pop_if(|last| last.starts_with('@'));
        lines.push("…".to_owned());
    }
    lines
}

/// A Markdown block, which forges show in colour. Its fence is longer than any in the lines.
pub fn markdown(lines: &[String]) -> String {
    let longest = lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}diff\n{}\n{fence}\n", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_is_shown_by_path_and_text_by_line() {
        let json = of_texts(r#"{"a": [1, {"b": 2}], "c": 0}"#, r#"{"c":0,"a":[1,{"b":3}]}"#, 9);
        assert_eq!(json, ["@@ $.a[1].b @@", "- 2", "+ 3"]);
        let text = of_texts("a\nb\nc\nd\ne\n", "a\nb\nC\x1b\nd\ne\n", 9);
        assert_eq!(text, ["@@ line 3 @@", "  b", "- c", r"+ C\x1b", "  d"]);
    }

    #[test]
    fn texts_that_differ_only_in_layout_or_endings_still_show_a_difference() {
        assert_eq!(of_texts("[1,2]", "[1, 2]", 9), ["@@ line 1 @@", "- [1,2]", "+ [1, 2]"]);
        assert_eq!(of_texts("a\n", "a", 9), ["@@ line 1 @@", r"- a\n", "+ a"]);
    }
}
