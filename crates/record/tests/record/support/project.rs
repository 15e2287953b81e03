//! A scratch copy of a fixture, with a toolchain to run it on.

use std::ffi::OsString;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use runsayer_record::{Case, Program, RecordingSetup, record_cases, record_command};
use runsayer_test_support::{copy_fixture, write_file};
use runsayer_trace::{Exit, Run, StartMode};
use tempfile::TempDir;

use super::Recording;

/// One version of a language's toolchain.
pub trait Tool: 'static {
    /// The language's folder in `testdata`.
    const TESTDATA: &str;

    /// What a word such as `python` in a command stands for.
    fn program(&self, word: &str) -> Option<PathBuf>;
    fn name(&self) -> String;
}

/// A case that has no file of its own, and is named by its input.
pub fn case(input: &str) -> Case {
    Case {
        name: input.into(),
        input: input.into(),
        file: None,
        fields: Vec::new(),
        provenance: Default::default(),
    }
}

pub struct Project<T: Tool> {
    _folder: TempDir,
    pub tool: &'static T,
    /// Its program is replaced by each command that is given.
    pub setup: RecordingSetup,
    pub stop: AtomicBool,
}

impl<T: Tool> Project<T> {
    pub fn new(situation: &str, tool: &'static T) -> Self {
        println!("{situation} on {}", tool.name());
        let folder = tempfile::Builder::new().prefix("project").tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap();
        let setup = RecordingSetup {
            confinement: Default::default(),
            is_reusable: true,
            mutating: runsayer_record::MutationMode::No,
            environment: Vec::new(),
            program: Program::Command(Vec::new()),
            folder: path.clone(),
            sources: vec![path],
            capture: Default::default(),
            timeout: Some(Duration::from_secs(120)),
            jobs: 1,
            start_mode: StartMode::Forked,
            repeat: 1,
            rows: runsayer_record::RowOptions::new(|_| unreachable!("no test here splits a table")),
            most_parts: runsayer_record::MOST_PARTS,
            examples: true,
            compared_function: None,
            comparison: Default::default(),
            runsayer: option_env!("CARGO_BIN_EXE_runsayer").unwrap_or_default().into(),
        };
        copy_fixture(&format!("{}/{situation}", T::TESTDATA), &setup.folder);
        Self { _folder: folder, tool, setup, stop: AtomicBool::new(false) }
    }

    pub fn path(&self, below: impl AsRef<Path>) -> PathBuf {
        self.setup.folder.join(below)
    }

    pub fn write(&self, below: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        write_file(&self.path(below), content);
    }

    pub fn read(&self, below: &str) -> String {
        fs::read_to_string(self.path(below)).unwrap()
    }

    /// Splits a command as a shell would.
    fn words(&self, command: &str) -> Vec<OsString> {
        let words = shell_words::split(command).unwrap();
        words.iter().map(|word| self.tool.program(word).unwrap_or(word.into()).into()).collect()
    }

    fn setup_for(&self, command: &str) -> RecordingSetup {
        RecordingSetup { program: Program::Command(self.words(command)), ..self.setup.clone() }
    }

    pub fn record(&self, command: &str) -> Recording {
        Recording::of(|sink| record_command(&self.setup_for(command), &self.stop, sink))
    }

    pub fn record_inputs(&self, command: &str, inputs: &[&str]) -> Recording {
        self.record_cases(command, inputs.iter().copied().map(case).collect())
    }

    pub fn record_cases(&self, command: &str, cases: Vec<Case>) -> Recording {
        self.record_setup(&self.setup_for(command), cases)
    }

    pub fn record_setup(&self, setup: &RecordingSetup, cases: Vec<Case>) -> Recording {
        Recording::of(|sink| record_cases(setup, &mut cases.into_iter(), &self.stop, sink))
    }

    pub fn run_unrecorded(&self, command: &str) -> Output {
        let words = self.words(command);
        let mut plain = Command::new(&words[0]);
        plain.args(&words[1..]).current_dir(&self.setup.folder).stdin(Stdio::null());
        plain.output().unwrap()
    }

    /// How the run differs from what the command does without the recorder, if it does.
    pub fn difference_from_unrecorded(&self, command: &str, run: &Run) -> Option<String> {
        let plain = self.run_unrecorded(command);
        let signal = || Exit::Signal(plain.status.signal().unwrap());
        let exit = plain.status.code().map_or_else(signal, Exit::Code);
        let [stdout, stderr] =
            [&plain.stdout, &plain.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let expected = format!("{exit:?}\n-- stdout\n{stdout}-- stderr\n{stderr}");
        let (exit, stdout, stderr) =
            (run.behaviour.exit, run.behaviour.stdout.text(), run.stderr.text());
        let found = format!("{exit:?}\n-- stdout\n{stdout}-- stderr\n{stderr}");
        (expected != found).then(|| {
            let tool = self.tool.name();
            format!("==== `{command}` on {tool}\nunrecorded: {expected}\nrecorded: {found}\n")
        })
    }

    #[track_caller]
    pub fn assert_as_unrecorded(&self, command: &str, run: &Run) {
        if let Some(difference) = self.difference_from_unrecorded(command, run) {
            panic!("{difference}");
        }
    }
}
