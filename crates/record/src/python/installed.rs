//! Knows a file in `site-packages` for a copy of one of the sources, as after `pip install .`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::{DirEntry, WalkDir};

use super::packages::site_folder;
use crate::catalogue::Catalogue;
use crate::recorded::Warning;
use crate::sources::{Place, Sources, is_installed};

/// How far below a source a package may lie, as in `packages/shop/src/shop`.
const DEEPEST_PACKAGE: usize = 4;

#[derive(Default)]
pub struct InstalledCopies {
    /// By the name of a top-level module or package: the folders that have one, the nearest first.
    folders: Option<FxHashMap<OsString, Vec<PathBuf>>>,
    outdated: FxHashSet<PathBuf>,
}

/// The installed file differs from this source.
pub struct Outdated(PathBuf);

impl InstalledCopies {
    /// The source that a loaded file is a copy of, or else the file itself.
    pub fn original(&mut self, file: &Path, catalogue: &Catalogue) -> PathBuf {
        let source = self.source_of(file, &catalogue.sources).unwrap_or_else(|Outdated(source)| {
            if self.outdated.insert(source.clone()) {
                let cause =
                    format!("it differs from {}; install the project again", source.display());
                catalogue.warn(Warning::FileNotTraced { path: file.into(), cause });
            }
            None
        });
        source.unwrap_or_else(|| file.into())
    }

    pub fn source_of(
        &mut self,
        file: &Path,
        sources: &Sources,
    ) -> Result<Option<PathBuf>, Outdated> {
        let Some(below) = site_folder(file).and_then(|site| file.strip_prefix(site).ok()) else {
            return Ok(None);
        };
        let known = self.folders.get_or_insert_with(|| import_folders(sources));
        let Some(folders) = below.iter().next().and_then(|top| known.get(top)) else {
            return Ok(None);
        };
        let is_traced = |file: &Path| matches!(sources.locate(file), Place::Traced { .. });
        let Some(content) = fs::read(file).ok().filter(|_| !is_traced(file)) else {
            return Ok(None);
        };
        let mut outdated = None;
        for folder in folders {
            let source = folder.join(below);
            match fs::read(&source).ok().filter(|_| is_traced(&source)) {
                Some(own) if own == content => return Ok(Some(source)),
                // A build may write constants into a file, and an example may have a library's name.
                Some(own) if has_functions(&own) && is_main_folder(folder, sources) => {
                    outdated = outdated.or(Some(Outdated(source)));
                }
                _ => {}
            }
        }
        outdated.map_or(Ok(None), Err)
    }
}

fn has_functions(source: &[u8]) -> bool {
    source.windows(4).any(|word| word == b"def ")
}

fn is_main_folder(folder: &Path, sources: &Sources) -> bool {
    let is_a_root = |root: &PathBuf| root == folder && !root.join("__init__.py").exists();
    let is_above_a_package =
        |root: &PathBuf| root.parent() == Some(folder) && root.join("__init__.py").exists();
    folder.ends_with("src")
        || sources.roots().iter().any(|root| is_a_root(root) || is_above_a_package(root))
}

fn import_folders(sources: &Sources) -> FxHashMap<OsString, Vec<PathBuf>> {
    let is_package = |folder: &Path| folder.join("__init__.py").exists();
    let mut tops = Vec::new();
    for root in sources.roots() {
        let first = tops.len();
        // A source may be a package, or a part of one.
        let packages = root.ancestors().skip(1).take_while(|folder| is_package(folder));
        tops.push(packages.last().unwrap_or(root).to_owned());
        let may_hold_packages = |entry: &DirEntry| {
            let folder = entry.path();
            let is_generated = entry.file_name().as_encoded_bytes().starts_with(b".")
                || entry.file_name() == "build"
                || is_installed(folder, root)
                || folder.join("CACHEDIR.TAG").exists();
            entry.depth() == 0 || !is_generated && !is_package(folder)
        };
        let mut entries = WalkDir::new(root).max_depth(DEEPEST_PACKAGE).into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let is_folder = entry.file_type().is_dir();
            if is_folder && !may_hold_packages(&entry) {
                entries.skip_current_dir();
            }
            if is_folder || entry.path().extension().is_some_and(|ending| ending == "py") {
                tops.push(entry.into_path());
            }
        }
        // The sources keep their order, since a diff's checkout must come before the working tree.
        tops[first..].sort_by_cached_key(|top| (top.iter().count(), top.clone()));
    }
    tops.dedup();
    let mut folders = FxHashMap::<_, Vec<_>>::default();
    for (name, folder) in tops.iter().filter_map(|top| top.file_name().zip(top.parent())) {
        folders.entry(name.to_owned()).or_default().push(folder.to_owned());
    }
    folders
}
