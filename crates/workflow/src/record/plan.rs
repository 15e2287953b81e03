//! A recording that is ready to start.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use runsayer_record::{Confinement, Mutating, Program, Setup, source_in};
use runsayer_trace::Comparison;

use super::{Options, Outcomes, Shard, fields};
use crate::config::Config;
use crate::inputs::Inputs;
use crate::{Error, Observer};

pub(crate) const TIMEOUT_FOR_AN_INPUT: Duration = Duration::from_secs(60);
const MOST_ATTEMPTS: usize = 10_000;

/// Its options agree, and all of its inputs can be read.
#[derive(Clone, Debug)]
pub struct Plan {
    pub setup: Setup,
    /// Nothing named the sources, so they are the whole folder.
    pub(crate) has_default_sources: bool,
    pub(crate) inputs: Option<Inputs>,
    pub(super) outcomes: Outcomes,
    pub(super) scrub: Vec<String>,
    pub(super) tolerance: f64,
    pub(crate) force: bool,
    shard: Option<Shard>,
}

impl Plan {
    /// Takes what `flags` leave unsaid from the nearest `runsayer.toml`.
    pub fn new(
        flags: Options,
        working_folder: &Path,
        store: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (folder, options) = match Config::find(working_folder)? {
            Some(config) => flags.over(config, working_folder),
            None => (working_folder.to_owned(), flags),
        };
        let id = options.id.as_deref();
        let mut plan = Self::without_inputs(&options, &folder)?;
        let setup = Some(&plan.setup);
        let open = |path: &PathBuf| Inputs::open(&folder, path, id, setup, store, observer);
        plan.inputs = options.inputs.as_ref().map(open).transpose()?;
        match (plan.inputs.as_ref().and_then(Inputs::rows), &mut plan.setup.program) {
            (Some(rows), Program::Call(call)) => {
                (call.id_field, call.untyped) = (rows.id_field(), rows.is_table());
                call.column_types = rows.column_types();
            }
            (None, Program::Call(_)) if plan.inputs.is_none() => {
                return Err(Error::usage("--call needs arguments; name their rows with --inputs"));
            }
            (None, _) if id.is_some() => {
                return Err(Error::usage(
                    "--id names a field of rows; give --inputs a JSON Lines or CSV file, or drop \
                     it",
                ));
            }
            _ => {}
        }
        plan.setup.is_reusable = plan.inputs.is_some();
        fields::check(&plan)?;
        plan.check_attempts_names()?;
        Ok(plan)
    }

    /// An attempt must not take the name of another input.
    fn check_attempts_names(&self) -> Result<(), Error> {
        let Some(inputs) = self.inputs.as_ref().filter(|_| self.setup.repeat > 1) else {
            return Ok(());
        };
        let names = inputs.names()?;
        let clashes = |name: &&String| {
            name.rsplit_once('#').is_some_and(|(stem, number)| {
                number.parse().is_ok_and(|number| (2..=self.setup.repeat).contains(&number))
                    && names.binary_search_by(|other| other.as_str().cmp(stem)).is_ok()
            })
        };
        match names.iter().find(clashes) {
            Some(name) => Err(Error::usage(format!(
                "--repeat would give an attempt the name of the input {name:?}; rename that"
            ))),
            None => Ok(()),
        }
    }

    /// None of its runs is one that the user asked for.
    pub(crate) fn confine(&mut self) {
        if self.setup.confinement == Confinement::Unasked {
            self.setup.confinement = Confinement::All;
        }
    }

    /// Each example of a property-based test becomes a run. They differ from one recording to the
    /// next, so a job that compares two has no use for them.
    pub fn with_examples(mut self) -> Self {
        self.setup.examples = true;
        self
    }

    pub fn within(self, shard: Option<Shard>) -> Result<Self, Error> {
        if shard.is_some() && self.inputs.is_none() {
            return Err(Error::usage(
                "--shard splits --inputs, and there are none; split a test suite with its own \
                 runner, record each part into a --store of its own, and `runsayer merge` those",
            ));
        }
        Ok(Self { shard, ..self })
    }

    /// Whether the input of this name is in the plan's shard.
    pub(super) fn covers(&self, name: &str) -> bool {
        self.shard.is_none_or(|shard| shard.has(name))
    }

    pub(super) fn count_inputs(&self) -> Result<Option<usize>, Error> {
        let count = |inputs: &Inputs| match self.shard {
            Some(shard) => inputs.cases(&|name| shard.has(name)).map(Iterator::count),
            None => Ok(inputs.count()),
        };
        self.inputs.as_ref().map(count).transpose()
    }

    pub(super) fn without_inputs(options: &Options, folder: &Path) -> Result<Self, Error> {
        let tolerance = options.tolerance.unwrap_or(0.0);
        let comparison = Comparison::new(&options.scrub, tolerance)?;
        let default_timeout = options.inputs.as_ref().map(|_| TIMEOUT_FOR_AN_INPUT);
        let (timeout, jobs) = (timeout(options.timeout, default_timeout)?, jobs(options.jobs)?);
        let capture = options.capture()?;
        let mut program = options.program()?;
        let sources = match options.sources.as_slice() {
            [] => vec![folder.to_owned()],
            sources => sources.iter().map(|source| source_in(folder, source)).collect(),
        };
        let repeat = match options.repeat.unwrap_or(1) {
            repeat @ 1..=MOST_ATTEMPTS => repeat,
            other => {
                let problem = format!("--repeat cannot be {other}; give 1 to {MOST_ATTEMPTS}");
                return Err(Error::Usage(problem));
            }
        };
        // Forks share their parent's hash seed, which may be just what varies.
        let fork = options.fork.unwrap_or(true) && repeat == 1;
        let mut is_jvm_method = false;
        if let Program::Call(call) = &mut program {
            call.locate(folder, &sources, &[])?;
            is_jvm_method = call.jvm.is_some();
        }
        let keep_alive = options.keep_alive.unwrap_or(is_jvm_method && fork);
        Ok(Self {
            setup: Setup {
                runsayer: crate::build::own_path()?,
                program,
                folder: folder.to_owned(),
                sources,
                environment: Vec::new(),
                capture,
                timeout,
                jobs,
                fork,
                keep_alive,
                repeat,
                examples: false,
                comparison,
                mutating: Mutating::No,
                confinement: if options.unconfined {
                    Confinement::Off
                } else {
                    Confinement::Unasked
                },
                is_reusable: false,
            },
            has_default_sources: options.sources.is_empty(),
            inputs: None,
            outcomes: options.outcomes.unwrap_or_default(),
            scrub: options.scrub.clone(),
            tolerance,
            force: options.force || repeat > 1,
            shard: None,
        })
    }
}

pub(crate) fn timeout(
    seconds: Option<f64>,
    default: Option<Duration>,
) -> Result<Option<Duration>, Error> {
    const YEAR: f64 = 365.0 * 86_400.0;
    match seconds {
        None => Ok(default),
        Some(0.0) => Ok(None),
        Some(seconds @ 0.0..=YEAR) => Ok(Some(Duration::from_secs_f64(seconds))),
        Some(other) => Err(Error::usage(format!(
            "the timeout cannot be {other:?}; give seconds, up to a year, or 0 for no limit"
        ))),
    }
}

pub(crate) fn jobs(asked: Option<usize>) -> Result<usize, Error> {
    match asked {
        None => Ok(thread::available_parallelism().map_or(1, NonZero::get)),
        Some(jobs @ 1..=1024) => Ok(jobs),
        Some(other) => Err(Error::usage(format!("jobs cannot be {other}; give 1 to 1024"))),
    }
}
