//! The JVM's part in a search: its driver, and its examples as Java.

mod call_source;
mod junit;
mod types;

pub use call_source::quoted;
pub use junit::package_of_test;

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use runsayer_trace::call_outcome::{CallOutcome, ExampleTest};
use runsayer_trace::term::CallTerm;
use runsayer_trace::{StartMode, Unit};

use super::source_index::is_source;
use crate::error::{Error, Result};
use crate::language::{DriverRequest, SearchDriver, SearchLanguage};
use crate::paths::file_name;
use call_source::CallSource;
use types::JavaImports;

/// Before an entry of the class path that has the project's classes, as in `NotedCalls.java`.
const OWN: &str = "own:";
/// Tests run with assertions. Probes need more stack, and a driver seldom lives to repay a JIT.
const JVM_OPTIONS: [&str; 6] = [
    "-ea",
    "-Xss4m",
    "-Xmx512m",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Djava.awt.headless=true",
];
/// `CallScript.java` knows no such word, and so skips the call.
const UNFIT: &str = "do unfit call";

pub struct JvmSearch;

impl SearchLanguage for JvmSearch {
    fn has_unit(&self, unit: &Unit) -> bool {
        is_source(unit.path.as_ref())
    }

    /// The agent noted its `java`, and then the class path.
    fn driver(&self, request: &DriverRequest) -> Result<SearchDriver> {
        let refusal = |cause| Error::BadCommand { cause };
        let (java, entries) =
            request.launch.split_first().ok_or_else(|| refusal("no JVM was seen".into()))?;
        let class_path = class_path(entries, request.moved).map_err(refusal)?;
        let class_path = env::join_paths(class_path)
            .map_err(|_| refusal("a folder on the class path has a `:` in its name".into()))?;
        let mut words = vec![java.into()];
        words.extend(JVM_OPTIONS.map(Into::into));
        words.extend(["-cp".into(), class_path, "java.runsayer.SearchDriver".into()]);
        words.push(request.seed.to_string().into());
        Ok(SearchDriver { words, environment: Vec::new(), start_mode: StartMode::KeptAlive })
    }

    fn driver_input(&self, call: &CallTerm) -> String {
        let source = CallSource::of(call, &mut JavaImports::default());
        source.map_or_else(|| UNFIT.into(), |source| source.script)
    }

    fn source(&self, call: &CallTerm, _: &CallOutcome) -> String {
        let mut imports = JavaImports::default();
        let Some(source) = CallSource::of(call, &mut imports) else { return String::new() };
        let last = format!("{};", source.expression);
        Vec::from_iter(imports.lines("").chain(source.statements).chain([last])).join("\n")
    }

    fn test_file(&self, tests: &[ExampleTest], file: &Path) -> String {
        junit::test_file(tests, file)
    }
}

/// The noted class path in one version. `moved` has the base's checkout and the working tree, and is
/// empty for the working tree itself.
fn class_path(entries: &[String], moved: &[[PathBuf; 2]]) -> Result<Vec<PathBuf>, String> {
    let own = BTreeSet::from_iter(entries.iter().filter_map(|entry| entry.strip_prefix(OWN)));
    let listed = entries.iter().map(String::as_str).filter(|entry| !entry.starts_with(OWN));
    let (mut class_path, mut has_classes) = (Vec::new(), moved.is_empty());
    for entry in listed.chain(own.iter().copied()) {
        let (path, is_own) = (Path::new(entry), own.contains(entry));
        let in_checkout =
            |[checkout, tree]: &[PathBuf; 2]| Some(checkout.join(path.strip_prefix(tree).ok()?));
        let chosen = match moved.iter().find_map(in_checkout) {
            Some(theirs) if theirs.exists() => {
                has_classes |= is_own;
                theirs
            }
            // The base may share a library that git ignores, but never the working tree's classes.
            _ if is_own && !moved.is_empty() => continue,
            Some(_) if !path.is_file() => continue,
            _ => path.to_owned(),
        };
        // That jar only leads to the working tree's class path.
        if !file_name(&chosen).starts_with("surefirebooter") && !class_path.contains(&chosen) {
            class_path.push(chosen);
        }
    }
    let Some(first) = own.first().filter(|_| !has_classes) else { return Ok(class_path) };
    let below = moved.iter().find_map(|[_, tree]| Path::new(first).strip_prefix(tree).ok());
    Err(match below {
        Some(below) => format!("the base has no {}; make it with --build", below.display()),
        None => format!("the classes in {first} are outside the repository"),
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_base_shares_libraries_but_never_the_classes_of_the_working_tree() {
        let folder = tempfile::tempdir().unwrap();
        let at = |below: &str| folder.path().join(below);
        for made in ["base/classes", "tree/classes", "tree/test-classes"] {
            fs::create_dir_all(at(made)).unwrap();
        }
        for jar in ["tree/library.jar", "tree/new.jar"] {
            fs::write(at(jar), "").unwrap();
        }
        let entry = |mark: &str, below: &str| format!("{mark}{}", at(below).display());
        let entries = [
            entry(OWN, "tree/classes"),
            entry(OWN, "tree/new.jar"),
            entry("", "tree/test-classes"),
            entry("", "tree/classes"),
            entry("", "tree/new.jar"),
            entry("", "tree/library.jar"),
        ];
        let moved = [[at("base"), at("tree")]];
        assert_eq!(
            class_path(&entries, &moved).unwrap(),
            [at("base/classes"), at("tree/library.jar")]
        );
        assert_eq!(class_path(&entries, &[]).unwrap().len(), 4);
        assert_eq!(
            class_path(&entries[1..], &moved).unwrap_err(),
            "the base has no new.jar; make it with --build"
        );
    }
}
