//! Labels calls, requests and rows by what a trusted function or program makes of the same input.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard};

use runsayer_job::{Error, Observer, crash};
use runsayer_record::Error::{BadCommand, CommandFailed, NothingTraced};
use runsayer_record::{
    Case, Confinement, Program, Recorded, RecordingSetup, has_extension, is_module, module_systems,
    outermost_function, placeholders,
};
use runsayer_store::{Entry, Store};
use runsayer_trace::{
    Behaviour, Capture, Comparison, Equivalence, Exit, Split, Verdict, typed_json,
};

use super::command::{LabellerAnswer, LabellerCommand, start_error, words};
use super::reference::is_same_row;
use super::runtime_errors::{UncaughtError, UncaughtErrorKind};
use crate::options::{function_name, other_call};
use crate::parts::alone::{self, CallGroup, can_be_passed};
use crate::parts::pairing::{PairedSide, RunPairing};
use crate::parts::{commands, rows};
use crate::side_store::{self, VersionRuns};
use crate::{RecordOptions, RecordingPlan, Rerun, run};

/// A function that is called on the same arguments, or a whole program whose work is split alike.
pub(super) struct PartReference {
    /// None for a program, which has run by now.
    function: Option<RecordingSetup>,
    comparison: Comparison,
    has_rows: bool,
    answers: Mutex<ReferenceAnswers>,
}

#[derive(Default)]
struct ReferenceAnswers {
    /// By the name of a run: what the reference did. None if it has no such call or request.
    behaviours: HashMap<String, Option<Behaviour>>,
    /// Of the calls that depend on their command: on how many more the function agrees than not.
    lead: i64,
    /// Why the function could not be loaded.
    complaint: Option<String>,
}

impl PartReference {
    /// None if the command is one that prints a call's result. `entries` are runs of one program,
    /// and those that can be called alone are marked if that matters.
    pub fn new(
        command: &LabellerCommand,
        (store, entries): (&Store, &mut [Entry]),
        comparison: Comparison,
        observer: &dyn Observer,
    ) -> Result<Option<Self>, Error> {
        let recency = |entry: &&Entry| (!entry.is_generated(), entry.recording);
        let example = Vec::from_iter(entries.iter().max_by_key(recency).cloned());
        let own = rerun_with(RecordOptions::default(), command, store, &example)?;
        let words = words(&command.command)?;
        let split = own.plan.setup.capture.split.clone().expect("they are parts");
        let group = match split {
            Split::Calls(_) => CallGroup::all(store, entries.iter())?.into_iter().next(),
            _ => None,
        };
        if let [word] = &words[..]
            && let Some(function) = other_function(&own.plan.setup, group.as_ref(), word)?
        {
            own.find_repeatable(store, entries, observer)?;
            return Ok(Some(Self {
                function: Some(function),
                comparison,
                has_rows: false,
                answers: Mutex::default(),
            }));
        }

        let sources = &own.plan.setup.sources;
        let plan = reference_rerun(command, store, &example, sources)?.command(observer);
        let scratch = tempfile::tempdir().map_err(Error::writing(&env::temp_dir()))?;
        let path = scratch.path().join("reference");
        let version = match (&split, plan) {
            (Split::Calls(_), Err(_)) => None,
            (Split::Calls(_), Ok(mut plan)) => {
                let (name, qualified_name) = called_function(store, &example[0])?.unzip();
                plan.setup.compared_function = qualified_name;
                calls_of_program(plan, name, &example[0], path, observer)?
            }
            (_, plan) => Some(parts_of_program(plan?, (store, entries), path, observer)?),
        };
        let Some(version) = version else { return Ok(None) };
        let behaviours = paired_behaviours((store, entries), &version, &split)?;
        let answers = Mutex::new(ReferenceAnswers { behaviours, ..ReferenceAnswers::default() });
        let has_rows = matches!(split, Split::Rows(_));
        Ok(Some(Self { function: None, comparison, has_rows, answers }))
    }

    pub fn is_function(&self) -> bool {
        self.function.is_some()
    }

    fn answers(&self) -> MutexGuard<'_, ReferenceAnswers> {
        self.answers.lock().expect("no thread panics while it has the answers")
    }

    /// Calls a function on many inputs at once, which is far quicker than one by one.
    pub fn prepare(&self, runs: &[(Case, &Behaviour)], stop: &AtomicBool) -> Result<(), Error> {
        let Some(function) = &self.function else { return Ok(()) };
        let is_new = |case: &Case| !self.answers().behaviours.contains_key(&case.name);
        let runs = Vec::from_iter(runs.iter().filter(|(case, _)| is_new(case)));
        let mut made = HashMap::new();
        for is_generated in [false, true] {
            let is_wanted = |case: &&Case| {
                case.provenance.is_generated() == is_generated && can_be_passed(&case.input)
            };
            let cases =
                Vec::from_iter(runs.iter().map(|(case, _)| case).filter(is_wanted).cloned());
            let confinement = match function.confinement {
                Confinement::All if !is_generated => Confinement::Unasked,
                confinement => confinement,
            };
            if !cases.is_empty() {
                let driver = RecordingSetup { confinement, ..function.clone() };
                self.answers().complaint = alone::call(&driver, &cases, stop, &mut |recorded| {
                    if let Recorded::Run(run) = recorded {
                        made.insert(run.name, run.behaviour);
                    }
                })?;
            }
        }
        let mut answers = self.answers();
        for (case, own) in runs {
            let right = made.remove(&case.name);
            let is_telling = needs_its_command(case) && !is_closed_early(own);
            if let Some(right) = right.as_ref().filter(|_| is_telling) {
                answers.lead += if self.comparison.same(own, right) { 1 } else { -1 };
            }
            answers.behaviours.insert(case.name.clone(), right);
        }
        Ok(())
    }

    pub fn check(
        &self,
        case: &Case,
        behaviour: &Behaviour,
        stop: &AtomicBool,
    ) -> Result<LabellerAnswer, Error> {
        self.prepare(&[(case.clone(), behaviour)], stop)?;
        let answers = self.answers();
        let Some(right) = answers.behaviours.get(&case.name).and_then(Option::as_ref) else {
            if let Some(complaint) = &answers.complaint {
                return Ok(LabellerAnswer::crashed(complaint.clone()));
            }
            return Ok(LabellerAnswer::none(match self.function {
                Some(_) => {
                    "the function could not be called on these arguments; check its name and its \
                     parameters, or give a whole command that makes the calls"
                }
                None => "the reference's own run had no such input",
            }));
        };
        if self.has_rows && is_same_row(behaviour, right, &self.comparison) {
            return Ok(LabellerAnswer::of(Verdict::Pass));
        }
        let answer = compare(behaviour, right, &self.comparison);
        // A function that agrees on most such calls does not lack what they need.
        let may_lack_state = self.is_function() && needs_its_command(case) && answers.lead <= 0;
        if may_lack_state && answer.verdict == Ok(Verdict::Fail) {
            return Ok(LabellerAnswer::none(
                "the call depends on something that its command set up, which the function may \
                 lack; give a whole command that makes the calls",
            ));
        }
        Ok(answer)
    }
}

/// How `entries` are made again with these flags, and with the labeller's limits.
fn rerun_with(
    flags: RecordOptions,
    command: &LabellerCommand,
    store: &Store,
    entries: &[Entry],
) -> Result<Rerun, Error> {
    let LabellerCommand { timeout, jobs, unconfined, ref folder, .. } = *command;
    let flags = RecordOptions { timeout, jobs, unconfined, ..flags };
    Ok(Rerun::all(&flags, store, entries, store.folder(), folder)?.remove(0))
}

/// How the reference is run in the place of the program of `entries`, which has these sources.
pub(super) fn reference_rerun(
    command: &LabellerCommand,
    store: &Store,
    entries: &[Entry],
    sources: &[PathBuf],
) -> Result<Rerun, Error> {
    let words = words(&command.command)?;
    let flags = RecordOptions {
        command: words.iter().map(Into::into).collect(),
        sources: with_code_of(&words, sources.to_vec(), &command.folder),
        ..RecordOptions::default()
    };
    rerun_with(flags, command, store, entries)
}

/// Rows are read from what a program writes, so it may be in any language.
pub(super) fn untraced_rows(mut plan: RecordingPlan) -> RecordingPlan {
    if let Capture { split: split @ Some(Split::Rows(_)), redact, .. } = plan.setup.capture.clone()
    {
        plan.setup.capture = Capture { black_box: true, split, redact, ..Capture::default() };
    }
    plan
}

/// Only its command knows how far such a generator is to be run.
pub(super) fn is_closed_early(call: &Behaviour) -> bool {
    call.result.as_ref().is_some_and(|result| typed_json::is_closed_early(&result.start))
}

fn needs_its_command(case: &Case) -> bool {
    case.provenance.part().is_some_and(|part| !part.is_repeatable)
}

/// An error that is about the input is the right behaviour. Any other says nothing, unless the run
/// has it too.
fn compare(own: &Behaviour, right: &Behaviour, comparison: &Comparison) -> LabellerAnswer {
    let verdict = match comparison.compare(own, right) {
        _ if !matches!(right.exit, Exit::Code(_)) => {
            return LabellerAnswer::none("the reference was killed, or timed out");
        }
        Equivalence::Unknown(reason) => {
            return LabellerAnswer::none(format!("they cannot be compared, since {reason}"));
        }
        Equivalence::Same => Verdict::Pass,
        Equivalence::Different => Verdict::Fail,
    };
    let complaint = crash::raised(right);
    match complaint.as_deref().and_then(UncaughtError::raised) {
        Some(error) if error.kind == UncaughtErrorKind::Fault && verdict == Verdict::Fail => {
            LabellerAnswer::crashed(error.message)
        }
        _ => LabellerAnswer::new(Ok(verdict), complaint),
    }
}

/// The driver of the function that a word names, or of another build of the recorded method.
fn other_function(
    own: &RecordingSetup,
    group: Option<&CallGroup>,
    word: &str,
) -> Result<Option<RecordingSetup>, Error> {
    let name = function_name(word);
    let Some(mut driver) = group.and_then(|group| group.driver(own)) else {
        return match name {
            Some(_) => Err(Error::usage(
                "a function is a reference only for calls of Python or JVM code whose arguments \
                 were kept whole; give a command",
            )),
            None => Ok(None),
        };
    };
    let Program::Call(call) = &driver.program else { return Ok(None) };
    let Some(other) = other_call(call, word, &own.folder, &own.sources)? else { return Ok(None) };
    // Only a traced function is seen, wherever its code lies.
    let top = other.module.split('.').next().unwrap_or_default();
    let code = match other.compiled_code() {
        Some(_) if name.is_none() => {
            Vec::from_iter(env::split_paths(word).map(|entry| own.folder.join(entry)))
        }
        Some(class_path) => class_path.iter().filter(|entry| entry.is_dir()).cloned().collect(),
        None => vec![module_source(own, top).unwrap_or_else(|| top.into())],
    };
    driver.sources.retain(|source| !code.contains(source));
    driver.sources.splice(..0, code);
    let function = other.function.split('(').next().unwrap_or_default();
    let split = Some(Split::Calls(format!("{}:{function}", other.module)));
    driver.capture = Capture { split, redact: own.capture.redact.clone(), ..Capture::default() };
    driver.program = Program::Call(other);
    Ok(Some(driver))
}

/// The file or folder of a top-level module of the project's.
fn module_source(setup: &RecordingSetup, name: &str) -> Option<PathBuf> {
    module_systems().find_map(|system| {
        let folders =
            [setup.folder.clone()].into_iter().chain(system.search_folders(&setup.sources));
        let paths = folders.map(|folder| setup.folder.join(folder).join(name));
        paths
            .flat_map(|path| [path.with_extension(system.extension()), path])
            .find(|path| path.exists())
    })
}

/// The sources, and the places where the code of a command may lie.
fn with_code_of(words: &[String], mut sources: Vec<PathBuf>, folder: &Path) -> Vec<PathBuf> {
    let pieces =
        words.iter().flat_map(|word| word.split([':', '='])).filter(|piece| !piece.is_empty());
    let paths = pieces.filter_map(|piece| folder.join(piece).canonicalize().ok());
    let code = paths.filter_map(|path| match is_module(&path) {
        true => path.parent().map(Path::to_owned),
        false => (path.is_dir() || has_extension(&path, &["jar"])).then_some(path),
    });
    for place in code.chain([folder.to_owned()]) {
        if !sources.iter().any(|source| place.starts_with(source)) {
            sources.push(place);
        }
    }
    sources
}

/// Its own name, and its qualified one.
fn called_function(store: &Store, call: &Entry) -> Result<Option<(String, String)>, Error> {
    let units = store.units([call])?;
    let called =
        store.run(call, &units).ok().and_then(|run| outermost_function(&run.trace, &units));
    Ok(called.map(|called| (units.function(called).name.clone(), units.qualified_name(called))))
}

/// None if it makes no call of the function. In another module, that is known by its own `name`.
fn calls_of_program(
    mut plan: RecordingPlan,
    name: Option<String>,
    example: &Entry,
    path: PathBuf,
    observer: &dyn Observer,
) -> Result<Option<VersionRuns>, Error> {
    let Program::Command(words) = &plan.setup.program else { return Ok(None) };
    if plan.inputs.is_none() && words.iter().any(|word| !placeholders(word).is_empty()) {
        return Ok(None);
    }
    let source = example.provenance.part().and_then(|part| part.source.as_deref());
    let own_name =
        name.map(Split::Calls).filter(|split| Some(split) != plan.setup.capture.split.as_ref());
    plan.is_on_trial = true;
    for split in plan.setup.capture.split.clone().into_iter().chain(own_name) {
        plan.setup.capture.split = Some(split);
        // One input shows what sort of command it is.
        let tried = match plan.inputs {
            Some(_) => run(&plan, &|name| Some(name) == source, observer.stop(), &mut |_| Ok(())),
            None => Ok(()),
        };
        match tried.and_then(|()| side_store::record(&plan, path.clone(), observer)) {
            Ok(version) => return Ok(Some(version)),
            Err(Error::Record(NothingTraced { .. })) => {}
            Err(Error::Record(error)) if error.is_nothing_traced() => break,
            Err(Error::Record(error)) => return Err(start_error(error)),
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

fn parts_of_program(
    plan: RecordingPlan,
    (store, entries): (&Store, &[Entry]),
    path: PathBuf,
    observer: &dyn Observer,
) -> Result<VersionRuns, Error> {
    if commands::has_server(store, entries)? {
        return Err(Error::usage(
            "nothing would send the reference these requests; record with a HAR file as --inputs",
        ));
    }
    let mut plan = untraced_rows(plan);
    plan.setup.rows.wanted = rows::ids(entries).into();
    let recorded = side_store::record(&plan, path, observer)
        .and_then(|mut version| rows::add_absent(&mut version, (store, entries)).map(|()| version));
    recorded.map_err(|error| match error {
        Error::Record(
            cause @ (NothingTraced { .. } | CommandFailed { .. } | BadCommand { .. }),
        ) => Error::usage(format!(
            "the reference could not be recorded, so nothing was labelled: {cause}"
        )),
        Error::Record(cause) => start_error(cause),
        other => other,
    })
}

/// By the names of `entries`.
fn paired_behaviours(
    (store, entries): (&Store, &[Entry]),
    reference: &VersionRuns,
    split: &Split,
) -> Result<HashMap<String, Option<Behaviour>>, Error> {
    let (right, is_sampled) = (&reference.recorded.runs, reference.recorded.left_out() > 0);
    let sides = [(store, entries), (&reference.store, &right[..])];
    let sides = sides.map(|(store, runs)| PairedSide { store, runs, paths: &[] });
    let pairing = RunPairing::new(sides, split, is_sampled)?;
    let mut partners = pairing.partners_of(0);
    // A behaviour that the reference has too is right, whatever else it does with that input.
    let equal = pairing
        .pairs
        .iter()
        .filter(|[own, other]| entries[*own].behaviour == right[*other].behaviour);
    partners.extend(equal.map(|&[own, other]| (own, other)));
    let behaviour = |(at, entry): (usize, &Entry)| {
        let own = partners.get(&at).map(|&other| reference.store.behaviour(&right[other]));
        Ok((entry.name.clone(), own.transpose()?))
    };
    entries.iter().enumerate().map(behaviour).collect()
}
