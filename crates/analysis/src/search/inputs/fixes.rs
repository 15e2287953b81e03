//! Looks near a store's inputs for one that shows a fix to be too narrow or too wide.

use std::collections::BTreeSet;
use std::time::Duration;

use runsayer_execute::change::BehaviourChange;
use runsayer_execute::labeller::ProgramLabeller;
use runsayer_execute::search::{
    InputDrivers, InputProgram, NEW, OLD, keep_open_inputs, with_input_drivers,
};
use runsayer_execute::side_store::VersionRuns;
use runsayer_job::{Error, Observer};
use runsayer_store::{Entry, Recording, Store};
use runsayer_trace::{Equivalence, Run, Units, Verdict};

use super::super::patch::Patch;
use super::exploring::{InputExplorer, MOST_SEEDS, TriedInput};
use super::routes::StoredRoutes;
use crate::pool::shuffle_by_name;

/// The oracle must be this sure, of a failure or of a pass.
const SURE: f64 = 0.9;
/// Of the stored runs that the fix changed, and of those that it did not.
const MOST_READ: usize = 1000;
/// A reference is asked about every input that goes a new way, and about so many others.
const MOST_ROUTINE_QUESTIONS: usize = 60;

/// A stored run, with the run of its input after the fix.
pub struct StoredPair<'p> {
    pub before: &'p Entry,
    pub after: (&'p Store, &'p Entry),
    pub has_changed: bool,
}

/// None if the oracle has no view of the run.
type ChanceOfFailing<'c> = dyn FnMut(&Run, &Units) -> Result<Option<f64>, Error> + 'c;

/// What says whether a new input is handled rightly.
pub enum FixJudge<'j> {
    Reference(&'j ProgramLabeller),
    /// With the old program, whose runs it judges.
    Oracle(&'j InputProgram, &'j mut ChanceOfFailing<'j>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FixDoubt {
    UnlikeTheReference,
    TooNarrow,
    TooWide,
}

#[derive(Debug)]
pub struct FixExample {
    pub doubt: FixDoubt,
    /// Beside a reference, both of its sides are the fixed program's.
    pub change: BehaviourChange,
    pub p_fail: Option<f64>,
}

#[derive(Debug, Default)]
pub struct FixFindings {
    pub examples: Vec<FixExample>,
    /// Why there was no search.
    pub obstacle: Option<String>,
}

pub struct FixSearch<'s> {
    /// The store's own runs, and those after the fix.
    pub versions: [&'s VersionRuns; 2],
    pub pairs: &'s [StoredPair<'s>],
    /// Those of the store's runs that `program` can make.
    pub entries: &'s [Entry],
    pub program: &'s InputProgram,
    /// That of the store's runs of generated inputs.
    pub recording: &'s Recording,
    /// Gives a stored recording the paths that its files have now.
    pub relocated: &'s dyn Fn(&Entry) -> Recording,
    pub budget: Duration,
    pub seed: u64,
    pub observer: &'s dyn Observer,
}

impl FixFindings {
    pub fn not_made(cause: impl Into<String>) -> Self {
        Self { obstacle: Some(cause.into()), ..Self::default() }
    }
}

impl FixSearch<'_> {
    pub fn run(&self, mut judge: FixJudge) -> Result<FixFindings, Error> {
        let (patch, store) = (Patch::between(self.versions)?, &self.versions[OLD].store);
        let old = if let FixJudge::Oracle(old, _) = &judge { Some(*old) } else { None };
        if old.is_some() && patch.names.is_empty() {
            return Ok(FixFindings::not_made("no traced function has changed"));
        }
        let mut entries = self.entries.to_vec();
        shuffle_by_name(&mut entries);
        // A label must always be heard, since it is what settles a doubt.
        entries.sort_by_key(|entry| entry.label.any().is_none());
        let pair_of = |entry: &Entry| {
            let at = self.pairs.binary_search_by(|pair| pair.before.name.cmp(&entry.name));
            Some(&self.pairs[at.ok()?])
        };
        let [kept, mended] = [false, true].map(|has_changed| {
            let pairs = entries.iter().filter_map(pair_of);
            Vec::from_iter(pairs.filter(|pair| pair.has_changed == has_changed))
        });
        let mut seeds = Vec::new();
        let (near_failures, near_passes) = (mended.iter().take(MOST_SEEDS / 2), kept.iter());
        for pair in near_failures.chain(near_passes).take(MOST_SEEDS) {
            let after = pair.after.0.behaviour(pair.after.1)?;
            seeds.push((pair.before.clone(), [store.behaviour(pair.before)?, after]));
        }
        let Some((first, _)) = seeds.first() else {
            return Ok(FixFindings::not_made("there is no input to start from"));
        };
        let routes = self.routes(&patch, old.map_or([&[], &[]], |_| [&kept[..], &mended[..]]))?;

        self.observer.start("searching", None);
        let work = |drivers: &mut InputDrivers| {
            let mut explorer = InputExplorer::new(drivers, &patch, (store, &entries), self.seed)?;
            let starts = explorer.start(store, &seeds, self.relocated)?;
            // The fixed program behaves as the old one did on all the others.
            if starts.first().is_none_or(|&at| at >= mended.len().clamp(1, MOST_SEEDS / 2)) {
                return Ok(FixFindings::not_made(match (&explorer.drivers.refusal, old) {
                    (Some(refusal), _) => {
                        format!("the program tries to {refusal}, and a search is confined")
                    }
                    (_, Some(_)) => "the old program does not behave as it was recorded; name its \
                                     revision with --base"
                        .into(),
                    _ => "no input behaved the same when it was run again by itself".into(),
                }));
            }
            let mut questions = 0;
            let doubt_of = &mut |tried: &TriedInput, drivers: &InputDrivers| match &mut judge {
                _ if !tried.is_usual => Ok(None),
                FixJudge::Reference(reference) => {
                    let is_near = patch.names.is_empty() || !tried.reach.functions.is_empty();
                    let is_wanted = is_near && tried.is_valid[NEW];
                    questions += usize::from(is_wanted && tried.is_routine);
                    if !is_wanted || tried.is_routine && questions > MOST_ROUTINE_QUESTIONS {
                        return Ok(None);
                    }
                    let Run { input, behaviour, stderr, .. } = &tried.new;
                    let case = drivers.case(NEW, input)?;
                    let answer =
                        reference.ask(&case, behaviour, Some(stderr), self.observer.stop())?;
                    // An input that the reference rejects is none that it speaks for.
                    let is_wrong = answer.is_sound() && answer.verdict == Ok(Verdict::Fail);
                    Ok(is_wrong.then_some(FixDoubt::UnlikeTheReference))
                }
                FixJudge::Oracle(_, p_fail) => by_oracle(tried, drivers, &routes, p_fail),
            };
            let goal = (BTreeSet::new(), (|_| true) as fn(&FixDoubt) -> bool);
            let candidates = explorer.explore(doubt_of, goal, self.budget, self.observer)?;
            let afterwards = (self.budget / 5).max(Duration::from_secs(2));
            let mut found = explorer.confirm(candidates, doubt_of, afterwards)?;
            found.sort_by_key(|(doubt, tried)| (*doubt, tried.new.input.len()));
            found.dedup_by_key(|(doubt, _)| *doubt);

            let (mut examples, mut open, units) =
                (Vec::new(), Vec::new(), &explorer.drivers.units[OLD]);
            for (doubt, TriedInput { new, old, .. }) in found {
                let p_fail = match (&mut judge, &old) {
                    (FixJudge::Oracle(_, p_fail), Some(old)) => p_fail(old, units)?,
                    _ => None,
                };
                let before = old.as_ref().unwrap_or(&new).behaviour.clone();
                let change =
                    BehaviourChange::of_input(new.name, &new.input, before, Some(new.behaviour));
                examples.push(FixExample { doubt, change, p_fail });
                open.extend(old);
            }
            keep_open_inputs(
                (store, first.recording),
                (self.recording, units),
                open,
                self.observer,
            )?;
            Ok(FixFindings { examples, obstacle: None })
        };
        match with_input_drivers(
            (old, self.program),
            (self.recording, first.case()),
            self.observer,
            work,
        ) {
            Err(Error::Record(cause)) if !self.observer.is_stopped() => {
                Ok(FixFindings::not_made(cause.to_string()))
            }
            result => result,
        }
    }

    fn routes<'p>(
        &self,
        patch: &'p Patch,
        kinds: [&[&StoredPair]; 2],
    ) -> Result<StoredRoutes<'p>, Error> {
        let (mut routes, store) = (StoredRoutes::new(patch), &self.versions[OLD].store);
        let mut pairs =
            Vec::from_iter(kinds.into_iter().flat_map(|pairs| pairs.iter().take(MOST_READ)));
        let owner_of = |pair: &StoredPair| pair.after.0.folder().to_owned();
        pairs.sort_by_cached_key(|pair| owner_of(pair));
        for own in pairs.chunk_by(|a, b| owner_of(a) == owner_of(b)) {
            let owner = own[0].after.0;
            let old_units = store.units(own.iter().map(|pair| pair.before))?;
            let new_units = owner.units(own.iter().map(|pair| pair.after.1))?;
            for pair in own {
                let runs = store
                    .run(pair.before, &old_units)
                    .ok()
                    .zip(owner.run(pair.after.1, &new_units).ok());
                let Some((old, new)) = runs else { continue };
                routes.add(routes.route([&old, &new], [&old_units, &new_units]), pair.has_changed);
            }
        }
        Ok(routes)
    }
}

/// The oracle is asked last, since it may have to be learned first.
fn by_oracle(
    tried: &TriedInput,
    drivers: &InputDrivers,
    routes: &StoredRoutes,
    p_fail: &mut ChanceOfFailing,
) -> Result<Option<FixDoubt>, Error> {
    let Some(old) = &tried.old else { return Ok(None) };
    let (comparison, units) = (&drivers.new_program().setup.comparison, drivers.units.each_ref());
    let route = routes.route([old, &tried.new], units);
    // The bug may be a crash, so a run that the fix passes over need not be valid.
    let (doubt, sure) = match comparison.compare_versions(&old.behaviour, &tried.new.behaviour) {
        Equivalence::Same if routes.is_passed_over(&route) => (FixDoubt::TooNarrow, SURE..=1.0),
        Equivalence::Different if tried.is_valid[OLD] && routes.is_swept_up(&route) => {
            (FixDoubt::TooWide, 0.0..=1.0 - SURE)
        }
        _ => return Ok(None),
    };
    Ok(p_fail(old, units[OLD])?.filter(|chance| sure.contains(chance)).map(|_| doubt))
}
