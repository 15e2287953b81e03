//! Opening and creating the database, and its transactions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{io, thread};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use runsayer_trace::{Comparison, Digest, Units};
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, Transaction,
    TransactionBehavior,
};
use rustix::fs::{Access, FallocateFlags};

use crate::{Error, RecordingId, RunId, blob};

const FORMAT: u32 = 3;
const FILE: &str = "store.sqlite";
const LOG_HEADER_BYTES: u64 = 32;
const GITIGNORE: &str = ".gitignore";
const IGNORE_ALL: &str = "*\n";
/// The tables that may have a row for a run, beside `contents`. Their first column is `run`.
pub(crate) const RUN_TABLES: [&str; 6] =
    ["reruns", "provenance", "aliases", "gone", "unreached", "whole_behaviours"];
/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Several processes may use one store at once.
#[derive(Debug)]
pub struct Store {
    pub(crate) db: Connection,
    pub(crate) comparisons: RefCell<HashMap<RecordingId, Comparison>>,
    pub(crate) known_units: RefCell<Units>,
    /// The digests of the code that tests ran.
    pub(crate) tested_code: RefCell<HashMap<RunId, Option<Digest>>>,
}

impl Store {
    /// The name of a store's folder, unless a user gives another.
    pub const FOLDER: &str = ".runsayer";

    /// The store that a user means by `folder`. A folder with other files in it is theirs, so the
    /// store gets one of its own inside.
    pub fn locate(folder: &Path) -> PathBuf {
        let is_foreign = |entry: fs::DirEntry| {
            let is_ours = |text: Vec<u8>| IGNORE_ALL.as_bytes().starts_with(&text);
            entry.file_name() != GITIGNORE || !fs::read(entry.path()).is_ok_and(is_ours)
        };
        // The database is looked for last, since another process may be making it.
        let is_taken = !folder.ends_with(Self::FOLDER)
            && fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_foreign))
            && !folder.join(FILE).exists();
        if is_taken { folder.join(Self::FOLDER) } else { folder.into() }
    }

    pub fn folder(&self) -> &Path {
        Path::new(self.db.path().unwrap_or_default()).parent().unwrap_or(Path::new(""))
    }

    /// Deletes the store in `folder`, and leaves whatever else is there.
    pub fn delete(folder: &Path) -> io::Result<()> {
        for name in [format!("{FILE}-wal"), format!("{FILE}-shm"), FILE.to_owned()] {
            match fs::remove_file(folder.join(name)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        if fs::read(folder.join(GITIGNORE)).is_ok_and(|text| text == IGNORE_ALL.as_bytes()) {
            fs::remove_file(folder.join(GITIGNORE))?;
        }
        // It stays if it is not empty.
        let _ = fs::remove_dir(folder);
        Ok(())
    }

    /// Moves the store in `from`, which must be closed, in the place of any in `to`.
    pub fn replace(to: &Path, from: &Path) -> io::Result<()> {
        Self::delete(to)?;
        make_folder(to)?;
        fs::rename(from.join(FILE), to.join(FILE))?;
        Self::delete(from)
    }

    /// Opens a store that exists. It never creates anything.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let missing = || Error::Missing { folder: folder.into() };
        if folder.is_file() || folder.join(FILE).try_exists().is_ok_and(|exists| !exists) {
            return Err(missing());
        }
        match Self::connect(folder)? {
            (_, 0) => Err(missing()),
            (store, _) => Ok(store),
        }
    }

    /// Like `open`, for a caller to whom a missing store is no error.
    pub fn open_if_any(folder: &Path) -> Result<Option<Self>, Error> {
        match Self::open(folder) {
            Err(Error::Missing { .. }) => Ok(None),
            opened => opened.map(Some),
        }
    }

    pub fn open_or_create(folder: &Path) -> Result<Self, Error> {
        make_folder(folder)
            .map_err(|cause| Error::CannotCreate { folder: folder.into(), cause })?;
        let (store, format) = Self::connect(folder)?;
        if format == 0 {
            let cannot_open = |cause| Error::CannotOpen { folder: folder.into(), cause };
            if store.is_foreign().map_err(cannot_open)? {
                return Err(Error::Foreign { file: folder.join(FILE) });
            }
            store.use_a_log().map_err(cannot_open)?;
            store.upgrade().map_err(|error| match error {
                Error::Database(cause) => cannot_open(cause),
                other => other,
            })?;
        }
        Ok(store)
    }

    /// The room that the store in `folder` takes, less any stores inside it.
    pub fn bytes(folder: &Path) -> u64 {
        let files =
            [FILE.to_owned(), format!("{FILE}-wal")].map(|name| folder.join(name).metadata());
        files.iter().flatten().map(fs::Metadata::len).sum()
    }

    /// It changes when a run is added.
    pub fn runs_version(&self) -> Result<i64, Error> {
        Ok(self.db.query_row("SELECT coalesce(max(id), 0) FROM runs", [], |row| row.get(0))?)
    }

    /// It changes when anyone else writes to the store.
    pub fn foreign_writes(&self) -> Result<i64, Error> {
        Ok(self.db.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    /// The store's own oracle, as it was saved.
    pub fn oracle(&self) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.db.query_row("SELECT oracle FROM oracle", [], |row| row.get(0)).optional()?)
    }

    pub fn set_oracle(&self, oracle: &[u8]) -> Result<(), Error> {
        self.write_durably(|| self.execute("INSERT OR REPLACE INTO oracle VALUES (1, ?)", [oracle]))
    }

    /// What was saved of the latest diff.
    pub fn latest_diff(&self) -> Result<Option<String>, Error> {
        self.packed_text("SELECT diff FROM latest_diff", "the latest diff")
    }

    /// What was saved of the latest audit.
    pub fn audit(&self) -> Result<Option<String>, Error> {
        self.packed_text("SELECT audit FROM audit", "the audit")
    }

    pub fn set_audit(&self, audit: &str) -> Result<(), Error> {
        let insert = "INSERT OR REPLACE INTO audit VALUES (1, ?)";
        self.write_durably(|| self.execute(insert, [blob::pack(audit)?]))
    }

    fn packed_text(&self, query: &str, what: &str) -> Result<Option<String>, Error> {
        let unpack =
            |packed: Vec<u8>| blob::unpack(&packed).map_err(|cause| Error::damaged(what, cause));
        self.db.query_row(query, [], |row| row.get(0)).optional()?.map(unpack).transpose()
    }

    pub fn set_latest_diff(&self, diff: Option<&str>) -> Result<(), Error> {
        match diff.map(blob::pack).transpose()? {
            Some(diff) => self.execute("INSERT OR REPLACE INTO latest_diff VALUES (1, ?)", [diff]),
            None => self.execute("DELETE FROM latest_diff", []),
        }
    }

    pub(crate) fn execute(&self, statement: &str, params: impl Params) -> Result<(), Error> {
        Ok(self.db.prepare_cached(statement)?.execute(params).map(drop)?)
    }

    /// What `read` makes of each row that `query` finds.
    pub(crate) fn select<T, C: FromIterator<T>>(
        &self,
        query: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> Result<T, Error>,
    ) -> Result<C, Error> {
        self.db.prepare_cached(query)?.query_and_then(params, read)?.collect()
    }

    /// All of `work` or none. It survives the death of this process, but maybe not a power cut.
    pub(crate) fn write<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Like `write`, and on the disk when it returns.
    pub(crate) fn write_durably<T>(
        &self,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.db.pragma_update(None, "synchronous", "FULL")?;
        let result = self.write(work);
        self.db.pragma_update(None, "synchronous", "NORMAL")?;
        result
    }

    fn connect(folder: &Path) -> Result<(Self, u32), Error> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connect = || {
            let db = Connection::open_with_flags(uri(folder), flags)?;
            db.busy_timeout(BUSY_TIMEOUT)?;
            // A checkpoint syncs the disk, so a recording should rarely need one.
            db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8192")?;
            let format = format_of(&db)?;
            Ok((db, format))
        };
        let (db, format) =
            connect().map_err(|cause| Error::CannotOpen { folder: folder.into(), cause })?;
        tracing::debug!(folder = %folder.display(), format, "opened a store");
        pad_the_log(folder);
        let store = Self {
            db,
            comparisons: RefCell::default(),
            known_units: RefCell::default(),
            tested_code: RefCell::default(),
        };
        if format > FORMAT {
            return Err(Error::TooNew { folder: folder.into(), found: format, known: FORMAT });
        } else if (1..FORMAT).contains(&format) && store.upgrade().is_err() {
            // It is read-only, or its disk is full.
            store.migrate(format, true)?;
            store.db.pragma_update(None, "query_only", true)?;
        }
        Ok((store, format))
    }

    /// Whether it is some other program's database.
    fn is_foreign(&self) -> rusqlite::Result<bool> {
        let query = "SELECT user_version = 0 AND EXISTS (SELECT 1 FROM sqlite_schema) FROM \
                     pragma_user_version";
        self.db.query_row(query, [], |row| row.get(0))
    }

    fn use_a_log(&self) -> rusqlite::Result<()> {
        // SQLite does not wait for the lock that this change needs.
        let started = Instant::now();
        while let Err(error) = self.db.pragma_update(None, "journal_mode", "WAL") {
            let is_busy = error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
            if !is_busy || started.elapsed() > BUSY_TIMEOUT {
                return Err(error);
            }
            thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    /// From an empty database too. Another process may have been quicker.
    fn upgrade(&self) -> Result<(), Error> {
        self.write(|| {
            let format = format_of(&self.db)?;
            if format < 1 {
                self.db.execute_batch(include_str!("schema.sql"))?;
            }
            if format < FORMAT {
                self.migrate(format, false)?;
                self.db.pragma_update(None, "user_version", FORMAT)?;
            }
            Ok(())
        })
    }
}

/// A build's licence check, such as Apache RAT, takes an empty file for source without a header.
/// To SQLite zeros are an empty log too, and this call overwrites nothing that another process writes.
fn pad_the_log(folder: &Path) {
    if let Ok(log) = File::options().write(true).open(folder.join(format!("{FILE}-wal"))) {
        let _ = rustix::fs::fallocate(log, FallocateFlags::empty(), 0, LOG_HEADER_BYTES);
    }
}

fn uri(folder: &Path) -> String {
    let path = Path::new(".").join(folder).join(FILE);
    // Even a reader makes files beside the database, unless it is told that nobody writes.
    let is_frozen = rustix::fs::access(folder, Access::WRITE_OK).is_err()
        && !folder.join(format!("{FILE}-wal")).exists();
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    format!("file:{path}{}", if is_frozen { "?immutable=1" } else { "" })
}

fn format_of(db: &Connection) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Traces hold whatever the program handled, so the folder is private and stays out of git.
fn make_folder(folder: &Path) -> io::Result<()> {
    if let Some(parent) = folder.parent() {
        fs::create_dir_all(parent)?;
    }
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    if fs::read_dir(folder)?.next().is_none() {
        fs::write(folder.join(GITIGNORE), IGNORE_ALL)?;
    } else if !folder.join(GITIGNORE).exists() {
        // The other files are the user's, and git should go on seeing them.
        fs::write(folder.join(GITIGNORE), format!("/{GITIGNORE}\n{FILE}*\n"))?;
    }
    // The folder may have been there, and open to others. SQLite gives its other files this mode.
    match File::options().write(true).create_new(true).mode(0o600).open(folder.join(FILE)) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
