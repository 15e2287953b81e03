//! The interpreters that are tested.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use super::project::{Project, Tool};

pub struct Python {
    pub path: PathBuf,
    minor: u32,
}

pub fn pythons() -> &'static [Python] {
    static PYTHONS: LazyLock<Vec<Python>> = LazyLock::new(|| {
        let paths = env::var_os("RUNSAYER_TEST_PYTHONS")
            .expect("RUNSAYER_TEST_PYTHONS names the interpreters; scripts/test sets it");
        let ask = |path: PathBuf| {
            let question = ["-c", "import sys; print(sys.version_info.minor)"];
            let answer = Command::new(&path).args(question).output().unwrap().stdout;
            Python { path, minor: String::from_utf8(answer).unwrap().trim().parse().unwrap() }
        };
        env::split_paths(&paths).map(ask).collect()
    });
    &PYTHONS
}

/// Runs `test` in a fresh copy of `testdata/python/SITUATION` for each interpreter.
pub fn on_every_python(situation: &str, mut test: impl FnMut(Project<Python>)) {
    pythons().iter().for_each(|python| test(Project::new(situation, python)));
}

/// The same without the machine's own, for what does not depend on the language's syntax.
pub fn on_oldest_and_newest_python(situation: &str, mut test: impl FnMut(Project<Python>)) {
    pythons()[1..].iter().for_each(|python| test(Project::new(situation, python)));
}

impl Tool for Python {
    const TESTDATA: &str = "python";

    fn program(&self, word: &str) -> Option<PathBuf> {
        (word == "python").then(|| self.path.clone())
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }
}

impl Project<Python> {
    /// The scripts at the top, less those that say `# Needs Python 3.N` of a later version.
    pub fn scripts(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.setup.folder).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let can_run = |name: &String| {
            let source = fs::read(self.path(name)).unwrap();
            let source = String::from_utf8_lossy(&source);
            let needed = source.lines().find_map(|line| line.strip_prefix("# Needs Python 3."));
            needed.is_none_or(|minor| self.tool.minor >= minor.parse().unwrap())
        };
        let mut scripts: Vec<_> = names.filter(|it| it.ends_with(".py")).filter(can_run).collect();
        assert!(!scripts.is_empty());
        scripts.sort();
        scripts
    }
}
