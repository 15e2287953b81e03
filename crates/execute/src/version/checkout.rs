//! A revision's files in the user's cache folder. Nothing is written to the repository.
//!
//! The base runs in `tree`. An untouched copy, made after the build, restores it for each diff.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

use runsayer_job::{Error, Observer};
use runsayer_record::{CHECKOUTS, CheckoutRedirect, cache_folder};
use runsayer_trace::{Digest, Output};

use super::git::{self, git, without_git_variables};
use super::mirror::{self, Listing};
use super::revision::{Revision, commit_of};
use crate::secrets;

/// How many revisions of one repository stay checked out.
const KEPT: usize = 3;
/// Written once a checkout is whole. Its time is when the tree was last restored.
const READY: &str = "ready";
/// Lists what the last whole restoring added to the tree.
const ADDED: &str = "added";

/// No other command uses or removes it while this lives.
pub(super) struct Checkout {
    /// The top of the working tree.
    pub root: PathBuf,
    /// Its counterpart.
    pub tree: PathBuf,
    /// The counterpart as it was checked out and built.
    pub pristine: PathBuf,
    pub commit: String,
    pub revision: Revision,
    pub is_built: bool,
    /// runsayer's cache folder, which may lie in the working tree.
    pub cache: PathBuf,
    /// Holds both copies, and the notes about them.
    directory: PathBuf,
    _lock: File,
}

impl Checkout {
    /// `build` runs once for each commit, in the counterpart of `folder`.
    pub fn of(
        name: &str,
        build: Option<&str>,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let root =
            git::line(git(folder).args(["rev-parse", "--show-toplevel"])).map_err(|cause| {
                Error::usage(format!(
                    "--base needs a git repository: {cause}; or name the old program with \
                     --base-command"
                ))
            })?;
        let failed = |cause| Error::CannotCompare(format!("cannot check out {name}: {cause}"));
        let commit = commit_of(name, &root)?;
        let revision = Revision::find(&root, &commit).map_err(failed)?;
        let files = revision.digest().map_err(failed)?.to_bytes();
        let built_in = build.map(|build| [build.as_bytes(), folder.as_os_str().as_bytes()]);
        let identity = [&files[..]].into_iter().chain(built_in.into_iter().flatten());

        let cache = cache_folder()?;
        let all = cache.join(CHECKOUTS).join(Digest::of(root.as_os_str().as_bytes()).to_string());
        // Files that git ignores are copied here, and may hold secrets.
        DirBuilder::new().recursive(true).mode(0o700).create(&all).map_err(Error::writing(&all))?;
        let directory = all.join(Digest::of_parts(identity).to_string());
        let checkout = Self {
            _lock: wait_for_lock(&directory, observer)?,
            // A build may go by the name of its folder.
            tree: directory.join("tree").join(root.file_name().unwrap_or(OsStr::new("root"))),
            pristine: directory.join("pristine"),
            is_built: build.is_some(),
            root,
            commit,
            revision,
            cache,
            directory,
        };
        let ready = checkout.directory.join(READY);
        if !ready.exists() || !checkout.pristine.exists() {
            remove_oldest(&all, &checkout.directory);
            observer.start("checking out the base", None);
            checkout.write_files().map_err(failed)?;
            if let Some(build) = build {
                checkout.build(build, folder, observer)?;
            }
            let listing = mirror::listing_of(&checkout.tree).map_err(failed)?;
            mirror::mirror(&listing, &checkout.pristine, (0, 0)).map_err(failed)?;
            fs::write(&ready, "").map_err(Error::writing(&ready))?;
        }
        Ok(checkout)
    }

    fn write_files(&self) -> io::Result<()> {
        remove_checkout(&self.directory)?;
        self.revision.check_out(&self.tree)?;
        for file in &self.revision.files {
            let link = self.tree.join(file);
            if let Ok(target) = fs::read_link(&link)
                && let moved = self.link_target(file, &target)
                && moved != target
            {
                fs::remove_file(&link)?;
                symlink(moved, link)?;
            }
        }
        Ok(())
    }

    /// What a link must hold in the checkout, to mean what `target` means in the working tree.
    pub fn link_target(&self, link: &Path, target: &Path) -> PathBuf {
        let folder = link.parent().unwrap_or(link);
        if normalised(&folder.join(target)).is_some_and(|path| path.is_relative()) {
            return target.to_owned();
        }
        let ours = self.root.join(folder).join(target);
        match normalised(&ours).and_then(|path| self.below_root(&path)) {
            Some(below) => {
                let up: PathBuf = folder.iter().map(|_| "..").collect();
                Path::new(".").join(up).join(below)
            }
            None => ours,
        }
    }

    /// Undoes what earlier diffs did to the tree, and adds files that the revision does not have.
    pub fn restore(&self, additions: &Listing) -> Result<(), Error> {
        let (ready, next) = (self.directory.join(READY), self.directory.join("restoring"));
        let restore = || {
            let since = fs::metadata(&ready).map(|about| (about.mtime(), about.mtime_nsec()))?;
            fs::write(&next, &self.commit)?;
            let mut listing = additions.clone();
            listing.extend(mirror::listing_of(&self.pristine)?);
            mirror::remove(&self.directory.join(ADDED))?;
            mirror::mirror(&listing, &self.tree, since)?;
            write_paths(&self.directory.join(ADDED), additions.keys())?;
            mirror::remove(&self.load_log())?;
            fs::rename(&next, &ready)
        };
        restore().map_err(Error::writing(&self.tree))
    }

    /// The files that the base's program has made for itself, looking for new ones among
    /// `candidates`.
    pub fn outputs_among<'c>(
        &self,
        candidates: impl Iterator<Item = &'c PathBuf>,
    ) -> Result<BTreeSet<PathBuf>, Error> {
        let (list, added) = (self.directory.join("outputs"), self.directory.join(ADDED));
        let mut outputs = read_paths(&list);
        if !added.exists() {
            return Ok(outputs);
        }
        let added = read_paths(&added);
        let is_made = |path: &&PathBuf| !added.contains(*path) && self.tree.join(path).is_file();
        outputs.extend(candidates.filter(is_made).cloned());
        write_paths(&list, outputs.iter()).map_err(Error::writing(&list))?;
        Ok(outputs)
    }

    /// Where the interpreters of a black box list the files that they run.
    pub fn load_log(&self) -> PathBuf {
        self.directory.join("loaded")
    }

    /// Makes an untraced command use this checkout.
    pub fn redirect(&self) -> CheckoutRedirect<'_> {
        CheckoutRedirect {
            working_tree: &self.root,
            checkout: &self.tree,
            is_traced: false,
            load_log: None,
        }
    }

    /// None for a path outside the working tree.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        Some(self.tree.join(self.below_root(path)?).components().collect())
    }

    /// The root has no links in it, and the path may.
    pub fn below_root(&self, path: &Path) -> Option<PathBuf> {
        if path.starts_with(&self.cache) {
            return None;
        }
        let is_root = |folder: &&Path| folder.canonicalize().is_ok_and(|real| real == self.root);
        normalised(path.strip_prefix(path.ancestors().find(is_root)?).ok()?)
    }

    /// Whether the revision or its build has this path.
    pub fn has(&self, path: &Path) -> bool {
        fs::symlink_metadata(self.pristine.join(path)).is_ok()
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        // Git will not look behind a link, so the folders above are asked about too.
        let mut paths = path.ancestors().filter(|path| !path.as_os_str().is_empty());
        paths
            .any(|path| git::output(git(&self.root).args(["check-ignore", "--"]).arg(path)).is_ok())
    }

    fn build(&self, build: &str, folder: &Path, observer: &dyn Observer) -> Result<(), Error> {
        observer.start("building the base", None);
        let redaction =
            secrets::of_command(&shell_words::split(build).unwrap_or_default(), folder, [])?;
        let folder = self.counterpart(folder).unwrap_or(self.tree.clone());
        let log = self.directory.join("build.log");
        let mut shell = without_git_variables("sh");
        shell.envs(self.redirect().environment(Vec::new())?);
        let mut run = || {
            let output = File::create(&log)?;
            fs::create_dir_all(&folder)?;
            shell.args(["-c", build]).current_dir(&folder).stdin(Stdio::null());
            shell.stdout(output.try_clone()?).stderr(output).status()
        };
        let status = run().map_err(Error::writing(&log))?;
        if observer.is_stopped() {
            return Err(Error::Interrupted { kept: "the base will be built again".into() });
        }
        if status.success() {
            return Ok(());
        }
        let said = fs::read(&log).map_err(Error::reading(&log))?;
        let said =
            redaction.quotable(&Output::of(&said[said.len().saturating_sub(Output::LIMIT)..]), b"");
        let said = said.text();
        let last: Vec<_> = said.lines().rev().take(10).collect();
        Err(Error::CannotCompare(format!(
            "the build of the base ended with {status}; all that it said is in {}\n{}",
            log.display(),
            last.into_iter().rev().collect::<Vec<_>>().join("\n"),
        )))
    }
}

/// Without `.` and `..`. None if it leads above its start.
pub(super) fn normalised(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => plain.pop().then_some(())?,
            other => plain.push(other),
        }
    }
    Some(plain)
}

fn read_paths(list: &Path) -> BTreeSet<PathBuf> {
    git::records(&fs::read(list).unwrap_or_default()).map(git::path_of).collect()
}

fn write_paths<'p>(list: &Path, paths: impl Iterator<Item = &'p PathBuf>) -> io::Result<()> {
    let paths: Vec<_> = paths.map(|path| path.as_os_str().as_bytes()).collect();
    fs::write(list, paths.join(&0))
}

/// It lies beside the checkout and is never removed, so all who wait for it wait for the same file.
fn lock_file(directory: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(directory.with_extension("lock"))
}

fn wait_for_lock(directory: &Path, observer: &dyn Observer) -> Result<File, Error> {
    let file = lock_file(directory).map_err(Error::writing(directory))?;
    let announce = || observer.start("waiting for another diff with the same base", None);
    let is_locked = runsayer_job::wait_for_lock(&file, observer.stop(), announce);
    match is_locked.map_err(Error::writing(directory))? {
        true => Ok(file),
        false => Err(Error::Interrupted { kept: "nothing was run".into() }),
    }
}

/// Makes room for `newest`. A checkout that is in use stays, and costs only space.
fn remove_oldest(checkouts: &Path, newest: &Path) {
    let used = |directory: &PathBuf| {
        let about = fs::metadata(directory.join(READY));
        about.and_then(|about| about.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
    };
    let entries = fs::read_dir(checkouts).into_iter().flatten().flatten();
    let mut directories: Vec<_> = entries.map(|entry| entry.path()).collect();
    directories.retain(|directory| directory.is_dir() && directory != newest);
    directories.sort_by_cached_key(used);
    for directory in directories.iter().rev().skip(KEPT - 1) {
        if let Ok(lock) = lock_file(directory)
            && lock.try_lock().is_ok()
        {
            let _ = remove_checkout(directory);
        }
    }
}

/// One that is removed only in part must not pass for ready.
fn remove_checkout(directory: &Path) -> io::Result<()> {
    mirror::remove(&directory.join(READY))?;
    mirror::remove(directory)
}
