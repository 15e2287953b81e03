//! Where new inputs start from: the store's runs, a generator, and a fuzzer's folder.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use runsayer_analysis::Hints;
use runsayer_edits::FixedParts;
use runsayer_execute::generated::InputGenerator;
use runsayer_execute::inputs::Inputs;
use runsayer_execute::parts::{is_callable, of_latest_split};
use runsayer_execute::{RecordOptions, RecordingPlan, Relocation, Rerun, changed_file};
use runsayer_job::{Error, Observer, runs};
use runsayer_record::Program;
use runsayer_store::{Entry, InputSource, Recording, RecordingId, Store};
use runsayer_trace::{Digest, Exit, Split, Verdict};

/// What `refine` is asked to do.
pub struct RefineOptions {
    /// The most labels to ask for.
    pub budget: usize,
    /// The most time to spend before learning, apart from a person's.
    pub time: Duration,
    pub generator: Option<String>,
    /// A folder or a file of rows with further inputs.
    pub from: Option<PathBuf>,
    /// Whether inputs are also made by editing others.
    pub edits: bool,
    /// Keep the inputs whose facts are more than this similar to a failing run's, as BASHIRI does.
    pub jaccard: Option<f64>,
    /// Only shrink the input of this run.
    pub shrink: Option<String>,
    pub jobs: Option<usize>,
    pub unconfined: bool,
    pub working_folder: PathBuf,
    pub out: Option<PathBuf>,
    pub wants_tests: bool,
    pub hints: Hints,
    pub seed: u64,
}

/// The stored runs that new inputs are made from, and how their program is run.
pub(super) struct SeedRuns {
    pub plan: RecordingPlan,
    /// All the runs of that program on an input, in the order of their names.
    pub entries: Vec<Entry>,
    /// The one whose recording is followed.
    pub example: Entry,
    pub recordings: BTreeMap<RecordingId, Recording>,
    /// That of the runs to come.
    pub recording: Recording,
    /// The store's folder; absolute.
    pub store: PathBuf,
}

impl SeedRuns {
    /// It follows the run to shrink, or else a failing run, a labelled one or the latest.
    pub fn find(
        store: &Store,
        path: &Path,
        request: &RefineOptions,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut entries = of_latest_split(store, store.entries()?)?;
        let RefineOptions { jobs, unconfined, ref working_folder, .. } = *request;
        let (here, flags) = (
            Relocation { working_folder },
            RecordOptions { jobs, unconfined, ..RecordOptions::default() },
        );
        let rerun = |entry: &Entry| {
            let followed = std::slice::from_ref(entry);
            Ok::<_, Error>(
                Rerun::all(&flags, store, followed, path, working_folder)?.swap_remove(0),
            )
        };
        let recordings = here.recordings(store, &entries)?;
        let latest = entries.iter().max_by_key(|entry| entry.recording).cloned();
        let split =
            latest.as_ref().and_then(|latest| recordings[&latest.recording].capture.split.as_ref());
        if let (Some(Split::Calls(_)), Some(latest)) = (split, &latest) {
            entries.retain(|entry| !entry.is_gone);
            rerun(latest)?.find_repeatable(store, &mut entries, observer)?;
        }
        let has_input = |entry: &Entry| match split {
            Some(_) => is_callable(entry),
            None => {
                recordings[&entry.recording].inputs.is_some() && entry.exit != Exit::Interrupted
            }
        };
        let merit = |entry: &&Entry| {
            let fails = entry.verdict() == Some(Verdict::Fail);
            (!entry.is_generated(), fails, entry.verdict().is_some(), entry.recording)
        };
        let example = match &request.shrink {
            Some(name) => runs::named(&entries, &runs::find(store, name)?.name)
                .filter(|entry| has_input(entry)),
            None => entries.iter().filter(|entry| has_input(entry)).max_by_key(merit),
        };
        let example = example.cloned().ok_or_else(|| why_no_start(split))?;
        let setup_of = |entry: &Entry| {
            let Recording { program, folder, capture, .. } = &recordings[&entry.recording];
            (program, folder, capture)
        };
        entries.retain(|entry| has_input(entry) && setup_of(entry) == setup_of(&example));
        if let Some(file) = changed_file(store, example.recording, &here, &mut Default::default())?
        {
            return Err(Error::usage(format!(
                "the program has changed since its runs were recorded, in {file}, so new runs \
                 would differ from them for that reason alone; record it again first"
            )));
        }
        let (rerun, folder) = (rerun(&example)?, working_folder.join(path));
        let (plan, recording) = match split {
            Some(_) => {
                (rerun.function(store, &mut entries)?, recordings[&example.recording].clone())
            }
            None => {
                let plan = rerun.plan.confined();
                let recording = plan.recording_of_generated(&folder)?;
                (plan, recording)
            }
        };
        Ok(Self { plan, entries, example, recordings, recording, store: folder })
    }

    /// Whether each input is a JSON object.
    pub fn has_rows(&self) -> bool {
        matches!(self.recording.inputs, Some(InputSource::Rows(_)))
            || self.recording.capture.split.is_some()
    }

    /// What an edit must leave as it is.
    pub fn fixed_parts(&self) -> FixedParts {
        match (&self.recording.capture.split, &self.plan.setup.program) {
            (Some(_), _) => FixedParts::Types,
            // The field of a row that is its name, and no argument.
            (_, Program::Call(call)) => {
                call.id_field.clone().map_or(FixedParts::None, FixedParts::Field)
            }
            _ => FixedParts::None,
        }
    }
}

fn why_no_start(split: Option<&Split>) -> Error {
    Error::usage(match split {
        None => "there is no input to start from, since tests take none; record the program with --inputs, \
                 or a function with --each".to_owned(),
        Some(Split::Calls(_)) => "there is no call to start from: new calls need a Python or JVM function \
             that behaves the same when it is called by itself, on arguments without a secret; choose \
             another with --each, or record whole runs with --inputs".to_owned(),
        Some(split) => format!(
            "new {}s cannot be made without their command; record a function with --each, or whole \
             runs with --inputs",
            split.noun()
        ),
    })
}

/// The inputs of a generator, and those in a fuzzer's folder.
pub(super) struct ExternalInputs {
    generator: Option<InputGenerator>,
    corpus: Option<FuzzerCorpus>,
    has_rows: bool,
}

struct FuzzerCorpus {
    inputs: Inputs,
    /// The names that are left, in an order that is as good as random.
    names: Vec<String>,
}

impl ExternalInputs {
    pub fn open(
        request: &RefineOptions,
        seeds: &SeedRuns,
        store: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let generator = |command: &String| {
            let next_seed =
                request.seed.wrapping_mul(1_000_000).wrapping_add(seeds.entries.len() as u64);
            InputGenerator::new(command, request.working_folder.clone(), next_seed)
        };
        let corpus = |path: &PathBuf| {
            let setup = Some(&seeds.plan.setup);
            let inputs = Inputs::open(&request.working_folder, path, None, setup, store, observer)?;
            if inputs.rows().is_some() != seeds.has_rows() {
                let wanted = match seeds.has_rows() {
                    true => "rows; name a JSON Lines or CSV file",
                    false => "files; name a folder",
                };
                return Err(Error::in_file(path, format!("the store's inputs are {wanted}")));
            }
            let mut names = inputs.names()?;
            names.sort_by_cached_key(|name| {
                Digest::of_parts([name.as_bytes(), &request.seed.to_le_bytes()])
            });
            Ok(FuzzerCorpus { inputs, names })
        };
        Ok(Self {
            generator: request.generator.as_ref().map(generator).transpose()?,
            corpus: request.from.as_ref().map(corpus).transpose()?,
            has_rows: seeds.has_rows(),
        })
    }

    /// Up to `count` inputs.
    pub fn take(
        &mut self,
        count: usize,
        deadline: Instant,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let mut inputs = Vec::new();
        if let Some(corpus) = &mut self.corpus {
            let share = if self.generator.is_some() { count / 2 } else { count };
            let names: HashSet<_> =
                corpus.names.drain(corpus.names.len().saturating_sub(share)..).collect();
            for case in corpus.inputs.cases(&|name| names.contains(name))? {
                inputs.push(case?.input);
            }
        }
        if let Some(generator) = &mut self.generator {
            let rest = count - inputs.len();
            inputs.extend(generator.take(rest, self.has_rows, deadline, observer)?);
        }
        Ok(inputs)
    }
}
