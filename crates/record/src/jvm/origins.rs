//! Which classes are traced, and the source of each.
//!
//! A `--source` that holds source files stands for the classes compiled from them, wherever those
//! lie. One that holds only classes or jars stands for what is loaded from there.

use std::fs;
use std::path::{Path, PathBuf};

use runsayer_classfile::Class;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::archive::Archives;
use super::class_sources::{ClassSources, source_name};
use super::source_index::{SourceIndex, is_source};
use crate::sources::{Place, Sources};

const TEST_FRAMEWORKS: [&str; 3] = ["org/junit/", "junit/framework/", "org/testng/"];
/// Where build tools put the classes of tests.
const TEST_FOLDERS: [&str; 2] = ["test-classes", "test"];
/// As from `build/classes/java/main` to the project that holds `src`.
const MOST_FOLDERS_TO_A_PROJECT: usize = 5;
/// How deep sources are looked for in the working folder, which may be anything.
const DEPTH_OF_A_GUESS: usize = 3;

pub struct Origins {
    named: SourceIndex,
    compiled_roots: Vec<PathBuf>,
    working_folder: PathBuf,
    /// By folder of classes: the sources that seem to belong to it.
    nearby: FxHashMap<PathBuf, SourceIndex>,
    archives: Archives,
}

pub struct Origin {
    /// The source file's path, as the user sees it.
    pub path: String,
    /// Empty if it was not found.
    pub source: String,
}

impl Origins {
    /// None if the sources hold nothing for a JVM.
    pub fn find(sources: &Sources, working_folder: &Path) -> Option<Self> {
        let is_compiled =
            |file: &Path| file.extension().is_some_and(|it| it == "class" || it == "jar");
        let files: Vec<_> = sources.files().filter(|it| is_source(it) || is_compiled(it)).collect();
        let has_source = |root: &Path| files.iter().any(|it| is_source(it) && it.starts_with(root));
        let compiled_roots =
            sources.roots().iter().filter(|root| !has_source(root)).cloned().collect();
        (!files.is_empty()).then(|| Self {
            named: SourceIndex::of(files.into_iter()),
            compiled_roots,
            working_folder: working_folder.to_owned(),
            nearby: FxHashMap::default(),
            archives: Archives::default(),
        })
    }

    pub fn class_sources(&self) -> ClassSources {
        ClassSources::of_index(self.named.clone())
    }

    /// `location` is the jar or folder that the package's classes come from.
    pub fn may_trace(&self, location: &Path, package: &str) -> bool {
        let folder = location.join(package);
        let is_related =
            |root: &PathBuf| folder.starts_with(root) || root.parent() == Some(&folder);
        self.named.has_package(package) || self.compiled_roots.iter().any(is_related)
    }

    /// None for a class that is not traced.
    pub fn of(&mut self, location: &Path, class: &Class, sources: &Sources) -> Option<Origin> {
        let (package, name) = source_name(class);
        let entry = format!("{}.class", class.name());
        let class_file = location.join(&entry);
        // Mocks and proxies are made up as the program runs.
        if class.source_file().is_none()
            && !class_file.exists()
            && !self.archives.has(location, &entry)
        {
            return None;
        }
        let is_test = || {
            TEST_FRAMEWORKS.iter().any(|it| class.refers_to(it) && !class.name().starts_with(it))
        };

        if let Some(file) = self.named.find(package, &name, location) {
            let Place::Traced { name: path, .. } = sources.locate(file) else { return None };
            let is_named = sources.roots().iter().any(|root| root == file);
            return (is_named || !is_test())
                .then(|| Origin { path, source: text(fs::read(file).ok()) });
        }
        let roots = self.compiled_roots.iter().filter(|root| class_file.starts_with(root));
        let root = roots.max_by_key(|root| root.as_os_str().len())?;
        let mut folders = location.strip_prefix(root).into_iter().flatten();
        let is_among_tests = folders.any(|it| TEST_FOLDERS.iter().any(|test| it == *test));
        if *root != class_file && (is_among_tests || is_test()) {
            return None;
        }
        let path = Path::new(package).join(&name).to_string_lossy().into_owned();
        Some(Origin { source: text(self.search(location, package, &name, &path)), path })
    }

    fn search(
        &mut self,
        location: &Path,
        package: &str,
        name: &str,
        path: &str,
    ) -> Option<Vec<u8>> {
        let beside = location
            .file_stem()
            .map(|stem| location.with_file_name(format!("{}-sources.jar", stem.display())));
        let mut jars = beside.into_iter().chain([location.to_owned()]).filter(|it| it.is_file());
        jars.find_map(|jar| self.archives.read(&jar, path)).or_else(|| {
            let index = self.nearby.entry(location.to_owned());
            let index = index.or_insert_with(|| index_near(location, &self.working_folder));
            fs::read(index.find(package, name, location)?).ok()
        })
    }
}

fn index_near(location: &Path, working_folder: &Path) -> SourceIndex {
    let projects = location.ancestors().take(MOST_FOLDERS_TO_A_PROJECT).chain([working_folder]);
    let src = projects.map(|project| project.join("src")).find(|src| src.is_dir());
    let walks = src.map(WalkDir::new).into_iter();
    let walks = walks.chain([WalkDir::new(working_folder).max_depth(DEPTH_OF_A_GUESS)]);
    SourceIndex::of(walks.flatten().flatten().map(walkdir::DirEntry::into_path))
}

fn text(source: Option<Vec<u8>>) -> String {
    String::from_utf8_lossy(&source.unwrap_or_default()).into_owned()
}
