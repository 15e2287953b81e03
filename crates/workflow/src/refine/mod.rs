//! Making new inputs that teach, labelling a few of them, and learning again.

mod breeder;
mod clock;
mod lineage;
mod nursery;
mod pair;
mod rounds;
mod sample;
mod search;
mod selection;
mod shrink;
mod supply;
mod teacher;

use std::path::{Path, PathBuf};
use std::time::Duration;

use runsayer_job::{Error, Observer};
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

use crate::Hints;
use crate::learn::{Learned, update_rules};
use crate::pool::Pool;
use lineage::Lineage;
pub use nursery::Trials;
pub use pair::Pair;
use rounds::Rounds;
use supply::Supply;
pub use teacher::Labeller;
use teacher::Teacher;

/// The folder of the store that has the inputs which were made, and the start of their runs' names.
const MADE: &str = "refined";

pub struct Request {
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
    pub hints: Hints,
    pub seed: u64,
}

#[derive(Debug)]
pub struct Refined {
    pub trials: Trials,
    /// The runs that got a label, in order.
    pub labelled: Vec<Entry>,
    pub ran_out_of_time: bool,
    /// None if the labels are one-sided, or if there is no new one for the store's oracle.
    pub learned: Option<Learned>,
    pub pair: Option<Pair>,
}

impl Refined {
    /// The user's own runs that were found to fail.
    pub fn found(&self) -> impl Iterator<Item = &Entry> {
        self.labelled.iter().filter(|it| it.verdict() == Some(Verdict::Fail) && !it.is_generated())
    }
}

/// Each label is saved at once, with the runs that were made until then.
pub fn refine(
    request: &Request,
    labeller: Labeller,
    path: &Path,
    observer: &dyn Observer,
) -> Result<Refined, Error> {
    let store = Store::open(path)?;
    let lineage = Lineage::find(&store, path, request)?;
    let supply = Supply::open(request, &lineage, path, observer)?;
    let mut teacher = Teacher::new(labeller, &lineage, request, &store, observer)?;
    let work = |record: &mut runsayer_record::RecordBatch| {
        Rounds::begin(request, &lineage, &store, record, supply, observer)?.play(&mut teacher)
    };
    let played = runsayer_record::record_on_demand(&lineage.plan.setup, observer.stop(), work)?;
    let (trials, shrunk) = played.map_err(|error| teacher.explain_stop(error))?;

    let mut pool = Pool::new(&store, store.entries()?, &request.hints, observer)?;
    if request.shrink.is_none() {
        search::among_own_runs(&mut pool, &mut teacher, &lineage, request.seed, observer)
            .map_err(|it| teacher.explain_stop(it))?;
    }
    let ran_out_of_time = teacher.clock.ran_out;
    let labelled = teacher.finish()?;

    let has_both = [Verdict::Fail, Verdict::Pass].iter().all(|&it| !pool.labelled(it).is_empty());
    let is_wanted = !labelled.is_empty() || request.out.is_some() || store.oracle()?.is_none();
    let Request { hints, seed, out, .. } = request;
    let learned = (has_both && is_wanted)
        .then(|| update_rules(&store, hints, *seed, out.as_deref(), observer));
    let learned = learned.transpose()?.and_then(|update| update.learned);
    let pair = Pair::among(&pool, &shrunk, request, &store)?;
    Ok(Refined { trials, labelled, ran_out_of_time, learned, pair })
}
