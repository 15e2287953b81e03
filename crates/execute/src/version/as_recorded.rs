//! The program as it was when a store's runs were recorded, from the source that the store or git has.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use runsayer_job::Error;
use runsayer_record::{CodeVariable, Program, code_variable, is_installed};
use runsayer_store::{RecordingId, Store};
use runsayer_trace::Digest;
use tempfile::TempDir;

use super::git::{self, git};
use crate::{RecordingPlan, Relocation};

/// So many earlier versions of a file are looked at.
const MOST_COMMITS: &str = "--max-count=20";

/// Its files last until it is dropped.
pub struct RecordedVersion {
    pub plan: RecordingPlan,
    /// Paths that it may print, each with the one that the working tree's program would.
    pub paths: Vec<[PathBuf; 2]>,
    _copy: Option<TempDir>,
}

impl RecordedVersion {
    /// `plan` is that of the recording. The inner error is a file whose old content nothing has.
    pub fn restore(
        plan: &RecordingPlan,
        (store, id): (&Store, RecordingId),
        working_folder: &Path,
    ) -> Result<Result<Self, PathBuf>, Error> {
        let (recording, folder) = (store.recording(id)?, &plan.setup.folder);
        let mapping = Relocation { working_folder }.find(store, id, &recording)?;
        let units = store.units_by_id(store.unit_ids(id)?)?;
        let (mut files, mut root, mut has_changed) = (BTreeMap::new(), folder.as_path(), false);
        for (file, digest) in store.code_files(id)? {
            let file = mapping.path(&file);
            // Its copy could lie outside the temporary folder.
            if file.components().chain(folder.components()).any(|part| part == Component::ParentDir)
            {
                return Ok(Err(file));
            }
            let is_it = |content: &Vec<u8>| Digest::of(content) == digest;
            if fs::read(&file).is_ok_and(|content| is_it(&content)) {
                files.extend((!is_installed(&file, folder)).then_some((file, None)));
                continue;
            }
            let mut snapshots = units.iter().map(|unit| unit.source.clone().into_bytes());
            let content = snapshots.find(is_it).or_else(|| in_git(&file, folder).find(is_it));
            let top = root.ancestors().find(|top| file.starts_with(top) && top.parent().is_some());
            let (Some(content), Some(top)) = (content, top) else { return Ok(Err(file)) };
            (root, has_changed) = (top, true);
            files.insert(file, Some(content));
        }
        let mut plan = plan.clone();
        if !has_changed {
            return Ok(Ok(Self { plan, paths: Vec::new(), _copy: None }));
        }
        let copy = tempfile::tempdir().map_err(Error::writing(&env::temp_dir()))?;
        let real = copy.path().canonicalize().map_err(Error::reading(copy.path()))?;
        let tree = real.join(root.file_name().unwrap_or_default());
        let moved = |path: &Path| match path.strip_prefix(root) {
            Ok(below) => tree.components().chain(below.components()).collect(),
            Err(_) => path.to_owned(),
        };
        files.retain(|file, _| file.starts_with(root));
        let on_the_way = files.keys().filter_map(|file| file.parent()).chain([folder.as_path()]);
        let folders = on_the_way.flat_map(Path::ancestors).filter(|own| own.starts_with(root));
        write_tree(&folders.collect(), &files, moved).map_err(Error::writing(&tree))?;

        let mut paths = Vec::from_iter(
            plan.inputs.iter().map(|inputs| [folder.join(inputs.path()), inputs.path().to_owned()]),
        );
        paths.push([tree.clone(), root.to_owned()]);
        let setup = &mut plan.setup;
        setup.sources.iter_mut().chain([&mut setup.folder]).for_each(|path| *path = moved(path));
        for (name, ours) in env::vars_os() {
            if let Some(CodeVariable::SearchPath) = name.to_str().and_then(code_variable) {
                let theirs = env::join_paths(env::split_paths(&ours).map(|path| moved(&path)));
                setup.environment.extend(theirs.map(|theirs| (name, theirs)));
            }
        }
        if let Program::Command(words) = &mut setup.program {
            let is_code = |word: &&mut OsString| files.contains_key(Path::new(word));
            words.iter_mut().filter(is_code).for_each(|word| *word = moved(word.as_ref()).into());
        }
        Ok(Ok(Self { plan, paths, _copy: Some(copy) }))
    }
}

/// Code is copied, since an interpreter looks for modules beside a script's real path. All else is
/// linked. A file without a content is as it was.
fn write_tree(
    folders: &BTreeSet<&Path>,
    files: &BTreeMap<PathBuf, Option<Vec<u8>>>,
    moved: impl Fn(&Path) -> PathBuf,
) -> io::Result<()> {
    for &folder in folders {
        fs::create_dir_all(moved(folder))?;
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let is_copied = files.contains_key(&path) || folders.contains(&*path);
            if !is_copied && !path.ends_with("__pycache__") {
                symlink(&path, moved(&path))?;
            }
        }
    }
    for (file, content) in files {
        let copied = fs::copy(file, moved(file));
        match content {
            Some(content) => fs::write(moved(file), content)?,
            None => _ = copied?,
        }
    }
    Ok(())
}

/// The file's latest committed versions.
fn in_git<'f>(file: &'f Path, fallback: &'f Path) -> impl Iterator<Item = Vec<u8>> + 'f {
    let folder = file.parent().unwrap_or(fallback);
    let name = Path::new(".").join(file.file_name().unwrap_or_default());
    let listed = git::output(git(folder).args(["rev-list", MOST_COMMITS, "HEAD", "--"]).arg(&name));
    let commits = String::from_utf8(listed.unwrap_or_default()).unwrap_or_default();
    Vec::from_iter(commits.lines().map(OsString::from)).into_iter().filter_map(move |mut object| {
        object.push(":");
        object.push(&name);
        git::output(git(folder).args(["cat-file", "blob"]).arg(object)).ok()
    })
}
