//! Writing runs' calls as text traces, for other tools.

pub mod table_data;

use std::fs;
use std::path::{Path, PathBuf};

use runsayer_job::each_run::each_run;
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_store::{Entry, Mark, Store};
use runsayer_trace::{Digest, Run, SiteKind, Units, text};

pub use runsayer_trace::text::Style;

const LONGEST_FILE_NAME: usize = 200;

/// The lines of one run.
pub fn lines(
    store: &Store,
    name: &str,
    style: Style,
    observer: &dyn Observer,
) -> Result<Vec<String>, Error> {
    let runs::RunDetails { run, units, .. } = runs::details(store, name)?;
    if is_sampled(&run, &units) {
        observer.warn(&Warning::CallsSampled { runs: NameList(vec![run.name.clone()]) });
    }
    Ok(text::write(&run.trace, &units, style))
}

/// Writes a file for each of `names`, or with none for every run. Gives each run's name and file.
pub fn to_folder(
    store: &Store,
    names: &[String],
    style: Style,
    folder: &Path,
    observer: &dyn Observer,
) -> Result<Vec<(String, PathBuf)>, Error> {
    let entries = match names {
        [] => store.entries()?,
        names => names.iter().map(|name| runs::find(store, name)).collect::<Result<_, _>>()?,
    };
    // An old file below `pass/` would give a wrong label to whoever reads the folder.
    if fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some()) {
        return Err(Error::in_file(folder, "it is not empty; give --out a new folder"));
    }
    let units = store.units(&entries)?;
    let write = |entry: &Entry, run: &Run| {
        let subfolder = folder.join(folder_by_label(entry));
        fs::create_dir_all(&subfolder).map_err(Error::writing(&subfolder))?;
        let file = subfolder.join(file_name(&entry.name));
        let lines = text::write(&run.trace, &units, style).into_iter().map(|line| line + "\n");
        fs::write(&file, lines.collect::<String>()).map_err(Error::writing(&file))?;
        Ok((file, is_sampled(run, &units)))
    };
    let (mut written, mut sampled) = (Vec::new(), Vec::new());
    observer.start("exporting", Some(entries.len()));
    each_run(store, &entries, &units, observer, write, |entry, result| {
        if let Some((file, is_sampled)) = result {
            sampled.extend(is_sampled.then(|| entry.name.clone()));
            written.push((entry.name.clone(), file));
        }
    })?;
    NameList(sampled).warn(observer, |runs| Warning::CallsSampled { runs });
    Ok(written)
}

fn is_sampled(run: &Run, units: &Units) -> bool {
    let mut sampled = run.trace.summaries.iter().filter(|summary| summary.sampled_from.is_some());
    sampled.any(|summary| units.site(summary.site).kind == SiteKind::Function)
}

fn folder_by_label(entry: &Entry) -> &'static str {
    entry.verdict().map_or("unlabelled", |verdict| Mark::from(verdict).name())
}

/// It is never hidden and has no `/`. A hash keeps names apart that had to be changed.
fn file_name(run: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let safe = run.trim_start_matches('.').chars().take(LONGEST_FILE_NAME);
    let safe: String = safe.map(|letter| if is_plain(letter) { letter } else { '_' }).collect();
    if safe == run {
        format!("{safe}.trace")
    } else {
        format!("{safe}~{}.trace", Digest::of(run.as_bytes()))
    }
}
