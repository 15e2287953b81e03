//! A digest of what decides a program's runs, apart from the input and the code that it loads.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use runsayer_trace::Digest;

use crate::error::Result;
use crate::setup::{Program, Setup};
use crate::sources::Sources;
use crate::{jvm, native, python};

const ENVIRONMENT: [&str; 12] = [
    "JAVA_",
    "JDK_JAVA_OPTIONS",
    "_JAVA_OPTIONS",
    "CLASSPATH",
    "PYTHON",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "LD_",
    "RUSTFLAGS",
    "TZ",
    "LANG",
    "LC_",
];
/// A larger file is known by its size and time.
const LARGEST_HASHED: u64 = 1 << 20;

/// Runs are still good while this, and each of their [`crate::CodeFile`]s, is unchanged.
pub fn fingerprint(setup: &Setup) -> Result<Digest> {
    let sources = Sources::new(&setup.sources)?;
    let mut environment: Vec<_> = env::vars_os()
        .filter(|(name, _)| ENVIRONMENT.iter().any(|it| name.as_bytes().starts_with(it.as_bytes())))
        .collect();
    environment.sort();
    environment.extend(setup.environment.iter().cloned());
    let words = match &setup.program {
        Program::Command(words) => words.as_slice(),
        Program::Call(call) => std::slice::from_ref(&call.python),
    };
    let files = (words.first().and_then(|program| on_path(program)).into_iter())
        .chain(words.iter().map(|word| setup.folder.join(word)))
        .chain(sources.files().filter(|file| file.extension().is_some_and(|it| it == "so")));
    let files: Vec<_> = files.filter_map(|file| identity(&file)).collect();
    let request = (&setup.program, setup.folder.as_os_str(), &setup.capture, environment, files);
    let roots: Vec<_> = sources.roots().iter().map(|root| root.as_os_str()).collect();
    let probes = [python::version(), jvm::version(), native::version()];
    let bytes = postcard::to_stdvec(&(request, roots, probes)).expect("plain data");
    Ok(Digest::of(&bytes))
}

pub fn on_path(program: &OsStr) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}

fn identity(file: &Path) -> Option<Digest> {
    let about = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    let content = if about.len() <= LARGEST_HASHED {
        fs::read(file).ok()?
    } else {
        format!("{} {:?}", about.len(), about.modified().ok()?).into_bytes()
    };
    Some(Digest::of_parts([file.as_os_str().as_bytes(), &content]))
}
