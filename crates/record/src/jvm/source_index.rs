//! Finds a class's source file by its package and file name, wherever it lies, and the other
//! sources that it depends on.

use std::fs::{self, File, Metadata};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use runsayer_classfile::ClassFile;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{Archives, is_jar};
use crate::language::{CompiledCode, CompiledSource, ListProjectFiles};
use crate::paths::has_extension;

pub const EXTENSIONS: [&str; 4] = ["java", "kt", "scala", "groovy"];

/// Kotlin and Scala, and Java without a build tool, need no folder for each package.
#[derive(Clone, Default)]
pub struct SourceIndex(FxHashMap<String, Vec<PathBuf>>);

pub fn is_source(file: &Path) -> bool {
    has_extension(file, &EXTENSIONS)
}

pub fn is_jvm_code(file: &Path) -> bool {
    is_source(file) || has_extension(file, &["jar", "class"])
}

impl SourceIndex {
    pub fn of(files: impl Iterator<Item = PathBuf>) -> Self {
        let mut index = Self::default();
        for file in files.filter(|file| is_source(file)) {
            let lines =
                File::open(&file).into_iter().flat_map(|open| BufReader::new(open).split(b'\n'));
            let lines =
                lines.map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).into());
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
        self.0.iter().flat_map(|(package, files)| files.iter().map(|file| (&**package, &**file)))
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
                    name.split([' ', '\t', ';', '{', ':', '/']).filter(|word| !word.is_empty());
                let name = words.next().filter(|&word| word != "object").or_else(|| words.next());
                parts.extend(name.map(|name| name.replace('`', "").replace('.', "/")));
            }
            None if rest.is_empty() || rest.starts_with(['/', '@', '#']) => {}
            None => break,
        }
    }
    parts.join("/")
}

/// The source files that classes depend on, and whether each was edited after it was compiled.
///
/// A constant is copied into the classes that use it, so its own class is never loaded. Hence a
/// source depends on every other that it names.
pub struct ClassSources {
    index: SourceIndex,
    /// By a file's stem: its package and its name.
    by_stem: FxHashMap<String, Vec<(String, String)>>,
    archives: Archives,
    /// Each is given once for a jar or a folder of classes.
    seen: FxHashSet<(PathBuf, PathBuf)>,
}

/// It indexes the project when it is first asked.
#[derive(Default)]
pub struct CompiledClasses(Option<ClassSources>);

impl CompiledCode for CompiledClasses {
    fn may_be_compiled(&self, file: &Path, _: &Metadata) -> bool {
        has_extension(file, &["class", "jar"])
    }

    fn sources_of(&mut self, file: &Path, project: ListProjectFiles) -> Vec<CompiledSource> {
        let index = || ClassSources::of_index(SourceIndex::of(project().into_iter()));
        let sources = self.0.get_or_insert_with(index);
        if is_jar(file) {
            return sources.named(file, sources.by_stem.keys().cloned().collect());
        }
        let bytes = fs::read(file).unwrap_or_default();
        let Ok(class) = ClassFile::read(&bytes) else { return Vec::new() };
        let location = file.ancestors().nth(class.name().split('/').count());
        location.map(|location| sources.of_class(location, &class)).unwrap_or_default()
    }
}

impl ClassSources {
    pub fn of_index(index: SourceIndex) -> Self {
        let mut by_stem = FxHashMap::<_, Vec<_>>::default();
        for (package, file) in index.files() {
            let [stem, name] = [file.file_stem(), file.file_name()]
                .map(|text| text.unwrap_or_default().to_string_lossy().into_owned());
            by_stem.entry(stem).or_default().push((package.to_owned(), name));
        }
        Self { index, by_stem, archives: Archives::default(), seen: FxHashSet::default() }
    }

    /// `location` is the jar or folder that it comes from.
    pub fn of_class(&mut self, location: &Path, class: &ClassFile) -> Vec<CompiledSource> {
        let (package, name) = source_name(class);
        let Some(path) = self.index.find(package, &name, location).map(Path::to_owned) else {
            return Vec::new();
        };
        let Some(built) = self.file_with(location, class.name()) else { return Vec::new() };
        let mut stems = Vec::new();
        let own = self.visit(location, path, &built, &mut stems);
        own.into_iter().chain(self.named(location, stems)).collect()
    }

    /// The files with these stems that were compiled into `location`, and all that they name.
    fn named(&mut self, location: &Path, mut stems: Vec<String>) -> Vec<CompiledSource> {
        let (mut sources, mut tried) = (Vec::new(), FxHashSet::default());
        while let Some(stem) = stems.pop() {
            if !tried.insert(stem.clone()) {
                continue;
            }
            for (package, name) in self.by_stem[&stem].clone() {
                let class = format!("{package}/{stem}");
                let class = class.trim_start_matches('/');
                if let Some(path) = self.index.find(&package, &name, location).map(Path::to_owned)
                    && let Some(built) = (self.file_with(location, class))
                        .or_else(|| self.file_with(location, &format!("{class}Kt")))
                {
                    sources.extend(self.visit(location, path, &built, &mut stems));
                }
            }
        }
        sources
    }

    /// Adds the stems that a source names, unless it has been seen.
    fn visit(
        &mut self,
        location: &Path,
        path: PathBuf,
        built: &Path,
        stems: &mut Vec<String>,
    ) -> Option<CompiledSource> {
        self.seen.insert((location.to_owned(), path.clone())).then_some(())?;
        let text = String::from_utf8_lossy(&fs::read(&path).ok()?).into_owned();
        let words = text.split(|next: char| !next.is_alphanumeric() && next != '_');
        stems.extend(words.filter(|word| self.by_stem.contains_key(*word)).map(str::to_owned));
        Some(CompiledSource { is_unbuilt: self.archives.is_older(built, &path), path })
    }

    /// The class file or the jar.
    fn file_with(&mut self, location: &Path, class: &str) -> Option<PathBuf> {
        self.archives.has_class(location, class).then(|| match location.is_dir() {
            true => location.join(format!("{class}.class")),
            false => location.to_owned(),
        })
    }
}

/// The package of a class, and the name of its source file.
pub fn source_name<'c>(class: &'c ClassFile) -> (&'c str, String) {
    let (package, own_name) = class.name().rsplit_once('/').unwrap_or(("", class.name()));
    let guess = || format!("{}.java", own_name.split('$').next().unwrap_or(own_name));
    let last_part = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
    (package, class.source_file().map_or_else(guess, last_part))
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
