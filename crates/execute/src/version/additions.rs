//! The working tree's files that a checkout gets, although its revision does not have them.
//!
//! They are copies, so the base cannot write to the working tree through them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use runsayer_job::Error;
use runsayer_record::{has_extension, is_module};
use runsayer_store::Store;
use walkdir::WalkDir;

use super::checkout::Checkout;
use super::file_kinds::{is_build_folder, is_compiled, is_library_jar};
use super::git::{self, git};
use super::mirror::{Listing, MirrorEntry};

/// A larger file or folder is not copied.
const MOST_BYTES: u64 = 512 << 20;
const MOST_FILES: usize = 100_000;

/// Every path is relative to the top of the working tree.
#[derive(Default)]
pub(super) struct Additions {
    pub listing: Listing,
    /// The copies of files that git ignores.
    pub generated: BTreeSet<PathBuf>,
    /// What git ignores and the base does not get: compiled code, and what is too large.
    pub withheld: BTreeSet<PathBuf>,
    /// What the base writes itself, so a copy would hold the new program's results.
    outputs: BTreeSet<PathBuf>,
}

impl Additions {
    /// What git ignores, and what installing the project left in the working tree.
    pub fn of_ignored_files(checkout: &Checkout, inputs: Option<&Path>) -> Result<Self, Error> {
        let mut additions = Self::default();
        for path in untracked(checkout, &["--ignored"])? {
            let is_input = inputs.is_some_and(|inputs| path.starts_with(inputs));
            // Git lists a folder of ignored files, and then the files.
            let is_settled =
                |folder| additions.withheld.contains(folder) || is_cache(checkout, folder);
            let is_settled = path.ancestors().skip(1).any(is_settled);
            let has_parent = path.parent().is_some_and(|parent| checkout.has(parent));
            if !is_input && !is_settled && has_parent {
                additions.add_ignored(checkout, &path);
            }
        }
        let outputs = checkout.outputs_among(additions.generated.iter())?;
        additions.listing.retain(|path, _| !outputs.contains(path));
        additions.generated.retain(|path| !outputs.contains(path));
        additions.outputs = outputs;
        for path in untracked(checkout, &[])? {
            if has_extension(&path, &["egg-info"]) {
                additions.add_all(checkout, &path);
            } else if checkout.root.join(&path).join("pyvenv.cfg").exists() {
                additions.add_virtual_environment(checkout, &path);
            }
        }
        Ok(additions)
    }

    fn add_ignored(&mut self, checkout: &Checkout, path: &Path) {
        let ours = checkout.root.join(path);
        if ours.join("pyvenv.cfg").exists() {
            self.add_virtual_environment(checkout, path);
        } else if ours.is_dir() && is_build_folder(path) || ours.join("conda-meta").exists() {
            self.withheld.insert(path.to_owned());
        } else {
            let files = self.add_all(checkout, path).unwrap_or_default();
            // A package's files are not made from the project's, and its metadata only lists them.
            let may_be_made = |file: &PathBuf| !is_package_file(file) && !is_package_metadata(file);
            self.generated.extend(files.into_iter().filter(may_be_made));
        }
    }

    /// Adds a file or a folder, less compiled code and caches. None if it is too large.
    pub fn add_all(&mut self, checkout: &Checkout, path: &Path) -> Option<Vec<PathBuf>> {
        let (mut found, mut bytes) = (Vec::new(), 0);
        let mut entries =
            WalkDir::new(checkout.root.join(path)).follow_root_links(false).into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let Ok(below) = entry.path().strip_prefix(&checkout.root) else { continue };
            let is_environment = entry.path().join("pyvenv.cfg").exists();
            if is_environment || is_cache(checkout, below) {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            } else if !is_package_file(below)
                && !entry.path_is_symlink()
                && is_compiled(entry.path())
                && !is_library_jar(entry.path(), &checkout.revision.files)
            {
                self.withheld.insert(below.to_owned());
            } else {
                bytes += entry.metadata().map_or(0, |about| about.len());
                found.push(below.to_owned());
            }
            if bytes > MOST_BYTES || found.len() > MOST_FILES {
                self.withheld.insert(path.to_owned());
                return None;
            }
        }
        found.retain(|path| self.add(checkout, path) && checkout.root.join(path).is_file());
        Some(found)
    }

    /// Adds one file, link or empty folder, and says whether it could.
    pub fn add(&mut self, checkout: &Checkout, path: &Path) -> bool {
        let ours = checkout.root.join(path);
        let wanted = match fs::read_link(&ours) {
            Ok(target) => MirrorEntry::LinkTo(checkout.link_target(path, &target)),
            Err(_) if ours.is_dir() => MirrorEntry::Folder,
            Err(_) if ours.is_file() && File::open(&ours).is_ok() => MirrorEntry::CopyOf(ours),
            Err(_) => return false,
        };
        self.insert(checkout, path, wanted)
    }

    /// Nothing takes the place of the base's own files, and nothing is written through a link.
    pub fn insert(&mut self, checkout: &Checkout, path: &Path, wanted: MirrorEntry) -> bool {
        let folders = || path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        let is_no_folder = |folder: &Path| match self.listing.get(folder) {
            Some(added) => !matches!(added, MirrorEntry::Folder),
            None => {
                fs::symlink_metadata(checkout.pristine.join(folder)).is_ok_and(|is| !is.is_dir())
            }
        };
        if checkout.has(path)
            || self.outputs.contains(path)
            || checkout.revision.files.contains(path)
            || folders().any(is_no_folder)
        {
            return false;
        }
        self.listing.extend(folders().map(|folder| (folder.to_owned(), MirrorEntry::Folder)));
        self.listing.insert(path.to_owned(), wanted);
        true
    }

    /// An empty environment that imports from the real one, for scripts that name
    /// `.venv/bin/python`. Through a link, a tool such as `uv run` would install the base into the
    /// real one.
    fn add_virtual_environment(&mut self, checkout: &Checkout, path: &Path) {
        if checkout.has(path) {
            return;
        }
        let entries = |folder: &str| {
            let entries = fs::read_dir(checkout.root.join(path).join(folder)).into_iter().flatten();
            Vec::from_iter(entries.flatten().map(|entry| path.join(folder).join(entry.file_name())))
        };
        let own_files = ["pyvenv.cfg", "lib64"].map(|name| path.join(name));
        for file in entries("bin").into_iter().chain(own_files) {
            self.add(checkout, &file);
        }
        for packages in entries("lib").into_iter().map(|version| version.join("site-packages")) {
            let real = serde_json::Value::from(checkout.root.join(&packages).to_string_lossy());
            let line = format!("import site; site.addsitedir({real})\n");
            self.insert(checkout, &packages.join("working_tree.pth"), MirrorEntry::Text(line));
        }
    }
}

/// What git does not track, with each folder of such files as one path.
fn untracked(checkout: &Checkout, options: &[&str]) -> Result<BTreeSet<PathBuf>, Error> {
    let mut paths = BTreeSet::new();
    for folder in checkout.revision.working_folders() {
        let listing = ["ls-files", "-z", "--others", "--exclude-standard", "--directory"];
        let listed = git::output(git(folder).args(listing).args(options)).map_err(|cause| {
            let folder = folder.display();
            Error::CannotCompare(format!("git cannot list the files of {folder}: {cause}"))
        })?;
        let below = folder.strip_prefix(&checkout.root).unwrap_or(folder);
        paths.extend(git::records(&listed).map(|path| below.join(git::path_of(path))));
    }
    Ok(paths)
}

fn is_package_file(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

fn is_package_metadata(path: &Path) -> bool {
    path.ancestors().any(|folder| has_extension(folder, &["egg-info", "dist-info"]))
}

/// What a cache holds was computed by the working tree's code.
fn is_cache(checkout: &Checkout, path: &Path) -> bool {
    let (ours, name) = (checkout.root.join(path), path.file_name().unwrap_or_default());
    let is_named_so = name.to_string_lossy().to_lowercase().contains("cache")
        && !checkout.has(path)
        && !is_module(path)
        && (!is_package_file(path) || name == ".cache");
    is_named_so
        || name == ".git"
        || ours == checkout.cache
        || ours.is_dir() && (ours.join("CACHEDIR.TAG").exists() || Store::bytes(&ours) > 0)
}
