//! The code under test: its functions and their graphs.

use std::path::{Path, PathBuf};

use runsayer_classfile::ClassFile;
use runsayer_job::{Error, Observer, suggest};
use runsayer_record::{Archives, JsonChild, NoAnswer};
use runsayer_relations_model::{
    FlowEdge, FlowGraph, FunctionDefinition, ProgramGraphs, WorkStopped,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tracing::debug;

use crate::child::{ChildLauncher, LOAD_TIMEOUT, SubjectRuntime};
use crate::options::SubjectOptions;
use crate::progress::interrupted;
use crate::search::function::SubjectFunction;

pub struct SubjectCode<'a> {
    /// As the user gave it.
    path: &'a Path,
    pub launcher: ChildLauncher,
    pub functions: Vec<SubjectFunction>,
    /// Where Python imports it from.
    pub root: Option<PathBuf>,
    child: JsonChild,
    pub observer: &'a dyn Observer,
}

/// What a child says first.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ChildListing {
    functions: Vec<SubjectFunction>,
    /// The classes that the JVM cannot load, written like `shop/Cart`.
    unloadable: Vec<String>,
    root: Option<PathBuf>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct PythonGraph {
    key: String,
    name: String,
    labels: Vec<String>,
    edges: Vec<(usize, usize)>,
    calls: Vec<String>,
}

impl<'a> SubjectCode<'a> {
    pub fn load(
        path: &'a Path,
        options: &SubjectOptions,
        observer: &'a dyn Observer,
    ) -> Result<Self, Error> {
        let launcher = ChildLauncher::new(path, options)?;
        let mut child = launcher.start()?;
        let ChildListing { mut functions, unloadable, root, error } =
            parse_answer(path, child.listen(LOAD_TIMEOUT, observer.stop()))?;
        if let Some(refusal) = child.take_refusal().filter(|_| error.is_some()) {
            let problem = format!(
                "it is confined, and tries to {refusal} as it loads; if it can do no harm, add \
                 --unconfined"
            );
            return Err(Error::in_file(path, problem));
        } else if let Some(error) = error {
            let advice = match launcher.runtime {
                SubjectRuntime::Python { .. } => {
                    "--python must be able to import it, from any folder"
                }
                SubjectRuntime::Jvm { .. } => "check it, and the JDK in JAVA_HOME or on PATH",
            };
            return Err(Error::in_file(path, format!("it cannot be loaded ({error}); {advice}")));
        }
        debug!(path = %path.display(), functions = functions.len(), ?unloadable, "loaded the code");
        functions.iter_mut().zip(0..).for_each(|(function, index)| function.index_in_child = index);
        let mut subject = Self { path, launcher, functions, root, child, observer };
        if !unloadable.is_empty() {
            subject.add_unloadable(&unloadable)?;
        }
        Ok(subject)
    }

    /// Reflection cannot list the methods of a class that does not load, but its file names them.
    fn add_unloadable(&mut self, classes: &[String]) -> Result<(), Error> {
        let (mut archives, mut methods) = (Archives::default(), Vec::new());
        for name in classes {
            let bytes = archives.read_class(&self.launcher.path, name).unwrap_or_default();
            let Ok(class) = ClassFile::read(&bytes) else { continue };
            let public = class.public_methods();
            methods.extend(public.map(|own| (name, own.name.clone(), own.descriptor.clone())));
        }
        let functions: Vec<SubjectFunction> = self.ask(&("unloadable", methods))?;
        self.functions.extend(functions);
        self.functions.sort_by(|a, b| a.key.encode_utf16().cmp(b.key.encode_utf16()));
        Ok(())
    }

    /// The indices of the functions that the user asked for.
    pub fn chosen(&self, options: &SubjectOptions) -> Result<Vec<usize>, Error> {
        let all = 0..self.functions.len();
        let chosen: Vec<_> = all.filter(|&at| options.includes(&self.functions[at].name)).collect();
        let problem = match self.functions.first() {
            _ if !chosen.is_empty() => return Ok(chosen),
            None => "it has no public function; name the code that has".into(),
            Some(first) => format!("--in matches no function; their names are like {}", first.name),
        };
        Err(Error::in_file(self.path, problem))
    }

    /// The full name of the one function, with any overloads, that `name` stands for.
    pub fn full_name(&self, name: &str) -> Result<&str, String> {
        let mut named = self.functions.iter().filter(|function| function.is_named(name));
        let Some(SubjectFunction { name: first, .. }) = named.next() else {
            let own_names = self.functions.iter().filter_map(|own| own.name.rsplit('.').next());
            let advice = suggest::closest(name.rsplit('.').next().unwrap_or(name), own_names)
                .map_or("check its name".into(), |other| format!("did you mean `{other}`?"));
            return Err(format!("{} has no function `{name}`; {advice}", self.path.display()));
        };
        match named.map(|function| &function.name).find(|other| *other != first) {
            Some(other) => {
                Err(format!("`{name}` may be {first} or {other}; write more of its name"))
            }
            None => Ok(first),
        }
    }

    pub fn graphs(&mut self) -> Result<ProgramGraphs, Error> {
        let define = |key, name: String, labels, edges: Vec<(usize, usize)>, calls| {
            let edges = edges.iter().map(|&(from, to)| FlowEdge::control(from as u32, to as u32));
            let graph = FlowGraph::new(labels, edges.collect())?;
            Some(FunctionDefinition { key, name: name.into(), graph: graph.into(), calls })
        };
        if let SubjectRuntime::Python { .. } = self.launcher.runtime {
            let graphs = self.ask::<Vec<PythonGraph>>(&["graphs"])?.into_iter();
            let define =
                |own: PythonGraph| define(own.key, own.name, own.labels, own.edges, own.calls);
            return Ok(graphs.filter_map(define).collect());
        }
        let action = format!("read {}", self.launcher.path.display());
        let unreadable = |cause| runsayer_record::Error::System { action, cause };
        let classes = self.launcher.class_files().map_err(unreadable)?;
        let methods = runsayer_classfile::graphs(classes.iter().map(Vec::as_slice)).methods;
        let definitions = methods.into_iter().filter_map(|method| {
            let labels = method.labels.into_iter().map(Into::into).collect();
            define(method.key, method.name, labels, method.edges, method.calls)
        });
        Ok(definitions.collect())
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<T, Error> {
        parse_answer(self.path, self.child.ask(request, LOAD_TIMEOUT, self.observer.stop()))
    }
}

fn parse_answer<T: DeserializeOwned>(
    path: &Path,
    answer: Result<serde_json::Value, NoAnswer>,
) -> Result<T, Error> {
    let cause = match answer.map(serde_json::from_value) {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(cause)) => cause.to_string(),
        Err(NoAnswer::Interrupted) => return Err(interrupted(WorkStopped)),
        Err(NoAnswer::TimedOut) => format!("no answer in {} s", LOAD_TIMEOUT.as_secs()),
        Err(NoAnswer::Ended(cause)) => cause,
    };
    Err(Error::in_file(path, format!("it cannot be loaded ({cause}); check that it loads alone")))
}
