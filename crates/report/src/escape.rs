//! Keeps text from a user's program from acting on a terminal or a shell.

use std::path::Path;

/// One line, with every control character spelled out.
pub fn line(text: &str) -> String {
    spell_out(text, &[])
}

/// Like [`line`], but line breaks and tabs stay.
pub fn block(text: &str) -> String {
    spell_out(text, &['\n', '\t'])
}

/// Like [`line`], for a path.
pub fn path(path: impl AsRef<Path>) -> String {
    line(&path.as_ref().to_string_lossy())
}

/// Bytes as text, with those that are not UTF-8 spelled out.
pub fn decoded(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// Like [`line`], cut to `width` characters. Columns would not bound its size, since some characters
/// take none.
pub fn clipped(text: &str, width: usize) -> String {
    let cut = |text: &str, keep| text.chars().take(keep).collect::<String>();
    let safe = line(&cut(text, width + 1));
    if safe.chars().count() > width { cut(&safe, width.saturating_sub(1)) + "…" } else { safe }
}

/// For a name, whose end says as much as its start.
pub fn clipped_in_the_middle(text: &str, width: usize) -> String {
    let safe = Vec::from_iter(line(text).chars());
    if safe.len() <= width {
        return String::from_iter(safe);
    }
    let (start, end) = (width / 3, width - width / 3 - 1);
    String::from_iter(safe[..start].iter().chain(&['…']).chain(&safe[safe.len() - end..]))
}

/// One word of a command that the user may paste into a shell.
pub fn shell_word(text: &str) -> String {
    if !text.chars().any(is_active) {
        return shell_words::quote(text).into_owned();
    }
    format!("$'{}'", text.as_bytes().escape_ascii())
}

/// A JSON document on one line. JSON itself lets some active characters stand unescaped.
pub fn json(document: &impl serde::Serialize) -> String {
    let text = serde_json::to_string(document).expect("a report is plain data");
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { safe += &format!("\\u{:04x}", u32::from(c)) } else { safe.push(c) }
    }
    safe
}

fn spell_out(text: &str, allowed: &[char]) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            _ if !is_active(c) || allowed.contains(&c) => safe.push(c),
            _ if c.is_ascii() => safe.extend((c as u8).escape_ascii().map(char::from)),
            _ => safe.extend(c.escape_unicode()),
        }
    }
    safe
}

/// Controls, and the marks that make a terminal break or reorder a line.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn escape_codes_and_reordering_marks_are_spelled_out_and_letters_are_not() {
        assert_eq!(line("\x1b[2Jé\r\n\u{202e}"), r"\x1b[2Jé\r\n\u{202e}");
        assert_eq!(block("a\tb\n\x07"), "a\tb\n\\x07");
        assert_eq!(shell_word("it's\n"), r"$'it\'s\n'");
    }

    proptest! {
        #[test]
        fn clipped_text_fits_and_has_no_controls(text in "(?s).{0,40}", width in 1..30_usize) {
            let shown = clipped(&text, width);
            prop_assert!(shown.chars().count() <= width && !shown.chars().any(char::is_control));
        }

        #[test]
        fn json_has_no_controls_and_reads_back(text in "[\\x00-\\xff]{0,20}") {
            let document = json(&text);
            prop_assert!(!document.chars().any(char::is_control));
            prop_assert_eq!(serde_json::from_str::<String>(&document).unwrap(), text);
        }

        #[test]
        fn a_shell_reads_a_word_back_whole(text in "[ -~]{0,20}") {
            prop_assert_eq!(shell_words::split(&shell_word(&text)).unwrap(), [text]);
        }
    }
}
