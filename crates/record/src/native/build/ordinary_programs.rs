//! A script or a test runs `target/debug/NAME`, so a program with probes must be there while it is
//! recorded. This puts the user's own programs back afterwards.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, flock};
use tracing::debug;
use walkdir::{DirEntry, WalkDir};

use super::cargo::CARGO_FOLDER;
use crate::cache;
use crate::error::{IoContext, Result};
use crate::native::program_sources::has_probes;
use crate::paths::{has_extension, is_executable, path_digest};

/// The folders in which cargo keeps what is not meant for the user.
const INTERMEDIATE: [&str; 5] = ["deps", "build", "incremental", "doc", CARGO_FOLDER];

/// The first of several recordings at once takes note of the programs, and the last puts them back.
pub struct OrdinaryPrograms {
    target: PathBuf,
    lock: File,
    /// The folders that were made for links to programs with probes, the deepest first.
    made: Vec<PathBuf>,
}

impl OrdinaryPrograms {
    pub fn keep(target: &Path) -> Result<Self> {
        let digest = path_digest(target);
        let lock = cache::folder()?.join(format!("target-{digest}.lock"));
        let lock = File::create(lock).during("create a lock")?;
        let programs = Self { target: target.to_owned(), lock, made: Vec::new() };
        if programs.is_alone() {
            debug!(target = %target.display(), "setting the ordinary build's programs aside");
            let _ = fs::remove_dir_all(programs.kept());
            for file in programs.files() {
                // A target folder that cannot be written gets no programs with probes either.
                let _ = link(&target.join(&file), &programs.kept().join(&file));
            }
        }
        flock(&programs.lock, FlockOperation::LockShared).during("take a lock")?;
        Ok(programs)
    }

    /// Puts the programs of a folder below `built` where cargo would have put them.
    pub fn link_instrumented(&mut self, built: &Path, profile: &Path) {
        let folder = self.target.join(profile);
        self.made = folder.ancestors().take_while(|path| !path.exists()).map(Into::into).collect();
        for entry in fs::read_dir(built.join(profile)).into_iter().flatten().flatten() {
            if entry.metadata().is_ok_and(|about| is_executable(&about)) {
                let _ = link(&entry.path(), &folder.join(entry.file_name()));
            }
        }
    }

    fn is_alone(&self) -> bool {
        flock(&self.lock, FlockOperation::NonBlockingLockExclusive).is_ok()
    }

    fn kept(&self) -> PathBuf {
        self.target.join(CARGO_FOLDER).join("ordinary")
    }

    /// Programs and libraries, from `debug/NAME` to `TRIPLE/debug/examples/NAME`.
    fn files(&self) -> Vec<PathBuf> {
        let entries = WalkDir::new(&self.target).max_depth(4).into_iter().filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let is_intermediate = entry.file_type().is_dir() && INTERMEDIATE.contains(&&*name);
            entry.depth() == 0 || !is_intermediate && !name.starts_with('.')
        });
        let is_built = |entry: &DirEntry| {
            let is_program = || entry.metadata().is_ok_and(|about| is_executable(&about));
            entry.file_type().is_file()
                && (has_extension(entry.path(), &["a", "rlib"]) || is_program())
        };
        let below = |entry: DirEntry| Some(entry.path().strip_prefix(&self.target).ok()?.into());
        entries.flatten().filter(is_built).filter_map(below).collect()
    }
}

impl Drop for OrdinaryPrograms {
    fn drop(&mut self) {
        if !self.is_alone() {
            return;
        }
        for file in self.files() {
            let (now, before) = (self.target.join(&file), self.kept().join(&file));
            if !is_same(&now, &before)
                && !is_intermediate_example(&now)
                && fs::read(&now).is_ok_and(|content| has_probes(&content))
            {
                let _ = fs::rename(&before, &now).or_else(|_| fs::remove_file(&now));
            }
        }
        let _ = fs::remove_dir_all(self.kept());
        for folder in self.made.iter().chain([&self.target.join(CARGO_FOLDER)]) {
            // It stays unless it is empty.
            let _ = fs::remove_dir(folder);
        }
    }
}

/// cargo builds an example as `examples/NAME-HASH`, and would have to do so again.
fn is_intermediate_example(file: &Path) -> bool {
    let hash = file.file_name().and_then(|name| name.to_str()?.rsplit_once('-'));
    hash.is_some_and(|(_, hash)| hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok())
}

fn is_same(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|about| (about.dev(), about.ino()));
    identity(one) == identity(other)
}

fn link(file: &Path, new: &Path) -> io::Result<()> {
    if is_same(file, new) {
        return Ok(());
    }
    new.parent().map_or(Ok(()), fs::create_dir_all)?;
    let _ = fs::remove_file(new);
    fs::hard_link(file, new)
}

/// Whether a program in cargo's usual folder is a link to the one with probes.
pub fn is_instrumented_link(program: &Path) -> bool {
    instrumented_copy(program).is_some_and(|copy| is_same(&copy, program))
}

/// `target/runsayer/debug/shop` for `target/debug/shop`.
pub fn instrumented_copy(program: &Path) -> Option<PathBuf> {
    let copy =
        |folder: &Path| Some(folder.join(CARGO_FOLDER).join(program.strip_prefix(folder).ok()?));
    program.ancestors().skip(2).take(3).filter_map(copy).find(|copy| copy.is_file())
}
