//! The JDKs that are tested, and the build tools beside them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use runsayer_test_support::{QUICK_START_JVM, jvm_tools};

use super::project::{Project, Tool};

pub struct Jdk {
    /// Empty for the one on `PATH`.
    bin: PathBuf,
    version: u32,
}

fn installed(below: &str) -> PathBuf {
    PathBuf::from(jvm_tools()).join(below)
}

/// The machine's own, then the oldest and the newest that are supported.
pub fn jdks() -> &'static [Jdk; 3] {
    static JDKS: LazyLock<[Jdk; 3]> = LazyLock::new(|| {
        let jdks = [PathBuf::new(), installed("oldest/bin"), installed("newest/bin")].map(|bin| {
            let said = Command::new(bin.join("java")).arg("-version").output().unwrap().stderr;
            let version = String::from_utf8(said).unwrap().split('"').nth(1).unwrap().to_owned();
            let major = version.trim_start_matches("1.").split(['.', '-']).next().unwrap();
            Jdk { bin, version: major.parse().unwrap() }
        });
        assert!(jdks[1].version < jdks[2].version, "the oldest JDK is not older than the newest");
        jdks
    });
    &JDKS
}

pub fn default_jdk() -> &'static Jdk {
    &jdks()[0]
}

pub fn oldest_jdk() -> &'static Jdk {
    &jdks()[1]
}

pub fn newest_jdk() -> &'static Jdk {
    &jdks()[2]
}

/// Runs `test` in a fresh, compiled copy of `testdata/jvm/SITUATION` for the oldest and the newest
/// JDK. The machine's own serves the other tests.
pub fn on_oldest_and_newest_jdk(situation: &str, mut test: impl FnMut(Project<Jdk>)) {
    for jdk in [oldest_jdk(), newest_jdk()] {
        test(Project::compiled(situation, jdk));
    }
}

impl Tool for Jdk {
    const TESTDATA: &str = "jvm";

    fn program(&self, word: &str) -> Option<PathBuf> {
        match word {
            "java" | "javac" | "jar" => Some(self.bin.join(word)),
            "gradle" => Some(installed("newest/bin/gradle")),
            _ => None,
        }
    }

    fn name(&self) -> String {
        format!("Java {}", self.version)
    }
}

impl Project<Jdk> {
    /// With its programs compiled into `classes`.
    pub fn compiled(situation: &str, jdk: &'static Jdk) -> Self {
        let project = Self::new(situation, jdk);
        project.compile(&format!("-g {}.java", project.programs().join(".java ")));
        project
    }

    pub fn compile(&self, arguments: &str) {
        fs::create_dir_all(self.path("classes")).unwrap();
        let options = QUICK_START_JVM.replace("-XX", "-J-XX");
        self.prepare(&format!("javac {options} -proc:none -encoding UTF-8 -d classes {arguments}"));
    }

    /// Leaves the JVMs that Maven and Gradle start for the tests as they are.
    pub fn hasten_build_tools(&self) {
        self.write(".mvn/jvm.config", QUICK_START_JVM);
        self.write("gradle.properties", format!("org.gradle.jvmargs={QUICK_START_JVM}"));
    }

    #[track_caller]
    pub fn prepare(&self, command: &str) {
        let output = self.run_unrecorded(command);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// The classes at the top, less those that say `// Needs Java N` of a later version.
    pub fn programs(&self) -> Vec<String> {
        let files =
            fs::read_dir(&self.setup.folder).unwrap().map(|entry| entry.unwrap().file_name());
        let names = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".java")?.to_owned()));
        let can_run = |name: &String| {
            let source = self.read(&format!("{name}.java"));
            let needed = source.lines().find_map(|line| line.strip_prefix("// Needs Java "));
            let needed: u32 = needed.map_or(0, |version| version.parse().unwrap());
            assert!(newest_jdk().version >= needed, "no JDK runs {name}");
            self.tool.version >= needed
        };
        let mut names: Vec<_> = names.filter(can_run).collect();
        assert!(!names.is_empty());
        names.sort();
        names
    }
}
