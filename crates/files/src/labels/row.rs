//! One row of a file of labels, and the run that it names, although a spreadsheet may have
//! rewritten the name.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use runsayer_job::{Error, runs};
use runsayer_store::{Entry, Mark, Origin};
use runsayer_trace::Digest;

pub(super) const MOST_MEGABYTES: u64 = 512;

/// What one row of a file says.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct LabelRow {
    pub line: u64,
    pub run: String,
    /// None where no verdict is given.
    pub mark: Option<Mark>,
    pub origin: Origin,
    pub by: Option<String>,
    pub note: Option<String>,
    /// The digests of the input and behaviour that were judged, where the file has them.
    pub judged: Option<(Digest, Digest)>,
}

/// Keeps a spreadsheet from taking a hash such as `12e34…` for a number.
pub(super) const DIGEST_PREFIX: char = 'h';

pub(super) const HEADER: [&str; 7] =
    ["run", "verdict", "origin", "by", "note", "input_hash", "behaviour_hash"];

/// How a spreadsheet writes a number or a truth. It keeps 15 digits.
static REWRITTEN: LazyLock<Regex> = LazyLock::new(|| {
    let number =
        r"0|[1-9][0-9]{0,14}0*|(?:0|[1-9][0-9]*)\.[0-9]*[1-9]|[0-9](?:\.[0-9]+)?E[+-][0-9]+";
    Regex::new(&format!("^(?:-?(?:{number})|TRUE|FALSE)$")).expect("the pattern is a constant")
});

/// Whether saving `text` in a spreadsheet could give `cell`, as `007` gives `7`.
pub(super) fn may_become(text: &str, cell: &str) -> bool {
    text == cell || text.trim() == cell || REWRITTEN.is_match(cell) && value(text) == value(cell)
}

/// Equal for texts that a spreadsheet reads as one value.
fn value(text: &str) -> String {
    let text = text.trim();
    match text.parse::<f64>() {
        Ok(_) if text.len() > 15 && text.bytes().all(|byte| byte.is_ascii_digit()) => {
            let digits = text.trim_start_matches('0');
            let kept = format!("{digits:0<width$.15}", width = digits.len().max(1));
            kept.parse::<f64>().map_or(kept, |number| number.to_string())
        }
        Ok(number) if number.is_finite() => number.to_string(),
        _ if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") => {
            text.to_uppercase()
        }
        _ => text.to_owned(),
    }
}

/// The run with this name, or else with this name less the spaces around it.
pub(super) fn named<'e>(entries: &'e [Entry], cell: &str) -> Option<&'e Entry> {
    runs::named(entries, cell).or_else(|| runs::named(entries, cell.trim()))
}

/// Gives each row its run's own name, where it has a run.
pub(super) fn resolve(path: &Path, rows: &mut [LabelRow], entries: &[Entry]) -> Result<(), Error> {
    let mut by_value = HashMap::<_, Vec<_>>::new();
    for entry in entries {
        by_value.entry(value(&entry.name)).or_default().push(entry);
    }
    let written: HashSet<_> = rows.iter().map(|row| row.run.clone()).collect();
    for row in rows.iter_mut().filter(|row| row.mark.is_some()) {
        let own = named(entries, &row.run);
        let cell = own.map_or(row.run.trim(), |entry| &entry.name);
        // A run that another row spells out was not rewritten into this one.
        let mut others = (by_value.get(&value(cell)).into_iter().flatten().copied())
            .filter(|other| other.name != cell && !written.contains(&other.name))
            .filter(|other| may_become(&other.name, cell));
        let run = match (row.judged, own) {
            // With hashes, a label counts only for the input and behaviour that were judged.
            (Some((input, _)), _) => {
                own.into_iter().chain(others).find(|entry| entry.input == input).or(own)
            }
            (None, None) => None,
            (None, Some(own)) => {
                if let Some(other) = others.next() {
                    let (own, other) = (&own.name, &other.name);
                    let problem = format!(
                        "{own:?} may be the run {other:?}, as a spreadsheet rewrites it; keep the \
                         column as text, and give {other:?} a row too, with or without a verdict"
                    );
                    return Err(Error::at_line(path, row.line, problem));
                }
                Some(own)
            }
        };
        if let Some(run) = run {
            row.run.clone_from(&run.name);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_truths_and_spaces_are_rewritten_and_words_are_not() {
        for (text, cell) in [
            ("007", "7"),
            ("1.10", "1.1"),
            ("+5", "5"),
            ("1e5", "1.00E+05"),
            ("12345678901234567", "12345678901234500"),
            ("0000000000000000", "0"),
            ("true", "TRUE"),
            (" a", "a"),
        ] {
            assert!(may_become(text, cell), "{text}");
        }
        let long = "12345678901234567";
        for (text, cell) in [("7", "007"), ("a", "A"), ("a", " a"), (long, "12345678901234568")] {
            assert!(!may_become(text, cell), "{text}");
        }
    }
}
