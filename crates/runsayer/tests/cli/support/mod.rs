//! A scratch project in which a test runs the binary.

pub mod terminal;
pub mod two_bugs;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use runsayer_test_support::{QUICK_START_JVM, copy_fixture, default_python, write_file};
use serde_json::Value;
use tempfile::TempDir;

pub const RUNSAYER: &str = env!("CARGO_BIN_EXE_runsayer");

/// A temporary folder that stands for a user's project.
pub struct Project(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A copy of `testdata/python/SITUATION`.
    pub fn python(situation: &str) -> Self {
        Self::copy_of(&format!("python/{situation}"))
    }

    /// A copy of `testdata/jvm/SITUATION`.
    pub fn jvm(situation: &str) -> Self {
        Self::copy_of(&format!("jvm/{situation}"))
    }

    /// Compiles into `classes`.
    pub fn javac(&self, arguments: &str) {
        let mut javac = Command::new("javac");
        javac.args(QUICK_START_JVM.split(' ').map(|option| format!("-J{option}")));
        javac.args(["-g", "-d", "classes"]).args(arguments.split(' ')).current_dir(self.0.path());
        Ran::of(&mut javac).exited(0);
    }

    pub fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.args(arguments.split(' ')).current_dir(self.0.path());
        Ran::of(git.env("GIT_CONFIG_GLOBAL", "/dev/null")).exited(0).stdout
    }

    /// Commits every file, to a new repository if there is none.
    pub fn commit(&self) {
        ["init -q", "add -A", "commit -qm base"].into_iter().for_each(|step| _ = self.git(step));
    }

    pub fn copy_of(folder: &str) -> Self {
        let project = Self::empty();
        copy_fixture(folder, project.0.path());
        project
    }

    /// `wrong_discount`, recorded on `cases/3`, `cases/10` and `cases/12`. Only `10` is wrong.
    pub fn recorded_shop() -> Self {
        let project = Self::python("wrong_discount");
        for quantity in ["3", "10", "12"] {
            project.write(&format!("cases/{quantity}"), quantity);
        }
        project.ok("record --inputs cases -- python3 price.py {}");
        project
    }

    /// [`Self::recorded_shop`], with `10` labelled as failing and `3` as passing.
    pub fn labelled_shop() -> Self {
        let project = Self::recorded_shop();
        project.ok("label 10 fail");
        project.ok("label 3 pass");
        project
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.0.path().join(below)
    }

    pub fn write(&self, below: &str, content: impl AsRef<[u8]>) {
        write_file(&self.path(below), content);
    }

    pub fn read(&self, below: &str) -> String {
        fs::read_to_string(self.path(below)).unwrap()
    }

    pub fn edit(&self, below: &str, from: &str, to: &str) {
        assert!(self.read(below).contains(from), "{below} has no {from:?}");
        self.write(below, self.read(below).replace(from, to));
    }

    /// Any program, in the project and with the environment that runsayer gets.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        // Python trusts bytecode whose source has the same size and second, as an edited one may.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        // A search takes seconds, so the tests that are about it ask for one.
        command.env("RUNSAYER_SEARCH", "0").env_remove("RUNSAYER_MODEL");
        // The `python3` on `PATH` may be a shim that takes longer to start than a run does.
        let mut path = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap()));
        let python_folder = default_python().path.parent().unwrap().to_owned();
        if !path.contains(&python_folder) {
            path.insert(0, python_folder);
            command.env("PATH", env::join_paths(path).unwrap());
        }
        command
    }

    /// `runsayer ARGUMENTS` in the project, split into words as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(RUNSAYER);
        command.args(shell_words::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Ran {
        self.run(arguments).exited(0)
    }

    /// The result of a command that succeeds.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.ok(&format!("--json {arguments}")).json()
    }

    /// Every run with its label, as in `a=pass b=null`.
    #[track_caller]
    pub fn labels(&self) -> String {
        let runs = self.json("runs");
        let runs = runs.as_array().unwrap().iter().map(|run| {
            format!("{}={}", run["run"].as_str().unwrap(), run["label"].as_str().unwrap_or("null"))
        });
        runs.collect::<Vec<_>>().join(" ")
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        // Whether a line of progress appears depends on how busy the machine is.
        let is_progress = |line: &&str| {
            let count =
                line.trim_end().strip_suffix(" done").and_then(|line| line.rsplit(' ').next());
            count.is_some_and(|count| count.parse::<usize>().is_ok())
        };
        let stderr = stderr.split_inclusive('\n').filter(|line| !is_progress(line)).collect();
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Asserts that stderr holds `text`.
    #[track_caller]
    pub fn said(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} on stderr of {self:#?}");
        self
    }

    /// Asserts that stdout holds `text`.
    #[track_caller]
    pub fn printed(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// The texts in a JSON list.
pub fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect()
}

/// The objects in a JSON list, each with the name of its run.
pub fn rows(list: &Value) -> impl Iterator<Item = (&str, &Value)> {
    list.as_array().unwrap().iter().map(|row| (row["run"].as_str().unwrap(), row))
}
