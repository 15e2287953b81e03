//! Scripts and modules that call the program and are newer than the base, with their helpers.
//!
//! The base gets copies of them, unless they are really part of the new program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use runsayer_job::Error;
use runsayer_record::{is_installed, is_module, module_systems};

use super::additions::Additions;
use super::checkout::{Checkout, normalised};
use super::file_kinds::{is_script, paths_in, text_of};

/// Every path is relative to the top of the working tree.
pub(super) struct Drivers<'c> {
    pub checkout: &'c Checkout,
    /// Where the command runs.
    pub folder: PathBuf,
    /// Where a program may find a top-level module.
    pub search_folders: Vec<PathBuf>,
    /// The scripts that the command names.
    pub scripts: Vec<PathBuf>,
    /// The modules that it starts from.
    pub modules: Vec<String>,
}

impl Drivers<'_> {
    pub fn add_to(mut self, additions: &mut Additions) -> Result<(), Error> {
        let beside = self.scripts.iter().filter_map(|script| script.parent()).map(Path::to_owned);
        self.search_folders.splice(..0, beside.collect::<BTreeSet<_>>());
        let mut waiting = self.scripts.clone();
        for module in &self.modules {
            waiting.extend(self.new_files_of(module, &self.search_folders));
        }
        let mut found = BTreeSet::new();
        while let Some(file) = waiting.pop() {
            let is_withheld = file.ancestors().any(|path| additions.withheld.contains(path));
            if !is_withheld && found.insert(file.clone()) {
                let text = text_of(&self.checkout.root.join(&file));
                waiting.extend(self.new_imports(&file, &text));
                waiting.extend(self.new_scripts(&file, &text));
            }
        }
        found.retain(|file| !additions.generated.contains(file));
        if let Some(problem) = self.part_of_the_program(&found) {
            return Err(Error::CannotCompare(format!(
                "{problem}, so the base would run the new code; name a script or a function that \
                 calls only what both versions have, or use --base-command"
            )));
        }
        for file in found {
            additions.add(self.checkout, &file);
        }
        Ok(())
    }

    /// The files that importing `module` loads, of those that only the working tree has.
    fn new_files_of(&self, module: &str, folders: &[PathBuf]) -> Vec<PathBuf> {
        let (mut path, mut files) = (PathBuf::new(), Vec::new());
        for part in module.split('.') {
            path.push(part);
            let find = |top: &Path| {
                let places = folders.iter().map(|folder| folder.join(&path));
                let mut files = places.flat_map(|place| {
                    module_systems().flat_map(move |system| system.files_at(&place))
                });
                files.find(|file| top.join(file).is_file())
            };
            if find(&self.checkout.pristine).is_none() {
                files.extend(find(&self.checkout.root));
            }
        }
        files
    }

    fn new_imports(&self, file: &Path, text: &str) -> Vec<PathBuf> {
        let of_import = |import: String| {
            let module = import.trim_start_matches('.');
            match import.len() - module.len() {
                0 => self.new_files_of(module, &self.search_folders),
                level => {
                    let package = file.ancestors().nth(level).map(Path::to_owned);
                    self.new_files_of(module, package.as_slice())
                }
            }
        };
        module_systems().flat_map(|system| system.imports(text)).flat_map(of_import).collect()
    }

    /// The scripts that a text names by their paths, of those that only the working tree has.
    fn new_scripts(&self, file: &Path, text: &str) -> Vec<PathBuf> {
        let folders = [file.parent().unwrap_or(file), &self.folder];
        let written = paths_in(text).filter(|piece| piece.contains(['.', '/']));
        let written: BTreeSet<_> = written.map(|piece| piece.trim_start_matches('/')).collect();
        let paths = written.into_iter().flat_map(|piece| folders.map(|folder| folder.join(piece)));
        let paths = paths.filter_map(|path| normalised(&path));
        let is_new = |path: &PathBuf| {
            let ours = self.checkout.root.join(path);
            ours.is_file()
                && !self.checkout.has(path)
                && is_script(&ours)
                && !is_installed(&ours, &self.checkout.root)
        };
        paths.flat_map(|path| [path.with_extension("js"), path]).filter(is_new).collect()
    }

    /// Why one of these files is no mere driver, if it is not.
    fn part_of_the_program(&self, files: &BTreeSet<PathBuf>) -> Option<String> {
        let Checkout { root, pristine, revision, .. } = self.checkout;
        let name_of = |file| module_systems().find_map(|system| system.name_of(file));
        let names: Vec<_> = files.iter().filter_map(|file| name_of(file)).collect();
        for old in revision.files.iter().filter(|_| !files.is_empty()) {
            if !root.join(old).exists() {
                let before = text_of(&pristine.join(old));
                let is_moved = |file: &&PathBuf| {
                    file.extension() == old.extension()
                        && is_mostly_kept(&before, &text_of(&root.join(file)))
                };
                if let Some(file) = files.iter().find(is_moved) {
                    let (file, old) = (file.display(), old.display());
                    return Some(format!("{file} is the base's {old}, moved"));
                }
            } else if is_module(old)
                && let text = text_of(&root.join(old))
                && names.iter().any(|name| text.contains(name))
                && let Some(file) =
                    self.new_imports(old, &text).iter().find(|new| files.contains(*new))
            {
                let (file, old) = (file.display(), old.display());
                return Some(format!("the base has no {file}, which {old} imports"));
            }
        }
        None
    }
}

/// Whether `after` has at least half of the lines of `before`, much as git finds a rename.
fn is_mostly_kept(before: &str, after: &str) -> bool {
    let [before, after] = [before, after].map(|text| {
        let lines = text.lines().map(str::trim);
        let is_telling = |line: &&str| {
            !line.is_empty()
                && !["import ", "from ", "#"].iter().any(|start| line.starts_with(start))
        };
        lines.filter(is_telling).collect::<BTreeSet<_>>()
    });
    !before.is_empty() && before.intersection(&after).count() * 2 >= before.len()
}
