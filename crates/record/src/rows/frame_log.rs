//! What a job's data frames held, as its probes wrote it.
//!
//! Each process adds to two files in the folder that [`FrameLog::VARIABLE`] names: an [`Entry`] on
//! each line of `PID.jsonl`, and the cells of the columns that those refer to in `PID.columns`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use runsayer_trace::SiteKind;
use serde::Deserialize;

use super::columns::Column;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Observed(Box<Observation>),
    /// It ran too often to be followed, so what was observed there is only a part.
    Retired(Place),
    /// Some frames could not be read, for this reason.
    Skipped(String),
    /// The calls that were made for single rows are only a part, for this reason.
    Unfollowed(String),
}

/// An operation in the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Place {
    pub unit: u64,
    pub function: u32,
    /// Tells it from the function's others, wherever it stands.
    pub operation: String,
}

/// What some sites saw in each row of a frame.
#[derive(Deserialize)]
pub struct Observation {
    pub place: Place,
    pub line: u32,
    pub keys: Column,
    /// Operands come before what they belong to.
    pub sites: Vec<ObservedSite>,
    /// Only the rows for which this is true were touched.
    pub only: Option<Column>,
    /// The keys of the next frame. The sites have no values of their own: a branch says whether a
    /// row is still there, and any other site how many rows have its key.
    pub survivors: Option<Column>,
    /// The site says whether its value is one of these.
    pub edges: Option<Vec<f64>>,
}

#[derive(Deserialize)]
pub struct ObservedSite {
    pub kind: SiteKind,
    pub text: String,
    pub values: Option<Column>,
    /// Tells it from the operation's other sites.
    pub role: String,
    pub is_literal: bool,
    /// Its statement treats it by what it is, as when it is put in a bin.
    pub is_deciding: bool,
}

#[derive(Default)]
pub struct FrameLog {
    /// By process: its columns, and what it observed.
    pub(super) processes: Vec<(File, Vec<Observation>)>,
    /// Why some values are missing.
    pub gaps: BTreeSet<String>,
    pub has_unfollowed_calls: bool,
}

impl FrameLog {
    pub const VARIABLE: &str = "RUNSAYER_FRAMES";
    pub const KEY_VARIABLE: &str = "RUNSAYER_ROW_KEY";

    /// For each row that is kept, a job may make so many calls for single rows.
    pub const CALLS_FOR_A_ROW: u64 = 4;

    /// Reads the folder, and removes it.
    pub fn take(folder: &Path) -> Self {
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let (mut log, mut retired) = (Self::default(), BTreeSet::new());
        for path in
            BTreeSet::from_iter(files.filter(|path| path.extension() == Some("jsonl".as_ref())))
        {
            let (text, mut observations) = (fs::read(&path).unwrap_or_default(), Vec::new());
            for entry in serde_json::Deserializer::from_slice(&text).into_iter() {
                match entry {
                    Ok(Entry::Observed(observation)) => observations.push(*observation),
                    Ok(Entry::Retired(place)) => _ = retired.insert(place),
                    Ok(Entry::Skipped(reason)) => _ = log.gaps.insert(reason),
                    Ok(Entry::Unfollowed(reason)) => {
                        log.gaps.insert(reason);
                        log.has_unfollowed_calls = true;
                    }
                    Err(_) => _ = log.gaps.insert("a process left its values unfinished".into()),
                }
            }
            let columns = File::open(path.with_extension("columns"));
            log.processes.extend(columns.map(|columns| (columns, observations)));
        }
        for (_, observations) in &mut log.processes {
            observations.retain(|observation| !retired.contains(&observation.place));
        }
        // The recording's end clears what a process that outlives its run adds.
        let _ = fs::remove_dir_all(folder);
        log
    }
}
