//! The user's cache folder, which holds the unpacked probes and rewritten code.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use runsayer_trace::Digest;
use tracing::trace;

use crate::error::{IoContext, Result};

/// The probes' source files, as `build.rs` lists them: each one's path and content.
pub mod embedded {
    include!(concat!(env!("OUT_DIR"), "/lists.rs"));
}

/// The one folder in it that holds code of the user's.
pub const CHECKOUTS: &str = "bases";

/// It need not exist.
pub fn path() -> PathBuf {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = chosen.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = base.unwrap_or_default().join("runsayer");
    folder.canonicalize().unwrap_or(folder)
}

/// runsayer's cache folder, which is created if need be.
pub fn folder() -> Result<PathBuf> {
    let folder = path();
    let action = format!("create {} (XDG_CACHE_HOME moves it)", folder.display());
    fs::create_dir_all(&folder).and_then(|()| folder.canonicalize()).during(&action)
}

/// Another recorder sees the whole file or none of it.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}

/// Writes a file whose path stands for its content, unless it is there.
pub fn keep(path: &Path, content: &[u8]) -> Result<()> {
    if fs::metadata(path).is_ok_and(|file| file.len() == content.len() as u64) {
        return Ok(());
    }
    trace!(file = %path.display(), "unpacking to the cache");
    write(path, content).during(&format!("write {}", path.display()))
}

/// Puts a probe's files in a folder whose name stands for their content.
pub fn unpack<'f>(
    name: &str,
    files: impl IntoIterator<Item = &'f (&'f str, &'f [u8])>,
) -> Result<PathBuf> {
    let folder = folder()?.join(name);
    files.into_iter().try_for_each(|(path, content)| keep(&folder.join(path), content))?;
    Ok(folder)
}

/// Damaged code could crash the program, so the file starts with its digest. Without the cache, the
/// next recording is only slower, so a failure is not reported.
pub fn save_code(path: &Path, content: &[u8]) {
    let _ = write(path, &[&Digest::of(content).to_bytes(), content].concat());
}

pub fn load_code(path: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    let (digest, content) = bytes.split_first_chunk()?;
    (Digest::of(content).to_bytes() == *digest).then(|| content.to_vec())
}
