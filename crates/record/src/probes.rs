//! Gets each language's probe into a command, which may start programs in any of them.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use runsayer_wire::{FOLDER_VARIABLE, OPTIONS_VARIABLE, TEST_VARIABLE, option};

use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::selection::Selection;
use crate::setup::Setup;
use crate::{jvm, native, python};

/// What every language's probe starts from.
pub struct Brief<'a> {
    pub setup: &'a Setup,
    pub catalogue: &'a Arc<Catalogue>,
    pub selection: &'a Arc<Selection>,
    /// A private folder for sockets and pipes.
    pub scratch: &'a Path,
    pub splits_tests: bool,
}

pub struct Probes {
    python: python::Probe,
    /// None unless the sources hold JVM code.
    pub jvm: Option<jvm::Probe>,
    pub native: native::Probe,
    options: String,
    environment: Vec<(OsString, OsString)>,
}

impl Probes {
    /// A probe may add to the command's words.
    pub fn start(brief: &Brief, words: &mut Vec<OsString>) -> Result<Self> {
        let capture = &brief.setup.capture;
        let options = [
            (option::EXACT, capture.exact),
            (option::IMPORTS, capture.imports),
            (option::IGNORE_ASSERTIONS, capture.ignore_assertions),
            (option::TESTS, brief.splits_tests),
            (option::EXAMPLES, brief.setup.examples),
        ];
        let options: Vec<_> = options.iter().filter(|it| it.1).map(|it| it.0).collect();
        let python = python::Probe::start(brief, words)?;
        let (jvm, native) = (jvm::Probe::start(brief, words)?, native::Probe::start(brief, words)?);
        let environment = brief.setup.environment.clone();
        Ok(Self { python, jvm, native, options: options.join(" "), environment })
    }

    /// Makes the command record into `folder`. Returns the text in its environment that it shares
    /// with the runs of the folders beside that one.
    pub fn attach(&self, command: &mut Command, folder: &Path) -> Vec<u8> {
        command.envs(self.environment.clone());
        self.python.attach(command);
        self.jvm.iter().for_each(|jvm| jvm.attach(command));
        self.native.attach(command);
        command.env(OPTIONS_VARIABLE, &self.options);
        command.env(FOLDER_VARIABLE, folder).env_remove(TEST_VARIABLE);
        let beside = folder.parent().unwrap_or(folder).as_os_str().as_bytes();
        [FOLDER_VARIABLE.as_bytes(), b"=", beside, b"/"].concat()
    }

    /// Where a build tool that is part of the command keeps what it builds with probes.
    pub fn build_folder(&self) -> Option<&Path> {
        self.native.build_folder()
    }

    /// The dependencies that traced code uses, by the names that `--source` takes.
    pub fn libraries(&self, catalogue: &Catalogue) -> Vec<String> {
        catalogue.libraries().into_iter().chain(python::imported_libraries(catalogue)).collect()
    }

    /// `has_failed` when the program ended with an error, which is then the likelier cause.
    pub fn why_nothing_was_traced(&self, catalogue: &Catalogue, has_failed: bool) -> String {
        let on_the_jvm = self.jvm.as_ref().and_then(|jvm| jvm.why_nothing_was_traced(has_failed));
        let compiled = || self.native.why_nothing_was_traced(catalogue, has_failed);
        on_the_jvm.or_else(compiled).unwrap_or_else(|| {
            catalogue.with_loaded(|loaded| {
                python::why_nothing_was_traced(&catalogue.sources, loaded, has_failed)
            })
        })
    }
}
