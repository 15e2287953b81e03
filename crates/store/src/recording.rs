//! The settings that the runs of one `record` share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use runsayer_trace::{Capture, Comparison, Dependency, Digest, StartMode};
use rusqlite::{Row, params};

use crate::{Error, Store, blob};

/// A recording within one store. A later one has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordingId(pub(crate) i64);

/// How the runs of one `record` were made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// The command or function, in the caller's own encoding.
    pub program: String,
    pub folder: PathBuf,
    /// Empty for a black box, and only then.
    pub sources: Vec<PathBuf>,
    pub inputs: Option<InputSource>,
    pub row_file: Option<RowFile>,
    pub capture: Capture,
    pub scrub: Vec<String>,
    pub tolerance: f64,
    pub timeout: Option<Duration>,
    /// Equal for recordings that would run a case in the same way.
    pub fingerprint: Digest,
    pub start_mode: StartMode,
}

/// A file of rows, as it was when a recording's runs were last known to be those of its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowFile {
    pub digest: Digest,
    pub rows: usize,
}

/// Where the cases came from. A relative path starts at the recording's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputSource {
    Folder(PathBuf),
    Rows(PathBuf),
}

impl InputSource {
    pub fn path(&self) -> &Path {
        let (Self::Folder(path) | Self::Rows(path)) = self;
        path
    }
}

impl Store {
    pub fn add_recording(&self, recording: &Recording) -> Result<RecordingId, Error> {
        let sources: Vec<_> =
            recording.sources.iter().map(|source| blob::from_path(source)).collect();
        let inputs = recording.inputs.as_ref().map(|inputs| blob::from_path(inputs.path()));
        self.db.execute(
            "INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                blob::now(),
                recording.program,
                blob::from_path(&recording.folder),
                blob::encode(&sources)?,
                inputs,
                matches!(recording.inputs, Some(InputSource::Rows(_))),
                blob::encode(&recording.capture)?,
                blob::encode(&recording.scrub)?,
                recording.tolerance,
                recording.timeout.map(|limit| limit.as_secs_f64()),
                blob::from_digest(recording.fingerprint),
                recording.start_mode == StartMode::Fresh,
                recording.start_mode == StartMode::KeptAlive,
            ],
        )?;
        let id = RecordingId(self.db.last_insert_rowid());
        recording.row_file.map(|file| self.set_row_file(id, file)).transpose()?;
        Ok(id)
    }

    pub fn set_row_file(&self, id: RecordingId, file: RowFile) -> Result<(), Error> {
        let columns = params![id.0, blob::from_digest(file.digest), file.rows];
        self.execute("INSERT OR REPLACE INTO row_files VALUES (?, ?, ?)", columns)
    }

    pub fn recording(&self, id: RecordingId) -> Result<Recording, Error> {
        let mut query = self.db.prepare_cached(
            "SELECT * FROM recordings LEFT JOIN row_files ON recording = id WHERE id = ?",
        )?;
        query.query_row([id.0], |row| Ok(read_recording(row)))?
    }

    /// Notes that `latest` and the recordings before it may be of other machines.
    pub fn note_merged(&self, latest: Option<RecordingId>) -> Result<(), Error> {
        let insert = "INSERT OR IGNORE INTO merged SELECT id FROM recordings WHERE id <= ?";
        self.execute(insert, [latest.map(|id| id.0)])
    }

    /// See [`Self::note_merged`].
    pub fn latest_merged(&self) -> Result<Option<RecordingId>, Error> {
        let latest: Option<i64> =
            self.db.query_row("SELECT max(recording) FROM merged", [], |row| row.get(0))?;
        Ok(latest.map(RecordingId))
    }

    /// In seconds since 1970 began.
    pub fn started(&self, id: RecordingId) -> Result<f64, Error> {
        let mut query = self.db.prepare_cached("SELECT started FROM recordings WHERE id = ?")?;
        Ok(query.query_row([id.0], |row| row.get(0))?)
    }

    /// What counts as the same behaviour for the runs of a recording.
    pub fn comparison(&self, id: RecordingId) -> Result<Comparison, Error> {
        self.with_comparison(id, Comparison::clone)
    }

    pub(crate) fn with_comparison<T>(
        &self,
        id: RecordingId,
        work: impl FnOnce(&Comparison) -> T,
    ) -> Result<T, Error> {
        if let Some(comparison) = self.comparisons.borrow().get(&id) {
            return Ok(work(comparison));
        }
        let Recording { scrub, tolerance, .. } = self.recording(id)?;
        let comparison = Comparison::new(&scrub, tolerance).map_err(damaged)?;
        Ok(work(self.comparisons.borrow_mut().entry(id).or_insert(comparison)))
    }

    /// Notes a file of code that the recording's program loaded.
    pub fn add_code_file(&self, id: RecordingId, path: &Path, digest: Digest) -> Result<(), Error> {
        let row = params![id.0, blob::from_path(path), blob::from_digest(digest)];
        self.execute("INSERT OR IGNORE INTO code_files VALUES (?, ?, ?)", row)
    }

    pub fn add_dependencies(&self, id: RecordingId, read: &[Dependency]) -> Result<(), Error> {
        let add = |Dependency { path, aspect, digest }: &Dependency| {
            let (aspect, digest) = (blob::encode(aspect)?, blob::from_digest(*digest));
            let row = params![id.0, blob::from_path(path), aspect, digest];
            self.execute("INSERT OR IGNORE INTO dependencies VALUES (?, ?, ?, ?)", row)
        };
        self.write(|| read.iter().try_for_each(add))
    }

    pub fn dependencies(&self, id: RecordingId) -> Result<Vec<Dependency>, Error> {
        let query = "SELECT path, aspect, digest FROM dependencies WHERE recording = ?";
        self.select(query, [id.0], |row| {
            Ok(Dependency {
                path: blob::to_path(&row.get::<_, Vec<u8>>(0)?),
                aspect: blob::decode(&row.get::<_, Vec<u8>>(1)?).map_err(damaged)?,
                digest: blob::to_digest(row.get(2)?),
            })
        })
    }

    pub fn code_files(&self, id: RecordingId) -> Result<Vec<(PathBuf, Digest)>, Error> {
        self.select("SELECT path, digest FROM code_files WHERE recording = ?", [id.0], |row| {
            Ok((blob::to_path(&row.get::<_, Vec<u8>>(0)?), blob::to_digest(row.get(1)?)))
        })
    }
}

fn read_recording(row: &Row) -> Result<Recording, Error> {
    let bytes = |column| row.get::<_, Vec<u8>>(column);
    let sources: Vec<Vec<u8>> = blob::decode(&bytes("sources")?).map_err(damaged)?;
    let source = if row.get("are_rows")? { InputSource::Rows } else { InputSource::Folder };
    let timeout = row.get::<_, Option<f64>>("timeout")?.map(Duration::try_from_secs_f64);
    let row_file = row.get::<_, Option<i64>>("digest")?.zip(row.get("rows")?);
    Ok(Recording {
        program: row.get("program")?,
        folder: blob::to_path(&bytes("folder")?),
        sources: sources.iter().map(|path| blob::to_path(path)).collect(),
        inputs: row.get::<_, Option<Vec<u8>>>("inputs")?.map(|path| source(blob::to_path(&path))),
        row_file: row_file.map(|(digest, rows)| RowFile { digest: blob::to_digest(digest), rows }),
        // One of format 1 ends before its last field, which a zero leaves unset.
        capture: blob::decode(&[bytes("capture")?, vec![0]].concat()).map_err(damaged)?,
        scrub: blob::decode(&bytes("scrub")?).map_err(damaged)?,
        tolerance: row.get("tolerance")?,
        timeout: timeout.transpose().map_err(damaged)?,
        fingerprint: blob::to_digest(row.get("fingerprint")?),
        start_mode: match (row.get("keep_alive")?, row.get("no_fork")?) {
            (true, _) => StartMode::KeptAlive,
            (_, true) => StartMode::Fresh,
            _ => StartMode::Forked,
        },
    })
}

fn damaged(cause: impl ToString) -> Error {
    Error::damaged("a recording", cause)
}
