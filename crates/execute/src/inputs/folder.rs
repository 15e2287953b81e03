//! One case for each file below a folder.

use std::fmt::Write;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use runsayer_job::Error;
use runsayer_record::Case;
use walkdir::{DirEntry, WalkDir};

use super::too_large;

#[derive(Debug)]
pub(super) struct InputFolder {
    root: PathBuf,
    /// Each name with its path below the root, in the order of the names.
    files: Vec<(String, PathBuf)>,
}

impl InputFolder {
    /// `root` may be the only file. None may have more than `limit` bytes.
    pub fn open(root: &Path, store: &Path, limit: usize) -> Result<Self, Error> {
        let store = store.canonicalize().ok();
        let is_wanted = |entry: &DirEntry| {
            let is_store = || entry.file_type().is_dir() && is_same(entry.path(), store.as_deref());
            entry.depth() == 0
                || !is_hidden(entry.path()) && !is_store() && !is_a_fuzzers_own(entry.path())
        };
        let mut files = Vec::new();
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted) {
            let entry = match entry {
                Ok(entry) if entry.file_type().is_file() => entry,
                Ok(_) => continue,
                // Editors leave hidden links that lead nowhere.
                Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => continue,
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    let a_loop = || io::Error::other("it links to a folder that holds it");
                    let cause = error.into_io_error().unwrap_or_else(a_loop);
                    return Err(Error::CannotRead { path, cause });
                }
            };
            let path = entry.path();
            let metadata = File::open(path).and_then(|file| file.metadata());
            if metadata.map_err(Error::reading(path))?.len() > limit as u64 {
                return Err(Error::in_file(path, too_large(limit)));
            }
            let below = path.strip_prefix(root).unwrap_or(path);
            let name = if entry.depth() == 0 { entry.file_name().as_ref() } else { below };
            files.push((name_of(name), below.to_owned()));
        }
        files.sort_unstable();
        if let Some(pair) = files.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let problem = format!("two files would be named {:?}; rename one", pair[0].0);
            return Err(Error::in_file(root, problem));
        }
        Ok(Self { root: root.to_owned(), files })
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// The program finds the files below `seen_as`.
    pub fn cases<'f>(
        &'f self,
        seen_as: &'f Path,
        wanted: &'f (dyn Fn(&str) -> bool + Sync),
    ) -> impl Iterator<Item = Result<Case, Error>> + Send {
        self.files.iter().filter(|(name, _)| wanted(name)).map(|(name, below)| {
            // Joining an empty path would add a slash.
            let is_root = below.as_os_str().is_empty();
            let within = |root: &Path| if is_root { root.to_owned() } else { root.join(below) };
            let path = within(&self.root);
            let input = fs::read(&path).map_err(Error::reading(&path))?;
            let file = Some(within(seen_as));
            Ok(Case { name: name.clone(), input, file, ..Case::default() })
        })
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// AFL++ keeps its statistics beside the folders of inputs, and a note among the crashes.
fn is_a_fuzzers_own(path: &Path) -> bool {
    let is_state =
        || path.with_file_name("fuzzer_stats").is_file() && path.with_file_name("queue").is_dir();
    let is_of_inputs =
        |folder: &Path| ["queue", "crashes", "hangs"].iter().any(|name| folder.ends_with(name));
    let parent = || path.parent()?.canonicalize().ok();
    let is_note = path.ends_with("README.txt") && parent().is_some_and(|up| is_of_inputs(&up));
    is_note || !is_of_inputs(path) && is_state()
}

fn is_same(path: &Path, canonical: Option<&Path>) -> bool {
    canonical.is_some_and(|canonical| path.canonicalize().is_ok_and(|path| path == canonical))
}

/// A byte that is not UTF-8 is spelled `\xNN`, so that such names stay apart and can be typed.
fn name_of(path: &Path) -> String {
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name.push_str(chunk.valid());
        let _ = write!(name, "{}", chunk.invalid().escape_ascii());
    }
    name
}
