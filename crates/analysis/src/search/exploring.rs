//! Edits calls, keeps those that go a new way through the changed code, and collects what differs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Instant;

use runsayer_edits::CallEditor;
use runsayer_execute::search::{CallPace, NEW, OLD, SetApart};
use runsayer_job::{Error, Observer};
use runsayer_learn::SeededRng;
use runsayer_trace::SiteKey;
use runsayer_trace::call_outcome::CallEnding;
use runsayer_trace::term::CallTerm;
use rustc_hash::FxHashSet;

use super::comparing::{CallComparer, ComparedCall, Difference, Trust};
use super::features::{add_features, hash, operands};

const FIRST_ROUND: usize = 100;
const LARGEST_ROUND: usize = 1000;
/// The search ends after so many calls with nothing new, or so many once every change has shown.
const STALE_AFTER: usize = 40_000;
const ENOUGH_AFTER: usize = 4000;
const EXAMPLES_OF_A_DIFFERENCE: usize = 6;
const MOST_DIFFERENCES: usize = 2000;
/// The share of a round that is made from the signatures of changed functions.
const INVENTED: usize = 12;

struct CorpusEntry {
    call: CallTerm,
    size: usize,
    /// It ran a changed statement, and not only a changed function.
    is_on_the_edit: bool,
    is_valid: bool,
    through: BTreeSet<String>,
}

pub(super) struct Explorer {
    pub editor: CallEditor,
    random: SeededRng,
    /// By whether they could count, and by the function that they call.
    corpus: BTreeMap<(bool, String), Vec<Rc<CorpusEntry>>>,
    /// Those that could count, by each changed statement that they ran.
    by_statement: BTreeMap<SiteKey, Vec<Rc<CorpusEntry>>>,
    features: FxHashSet<u64>,
    tried: FxHashSet<u64>,
    /// The smallest few calls of each.
    differences: BTreeMap<Difference, Vec<ComparedCall>>,
    /// The changed functions that some call went through, and that a difference which counts did.
    entered: BTreeSet<String>,
    shown: BTreeSet<String>,
    /// How many calls had been tried at the latest new feature, and the latest new difference.
    latest: [usize; 2],
}

impl Explorer {
    pub fn new(editor: CallEditor, seed: u64) -> Self {
        let (corpus, by_statement, features, tried, differences, entered, shown) =
            Default::default();
        let random = SeededRng::new(seed, 0);
        Self {
            editor,
            random,
            corpus,
            by_statement,
            features,
            tried,
            differences,
            entered,
            shown,
            latest: [0; 2],
        }
    }

    /// The command's own calls are all kept, since each is a real use.
    pub fn start(
        &mut self,
        seeds: Vec<CallTerm>,
        comparer: &mut CallComparer,
    ) -> Result<usize, Error> {
        self.tried.extend(seeds.iter().map(hash));
        comparer.real.extend(seeds.iter().cloned());
        let mut compared = comparer.compare(seeds, CallPace::Together)?;
        // What varies by itself would otherwise hide every other difference.
        let differing =
            Vec::from_iter(compared.iter().filter(|own| own.difference.is_some()).take(200));
        let calls = Vec::from_iter(differing.iter().map(|own| &own.call));
        for (own, again) in
            differing.iter().zip(comparer.drivers.make(OLD, &calls, CallPace::Afresh(1))?)
        {
            comparer.note_noise(&own.call, &own.made[OLD].outcome, &again.outcome);
        }
        compared.iter_mut().for_each(|own| comparer.judge(own));
        let count = compared.len();
        compared.into_iter().for_each(|own| self.add(own, true, comparer));
        Ok(count)
    }

    pub fn explore(
        &mut self,
        changed: &[String],
        deadline: Instant,
        comparer: &mut CallComparer,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let mut size = FIRST_ROUND;
        while Instant::now() < deadline && !self.is_done() {
            let calls = self.next_round(size, changed, comparer);
            if calls.is_empty() {
                break;
            }
            let mut compared = comparer.compare(calls, CallPace::Together)?;
            // The base made fewer calls, so what earlier ones left behind may differ. Now it is alike.
            let differing = compared.extract_if(.., |own| own.difference.is_some());
            let differing = Vec::from_iter(differing.map(|own| own.call));
            compared.extend(comparer.compare(differing, CallPace::Together)?);
            for own in compared {
                observer.advance();
                self.add(own, false, comparer);
            }
            size = (2 * size).min(LARGEST_ROUND);
        }
        let corpus: usize = self.corpus.values().map(Vec::len).sum();
        tracing::debug!(
            tried = self.tried.len(),
            corpus,
            differences = self.differences.len(),
            "searched"
        );
        Ok(())
    }

    /// It can then go on as if it had found none.
    pub fn take_differences(&mut self) -> BTreeMap<Difference, Vec<ComparedCall>> {
        self.shown.clear();
        std::mem::take(&mut self.differences)
    }

    fn is_done(&self) -> bool {
        let [since_feature, since_difference] = self.latest.map(|then| self.tried.len() - then);
        let has_shown_all = !self.shown.is_empty() && self.shown.len() == self.entered.len();
        since_feature > STALE_AFTER || has_shown_all && since_difference > ENOUGH_AFTER
    }

    fn next_round(
        &mut self,
        size: usize,
        changed: &[String],
        comparer: &CallComparer,
    ) -> Vec<CallTerm> {
        let weight = |((may_count, _), entries): (&(bool, String), &Vec<Rc<CorpusEntry>>)| {
            let is_open = entries.iter().any(|entry| !entry.through.is_subset(&self.shown));
            let is_on_the_edit = entries.iter().any(|entry| entry.is_on_the_edit);
            let factors = [(*may_count, 12.0), (is_open, 4.0), (is_on_the_edit, 2.0)];
            let factor: f64 =
                factors.iter().map(|&(holds, factor)| if holds { factor } else { 1.0 }).product();
            factor * (entries.len() as f64).sqrt()
        };
        let running = self.corpus.iter().map(weight).scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        let (sums, groups) = (Vec::from_iter(running), Vec::from_iter(self.corpus.values()));
        // A changed line that few calls reach gets as many tries as one that all do.
        let most = self.by_statement.values().map(Vec::len).max().unwrap_or(0);
        let is_rare_and_open = |entries: &&Vec<Rc<CorpusEntry>>| {
            2 * entries.len() < most
                && entries.iter().any(|entry| !entry.through.is_subset(&self.shown))
        };
        let statements = Vec::from_iter(self.by_statement.values().filter(is_rare_and_open));
        let mut calls = Vec::new();
        for draw in 0..4 * size {
            let point = self.random.fraction() * sums.last().unwrap_or(&0.0);
            let entries = statements
                .get(self.random.below(statements.len()))
                .filter(|_| draw % 2 == 1)
                .or(groups.get(sums.partition_point(|&sum| sum <= point)));
            let call = match entries.filter(|_| draw % INVENTED > 0) {
                Some(entries) => {
                    let parent = choose(entries, &mut self.random);
                    Some(self.editor.edit(&parent.call))
                        .filter(|call| call.size() <= parent.size + 400)
                }
                None => changed
                    .get(self.random.below(changed.len()))
                    .and_then(|function| self.editor.invent(function)),
            };
            calls.extend(call.filter(|call| {
                comparer.trust(call) > Trust::None && self.tried.insert(hash(call))
            }));
            if calls.len() == size {
                break;
            }
        }
        calls
    }

    fn add(&mut self, compared: ComparedCall, is_seed: bool, comparer: &CallComparer) {
        let (call, endings) =
            (&compared.call, compared.made.each_ref().map(|made| made.outcome.ending));
        let may_count = comparer.trust(call) == Trust::Public && !call.has_unexpected_type();
        let mut features = Vec::new();
        for side in [OLD, NEW] {
            add_features(&compared.made[side], &comparer.drivers.units[side], &mut features);
        }
        let known = self.features.len();
        self.features.extend(features.iter().map(|feature| hash((feature, may_count))));
        let is_new = self.features.len() > known;
        let key = (may_count, call.step.function.clone());
        let is_lost = endings
            .iter()
            .any(|ending| matches!(ending, CallEnding::Endless | CallEnding::Skipped));
        if (is_new || is_seed || !self.corpus.contains_key(&key)) && !is_lost {
            self.latest[0] = self.tried.len();
            let trace = &compared.made[NEW].trace;
            operands(trace, &comparer.drivers.units[NEW])
                .take(40)
                .for_each(|term| self.editor.add_operand(term));
            self.entered.extend(compared.reach.functions.iter().cloned());
            let entry = Rc::new(CorpusEntry {
                call: call.clone(),
                size: call.size(),
                is_on_the_edit: !compared.reach.statements.is_empty(),
                is_valid: endings[OLD] == CallEnding::Returned,
                through: compared.reach.functions.clone(),
            });
            for &statement in compared.reach.statements.iter().filter(|_| may_count) {
                self.by_statement.entry(statement).or_default().push(entry.clone());
            }
            self.corpus.entry(key).or_default().push(entry);
        }
        let Some(difference) = compared.difference.clone() else { return };
        if difference.set_apart.is_none() {
            self.shown.extend(difference.through.iter().cloned());
            self.entered.extend(difference.through.iter().cloned());
        }
        if !self.differences.contains_key(&difference) {
            if self.differences.len() >= MOST_DIFFERENCES {
                return;
            }
            self.latest[1] = self.tried.len();
        }
        // What shows a difference in a private call may get there from a public one.
        if difference.set_apart == Some(SetApart::Private) {
            call.step.arguments.iter().for_each(|own| self.editor.add_telling(&own.value));
        }
        let examples = self.differences.entry(difference).or_default();
        examples.push(compared);
        examples.sort_by_cached_key(|own| (Reverse(comparer.trust(&own.call)), own.call.size()));
        examples.truncate(EXAMPLES_OF_A_DIFFERENCE);
    }

    /// Some calls that go through these functions.
    pub fn calls_through(&mut self, functions: &BTreeSet<String>, count: usize) -> Vec<CallTerm> {
        let entries = self
            .corpus
            .iter()
            .filter(|((may_count, _), _)| *may_count)
            .flat_map(|(_, entries)| entries);
        let mut entries =
            Vec::from_iter(entries.filter(|entry| !entry.through.is_disjoint(functions)));
        self.random.shuffle(&mut entries);
        entries.into_iter().take(count).map(|entry| entry.call.clone()).collect()
    }
}

/// The best of a few: on the edit, valid and small.
fn choose<'e>(entries: &'e [Rc<CorpusEntry>], random: &mut SeededRng) -> &'e CorpusEntry {
    let drawn = (0..=random.below(4)).map(|_| &entries[random.below(entries.len())]);
    let best = drawn.min_by_key(|entry| (!entry.is_on_the_edit, !entry.is_valid, entry.size / 40));
    best.expect("there is a draw")
}
