//! A digest of what decides a program's runs, apart from the input and the files that it reads.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;

use runsayer_trace::Digest;

use crate::error::Result;
use crate::invocation::Template;
use crate::setup::Setup;
use crate::sources::Sources;
use crate::{jvm, native, python};

/// A shell sets these for its own sake. Any other variable may matter to the program.
const SHELL_VARIABLES: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

/// Runs are still good while this, and each of their code files and dependencies, is unchanged.
pub fn fingerprint(setup: &Setup) -> Result<Digest> {
    let sources = Sources::new(if setup.capture.black_box { &[] } else { &setup.sources })?;
    let mut environment: Vec<_> =
        env::vars_os().filter(|(name, _)| !SHELL_VARIABLES.iter().any(|own| name == own)).collect();
    environment.sort();
    environment.extend(setup.environment.iter().cloned());
    // For a function, the words stand for runsayer's own program too.
    let words = Template::new(&setup.program, sources.roots())?.words;
    let request = (words, setup.folder.as_os_str(), &setup.capture, environment);
    let roots = sources.roots().iter().map(|root| root.as_os_str());
    let roots: Vec<_> = roots.chain(sources.packages().iter().map(OsStr::new)).collect();
    let probes = [python::version(), jvm::version(), native::version()];
    let bytes = postcard::to_stdvec(&(request, roots, probes)).expect("plain data");
    Ok(Digest::of(&bytes))
}

pub fn on_path(program: &OsStr) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}
