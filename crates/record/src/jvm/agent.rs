//! The agent's source, embedded here and compiled once by the user's own JDK.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use runsayer_trace::Digest;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::javac;
use crate::cache::{self, embedded};
use crate::error::Result;

pub const GRADLE_SCRIPT: &str = "rerun-tests.gradle";
const PACKAGE: &str = "java/runsayer";
const JAR: &str = "agent.jar";

const WIRE: (&str, &[u8]) =
    ("agent/java/runsayer/Wire.java", include_bytes!(concat!(env!("OUT_DIR"), "/Wire.java")));

fn all_files() -> impl Iterator<Item = &'static (&'static str, &'static [u8])> {
    embedded::JVM_AGENT.iter().chain([&WIRE])
}

/// Changes whenever the agent or the rewriter does.
pub fn version() -> Digest {
    static VERSION: LazyLock<Digest> = LazyLock::new(|| {
        let rewriter = runsayer_classfile::VERSION.as_bytes();
        Digest::of_parts(all_files().map(|&(_, content)| content).chain([rewriter]))
    });
    *VERSION
}

/// Gives the folder in the cache that holds the agent's files.
pub fn unpack() -> Result<PathBuf> {
    cache::unpack(&format!("jvm-{}", version()), all_files())
}

/// Gives the agent's jar, or says why there is none. It is for Java 8, so any JVM can use it.
pub fn build(files: &Path, words: &[OsString]) -> std::result::Result<PathBuf, String> {
    let jar = files.join(JAR);
    if !jar.exists() {
        let javac = javac::find(Path::new(&words[0])).ok_or(
            "recording a JVM needs javac, once, to compile the recorder's agent; install a JDK, \
             and put it on PATH or in JAVA_HOME",
        )?;
        tracing::debug!(javac = %javac.display(), jar = %jar.display(), "compiling the JVM agent");
        compile(&javac, files).and_then(|bytes| cache::write(&jar, &bytes)).map_err(|cause| {
            format!("{} cannot compile the recorder's agent: {cause}", javac.display())
        })?;
    }
    Ok(jar)
}

fn compile(javac: &Path, files: &Path) -> io::Result<Vec<u8>> {
    let sources = all_files().map(|&(path, _)| path).filter(|path| path.starts_with("agent/"));
    let options = ["-implicit:none", "-sourcepath", "stubs", "-cp", "stubs"];
    let arguments: Vec<_> = options.into_iter().chain(sources).collect();
    let classes = javac::compile(javac::OLDEST_RELEASE, javac, files, &arguments)?;
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    jar.start_file("META-INF/MANIFEST.MF", stored)?;
    writeln!(jar, "Premain-Class: java.runsayer.Agent\nBoot-Class-Path: {JAR}")?;
    writeln!(jar, "Can-Retransform-Classes: true")?;
    for entry in fs::read_dir(classes.path().join(PACKAGE))? {
        let entry = entry?;
        jar.start_file(format!("{PACKAGE}/{}", entry.file_name().display()), stored)?;
        jar.write_all(&fs::read(entry.path())?)?;
    }
    Ok(jar.finish()?.into_inner())
}
