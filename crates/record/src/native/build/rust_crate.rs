//! What the probes must know of the crate that cargo is compiling, beyond its code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use regex::Regex;
use runsayer_llvm::{CrateDependency, NameClash, RustCrate};
use walkdir::WalkDir;

use super::rustc_arguments::{RustcArguments, inputs_in};
use crate::native::packages::{Package, is_downloaded, is_vendored};

/// A function under an attribute such as `#[test]` or `#[rstest]`, and that one's indentation.
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([ \t]*)#\[[\w:]*test[^{};]*?\bfn\s+(?:r#)?(\w+)").expect("a valid pattern")
});

pub fn describe(arguments: &RustcArguments) -> RustCrate {
    let dependency = |(name, dependency_file): (&str, PathBuf)| {
        let package = Package::of(inputs_in(&dependency_file).first()?)?;
        let is_others = is_downloaded(&package.folder) || is_vendored(&package.folder);
        is_others.then(|| CrateDependency { name: name.to_owned(), package: package.name })
    };
    let has_harness = arguments.has("--test");
    RustCrate {
        name: arguments.crate_name().to_owned(),
        package: env::var("CARGO_PKG_NAME").ok(),
        dependencies: arguments.dependencies().filter_map(dependency).collect(),
        is_one_test: !has_harness && arguments.values("--cfg").any(|name| name == "test"),
        name_clash: has_harness.then(|| name_clash(arguments)).flatten(),
    }
}

/// A program may have the name of its package's library, and an integration test that of either.
/// Their tests are compiled apart, so only their sources tell which have the same names.
fn name_clash(arguments: &RustcArguments) -> Option<NameClash> {
    let (name, package) = (arguments.crate_name(), env::var("CARGO_PKG_NAME").ok()?);
    let library = arguments.dependencies().find(|(library, _)| *library == name);
    let is_program = |(variable, _): (_, _)| {
        let variable = std::ffi::OsString::into_string(variable).unwrap_or_default();
        variable.strip_prefix("CARGO_BIN_EXE_").is_some_and(|rest| rest.replace('-', "_") == name)
    };
    (library.is_some() || env::vars_os().any(is_program)).then_some(())?;

    let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?).join("src");
    let files = WalkDir::new(&folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let files = files.filter(|file| file.extension().is_some_and(|extension| extension == "rs"));
    let shared = library.map(|(_, file)| inputs_in(&file)).unwrap_or_default();
    let target = env::var("CARGO_BIN_NAME").map_or(name.to_owned(), |name| format!("bin/{name}"));
    let root = std::path::absolute(arguments.root()).ok()?;
    let own = modules_of(&root);
    let mut tests = BTreeSet::new();
    for file in files.filter(|file| shared.contains(file) || !own.contains(file)) {
        let is_root = file == folder.join("lib.rs") || file == folder.join("main.rs");
        let text = fs::read_to_string(file).unwrap_or_default();
        let test = |found: regex::Captures| (found[2].to_owned(), is_root && found[1].is_empty());
        tests.extend(TEST.captures_iter(&text).map(test));
    }
    Some(NameClash { prefix: format!("{package}::{target}"), tests })
}

/// A crate's first file, and those of the modules that it declares.
fn modules_of(root: &Path) -> BTreeSet<PathBuf> {
    let declaration = Regex::new(r"\bmod\s+(\w+)\s*;").expect("a valid pattern");
    let mut pending = vec![(root.to_owned(), root.with_file_name(""))];
    let mut files = BTreeSet::new();
    while let Some((file, folder)) = pending.pop() {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        for found in declaration.captures_iter(&text) {
            let below = folder.join(&found[1]);
            pending.push((below.with_extension("rs"), below.clone()));
            pending.push((below.join("mod.rs"), below));
        }
        files.insert(file);
    }
    files
}
