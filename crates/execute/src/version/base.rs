//! The runs of the old version.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use runsayer_job::{Error, Observer};
use runsayer_record::search::TestSelection;
use runsayer_record::{FunctionCall, Program};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Capture, Split, StartMode};

use super::base_plan::{self, BaseFiles};
use super::checkout::Checkout;
use super::upgrades::{self, UpgradedPackage};
use super::{git, isolation, mirror};
use crate::options::other_call;
use crate::parts::alone::{self, CallGroup};
use crate::parts::pairing::with_paths;
use crate::side_store::{self, VersionRuns};
use crate::{RecordingPlan, labeller};

/// What the working tree is compared with.
#[derive(Clone, Debug)]
pub enum BaseVersion {
    Revision {
        name: String,
        /// For a shell.
        build: Option<String>,
    },
    Command {
        command: String,
        /// With these it is traced, and so known to be unchanged the next time.
        sources: Vec<PathBuf>,
    },
}

/// A base that is ready to run.
pub struct PreparedBase {
    plan: RecordingPlan,
    checkout: Option<(Checkout, BaseFiles)>,
    /// Paths that the base may print, each with the one that the new version would.
    paths: Vec<[PathBuf; 2]>,
    upgrades: Vec<UpgradedPackage>,
    /// The plan that traces those, unless it has turned out to find nothing to trace.
    traced: Option<RecordingPlan>,
    has_nothing_to_trace: AtomicBool,
}

impl BaseVersion {
    pub fn prepare(
        &self,
        own: &RecordingPlan,
        observer: &dyn Observer,
    ) -> Result<PreparedBase, Error> {
        let (mut paths, folder) = (Vec::new(), &own.setup.folder);
        let (mut plan, checkout) = match self {
            Self::Command { command, sources } => (of_command(own, command, sources)?, None),
            Self::Revision { name, build } => {
                let checkout = Checkout::of(name, build.as_deref(), folder, observer)?;
                let (mut plan, files) = base_plan::plan(own, &checkout)?;
                if let Some(inputs) = own.inputs.as_ref().filter(|inputs| inputs.source().is_some())
                {
                    paths.push([folder.join(inputs.path()), inputs.path().to_owned()]);
                    plan.inputs = Some(inputs.seen_at(folder.join(inputs.path())));
                }
                paths.push([checkout.tree.clone(), checkout.root.clone()]);
                (plan, Some((checkout, files)))
            }
        };
        plan.force = false;
        let (mut upgrades, mut traced) = (Vec::new(), None);
        if let Self::Command { sources, .. } = self
            && sources.is_empty()
            && !own.setup.capture.black_box
        {
            upgrades = upgrades::between(&plan.setup, &own.setup);
            traced = (!upgrades.is_empty()).then(|| upgrades::tracing_too(&plan, &upgrades));
            traced.iter_mut().for_each(|plan| plan.setup.capture = own.setup.capture.clone());
        }
        let has_nothing_to_trace = AtomicBool::new(false);
        Ok(PreparedBase { plan, checkout, paths, upgrades, traced, has_nothing_to_trace })
    }
}

fn of_command(
    own: &RecordingPlan,
    command: &str,
    sources: &[PathBuf],
) -> Result<RecordingPlan, Error> {
    let (mut plan, words) = (own.clone(), labeller::words(command)?);
    let no_function = || {
        Error::usage(
            "beside --call, --base-command is another MODULE:FUNCTION, another interpreter, or \
             another jar",
        )
    };
    plan.setup.program = match (&own.setup.program, words.as_slice()) {
        (Program::Call(call), [word]) => {
            let sources = if sources.is_empty() { &own.setup.sources } else { sources };
            let by_interpreter = FunctionCall { interpreter: word.into(), ..call.clone() };
            let by_interpreter = Some(by_interpreter).filter(|_| !call.is_compiled());
            let other = other_call(call, word, &own.setup.folder, sources)?;
            Program::Call(other.or(by_interpreter).ok_or_else(no_function)?)
        }
        (Program::Call(_), _) => return Err(no_function()),
        _ => labeller::command(words),
    };
    let is_interpreted = matches!(&plan.setup.program, Program::Call(call) if !call.is_compiled());
    if is_interpreted && plan.setup.start_mode == StartMode::KeptAlive {
        plan.setup.start_mode = StartMode::Forked;
    }
    if !sources.is_empty() {
        plan.setup.sources = sources.to_vec();
    } else if own.inputs.is_some() {
        let Capture { redact, split, .. } = own.setup.capture.clone();
        plan.setup.capture = match split {
            None => Capture { black_box: true, ..Capture::default() },
            Some(Split::Calls(_)) => own.setup.capture.clone(),
            // A part is named after its masked input.
            split => Capture { black_box: true, redact, split, ..Capture::default() },
        };
    }
    Ok(plan)
}

impl PreparedBase {
    pub fn commit(&self) -> Option<String> {
        self.checkout.as_ref().map(|(checkout, _)| checkout.commit.clone())
    }

    /// The working tree's files that are not as the revision has them. None without one.
    pub fn edited_files(&self) -> Option<Vec<PathBuf>> {
        let (checkout, _) = self.checkout.as_ref()?;
        let listed =
            |words: &[&str]| git::output(git::git(&checkout.root).args(words)).unwrap_or_default();
        let edited = listed(&["diff-index", "--name-only", "-z", &checkout.commit]);
        let new = listed(&["ls-files", "--others", "--exclude-standard", "-z"]);
        let paths = git::records(&edited).chain(git::records(&new)).map(git::path_of);
        // Git lists a file that was only touched, too.
        let differs = |path: &PathBuf| {
            fs::read(checkout.root.join(path)).ok() != fs::read(checkout.pristine.join(path)).ok()
        };
        Some(paths.filter(differs).map(|path| checkout.root.join(path)).collect())
    }

    /// Runs these tests on the base, with the working tree's `files` in the place of its own.
    pub(crate) fn record_with_tests(
        &self,
        (files, tests): (&[PathBuf], &[String]),
        path: PathBuf,
        observer: &dyn Observer,
    ) -> Result<VersionRuns, Error> {
        let (checkout, needed) = self.checkout.as_ref().expect("it has edited files");
        let mut plan = self.plan.clone();
        let _selection = TestSelection::apply(&mut plan.setup, tests)?;
        for file in files {
            let Some(copy) = checkout.counterpart(file) else { continue };
            let folder = copy.parent().unwrap_or(&checkout.tree);
            // Writing through a link could reach the working tree.
            let place = || fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
            if place().is_ok_and(|real| {
                checkout.tree.canonicalize().is_ok_and(|tree| real.starts_with(tree))
            }) {
                mirror::remove(&copy)
                    .and_then(|()| fs::copy(file, &copy))
                    .map_err(Error::writing(&copy))?;
            }
        }
        let recorded = side_store::record(&plan, path, observer);
        checkout.restore(&needed.additions.listing)?;
        recorded
    }

    /// The dependencies that are traced because the two commands have other versions of them.
    pub fn upgrades(&self) -> &[UpgradedPackage] {
        &self.upgrades
    }

    /// The new version's plan, which traces those too.
    pub fn tracing_upgrades(&self, own: &RecordingPlan) -> RecordingPlan {
        upgrades::tracing_too(own, &self.upgrades)
    }

    pub fn plan(&self) -> &RecordingPlan {
        self.traced
            .as_ref()
            .filter(|_| !self.has_nothing_to_trace.load(Relaxed))
            .unwrap_or(&self.plan)
    }

    pub fn paths(&self) -> &[[PathBuf; 2]] {
        &self.paths
    }

    /// Adds these calls to the store of `version`. There are none if they ran any code but the base's.
    pub(crate) fn record_calls(
        &self,
        groups: &[CallGroup],
        version: &VersionRuns,
        observer: &dyn Observer,
    ) -> Result<Vec<Entry>, Error> {
        let (path, store) = (version.path.clone(), Store::open(&version.path)?);
        let recorded = alone::record(self.plan(), groups, &path, observer)?;
        let made = VersionRuns { path, store, recorded };
        let is_own = !made.recorded.runs.is_empty() && self.isolation_problem(&made)?.is_none();
        Ok(if is_own { made.recorded.runs } else { Vec::new() })
    }

    fn isolation_problem(&self, version: &VersionRuns) -> Result<Option<String>, Error> {
        let Some((checkout, files)) = &self.checkout else { return Ok(None) };
        let inputs = self.plan.inputs.as_ref().and_then(|inputs| inputs.path().canonicalize().ok());
        isolation::problem(&self.plan.setup, inputs.as_deref(), files, checkout, version)
    }

    pub fn record(&self, path: PathBuf, observer: &dyn Observer) -> Result<VersionRuns, Error> {
        match self.record_as(self.plan(), path.clone(), observer) {
            // Its script may lie outside the sources, and use none of the packages that differ.
            Err(Error::CannotCompare(_)) if self.traced.is_some() => {
                self.has_nothing_to_trace.store(true, Relaxed);
                self.record_as(&self.plan, path, observer)
            }
            result => result,
        }
    }

    /// `plan` is its own, with other settings.
    pub(crate) fn record_as(
        &self,
        plan: &RecordingPlan,
        path: PathBuf,
        observer: &dyn Observer,
    ) -> Result<VersionRuns, Error> {
        let recorded = match &self.checkout {
            Some(_) => side_store::record_once(plan, path, observer),
            None => side_store::record(plan, path, observer),
        };
        let version = recorded.map_err(|error| match error {
            Error::Record(cause) if !matches!(cause, runsayer_record::Error::Interrupted) => {
                let is_unbuilt =
                    self.checkout.as_ref().is_some_and(|(checkout, _)| !checkout.is_built);
                let hint = if is_unbuilt { "; if it needs building, give --build" } else { "" };
                Error::CannotCompare(format!("the base could not be recorded: {cause}{hint}"))
            }
            other => other,
        })?;
        if let Some(problem) = self.isolation_problem(&version)? {
            // Mending the installation changes no file that the runs loaded.
            drop(version.store);
            side_store::discard(&version.path)?;
            return Err(Error::CannotCompare(problem));
        }
        Ok(version)
    }

    /// As the new version would show the same behaviour.
    pub fn behaviour(&self, version: &VersionRuns, entry: &Entry) -> Result<Behaviour, Error> {
        let mut behaviour = version.store.behaviour(entry)?;
        for output in behaviour.outputs_mut() {
            *output = with_paths(std::mem::take(output), &self.paths);
        }
        Ok(behaviour)
    }
}
