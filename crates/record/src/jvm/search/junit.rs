//! Writes a search's examples as JUnit tests.

use std::collections::BTreeSet;
use std::fs;
use std::path::{self, Path};

use runsayer_trace::call_outcome::{
    CallEnding, ChangedObservation, ExampleTest, MESSAGE, PRINTED, RAISES, RESULT,
};
use runsayer_trace::words;
use walkdir::WalkDir;

use super::call_source::{CallSource, quoted};
use super::types::JavaImports;
use crate::paths::{has_extension, is_named};

const MOST_CHECKS: usize = 3;
/// So many files near the new one are looked at, to see which JUnit the project has.
const MOST_FILES: usize = 5000;
/// What `Observations.java` and `Literals.java` write without its package.
const UNQUALIFIED: [&str; 2] = ["Arrays", "HashSet"];
/// The value of an expression that throws.
const FAILS: &str = "raises an error";

struct JUnitWriter {
    is_jupiter: bool,
    imports: JavaImports,
    assertions: BTreeSet<&'static str>,
}

pub fn test_file(tests: &[ExampleTest], file: &Path) -> String {
    let file = &path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let (package, class) = (package_of_test(file), file.file_stem().unwrap_or_default().display());
    let (imports, assertions) = Default::default();
    let mut writer = JUnitWriter { is_jupiter: has_jupiter(file), imports, assertions };
    writer.imports.name(&format!("{package}.{class}"));
    let mut names = BTreeSet::new();
    let methods = Vec::from_iter(tests.iter().filter_map(|test| {
        let name = method_name(&test.name);
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let name = [name.clone()].into_iter().chain(numbered).find(|own| names.insert(own.clone()));
        writer.method(&name?, test)
    }));
    let holder = if writer.is_jupiter { "jupiter.api.Assertions" } else { "Assert" };
    let statics = writer.assertions.iter();
    let statics = statics.map(|name| format!("import static org.junit.{holder}.{name};\n"));
    let sections = [
        if package.is_empty() { String::new() } else { format!("package {package};\n") },
        statics.collect(),
        writer.imports.lines(&package).map(|line| line + "\n").collect(),
        format!(
            "/** Calls on which two versions of the code differ. */\npublic class {class} {{\n{}}}\n",
            methods.join("\n")
        ),
    ];
    Vec::from_iter(sections.into_iter().filter(|section| !section.is_empty())).join("\n")
}

impl JUnitWriter {
    fn method(&mut self, name: &str, test: &ExampleTest) -> Option<String> {
        let (expected, source) = (&test.expected, CallSource::of(&test.call, &mut self.imports)?);
        let (skip, mark) = match self.is_jupiter {
            true => ("org.junit.jupiter.api.Disabled", "org.junit.jupiter.api.Test"),
            false => ("org.junit.Ignore", "org.junit.Test"),
        };
        let obstacle = match expected.ending {
            CallEnding::Endless => Some("it does not end"),
            _ => expected.reads_clock.then_some("it reads the clock; stop that first"),
        };
        let mut lines = vec![format!("/** {} */", test.remark)];
        lines.extend(
            obstacle.map(|why| format!("@{}({})", self.imports.name(skip), quoted(why, '"'))),
        );
        lines.push(format!("@{}", self.imports.name(mark)));
        lines.push(format!("public void {name}() throws Exception {{"));
        let body = match expected.value_of(RAISES) {
            Some(kind) => self.of_error(source, kind, test),
            None => self.of_result(source, test),
        };
        lines.extend(indented(body).chain(["}".into()]));
        Some(indented(lines).map(|line| line + "\n").collect())
    }

    fn of_error(&mut self, source: CallSource, kind: &str, test: &ExampleTest) -> Vec<String> {
        let class = match test.expected.error_module.as_str() {
            "" => self.imports.name(kind),
            package => self.imports.name(&format!("{package}.{kind}")),
        };
        let steps = source.statements.into_iter().chain([format!("{};", source.expression)]);
        let mut lines = self.throwing(steps.collect(), &class, "error");
        for ChangedObservation { expression, values: [other, value] } in &test.checks {
            if expression == RAISES {
                let other = quoted(other.rsplit('$').next().unwrap_or(other), '"');
                let own = "error.getClass().getSimpleName()";
                lines.push(self.assert("assertNotEquals", &[&other, own]));
            } else if expression == MESSAGE && test.expected.ending == CallEnding::Raised {
                lines.extend(self.check("error.getMessage()", value, other));
            }
        }
        lines
    }

    /// It leaves what was thrown in a variable. JUnit 4 has no `assertThrows` before 4.13.
    fn throwing(&mut self, steps: Vec<String>, class: &str, name: &str) -> Vec<String> {
        let (first, last) = if self.is_jupiter {
            self.assertions.insert("assertThrows");
            let first = format!("Throwable {name} = assertThrows({class}.class, () -> {{");
            (vec![first], vec!["});".to_owned()])
        } else {
            let check = self.assert("assertTrue", &[&format!("{name} instanceof {class}")]);
            let catch = ["} catch (Throwable thrown) {".into(), format!("    {name} = thrown;")];
            let first = vec![format!("Throwable {name} = null;"), "try {".into()];
            (first, catch.into_iter().chain(["}".into(), check]).collect())
        };
        first.into_iter().chain(indented(steps)).chain(last).collect()
    }

    fn of_result(&mut self, source: CallSource, test: &ExampleTest) -> Vec<String> {
        let CallSource { statements: mut lines, expression, result_type, .. } = source;
        lines.push(match result_type {
            Some(class) => format!("{class} {RESULT} = {expression};"),
            None => format!("{expression};"),
        });
        // Where the other version throws, whatever the call gives is worth checking.
        let seen =
            test.expected.seen.iter().filter(|(path, value)| path != PRINTED && is_literal(value));
        let first = Vec::from_iter(seen.take(1).map(|(expression, value)| ChangedObservation {
            expression: expression.clone(),
            values: [String::new(), value.clone()],
        }));
        let checks = if test.checks.is_empty() { &first } else { &test.checks };
        let checks = &checks[..checks.len().min(MOST_CHECKS)];
        for (number, ChangedObservation { expression, values: [other, value] }) in (1..).zip(checks)
        {
            for name in UNQUALIFIED {
                if [expression, value].iter().any(|text| words(text).any(|word| word == name)) {
                    self.imports.name(&format!("java.util.{name}"));
                }
            }
            if expression == PRINTED {
                lines = self.capturing(lines);
                lines.extend(self.check("printed.toString(\"UTF-8\")", value, other));
            } else if value == FAILS {
                let step = format!("String.valueOf((Object) {expression});");
                lines.extend(self.throwing(vec![step], "Exception", &format!("error{number}")));
            } else {
                lines.extend(self.check(expression, value, other));
            }
        }
        lines
    }

    /// The statements keep their place, since later ones use their variables.
    fn capturing(&mut self, steps: Vec<String>) -> Vec<String> {
        let [buffer, stream] = ["java.io.ByteArrayOutputStream", "java.io.PrintStream"]
            .map(|own| self.imports.name(own));
        let first = [
            format!("{stream} console = System.out;"),
            format!("{buffer} printed = new {buffer}();"),
            format!("System.setOut(new {stream}(printed, true, \"UTF-8\"));"),
        ];
        first.into_iter().chain(steps).chain(["System.setOut(console);".into()]).collect()
    }

    /// None if nothing can be said but that the expression has a value.
    fn check(&mut self, subject: &str, value: &str, other: &str) -> Option<String> {
        // JUnit 4 refuses two doubles, and cannot choose between a number and its wrapper.
        let is_number = |text: &str| !text.starts_with(['"', 'A', 'n']);
        let typed = |literal: &str| match self.is_jupiter || !is_number(literal) {
            true => literal.to_owned(),
            false if literal.starts_with('-') => format!("(Object) ({literal})"),
            false => format!("(Object) {literal}"),
        };
        let (name, expected) = match value {
            "null" => ("assertNull", None),
            _ if is_literal(value) => ("assertEquals", Some(typed(value))),
            _ if other == "null" => ("assertNotNull", None),
            _ if is_literal(other) => ("assertNotEquals", Some(typed(other))),
            _ => {
                let (_, digest) = value.rsplit_once('…').filter(|_| value.starts_with('"'))?;
                let hash = format!("{subject}.hashCode()");
                return Some(self.assert("assertEquals", &[&format!("0x{digest}"), &hash]));
            }
        };
        for name in UNQUALIFIED.iter().filter(|name| expected.iter().any(|own| own.contains(*name)))
        {
            self.imports.name(&format!("java.util.{name}"));
        }
        Some(self.assert(name, &Vec::from_iter(expected.as_deref().into_iter().chain([subject]))))
    }

    fn assert(&mut self, name: &'static str, arguments: &[&str]) -> String {
        self.assertions.insert(name);
        format!("{name}({});", arguments.join(", "))
    }
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("    {line}"))
}

fn is_literal(value: &str) -> bool {
    let is_marked = ["…", "<identity>"].iter().any(|mark| value.contains(mark));
    !value.is_empty() && !value.starts_with('<') && value != FAILS && !is_marked
}

fn method_name(title: &str) -> String {
    let mut name = String::new();
    for word in words(title).filter(|word| word.is_ascii() && !word.is_empty()) {
        let (first, rest) = word.split_at(1);
        name += &if name.is_empty() { first.to_lowercase() } else { first.to_uppercase() };
        name += rest;
    }
    name
}

/// The folders below the last `java`, or else below the last folder of tests or of sources.
pub fn package_of_test(file: &Path) -> String {
    let below = |names: &[&str]| {
        let root = file.ancestors().find(|folder| is_named(folder, names))?;
        file.parent()?.strip_prefix(root).ok()
    };
    let in_project = |below: &&Path| {
        let mut folders = file.ancestors().skip(1).take(below.iter().count());
        !folders.any(is_top_of_a_project)
    };
    let roots = [&["java"][..], &["test", "tests", "src"]];
    let folders = roots.into_iter().filter_map(below).find(in_project);
    folders.map(|folders| folders.to_string_lossy().replace('/', ".")).unwrap_or_default()
}

fn is_top_of_a_project(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// As the nearest tests have it. With none, the newer is the better guess.
fn has_jupiter(file: &Path) -> bool {
    for folder in file.ancestors().skip(1) {
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let entries = WalkDir::new(folder).into_iter().filter_entry(is_visible).flatten();
        let sources = entries.take(MOST_FILES).map(walkdir::DirEntry::into_path);
        let sources = sources.filter(|own| own != file && has_extension(own, &["java", "kt"]));
        let mut has_older = false;
        for source in sources.filter_map(|own| fs::read_to_string(own).ok()) {
            if source.contains("org.junit.jupiter") {
                return true;
            }
            has_older |= source.contains("org.junit.") || source.contains("junit.framework");
        }
        if has_older || is_top_of_a_project(folder) {
            return !has_older;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_package_is_read_from_the_path_within_the_project() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().join("java/my-shop");
        fs::create_dir_all(top.join(".git")).unwrap();
        let cases =
            [("src/test/java/com/test/shop", "com.test.shop"), ("test/shop", "shop"), ("", "")];
        for (below, package) in cases {
            assert_eq!(package_of_test(&top.join(below).join("FoundTest.java")), package);
        }
    }
}
