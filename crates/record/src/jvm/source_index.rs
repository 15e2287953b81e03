//! Finds a class's source file by its package and file name, wherever it lies.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

/// Kotlin and Scala, and Java without a build tool, need no folder for each package.
#[derive(Clone, Default)]
pub struct SourceIndex(FxHashMap<String, Vec<PathBuf>>);

pub fn is_source(file: &Path) -> bool {
    file.extension()
        .is_some_and(|it| ["java", "kt", "scala", "groovy"].iter().any(|own| it == *own))
}

impl SourceIndex {
    pub fn of(files: impl Iterator<Item = PathBuf>) -> Self {
        let mut index = Self::default();
        for file in files.filter(|file| is_source(file)) {
            let lines =
                File::open(&file).into_iter().flat_map(|it| BufReader::new(it).split(b'\n'));
            let lines =
                lines.map_while(Result::ok).map(|it| String::from_utf8_lossy(&it).into_owned());
            index.0.entry(package_of(lines)).or_default().push(file);
        }
        index
    }

    /// `package` is written as in a class file: `org/example`.
    pub fn has_package(&self, package: &str) -> bool {
        self.0.contains_key(package)
    }

    /// Every file, with its package.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Path)> {
        let packages = self.0.iter();
        packages.flat_map(|(package, files)| {
            files.iter().map(|file| (package.as_str(), file.as_path()))
        })
    }

    /// Of several, the one in the same project as `near`.
    pub fn find(&self, package: &str, name: &str, near: &Path) -> Option<&Path> {
        let namesakes = self.0.get(package)?.iter().filter(|file| file.ends_with(name));
        let nearness = |file: &&PathBuf| file.iter().zip(near).take_while(|(a, b)| a == b).count();
        namesakes.rev().max_by_key(nearness).map(PathBuf::as_path)
    }
}

/// Scala may declare a package in several steps.
pub fn package_of(lines: impl Iterator<Item = String>) -> String {
    let mut parts = Vec::new();
    let mut is_in_comment = false;
    for line in lines {
        let mut rest = line.trim_start_matches('\u{feff}').trim();
        while is_in_comment || rest.starts_with("/*") {
            let after = rest.split_once("*/").map(|(_, after)| after.trim());
            (rest, is_in_comment) = (after.unwrap_or_default(), after.is_none());
            if is_in_comment {
                break;
            }
        }
        match rest.strip_prefix("package").filter(|name| name.starts_with([' ', '\t'])) {
            Some(name) => {
                let mut words =
                    name.split([' ', '\t', ';', '{', ':', '/']).filter(|it| !it.is_empty());
                let name = words.next().filter(|&it| it != "object").or_else(|| words.next());
                parts.extend(name.map(|name| name.replace('`', "").replace('.', "/")));
            }
            None if rest.is_empty() || rest.starts_with(['/', '@', '#']) => {}
            None => break,
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_found_however_it_is_declared() {
        let cases = [
            ("\u{feff}package a.b;\r\nclass C {}", "a/b"),
            ("/* package x;\npackage y; */ package a.b ; // c", "a/b"),
            ("// licence\n@file:JvmName(\"X\")\n\npackage a.`in`\nimport c", "a/in"),
            ("package a.b\npackage c\n\npackage object d {", "a/b/c/d"),
            ("import a.b;\nclass C { String s = \"\"\"\npackage x;", ""),
        ];
        for (source, package) in cases {
            assert_eq!(package_of(source.lines().map(str::to_owned)), package, "{source}");
        }
    }
}
