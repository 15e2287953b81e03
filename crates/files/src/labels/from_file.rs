//! Labels from a file: every row is checked before any label is saved.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use runsayer_job::labels::{self, LabelCounts, LabelRemarks};
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_store::{Entry, Label, LabelSubject, Mark, Origin, Store};

use super::row::{LabelRow, MOST_MEGABYTES};
use super::{junit, verdicts};
use crate::text;

/// Reads CSV or an export, or any number of JUnit XML reports and folders of them. `remarks` go to
/// the labels that have none of their own.
pub fn from_files(
    store: &Store,
    paths: &[PathBuf],
    remarks: LabelRemarks,
    observer: &dyn Observer,
) -> Result<LabelCounts, Error> {
    let cases = match paths {
        [] => return Err(Error::usage("give a file of labels")),
        [path] if !path.is_dir() => {
            let text = text::read(path, MOST_MEGABYTES)?;
            if !junit::is_xml(&text) {
                return from_table(store, path, &text, remarks, observer);
            }
            junit::parse(path, &text)?
        }
        _ => junit::read_all(paths)?,
    };
    junit::label(store, &paths[0], &cases, &remarks, observer)
}

fn from_table(
    store: &Store,
    path: &Path,
    text: &str,
    remarks: LabelRemarks,
    observer: &dyn Observer,
) -> Result<LabelCounts, Error> {
    let entries = store.entries()?;
    if verdicts::are_guesses(path, text) {
        let problem = "these verdicts are an oracle's, and no labels; give labels.csv, \
                       or delete the column `verdict` to use `label`";
        return Err(Error::in_file(path, problem));
    }
    let rows = verdicts::label_rows(path, text, &entries)?;
    let left_out = rows.iter().filter(|row| row.mark.is_none()).count();
    let mut labels = BTreeMap::<&str, (u64, Vec<(&Entry, Label)>)>::new();
    let (mut absences, mut missing) = (Vec::new(), Vec::new());
    let named: HashSet<_> = rows.iter().map(|row| row.run.as_str()).collect();
    let knows_a_run = entries.iter().any(|entry| named.contains(entry.name.as_str()));
    let unnamed = entries.iter().filter(|entry| !named.contains(&*entry.name) && !entry.is_test());
    let renamed: HashMap<_, _> = unnamed.map(|entry| (entry.input, entry)).collect();
    for row in rows {
        let Some(mark) = row.mark else { continue };
        let judged =
            row.judged.map(|(input, behaviour)| LabelSubject { run: None, input, behaviour });
        let entry =
            runs::named(&entries, &row.run).or_else(|| renamed.get(&judged?.input).copied());
        // An export may have runs that this store lacks: deleted inputs, and generated ones.
        if let Some(judged) = judged
            && (judged == LabelSubject::ABSENCE || entry.is_none() && knows_a_run)
        {
            missing.extend((judged != LabelSubject::ABSENCE).then(|| row.run.clone()));
            let label =
                Label { by: row.by, note: row.note, ..Label::new(judged, mark, row.origin) };
            absences.push((row.run, label));
            continue;
        }
        let name = row.run.trim();
        let Some(entry) = entry else {
            return Err(Error::at_line(path, row.line, runs::unknown(name, &entries).to_string()));
        };
        let (line, earlier) = labels.entry(&entry.name).or_insert((row.line, Vec::new()));
        if let Some((_, first)) = earlier.first().filter(|(_, first)| first.mark != mark) {
            let (here, there) = (mark.name(), first.mark.name());
            let problem = format!("{name:?} is {here} here and {there} on line {line}; keep one");
            return Err(Error::at_line(path, row.line, problem));
        }
        let subject = match judged {
            Some(judged) if !store.applies(&Label::new(judged, mark, Origin::Person), entry)? => {
                judged
            }
            _ => entry.subject(),
        };
        let label = Label {
            by: row.by.or_else(|| remarks.by.clone()),
            note: row.note.or_else(|| remarks.note.clone()),
            // An export says who gave its labels.
            ..Label::new(subject, mark, judged.map_or(remarks.origin(row.origin), |_| row.origin))
        };
        // A second row may have another note, or be about another behaviour.
        if !earlier.iter().any(|(_, known)| *known == Label { given: known.given, ..label.clone() })
        {
            earlier.push((entry, label));
        }
    }
    let labels: Vec<_> = labels.into_values().flat_map(|(_, labels)| labels).collect();
    store.add_labels(absences.iter().map(|(name, label)| (name.as_str(), label)))?;
    let left_out = left_out + missing.len();
    let cause = "the store has no such run, so the label waits for one".to_owned();
    NameList(missing).warn(observer, |runs| Warning::NotLabelled { runs, cause });
    labels::save(store, &labels, left_out, observer)
}

/// Those of `entries` that a file's text calls failing. A run whose input has changed is another.
/// Each comes with whether the file is of another behaviour than it has now.
pub fn failing_in(
    path: &Path,
    text: &str,
    entries: &[Entry],
) -> Result<HashMap<String, bool>, Error> {
    if junit::is_xml(text) {
        let failing = junit::failing(&junit::parse(path, text)?, entries).into_iter();
        return Ok(failing.map(|entry| (entry.name.clone(), false)).collect());
    }
    let failing = |row: LabelRow| {
        let entry = runs::named(entries, &row.run)?;
        let is_same = row.judged.is_none_or(|(input, _)| input == entry.input);
        let has_changed = row.judged.is_some_and(|(_, behaviour)| behaviour != entry.behaviour);
        (row.mark == Some(Mark::Fail) && is_same).then(|| (entry.name.clone(), has_changed))
    };
    Ok(verdicts::label_rows(path, text, entries)?.into_iter().filter_map(failing).collect())
}
