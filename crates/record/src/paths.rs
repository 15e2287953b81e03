//! Small questions about files and their names.

use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use runsayer_trace::Digest;
use walkdir::DirEntry;

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found == *known))
}

/// Whether the path ends with one of these.
pub fn is_named(path: impl AsRef<Path>, names: &[&str]) -> bool {
    names.iter().any(|name| path.as_ref().ends_with(name))
}

/// `list` has a space between its words.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Empty if it cannot be read.
pub fn read_text(file: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

pub fn path_digest(path: &Path) -> Digest {
    Digest::of(path.as_os_str().as_encoded_bytes())
}

pub fn is_executable(about: &Metadata) -> bool {
    about.is_file() && about.mode() & 0o111 != 0
}

pub fn is_newer(source: &Path, built: &Path) -> bool {
    let time = |path: &Path| fs::metadata(path).and_then(|about| about.modified()).ok();
    time(source).zip(time(built)).is_some_and(|(source, built)| source > built)
}

/// The paths that a walk could read.
pub fn paths_of(
    walk: impl IntoIterator<Item = walkdir::Result<DirEntry>>,
) -> impl Iterator<Item = PathBuf> {
    walk.into_iter().flatten().map(DirEntry::into_path)
}

/// The repository that holds the folder, or else the folder.
pub fn project_of(folder: &Path) -> PathBuf {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&folder).to_owned()
}

/// Whether a script that starts so is for a shell.
pub fn is_for_a_shell(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("sh"))
}
