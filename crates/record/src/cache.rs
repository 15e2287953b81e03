//! The user's cache folder, which holds the unpacked probes and rewritten code.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::error::{During, Result};

pub fn folder() -> Result<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let base = chosen.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = base.unwrap_or_default().join("runsayer");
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
    write(path, content).during(&format!("write {}", path.display()))
}
