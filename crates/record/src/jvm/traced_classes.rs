//! Which classes are traced, and the source of each.
//!
//! A `--source` that holds source files stands for the classes compiled from them, wherever those
//! lie. One that holds only classes or jars stands for what is loaded from there. One that names a
//! dependency stands for its jar.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_classfile::ClassFile;
use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::{DirEntry, WalkDir};

use super::artifact::Artifact;
use super::launch;
use super::packages::JvmDependencies;
use super::recompiler::Recompiler;
use super::source_finder::SourceFinder;
use super::source_index::{ClassSources, SourceIndex, is_jvm_code, is_source, source_name};
use crate::code_registry::CodeRegistry;
use crate::paths::paths_of;
use crate::recorded::RecorderWarning;
use crate::sources::SourcePlace;

const TEST_FRAMEWORKS: [&str; 3] = ["org/junit/", "junit/framework/", "org/testng/"];
/// Where build tools put the classes of tests.
const TEST_FOLDERS: [&str; 2] = ["test-classes", "test"];
/// Before the path of a jar that Maven or Gradle loaded for itself, as in `BuildTools.java`.
const TOOL_MARK: &str = "tool:";

/// Decides which classes are traced, and reads their sources.
pub struct TracedClasses {
    registry: Arc<CodeRegistry>,
    compiled_roots: Vec<PathBuf>,
    finder: SourceFinder,
    packages: JvmDependencies,
    recompiler: Recompiler,
    /// By folder of classes: the sources as they were when it was first needed, tests too.
    all_sources: FxHashMap<PathBuf, SourceIndex>,
    /// What a warning has been given about.
    reported: FxHashSet<PathBuf>,
}

pub struct TracedClass {
    /// The source file's path, as the user sees it.
    pub path: String,
    /// Empty if it was not found.
    pub source: String,
    /// For a class without names for its variables: the same with them. Else empty.
    pub recompiled: Vec<u8>,
}

/// Why a class is traced.
enum TracingReason {
    /// With its source file, and the path of that as the user sees it.
    Source(PathBuf, String),
    Location,
    Dependency(Artifact),
}

impl TracedClasses {
    /// None if the sources hold nothing for a JVM.
    pub fn find(
        registry: &Arc<CodeRegistry>,
        working_folder: &Path,
        words: &[OsString],
    ) -> Option<Self> {
        let sources = &registry.sources;
        let files: Vec<_> = sources.files().filter(|file| is_jvm_code(file)).collect();
        // A bare name may as well be that of a Python package or a crate.
        let is_for_a_jvm = |name: &String| {
            Artifact::has_group(name) || launch::may_start_a_jvm(words, working_folder)
        };
        if files.is_empty() && !sources.packages().iter().any(is_for_a_jvm) {
            return None;
        }
        let has_source =
            |root: &Path| files.iter().any(|file| is_source(file) && file.starts_with(root));
        let compiled_roots =
            sources.roots().iter().filter(|root| !has_source(root)).cloned().collect();
        let mut finder =
            SourceFinder::new(SourceIndex::of(files.into_iter()), working_folder, words);
        if launch::starts_a_build(words) {
            // A test with a time limit could fail while its first class waits for a download.
            let named = Artifact::all_named(sources);
            for artifact in named.filter_map(|named| named.with_local_version()) {
                let _ = finder.jar_of(&artifact, Path::new(""));
            }
        }
        let class_path = launch::class_path(words, working_folder);
        Some(Self {
            registry: Arc::clone(registry),
            compiled_roots,
            finder,
            packages: JvmDependencies::new(registry),
            recompiler: Recompiler::new(Path::new(&words[0]), class_path),
            all_sources: FxHashMap::default(),
            reported: FxHashSet::default(),
        })
    }

    pub fn class_sources(&self) -> ClassSources {
        ClassSources::of_index(self.finder.named.clone())
    }

    /// `location` is the jar or folder that the package's classes come from.
    pub fn may_trace(&mut self, location: &Path, package: &str) -> bool {
        let Some(location) = &self.unless_a_tools(location) else { return false };
        let folder = location.join(package);
        let is_related =
            |root: &PathBuf| folder.starts_with(root) || root.parent() == Some(&folder);
        let is_file = location.is_file();
        let is_named =
            is_file && self.packages.may_have(location, package, &mut self.finder.archives);
        let is_wanted = is_named
            || self.finder.named.has_package(package)
            || self.compiled_roots.iter().any(is_related)
            || self.is_own_folder(location);
        if is_file && !is_wanted {
            self.packages.note_untraced(location, package, &mut self.finder.archives);
        }
        is_wanted
    }

    /// A build tool's own copy of a library is traced only if `--source` is that very jar.
    fn unless_a_tools(&self, location: &Path) -> Option<PathBuf> {
        let Some(jar) = location.to_str().and_then(|text| text.strip_prefix(TOOL_MARK)) else {
            return Some(location.to_owned());
        };
        let jar = Path::new(jar).canonicalize().ok()?;
        self.compiled_roots.iter().any(|root| jar.starts_with(root)).then_some(jar)
    }

    /// Whether it is a folder of classes below `--source`, and not one of tests.
    fn is_own_folder(&self, location: &Path) -> bool {
        let roots = self.registry.sources.roots().iter();
        let mut below = roots.filter_map(|root| location.strip_prefix(root).ok());
        let is_left_out = |name: &std::ffi::OsStr| {
            let name = name.to_string_lossy();
            name.starts_with('.') || name.starts_with("test") || name.ends_with("Test")
        };
        below.any(|below| !below.iter().any(is_left_out)) && location.is_dir()
    }

    /// None for a class that is not traced.
    pub fn of(&mut self, location: &Path, class: &ClassFile) -> Option<TracedClass> {
        let location = &self.unless_a_tools(location)?;
        let (package, name) = source_name(class);
        let in_package = Path::new(package).join(&name).to_string_lossy().into_owned();
        let reason = self.reason(location, class)?;
        self.packages.note_traced(class, &mut self.finder.archives);
        let mut find =
            |artifact: Option<&Artifact>| self.finder.read(location, artifact, package, &name);
        let (path, source, artifact) = match reason {
            TracingReason::Source(file, path) => {
                (path, fs::read(file).ok().map(|text| String::from_utf8_lossy(&text).into()), None)
            }
            TracingReason::Location => (in_package, find(None), None),
            TracingReason::Dependency(artifact) => {
                (in_package, find(Some(&artifact)), Some(artifact))
            }
        };
        if let (None, Some(artifact)) = (&source, &artifact)
            && let Err(cause) = self.finder.jar_of(artifact, location)
            && self.reported.insert(location.join(&artifact.name))
        {
            let dependency = artifact.to_string();
            self.registry.warn(RecorderWarning::SourcesMissing { dependency, cause });
        }
        let (source, finder) = (source.unwrap_or_default(), &mut self.finder);
        let recompiled =
            self.recompiler.recompile(class, &source, location, artifact.as_ref(), finder);
        Some(TracedClass { path, recompiled, source })
    }

    fn reason(&mut self, location: &Path, class: &ClassFile) -> Option<TracingReason> {
        let (package, name) = source_name(class);
        let is_stored = self.finder.archives.has_class(location, class.name());
        if let Some(file) = self.finder.named.find(package, &name, location).map(Path::to_owned) {
            // Mocks and proxies are made up as the program runs.
            return (is_stored || class.source_file().is_some())
                .then(|| self.reason_by_source(&file, class))?;
        } else if let Some(artifact) = self.packages.artifact_of(location, class, &mut self.finder)
        {
            return Some(TracingReason::Dependency(artifact));
        } else if !is_stored && class.source_file().is_none() {
            return None;
        }
        let class_file = location.join(format!("{}.class", class.name()));
        let roots = self.compiled_roots.iter().filter(|root| class_file.starts_with(root));
        if let Some(root) = roots.max_by_key(|root| root.as_os_str().len()) {
            let mut folders = location.strip_prefix(root).into_iter().flatten();
            let is_among_tests =
                folders.any(|folder| TEST_FOLDERS.iter().any(|test| folder == *test));
            return (*root == class_file || !is_among_tests && !is_test(class))
                .then_some(TracingReason::Location);
        } else if !is_stored || !self.is_own_folder(location) || is_test(class) {
            return None;
        }
        // The command itself may have generated its source.
        let roots = self.registry.sources.roots();
        let all = self.all_sources.entry(location.to_owned()).or_insert_with(|| {
            let is_visible = |entry: &DirEntry| {
                entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
            };
            let walks = roots.iter().map(|root| WalkDir::new(root).into_iter());
            SourceIndex::of(paths_of(walks.flat_map(|walk| walk.filter_entry(is_visible))))
        });
        if let Some(file) = all.find(package, &name, location).map(Path::to_owned) {
            return self.reason_by_source(&file, class);
        }
        let cause = format!("--source has no {name} for it; add --source {}", location.display());
        self.report(location, class_file, cause);
        None
    }

    fn reason_by_source(&mut self, file: &Path, class: &ClassFile) -> Option<TracingReason> {
        let sources = &self.registry.sources;
        let is_named = sources.roots().iter().any(|root| root == file);
        let cause = match sources.locate(file) {
            SourcePlace::Traced { name, .. } if is_named || !is_test(class) => {
                return Some(TracingReason::Source(file.to_owned(), name));
            }
            SourcePlace::Traced { .. } => {
                "it refers to a test framework, so it is taken for a test"
            }
            SourcePlace::LeftOut => "its folder is taken for one of tests",
            SourcePlace::Outside => return None,
        };
        // Anywhere else, it is a test indeed.
        if file.ancestors().any(|folder| folder.ends_with("src/main")) {
            let cause = format!("{cause}; name it with --source to trace it");
            self.report(file, file.to_owned(), cause);
        }
        None
    }

    /// Once for each `subject`.
    fn report(&mut self, subject: &Path, path: PathBuf, cause: String) {
        if self.reported.insert(subject.to_owned()) {
            self.registry.warn_untraced(path, cause);
        }
    }
}

fn is_test(class: &ClassFile) -> bool {
    let uses =
        |framework: &&str| class.refers_to(framework) && !class.name().starts_with(framework);
    TEST_FRAMEWORKS.iter().any(uses)
}
