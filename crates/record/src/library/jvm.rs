//! Starts the child for a jar or a folder of classes, and reads their control flow.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;
use zip::ZipArchive;

use super::Flow;
use crate::cache::embedded;
use crate::error::Result;
use crate::jvm::javac;

/// An entry that unpacks to more is no class.
const LARGEST_CLASS: u64 = 16 << 20;

const FILES: &[(&str, &[u8])] = &embedded!["relations/jvm/runsayer/relations":
    "Call.java",
    "Callee.java",
    "Catalogue.java",
    "Checks.java",
    "ClassFile.java",
    "Form.java",
    "Function.java",
    "Hierarchy.java",
    "Json.java",
    "Main.java",
    "Names.java",
    "Plain.java",
    "Target.java",
];

pub const SUPPORT: [&str; 2] = [
    include_str!("../../../../probes/relations/jvm/runsayer/relations/Checks.java"),
    include_str!("../../../../probes/relations/jvm/runsayer/relations/Plain.java"),
];

pub fn command(library: &Path, dependencies: &[PathBuf]) -> Result<Command> {
    let javac = javac::of_the_user()?;
    let classes = javac::compile_once(&javac, "relations", FILES)?;
    let mut command = Command::new(javac.with_file_name("java"));
    command.args([
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Xmx1g",
        "-Djava.awt.headless=true",
    ]);
    command.arg("-cp").arg(classes).arg("runsayer.relations.Main").arg(library).args(dependencies);
    Ok(command)
}

pub fn flows(library: &Path) -> io::Result<Vec<Flow>> {
    let classes = if library.is_dir() { in_folder(library)? } else { in_jar(library)? };
    let graphs = runsayer_classfile::graphs(classes.iter().map(Vec::as_slice));
    let flows = graphs.methods.into_iter().map(|it| Flow {
        code: it.key,
        name: it.name,
        labels: it.labels.into_iter().map(Into::into).collect(),
        edges: it.edges,
        calls: it.calls,
    });
    Ok(flows.collect())
}

fn in_folder(folder: &Path) -> io::Result<Vec<Vec<u8>>> {
    let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let classes = files.filter(|file| file.path().extension().is_some_and(|it| it == "class"));
    classes.map(|file| fs::read(file.path())).collect()
}

fn in_jar(jar: &Path) -> io::Result<Vec<Vec<u8>>> {
    let (mut archive, mut classes) =
        (ZipArchive::new(BufReader::new(File::open(jar)?))?, Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        if entry.name_raw().ends_with(b".class") && !entry.name_raw().starts_with(b"META-INF/") {
            let mut class = Vec::new();
            entry.take(LARGEST_CLASS).read_to_end(&mut class)?;
            classes.push(class);
        }
    }
    Ok(classes)
}
