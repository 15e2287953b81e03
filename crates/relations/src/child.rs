//! Starts the program in `child/python` or `child/jvm`, which loads the user's code.
//!
//! It first lists the functions, and then answers each line of JSON with another:
//!
//! | Request | Answer |
//! |---|---|
//! | `["call", function, forms, arguments]` | `value`, `raised` or `unreadable` |
//! | `["wrapper", function, forms, name]` | The source by which a test makes that call |
//! | `["graphs"]`, for Python | Each function's control flow |
//! | `["unloadable", methods]`, for the JVM | Those methods as the listing would have them |

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use runsayer_execute::config;
use runsayer_job::Error;
use runsayer_record::{BuildCheck, Confinement, JsonChild, java_command, python_command};
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::options::SubjectOptions;

/// For all that a child does but a call.
pub const LOAD_TIMEOUT: Duration = Duration::from_secs(120);
/// An entry that unpacks to more is no class.
const LARGEST_CLASS: u64 = 16 << 20;

macro_rules! program {
    ($folder:literal: $($file:literal),*) => {
        &[$(($file, include_bytes!(concat!("child/", $folder, "/", $file)))),*]
    };
}

const PYTHON: &[(&str, &[u8])] = program!["python":
    "annotations.py", "checks.py", "control_flow.py", "functions.py", "main.py", "parameters.py",
    "plain.py", "server.py", "sources.py", "subject.py", "usage.py", "vocabulary.py", "wrappers.py"
];
const JVM: &[(&str, &[u8])] = program!["jvm":
    "Call.java", "Checks.java", "Form.java", "Function.java", "Hierarchy.java", "Listing.java",
    "Main.java", "Plain.java", "Subject.java"
];

pub struct ChildLauncher {
    /// Of the user's code, and absolute.
    pub path: PathBuf,
    pub runtime: SubjectRuntime,
    is_confined: bool,
}

pub enum SubjectRuntime {
    Python { interpreter: OsString },
    Jvm { dependencies: Vec<PathBuf> },
}

impl ChildLauncher {
    pub fn new(given: &Path, options: &SubjectOptions) -> Result<Self, Error> {
        let absolute = |path: &PathBuf| path.canonicalize().map_err(Error::reading(path));
        let has = |wanted: &str| {
            WalkDir::new(given).into_iter().flatten().any(|file| {
                file.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted))
            })
        };
        let path = absolute(&given.into())?;
        let runtime = if path.is_file() && has("py") || path.join("__init__.py").is_file() {
            SubjectRuntime::Python { interpreter: options.python.clone() }
        } else if has(if path.is_file() { "jar" } else { "class" }) {
            let dependencies = options.classpath.iter().map(absolute).collect::<Result<_, _>>()?;
            SubjectRuntime::Jvm { dependencies }
        } else {
            let problem = "this is no code that can be loaded; name a .py file, a Python package, \
                           a jar or a folder of classes";
            return Err(Error::in_file(given, problem));
        };
        let working_folder = std::env::current_dir().map_err(Error::reading(Path::new(".")))?;
        let confinement = config::confinement(options.unconfined, &working_folder)?;
        Ok(Self { path, runtime, is_confined: confinement != Confinement::Off })
    }

    pub fn start(&self) -> Result<JsonChild, runsayer_record::Error> {
        let (mut command, dependencies) = match &self.runtime {
            SubjectRuntime::Python { interpreter } => {
                (python_command(interpreter, "relations", PYTHON)?, &[][..])
            }
            SubjectRuntime::Jvm { dependencies } => {
                (java_command("relations", JVM)?, &**dependencies)
            }
        };
        command.arg(&self.path).args(dependencies);
        JsonChild::start(command, self.is_confined.then_some(&self.path))
    }

    /// A source file that was edited after its class was compiled.
    pub fn unbuilt_source(&self) -> Option<String> {
        let SubjectRuntime::Jvm { dependencies } = &self.runtime else { return None };
        let folder = std::env::current_dir().ok().filter(|folder| self.path.starts_with(folder));
        let mut check = BuildCheck::new(folder.as_ref().unwrap_or(&self.path), false);
        let entries = [&self.path].into_iter().chain(dependencies).flat_map(WalkDir::new).flatten();
        let mut sources = entries.flat_map(|entry| check.sources_of(entry.path()));
        let unbuilt = sources.find(|source| source.is_unbuilt)?;
        Some(check.name_of(&unbuilt))
    }

    /// The content of each class in the jar or folder.
    pub fn class_files(&self) -> io::Result<Vec<Vec<u8>>> {
        if self.path.is_dir() {
            let files = WalkDir::new(&self.path).sort_by_file_name().into_iter().flatten();
            let classes = files.filter(|file| file.path().extension() == Some("class".as_ref()));
            return classes.map(|file| fs::read(file.path())).collect();
        }
        let mut archive = ZipArchive::new(BufReader::new(File::open(&self.path)?))?;
        let mut classes = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            if entry.name_raw().ends_with(b".class") && !entry.name_raw().starts_with(b"META-INF/")
            {
                let mut class = Vec::new();
                entry.take(LARGEST_CLASS).read_to_end(&mut class)?;
                classes.push(class);
            }
        }
        Ok(classes)
    }
}
