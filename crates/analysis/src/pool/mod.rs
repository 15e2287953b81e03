//! The runs that rules are learned from and questions are picked from, labelled or not.

mod index;

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;
use runsayer_execute::parts::of_latest_split;
use runsayer_job::each_run::recordings;
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_learn::{
    CandidateSpace, CodeIndex, FactDescription, FactId, LabelKind, LabelQuestion,
    LabellingProgress, Literal, PriorKind, RowLabel, RulePosterior, RunPreference, SiteWeights,
    describe,
};
use runsayer_oracle::Condition;
use runsayer_store::{Entry, Mark, Origin, Store};
use runsayer_trace::{Capture, Digest, Verdict};

use crate::hints::{Hints, warn_of_idle_patterns};
use crate::vouching::hides_too_many;
use index::PoolIndex;

/// Past this many runs, a sample chooses the facts that rules are made of.
pub(crate) const SAMPLE: usize = 1000;
/// A missed failure costs more than a second look, so passing takes more certainty than failing.
pub(crate) const PASS_BOUND: f64 = 0.08;
const FAIL_BOUND: f64 = 0.9;

/// The comparable runs of a store, with their labels and their index.
pub struct RunPool {
    /// By row.
    pub entries: Vec<Entry>,
    pub capture: Capture,
    /// In the order in which they were given.
    pub labels: Vec<RowLabel>,
    pub index: PoolIndex,
}

impl RunPool {
    /// `entries` are all the store's.
    pub fn new(
        store: &Store,
        entries: Vec<Entry>,
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (mut entries, capture) = comparable(store, entries, observer)?;
        let given = store.names_as_labelled()?;
        let sample = put_sample_first(&mut entries, &given);
        let prior = prior_for(entries[..sample].iter().map(Entry::is_generated));
        let prior = (prior, &SiteWeights::default());
        let pool = Self::unlabelled(store, entries, capture, sample, prior, hints, observer)?;
        if !pool.entries.is_empty() {
            warn_of_idle_patterns(&pool.index.idle_patterns, observer);
        }
        Ok(Self { labels: pool.labels_in_order(&given), ..pool })
    }

    /// By name.
    pub fn rows(&self) -> HashMap<&str, usize> {
        self.index.coverage.names.iter().map(String::as_str).zip(0..).collect()
    }

    fn labels_in_order(&self, names: &[String]) -> Vec<RowLabel> {
        let rows = self.rows();
        let label = |&row: &usize| row_label(row, &self.entries[row]);
        names.iter().filter_map(|name| label(rows.get(name.as_str())?)).collect()
    }

    /// Takes in what the store now says of its runs. Says whether that is any different.
    pub fn read_labels(&mut self, store: &Store) -> Result<bool, Error> {
        let (latest, mut has_changed) = (store.entries()?, false);
        for entry in &mut self.entries {
            let now = runs::named(&latest, &entry.name);
            if let Some(now) = now.filter(|now| now.id == entry.id && now.label != entry.label) {
                (entry.label, has_changed) = (now.label.clone(), true);
            }
        }
        self.labels = self.labels_in_order(&store.names_as_labelled()?);
        Ok(has_changed)
    }

    /// The first `sample` of `entries` choose the facts that rules are made of.
    pub(crate) fn unlabelled(
        store: &Store,
        mut entries: Vec<Entry>,
        capture: Capture,
        sample: usize,
        prior: (PriorKind, &SiteWeights),
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let index = PoolIndex::of(store, &entries, sample, prior, hints, observer)?;
        let readable: HashSet<_> = index.coverage.names.iter().collect();
        entries.retain(|entry| readable.contains(&entry.name));
        for (fact, &runs) in hints.facts().zip(&index.coverage.user_facts) {
            if runs == 0 || runs == entries.len() {
                observer.warn(&Warning::IdleFact { fact: fact.to_string(), holds: runs > 0 });
            }
        }
        Ok(Self { entries, capture, labels: Vec::new(), index })
    }

    /// The rows that may be asked about. A person may know what a model did not.
    pub fn open(&self) -> Vec<usize> {
        let is_open = |entry: &Entry| {
            entry.verdict().is_none()
                && entry
                    .label
                    .any()
                    .is_none_or(|label| label.mark != Mark::Skip || label.origin == Origin::Model)
        };
        (0..self.entries.len()).filter(|&row| is_open(&self.entries[row])).collect()
    }

    /// The rows that have this label.
    pub fn labelled(&self, verdict: Verdict) -> Vec<usize> {
        self.labels.iter().filter(|label| label.verdict == verdict).map(|label| label.row).collect()
    }

    /// The rows whose labels would teach most, among those that are `open`.
    pub fn questions(&self, posterior: &RulePosterior, count: usize) -> Vec<LabelQuestion> {
        posterior.questions_with(
            &self.preference(),
            &self.open(),
            count,
            &self.index.coverage.crashes,
        )
    }

    /// Only a skip by a person counts: that of a test says nothing of what can be judged.
    pub fn preference(&self) -> RunPreference {
        let is_skipped = |row: &usize| {
            self.entries[*row].label.current().is_some_and(|label| {
                label.mark == Mark::Skip && matches!(label.origin, Origin::Person | Origin::File)
            })
        };
        let skipped = Vec::from_iter((0..self.entries.len()).filter(is_skipped));
        let answered = Vec::from_iter(self.labels.iter().map(|label| label.row));
        RunPreference::new(
            &self.index.space,
            self.index.coverage.lengths.clone(),
            &skipped,
            &answered,
        )
    }

    pub fn posterior(&self, seed: u64) -> RulePosterior<'_> {
        RulePosterior::new(&self.index.space, &self.labels, seed)
    }

    /// Learns from all the labels, and again from each of several shorter beginnings of them.
    pub fn progress(
        &self,
        seed: u64,
        replays: &mut ReplayCache,
    ) -> (RulePosterior<'_>, LabellingProgress) {
        let replay = || replays.of(&self.index.space, &self.labels, seed);
        let (posterior, replayed) = rayon::join(|| self.posterior(seed), replay);
        replays.keep(&self.labels, &posterior);
        let points_of = |row| self.index.coverage.points.in_any([row]).collect();
        let withholds = hides_too_many(posterior.p_fail(), &self.labels, points_of);
        let progress = LabellingProgress::new(&posterior, &self.labels, &replayed, withholds);
        (posterior, progress)
    }

    /// Reads again only as many runs as it takes to meet every fact. The examples for those in
    /// `foremost` come from a failing run, if one has them.
    pub(crate) fn describe<'l>(
        &self,
        literals: impl Iterator<Item = &'l Literal>,
        foremost: &[FactId],
        hints: &Hints,
        store: &Store,
    ) -> Result<Vec<FactDescription>, Error> {
        let (own, index) = (hints.ids(), &self.index);
        let literals = literals.filter(|literal| !own.contains(&literal.fact));
        let failing = self.labelled(Verdict::Fail);
        let examples = index.space.covering_rows(literals, foremost, index.sample, &failing);
        let units =
            store.units_by_id(index.coverage.units.in_any(examples.keys().copied()).collect())?;
        let code = CodeIndex::new(&units);
        let packed = examples.iter().map(|(&row, facts)| (store.packed(&self.entries[row]), facts));
        let described = (Vec::from_iter(packed).into_par_iter())
            .map(|(packed, facts)| Ok(describe(&packed?.unpack(&units)?, &code, facts)));
        let described = described.collect::<Result<Vec<_>, Error>>()?;
        Ok(described.into_iter().flatten().chain(hints.descriptions()).collect())
    }

    /// One for each literal, in order.
    pub fn conditions(
        &self,
        literals: &[Literal],
        hints: &Hints,
        store: &Store,
    ) -> Result<Vec<Condition>, Error> {
        let facts: Vec<_> = literals.iter().map(|literal| literal.fact).collect();
        let descriptions = self.describe(literals.iter(), &facts, hints, store)?;
        let condition = |literal: &Literal| {
            let description = descriptions.iter().find(|fact| fact.key.id() == literal.fact);
            description.map(|fact| Condition::new(literal, fact)).ok_or_else(|| {
                Error::usage("a run has changed since it was read; run the command again")
            })
        };
        literals.iter().map(condition).collect()
    }
}

pub fn row_label(row: usize, entry: &Entry) -> Option<RowLabel> {
    Some(RowLabel { row, verdict: entry.verdict()?, kind: kind_of(entry.label.current()?.origin) })
}

pub fn kind_of(origin: Origin) -> LabelKind {
    match origin {
        Origin::Model => LabelKind::Fallible,
        Origin::Inferred => LabelKind::Inferred,
        _ => LabelKind::Reliable,
    }
}

/// Of the sort of run that was recorded last, those that share the capture of most labelled ones. With mixed captures, a learner would
/// learn how a run was recorded instead of what it did.
pub fn comparable(
    store: &Store,
    entries: Vec<Entry>,
    observer: &dyn Observer,
) -> Result<(Vec<Entry>, Capture), Error> {
    let entries = of_latest_split(store, entries)?;
    runs::warn_of_unreached(&entries, observer);
    runs::warn_of_stale_labels(&entries, observer);
    let recordings = recordings(store, &entries)?;
    let of = |entry: &Entry| &recordings[&entry.recording].capture;
    let mut kinds = Vec::new();
    for recording in recordings.values() {
        if !kinds.contains(&recording.capture) {
            kinds.push(recording.capture.clone());
        }
    }
    let share = |kind: &Capture| {
        let runs = || entries.iter().filter(|entry| of(entry).is_like(kind));
        (runs().filter_map(Entry::verdict).count(), runs().count())
    };
    let capture = kinds.into_iter().max_by_key(share).unwrap_or_default();
    let (entries, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| of(entry).is_like(&capture));
    if !others.is_empty() {
        let runs = NameList(others.into_iter().map(|entry| entry.name).collect());
        observer.warn(&Warning::MixedCaptures { runs });
    }
    Ok((entries, capture))
}

/// The prior for a sample, given whether each of its runs was generated.
pub fn prior_for(runs: impl Iterator<Item = bool>) -> PriorKind {
    let (generated, own): (Vec<_>, Vec<_>) = runs.partition(|&is_generated| is_generated);
    if generated.len() > 2 * own.len() { PriorKind::GeneratedInputs } else { PriorKind::Failures }
}

/// An order that is as good as random, and the same in every store.
pub fn shuffle_by_name(entries: &mut [Entry]) {
    entries.sort_by_cached_key(|entry| Digest::of(entry.name.as_bytes()));
}

/// Gives the size of the sample. The user's own runs lead, since the first rows tell how common a
/// fact is. Those that `refine` made join them: only they have a rare failure's facts more than
/// once.
fn put_sample_first(entries: &mut Vec<Entry>, as_labelled: &[String]) -> usize {
    let mut generated: Vec<_> = entries.extract_if(.., |entry| entry.is_generated()).collect();
    let own = put_own_sample_first(entries, as_labelled);
    let beyond = generated.split_off(generated.len().min(SAMPLE));
    let sample = own + generated.len();
    entries.splice(own..own, generated);
    entries.extend(beyond);
    sample
}

/// The sample has a failing run, if any is known.
fn put_own_sample_first(entries: &mut [Entry], as_labelled: &[String]) -> usize {
    if entries.len() <= SAMPLE {
        return entries.len();
    }
    shuffle_by_name(entries);
    let failing =
        entries.iter().zip(0..).filter(|(entry, _)| entry.verdict() == Some(Verdict::Fail));
    let failing: HashMap<_, usize> = failing.map(|(entry, at)| (&entry.name, at)).collect();
    let first = as_labelled.iter().find_map(|name| failing.get(name).copied());
    match first.filter(|_| failing.values().all(|&at| at >= SAMPLE)) {
        Some(at) => {
            entries.swap(SAMPLE, at);
            SAMPLE + 1
        }
        None => SAMPLE,
    }
}

/// Every run's `p_fail` after the first so many labels, kept so that nothing is learned twice. Each
/// call's labels must begin with those of the calls before it.
#[derive(Default)]
pub struct ReplayCache(BTreeMap<usize, Vec<f64>>);

impl ReplayCache {
    pub(crate) fn keep(&mut self, labels: &[RowLabel], posterior: &RulePosterior) {
        self.0.insert(labels.len(), posterior.p_fail().to_vec());
    }

    /// For each number of labels: the share of the runs whose verdict those settled.
    pub(crate) fn decided(&self) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().map(|(&count, p_fail)| {
            let decided = p_fail.iter().copied().filter_map(verdict_at).count();
            (count, decided as f64 / p_fail.len().max(1) as f64)
        })
    }

    /// For when the labels past the first `count` are withdrawn.
    pub fn forget_past(&mut self, count: usize) {
        self.0.split_off(&(count + 1));
    }

    /// The `p_fail` that [`LabellingProgress::new`] needs.
    pub(crate) fn of(
        &mut self,
        space: &CandidateSpace,
        labels: &[RowLabel],
        seed: u64,
    ) -> Vec<Vec<f64>> {
        let counts = LabellingProgress::replays(labels);
        let missing = counts.par_iter().filter(|count| !self.0.contains_key(count));
        let learn = |&count: &usize| {
            (count, RulePosterior::new(space, &labels[..count], seed).p_fail().to_vec())
        };
        let learned: Vec<_> = missing.map(learn).collect();
        self.0.extend(learned);
        counts.iter().map(|count| self.0[count].clone()).collect()
    }
}

/// The verdict that rules give at this chance of failing. None is unsure.
pub fn verdict_at(p_fail: f64) -> Option<Verdict> {
    match p_fail {
        ..=PASS_BOUND => Some(Verdict::Pass),
        FAIL_BOUND.. => Some(Verdict::Fail),
        _ => None,
    }
}
