//! Reading the text files that people save, and writing those that they keep.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use runsayer_trace::Output;

use crate::Error;

pub(crate) const NOT_UTF8: &str =
    "this is not UTF-8 text; save the file as UTF-8, and a workbook as CSV";

/// The file as UTF-8, less its byte order mark. Invalid bytes pass through, for a reader to place.
pub(crate) fn open(path: &Path) -> Result<impl Read + Send + use<>, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
}

/// The whole of a file of at most `megabytes`.
pub(crate) fn read(path: &Path, megabytes: u64) -> Result<String, Error> {
    let (mut bytes, limit) = (Vec::new(), megabytes << 20);
    open(path)?.take(limit + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    if bytes.len() as u64 > limit {
        return Err(Error::in_file(
            path,
            format!("the limit is {megabytes} MB; is it the right file?"),
        ));
    }
    String::from_utf8(bytes).map_err(|error| {
        Error::at_line(path, line_at(error.as_bytes(), error.utf8_error().valid_up_to()), NOT_UTF8)
    })
}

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

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: &[u8], offset: usize) -> u64 {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count() as u64
}

/// The last thing that a program wrote, which is where it says what went wrong. The frames of a
/// stack trace, which may follow that, are indented.
pub(crate) fn complaint(stderr: &Output) -> Option<String> {
    let text = stderr.text();
    let mut lines = text.lines().rev().filter(|line| !line.trim().is_empty());
    let last = lines.clone().find(|line| !line.starts_with('\t')).or_else(|| lines.next())?;
    Some(last.trim().chars().take(200).collect())
}
