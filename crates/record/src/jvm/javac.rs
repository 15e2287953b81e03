//! Compiles Java with the user's own JDK.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use runsayer_trace::Digest;
use tempfile::TempDir;
use tracing::debug;
use which::which;

use crate::cache;
use crate::error::{Error, IoContext, Result};

/// Any JVM can use its classes.
pub const OLDEST_RELEASE: u16 = 8;

/// The one beside `program`, or else the usual one.
pub fn find(program: &Path) -> Option<PathBuf> {
    let beside = program.with_file_name("javac");
    let at_home = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac"));
    let known = [Some(beside).filter(|path| path.is_absolute()), at_home];
    known.into_iter().flatten().find(|path| path.is_file()).or_else(|| which("javac").ok())
}

pub fn of_the_user() -> Result<PathBuf> {
    find(Path::new("java")).ok_or_else(|| Error::NoCompiler {
        cause: "there is no javac; install a JDK, and put it on PATH or in JAVA_HOME".into(),
    })
}

/// Gives the folder, in the cache, with the classes of these embedded files.
pub fn compile_once(javac: &Path, name: &str, files: &[(&str, &[u8])]) -> Result<PathBuf> {
    let version = Digest::of_parts(files.iter().map(|(_, content)| content));
    let folder = cache::unpack(&format!("{name}-jvm-{version}"), files)?;
    let classes = folder.join("classes");
    if !classes.exists() {
        let sources: Vec<_> = files.iter().map(|(path, _)| *path).collect();
        let compiled =
            compile(OLDEST_RELEASE, javac, &folder, &sources).during("compile runsayer's Java")?;
        // This fails only if another process was quicker.
        let _ = fs::rename(compiled.path(), &classes);
    }
    Ok(classes)
}

/// Gives a folder of classes for this release, or for the compiler's own if it does not know that
/// one. Paths in `arguments` are relative to `folder`.
pub fn compile(
    release: u16,
    javac: &Path,
    folder: &Path,
    arguments: &[impl AsRef<OsStr>],
) -> io::Result<TempDir> {
    debug!(javac = %javac.display(), folder = %folder.display(), "compiling Java");
    let classes = tempfile::tempdir_in(folder)?;
    let run = |release: &[&str]| {
        let mut command = Command::new(javac);
        command.args(release).args(["-encoding", "UTF-8", "-proc:none", "-d"]).arg(classes.path());
        // A compiler that runs this briefly is fastest with the simplest JVM.
        command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]).args(arguments);
        command.current_dir(folder).stdin(Stdio::null()).output()
    };
    let mut output = run(&["--release", &release.max(OLDEST_RELEASE).to_string()])?;
    // Java 8 itself has no such option. Errors in the files have status 1.
    if output.status.code() == Some(2) {
        output = run(&[])?;
    }
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(classes)
}
