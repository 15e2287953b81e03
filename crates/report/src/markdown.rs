//! The parts of a Markdown summary. Whatever came from a program goes in a code span.

use crate::escape;

/// A pull request's comment has a limit, and so has its reader.
const MOST_ROWS: usize = 20;
const WIDEST: usize = 200;

/// A code span that is safe in a table's cell.
pub(crate) fn code(text: &str) -> String {
    let text = escape::clipped(text, WIDEST).replace('|', "¦");
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    if text.trim().is_empty() { String::new() } else { format!("{fence}{pad}{text}{pad}{fence}") }
}

/// Nothing if there is no row.
pub(crate) fn table<const N: usize>(
    header: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> String {
    let more = match rows.len() {
        0 => return String::new(),
        1..=MOST_ROWS => String::new(),
        count => format!("\n… and {} more.\n", count - MOST_ROWS),
    };
    let rows: String =
        rows.take(MOST_ROWS).map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("\n| {} |\n|{}\n{rows}{more}", header.join(" | "), "---|".repeat(N))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_text_ends_its_span_or_its_cell(text in "a[`|\\\\\n<>*a ]{0,20}") {
            let span = code(&text);
            let fence = &span[..span.find(|it| it != '`').unwrap()];
            let inside = span.strip_prefix(fence).unwrap().strip_suffix(fence).unwrap();
            prop_assert!(!inside.contains(fence) && !inside.contains(['|', '\n']));
        }
    }
}
