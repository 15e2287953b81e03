//! A recording that is ready to start.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::thread;
use std::time::{Duration, Instant};

use runsayer_job::{Error, Observer};
use runsayer_record::{
    Confinement, MOST_PARTS, MutationMode, Program, RecordingSetup, RowOptions, source_in,
};
use runsayer_store::Recording;
use runsayer_trace::{Comparison, Digest, Mutation};

use crate::config::ProjectConfig;
use crate::inputs::{Inputs, StoredInputs, Traffic};
use crate::relocation::program_text;
use crate::{OutcomeLabels, RecordOptions, placeholders, secrets};

pub const TIMEOUT_FOR_AN_INPUT: Duration = Duration::from_secs(60);
const MOST_ATTEMPTS: usize = 10_000;

/// Its options agree, and all of its inputs can be read.
#[derive(Clone, Debug)]
pub struct RecordingPlan {
    pub setup: RecordingSetup,
    /// Nothing named the sources, so they are the whole folder.
    pub has_default_sources: bool,
    /// Those of the sources that the user did not name, and that the program need not load.
    pub(crate) guessed_sources: Vec<String>,
    pub inputs: Option<Inputs>,
    pub(super) outcomes: OutcomeLabels,
    pub(super) scrub: Vec<String>,
    pub(super) tolerance: f64,
    pub force: bool,
    /// Ctrl-C is how its command ends, as a server's does, and the job goes on from there.
    pub(super) ends_at_interrupt: bool,
    /// It may be a command of another sort, so it gets no stdin of ours, and no case runs twice.
    pub(super) is_on_trial: bool,
    shard: Option<Shard>,
    pub(super) made_at: Instant,
    /// Its job finds out by itself what varies from run to run.
    pub(super) expects_noise: bool,
}

impl RecordingPlan {
    /// Takes what `flags` leave unsaid from the nearest `runsayer.toml`.
    pub fn new(
        flags: RecordOptions,
        working_folder: &Path,
        store: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (folder, options) = match ProjectConfig::find(working_folder)? {
            Some(config) => flags.over(config.options, &config.folder, working_folder),
            None => (working_folder.to_owned(), flags),
        };
        Self::of_options(&options, &folder, store, observer)
    }

    /// The program runs in `folder`.
    pub(super) fn of_options(
        options: &RecordOptions,
        folder: &Path,
        store: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let id = options.id.as_deref();
        let mut plan = Self::without_inputs(options, folder)?;
        let setup = Some(&plan.setup);
        let open = |path: &PathBuf| Inputs::open(folder, path, id, setup, store, observer);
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
        if plan.inputs.as_ref().and_then(Inputs::traffic).is_some() {
            return Traffic::check(&plan.setup).map(|()| plan);
        }
        plan.setup.is_reusable = plan.inputs.is_some();
        if let (Program::Command(words), Some(inputs)) = (&plan.setup.program, &plan.inputs) {
            placeholders::check(words, inputs)?;
        }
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
        let Some(name) = names.iter().find(clashes) else { return Ok(()) };
        Err(Error::usage(format!(
            "--repeat would give an attempt the name of the input {name:?}; rename that"
        )))
    }

    /// What a store keeps of it.
    pub fn recording(&self) -> Result<Recording, Error> {
        let setup = &self.setup;
        Ok(Recording {
            program: program_text(&secrets::stored_program(setup)?),
            folder: setup.folder.clone(),
            sources: if setup.capture.black_box { Vec::new() } else { setup.sources.clone() },
            inputs: self.inputs.as_ref().and_then(Inputs::source),
            // Until the recording has ended, no file is known to be all in the store.
            row_file: self
                .inputs
                .as_ref()
                .filter(|inputs| inputs.is_one_file())
                .map(|_| Default::default()),
            capture: setup.capture.clone(),
            scrub: self.scrub.clone(),
            tolerance: self.tolerance,
            timeout: setup.timeout,
            fingerprint: runsayer_record::fingerprint(setup)?,
            start_mode: setup.start_mode,
        })
    }

    /// The one whose requests it replays.
    pub fn har_file(&self) -> Option<PathBuf> {
        let inputs = self.inputs.as_ref().filter(|inputs| inputs.traffic().is_some())?;
        Some(self.setup.folder.join(inputs.source()?.path()))
    }

    /// For runs that the user did not ask for.
    pub fn confined(mut self) -> Self {
        if self.setup.confinement == Confinement::Unasked {
            self.setup.confinement = Confinement::All;
        }
        self
    }

    /// The same, with no advice to hide what varies.
    pub fn expecting_noise(self) -> Self {
        Self { expects_noise: true, ..self }
    }

    /// The same, and the recorder also lists the operators that can be mutated.
    pub fn listing_operators(mut self) -> Self {
        self.setup.mutating = MutationMode::Survey;
        self
    }

    /// The same, with a fault seeded in the program.
    pub fn with_fault(&self, fault: Mutation) -> Self {
        let mut plan = self.clone();
        plan.setup.mutating = MutationMode::Seed(fault);
        plan
    }

    /// The same program, run once on each of the inputs that a store keeps.
    pub(crate) fn with_stored_inputs(&self, inputs: StoredInputs) -> Self {
        let mut plan = self.clone();
        (plan.inputs, plan.setup.repeat) = (Inputs::stored(inputs), 1);
        plan
    }

    /// The same server, sent the requests that it once got live.
    pub(crate) fn with_sessions(mut self, traffic: Traffic) -> Self {
        self.setup.timeout.get_or_insert(TIMEOUT_FOR_AN_INPUT);
        Self { inputs: Some(Inputs::of_sessions(traffic)), ..self }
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
        if shard.is_some() && self.inputs.as_ref().and_then(Inputs::traffic).is_some() {
            return Err(Error::usage("requests are replayed in order to one server; drop --shard"));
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

    pub(super) fn without_inputs(options: &RecordOptions, folder: &Path) -> Result<Self, Error> {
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
        let repeat = options.repeat.unwrap_or(1);
        if !(1..=MOST_ATTEMPTS).contains(&repeat) {
            let problem = format!("--repeat cannot be {repeat}; give 1 to {MOST_ATTEMPTS}");
            return Err(Error::Usage(problem));
        }
        if options.max_runs == Some(0) {
            return Err(Error::usage("--max-runs cannot be 0; give 1 or more"));
        }
        if let Program::Call(call) = &mut program {
            call.locate(folder, &sources, &[])?;
        }
        let start_mode = options.start_mode(&program);
        let confinement = if options.unconfined { Confinement::Off } else { Confinement::Unasked };
        Ok(Self {
            setup: RecordingSetup {
                runsayer: own_path()?,
                program,
                folder: folder.to_owned(),
                sources,
                environment: Vec::new(),
                capture,
                timeout,
                jobs,
                start_mode,
                repeat,
                examples: false,
                most_parts: options.max_runs.unwrap_or(MOST_PARTS),
                rows: RowOptions::new(runsayer_files::table::layout_of),
                compared_function: None,
                comparison,
                mutating: MutationMode::No,
                confinement,
                is_reusable: false,
            },
            has_default_sources: options.sources.is_empty(),
            guessed_sources: Vec::new(),
            inputs: None,
            outcomes: options.outcomes.unwrap_or_default(),
            scrub: options.scrub.clone(),
            tolerance,
            force: options.force || repeat > 1,
            ends_at_interrupt: false,
            is_on_trial: false,
            shard: None,
            made_at: Instant::now(),
            expects_noise: false,
        })
    }
}

/// This program, which a build calls as its compiler.
pub fn own_path() -> Result<PathBuf, Error> {
    std::env::current_exe().map_err(Error::reading("runsayer".as_ref()))
}

pub fn timeout(seconds: Option<f64>, default: Option<Duration>) -> Result<Option<Duration>, Error> {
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

pub fn jobs(asked: Option<usize>) -> Result<usize, Error> {
    match asked {
        None => Ok(thread::available_parallelism().map_or(1, NonZero::get)),
        Some(jobs @ 1..=1024) => Ok(jobs),
        Some(other) => Err(Error::usage(format!("jobs cannot be {other}; give 1 to 1024"))),
    }
}

/// An input's name alone decides its part, so it stays there as the corpus grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    number: u64,
    count: u64,
}

impl Shard {
    pub fn has(self, name: &str) -> bool {
        Digest::of(name.as_bytes()).0 % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let whole = |part: &str| part.trim().parse().ok();
        match text.split_once('/').and_then(|(number, count)| whole(number).zip(whole(count))) {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("write K/N, with K from 1 to N, as in 1/4".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_part_that_does_not_exist_is_refused() {
        for text in ["0/2", "3/2", "1/0", "2", "-1/2", "1/2/3", ""] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }

    proptest! {
        #[test]
        fn every_name_is_in_just_one_shard(name: String, count in 1..20u64) {
            let shards = (1..=count).map(|number| format!("{number}/{count}").parse::<Shard>());
            prop_assert_eq!(shards.filter(|shard| shard.as_ref().unwrap().has(&name)).count(), 1);
        }
    }
}
