//! Running inputs that the user did not give, batch after batch, and storing those that are kept.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;
use runsayer_job::{Error, Observer, Warning, crash};
use runsayer_record::{
    Case, Confinement, RecordBatch, Recorded, RecorderWarning, UntracedRun, UntracedRunner,
};
use runsayer_store::{InputSource, Recording};
use runsayer_trace::{Digest, Exit, Output, Provenance, Run, Units};

use crate::inputs::{fields_of, stored_case};
use crate::writer::RunWriter;
use crate::{RecordingPlan, StoppedRuns, TIMEOUT_FOR_AN_INPUT, labeller, secrets};

/// The folder of the store that has generated inputs, and the start of their runs' names.
pub(crate) const FOLDER: &str = "refined";
/// A generator is called this often at a time.
const CALLS: usize = 8;
/// What is kept of one call's output, which may be far more than is needed.
const MOST_PER_CALL: usize = 1000;

/// A program that stays started while one batch of cases after another is run.
pub struct Batches<'b, 'r> {
    record: &'b mut RecordBatch<'r>,
    /// That of the runs which are saved.
    recording: &'b Recording,
    store: &'b Path,
    writer: RunWriter<'b>,
    observer: &'b dyn Observer,
    pub stopped: StoppedRuns,
}

impl RecordingPlan {
    /// What a store at this absolute path keeps of the plan, for generated inputs.
    pub fn recording_of_generated(&self, store: &Path) -> Result<Recording, Error> {
        let mut recording = self.recording()?;
        if let Some(InputSource::Folder(folder)) = &mut recording.inputs {
            store.clone_into(folder);
        }
        Ok(recording)
    }

    /// The first batch that `work` runs must be of real cases, since it sets the others' time limit.
    pub fn in_batches<T>(
        &self,
        recording: &Recording,
        store: &Path,
        observer: &dyn Observer,
        work: impl FnOnce(&mut Batches) -> T,
    ) -> Result<T, Error> {
        Ok(runsayer_record::record_on_demand(&self.setup, observer.stop(), |record| {
            let writer = RunWriter::new(store, None, recording.clone(), Default::default());
            let stopped = StoppedRuns::default();
            let mut batches = Batches { record, recording, store, writer, observer, stopped };
            let result = work(&mut batches);
            batches.stopped.warn(observer);
            result
        })?)
    }
}

fn has_rows(recording: &Recording) -> bool {
    matches!(recording.inputs, Some(InputSource::Rows(_))) || recording.capture.split.is_some()
}

/// For a program that runs in `folder`. Its file ends as the one named `like` does, since a program
/// may go by that.
pub(crate) fn case_of_generated(
    input: &[u8],
    like: &str,
    recording: &Recording,
    folder: &Path,
) -> Result<Case, Error> {
    let ending = Path::new(like).extension().and_then(OsStr::to_str);
    let ending = match ending.filter(|ending| ending.chars().all(char::is_alphanumeric)) {
        Some(ending) if !has_rows(recording) => format!(".{ending}"),
        _ => String::new(),
    };
    let name = format!("{FOLDER}/{}{ending}", Digest::of(input));
    stored_case(&name, &Provenance::Generated(None), input.to_vec(), recording, folder)
}

impl Batches<'_, '_> {
    /// A case with this input, whose file ends as the one named `like` does.
    pub fn case(&self, input: &[u8], like: &str) -> Result<Case, Error> {
        case_of_generated(input, like, self.recording, &self.recording.folder)
    }

    /// The runs by name, less those that were stopped. Code that they load is added to `units`.
    pub fn run(
        &mut self,
        cases: &mut (dyn Iterator<Item = Case> + Send),
        units: &mut Units,
    ) -> Result<HashMap<String, Run>, Error> {
        let (mut runs, mut others) = (HashMap::new(), Vec::new());
        (self.record)(cases, &mut |recorded| match recorded {
            Recorded::Run(mut run) => {
                self.observer.advance();
                // A call goes by the name of the case that it was made for.
                if let Some(name) = run.provenance.part().and_then(|part| part.source.clone()) {
                    (run.name, run.provenance) = (name, Provenance::Generated(None));
                }
                runs.insert(run.name.clone(), *run);
            }
            Recorded::Unit(ref unit) => {
                units.insert(unit.clone());
                others.push(recorded);
            }
            Recorded::CodeFile(_) | Recorded::Dependencies(_) => others.push(recorded),
            Recorded::Stopped { run, refusal } => self.stopped.add(run, refusal),
            Recorded::Warning(warning @ RecorderWarning::BehaviourVaries { .. }) => {
                self.observer.warn(&Warning::Recorder(warning));
            }
            // `record` has said the rest, or it is about an input that may not be kept.
            _ => {}
        })?;
        tracing::debug!(runs = runs.len(), "ran a batch");
        others.into_iter().try_for_each(|other| self.writer.receive(other, self.observer))?;
        Ok(runs)
    }

    /// Stores the run of a generated input, and writes the input's file.
    pub fn save(&mut self, run: Run) -> Result<(), Error> {
        if !has_rows(self.recording) {
            let file = self.store.join(&run.name);
            // A file of that name that holds something else has been edited by someone.
            let write = || if file.exists() { Ok(()) } else { fs::write(&file, &run.input) };
            fs::create_dir_all(self.store.join(FOLDER))
                .and_then(|()| write())
                .map_err(Error::writing(&file))?;
        }
        self.writer.receive(Recorded::Run(Box::new(run)), self.observer)
    }
}

/// A command that prints an input, or writes some into `{dir}`.
pub struct InputGenerator {
    words: Vec<String>,
    folder: PathBuf,
    next_seed: u64,
    /// What it has made beyond what was needed.
    spare: Vec<Vec<u8>>,
}

impl InputGenerator {
    pub fn new(command: &str, folder: PathBuf, next_seed: u64) -> Result<Self, Error> {
        Ok(Self { words: labeller::words(command)?, folder, next_seed, spare: Vec::new() })
    }

    /// Up to `count` inputs. With `has_rows`, each line is one.
    pub fn take(
        &mut self,
        count: usize,
        has_rows: bool,
        deadline: Instant,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<u8>>, Error> {
        while self.spare.len() < count && Instant::now() < deadline {
            self.call(has_rows, observer)?;
        }
        Ok(self.spare.drain(..count.min(self.spare.len())).collect())
    }

    fn call(&mut self, has_rows: bool, observer: &dyn Observer) -> Result<(), Error> {
        let calls = if self.words.iter().any(|word| word.contains("{dir}")) { 1 } else { CALLS };
        let seeds: Vec<_> =
            (0..calls as u64).map(|call| self.next_seed.wrapping_add(call)).collect();
        self.next_seed = self.next_seed.wrapping_add(calls as u64);
        let made = seeds.into_par_iter().map(|seed| self.call_once(seed, has_rows, observer));
        let made = made.collect::<Result<Vec<_>, _>>()?.concat();
        if made.iter().all(Vec::is_empty) {
            return Err(Error::usage(
                "the generator made no input; it must print one, or write files into {dir}",
            ));
        }
        self.spare.extend(made);
        Ok(())
    }

    fn call_once(
        &self,
        seed: u64,
        has_rows: bool,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
        let fields = vec![
            ("seed".into(), seed.to_string()),
            ("dir".into(), scratch.path().to_string_lossy().into()),
        ];
        let case = Case { fields, ..Case::default() };
        let program = labeller::command(&self.words);
        let generator =
            UntracedRunner::new(self.folder.clone(), Some(TIMEOUT_FOR_AN_INPUT), Confinement::Off)?;
        let ran = generator.run(&program, &case, None, observer.stop());
        let UntracedRun { behaviour, stderr, .. } = ran.map_err(labeller::start_error)?;
        if behaviour.exit != Exit::Code(0) || behaviour.output().length > Output::LIMIT as u64 {
            let cause = match behaviour.exit {
                Exit::Code(0) => "printed more than 1 MB".to_owned(),
                Exit::TimedOut => "timed out".to_owned(),
                _ => {
                    let redaction = secrets::of_command(&self.words, &self.folder, [])?;
                    let said = crash::complaint(&redaction.quotable(&stderr, b""));
                    format!("failed: {}", said.as_deref().unwrap_or("it said nothing"))
                }
            };
            return Err(Error::usage(format!("the generator {cause}; try it by itself")));
        }
        let listed = fs::read_dir(scratch.path()).into_iter().flatten().flatten();
        let mut files: Vec<_> = listed.map(|file| file.path()).collect();
        files.retain(|file| {
            file.metadata().is_ok_and(|about| about.is_file() && about.len() <= Case::LIMIT as u64)
        });
        files.sort();
        let read = |file: &PathBuf| fs::read(file).map_err(Error::reading(file));
        let outputs = match files.is_empty() {
            true => vec![behaviour.output().start.clone()],
            false => files.iter().take(MOST_PER_CALL).map(read).collect::<Result<_, _>>()?,
        };
        if !has_rows {
            return Ok(outputs);
        }
        let lines = outputs.iter().flat_map(|output| output.split(|&byte| byte == b'\n'));
        let lines = lines.map(<[u8]>::trim_ascii);
        let row = |line: &[u8]| match fields_of(line) {
            Ok(_) => Ok(line.to_vec()),
            Err(cause) => Err(Error::usage(format!("the generator made a bad row: {cause}"))),
        };
        lines.filter(|line| !line.is_empty()).take(MOST_PER_CALL).map(row).collect()
    }
}
