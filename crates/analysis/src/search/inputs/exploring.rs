//! Edits inputs, keeps those that go a new way, and makes small the ones that a judge finds telling.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, Instant};

use runsayer_edits::{FixedParts, InputEditor, reductions};
use runsayer_execute::search::{InputDrivers, NEW, OLD};
use runsayer_job::{Error, Observer};
use runsayer_learn::SeededRng;
use runsayer_store::{Entry, Recording, Store};
use runsayer_trace::term::Term;
use runsayer_trace::{Behaviour, Comparison, Digest, Exit, Run, SiteKey, SiteRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::features::{add_trace_features, hash, operands};
use super::super::patch::{Patch, Reach, ReachReader};
use super::shapes::KnownShapes;

/// Of the stored inputs: so many are run again to start from, and so many lend their parts.
pub(super) const MOST_SEEDS: usize = 24;
const MOST_LENDERS: usize = 1000;
const LARGEST_INPUT: usize = 256 << 10;
const ROUND: usize = 32;
const MOST_EDITS: usize = 3;
const MOST_OPERANDS: usize = 100;
/// The search ends after so many inputs with nothing new, or so many once every change has shown.
const STALE_AFTER: usize = 400;
const ENOUGH_AFTER: usize = 2 * ROUND;
const EXAMPLES_OF_A_FINDING: usize = 3;
const MOST_CONFIRMED: usize = 8;
const CUTS_AT_ONCE: usize = 8;
const MOST_CUTS: usize = 160;
/// Each version runs an example in so many new processes.
const REPEATS: usize = 2;

/// What the versions did with one input.
#[derive(Clone)]
pub(super) struct TriedInput {
    pub new: Run,
    /// None if there is no old version, or if the new one met no changed code.
    pub old: Option<Run>,
    pub reach: Reach,
    /// For each version, whether it ended as real inputs do.
    pub is_valid: [bool; 2],
    /// It has the types and members that real inputs have.
    pub is_usual: bool,
    /// It went no new way, so a judge that is slow may pass over it.
    pub is_routine: bool,
}

/// Says what an input shows, if anything. The most important kind is the least.
pub(super) type Judge<'j, K> =
    &'j mut dyn FnMut(&TriedInput, &InputDrivers) -> Result<Option<K>, Error>;

/// The smallest few inputs for each kind and each set of changed functions.
pub(super) type Candidates<K> = BTreeMap<(K, BTreeSet<String>), Vec<TriedInput>>;

struct Parent {
    input: Vec<u8>,
    is_on_the_edit: bool,
}

pub(super) struct InputExplorer<'e, 'd> {
    pub drivers: &'e mut InputDrivers<'d>,
    patch: &'e Patch,
    comparison: Comparison,
    editor: InputEditor,
    fixed: FixedParts,
    random: SeededRng,
    shapes: KnownShapes,
    /// Those other than 0 with which real inputs end, as a linter's do.
    usual_exits: Vec<Exit>,
    parents: Vec<Parent>,
    features: FxHashSet<u64>,
    tried: HashSet<Digest>,
    operands: HashSet<String>,
    /// How many of the parents are stored inputs.
    pub seeds: usize,
    pub compared: usize,
    /// The changed statements that ran.
    pub reached: HashSet<SiteKey>,
    /// The changed functions through which an input ended now one way and now another.
    pub flaky: BTreeSet<String>,
}

impl<'e, 'd> InputExplorer<'e, 'd> {
    /// `entries` lend their parts to edits.
    pub fn new(
        drivers: &'e mut InputDrivers<'d>,
        patch: &'e Patch,
        (store, entries): (&Store, &[Entry]),
        seed: u64,
    ) -> Result<Self, Error> {
        let program = drivers.new_program();
        let fixed = match (&program.setup.capture.split, program.id_field()) {
            (Some(_), _) => FixedParts::Types,
            (_, field) => field.cloned().map_or(FixedParts::None, FixedParts::Field),
        };
        let (mut editor, mut shapes) =
            (InputEditor::new(seed, fixed.clone()), KnownShapes::default());
        let mut tried = HashSet::from_iter(entries.iter().map(|entry| entry.input));
        for entry in entries.iter().take(MOST_LENDERS) {
            let input = store.input(entry)?;
            tried.insert(Digest::of(&input));
            if input.len() <= LARGEST_INPUT {
                editor.add_input(&input);
                shapes.add(&input);
            }
        }
        patch.literals().add_to(&mut editor);
        Ok(Self {
            comparison: program.setup.comparison.clone(),
            random: SeededRng::new(seed, 0),
            usual_exits: Vec::new(),
            parents: Vec::new(),
            features: FxHashSet::default(),
            operands: HashSet::new(),
            reached: HashSet::new(),
            flaky: BTreeSet::new(),
            seeds: 0,
            compared: 0,
            drivers,
            patch,
            editor,
            fixed,
            shapes,
            tried,
        })
    }

    /// Each seed comes with what the versions did with it. One that either does not do again is no
    /// start. Gives the numbers of those that are.
    pub fn start(
        &mut self,
        store: &Store,
        seeds: &[(Entry, [Behaviour; 2])],
        recording_of: impl Fn(&Entry) -> Recording,
    ) -> Result<Vec<usize>, Error> {
        let entries = Vec::from_iter(seeds.iter().map(|(entry, _)| entry.clone()));
        let new = self.drivers.start(NEW, (store, &entries), &recording_of)?;
        let old = self.drivers.start(OLD, (store, &entries), &recording_of)?;
        let mut starts = Vec::new();
        for (at, ((entry, expected), (old, new))) in
            seeds.iter().zip(old.into_iter().zip(new)).enumerate()
        {
            let is_as =
                |run: &Run, side: usize| self.comparison.same(&expected[side], &run.behaviour);
            let is_old_as =
                !self.drivers.has_old() || old.as_ref().is_some_and(|old| is_as(old, OLD));
            let Some(new) = new.filter(|new| is_old_as && is_as(new, NEW)) else { continue };
            let input = store.input(entry)?;
            if input.len() > LARGEST_INPUT {
                continue;
            }
            self.usual_exits.extend(has_a_result(&new).then_some(new.behaviour.exit));
            let mut tried = self.tried_input(Run { input, ..new }, old);
            self.note(&mut tried, true);
            starts.push(at);
        }
        self.seeds = self.parents.len();
        Ok(starts)
    }

    fn is_valid(&self, run: &Run) -> bool {
        let exit = run.behaviour.exit;
        exit == Exit::Code(0) || has_a_result(run) && self.usual_exits.contains(&exit)
    }

    fn reach_of(&self, side: usize, run: &Run) -> Reach {
        let mut reach = Reach::default();
        ReachReader::new(self.patch, side).add(&mut reach, &run.trace, &self.drivers.units[side]);
        reach
    }

    fn tried_input(&self, new: Run, old: Option<Run>) -> TriedInput {
        let mut reach = self.reach_of(NEW, &new);
        reach.functions.extend(old.iter().flat_map(|old| self.reach_of(OLD, old).functions));
        let is_valid = [old.as_ref().is_some_and(|old| self.is_valid(old)), self.is_valid(&new)];
        let is_usual = self.shapes.has(&new.input);
        TriedInput { new, old, reach, is_valid, is_usual, is_routine: false }
    }

    /// One for each of the inputs, which all differ. None for those that were stopped.
    pub fn try_all(
        &mut self,
        inputs: &[&[u8]],
        is_afresh: bool,
    ) -> Result<Vec<Option<TriedInput>>, Error> {
        let new = self.drivers.run(NEW, inputs, is_afresh)?;
        let meets_patch = |at: &usize| {
            new[*at].as_ref().is_some_and(|run| !self.reach_of(NEW, run).functions.is_empty())
        };
        let wanted = Vec::from_iter((0..inputs.len()).filter(meets_patch));
        let again = Vec::from_iter(wanted.iter().map(|&at| inputs[at]));
        let mut old =
            BTreeMap::from_iter(wanted.into_iter().zip(self.drivers.run(OLD, &again, is_afresh)?));
        let tried = |(at, new): (usize, Option<Run>)| {
            Some(self.tried_input(new?, old.remove(&at).flatten()))
        };
        Ok(new.into_iter().enumerate().map(tried).collect())
    }

    /// Makes it a parent if it went a new way.
    fn note(&mut self, tried: &mut TriedInput, is_seed: bool) {
        self.reached.extend(&tried.reach.statements);
        let mut features = Vec::new();
        for (side, run) in
            [(NEW, &tried.new)].into_iter().chain(tried.old.iter().map(|old| (OLD, old)))
        {
            let (units, mut changed) = (&self.drivers.units[side], FxHashMap::default());
            for at in run.trace.summaries.iter().map(|summary| units.function_of(summary.site)) {
                let is_changed = || self.patch.names.contains(&units.qualified_name(at));
                changed.entry(at).or_insert_with(is_changed);
            }
            let is_changed = |site: SiteRef| changed[&units.function_of(site)];
            let path = add_trace_features(&run.trace, units, is_changed, &mut features);
            features.push(hash(path % 256));
            // Elsewhere only new ground counts, since the way to the change may lead over it.
            let elsewhere = run.trace.summaries.iter().filter(|own| !is_changed(own.site));
            features
                .extend(elsewhere.map(|own| hash((own.site, own.counts.map(|count| count > 0)))));
        }
        let (known, is_sound) =
            (self.features.len(), tried.is_valid != [false; 2] && tried.is_usual);
        if is_sound || is_seed {
            self.features.extend(features);
        }
        tried.is_routine = self.features.len() == known;
        if tried.is_routine && !is_seed {
            return;
        }
        // What the code compares with, and no input has, is a keyword.
        let has = |text: &str| String::from_utf8_lossy(&tried.new.input).contains(text);
        for term in operands(&tried.new.trace, &self.drivers.units[NEW]).take(MOST_OPERANDS) {
            if let Term::Text(text) = term
                && self.operands.len() < MOST_OPERANDS
                && !has(&text)
                && self.operands.insert(text.clone())
            {
                self.editor.add_literal(&text);
            }
        }
        let is_on_the_edit = !tried.reach.statements.is_empty();
        self.parents.push(Parent { input: tried.new.input.clone(), is_on_the_edit });
    }

    /// Half of the edits are of a stored input, so that the search stays near those.
    fn parent(&mut self) -> usize {
        let among = if self.random.below(2) == 0 { self.seeds } else { self.parents.len() };
        let drawn = (0..=self.random.below(3)).map(|_| self.random.below(among));
        let merit =
            |&at: &usize| (!self.parents[at].is_on_the_edit, self.parents[at].input.len() / 256);
        drawn.min_by_key(merit).expect("there is a draw")
    }

    /// Ends early once findings that `count` go through all of the `open` functions.
    pub fn explore<K: Ord>(
        &mut self,
        judge: Judge<K>,
        (mut open, counts): (BTreeSet<String>, fn(&K) -> bool),
        budget: Duration,
        observer: &dyn Observer,
    ) -> Result<Candidates<K>, Error> {
        let (mut candidates, deadline) = (Candidates::new(), Instant::now() + budget);
        let (mut attempts, mut latest, mut shown) = (0, 0, None);
        while self.seeds > 0
            && Instant::now() < deadline
            && attempts - latest < STALE_AFTER
            && shown.is_none_or(|then| attempts - then < ENOUGH_AFTER)
        {
            let mut round = Vec::new();
            for _ in 0..8 * ROUND {
                let (parent, most) = (self.parent(), 1 + self.random.below(MOST_EDITS));
                let edits = 1 + self.random.below(most);
                let edited = self.editor.edit(&self.parents[parent].input, edits);
                if edited.input.len() <= LARGEST_INPUT
                    && self.tried.insert(Digest::of(&edited.input))
                {
                    round.push(edited);
                }
                if round.len() == ROUND {
                    break;
                }
            }
            attempts += ROUND;
            let inputs = Vec::from_iter(round.iter().map(|edited| edited.input.as_slice()));
            for (edited, tried) in round.iter().zip(self.try_all(&inputs, false)?) {
                observer.advance();
                let is_accepted = |tried: &TriedInput| tried.is_valid != [false; 2];
                self.editor.feedback(edited, tried.as_ref().is_some_and(is_accepted));
                let Some(mut tried) = tried else { continue };
                self.compared += 1;
                self.note(&mut tried, false);
                latest = if tried.is_routine { latest } else { attempts };
                // A slow judge must not overrun the budget.
                tried.is_routine |= Instant::now() > deadline;
                let Some(kind) = judge(&tried, self.drivers)? else { continue };
                if counts(&kind) {
                    open.retain(|function| !tried.reach.functions.contains(function));
                    shown = shown.or(open.is_empty().then_some(attempts));
                }
                let examples = candidates.entry((kind, tried.reach.functions.clone())).or_default();
                examples.push(tried);
                examples.sort_by_key(|own| own.new.input.len());
                examples.truncate(EXAMPLES_OF_A_FINDING);
            }
        }
        let (tried, parents) = (self.compared, self.parents.len());
        tracing::debug!(tried, parents, findings = candidates.len(), "searched near the inputs");
        Ok(candidates)
    }

    /// One small input for each finding that shows again in new processes. A finding that goes
    /// through more functions than another of its kind is taken for the same, seen from further away.
    pub fn confirm<K: Ord + Copy>(
        &mut self,
        candidates: Candidates<K>,
        judge: Judge<K>,
        time_to_shrink: Duration,
    ) -> Result<Vec<(K, TriedInput)>, Error> {
        let (mut open, deadline) = (Vec::from_iter(candidates), Instant::now() + time_to_shrink);
        open.sort_by_key(|((kind, through), _)| (*kind, through.len()));
        let (mut found, mut attempts) = (Vec::<(K, TriedInput)>::new(), 0);
        for ((kind, through), examples) in open {
            let is_known = |found: &[(K, TriedInput)], through: &BTreeSet<String>| {
                found
                    .iter()
                    .any(|(own, tried)| *own == kind && tried.reach.functions.is_subset(through))
            };
            if attempts == MOST_CONFIRMED || is_known(&found, &through) {
                continue;
            }
            attempts += 1;
            for first in examples {
                let is_slow = first.new.behaviour.exit == Exit::TimedOut;
                let smallest =
                    if is_slow { first } else { self.shrink(first, kind, judge, deadline)? };
                if is_known(&found, &smallest.reach.functions) {
                    break;
                } else if self.is_steady(&smallest, if is_slow { 1 } else { REPEATS })? {
                    found.push((kind, smallest));
                    break;
                } else if is_slow {
                    break;
                }
                self.flaky.extend(smallest.reach.functions);
            }
        }
        Ok(found)
    }

    fn is_steady(&mut self, tried: &TriedInput, repeats: usize) -> Result<bool, Error> {
        let sides = [(NEW, &tried.new)].into_iter().chain(tried.old.iter().map(|old| (OLD, old)));
        for (side, first) in sides.flat_map(|side| std::iter::repeat_n(side, repeats)) {
            let again = self.drivers.run(side, &[&first.input], true)?.pop().flatten();
            let is_same = |again: Run| match [first.behaviour.exit, again.behaviour.exit] {
                [Exit::TimedOut, Exit::TimedOut] => true,
                _ => self.comparison.same(&first.behaviour, &again.behaviour),
            };
            if !again.is_some_and(is_same) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn shrink<K: PartialEq>(
        &mut self,
        mut best: TriedInput,
        kind: K,
        judge: Judge<K>,
        deadline: Instant,
    ) -> Result<TriedInput, Error> {
        let mut seen = HashSet::new();
        while seen.len() < MOST_CUTS && Instant::now() < deadline {
            let cuts = reductions(&best.new.input, &self.fixed);
            let cuts = cuts.iter().map(|cut| cut.apply(&best.new.input));
            let cuts = cuts.filter(|input| self.shapes.has(input) || !best.is_usual);
            let batch = Vec::from_iter(
                cuts.filter(|input| seen.insert(Digest::of(input))).take(CUTS_AT_ONCE),
            );
            if batch.is_empty() {
                break;
            }
            let inputs = Vec::from_iter(batch.iter().map(Vec::as_slice));
            for tried in self.try_all(&inputs, false)?.into_iter().flatten() {
                if tried.reach.functions.is_subset(&best.reach.functions)
                    && tried.new.behaviour.exit == best.new.behaviour.exit
                    && judge(&tried, self.drivers)?.as_ref() == Some(&kind)
                {
                    best = tried;
                    break;
                }
            }
        }
        Ok(best)
    }

    /// Up to `count` other inputs: cuts and edits of this one, and the search's own parents.
    pub fn neighbours(&mut self, input: &[u8], count: usize) -> Vec<Vec<u8>> {
        let cuts = reductions(input, &self.fixed);
        let mut all = Vec::from_iter(cuts.iter().take(count / 8).map(|cut| cut.apply(input)));
        all.extend(self.parents.iter().take(count / 4).map(|parent| parent.input.clone()));
        all.extend((0..2 * count).map(|number| self.editor.edit(input, 1 + number % 2).input));
        let mut seen = HashSet::from([Digest::of(input)]);
        all.retain(|own| self.shapes.has(own) && seen.insert(Digest::of(own)));
        all.truncate(count);
        all
    }
}

/// It exits with an error, and yet has only printed what it found.
fn has_a_result(run: &Run) -> bool {
    let behaviour = &run.behaviour;
    matches!(behaviour.exit, Exit::Code(_))
        && behaviour.result.is_none()
        && run.stderr.length == 0
        && behaviour.output().length > 0
}
