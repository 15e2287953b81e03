//! Looks for each toolchain just as a recording would, and says what it finds.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use regex::Regex;

use crate::fingerprint::on_path;
use crate::native::build;
use crate::{cache, jvm};

#[derive(Debug)]
pub struct Finding {
    pub tool: &'static str,
    pub purpose: &'static str,
    /// What was found; or what is wrong, and the next step.
    pub state: State,
}

type State = Result<String, String>;
type Check = (&'static str, &'static str, fn() -> State);

const CHECKS: [Check; 7] = [
    ("python3", "Python, and `demo`", python),
    ("java", "JVM programs", java),
    ("javac", "JVM programs", javac),
    ("clang", "C and C++", clang),
    ("rustc", "Rust", rustc),
    ("git", "`diff`", git),
    ("cache", "any recording", cache),
];

pub fn toolchains() -> Vec<Finding> {
    thread::scope(|scope| {
        let running = CHECKS.map(|(tool, purpose, check)| {
            scope.spawn(move || Finding { tool, purpose, state: check() })
        });
        running.map(|it| it.join().expect("no check panics")).into()
    })
}

struct Program {
    path: PathBuf,
    version: String,
}

impl Program {
    fn named(name: &str, option: &str, advice: &str) -> Result<Self, String> {
        Self::at(on_path(name.as_ref()).ok_or(format!("not on PATH; {advice}"))?, option)
    }

    fn at(path: PathBuf, option: &str) -> Result<Self, String> {
        let broken =
            |cause: &str| format!("{} does not run ({cause}); install it again", path.display());
        let output = Command::new(&path).arg(option).stdin(Stdio::null()).output();
        let output = output.map_err(|cause| broken(&cause.to_string()))?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let number =
            Regex::new(r#"(?:version "?|Python |javac |rustc )(\d[\d.]*)"#).expect("it is valid");
        match number.captures(&said).filter(|_| output.status.success()) {
            Some(found) => Ok(Self { version: found[1].to_owned(), path }),
            None => Err(broken(said.lines().next().unwrap_or("it gives no version"))),
        }
    }

    /// `range` has the first two numbers of a version.
    fn within(self, range: impl std::ops::RangeBounds<[u32; 2]>, advice: &str) -> State {
        let mut numbers = self.version.split('.').map(|it| it.parse().unwrap_or(0));
        let found = format!("{} ({})", self.version, self.path.display());
        match range.contains(&[(); 2].map(|()| numbers.next().unwrap_or(0))) {
            true => Ok(found),
            false => Err(format!("{found} is not supported; {advice}")),
        }
    }
}

fn python() -> State {
    let advice = "install CPython 3.9 or later";
    Program::named("python3", "--version", advice)?.within([3, 9].., advice)
}

const JDK: &str = "install a JDK, 8 to 25 (`apt install default-jdk-headless`)";

fn java() -> State {
    // Java 8 calls itself 1.8.
    Program::named("java", "-version", JDK)?.within([1, 8].., JDK)
}

fn javac() -> State {
    let path =
        jvm::javac::find(Path::new("java")).ok_or(format!("not on PATH or in JAVA_HOME; {JDK}"))?;
    Program::at(path, "-version")?.within([1, 8].., JDK)
}

fn clang() -> State {
    let path = build::find_clang().map_err(|error| error.to_string())?;
    Program::at(path, "--version")?.within([14, 0].., "install clang 14 or later")
}

fn rustc() -> State {
    let rustc = Program::named("rustc", "--version", "install Rust with rustup")?;
    build::llvm_of(&rustc.path.clone().into()).map_err(|error| error.to_string())?;
    on_path("cargo".as_ref()).ok_or("cargo is not on PATH; install Rust with rustup")?;
    rustc.within(.., "")
}

fn git() -> State {
    Program::named("git", "--version", "install git")?.within(.., "")
}

fn cache() -> State {
    let folder = cache::folder().map_err(|error| error.to_string())?;
    match tempfile::tempfile_in(&folder) {
        Ok(_) => Ok(folder.display().to_string()),
        Err(cause) => {
            Err(format!("cannot write in {}: {cause}; XDG_CACHE_HOME moves it", folder.display()))
        }
    }
}
