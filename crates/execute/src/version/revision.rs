//! A commit with its submodules, and how the user's repository would write their files.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use runsayer_job::Error;
use runsayer_trace::Digest;

use super::git::{self, git};

/// The settings that decide what a checkout writes.
const CONVERSIONS: &str = r"^(filter\.|lfs\.fetch|core\.(autocrlf|eol|symlinks|sparsecheckout|attributesfile|usereplacerefs))";
/// The files in a git folder that do.
const RULE_FILES: [&str; 4] = ["info/attributes", "info/sparse-checkout", "info/grafts", "shallow"];

pub(super) struct Revision {
    /// The top repository, and each submodule after the one that holds it.
    repositories: Vec<Repository>,
    /// The committed files of them all, from the top.
    pub files: BTreeSet<PathBuf>,
}

struct Repository {
    git_folder: PathBuf,
    /// Its working tree, or the nearest one above if it has none today.
    working_folder: PathBuf,
    is_populated: bool,
    /// Where the revision has it, from the top.
    path: PathBuf,
    commit: String,
}

/// As for `git diff`, `A...B` is the commit where the two parted, and either may be left to be
/// HEAD.
pub(super) fn commit_of(revision: &str, root: &Path) -> Result<String, Error> {
    let resolve = |revision: &str| {
        let name = format!("{}^{{commit}}", if revision.is_empty() { "HEAD" } else { revision });
        let found = git::line(git(root).args(["rev-parse", "--verify", "--end-of-options", &name]));
        let advice = "check the name, and in a shallow clone fetch it first";
        found.map_err(|_| Error::usage(format!("git knows no commit {revision:?}; {advice}")))
    };
    let commit = match revision.split_once("...") {
        None if revision.is_empty() => {
            return Err(Error::usage("--base is empty; name a revision"));
        }
        None => resolve(revision)?,
        Some((one, other)) => {
            let ends = [resolve(one)?, resolve(other)?];
            git::line(git(root).arg("merge-base").args(ends)).map_err(|_| {
                Error::usage(format!(
                    "git finds no common ancestor for {revision}; fetch more of a shallow clone"
                ))
            })?
        }
    };
    Ok(commit.to_string_lossy().into_owned())
}

impl Revision {
    pub fn find(root: &Path, commit: &str) -> io::Result<Self> {
        let mut revision = Self { repositories: Vec::new(), files: BTreeSet::new() };
        revision.add(Repository {
            git_folder: git_folder_of(root)?,
            working_folder: root.to_owned(),
            is_populated: true,
            path: PathBuf::new(),
            commit: commit.to_owned(),
        })?;
        Ok(revision)
    }

    fn add(&mut self, repository: Repository) -> io::Result<()> {
        let listing =
            git::output(repository.git().args(["ls-tree", "-r", "-z", &repository.commit]))?;
        let mut submodules = Vec::new();
        for record in git::records(&listing) {
            let Some(tab) = record.iter().position(|&byte| byte == b'\t') else { continue };
            let path = git::path_of(&record[tab + 1..]);
            match record[..tab].strip_prefix(b"160000 commit ") {
                Some(commit) => submodules
                    .extend(repository.submodule(&path, &String::from_utf8_lossy(commit))?),
                None => _ = self.files.insert(repository.path.join(path)),
            }
        }
        self.repositories.push(repository);
        submodules.into_iter().try_for_each(|submodule| self.add(submodule))
    }

    /// The working trees of the repository and its submodules.
    pub fn working_folders(&self) -> BTreeSet<&Path> {
        self.repositories.iter().map(|repository| repository.working_folder.as_path()).collect()
    }

    /// Changes when git would write other files, or describe the commit otherwise.
    pub fn digest(&self) -> io::Result<Digest> {
        let mut parts = Vec::new();
        for repository in &self.repositories {
            let settings = git::settings(repository.git().arg("config"), CONVERSIONS);
            let Repository { git_folder, path, commit, .. } = repository;
            parts.push(format!("{git_folder:?} {path:?} {commit} {settings:?}").into_bytes());
            for name in RULE_FILES {
                parts.push(fs::read(repository.git_path(name)?).unwrap_or_default());
            }
            parts.push(repository.references(&["refs/replace"])?);
            parts.push(repository.references(&["--merged", commit, "refs/tags"])?);
        }
        Ok(Digest::of_parts(&parts))
    }

    pub fn check_out(&self, tree: &Path) -> io::Result<()> {
        self.repositories.iter().try_for_each(|repository| {
            let folder = tree.join(&repository.path);
            repository.init_with_shared_objects(&folder)?;
            repository.write_files(&folder)
        })
    }
}

impl Repository {
    fn git(&self) -> Command {
        self.git_in(&self.working_folder)
    }

    fn git_in(&self, work_tree: &Path) -> Command {
        let mut command = git(work_tree);
        command.arg("--git-dir").arg(&self.git_folder).arg("--work-tree").arg(work_tree);
        command
    }

    fn git_path(&self, name: &str) -> io::Result<PathBuf> {
        let path = git::line(self.git().args(["rev-parse", "--git-path", name]))?;
        Ok(self.working_folder.join(path))
    }

    /// In the format of `packed-refs`.
    fn references(&self, selection: &[&str]) -> io::Result<Vec<u8>> {
        let listing = ["for-each-ref", "--format=%(objectname) %(refname)"];
        git::output(self.git().args(listing).args(selection))
    }

    /// The name and path of each submodule in a `.gitmodules`.
    fn submodule_paths(&self, source: [&str; 2]) -> Vec<(String, PathBuf)> {
        let settings =
            git::settings(self.git().arg("config").args(source), r"^submodule\..*\.path$");
        let named = settings.into_iter().filter_map(|(key, path)| {
            Some((key.strip_prefix("submodule.")?.strip_suffix(".path")?.to_owned(), path.into()))
        });
        named.collect()
    }

    /// None if the working tree leaves it empty too.
    fn submodule(&self, path: &Path, commit: &str) -> io::Result<Option<Self>> {
        let then = self.submodule_paths(["--blob", &format!("{}:.gitmodules", self.commit)]);
        let name = then.into_iter().find(|(_, listed)| listed == path).map(|(name, _)| name);
        let now = self.submodule_paths(["--file", ".gitmodules"]);
        let moved = now.into_iter().find(|(listed, _)| Some(listed) == name.as_ref());
        let today = moved.map_or(path.to_owned(), |(_, path)| path);
        let folder = self.working_folder.join(&today);
        let is_populated = self.is_populated && folder.join(".git").exists();
        if self.is_populated && is_empty(&folder) && self.has_submodule_at(&today)? {
            return Ok(None);
        }
        let mut git_folders = Vec::new();
        git_folders.extend(is_populated.then(|| git_folder_of(&folder)).transpose()?);
        if let Some(name) = name {
            // A linked worktree has its own submodules, and may use those of the main one.
            let common = git::line(self.git().args(["rev-parse", "--git-common-dir"]))?;
            let parents = [self.git_folder.clone(), self.working_folder.join(common)];
            git_folders.extend(parents.map(|parent| parent.join("modules").join(&name)));
        }
        let path = self.path.join(path);
        let mut candidates = git_folders.into_iter().map(|git_folder| Self {
            git_folder,
            working_folder: if is_populated { &folder } else { &self.working_folder }.clone(),
            is_populated,
            path: path.clone(),
            commit: commit.to_owned(),
        });
        let has_commit =
            |found: &Self| git::output(found.git().args(["cat-file", "-e", commit])).is_ok();
        candidates.find(has_commit).map(Some).ok_or_else(|| {
            io::Error::other(format!(
                "its submodule {} is at commit {commit}, which this clone lacks; run `git fetch` \
                 in the submodule, or `git submodule update --init --recursive` once on that \
                 revision",
                path.display()
            ))
        })
    }

    fn has_submodule_at(&self, path: &Path) -> io::Result<bool> {
        let listing = ["--literal-pathspecs", "ls-files", "--stage", "--"];
        Ok(git::output(self.git().args(listing).arg(path))?.starts_with(b"160000 "))
    }

    /// A repository that borrows this one's objects, since a build may ask git for its version.
    fn init_with_shared_objects(&self, folder: &Path) -> io::Result<()> {
        let format = git::line(self.git().args(["rev-parse", "--show-object-format"]))?;
        let format = format!("--object-format={}", format.display());
        fs::create_dir_all(folder)?;
        let init = ["init", "--quiet", "--template=", &format];
        git::output(git(folder).env("GIT_DEFAULT_REF_FORMAT", "files").args(init))?;
        let own = folder.join(".git");
        let objects = self.git_path("objects")?;
        fs::write(own.join("objects/info/alternates"), objects.as_os_str().as_bytes())?;
        fs::create_dir_all(own.join("info"))?;
        for name in RULE_FILES.into_iter().chain(["info/exclude"]) {
            if let Ok(content) = fs::read(self.git_path(name)?) {
                fs::write(own.join(name), content)?;
            }
        }
        let kinds = ["refs/heads", "refs/remotes", "refs/replace", "refs/tags"];
        fs::write(own.join("packed-refs"), self.references(&kinds)?)?;
        fs::write(own.join("HEAD"), format!("{}\n", self.commit))?;
        // Included and not copied, since a remote's address may hold a password.
        git::output(git(folder).args(["config", "include.path"]).arg(self.git_path("config")?))?;
        let mut config = fs::read(own.join("config"))?;
        for (name, value) in git::PASSIVE_SETTINGS.into_iter().chain([("core.bare", "false")]) {
            config.extend(format!("[{} = {value}\n", name.replace('.', "]\n\t")).bytes());
        }
        fs::write(own.join("config"), config)
    }

    /// The user's repository writes them, so its filters, attributes and promisor remotes apply.
    fn write_files(&self, folder: &Path) -> io::Result<()> {
        let in_checkout = || {
            let mut command = self.git_in(folder);
            command.env("GIT_INDEX_FILE", folder.join(".git/index"));
            command
        };
        let mut read_tree = in_checkout();
        read_tree.env("RUNSAYER_FILTER_FOLDER", &self.working_folder);
        let filters = git::settings(self.git().arg("config"), r"^filter\..*\.(smudge|process)$");
        for (key, command) in filters {
            let Some((filter, _)) = key.rsplit_once('.') else { continue };
            if command.is_empty() {
                read_tree.arg("-c").arg(format!("{key}="));
                continue;
            }
            // Its command may be relative to the working tree, and git would pass over its failure.
            read_tree.arg("-c").arg(format!("{key}=cd \"$RUNSAYER_FILTER_FOLDER\" && {command}"));
            read_tree.arg("-c").arg(format!("{filter}.required=true"));
        }
        git::output(read_tree.args(["read-tree", "--reset", "-u", &self.commit]))?;
        let missing = git::output(in_checkout().args(["ls-files", "--deleted", "-z"]))?;
        git::records(&missing).next().map_or(Ok(()), |file| {
            Err(io::Error::other(format!("git did not write {}", git::path_of(file).display())))
        })
    }
}

fn git_folder_of(working_folder: &Path) -> io::Result<PathBuf> {
    git::line(git(working_folder).args(["rev-parse", "--absolute-git-dir"]))
}

fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().next().is_none()
}
