//! The source files that classes depend on, and whether each was edited after it was compiled.
//!
//! A constant is copied into the classes that use it, so its own class is never loaded. Hence a
//! source depends on every other that it names.

use std::fs;
use std::path::{Path, PathBuf};

use runsayer_classfile::ClassFile;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::Archives;
use super::source_index::SourceIndex;
use crate::unbuilt::{CompiledSource, is_newer};

pub struct ClassSources {
    index: SourceIndex,
    /// By a file's stem: its package and its name.
    by_stem: FxHashMap<String, Vec<(String, String)>>,
    archives: Archives,
    /// Each is given once for a jar or a folder of classes.
    seen: FxHashSet<(PathBuf, PathBuf)>,
}

impl ClassSources {
    pub fn among(files: impl Iterator<Item = PathBuf>) -> Self {
        Self::of_index(SourceIndex::of(files))
    }

    pub(super) fn of_index(index: SourceIndex) -> Self {
        let mut by_stem = FxHashMap::<_, Vec<_>>::default();
        for (package, file) in index.files() {
            let [stem, name] = [file.file_stem(), file.file_name()]
                .map(|text| text.unwrap_or_default().to_string_lossy().into_owned());
            by_stem.entry(stem).or_default().push((package.to_owned(), name));
        }
        Self { index, by_stem, archives: Archives::default(), seen: FxHashSet::default() }
    }

    pub fn of_jar(&mut self, jar: &Path) -> Vec<CompiledSource> {
        let stems = self.by_stem.keys().cloned().collect();
        self.named(jar, stems)
    }

    pub fn of_class_file(&mut self, file: &Path) -> Vec<CompiledSource> {
        let bytes = fs::read(file).unwrap_or_default();
        let Ok(class) = ClassFile::read(&bytes) else { return Vec::new() };
        let location = file.ancestors().nth(class.name().split('/').count());
        location.map(|location| self.of_class(location, &class)).unwrap_or_default()
    }

    /// `location` is the jar or folder that it comes from.
    pub(super) fn of_class(&mut self, location: &Path, class: &ClassFile) -> Vec<CompiledSource> {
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
        Some(CompiledSource { is_unbuilt: is_newer(&path, built), path })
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
pub(super) fn source_name<'c>(class: &'c ClassFile) -> (&'c str, String) {
    let (package, own_name) = class.name().rsplit_once('/').unwrap_or(("", class.name()));
    let guess = || format!("{}.java", own_name.split('$').next().unwrap_or(own_name));
    let last_part = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
    (package, class.source_file().map_or_else(guess, last_part))
}
