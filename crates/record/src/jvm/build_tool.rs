//! Asks the user's own Maven or Gradle for jars, so that their mirrors and credentials apply.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};

use runsayer_trace::Digest;
use tracing::debug;
use walkdir::WalkDir;
use which::which;

use super::artifact::Artifact;
use super::launch::{GRADLE, MAVEN};
use crate::cache::{self, embedded::GRADLE_RESOLVER};
use crate::paths::{file_name, is_among, is_named, paths_of, read_text};

/// The version that Maven would choose may be a far older one, with a hundred dependencies.
const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
const POM: &str = "pom.xml";
const GRADLE_FILES: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const BUILD_FILE_ENDINGS: [&str; 7] = [
    POM,
    ".gradle",
    ".gradle.kts",
    "gradle.properties",
    ".versions.toml",
    ".lockfile",
    "maven.config",
];
/// The options of a user's command that say where jars come from: alone, and with a value.
const SHARED_FLAGS: [&str; 2] = ["-o", "--offline"];
const SHARED_OPTIONS: &str =
    "-s --settings -gs --global-settings -g --gradle-user-home -I --init-script";
const TIMEOUT: Duration = Duration::from_secs(300);
/// As from `build/classes/java/main` to its project.
const MOST_FOLDERS_TO_A_BUILD_FILE: usize = 5;
const DEEPEST_BUILD_FILE: usize = 5;

/// Its errors say what went wrong, in the tool's own words if it had any.
pub struct BuildTool {
    /// The program and the options that it always gets.
    words: Vec<OsString>,
    is_gradle: bool,
    /// Where it runs: a project's or a module's folder, if there is one.
    folder: PathBuf,
}

/// The folder of the Maven or Gradle project or module that a path lies in.
pub fn module_of(path: &Path) -> Option<&Path> {
    let mut folders = path.ancestors().take(MOST_FOLDERS_TO_A_BUILD_FILE + 1);
    folders.find(|folder| {
        folder.join(POM).is_file()
            || has_gradle_files(folder)
            || folder.join("build/classes").is_dir() && folder.ancestors().any(has_gradle_files)
    })
}

fn has_gradle_files(folder: &Path) -> bool {
    GRADLE_FILES.iter().any(|name| folder.join(name).is_file())
}

impl BuildTool {
    /// The one that a command starts, with its options; or else that of the folder.
    pub fn of_command(words: &[OsString], folder: &Path) -> Self {
        let is_gradle = words.first().is_some_and(|program| is_named(program, &GRADLE));
        let Some(program) = words.first().filter(|program| is_gradle || is_named(program, &MAVEN))
        else {
            return Self::of_folder(module_of(folder).unwrap_or(folder));
        };
        let is_path = Path::new(program).components().count() > 1;
        let mut shared = vec![if is_path { folder.join(program).into() } else { program.clone() }];
        for (at, word) in words.iter().enumerate() {
            let text = word.to_string_lossy();
            let name = text.split('=').next().unwrap_or_default();
            let count = match name {
                // For Gradle, it asks for stack traces.
                "-s" if is_gradle => 0,
                _ if is_among(SHARED_OPTIONS, name) => 1 + usize::from(name == text),
                "-Dmaven.repo.local" => 1,
                _ if SHARED_FLAGS.contains(&name) => 1,
                _ => usize::from(name.starts_with("-P") && name != "-P"),
            };
            shared.extend(words[at..].iter().take(count).cloned());
        }
        Self { words: shared, is_gradle, folder: folder.to_owned() }
    }

    /// It is Maven outside any project.
    pub fn of_folder(folder: &Path) -> Self {
        let uses_gradle = folder.ancestors().any(has_gradle_files)
            && (!folder.join(POM).is_file()
                || folder.join("build/classes").is_dir() && !folder.join("target").is_dir());
        let [plain, wrapper] = if uses_gradle { GRADLE } else { MAVEN };
        let mut wrappers = folder.ancestors().map(|above| above.join(wrapper));
        let wrapper = wrappers.find(|file| file.is_file());
        // Any Maven reads a project, but a Gradle build needs its own version.
        let wrapper = wrapper.filter(|_| uses_gradle || which(plain).is_err());
        let words = vec![wrapper.map_or(plain.into(), Into::into)];
        Self { words, is_gradle: uses_gradle, folder: folder.to_owned() }
    }

    /// What the project in its folder depends on.
    pub fn class_path(&self) -> Result<Vec<PathBuf>, String> {
        if self.is_gradle {
            let top = self.folder.ancestors().filter(|above| has_gradle_files(above)).last();
            let ask = |output: &Path| self.ask_gradle(None, output);
            return self.cached(top.unwrap_or(&self.folder), "", ask);
        }
        let pom = |folder: &Path| read_text(folder.join(POM));
        if !["<dependency>", "<parent>"].iter().any(|element| pom(&self.folder).contains(element)) {
            return Ok(Vec::new());
        }
        let above = self.folder.ancestors().skip(1).take(MOST_FOLDERS_TO_A_BUILD_FILE);
        let lists_it = |top: &&Path| {
            let first = self.folder.strip_prefix(top).ok().and_then(|below| below.iter().next());
            first.is_some_and(|first| pom(top).contains(&format!("<module>{}", first.display())))
        };
        let top = above.filter(lists_it).last();
        self.cached(top.unwrap_or(&self.folder), "", |output| {
            let mut maven = self.command();
            if let Some(top) = top {
                // Maven finds another module's classes only in a build that has passed this phase.
                let module = self.folder.strip_prefix(top).unwrap_or(&self.folder);
                maven.current_dir(top).args(["--also-make", "--projects"]).arg(module);
                maven.args(["test-compile", "-Dmaven.main.skip"]);
                maven.args(["-Dmaven.resources.skip", "-Dmaven.test.skip"]);
            }
            self.ask_maven(maven, output)
        })
    }

    /// An artifact's jar, and then those that it depends on.
    pub fn class_path_of(&self, artifact: &Artifact) -> Result<Vec<PathBuf>, String> {
        let [group, name, version] = artifact.coordinates().ok_or("its version is not known")?;
        self.cached(Path::new(""), &artifact.to_string(), |output| {
            if self.is_gradle {
                return self.ask_gradle(Some(&artifact.to_string()), output);
            }
            let pom = output.with_file_name(POM);
            let text = format!(
                "<project><modelVersion>4.0.0</modelVersion><groupId>runsayer</groupId><artifactId>call</artifactId><version>1</version><dependencies><dependency>\
                 <groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version></dependency></dependencies></project>"
            );
            fs::write(&pom, text).map_err(|cause| cause.to_string())?;
            let mut maven = self.command();
            maven.arg("--file").arg(pom);
            self.ask_maven(maven, output)
        })
    }

    /// The content of an artifact's jar of sources.
    pub fn fetch_sources(&self, artifact: &Artifact) -> Result<Vec<u8>, String> {
        artifact.coordinates().ok_or("its group or its version is not known")?;
        let scratch = tempfile::tempdir().map_err(|cause| cause.to_string())?;
        let output = scratch.path().join("output");
        let jar = if self.is_gradle {
            self.ask_gradle(Some(&format!("{artifact}:sources@jar")), &output)?;
            read_class_path(&output)?.into_iter().next()
        } else {
            let mut maven = self.command();
            maven.args(["--non-recursive", &format!("{DEPENDENCY_PLUGIN}:copy")]);
            maven.arg(format!("-Dartifact={artifact}:jar:sources"));
            maven.arg(format!("-DoutputDirectory={}", output.display()));
            self.run(maven)?;
            fs::read_dir(&output).into_iter().flatten().flatten().map(|file| file.path()).next()
        };
        fs::read(jar.ok_or("no repository has it")?).map_err(|cause| cause.to_string())
    }

    /// `ask` writes a class path to the file that it is given. It is asked again when a build file
    /// below `top` has changed, or a jar has gone.
    fn cached(
        &self,
        top: &Path,
        subject: &str,
        ask: impl FnOnce(&Path) -> Result<(), String>,
    ) -> Result<Vec<PathBuf>, String> {
        let is_own = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_other =
                name.starts_with('.') || is_among("src target build node_modules", &name);
            entry.depth() == 0 || name == ".mvn" || !is_other
        };
        let walk = WalkDir::new(top).max_depth(DEEPEST_BUILD_FILE).sort_by_file_name();
        let files = paths_of(walk.into_iter().filter_entry(is_own))
            .filter(|file| BUILD_FILE_ENDINGS.iter().any(|end| file_name(file).ends_with(end)));
        let folder = self.folder.as_os_str().as_encoded_bytes();
        let names = [folder, subject.as_bytes(), GRADLE_RESOLVER[0].1].map(<[u8]>::to_vec);
        let key = Digest::of_parts(files.filter_map(|file| fs::read(file).ok()).chain(names));
        let file = cache::path().join("class-paths").join(key.to_string());
        // The build's own folders need not exist.
        let is_there =
            |entry: &PathBuf| entry.exists() || top.is_absolute() && entry.starts_with(top);
        if let Some(known) = read_class_path(&file).ok().filter(|known| known.iter().all(is_there))
        {
            debug!(folder = %self.folder.display(), subject, "the class path is in the cache");
            return Ok(known);
        }
        let scratch = tempfile::tempdir().map_err(|cause| cause.to_string())?;
        let output = scratch.path().join("output");
        ask(&output)?;
        // Without it, the next recording is only slower.
        let _ = fs::read(&output).and_then(|content| cache::write(&file, &content));
        read_class_path(&output)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).arg("--quiet").current_dir(&self.folder);
        command.arg(if self.is_gradle { "--no-daemon" } else { "--batch-mode" });
        command
    }

    fn ask_maven(&self, mut maven: Command, output: &Path) -> Result<(), String> {
        maven.args([&format!("{DEPENDENCY_PLUGIN}:build-classpath"), "-DoutputEncoding=UTF-8"]);
        maven.arg(format!("-Dmdep.outputFile={}", output.display()));
        self.run(maven)
    }

    fn ask_gradle(&self, artifact: Option<&str>, output: &Path) -> Result<(), String> {
        let (name, script) = GRADLE_RESOLVER[0];
        let folder = cache::unpack(&format!("gradle-{}", Digest::of(script)), GRADLE_RESOLVER);
        let mut gradle = self.command();
        gradle.arg("--init-script").arg(folder.map_err(|cause| cause.to_string())?.join(name));
        gradle.args(["-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.parallel=false"]);
        gradle.arg("runsayerResolve").arg(format!("-Prunsayer.output={}", output.display()));
        gradle.args(artifact.map(|artifact| format!("-Prunsayer.artifact={artifact}")));
        self.run(gradle)
    }

    fn run(&self, mut command: Command) -> Result<(), String> {
        let name = Path::new(&self.words[0]).file_name().unwrap_or_default().display();
        debug!(tool = %name, folder = %self.folder.display(), "asking the build tool for jars");
        let mut run = || -> io::Result<Option<String>> {
            let log = tempfile::NamedTempFile::new()?;
            let output = File::options().append(true).open(&log)?;
            let mut child =
                command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn()?;
            let began = Instant::now();
            while child.try_wait()?.is_none() {
                if began.elapsed() > TIMEOUT {
                    child.kill()?;
                }
                std::thread::sleep(Duration::from_millis(20));
            }
            let status = child.wait()?;
            let said = read_text(&log);
            Ok((!status.success()).then(|| complaint(&said).unwrap_or(status.to_string())))
        };
        match run() {
            Ok(None) => Ok(()),
            Ok(Some(complaint)) => Err(format!("{name} failed: {complaint}")),
            Err(cause) => Err(format!("{name} cannot be started: {cause}")),
        }
    }
}

fn read_class_path(file: &Path) -> Result<Vec<PathBuf>, String> {
    let text = fs::read_to_string(file).map_err(|_| "no repository has it")?;
    Ok(env::split_paths(text.trim()).filter(|entry| entry.is_absolute()).collect())
}

fn complaint(said: &str) -> Option<String> {
    let said = console::strip_ansi_codes(said);
    let mavens = said.lines().find_map(|line| line.strip_prefix("[ERROR] "));
    let gradles = || said.split_once("What went wrong:")?.1.trim().split("\n\n").next();
    let words = mavens.or_else(gradles).or_else(|| said.lines().rfind(|line| !line.is_empty()))?;
    Some(Vec::from_iter(words.split_whitespace().take(60)).join(" "))
}
