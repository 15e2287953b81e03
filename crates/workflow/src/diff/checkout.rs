//! A revision's files in the user's cache folder. Nothing is written to the repository.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use runsayer_record::{CHECKOUTS, cache_folder};
use runsayer_trace::Digest;

use crate::{Error, Observer};

/// How many revisions of one repository stay checked out.
const KEPT: usize = 3;
/// A hook has these set, and they would turn every command on the user's repository.
const GIT_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

pub(super) struct Checkout {
    /// The top of the working tree.
    pub root: PathBuf,
    /// Its counterpart.
    pub tree: PathBuf,
    pub commit: String,
    pub is_built: bool,
}

impl Checkout {
    /// `build` runs once for each commit, in the counterpart of `folder`.
    pub fn of(
        revision: &str,
        build: Option<&str>,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let root = git(folder, ["rev-parse", "--show-toplevel"]).map_err(|cause| {
            Error::usage(format!(
                "--base needs a git repository: {cause}; or name the old program with --base-command"
            ))
        })?;
        let commit = commit_of(revision, &root)?;
        let of_repository = Digest::of(root.as_os_str().as_bytes()).to_string();
        let home = cache_folder()?.join(CHECKOUTS).join(of_repository);
        let built_in = build.map(|build| [build.as_bytes(), folder.as_os_str().as_bytes()]);
        let identity = [commit.as_bytes()].into_iter().chain(built_in.into_iter().flatten());
        let home = home.join(Digest::of_parts(identity).to_string());
        // A build may go by the name of its folder.
        let tree = home.join("tree").join(root.file_name().unwrap_or(OsStr::new("root")));
        let (checkout, ready) =
            (Self { root, tree, commit, is_built: build.is_some() }, home.join("ready"));
        if !ready.exists() {
            observer.start("checking out the base", None);
            let _ = fs::remove_dir_all(&home);
            check_out(&checkout.root, &checkout.commit, &checkout.tree)
                .map_err(|cause| Error::usage(format!("cannot check out {revision}: {cause}")))?;
            if let Some(build) = build {
                checkout.build(build, folder, &home.join("build.log"), observer)?;
            }
        }
        fs::write(&ready, revision).map_err(Error::writing(&ready))?;
        home.parent().inspect(|all| remove_oldest(all));
        Ok(checkout)
    }

    /// None for a path outside the working tree.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        Some(self.tree.join(self.below_root(path)?).components().collect())
    }

    /// The root has no links in it, and the path may.
    fn below_root<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let is_root = |it: &&Path| it.canonicalize().is_ok_and(|it| it == self.root);
        path.strip_prefix(path.ancestors().find(is_root)?).ok()
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        // Git will not look behind a link, so the folders above are asked about too.
        let below = self.below_root(path).into_iter().flat_map(Path::ancestors);
        let mut below = below.filter(|it| !it.as_os_str().is_empty()).map(Path::as_os_str);
        below.any(|it| git(&self.root, [OsStr::new("check-ignore"), OsStr::new("--"), it]).is_ok())
    }

    pub fn has_committed(&self, path: &Path) -> bool {
        let mut object = std::ffi::OsString::from(format!("{}:./", self.commit));
        object.extend(self.below_root(path).map(Path::as_os_str));
        git(&self.root, [OsStr::new("cat-file"), OsStr::new("-e"), &object]).is_ok()
    }

    fn build(
        &self,
        build: &str,
        folder: &Path,
        log: &Path,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        observer.start("building the base", None);
        let (folder, stop) =
            (self.counterpart(folder).unwrap_or(self.tree.clone()), observer.stop());
        let run = || {
            let mut shell = without_git_variables("sh");
            let output = File::create(log)?;
            fs::create_dir_all(&folder)?;
            shell.args(["-c", build]).current_dir(&folder).stdin(Stdio::null());
            shell.stdout(output.try_clone()?).stderr(output).status()
        };
        let status = run().map_err(Error::writing(log))?;
        if stop.load(Ordering::Relaxed) {
            return Err(Error::Interrupted { kept: "the base will be built again".into() });
        }
        if status.success() {
            return Ok(());
        }
        let said = fs::read(log).map_err(Error::reading(log))?;
        let said = String::from_utf8_lossy(&said);
        let last: Vec<_> = said.lines().rev().take(10).collect();
        Err(Error::CannotCompare(format!(
            "the build of the base ended with {status}; all that it said is in {}\n{}",
            log.display(),
            last.into_iter().rev().collect::<Vec<_>>().join("\n"),
        )))
    }
}

/// As for `git diff`, `A...B` is the commit where the two parted, and either may be left to be HEAD.
fn commit_of(revision: &str, root: &Path) -> Result<String, Error> {
    let resolve = |revision: &str| {
        let name = format!("{}^{{commit}}", if revision.is_empty() { "HEAD" } else { revision });
        git(root, ["rev-parse", "--verify", "--end-of-options", &name]).map_err(|_| {
            Error::usage(format!(
                "git knows no commit {revision:?}; check the name, and in a shallow clone fetch it first"
            ))
        })
    };
    let commit = match revision.split_once("...") {
        None if revision.is_empty() => {
            return Err(Error::usage("--base is empty; name a revision"));
        }
        None => resolve(revision)?,
        Some((one, other)) => git(root, ["merge-base".into(), resolve(one)?, resolve(other)?])
            .map_err(|_| {
                Error::usage(format!(
                    "git finds no common ancestor for {revision}; fetch more of a shallow clone"
                ))
            })?,
    };
    Ok(commit.to_string_lossy().into_owned())
}

/// A repository of its own that borrows the objects, since a build may ask git for its version.
fn check_out(repository: &Path, commit: &str, tree: &Path) -> io::Result<()> {
    let inside =
        |name| git(repository, ["rev-parse", "--git-path", name]).map(|it| repository.join(it));
    let format = git(repository, ["rev-parse", "--show-object-format"])?;
    fs::create_dir_all(tree)?;
    git(tree, ["init", "--quiet", &format!("--object-format={}", format.display())])?;
    fs::write(
        tree.join(".git/objects/info/alternates"),
        inside("objects")?.as_os_str().as_bytes(),
    )?;
    if let shallow = inside("shallow")?
        && shallow.exists()
    {
        fs::copy(shallow, tree.join(".git/shallow"))?;
    }
    git(tree, ["-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--detach", commit])?;
    let listing = git(tree, ["ls-files", "--stage", "-z"])?;
    for row in listing.to_string_lossy().split('\0').filter_map(|it| it.strip_prefix("160000 ")) {
        if let Some(((commit, _), path)) =
            row.split_once(' ').zip(row.split_once('\t').map(|it| it.1))
            && repository.join(path).join(".git").exists()
        {
            check_out(&repository.join(path), commit, &tree.join(path))?;
        }
    }
    Ok(())
}

fn remove_oldest(checkouts: &Path) {
    let used = |home: &PathBuf| {
        let about = fs::metadata(home.join("ready")).or_else(|_| fs::metadata(home));
        about.and_then(|it| it.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
    };
    let mut homes: Vec<_> =
        fs::read_dir(checkouts).into_iter().flatten().flatten().map(|it| it.path()).collect();
    homes.sort_by_cached_key(used);
    // One that stays costs only space.
    homes.iter().rev().skip(KEPT).for_each(|home| _ = fs::remove_dir_all(home));
}

fn without_git_variables(program: &str) -> Command {
    let mut command = Command::new(program);
    GIT_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    command
}

/// What it printed, less the final line break.
fn git(folder: &Path, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> io::Result<PathBuf> {
    let done = without_git_variables("git").arg("-C").arg(folder).args(words).output();
    let done = done.map_err(|cause| io::Error::other(format!("cannot start git: {cause}")))?;
    if !done.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&done.stderr).trim().to_owned()));
    }
    Ok(OsStr::from_bytes(done.stdout.strip_suffix(b"\n").unwrap_or(&done.stdout)).into())
}
