//! The pieces of a value that may vary by themselves.

use std::sync::LazyLock;

use regex::Regex;

const MONTH: &str = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const CLOCK: &str = r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?";
const DATE: &str = "[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}";

/// A timestamp is one token, since its minute will vary too though only its second was seen to.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let day =
        format!("{DATE}[T ]|[A-Z][a-z]{{2}},? (?:{MONTH} +[0-9]+|[0-9]+ {MONTH} [0-9]{{4}}) ");
    let time = format!("(?:{day})?{CLOCK}|{DATE}");
    let uuid = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
    let number = r"(?-u:\B-)?[0-9]+(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+][0-9]+)";
    Regex::new(&format!(r"{time}|{uuid}|{number}|(?-u:\B-)[0-9]+|\w+|\s+|(?s:.)"))
        .expect("a valid pattern")
});

/// A date, a time of day, or the seconds since 1970.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"{CLOCK}|{DATE}|(?-u:\b)[12][0-9]{{9}}(?-u:\b)")).expect("a valid pattern")
});

/// A token that varies must keep its kind: an id that becomes `null` has changed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TokenKind {
    Number,
    /// A word, an id or a timestamp.
    Name,
    Space,
    Punctuation,
}

impl TokenKind {
    pub fn of(token: &str) -> Self {
        if token.parse::<f64>().is_ok() && token.ends_with(|last: char| last.is_ascii_digit()) {
            Self::Number
        } else if token.contains(char::is_alphanumeric) {
            Self::Name
        } else if token.trim().is_empty() {
            Self::Space
        } else {
            Self::Punctuation
        }
    }
}

/// Together they are the whole text.
pub(super) fn of(text: &str) -> Vec<&str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

pub(super) fn has_time(text: &str) -> bool {
    TIME.is_match(text)
}
