//! Finds the class path for `--call`, where no command gives one.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use runsayer_trace::Digest;
use rustc_hash::FxHashSet;
use walkdir::WalkDir;
use which::which;

use super::archive::{Archives, has_classes, jars_in};
use super::artifact::{self, Artifact, JarContent};
use super::build_tool::{BuildTool, module_of};
use super::javac;
use super::launch::class_path_entries;
use super::source_index::is_source;
use crate::cache;
use crate::paths::{has_extension, paths_of};
use crate::sources::SourceRoots;

/// Where Maven and Gradle put a module's classes and resources.
const OUTPUTS: [&str; 6] = [
    "target/classes",
    "build/classes/java/main",
    "build/classes/kotlin/main",
    "build/classes/scala/main",
    "build/classes/groovy/main",
    "build/resources/main",
];
const LIBRARY_FOLDERS: [&str; 2] = ["lib", "libs"];
/// The working folder may be anything.
const MOST_FILES: usize = 200_000;

pub struct ClassPathSearch<'s> {
    pub folder: &'s Path,
    pub sources: &'s SourceRoots,
    /// The JVM code below the sources.
    pub files: &'s [PathBuf],
    /// The entries of `--class-path`.
    pub given: &'s [PathBuf],
    /// The value of `CLASSPATH`.
    pub variable: &'s OsStr,
    /// Each name that the class may have, written like `shop/Price`.
    pub classes: &'s [String],
    pub archives: Archives,
}

impl ClassPathSearch<'_> {
    /// The error says what to do. The class may still be missing from it.
    pub fn class_path(&mut self, javac: &Path) -> Result<Vec<PathBuf>, String> {
        let of_variable = class_path_entries(self.variable, self.folder);
        let mut path = [self.given, &self.in_compiled_roots()?, &of_variable].concat();
        let libraries: Vec<_> =
            LIBRARY_FOLDERS.iter().flat_map(|name| jars_in(&self.folder.join(name), 2)).collect();
        let named: Vec<_> = Artifact::all_named(self.sources).collect();
        if self.location_in(&path).is_none() && !self.is_in_named(&libraries, &named) {
            path.extend(self.built_nearby()?);
        }

        let location = self.location_in(&path);
        let module = self.module_for(location.as_deref());
        let project = module.as_deref().or(module_of(self.folder));
        let tool = BuildTool::of_folder(project.unwrap_or(self.folder));
        if let Some(module) = &module {
            path.extend(OUTPUTS.map(|output| module.join(output)));
            let what = format!("what {} depends on", module.display());
            path.extend(self.unless_given(&what, tool.class_path())?);
        } else if let Some(jar) =
            location.filter(|location| location.with_extension("pom").exists())
        {
            // It lies in Maven's repository, which says what it needs. The call may need none of it.
            let own = artifact::contents(&jar, &mut self.archives, |_| false).remove(0).artifact;
            path.extend(tool.class_path_of(&own).unwrap_or_default());
        }
        for artifact in &named {
            let jars = self.jars_of(artifact, &[&path[..], &libraries].concat(), &tool)?;
            // Another version of it must not come first.
            path.splice(self.given.len()..self.given.len(), jars.first().cloned());
            path.extend(jars);
        }
        path.extend(libraries.into_iter().chain(kotlins_library()));
        if module.is_none() && self.location_in(&path).is_none() {
            path.splice(..0, self.compiled(javac, &path)?);
        }
        let mut seen = FxHashSet::default();
        path.retain(|entry| entry.exists() && seen.insert(entry.clone()));
        Ok(path)
    }

    /// The entries for each `--source` that has no source files.
    fn in_compiled_roots(&mut self) -> Result<Vec<PathBuf>, String> {
        let (files, mut path) = (self.files, Vec::new());
        for root in self.sources.roots() {
            if !files.iter().any(|file| is_source(file) && file.starts_with(root)) {
                let (folders, jars) =
                    (self.folders_with_the_class(root), jars_in(root, usize::MAX));
                if folders.is_empty() && self.location_in(self.given).is_none() {
                    self.only_location_among(jars.clone())?;
                }
                path.extend(folders.into_iter().chain(jars).chain([root.clone()]));
            }
        }
        Ok(path)
    }

    /// The module that built the class, or that it was compiled beside.
    fn module_for(&self, location: Option<&Path>) -> Option<PathBuf> {
        let Some(location) = location else { return module_of(self.folder).map(Path::to_owned) };
        let has_built_it = |module: &&Path| {
            ["target", "build"].iter().any(|name| location.starts_with(module.join(name)))
        };
        let around = module_of(self.folder)
            .filter(|_| location.starts_with(self.folder) && location.is_dir());
        module_of(location).filter(has_built_it).or(around).map(Path::to_owned)
    }

    /// A dependency's jar among those at hand, or else fetched, with what it depends on.
    fn jars_of(
        &mut self,
        artifact: &Artifact,
        at_hand: &[PathBuf],
        tool: &BuildTool,
    ) -> Result<Vec<PathBuf>, String> {
        if let Some(jar) = at_hand.iter().find(|jar| is_artifact(jar, artifact, &mut self.archives))
        {
            return Ok(vec![jar.clone()]);
        }
        let in_full = artifact.with_local_version().ok_or_else(|| {
            format!("no project here depends on {artifact}; write it as GROUP:ARTIFACT:VERSION")
        })?;
        self.unless_given(&artifact.to_string(), tool.class_path_of(&in_full))
    }

    /// `--class-path` stands in for a build tool that fails.
    fn unless_given(
        &self,
        what: &str,
        answer: Result<Vec<PathBuf>, String>,
    ) -> Result<Vec<PathBuf>, String> {
        match answer {
            Err(cause) if self.given.is_empty() => Err(format!(
                "cannot find {what}: {cause}\nmend that, or give the jars with --class-path"
            )),
            answer => Ok(answer.unwrap_or_default()),
        }
    }

    fn location_in(&mut self, path: &[PathBuf]) -> Option<PathBuf> {
        path.iter()
            .find(|entry| self.classes.iter().any(|class| self.archives.has_class(entry, class)))
            .cloned()
    }

    fn is_in_named(&mut self, jars: &[PathBuf], named: &[Artifact]) -> bool {
        let is_named = |jar: &&PathBuf| {
            named.iter().any(|artifact| is_artifact(jar, artifact, &mut self.archives))
        };
        let jars: Vec<_> = jars.iter().filter(is_named).cloned().collect();
        self.location_in(&jars).is_some()
    }

    /// `root` may lie above the folder of classes or below it.
    fn folders_with_the_class(&self, root: &Path) -> Vec<PathBuf> {
        let is_searched = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
        };
        let files =
            WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_searched).flatten();
        let endings: Vec<_> =
            self.classes.iter().map(|class| PathBuf::from(format!("{class}.class"))).collect();
        let folder_of = |file: walkdir::DirEntry| {
            let ending = endings.iter().find(|ending| file.path().ends_with(ending))?;
            let built = file.metadata().ok()?.modified().ok()?;
            Some((built, file.path().ancestors().nth(ending.iter().count())?.to_owned()))
        };
        let mut found: Vec<_> = files.take(MOST_FILES).filter_map(folder_of).collect();
        // A build tool's own output goes before an editor's, and a later build before an earlier.
        found.sort_by_key(|(built, folder)| {
            (!OUTPUTS.iter().any(|output| folder.ends_with(output)), std::cmp::Reverse(*built))
        });
        found.into_iter().map(|(_, folder)| folder).collect()
    }

    /// The folder of classes, or else the jar, that has the class in the project.
    fn built_nearby(&mut self) -> Result<Option<PathBuf>, String> {
        let roots = self.sources.roots().iter().filter(|root| !root.starts_with(self.folder));
        // Those of `src` lie beside it.
        let beside = roots.map(|root| {
            module_of(root).or(root.parent().filter(|_| root.ends_with("src"))).unwrap_or(root)
        });
        let mut places: Vec<_> =
            beside.chain([self.folder]).chain(module_of(self.folder)).collect();
        places.dedup();
        let found = places.iter().flat_map(|place| self.folders_with_the_class(place)).next();
        if let Some(folder) = found {
            return Ok(Some(folder));
        }
        let files = places.iter().flat_map(|place| {
            WalkDir::new(place).max_depth(4).sort_by_file_name().into_iter().take(MOST_FILES)
        });
        self.only_location_among(paths_of(files).filter(|file| has_classes(file)).collect())
    }

    /// Two jars with the class may be two versions of it.
    fn only_location_among(&mut self, mut jars: Vec<PathBuf>) -> Result<Option<PathBuf>, String> {
        jars.retain(|jar| self.location_in(std::slice::from_ref(jar)).is_some());
        jars.sort();
        jars.dedup();
        match jars.as_slice() {
            [first, second, ..] => Err(format!(
                "both {} and {} have its class; choose one with --source",
                first.display(),
                second.display()
            )),
            _ => Ok(jars.pop()),
        }
    }

    /// Java that has no build tool and has not been compiled is compiled into the cache.
    fn compiled(&self, javac: &Path, class_path: &[PathBuf]) -> Result<Option<PathBuf>, String> {
        let files: Vec<_> =
            self.files.iter().filter(|file| has_extension(file, &["java"])).collect();
        let is_its_source = |file: &&PathBuf| {
            let mut names = self.classes.iter().filter_map(|class| class.rsplit('/').next());
            names.any(|name| file.ends_with(format!("{name}.java")))
        };
        if !files.iter().any(is_its_source) {
            return Ok(None);
        }
        let stamp = |file: &PathBuf| {
            let about = fs::metadata(file).and_then(|about| Ok((about.modified()?, about.len())));
            format!("{file:?} {:?}", about.ok())
        };
        let compiler = javac.to_owned();
        let stamps = files.iter().copied().chain(class_path).chain([&compiler]).map(stamp);
        let compile = || -> std::io::Result<PathBuf> {
            let folder = cache::path().join("compiled");
            let classes = folder.join(Digest::of_parts(stamps).to_string());
            if !classes.exists() {
                fs::create_dir_all(&folder)?;
                let class_path = env::join_paths(class_path).map_err(std::io::Error::other)?;
                let options = [OsStr::new("-g"), OsStr::new("-cp"), &class_path].into_iter();
                let arguments: Vec<_> =
                    options.chain(files.iter().map(|file| file.as_os_str())).collect();
                let compiled = javac::compile(u16::MAX, javac, &folder, &arguments)?;
                // This fails only if another process was quicker.
                let _ = fs::rename(compiled.path(), &classes);
            }
            Ok(classes)
        };
        compile().map(Some).map_err(|cause| {
            let said = Vec::from_iter(cause.to_string().lines().take(3)).join("\n");
            format!(
                "its class is not compiled, and javac says:\n{said}\n\
                 compile it yourself, or add jars with --class-path"
            )
        })
    }
}

/// What `kotlinc` compiles against without being told.
fn kotlins_library() -> Option<PathBuf> {
    let compiler = which("kotlinc").ok()?.canonicalize().ok()?;
    Some(compiler.ancestors().nth(2)?.join("lib/kotlin-stdlib.jar"))
}

fn is_artifact(jar: &Path, wanted: &Artifact, archives: &mut Archives) -> bool {
    let is_wanted = |content: &JarContent| content.artifact.may_be(wanted);
    jar.is_file() && artifact::contents(jar, archives, |_| false).iter().any(is_wanted)
}
