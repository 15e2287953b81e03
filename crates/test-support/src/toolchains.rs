//! The toolchains that `scripts/test` installs. No list is ever empty, so a loop over one has run.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Options for compilers and build tools, which run too briefly to repay the optimising JIT.
pub const QUICK_START_JVM: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

const PYTHONS_VARIABLE: &str = "RUNSAYER_TEST_PYTHONS";

/// An interpreter that has answered.
#[derive(Clone)]
pub struct Python {
    /// The executable itself, and no shim.
    pub path: PathBuf,
    /// The 11 of 3.11.
    pub minor: u32,
}

impl Python {
    fn probe(program: &Path) -> Self {
        let question = ["-c", "import sys; print(sys.version_info.minor, sys.executable, end='')"];
        let output = Command::new(program).args(question).output();
        let output = output.unwrap_or_else(|error| panic!("{}: {error}", program.display()));
        let answer = String::from_utf8_lossy(&output.stdout);
        let (minor, path) = answer.split_once(' ').unwrap_or_else(|| panic!("{output:?}"));
        Self { path: path.into(), minor: minor.parse().unwrap() }
    }

    /// The same interpreter without its packages, whose start-up hooks slow every run.
    fn bare(&self) -> Self {
        let name = format!("bare{}", self.path.to_string_lossy().replace('/', "-"));
        let folder = env::current_exe().unwrap().with_file_name(name);
        let made =
            Command::new(&self.path).args(["-m", "venv", "--without-pip"]).arg(&folder).status();
        assert!(made.unwrap().success(), "cannot make a virtual environment in {folder:?}");
        Self::probe(&folder.join("bin/python3"))
    }
}

/// The machine's own interpreter, then the oldest and the newest that are supported.
static INSTALLED_PYTHONS: LazyLock<Option<[Python; 3]>> = LazyLock::new(|| {
    let paths = env::var_os(PYTHONS_VARIABLE)?;
    let pythons = Vec::from_iter(env::split_paths(&paths).map(|path| Python::probe(&path)));
    match <[Python; 3]>::try_from(pythons) {
        Ok(pythons) if pythons[1].minor < pythons[2].minor => Some(pythons),
        _ => panic!("{PYTHONS_VARIABLE} must name the default, the oldest and the newest Python"),
    }
});

/// The machine's own interpreter.
pub fn default_python() -> &'static Python {
    static PYTHON: LazyLock<Python> = LazyLock::new(|| match &*INSTALLED_PYTHONS {
        Some([default, ..]) => default.clone(),
        None => Python::probe(Path::new("python3")).bare(),
    });
    &PYTHON
}

/// The default, the oldest and the newest interpreter. Outside `scripts/test`, the default alone.
pub fn pythons() -> &'static [Python] {
    static DEFAULT_ALONE: LazyLock<[Python; 1]> = LazyLock::new(|| {
        // `eprintln!` would be captured.
        _ = writeln!(io::stderr(), "note: testing python3 alone; scripts/test adds two versions");
        [default_python().clone()]
    });
    match &*INSTALLED_PYTHONS {
        Some(installed) => installed,
        None => &*DEFAULT_ALONE,
    }
}

/// Outside `scripts/test`, the default interpreter stands in for both.
pub fn oldest_and_newest_pythons() -> &'static [Python] {
    match &*INSTALLED_PYTHONS {
        Some([_, both @ ..]) => both,
        None => pythons(),
    }
}

/// Only `scripts/test` has it.
pub fn oldest_python() -> &'static Python {
    &INSTALLED_PYTHONS.as_ref().unwrap_or_else(|| missing(PYTHONS_VARIABLE))[1]
}

/// The folder with the JDKs `oldest` and `newest`, and with `jars`.
pub fn jvm_tools() -> String {
    installed_folder("RUNSAYER_TEST_JVM")
}

/// A class path of one of the sets in `scripts/test-jars.xml`.
pub fn jars(set: &str) -> String {
    format!("{}/jars/{set}/*", jvm_tools())
}

/// The folder with Catch2 3's `include` and `lib`.
pub fn catch2() -> String {
    installed_folder("RUNSAYER_TEST_CATCH2")
}

fn installed_folder(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| missing(variable))
}

fn missing(variable: &str) -> ! {
    panic!("{variable} is not set: mark this test with #[ignore], and run it with scripts/test")
}
