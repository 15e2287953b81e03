//! Compiles embedded Java with the user's own JDK.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::fingerprint::on_path;

/// The one beside `program`, or else the usual one.
pub fn find(program: &Path) -> Option<PathBuf> {
    let beside = program.with_file_name("javac");
    let at_home = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac"));
    let known = [Some(beside).filter(|path| path.is_absolute()), at_home];
    known.into_iter().flatten().find(|path| path.is_file()).or_else(|| on_path("javac".as_ref()))
}

/// Gives a folder of classes for Java 8, so that any JVM can use them. Paths in `arguments` are
/// relative to `folder`.
pub fn compile(javac: &Path, folder: &Path, arguments: &[&str]) -> io::Result<TempDir> {
    let classes = tempfile::tempdir_in(folder)?;
    let run = |release: &[&str]| {
        let mut command = Command::new(javac);
        command.args(release).args(["-encoding", "UTF-8", "-proc:none", "-d"]).arg(classes.path());
        // A compiler that runs this briefly is fastest with the simplest JVM.
        command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]).args(arguments);
        command.current_dir(folder).stdin(Stdio::null()).output()
    };
    let output = run(&["--release", "8"])?;
    // Java 8 itself has no such option.
    if !output.status.success() && !run(&[])?.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(classes)
}
