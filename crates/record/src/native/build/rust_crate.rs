//! What a command line of rustc or rustdoc asks for, and what the probes must know of its crate.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use regex::Regex;
use runsayer_llvm::{CrateDependency, NameClash, RustCrate};
use walkdir::WalkDir;

use crate::native::packages::{CargoPackage, is_downloaded, is_vendored};
use crate::paths::{has_extension, paths_of};

/// A function under an attribute such as `#[test]` or `#[rstest]`, and that one's indentation.
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([ \t]*)#\[[\w:]*test[^{};]*?\bfn\s+(?:r#)?(\w+)").expect("a valid pattern")
});

/// The words as they were given, and as text with each `@file` read.
pub struct RustcArguments {
    given: Vec<OsString>,
    words: Vec<String>,
}

impl RustcArguments {
    pub fn parse(given: &[OsString]) -> Self {
        let read = |word: &OsString| {
            let word = word.to_string_lossy();
            match word.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()) {
                Some(text) => text.lines().map(String::from).collect(),
                None => vec![word.into_owned()],
            }
        };
        Self { given: given.to_vec(), words: given.iter().flat_map(read).collect() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|given| given == word)
    }

    /// The values of an option, joined to it or not.
    pub fn values<'w>(&'w self, option: &'w str) -> impl Iterator<Item = &'w str> {
        let value = move |(at, word): (usize, &'w String)| match word.strip_prefix(option)? {
            "" => self.words.get(at + 1).map(String::as_str),
            joined if option.starts_with("--") => joined.strip_prefix('='),
            joined => Some(joined),
        };
        self.words.iter().enumerate().filter_map(value)
    }

    /// The last value of an option of `-C`; empty if it was given without one.
    pub fn setting(&self, name: &str) -> Option<&str> {
        let settings = self.values("-C").chain(self.values("--codegen")).map(split_setting);
        settings.filter(|(given, _)| given == name).last().map(|(_, value)| value)
    }

    /// The words as they were given, less these options of `-C`.
    pub fn without_settings(&self, names: &[&str]) -> Vec<OsString> {
        let is_unwanted = |setting: &str| names.contains(&split_setting(setting).0.as_str());
        let (mut given, mut kept) = (self.given.iter().peekable(), Vec::new());
        while let Some(word) = given.next() {
            let text = word.to_string_lossy();
            let is_dropped = match text.strip_prefix("-C").or(text.strip_prefix("--codegen")) {
                Some("") => given.next_if(|next| is_unwanted(&next.to_string_lossy())).is_some(),
                joined => joined.is_some_and(|joined| is_unwanted(joined.trim_start_matches('='))),
            };
            kept.extend((!is_dropped).then(|| word.clone()));
        }
        kept
    }

    pub fn crate_name(&self) -> &str {
        self.values("--crate-name").next().unwrap_or_default()
    }

    /// The crate's first file.
    pub fn root(&self) -> PathBuf {
        self.words.iter().find(|word| word.ends_with(".rs")).map(PathBuf::from).unwrap_or_default()
    }

    /// The target, if it is one that probes do not work on.
    pub fn foreign_target(&self) -> Option<&str> {
        let is_native = |target: &&str| {
            target.starts_with(std::env::consts::ARCH) && target.ends_with("linux-gnu")
        };
        self.values("--target").find(|target| !is_native(target))
    }

    pub fn output(&self, prefix: &str, extension: &str) -> Option<PathBuf> {
        let (name, suffix) = (self.crate_name(), self.setting("extra-filename").unwrap_or(""));
        let folder = Path::new(self.values("--out-dir").next()?);
        Some(folder.join(format!("{prefix}{name}{suffix}.{extension}")))
    }

    /// The crates that it depends on directly: each one's own name, and its dependency file.
    pub fn dependencies(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        self.values("--extern").filter_map(|given| {
            let library = Path::new(given.split_once('=')?.1);
            let stem = library.file_stem()?.to_str()?.strip_prefix("lib")?;
            Some((stem.split('-').next()?, library.with_file_name(format!("{stem}.d"))))
        })
    }
}

/// rustc takes `_` for `-` in a name.
fn split_setting(setting: &str) -> (String, &str) {
    let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
    (name.replace('_', "-"), value)
}

/// The files that rustc read. Each has a rule without prerequisites in the dependency file.
pub fn inputs_in(dependency_file: &Path) -> Vec<PathBuf> {
    let rules = fs::read_to_string(dependency_file).unwrap_or_default();
    let targets = rules.lines().filter_map(|rule| rule.strip_suffix(':'));
    targets.filter_map(|path| std::path::absolute(path.replace("\\ ", " ")).ok()).collect()
}

pub fn describe(arguments: &RustcArguments) -> RustCrate {
    let dependency = |(name, dependency_file): (&str, PathBuf)| {
        let package = CargoPackage::of(inputs_in(&dependency_file).first()?)?;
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
    let files = paths_of(WalkDir::new(&folder)).filter(|file| has_extension(file, &["rs"]));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_read_and_dropped_in_each_of_its_spellings() {
        for given in ["-C lto=fat", "-Clto=fat", "--codegen lto=fat", "--codegen=lto=fat"] {
            let line = format!("-C opt_level=1 {given} --target-x a.rs");
            let words: Vec<_> = line.split(' ').map(OsString::from).collect();
            let arguments = RustcArguments::parse(&words);
            assert_eq!(arguments.setting("lto"), Some("fat"));
            assert_eq!(arguments.setting("opt-level"), Some("1"));
            assert_eq!(arguments.foreign_target(), None);
            let kept = ["-C", "opt_level=1", "--target-x", "a.rs"];
            assert_eq!(arguments.without_settings(&["lto"]), kept);
        }
    }
}
