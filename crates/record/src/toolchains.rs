//! Checks that the programs which recording needs are installed, and recent enough.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;

use regex::Regex;
use which::which;

use crate::cache;

/// What became of looking for one tool.
#[derive(Debug)]
pub struct ToolchainStatus {
    pub tool: &'static str,
    pub purpose: &'static str,
    pub state: ToolState,
}

/// What was found; or what is wrong, and the next step.
pub type ToolState = Result<String, String>;

pub struct ToolchainCheck {
    pub tool: &'static str,
    pub purpose: &'static str,
    pub check: fn() -> ToolState,
}

const COMMON: &[ToolchainCheck] = &[
    ToolchainCheck { tool: "git", purpose: "`diff`", check: git },
    ToolchainCheck { tool: "cache", purpose: "any recording", check: cache },
];

/// These, and those that every language needs.
pub fn check_all(checks: impl Iterator<Item = &'static ToolchainCheck>) -> Vec<ToolchainStatus> {
    let start = |&ToolchainCheck { tool, purpose, check }| {
        thread::spawn(move || ToolchainStatus { tool, purpose, state: check() })
    };
    let running: Vec<_> = checks.chain(COMMON).map(start).collect();
    running.into_iter().map(|check| check.join().expect("no check panics")).collect()
}

/// A program that has said its version.
pub struct InstalledTool {
    pub path: PathBuf,
    version: String,
}

impl InstalledTool {
    pub fn named(name: &str, option: &str, advice: &str) -> Result<Self, String> {
        Self::at(which(name).map_err(|_| format!("not on PATH; {advice}"))?, option)
    }

    pub fn at(path: PathBuf, option: &str) -> Result<Self, String> {
        let broken =
            |cause: &str| format!("{} does not run ({cause}); install it again", path.display());
        let output = Command::new(&path).arg(option).stdin(Stdio::null()).output();
        let output = output.map_err(|cause| broken(&cause.to_string()))?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let number = Regex::new(r#"(?m)(?:version "?|^\w+ )(\d[\d.]*)"#).expect("it is valid");
        match number.captures(&said).filter(|_| output.status.success()) {
            Some(found) => Ok(Self { version: found[1].to_owned(), path }),
            None => Err(broken(said.lines().next().unwrap_or("it gives no version"))),
        }
    }

    /// `range` has the first two numbers of a version.
    pub fn within(self, range: impl std::ops::RangeBounds<[u32; 2]>, advice: &str) -> ToolState {
        let mut numbers = self.version.split('.').map(|number| number.parse().unwrap_or(0));
        let found = format!("{} ({})", self.version, self.path.display());
        match range.contains(&[(); 2].map(|()| numbers.next().unwrap_or(0))) {
            true => Ok(found),
            false => Err(format!("{found} is not supported; {advice}")),
        }
    }
}

fn git() -> ToolState {
    InstalledTool::named("git", "--version", "install git")?.within(.., "")
}

fn cache() -> ToolState {
    let folder = cache::folder().map_err(|error| error.to_string())?;
    let shown = folder.display();
    let unwritable = |cause| format!("cannot write in {shown}: {cause}; XDG_CACHE_HOME moves it");
    tempfile::tempfile_in(&folder).map(|_| shown.to_string()).map_err(unwritable)
}
