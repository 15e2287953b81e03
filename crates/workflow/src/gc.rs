//! Giving back the room that old runs take.

use std::fs;
use std::path::Path;
use std::time::Duration;

use runsayer_execute::side_store::SideStore;
use runsayer_job::{Error, Observer};
use runsayer_store::{DroppedRuns, Store};

/// What `gc` dropped, and the room that this gave.
#[derive(Debug, Default)]
pub struct GcResult {
    pub swept: DroppedRuns,
    pub bytes_before: u64,
    /// None if nothing was to be dropped yet.
    pub bytes_after: Option<u64>,
}

/// Sweeps the store, and those that `diff`, `check-fix` and `mutate` keep inside it.
pub fn gc(
    folder: &Path,
    most_days: Option<f64>,
    is_dry: bool,
    observer: &dyn Observer,
) -> Result<GcResult, Error> {
    let age = |days: f64| {
        Duration::try_from_secs_f64(days * 86_400.0).map_err(|_| {
            Error::usage(format!("--older-than cannot be {days}; give a number of days"))
        })
    };
    let most_age = most_days.map(age).transpose()?;
    let mut folders = vec![folder.to_owned()];
    drop(Store::open(folder)?);
    let below = fs::read_dir(folder).map_err(Error::reading(folder))?;
    folders.extend(below.flatten().map(|entry| entry.path()).filter(|path| SideStore::is_at(path)));
    let bytes = || folders.iter().map(|folder| Store::bytes(folder)).sum();
    let mut collected = GcResult { bytes_before: bytes(), ..GcResult::default() };
    observer.start("dropping old runs", Some(folders.len()));
    for folder in &folders {
        if let Some(store) = Store::open_if_any(folder)? {
            let swept = if is_dry { store.sweepable(most_age) } else { store.sweep(most_age) }?;
            collected.swept.replaced += swept.replaced;
            collected.swept.aged += swept.aged;
        }
        observer.advance();
    }
    Ok(GcResult { bytes_after: (!is_dry).then(bytes), ..collected })
}
