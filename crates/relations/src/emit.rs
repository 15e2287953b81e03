//! Writes the relations that hold as tests for pytest or JUnit. Their inputs are those that were
//! checked, so the tests pass on the code as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Component, Path, PathBuf};

use runsayer_files::{FileKind, OutputFile};
use runsayer_job::Error;

use crate::child::SubjectRuntime;
use crate::search::finding::{RelationTrial, TestTerm};
use crate::search::function::{CallVariant, SubjectFunction};
use crate::search::value::{PlainValue, listed};
use crate::subject::SubjectCode;

/// It marks a file as one that may be written again.
const HEADLINE: &str = "Written by `runsayer relations check --emit`. ";

/// One relation of one function.
pub struct RelationTest<'a> {
    pub function: usize,
    pub relation: &'a str,
    pub statement: &'a str,
    pub examples: &'a [RelationTrial],
}

/// A file of tests that is yet to be written.
pub struct EmittedFile<'a> {
    path: &'a Path,
    framework: Box<dyn TestFramework>,
}

impl<'a> EmittedFile<'a> {
    /// Refuses a file that could not be written, before any work is done for it.
    pub fn new(path: &'a Path, is_junit_4: bool, subject: &SubjectCode) -> Result<Self, Error> {
        output_file(path)?;
        let absolute = path::absolute(path).map_err(Error::writing(path))?;
        let folder = absolute.parent().unwrap_or(&absolute);
        let name = path.file_name().unwrap_or_default().to_string_lossy();

        let is_python = matches!(subject.launcher.runtime, SubjectRuntime::Python { .. });
        let framework: Box<dyn TestFramework> = match name.rsplit_once('.') {
            Some((_, "py")) if is_python => {
                let root = subject.root.as_deref().filter(|root| !is_installed(root));
                Box::new(PytestTests { root: root.map(|root| relative(root, folder)) })
            }
            Some((class, "java")) if !is_python && is_identifier(class) => {
                Box::new(JUnitTests { package: package(folder), class: class.into(), is_junit_4 })
            }
            _ if is_python => return Err(Error::in_file(path, "name it like test_relations.py")),
            _ => return Err(Error::in_file(path, "name it like RelationsTest.java")),
        };
        Ok(Self { path, framework })
    }

    pub fn write(&self, tests: &[RelationTest], subject: &mut SubjectCode) -> Result<(), Error> {
        let framework = &*self.framework;
        let calls = tests.iter().flat_map(|test| test.examples).flat_map(|example| &example.calls);
        let (mut names, mut wrappers, mut helpers) =
            (UniqueNames::default(), BTreeMap::new(), Vec::new());
        for variant in calls.map(|call| &call.variant).collect::<BTreeSet<_>>() {
            let function = &subject.functions[variant.function];
            let name = names.unique(&format!("call_{}", short_name(function)));
            let request = ("wrapper", function.index_in_child, &variant.forms, &name);
            helpers.push(subject.ask(&request)?);
            wrappers.insert(variant, name);
        }
        helpers.extend(framework.support());
        let imports = helpers.iter().flat_map(|helper| helper.imports.clone()).collect();
        let helpers: Vec<_> = helpers.iter().map(|helper| helper.code.trim().to_owned()).collect();

        let check = |example: &RelationTrial| {
            let sides = example.sides.as_ref()?.each_ref();
            let [left, right] = sides.map(|(term, _)| source_of(term, framework, &wrappers));
            let (comparison, tolerance) = (example.strictest_symbol(), example.tolerance);
            Some(format!("    check({left}, {comparison:?},\n          {right}, {tolerance:?})"))
        };
        let mut names = UniqueNames::default();
        let source = |test: &RelationTest| {
            let function = &subject.functions[test.function];
            let name = names.unique(&format!("{}_{}", short_name(function), test.relation));
            let comment = format!("{}: {}", function.title(), test.statement);
            // Nothing in it may end a comment or start an escape.
            let comment = comment.replace(|c: char| c.is_control() || c == '\\', " ");
            framework.test(&name, &comment, &Vec::from_iter(test.examples.iter().filter_map(check)))
        };
        let tests: Vec<_> = tests.iter().map(source).collect();
        output_file(self.path)?.write(&framework.file(imports, &tests, &helpers))
    }
}

fn output_file(path: &Path) -> Result<OutputFile, Error> {
    let is_java = path.extension().is_some_and(|ending| ending == "java");
    OutputFile::new(path, if is_java { FileKind::JavaTests } else { FileKind::PythonTests })
}

/// Source code, as the child process of a language gives it.
#[derive(serde::Deserialize)]
struct SourceSnippet {
    imports: Vec<String>,
    code: String,
}

impl SourceSnippet {
    fn of(source: &str, is_import: fn(&str) -> bool) -> Self {
        let (imports, code): (Vec<_>, Vec<_>) = source.lines().partition(|line| is_import(line));
        Self { imports: imports.into_iter().map(Into::into).collect(), code: code.join("\n") }
    }
}

trait TestFramework {
    /// The child process's own code for comparing and converting values, to be pasted.
    fn support(&self) -> [SourceSnippet; 2];

    fn literal(&self, value: &PlainValue) -> String;

    /// `checks` are calls of the support code.
    fn test(&self, name: &str, comment: &str, checks: &[String]) -> String;

    fn file(&self, imports: BTreeSet<String>, tests: &[String], helpers: &[String]) -> String;
}

fn source_of(
    term: &TestTerm,
    framework: &dyn TestFramework,
    names: &BTreeMap<&CallVariant, String>,
) -> String {
    let inner = |term| source_of(term, framework, names);
    match term {
        TestTerm::Literal(value) => framework.literal(value),
        TestTerm::Call(variant, arguments) => {
            format!("{}({})", names[variant], listed(arguments.iter().map(inner)))
        }
        TestTerm::Unary(unary, operand) => {
            let names =
                ["total", "smallest", "largest", "magnitude", "reverse", "ordered", "transpose"];
            format!("{}({})", names[*unary as usize], inner(operand))
        }
        TestTerm::Binary(binary, operands) => {
            let [left, right] = operands.each_ref().map(inner);
            format!("combine({left}, {:?}, {right})", binary.symbol())
        }
    }
}

/// The function's own name, after that of its class if it has one.
fn short_name(function: &SubjectFunction) -> String {
    let mut parts = function.name.rsplit(['.', '$']);
    let (own, class) = (parts.next().unwrap_or_default(), parts.next());
    let class = class.filter(|name| name.starts_with(char::is_uppercase));
    class.map_or_else(|| own.to_owned(), |class| format!("{class}_{own}"))
}

/// Identifiers that differ.
#[derive(Default)]
struct UniqueNames(BTreeSet<String>);

impl UniqueNames {
    fn unique(&mut self, wanted: &str) -> String {
        let plain = wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let numbered = (2..).map(|nth| format!("{plain}_{nth}"));
        let mut candidates = [plain.clone()].into_iter().chain(numbered);
        candidates.find(|name| self.0.insert(name.clone())).expect("there is no end of numbers")
    }
}

const DOCSTRING: &str = r#"""""#;

struct PytestTests {
    /// The folder to import the code from, relative to that of the tests. None if it is installed.
    root: Option<PathBuf>,
}

impl TestFramework for PytestTests {
    fn support(&self) -> [SourceSnippet; 2] {
        let files = [include_str!("child/python/checks.py"), include_str!("child/python/plain.py")];
        files.map(|source| {
            let body = source.splitn(3, DOCSTRING).last().unwrap_or(source);
            SourceSnippet::of(body, |line| line.starts_with("import ") || line.starts_with("from "))
        })
    }

    fn literal(&self, value: &PlainValue) -> String {
        match value {
            PlainValue::Number(number) if !number.is_finite() => format!("float(\"{number}\")"),
            PlainValue::Text(_) => value.to_json().to_string(),
            PlainValue::List(items) => {
                format!("[{}]", listed(items.iter().map(|item| self.literal(item))))
            }
            number => number.to_string(),
        }
    }

    fn test(&self, name: &str, comment: &str, checks: &[String]) -> String {
        let lines: String = checks.iter().map(|check| format!("\n{check}")).collect();
        format!("def test_{name}():\n    # {comment}{lines}")
    }

    fn file(&self, mut imports: BTreeSet<String>, tests: &[String], helpers: &[String]) -> String {
        imports.extend(["import os".into(), "import sys".into()]);
        let (plain, named): (Vec<_>, Vec<_>) =
            imports.into_iter().partition(|line| line.starts_with("import"));
        let mut head =
            format!("{DOCSTRING}{HEADLINE}{DOCSTRING}\n\n{}", [plain, named].concat().join("\n"));
        if let Some(root) = &self.root {
            let root = self.literal(&PlainValue::Text(root.display().to_string()));
            head +=
                &format!("\n\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), {root}))");
        }
        [&[head], tests, helpers].concat().join("\n\n\n") + "\n"
    }
}

fn is_installed(root: &Path) -> bool {
    root.ends_with("site-packages") || root.ends_with("dist-packages")
}

/// The path to `goal` from `start`. Both are absolute.
fn relative(goal: &Path, start: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in start.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    let shared = goal.components().zip(plain.components()).take_while(|(a, b)| a == b).count();
    let up = plain.components().skip(shared).map(|_| Component::ParentDir);
    [Component::CurDir].into_iter().chain(up).chain(goal.components().skip(shared)).collect()
}

/// The support class whose methods the tests call by their bare names.
const CHECKS: &str = "final class Checks {";

struct JUnitTests {
    package: Option<String>,
    class: String,
    is_junit_4: bool,
}

impl TestFramework for JUnitTests {
    fn support(&self) -> [SourceSnippet; 2] {
        let files = [include_str!("child/jvm/Checks.java"), include_str!("child/jvm/Plain.java")];
        files.map(|source| {
            let (_package, body) = source.split_once('\n').unwrap_or_default();
            let snippet = SourceSnippet::of(body, |line| line.starts_with("import "));
            let code = match snippet.code.split_once(CHECKS) {
                Some((_, body)) => body.trim_end().trim_end_matches('}').replace("\n    ", "\n"),
                None => snippet.code.replacen("\nfinal class", "\nstatic final class", 1),
            };
            SourceSnippet { code, ..snippet }
        })
    }

    fn literal(&self, value: &PlainValue) -> String {
        let leaves = value.leaves();
        let element = match leaves.first() {
            Some(PlainValue::Integer(_)) => "long",
            _ => "double",
        };
        match value {
            PlainValue::List(_) => {
                format!("new {element}{} {}", "[]".repeat(value.rank().into()), braced(value))
            }
            leaf => braced(leaf),
        }
    }

    fn test(&self, name: &str, comment: &str, checks: &[String]) -> String {
        let lines: String = checks.iter().map(|check| format!("{check};\n")).collect();
        format!("// {comment}\n@Test\npublic void {name}() throws Exception {{\n{lines}}}")
    }

    fn file(&self, mut imports: BTreeSet<String>, tests: &[String], helpers: &[String]) -> String {
        let Self { package, class, is_junit_4 } = self;
        let api = if *is_junit_4 { "org.junit" } else { "org.junit.jupiter.api" };
        imports.insert(format!("import {api}.Test;"));
        let package = package.iter().map(|name| format!("package {name};\n\n")).collect::<String>();
        let imports = imports.into_iter().collect::<Vec<_>>().join("\n");
        let members = [tests, helpers].concat().join("\n\n");
        let indent =
            |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
        let members: String = members.lines().map(indent).collect();
        format!("{package}{imports}\n\n/** {HEADLINE} */\npublic class {class} {{\n{members}}}\n")
    }
}

/// As in an array's initialiser. Only inputs become literals, and they are numbers.
fn braced(value: &PlainValue) -> String {
    match *value {
        PlainValue::List(ref items) => format!("{{{}}}", listed(items.iter().map(braced))),
        PlainValue::Integer(integer) if i32::try_from(integer).is_err() => format!("{integer}L"),
        PlainValue::Number(number) if number.is_nan() => "Double.NaN".into(),
        PlainValue::Number(number) if number.is_infinite() => format!("{:?} / 0", number.signum()),
        _ => value.to_string(),
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Maven and Gradle keep a package's folders below `src/test/java`.
fn package(folder: &Path) -> Option<String> {
    let (_, below) = folder.to_str()?.rsplit_once("/src/test/java/")?;
    Some(below.replace('/', "."))
}
