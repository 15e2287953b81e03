//! What a search for changed behaviour needs of the recorder: the calls that a command makes, and a
//! driver that makes others like them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use runsayer_trace::term::{CallTerm, FunctionSignature};
use runsayer_trace::{Capture, FunctionRef, Split, Unit, Units, words};
use serde::{Deserialize, Serialize};
use tracing::debug;

use crate::command::record_command;
use crate::error::{Error, IoContext, Result};
use crate::language::{CARVE_VARIABLE, DriverRequest, SearchDriver, SearchLanguage};
use crate::languages::{self, LANGUAGES};
use crate::paths::{has_extension, is_named};
use crate::scratch::ScratchFolder;
use crate::setup::{Confinement, Program, RecordingSetup};
use crate::sources::SourcePlace;

/// Names a file with the tests to run, and a NUL between them. A framework may run others too.
const TESTS_VARIABLE: &str = "RUNSAYER_ONLY_TESTS";
const MOST_CARVED_BYTES: u64 = 64 << 20;
/// For a batch. The driver stops each call long before, unless that is stuck in compiled code.
const BATCH_TIMEOUT: Duration = Duration::from_secs(6);

#[derive(Serialize)]
struct CarveRequest<'r> {
    /// By the real path of a source file: its unit's qualifier.
    files: BTreeMap<PathBuf, &'r str>,
    /// Each changed function, as its unit's qualifier and its own last name.
    targets: BTreeSet<(&'r str, &'r str)>,
    /// The tests to watch. None if the command has no tests.
    tests: Option<&'r [String]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum CarvedRecord {
    Launch(Vec<String>),
    Function(FunctionSignature),
    Call(CarvedCall),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct CarvedCall {
    pub call: CallTerm,
    /// Otherwise it is only material for other calls.
    pub reaches_change: bool,
}

/// The calls of a command that lead into changed code.
#[derive(Debug, Default)]
pub struct CarvedCalls {
    pub calls: Vec<CarvedCall>,
    /// By qualified name.
    pub functions: BTreeMap<String, FunctionSignature>,
    pub launch: Vec<String>,
}

/// With its name.
pub fn language_of(unit: &Unit) -> Option<(&'static str, &'static dyn SearchLanguage)> {
    let mut all =
        LANGUAGES.iter().filter_map(|language| Some((language.name(), language.search()?)));
    all.find(|(_, language)| language.has_unit(unit))
}

pub fn language_named(name: &str) -> Option<&'static dyn SearchLanguage> {
    LANGUAGES.iter().find(|language| language.name() == name)?.search()
}

/// Keeps its files until it is dropped.
pub struct TestSelection(ScratchFolder);

impl TestSelection {
    /// Has the command of `setup` run only these tests, where its framework can.
    pub fn apply(setup: &mut RecordingSetup, tests: &[String]) -> Result<Self> {
        let folder = ScratchFolder::on_disk()?;
        let path = folder.path().join("tests");
        fs::write(&path, tests.join("\0")).during("write a temporary file")?;
        setup.environment.push((TESTS_VARIABLE.into(), path.into()));
        Ok(Self(folder))
    }

    fn folder(&self) -> &Path {
        self.0.path()
    }
}

/// The same, with probes in these functions alone.
pub fn tracing_only(setup: &RecordingSetup, functions: &BTreeSet<String>) -> RecordingSetup {
    let pattern = |name: &String| {
        name.replace(|own: char| own.is_whitespace() || ",*".contains(own), "?").replace("..", ".")
    };
    let (include, redact) = (functions.iter().map(pattern).collect(), setup.capture.redact.clone());
    let capture = Capture { include, redact, ..Capture::default() };
    RecordingSetup { capture, repeat: 1, is_reusable: false, examples: false, ..setup.clone() }
}

/// Runs the command of `setup` once more, and gives what its probe noted.
pub fn carve(
    mut setup: RecordingSetup,
    (units, changed): (&Units, &BTreeSet<FunctionRef>),
    tests: Option<&[String]>,
    stop: &AtomicBool,
) -> Result<CarvedCalls> {
    let roots = languages::sources(&setup.sources)?;
    let file_of = |unit: &Unit| {
        let places = roots.roots().iter().flat_map(|root| [root.join(&unit.path), root.clone()]);
        let mut files = places.filter(|file| file.ends_with(&unit.path) && file.is_file());
        files.next()?.canonicalize().ok()
    };
    let target = |&at: &FunctionRef| {
        let name = words(&units.function(at).name).next_back().unwrap_or_default();
        (units.unit(at.unit).qualifier.as_str(), name)
    };
    let request = CarveRequest {
        files: units.iter().filter_map(|unit| Some((file_of(unit)?, &*unit.qualifier))).collect(),
        targets: changed.iter().map(target).collect(),
        tests,
    };
    let selection = TestSelection::apply(&mut setup, tests.unwrap_or_default())?;
    if tests.is_none() {
        setup.environment.pop();
    }
    let folder = selection.folder();
    let request = serde_json::to_vec(&request).map_err(std::io::Error::other);
    request
        .and_then(|json| fs::write(folder.join("request.json"), json))
        .during("write a temporary file")?;
    setup.environment.push((CARVE_VARIABLE.into(), folder.into()));
    // Any other error is no matter: only changed code has probes, and it may never run.
    if let Err(error @ (Error::Interrupted | Error::System { .. })) =
        record_command(&setup, stop, &mut drop)
    {
        return Err(error);
    }
    let mut carved = CarvedCalls::default();
    for file in fs::read_dir(folder).during("read a temporary folder")?.flatten() {
        if has_extension(&file.path(), &["jsonl"]) {
            carved.read(fs::File::open(file.path()).during("read a temporary file")?);
        }
    }
    // Processes end in any order.
    carved.calls.sort_by_cached_key(|own| (own.call.size(), serde_json::to_vec(&own.call).ok()));
    carved.calls.dedup();
    debug!(calls = carved.calls.len(), functions = carved.functions.len(), "noted the calls");
    Ok(carved)
}

impl CarvedCalls {
    /// A line that a dying process left unfinished is passed over.
    fn read(&mut self, file: impl Read) {
        for line in
            BufReader::new(file.take(MOST_CARVED_BYTES)).split(b'\n').map_while(|line| line.ok())
        {
            match serde_json::from_slice(&line) {
                // Each module of a build may have its own process, and its own places for code.
                Ok(CarvedRecord::Launch(words)) => {
                    for word in words.into_iter().skip(usize::from(!self.launch.is_empty())) {
                        if !self.launch.contains(&word) {
                            self.launch.push(word);
                        }
                    }
                }
                Ok(CarvedRecord::Call(call)) => self.calls.push(call),
                Ok(CarvedRecord::Function(own)) => {
                    let known =
                        self.functions.entry(own.step.function.clone()).or_insert(own.clone());
                    known.access = known.access.max(own.access);
                }
                Err(_) => {}
            }
        }
    }
}

/// The setup of `request`, with the language's driver in the place of the command. It is confined
/// unless the user has said otherwise.
///
/// Its input has a limit for each call in seconds, and then a line for each call: a number, a space
/// and the driver's input. A call's run is named by that number, and its result is a `CallOutcome`.
/// Its secrets are not masked.
pub fn driver_setup(
    language: &dyn SearchLanguage,
    request: &DriverRequest,
) -> Result<RecordingSetup> {
    let SearchDriver { words, environment, start_mode } = language.driver(request)?;
    let mut setup = request.setup.clone();
    (setup.program, setup.start_mode) = (Program::Command(words), start_mode);
    (setup.capture.split, setup.most_parts) = (Some(Split::Searched), u64::from(u32::MAX));
    setup.environment.extend(environment);
    setup.timeout = Some(BATCH_TIMEOUT);
    if setup.confinement != Confinement::Off {
        setup.confinement = Confinement::All;
    }
    Ok(setup)
}

/// Sorts edited files into code, with its name below its source, and the files of tests.
pub fn code_and_tests(
    setup: &RecordingSetup,
    files: Vec<PathBuf>,
) -> Result<(Vec<String>, Vec<PathBuf>)> {
    let (roots, mut code, mut tests) =
        (languages::sources(&setup.sources)?, Vec::new(), Vec::new());
    let everything = languages::sources(std::slice::from_ref(&setup.folder))?;
    for file in files.into_iter().filter(|file| file.is_file()) {
        let is_code = roots.conventions.iter().any(|own| has_extension(&file, own.extensions));
        // These describe a package or module, and are seldom loaded.
        let is_code = is_code && !is_named(&file, &["package-info.java", "module-info.java"]);
        match (roots.locate(&file), everything.locate(&file)) {
            (SourcePlace::Traced { name, .. }, _) => code.extend(is_code.then_some(name)),
            (_, SourcePlace::LeftOut) if !languages::is_installed(&file, &setup.folder) => {
                tests.push(file)
            }
            _ => {}
        }
    }
    Ok((code, tests))
}
