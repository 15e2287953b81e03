//! Any text as a cell of CSV that acts on neither a spreadsheet nor a terminal, and back.
//!
//! An apostrophe before what could start a formula only guards the text. Before anything else it
//! says that the text has escapes, so a backslash in any other cell is just a backslash.

use std::fmt::Write;

/// Any text as a cell of CSV that stays text in a spreadsheet.
pub fn text_cell(text: &str) -> String {
    quoted(&encoded(text))
}

/// The text of a cell that `text_cell` wrote, once its quotes are off.
pub(super) fn decoded(cell: &str) -> String {
    match cell.strip_prefix('\'') {
        Some(text) if text.starts_with(needs_guard) => text.to_owned(),
        // A person's own text may start with an apostrophe too.
        Some(text) => unescaped(text).filter(|text| encoded(text) == cell).unwrap_or(cell.into()),
        None => cell.to_owned(),
    }
}

/// Any separator that a spreadsheet might split on is quoted, or a formula could start after it.
fn quoted(cell: &str) -> String {
    match cell.contains([',', ';', '"']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.to_owned(),
    }
}

fn needs_guard(first: char) -> bool {
    matches!(first, '=' | '+' | '-' | '@' | '\'') || first.is_whitespace()
}

/// Controls, and the marks that make a terminal break or reorder a line.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn encoded(text: &str) -> String {
    if !text.contains(is_active) {
        return format!("{}{text}", if text.starts_with(needs_guard) { "'" } else { "" });
    }
    let mut cell = String::from("'");
    for (at, c) in text.char_indices() {
        let is_escaped = is_active(c) || at == 0 && needs_guard(c);
        let _ = match c {
            '\\' | '\n' | '\r' | '\t' => write!(cell, "{}", c.escape_default()),
            _ if !is_escaped => cell.write_char(c),
            _ if c.is_ascii() => write!(cell, "\\x{:02x}", u32::from(c)),
            _ => write!(cell, "{}", c.escape_unicode()),
        };
    }
    cell
}

fn unescaped(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let of_hex =
            |(digits, after)| Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after));
        let (c, after) = match escape.split_at_checked(1)? {
            ("\\", after) => ('\\', after),
            ("n", after) => ('\n', after),
            ("r", after) => ('\r', after),
            ("t", after) => ('\t', after),
            ("x", after) => of_hex(after.split_at_checked(2)?)?,
            ("u", after) => of_hex(after.strip_prefix('{')?.split_once('}')?)?,
            _ => return None,
        };
        text.push_str(plain);
        text.push(c);
        rest = after;
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;
    use crate::labels::row::HEADER;
    use crate::labels::verdicts;

    #[test]
    fn a_backslash_is_an_escape_only_in_a_cell_that_has_a_control_character() {
        assert_eq!(text_cell("\x1b[31m C:\\new\n"), r"'\x1b[31m C:\\new\n");
        for cell in [r"C:\new\x1b", r"'tis C:\\old", r"'a\x41", "raw\x1b\n"] {
            assert_eq!(decoded(cell), cell);
        }
        assert_eq!(decoded(r"'-\n"), r"-\n");
    }

    proptest! {
        #[test]
        fn any_name_and_note_are_no_formula_have_no_controls_and_read_back(
            text in "[-=+@'\",;|\t\r\n aé1nx\\\\\x00\x1b\u{85}\u{a0}\u{202e}]{1,12}"
        ) {
            let cell = text_cell(&text);
            prop_assert!(!encoded(&text).starts_with(['=', '+', '-', '@']) && !cell.contains(is_active));
            let file = format!("{}\n{cell},fail,person,,{cell},h1,h2\n", HEADER.join(","));
            let rows = verdicts::label_rows(Path::new("l.csv"), &file, &[]).unwrap();
            prop_assert_eq!((&rows[0].run, rows[0].note.as_ref()), (&text, Some(&text)));
        }
    }
}
