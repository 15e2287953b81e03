//! Finds the text of the source file that a class was compiled from.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use runsayer_trace::Digest;
use rustc_hash::FxHashMap;
use tracing::debug;
use walkdir::WalkDir;

use super::archive::Archives;
use super::artifact::Artifact;
use super::build_tool::BuildTool;
use super::source_index::{SourceIndex, package_of};
use crate::cache;
use crate::paths::paths_of;

/// As from `build/classes/java/main` to the project that holds `src`.
const MOST_FOLDERS_TO_A_PROJECT: usize = 5;
/// How deep sources are looked for in the working folder, which may be anything.
const DEPTH_OF_A_GUESS: usize = 3;

pub struct SourceFinder {
    /// The files below `--source`.
    pub named: SourceIndex,
    pub archives: Archives,
    working_folder: PathBuf,
    command: Vec<OsString>,
    /// By folder of classes: the sources that seem to belong to it.
    nearby: FxHashMap<PathBuf, SourceIndex>,
    /// Or why there is none.
    jars: FxHashMap<Artifact, Result<PathBuf, String>>,
}

impl SourceFinder {
    pub fn new(named: SourceIndex, working_folder: &Path, command: &[OsString]) -> Self {
        let (archives, nearby, jars) = Default::default();
        let (working_folder, command) = (working_folder.into(), command.into());
        Self { named, archives, working_folder, command, nearby, jars }
    }

    /// `location` is the jar or folder of the class, and `name` that of its source file.
    pub fn read(
        &mut self,
        location: &Path,
        artifact: Option<&Artifact>,
        package: &str,
        name: &str,
    ) -> Option<String> {
        let bytes = match (self.named.find(package, name, location), artifact) {
            (Some(file), _) => fs::read(file).ok(),
            (_, Some(artifact)) => self.read_beside(location, package, name).or_else(|| {
                let jar = self.jar_of(artifact, location).ok()?;
                self.read_in(&jar, package, name)
            }),
            _ => self
                .read_beside(location, package, name)
                .or_else(|| fs::read(self.near(location, package, name)?).ok()),
        };
        Some(String::from_utf8_lossy(&bytes?).into_owned())
    }

    /// Among the files of the project that `location` seems to belong to.
    fn near(&mut self, location: &Path, package: &str, name: &str) -> Option<PathBuf> {
        let index = self.nearby.entry(location.to_owned());
        let index = index.or_insert_with(|| index_near(location, &self.working_folder));
        index.find(package, name, location).map(Path::to_owned)
    }

    fn read_beside(&mut self, location: &Path, package: &str, name: &str) -> Option<Vec<u8>> {
        let stem = location.file_stem().filter(|_| location.is_file())?;
        let beside = location.with_file_name(format!("{}-sources.jar", stem.display()));
        let path = Path::new(package).join(name);
        self.read_in(&beside, package, name)
            .or_else(|| self.archives.read(location, path.to_str()?))
    }

    /// Kotlin's jars have their sources in other folders than their packages'.
    fn read_in(&mut self, jar: &Path, package: &str, name: &str) -> Option<Vec<u8>> {
        self.archives.read(jar, Path::new(package).join(name).to_str()?).or_else(|| {
            let entries = self.archives.entries(jar).into_iter();
            let namesakes = entries.filter(|entry| Path::new(entry).ends_with(name));
            let mut texts = namesakes.filter_map(|entry| self.archives.read(jar, &entry));
            texts.find(|text| {
                package_of(String::from_utf8_lossy(text).lines().map(str::to_owned)) == package
            })
        })
    }

    /// The jar of an artifact's sources. It is fetched if this machine has none.
    pub fn jar_of(&mut self, artifact: &Artifact, location: &Path) -> Result<PathBuf, String> {
        let tool = || BuildTool::of_command(&self.command, &self.working_folder);
        let find = || find_jar(artifact, location, tool);
        self.jars.entry(artifact.clone()).or_insert_with(find).clone()
    }
}

fn find_jar(
    artifact: &Artifact,
    location: &Path,
    tool: impl FnOnce() -> BuildTool,
) -> Result<PathBuf, String> {
    /// One command may make many recordings, and each attempt takes seconds.
    static FAILURES: Mutex<Vec<(Artifact, String)>> = Mutex::new(Vec::new());

    let version = artifact.version.as_deref().ok_or("its version is not known")?;
    let name = format!("{}-{version}-sources.jar", artifact.name);
    // Gradle keeps each file of a version in a folder of its own.
    let around =
        location.ancestors().take(3).filter(|folder| folder.ends_with(version)).map(Path::to_owned);
    let folders =
        around.chain(artifact.local_folders().into_iter().map(|folder| folder.join(version)));
    let files = paths_of(folders.flat_map(|folder| WalkDir::new(folder).max_depth(2)));
    let mut files = files.chain([location.with_file_name(&name)]);
    if let Some(jar) = files.find(|file| file.ends_with(&name) && file.is_file()) {
        return Ok(jar);
    }
    let built = fs::metadata(location).and_then(|about| about.modified()).ok();
    let built = built.filter(|_| version.ends_with("SNAPSHOT"));
    let key = Digest::of(format!("{artifact} {built:?}").as_bytes());
    let fetched = cache::path().join("sources").join(format!("{key}.jar"));
    let mut failures = FAILURES.lock().map_err(|cause| cause.to_string())?;
    if let Some((_, cause)) = failures.iter().find(|(failed, _)| failed == artifact) {
        return Err(cause.clone());
    } else if !fetched.is_file() {
        debug!(%artifact, "fetching a dependency's sources");
        let remember = |cause: &String| failures.push((artifact.clone(), cause.clone()));
        let content = tool().fetch_sources(artifact).inspect_err(remember)?;
        cache::write(&fetched, &content).map_err(|cause| cause.to_string())?;
    }
    Ok(fetched)
}

fn index_near(location: &Path, working_folder: &Path) -> SourceIndex {
    let projects = location.ancestors().take(MOST_FOLDERS_TO_A_PROJECT).chain([working_folder]);
    let src = projects.map(|project| project.join("src")).find(|src| src.is_dir());
    let walks = src.map(WalkDir::new).into_iter();
    let walks = walks.chain([WalkDir::new(working_folder).max_depth(DEPTH_OF_A_GUESS)]);
    SourceIndex::of(paths_of(walks.flatten()))
}
