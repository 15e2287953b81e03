//! The list of languages, and the questions that are put to all of them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tracing::debug;

use crate::error::Result;
use crate::language::{
    CheckoutRedirect, CodeVariable, FunctionSearch, InstalledPackage, Language, ModuleSystem,
};
use crate::paths::has_extension;
use crate::setup::{CallRequest, CallTarget, Environment, FunctionCall, RecordingSetup};
use crate::sources::{AllConventions, FileConventions, SourceRoots};
use crate::toolchains::ToolchainStatus;
use crate::{jvm, native, python};

/// Where several could answer a question, the first does.
pub const LANGUAGES: &[&dyn Language] = &[&python::Python, &jvm::Jvm, &native::Native];

/// Calls a function that no language has claimed, and reports it if it is missing.
const DEFAULT_CALL_TARGET: &dyn CallTarget = &python::PythonFunction;

pub fn conventions() -> AllConventions {
    static ALL: LazyLock<Vec<&FileConventions>> =
        LazyLock::new(|| LANGUAGES.iter().map(|language| language.files()).collect());
    &ALL
}

pub fn sources(paths: &[PathBuf]) -> Result<SourceRoots> {
    SourceRoots::new(paths, conventions())
}

/// Whether a file below `root` lies among installed packages, or in an interpreter's own folder.
pub fn is_installed(file: &Path, root: &Path) -> bool {
    crate::sources::is_installed(file, root, conventions())
}

/// What interpreters and test frameworks keep for their own speed.
pub fn is_a_cache(path: &Path) -> bool {
    path.iter().any(|name| conventions().iter().any(|own| (own.is_cache)(name.as_encoded_bytes())))
}

/// What a user means by a source in `folder`: an absolute path, or else the name of a dependency.
pub fn source_in(folder: &Path, source: &Path) -> PathBuf {
    let path: PathBuf = folder.join(source).components().collect();
    let is_name = source.to_str().is_some_and(|name| {
        name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || "_-.:@".contains(letter))
    });
    let is_file_name = conventions().iter().any(|own| has_extension(source, own.extensions));
    if is_name && !is_file_name && !path.exists() { source.into() } else { path }
}

/// Looks for each toolchain just as a recording would.
pub fn toolchains() -> Vec<ToolchainStatus> {
    crate::toolchains::check_all(LANGUAGES.iter().flat_map(|language| language.toolchains()))
}

/// By name, the version of each dependency that the program would load.
pub fn installed_packages(setup: &RecordingSetup) -> BTreeMap<String, InstalledPackage> {
    let all = LANGUAGES.iter().flat_map(|language| language.installed_packages(setup));
    all.rev().map(|package| (package.name.clone(), package)).collect()
}

pub fn module_systems() -> impl Iterator<Item = &'static dyn ModuleSystem> {
    LANGUAGES.iter().filter_map(|language| language.module_system())
}

/// Whether it is a source file that programs import as they run, and list in a load log.
pub fn is_module(file: &Path) -> bool {
    module_systems().any(|system| has_extension(file, &[system.extension()]))
}

/// `tests/test_a::test_x` for `tests/test_a.py::test_x`: a report names modules, and not files.
pub fn without_module_extension(test: &str) -> String {
    module_systems().fold(test.to_owned(), |test, system| {
        test.replacen(&format!(".{}::", system.extension()), "::", 1)
    })
}

/// None unless this environment variable says where programs find code.
pub fn code_variable(name: &str) -> Option<CodeVariable> {
    let system = ["PATH", "LD_LIBRARY_PATH"].map(|name| (name, CodeVariable::SearchPath));
    let mut all = LANGUAGES.iter().filter_map(|language| language.code_variable()).chain(system);
    all.find_map(|(known, kind)| (known == name).then_some(kind))
}

impl CheckoutRedirect<'_> {
    /// Completes the variables that the command gets on top of ours.
    pub fn environment(&self, mut given: Environment) -> Result<Environment> {
        module_systems().try_for_each(|system| system.redirect(self, &mut given))?;
        Ok(given)
    }
}

impl FunctionCall {
    /// Finds the function, and so its language. The arguments are as in a [`RecordingSetup`].
    pub fn locate(
        &mut self,
        folder: &Path,
        paths: &[PathBuf],
        environment: &[(OsString, OsString)],
    ) -> Result<()> {
        // A recording reports one that is missing.
        let paths = paths.iter().filter(|source| source.is_relative() || source.exists());
        let sources = &sources(&Vec::from_iter(paths.cloned()))?;
        let find = |languages: &[&dyn Language], is_last_resort| {
            let search =
                FunctionSearch { call: self, folder, sources, environment, is_last_resort };
            let answer = |(at, language): (usize, &&dyn Language)| {
                Some((at, language.find_function(&search).transpose()?))
            };
            languages.iter().enumerate().find_map(answer)
        };
        let found = match find(LANGUAGES, false) {
            // A module such as `PIL.Image` has the name of a class.
            Some((failed, Err(error))) => {
                find(&LANGUAGES[..failed], true).or(Some((failed, Err(error))))
            }
            found => found,
        };
        let language = found.as_ref().map(|(at, _)| LANGUAGES[*at].name());
        debug!(module = self.module, language, "looked for the function to call");
        self.target = found.map(|(_, target)| target).transpose()?;
        Ok(())
    }

    pub(crate) fn command(
        &self,
        sources: &[PathBuf],
        only_describes: bool,
    ) -> Result<Vec<OsString>> {
        let request = CallRequest { call: self, sources, only_describes };
        self.target.as_deref().unwrap_or(DEFAULT_CALL_TARGET).command(request)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::sources::SourcePlace;

    fn names(roots: &[&str], files: &[&str]) -> Vec<String> {
        let project = tempfile::tempdir().unwrap();
        for file in files {
            let path = project.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let roots: Vec<_> = roots.iter().map(|root| project.path().join(root)).collect();
        let sources = sources(&roots).unwrap();
        let name = |file: &&str| match sources.locate(&project.path().join(file)) {
            SourcePlace::Traced { name, .. } => name,
            SourcePlace::LeftOut => "left out".to_owned(),
            SourcePlace::Outside => "outside".to_owned(),
        };
        files.iter().map(name).collect()
    }

    #[test]
    fn tests_and_environments_are_left_out_but_names_that_start_alike_are_not() {
        let files = ["builder.py", "envelope.py", "testing/a.py", "tests/a.py", "a_test.py"];
        assert_eq!(
            names(&["."], &files),
            ["builder.py", "envelope.py", "testing/a.py", "left out", "left out"]
        );
        assert_eq!(names(&["."], &["box/pyvenv.cfg", "box/lib/a.py"])[1], "left out");
    }

    #[test]
    fn what_is_named_as_a_source_is_traced_even_if_it_looks_like_a_test() {
        let files = ["tests/helper.py", "test_a.py", "b.py"];
        assert_eq!(names(&["tests", "test_a.py"], &files), ["helper.py", "test_a.py", "outside"]);
    }

    #[test]
    fn files_of_the_same_name_in_two_sources_keep_their_folder() {
        let files = ["a/util.py", "b/util.py", "b/only.py"];
        assert_eq!(names(&["a", "b"], &files), ["a/util.py", "b/util.py", "only.py"]);
    }
}
