//! The programs in `testdata`, and scratch copies of them.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// The workspace's root folder.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Copies what is in `testdata/FIXTURE` into a folder.
pub fn copy_fixture(fixture: &str, into: &Path) {
    let fixture = repository().join("testdata").join(fixture);
    for file in files_below(&fixture) {
        write_file(&into.join(file.strip_prefix(&fixture).unwrap()), fs::read(&file).unwrap());
    }
}

/// Also makes the folders above the file.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// The plain files at any depth, without links.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}
