//! Seeding faults, to get failing runs without a label.
//!
//! Their runs go to a store of their own, inside the user's, as `m7/NAME` beside `original/NAME`.

mod choice;
mod keeper;
mod survey;
mod trial;

use std::path::{Path, PathBuf};

use runsayer_execute::{RecordOptions, RecordingPlan, StoppedRuns, side_store};
use runsayer_job::{Error, Observer};
use runsayer_store::Store;
use runsayer_trace::{Mutation, OperatorKind};

use keeper::Keeper;
pub use runsayer_record::Pattern;

pub(crate) const FOLDER: &str = "mutants";
/// Until there is something to mutate, the earlier mutants stay.
const DRAFT: &str = "mutants-draft";
/// Takes the place of a mutant's name for the runs of the program as it is.
pub(crate) const ORIGINAL: &str = "original";

pub struct Request {
    pub flags: RecordOptions,
    pub working_folder: PathBuf,
    pub count: usize,
    /// The most runs for each mutant, of those that reach it; None for every run, reaching or not.
    pub runs: Option<usize>,
    /// With none, all.
    pub kinds: Vec<OperatorKind>,
    /// The functions to mutate; with none, all that are traced.
    pub within: Vec<Pattern>,
    pub seed: u64,
}

#[derive(Debug)]
pub struct Seeded {
    pub originals: usize,
    /// How many could have been mutated.
    pub operators: usize,
    pub mutants: Vec<Mutant>,
}

#[derive(Debug)]
pub struct Mutant {
    pub name: String,
    pub path: String,
    pub line: u32,
    pub function: String,
    pub code: String,
    pub kind: OperatorKind,
    /// None where a whole condition is negated.
    pub operator: Option<String>,
    pub mutation: Mutation,
    pub tally: Tally,
}

/// With no runs, the program did not get as far as one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub runs: usize,
    pub failing: usize,
    /// Of the failing ones.
    pub timed_out: usize,
}

impl Mutant {
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    /// As in "`>` to `>=` in `qty > 10`".
    pub fn change(&self) -> String {
        match &self.operator {
            Some(old) => format!("`{old}` to `{}` in `{}`", self.mutation.replacement, self.code),
            None => format!("negated `{}`", self.code),
        }
    }
}

/// The mutants' runs of the store at `path`.
pub fn open(path: &Path) -> Result<Store, Error> {
    Store::open_if_any(&path.join(FOLDER))?.ok_or_else(|| {
        Error::usage(format!(
            "there are no mutants in {}; make them with `runsayer mutate`",
            path.display()
        ))
    })
}

/// These mutants replace the earlier ones. The runs and labels of the store at `path` stay as they
/// are.
pub fn mutate(request: &Request, path: &Path, observer: &dyn Observer) -> Result<Seeded, Error> {
    let mut plan = plan(request, path, observer)?;
    let (own, [draft, folder]) =
        (Store::open_or_create(path)?, [DRAFT, FOLDER].map(|it| path.join(it)));
    let (_turn, clear) = (side_store::take_turn(path, observer)?, side_store::discard);
    plan.confine();
    clear(&draft)?;
    let mut keeper = Keeper::new(&draft, &plan)?;
    let found = survey::survey(&mut plan, &own, &mut keeper, observer).and_then(|survey| {
        Ok((choice::choose(&survey, &keeper.store, request, observer)?, survey))
    });
    let ((chosen, operators), survey) = found.inspect_err(|_| _ = clear(&draft))?;
    let mut keeper = keeper
        .moved(&folder, || Store::replace(&folder, &draft).map_err(Error::writing(&folder)))?;
    let mut stopped = StoppedRuns::default();

    observer.start("running mutants", Some(chosen.len()));
    let mut mutants = Vec::new();
    for (mut mutant, runs) in chosen {
        let tally =
            trial::run(&mut plan, &mutant, (&survey, runs), &mut keeper, &mut stopped, observer);
        if let Err(Error::Record(runsayer_record::Error::Interrupted)) = tally {
            return Err(Error::Interrupted {
                kept: format!(
                    "the earlier mutants are gone, and the runs of {} new ones are kept, with \
                     some of the next",
                    mutants.len()
                ),
            });
        }
        mutant.tally = tally?;
        mutants.push(mutant);
        observer.advance();
    }
    stopped.warn(observer);
    Ok(Seeded { originals: survey.originals.len(), operators, mutants })
}

/// What the flags name, or else the store's latest recording.
fn plan(request: &Request, path: &Path, observer: &dyn Observer) -> Result<RecordingPlan, Error> {
    let Request { flags, working_folder, .. } = request;
    let is_named = !flags.command.is_empty() || flags.call.is_some() || flags.inputs.is_some();
    let stored = Store::open_if_any(path)?.filter(|_| !is_named && !flags.no_inputs);
    let again = |store: Store| {
        let mut entries = store.entries()?;
        entries.retain(|entry| !entry.is_gone && !entry.is_generated());
        RecordingPlan::all_again(flags, &store, &entries, [working_folder, path])
    };
    let plan = match stored.map(again).transpose()?.and_then(|it| it.into_iter().next()) {
        Some(plan) => plan,
        None => RecordingPlan::new(flags.clone(), working_folder, path, observer)?,
    };
    if plan.setup.capture.black_box {
        return Err(Error::usage("a black box has no code to mutate; name the code with --source"));
    }
    Ok(plan)
}
