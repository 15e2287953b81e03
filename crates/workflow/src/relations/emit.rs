//! Puts the relations that hold in a file of tests.

use std::path::{self, Component, Path, PathBuf};

use runsayer_files::{FileKind, OutputFile};
use runsayer_job::Error;
use runsayer_record::library::Runtime;
use runsayer_relations::emit::{self, Framework, JUnit, Pytest, Test};
use serde_json::json;

use super::Row;
use super::target::Target;

pub struct TestFile {
    pub path: PathBuf,
    pub is_junit_4: bool,
}

/// Refuses a file that could not be written, before any work is done for it.
pub(super) fn framework(file: &TestFile, target: &Target) -> Result<Box<dyn Framework>, Error> {
    let TestFile { path, is_junit_4 } = file;
    out_file(path)?;
    let absolute = path::absolute(path).map_err(Error::writing(path))?;
    let folder = absolute.parent().unwrap_or(&absolute);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match (&target.library.runtime, name.rsplit_once('.')) {
        (Runtime::Python { .. }, Some((_, "py"))) => {
            let is_installed = |root: &&PathBuf| {
                root.ends_with("site-packages") || root.ends_with("dist-packages")
            };
            let root = target.root.as_ref().filter(|root| !is_installed(root));
            Ok(Box::new(Pytest { root: root.map(|it| relative(it, folder).display().to_string()) }))
        }
        (Runtime::Jvm { .. }, Some((class, "java"))) if is_identifier(class) => {
            Ok(Box::new(JUnit {
                package: package(folder),
                class: class.into(),
                is_junit_4: *is_junit_4,
            }))
        }
        (Runtime::Python { .. }, _) => Err(Error::in_file(path, "name it like test_relations.py")),
        (Runtime::Jvm { .. }, _) => Err(Error::in_file(path, "name it like RelationsTest.java")),
    }
}

pub(super) fn write(
    path: &Path,
    framework: &dyn Framework,
    rows: &[Row],
    target: &mut Target,
) -> Result<(), Error> {
    let functions = target.functions.clone();
    let tests = rows.iter().filter(|row| row.deserves_test()).map(|row| Test {
        function: &functions[row.function],
        relation: &row.relation,
        statement: &row.statement,
        examples: row.finding.claims(),
    });
    let tests: Vec<_> = tests.collect();
    let names = emit::wrapper_names(&tests, &functions);
    let wrappers = names
        .iter()
        .map(|(way, name)| target.ask(&json!(["wrapper", way.function, way.forms, name])));
    let wrappers = wrappers.collect::<Result<_, _>>()?;
    let source = emit::source(framework, &tests, (&names, wrappers), &target.library.support());
    out_file(path)?.write(&source)
}

fn out_file(path: &Path) -> Result<OutputFile, Error> {
    let is_java = path.extension().is_some_and(|ending| ending == "java");
    OutputFile::new(path, if is_java { FileKind::JavaTests } else { FileKind::PythonTests })
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}

/// Maven and Gradle keep a package's folders below `src/test/java`.
fn package(folder: &Path) -> Option<String> {
    let (_, below) = folder.to_str()?.rsplit_once("/src/test/java/")?;
    Some(below.replace('/', "."))
}

/// The way to `goal` from `start`. Both are absolute.
fn relative(goal: &Path, start: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in start.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    let shared = goal.components().zip(plain.components()).take_while(|(a, b)| a == b).count();
    let up = plain.components().skip(shared).map(|_| Component::ParentDir);
    [Component::CurDir].into_iter().chain(up).chain(goal.components().skip(shared)).collect()
}
