//! Makes a folder hold exactly the wanted files, and leaves alone those that it has already.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

#[derive(Clone, Debug)]
pub(super) enum MirrorEntry {
    Folder,
    CopyOf(PathBuf),
    LinkTo(PathBuf),
    Text(String),
}

/// By relative path, so each folder comes before what it holds.
pub(super) type Listing = BTreeMap<PathBuf, MirrorEntry>;

/// When a file's content or metadata last changed. Unlike its modification time, no program sets
/// it.
pub(super) type ChangeTime = (i64, i64);

fn change_time(about: &Metadata) -> ChangeTime {
    (about.ctime(), about.ctime_nsec())
}

pub(super) fn listing_of(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::new();
    for entry in WalkDir::new(folder).min_depth(1) {
        let entry = entry?;
        let wanted = match entry.file_type() {
            kind if kind.is_dir() => MirrorEntry::Folder,
            kind if kind.is_symlink() => MirrorEntry::LinkTo(fs::read_link(entry.path())?),
            kind if kind.is_file() => MirrorEntry::CopyOf(entry.path().to_owned()),
            _ => continue,
        };
        listing.extend(entry.path().strip_prefix(folder).map(|path| (path.to_owned(), wanted)));
    }
    Ok(listing)
}

/// Files that have not changed `since` the last mirroring began are not read.
pub(super) fn mirror(listing: &Listing, folder: &Path, since: ChangeTime) -> io::Result<()> {
    if !fs::symlink_metadata(folder).is_ok_and(|about| about.is_dir()) {
        remove(folder)?;
        fs::create_dir_all(folder)?;
    }
    remove_unwanted(listing, folder, Path::new(""), since)?;
    for (path, wanted) in listing {
        let path = folder.join(path);
        if fs::symlink_metadata(&path).is_err() {
            create(wanted, &path).map_err(|cause| {
                io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
            })?;
        }
    }
    Ok(())
}

fn remove_unwanted(
    listing: &Listing,
    top: &Path,
    below: &Path,
    since: ChangeTime,
) -> io::Result<()> {
    for entry in open_folder(&top.join(below))? {
        let entry = entry?;
        let (path, about, below) = (entry.path(), entry.metadata()?, below.join(entry.file_name()));
        let is_right = match listing.get(&below) {
            None => false,
            Some(MirrorEntry::Folder) => about.is_dir(),
            Some(MirrorEntry::LinkTo(target)) => fs::read_link(&path).is_ok_and(|is| is == *target),
            Some(MirrorEntry::Text(text)) => {
                about.is_file() && fs::read(&path).is_ok_and(|is| is == text.as_bytes())
            }
            Some(MirrorEntry::CopyOf(source)) => {
                is_copy(&path, &about, source, since).unwrap_or(false)
            }
        };
        if !is_right {
            remove(&path)?;
        } else if about.is_dir() {
            remove_unwanted(listing, top, &below, since)?;
        }
    }
    Ok(())
}

fn is_copy(path: &Path, about: &Metadata, source: &Path, since: ChangeTime) -> io::Result<bool> {
    let original = fs::metadata(source)?;
    if (about.mode(), about.len()) != (original.mode(), original.len()) {
        return Ok(false);
    }
    let is_untouched = change_time(about).max(change_time(&original)) < since
        && about.modified()? == original.modified()?;
    Ok(is_untouched || have_same_content(path, source)?)
}

pub(super) fn have_same_content(one: &Path, other: &Path) -> io::Result<bool> {
    let (mut one, mut other) =
        (BufReader::new(File::open(one)?), BufReader::new(File::open(other)?));
    loop {
        let (left, right) = (one.fill_buf()?, other.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}

fn create(wanted: &MirrorEntry, path: &Path) -> io::Result<()> {
    match wanted {
        MirrorEntry::Folder => fs::create_dir(path),
        MirrorEntry::LinkTo(target) => symlink(target, path),
        MirrorEntry::Text(text) => fs::write(path, text),
        // A program in the working tree may have removed its temporary file.
        MirrorEntry::CopyOf(source) if !source.exists() => Ok(()),
        MirrorEntry::CopyOf(source) => {
            fs::copy(source, path)?;
            // Build tools go by it.
            File::open(path)?.set_modified(fs::metadata(source)?.modified()?)
        }
    }
}

/// Follows no link, and is not stopped by a read-only folder.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(_) => Ok(()),
        Ok(about) if about.is_dir() => {
            open_folder(path)?.try_for_each(|entry| remove(&entry?.path()))?;
            fs::remove_dir(path)
        }
        Ok(_) => fs::remove_file(path),
    }
}

fn open_folder(folder: &Path) -> io::Result<fs::ReadDir> {
    let mode = fs::metadata(folder)?.mode();
    if mode & 0o700 != 0o700 {
        fs::set_permissions(folder, Permissions::from_mode(mode | 0o700))?;
    }
    fs::read_dir(folder)
}
