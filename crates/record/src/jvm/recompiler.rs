//! Compiles the source of a class that was built without `-g` again, for its variables' names.
//!
//! What comes of it is only read, and never run.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};

use runsayer_classfile::ClassFile;
use runsayer_trace::Digest;
use tracing::debug;

use super::archive::jars_in;
use super::artifact::Artifact;
use super::javac;
use super::source_finder::SourceFinder;
use super::source_index::source_name;
use crate::cache;
use crate::paths::has_extension;

/// Starting javac takes as long as compiling many files, so a jar or folder with at most so many
/// classes is compiled whole. Of a larger one, a package at a time.
const MOST_CLASSES_AT_ONCE: usize = 600;
/// After each, the files with errors are left out.
const MOST_ATTEMPTS: usize = 4;

pub struct Recompiler {
    javac: Option<PathBuf>,
    class_path: Vec<PathBuf>,
}

/// A source file, with the name and cache file of each of its classes.
struct JavaSource {
    text: String,
    classes: Vec<(String, PathBuf)>,
}

impl Recompiler {
    /// `class_path` is what is known of the program's.
    pub fn new(java: &Path, class_path: Vec<PathBuf>) -> Self {
        Self { javac: javac::find(java), class_path }
    }

    /// Empty if the class needs none, or none can be had.
    pub fn recompile(
        &self,
        class: &ClassFile,
        source: &str,
        location: &Path,
        artifact: Option<&Artifact>,
        finder: &mut SourceFinder,
    ) -> Vec<u8> {
        let (package, name) = source_name(class);
        if source.is_empty() || !needs_names(class) {
            return Vec::new();
        }
        let class_path = self.class_path_at(location);
        // A jar that was missing may be there the next time.
        let jars = class_path.iter().filter(|entry| entry.is_file());
        let jars: Vec<_> = jars.filter_map(|jar| jar.file_name()).collect();
        let cache_file = |class: &ClassFile, source: &str| {
            let jars = jars.iter().map(|name| name.as_encoded_bytes());
            let key = Digest::of_parts(jars.chain([class.bytes(), source.as_bytes()]));
            cache::path().join("recompiled").join(key.to_string())
        };
        let own = cache_file(class, source);
        if let Some(recompiled) = cache::load_code(&own) {
            return recompiled;
        }
        let file =
            JavaSource { text: source.into(), classes: vec![(class.name().into(), own.clone())] };
        let mut files = BTreeMap::from([(Path::new(package).join(name), file)]);
        let all = Some(finder.archives.classes(location, "", usize::MAX))
            .filter(|all| all.len() <= MOST_CLASSES_AT_ONCE);
        for other in all.unwrap_or_else(|| finder.archives.classes(location, package, 1)) {
            let bytes = finder.archives.read_class(location, &other).unwrap_or_default();
            let Some(other) = ClassFile::read(&bytes).ok().filter(needs_names) else { continue };
            let (package, name) = source_name(&other);
            if let Some(text) = finder.read(location, artifact, package, &name)
                && let cached = cache_file(&other, &text)
                && !cached.exists()
            {
                let file = files.entry(Path::new(package).join(name));
                let file = file.or_insert(JavaSource { text, classes: Vec::new() });
                file.classes.push((other.name().into(), cached));
            }
        }
        // A class may call itself anything.
        files.retain(|path, _| path.components().all(|part| matches!(part, Component::Normal(_))));
        debug!(files = files.len(), "compiling sources again, for their variables' names");
        self.compile(&files, &class_path, class.java_version());
        cache::load_code(&own).unwrap_or_default()
    }

    fn class_path_at(&self, location: &Path) -> Vec<PathBuf> {
        let folder = location.parent().unwrap_or(location);
        let libraries = ["lib", "libs"]
            .map(|name| if folder.ends_with(name) { folder.into() } else { folder.join(name) });
        let known = [location.to_owned()].into_iter().chain(self.class_path.iter().cloned());
        let entries = known.chain(libraries.iter().flat_map(|folder| jars_in(folder, 1)));
        entries.filter(|entry| !has_extension(entry, &["java"])).collect()
    }

    /// Fills the cache, with nothing for a class that did not compile.
    fn compile(
        &self,
        files: &BTreeMap<PathBuf, JavaSource>,
        class_path: &[PathBuf],
        release: u16,
    ) -> Option<()> {
        let (javac, folder) = (self.javac.as_ref()?, tempfile::tempdir().ok()?);
        let mut wanted: Vec<_> = files.keys().collect();
        for (path, file) in files {
            let text = file.text.trim_start_matches('\u{feff}');
            cache::write(&folder.path().join(path), text.as_bytes()).ok()?;
        }
        let options = ["-g", "-nowarn", "-implicit:none", "-Xmaxerrs", "10000", "-sourcepath", ""];
        let class_path = std::env::join_paths(class_path).ok()?;
        let options = [&options.map(OsStr::new)[..], &["-cp".as_ref(), &class_path]].concat();
        let mut classes = None;
        for _ in 0..MOST_ATTEMPTS {
            let arguments =
                options.iter().copied().chain(wanted.iter().map(|path| path.as_os_str()));
            match javac::compile(release, javac, folder.path(), &Vec::from_iter(arguments)) {
                Ok(compiled) => classes = Some(compiled),
                Err(errors) => {
                    let (errors, before) = (format!("\n{errors}"), wanted.len());
                    wanted.retain(|path| !errors.contains(&format!("\n{}:", path.display())));
                    if (1..before).contains(&wanted.len()) {
                        continue;
                    } else if !wanted.is_empty() {
                        // It was stopped, or cannot run at all, which says nothing of the files.
                        return None;
                    }
                }
            }
            break;
        }
        for (class, cached) in files.values().flat_map(|file| &file.classes) {
            let file =
                classes.as_ref().map(|classes| classes.path().join(format!("{class}.class")));
            let code = file.and_then(|file| fs::read(file).ok());
            cache::save_code(cached, &code.unwrap_or_default());
        }
        Some(())
    }
}

pub fn needs_names(class: &ClassFile) -> bool {
    class.lacks_variable_names() && source_name(class).1.ends_with(".java")
}
