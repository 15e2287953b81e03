//! Writing the files that people keep.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::Error;

/// Makes the file's folder, so that a bad path is known before the long work.
pub fn make_way_for(file: &Path) -> Result<(), Error> {
    let made = match file.is_dir() {
        true => Err(io::ErrorKind::IsADirectory.into()),
        false => fs::create_dir_all(file.parent().unwrap_or(Path::new(""))),
    };
    made.map_err(Error::writing(file))
}

/// A reader sees the old file or the new one, and never a part.
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), Error> {
    replace(path, content).map_err(Error::writing(path))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let permissions = match path.symlink_metadata() {
        Ok(existing) if existing.is_file() => existing.permissions(),
        // A link or a device is written through, not replaced.
        Ok(_) => return fs::write(path, content),
        Err(_) => Permissions::from_mode(0o666),
    };
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
