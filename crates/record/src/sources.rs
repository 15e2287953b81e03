//! Which files are traced, and what they are called.

use std::fmt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::cache::{self, CHECKOUTS};
use crate::error::{Error, Result};
use crate::paths::{file_name, is_named};

/// How one language's files and folders are known.
pub struct FileConventions {
    /// Of its sources, and of what is compiled from them.
    pub extensions: &'static [&'static str],
    /// Of the files in which its frameworks look for tests.
    pub test_extensions: &'static [&'static str],
    /// Of the files that an import can find.
    pub module_extensions: &'static [&'static str],
    /// Whether a file or folder is one of tests. None if this language cannot tell.
    pub is_test: fn(&Path) -> Option<bool>,
    /// Whether a folder is one of installed packages, or an interpreter's own.
    pub holds_packages: fn(&Path) -> bool,
    /// Whether a file is not the project's own, since it lies below this folder.
    pub is_bundled: fn(file: &Path, folder: &Path) -> bool,
    /// Whether its tools keep something under this name only for their own speed.
    pub is_cache: fn(&[u8]) -> bool,
}

impl FileConventions {
    pub const NONE: Self = Self {
        extensions: &[],
        test_extensions: &[],
        module_extensions: &[],
        is_test: |_| None,
        holds_packages: |_| false,
        is_bundled: |_, _| false,
        is_cache: |_| false,
    };
}

/// Those of every language.
pub type AllConventions = &'static [&'static FileConventions];

/// Whether a file below `root` lies among installed packages, or in an interpreter's own folder.
pub fn is_installed(file: &Path, root: &Path, conventions: AllConventions) -> bool {
    let mut folders = file.ancestors().take_while(|folder| *folder != root);
    folders.any(|folder| holds_packages(folder, conventions))
}

fn holds_packages(folder: &Path, conventions: AllConventions) -> bool {
    folder.ends_with("node_modules") || conventions.iter().any(|own| (own.holds_packages)(folder))
}

/// What `--source` names: files and folders, and dependencies.
pub struct SourceRoots {
    pub conventions: AllConventions,
    roots: Vec<PathBuf>,
    packages: Vec<String>,
    checkouts: PathBuf,
}

/// Where a file lies among the sources.
#[derive(Clone)]
pub enum SourcePlace {
    /// `name` is the path that the user sees; `folder` is what it is relative to.
    Traced {
        name: String,
        folder: PathBuf,
    },
    /// Below a root, but a test or a dependency.
    LeftOut,
    Outside,
}

impl SourcePlace {
    pub fn is_traced(&self) -> bool {
        matches!(self, Self::Traced { .. })
    }
}

impl SourceRoots {
    pub fn new(paths: &[PathBuf], conventions: AllConventions) -> Result<Self> {
        let resolve = |path: &PathBuf| {
            path.canonicalize().map_err(|cause| Error::BadSource { path: path.clone(), cause })
        };
        let (roots, packages): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_absolute());
        let roots = roots.into_iter().map(resolve).collect::<Result<_>>()?;
        let packages = packages.into_iter().map(|name| name.display().to_string()).collect();
        Ok(Self { conventions, roots, packages, checkouts: cache::path().join(CHECKOUTS) })
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// The dependencies to trace, as the user named them.
    pub fn packages(&self) -> &[String] {
        &self.packages
    }

    /// As if `root` were the only source.
    pub fn locate_below(&self, root: PathBuf, file: &Path) -> SourcePlace {
        Self::new(&[root], self.conventions)
            .map_or(SourcePlace::Outside, |sources| sources.locate(file))
    }

    pub fn locate(&self, file: &Path) -> SourcePlace {
        // A link counts where its target is, or else where it lies itself.
        let lies_at = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
        let inside = |file: Option<PathBuf>| {
            let file = file?;
            let roots = self.roots.iter().filter(|root| file.starts_with(root));
            Some((roots.max_by_key(|root| root.as_os_str().len())?, file))
        };
        let Some((root, file)) = inside(file.canonicalize().ok()).or_else(|| inside(lies_at()))
        else {
            return SourcePlace::Outside;
        };
        let is_left_out = |path: &Path| {
            self.is_left_out(path)
                || self.conventions.iter().any(|own| (own.is_bundled)(&file, path))
        };
        if file.ancestors().take_while(|path| path != root).any(is_left_out) {
            return SourcePlace::LeftOut;
        }
        let mut folders =
            file.ancestors().skip(1).skip_while(|above| *root != file && above != root);
        let below = |folder: &Path| file.strip_prefix(folder).unwrap_or(&file).to_owned();
        let is_unique = |folder: &&Path| !self.has_another(root, &below(folder));
        let folder = folders.find(is_unique).unwrap_or(root);
        SourcePlace::Traced { name: below(folder).to_string_lossy().into(), folder: folder.into() }
    }

    /// Whether another root has a file of that name, as two packages both have `__init__.py`.
    fn has_another(&self, root: &Path, name: &Path) -> bool {
        // A checkout's files go by the same names as the working tree's.
        let side = |root: &Path| root.starts_with(&self.checkouts);
        let mut others =
            self.roots.iter().filter(|other| *other != root && side(other) == side(root));
        others.any(|other| other.join(name).is_file() || other.is_file() && other.ends_with(name))
    }

    /// Every file below the roots that is not left out, in a fixed order.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let is_searched = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_type().is_dir() || !self.is_left_out(entry.path())
        };
        let walks =
            self.roots.iter().map(|root| WalkDir::new(root).sort_by_file_name().into_iter());
        let entries = walks.flat_map(move |walk| walk.filter_entry(is_searched)).flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
    }

    /// Test code would leak its verdicts into the facts, and dependencies are not what is judged.
    fn is_left_out(&self, path: &Path) -> bool {
        self.conventions.iter().find_map(|own| (own.is_test)(path)).unwrap_or_else(|| {
            file_name(path).starts_with('.')
                || is_named(path, &["test", "tests"])
                || holds_packages(path, self.conventions)
        })
    }
}

impl fmt::Display for SourceRoots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roots: Vec<_> = self.roots.iter().map(|root| root.display().to_string()).collect();
        f.write_str(&[&roots[..], &self.packages].concat().join(", "))
    }
}
