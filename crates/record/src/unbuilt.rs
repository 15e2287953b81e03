//! Finds the sources of compiled files that no probe describes, and which of them are newer.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::{self, CHECKOUTS};
use crate::jvm::ClassSources;
use crate::native::{NativeProgram, is_native_source};
use crate::sources::{Sources, is_installed};

/// The working folder may be anything.
const MOST_FILES: usize = 200_000;

pub struct CompiledSource {
    pub path: PathBuf,
    /// It was edited after what is made from it.
    pub is_unbuilt: bool,
}

pub struct BuildCheck {
    project: PathBuf,
    is_traced: bool,
    checked: BTreeSet<PathBuf>,
    native_sources: OnceCell<Vec<PathBuf>>,
    class_sources: Option<ClassSources>,
}

impl BuildCheck {
    /// In a traced run, the probes answer for classes and for the programs that have them.
    pub fn new(folder: &Path, is_traced: bool) -> Self {
        let (checked, native_sources, class_sources) = Default::default();
        Self { project: project_of(folder), is_traced, checked, native_sources, class_sources }
    }

    /// Nothing unless the file is a program, a library, a class or a jar of the project, and new.
    pub fn sources_of(&mut self, file: &Path) -> Vec<CompiledSource> {
        let extension = file.extension().unwrap_or_default();
        let is_for_the_jvm = !self.is_traced && (extension == "class" || extension == "jar");
        let may_be_compiled = fs::metadata(file).is_ok_and(|about| {
            about.is_file() && (is_for_the_jvm || extension == "so" || about.mode() & 0o111 != 0)
        });
        let Some(file) = may_be_compiled.then(|| file.canonicalize().ok()).flatten() else {
            return Vec::new();
        };
        // Nobody edits a checkout, and its times are those of copying.
        let is_own = file.starts_with(&self.project)
            && !file.starts_with(cache::path().join(CHECKOUTS))
            && !is_installed(&file, &self.project);
        if !is_own || !self.checked.insert(file.clone()) {
            return Vec::new();
        }
        let mut sources = match is_for_the_jvm {
            true => self.of_jvm_code(&file),
            false => self.of_native_code(&file).unwrap_or_default(),
        };
        // Where git has written both, their times are only the order in which it did so.
        if sources.iter().any(|source| source.is_unbuilt) && self.is_as_committed(&file) {
            for source in sources.iter_mut().filter(|source| source.is_unbuilt) {
                source.is_unbuilt = !self.is_as_committed(&source.path);
            }
        }
        sources
    }

    fn is_as_committed(&self, file: &Path) -> bool {
        let mut status = Command::new("git");
        status.args(["--no-optional-locks", "--literal-pathspecs", "status", "--porcelain"]);
        status.args(["--ignored", "--untracked-files=all", "--"]).arg(file);
        let output = status.current_dir(file.parent().unwrap_or(&self.project)).output();
        output.is_ok_and(|output| output.status.success() && output.stdout.is_empty())
    }

    fn of_jvm_code(&mut self, file: &Path) -> Vec<CompiledSource> {
        let among_all = || ClassSources::among(files_of(&self.project).into_iter());
        let sources = self.class_sources.get_or_insert_with(among_all);
        match file.extension().is_some_and(|extension| extension == "jar") {
            true => sources.of_jar(file),
            false => sources.of_class_file(file),
        }
    }

    /// As the user would write it.
    pub fn name_of(&self, source: &CompiledSource) -> String {
        source.path.strip_prefix(&self.project).unwrap_or(&source.path).display().to_string()
    }

    fn of_native_code(&self, file: &Path) -> Option<Vec<CompiledSource>> {
        let program = NativeProgram::read(file)?;
        if self.is_traced && program.has_probes() {
            return None;
        }
        let candidates = self.native_sources.get_or_init(|| {
            files_of(&self.project).into_iter().filter(|file| is_native_source(file)).collect()
        });
        let source = |path: &Path| CompiledSource {
            path: path.to_owned(),
            is_unbuilt: is_newer(path, file),
        };
        Some(program.sources_among(candidates).into_iter().map(source).collect())
    }
}

fn files_of(project: &Path) -> Vec<PathBuf> {
    let sources = Sources::new(&[project.to_owned()]);
    sources.map(|sources| sources.files().take(MOST_FILES).collect()).unwrap_or_default()
}

/// The repository that holds the folder, or else the folder.
pub(crate) fn project_of(folder: &Path) -> PathBuf {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&folder).to_owned()
}

pub(crate) fn is_newer(source: &Path, built: &Path) -> bool {
    let time = |path: &Path| fs::metadata(path).and_then(|about| about.modified()).ok();
    time(source).zip(time(built)).is_some_and(|(source, built)| source > built)
}
