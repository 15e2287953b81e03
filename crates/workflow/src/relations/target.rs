//! The code that the user named: its functions and their graphs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use runsayer_execute::config;
use runsayer_graphs::{Definition, Edge, Graph, Program};
use runsayer_job::{Error, Observer, suggest};
use runsayer_record::library::{Answer, Child, Flow, Library, Runtime, Silence};
use runsayer_record::{Confinement, Pattern};
use runsayer_relations::Function;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use walkdir::WalkDir;

use super::interrupted;

/// For all that a child does but a call.
pub(super) const PATIENCE: Duration = Duration::from_secs(120);

/// How to load the code, and which of its functions to look at.
#[derive(Clone, Debug)]
pub struct Access {
    pub python: OsString,
    pub classpath: Vec<PathBuf>,
    /// All, if there is none.
    pub within: Vec<Pattern>,
    pub unconfined: bool,
}

impl Access {
    pub(super) fn includes(&self, name: &str) -> bool {
        self.within.is_empty() || self.within.iter().any(|pattern| pattern.matches(name))
    }
}

pub(super) struct Target<'a> {
    /// As the user gave it.
    pub path: &'a Path,
    pub library: Library,
    pub functions: Vec<Function>,
    /// Where Python imports it from.
    pub root: Option<PathBuf>,
    child: Child,
    observer: &'a dyn Observer,
}

#[derive(Deserialize)]
struct Listing {
    #[serde(default)]
    functions: Vec<Function>,
    root: Option<PathBuf>,
    error: Option<String>,
}

impl<'a> Target<'a> {
    pub fn open(
        path: &'a Path,
        access: &Access,
        observer: &'a dyn Observer,
    ) -> Result<Self, Error> {
        let library = library(path, access)?;
        let mut child = library.start()?;
        let Listing { functions, root, error } =
            understood(path, child.listen(PATIENCE, observer.stop()))?;
        if let Some(refusal) = child.take_refusal().filter(|_| error.is_some()) {
            let problem = format!(
                "it is confined, and tries to {refusal} as it loads; if it can do no harm, add \
                 --unconfined"
            );
            return Err(Error::in_file(path, problem));
        } else if let Some(error) = error {
            let advice = match library.runtime {
                Runtime::Python { .. } => "--python must be able to import it, from any folder",
                Runtime::Jvm { .. } => "check it, and the JDK in JAVA_HOME or on PATH",
            };
            return Err(Error::in_file(path, format!("it cannot be loaded ({error}); {advice}")));
        }
        Ok(Self { path, library, functions, root, child, observer })
    }

    /// The indices of the functions that the user asked for.
    pub fn chosen(&self, access: &Access) -> Result<Vec<usize>, Error> {
        let all = 0..self.functions.len();
        let chosen: Vec<_> = all.filter(|&at| access.includes(&self.functions[at].name)).collect();
        let problem = match self.functions.first() {
            _ if !chosen.is_empty() => return Ok(chosen),
            None => "it has no public function; name the code that has".into(),
            Some(first) => format!("--in matches no function; their names are like {}", first.name),
        };
        Err(Error::in_file(self.path, problem))
    }

    /// The full name of the one function, with any overloads, that `name` stands for.
    pub fn full_name(&self, name: &str) -> Result<&str, String> {
        let mut named =
            self.functions.iter().filter(|it| it.is_named(name)).map(|it| it.name.as_str());
        let Some(first) = named.next() else {
            let own_names = self.functions.iter().filter_map(|it| it.name.rsplit('.').next());
            let advice = suggest::closest(name.rsplit('.').next().unwrap_or(name), own_names)
                .map_or("check its name".into(), |other| format!("did you mean `{other}`?"));
            return Err(format!("{} has no function `{name}`; {advice}", self.path.display()));
        };
        match named.find(|other| *other != first) {
            Some(other) => {
                Err(format!("`{name}` may be {first} or {other}; write more of its name"))
            }
            None => Ok(first),
        }
    }

    pub fn graphs(&mut self) -> Result<Program, Error> {
        #[derive(Deserialize)]
        struct Flows {
            graphs: Vec<Flow>,
        }
        let flows = match self.library.flows()? {
            Some(flows) => flows,
            None => self.ask::<Flows>(&json!(["graphs"]))?.graphs,
        };
        let define = |Flow { code, name, labels, edges, calls }| {
            let edges = edges.into_iter().map(|(from, to)| Edge::control(from as u32, to as u32));
            Some(Definition {
                key: code,
                name,
                graph: Graph::new(labels, edges.collect()).ok()?,
                calls,
            })
        };
        Ok(flows.into_iter().filter_map(define).collect())
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &serde_json::Value) -> Result<T, Error> {
        understood(self.path, self.child.ask(request, PATIENCE, self.observer.stop()))
    }
}

fn understood<T: DeserializeOwned>(path: &Path, answer: Answer) -> Result<T, Error> {
    let cause = match answer.map(serde_json::from_value) {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(cause)) => cause.to_string(),
        Err(Silence::Interrupted) => return Err(interrupted()),
        Err(Silence::Late) => format!("no answer in {} s", PATIENCE.as_secs()),
        Err(Silence::Ended(cause)) => cause,
    };
    Err(Error::in_file(path, format!("it cannot be loaded ({cause}); check that it loads alone")))
}

fn library(given: &Path, access: &Access) -> Result<Library, Error> {
    let absolute = |path: &Path| path.canonicalize().map_err(Error::reading(path));
    let has = |extension: &str| {
        let mut files = WalkDir::new(given).into_iter().flatten();
        files.any(|it| it.path().extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)))
    };
    let path = absolute(given)?;
    let runtime = if path.is_file() && has("py") || path.join("__init__.py").is_file() {
        Runtime::Python { interpreter: access.python.clone() }
    } else if if path.is_file() { has("jar") } else { has("class") } {
        let dependencies =
            access.classpath.iter().map(|it| absolute(it)).collect::<Result<_, _>>()?;
        Runtime::Jvm { dependencies }
    } else {
        let kinds = "name a .py file, a Python package, a jar or a folder of classes";
        return Err(Error::in_file(given, format!("this is no code that can be loaded; {kinds}")));
    };
    let working_folder = std::env::current_dir().map_err(Error::reading(Path::new(".")))?;
    let is_confined = config::confinement(access.unconfined, &working_folder)? != Confinement::Off;
    Ok(Library { path, runtime, is_confined })
}
