//! Runs a test on each interpreter.

use std::fs;
use std::path::PathBuf;

use runsayer_test_support::{Python, oldest_and_newest_pythons, pythons};

use super::project::{Project, Tool};

/// Runs `test` in a fresh copy of `testdata/python/SITUATION` for each interpreter.
pub fn on_every_python(situation: &str, mut test: impl FnMut(Project<Python>)) {
    pythons().iter().for_each(|python| test(Project::new(situation, python)));
}

/// The same without the machine's own, for what does not depend on the language's syntax.
pub fn on_oldest_and_newest_python(situation: &str, mut test: impl FnMut(Project<Python>)) {
    oldest_and_newest_pythons().iter().for_each(|python| test(Project::new(situation, python)));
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
            let needed: u32 = needed.map_or(0, |minor| minor.parse().unwrap());
            if let [.., _, newest] = pythons() {
                assert!(newest.minor >= needed, "no interpreter runs {name}");
            }
            self.tool.minor >= needed
        };
        let mut scripts: Vec<_> =
            names.filter(|name| name.ends_with(".py")).filter(can_run).collect();
        assert!(!scripts.is_empty());
        scripts.sort();
        scripts
    }
}
