//! A store's labels as one sorted CSV file, for committing and for spreadsheets.

use std::path::Path;

use runsayer_store::Store;

use super::from_file::MOST_MEGABYTES;
use super::verdicts;
use crate::{Error, Names, text, write_whole};

/// Keeps a spreadsheet from taking a hash such as `12e34…` for a number.
pub(super) const DIGEST_PREFIX: char = 'h';

const HEADER: [&str; 7] =
    ["run", "verdict", "origin", "by", "note", "input_hash", "behaviour_hash"];

/// The CSV text, and how many labels it holds. A stale label is there with the hashes it judged.
pub fn export(store: &Store) -> Result<(String, usize), Error> {
    let mut rows = vec![HEADER.map(String::from)];
    for entry in store.entries()? {
        let Some(label) = entry.label.any() else { continue };
        // A current label speaks for the run as it is now, which may differ within the tolerance.
        let subject = if entry.label.current().is_some() { entry.subject() } else { label.subject };
        rows.push([
            guarded(&entry.name),
            label.mark.name().into(),
            label.origin.name().into(),
            guarded(label.by.as_deref().unwrap_or_default()),
            guarded(label.note.as_deref().unwrap_or_default()),
            format!("{DIGEST_PREFIX}{}", subject.input),
            format!("{DIGEST_PREFIX}{}", store.portable_digest(label, &entry)?),
        ]);
    }
    let line = |row: &[String; 7]| row.each_ref().map(|cell| quoted(cell)).join(",") + "\n";
    Ok((rows.iter().map(line).collect(), rows.len() - 1))
}

/// Replaces the file in one step, and returns how many labels it holds.
pub fn export_to(store: &Store, path: &Path) -> Result<usize, Error> {
    let unknown = labelled_only_in(path, store)?;
    if !unknown.is_empty() {
        let problem = format!(
            "it has labels that this store never had, for {}; take them in with --from, \
             or export to another file",
            Names(unknown)
        );
        return Err(Error::in_file(path, problem));
    }
    let (text, count) = export(store)?;
    crate::writing::make_folder_for(path)?;
    write_whole(path, text.as_bytes())?;
    Ok(count)
}

/// The runs whose labels would be lost with the file, as when a fresh clone exports too early.
fn labelled_only_in(path: &Path, store: &Store) -> Result<Vec<String>, Error> {
    let text = path.is_file().then(|| text::read(path, MOST_MEGABYTES).ok()).flatten();
    let claims = text.and_then(|text| verdicts::claims(path, &text).ok()).unwrap_or_default();
    let mut names = Vec::new();
    for claim in claims.into_iter().filter(|claim| claim.mark.is_some()) {
        if store.history(&claim.run)?.is_empty() && store.history(claim.run.trim())?.is_empty() {
            names.push(claim.run);
        }
    }
    Ok(names)
}

/// Any separator that a spreadsheet might split on is quoted, or a formula could start after it.
fn quoted(cell: &str) -> String {
    match cell.contains([',', ';', '\t', '"', '\n', '\r']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.to_owned(),
    }
}

/// Any text as a cell of CSV that stays text in a spreadsheet.
pub fn text_cell(text: &str) -> String {
    quoted(&guarded(text))
}

fn needs_guard(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@', '\'']) || text.starts_with(char::is_whitespace)
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula.
fn guarded(text: &str) -> String {
    format!("{}{text}", if needs_guard(text) { "'" } else { "" })
}

pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_name_and_note_are_no_formula_and_read_back(text in "[-=+@'\",;|\t\r\n aé1]{1,12}") {
            prop_assert!(!guarded(&text).starts_with(['=', '+', '-', '@', '\t', '\r']));
            let cell = quoted(&guarded(&text));
            let file = format!("{}\n{cell},fail,person,,{cell},h1,h2\n", HEADER.join(","));
            let claims = verdicts::claims(Path::new("l.csv"), &file).unwrap();
            prop_assert_eq!((&claims[0].run, claims[0].note.as_ref()), (&text, Some(&text)));
        }
    }
}
