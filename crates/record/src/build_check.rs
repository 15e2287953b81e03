//! Finds the sources of compiled files that no probe describes, and which of them are newer.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::process::Command;

use tracing::trace;

use crate::cache::{self, CHECKOUTS};
use crate::language::{CompiledCode, CompiledSource};
use crate::languages::{self, LANGUAGES, is_installed};
use crate::paths::project_of;

/// The working folder may be anything.
const MOST_FILES: usize = 200_000;

/// Finds the compiled files of a project that are older than their sources.
pub struct BuildCheck {
    project: PathBuf,
    checked: BTreeSet<PathBuf>,
    languages: Vec<Box<dyn CompiledCode>>,
}

impl BuildCheck {
    /// In a traced run, the probes answer for classes and for the programs that have them.
    pub fn new(folder: &Path, is_traced: bool) -> Self {
        let languages = LANGUAGES.iter().filter_map(|language| language.compiled_code(is_traced));
        let (project, checked) = (project_of(folder), BTreeSet::new());
        Self { project, checked, languages: languages.collect() }
    }

    /// Nothing unless the file is compiled code of the project, and was not asked about before.
    pub fn sources_of(&mut self, file: &Path) -> Vec<CompiledSource> {
        let language = fs::metadata(file).ok().filter(Metadata::is_file).and_then(|about| {
            self.languages.iter_mut().find(|language| language.may_be_compiled(file, &about))
        });
        let Some(language) = language else { return Vec::new() };
        let Ok(file) = file.canonicalize() else { return Vec::new() };
        // Nobody edits a checkout, and its times are those of copying.
        let is_own = file.starts_with(&self.project)
            && !file.starts_with(cache::path().join(CHECKOUTS))
            && !is_installed(&file, &self.project);
        if !is_own || !self.checked.insert(file.clone()) {
            return Vec::new();
        }
        let mut sources = language.sources_of(&file, &|| {
            let project = languages::sources(std::slice::from_ref(&self.project));
            project.map(|project| project.files().take(MOST_FILES).collect()).unwrap_or_default()
        });
        trace!(file = %file.display(), sources = sources.len(), "checked a build's age");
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

    /// As the user would write it.
    pub fn name_of(&self, source: &CompiledSource) -> String {
        source.path.strip_prefix(&self.project).unwrap_or(&source.path).display().to_string()
    }
}
