//! What is said of each run that differed at first: changed, unchanged or flaky.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use runsayer_job::{Error, Observer, runs};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Digest, Equivalence, Verdict};
use serde::{Deserialize, Serialize};

use super::repeating::RepeatedVersion;
use super::search::{NoiseOptions, NoiseSearch, Suspect};
use crate::RecordingPlan;
use crate::change::{BehaviourChange, can_approve};
use crate::structure::DifferingPart;

/// If none of so many differences shows any noise, the others are taken as they are.
const BATCH: usize = 500;
const BYTES_IN_A_BATCH: u64 = 64 << 20;

/// What a comparison left out, which its report must say.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NoiseNotes {
    /// The runs that are neither changed nor unchanged, each with what varies.
    pub flaky: BTreeMap<String, String>,
    /// The places that vary from run to run, each with its number of runs.
    pub ignored: BTreeMap<String, usize>,
    /// The unchanged runs that differ in layout, or in an order that does not count.
    pub layout_only: BTreeSet<String>,
    /// The changed runs that were seen only once on some side.
    pub not_repeated: BTreeSet<String>,
    /// Why, unless they were too many.
    pub obstacle: Option<String>,
    /// What was said of a changed run's earlier result, which differs from today's only in noise.
    pub verdicts: BTreeMap<String, Verdict>,
}

/// What the repeats showed of the runs that differed at first.
#[derive(Default)]
pub struct NoiseFindings {
    pub notes: NoiseNotes,
    same: BTreeSet<String>,
    /// The flaky runs of which no part could be compared.
    all_noise: BTreeSet<String>,
    /// For the other flaky runs, where they vary.
    flaky_places: HashMap<String, BTreeSet<String>>,
    differences: HashMap<String, Vec<DifferingPart>>,
}

impl NoiseFindings {
    /// Compares the runs that have the same name in the two versions of a diff. `labels` is the
    /// user's store.
    pub fn of_diff(
        (plan, options): (&RecordingPlan, NoiseOptions),
        versions: [(&RepeatedVersion, &[Entry]); 2],
        labels: &Store,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let [(old, old_runs), (new, new_runs)] = versions;
        let pairs =
            new_runs.iter().filter_map(|entry| Some([runs::named(old_runs, &entry.name)?, entry]));
        Self::find((plan, options), [old, new], pairs.collect(), Some(labels), observer)
    }

    /// Each pair goes by the name of its old run.
    pub fn find(
        (plan, options): (&RecordingPlan, NoiseOptions),
        versions: [&RepeatedVersion; 2],
        mut pairs: Vec<[&Entry; 2]>,
        labels: Option<&Store>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut search = NoiseSearch::new(plan, options, versions, observer)?;
        pairs.retain(|[old, new]| old.behaviour != new.behaviour);
        pairs.sort_by_cached_key(|[old, _]| Digest::of(old.name.as_bytes()));
        let (mut found, mut pairs) = (Self::default(), pairs.into_iter().peekable());
        let (most, most_bytes) = if versions[1].has_separate_runs() {
            (BATCH, BYTES_IN_A_BATCH)
        } else {
            (usize::MAX, u64::MAX)
        };
        while pairs.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while batch.len() < most
                && bytes < most_bytes
                && let Some(entries) = pairs.next()
            {
                let Some(suspect) = search.suspect(entries)? else { continue };
                if suspect.evidence.changed.is_empty() {
                    found.notes.layout_only.insert(entries[0].name.clone());
                    found.same.insert(entries[0].name.clone());
                } else {
                    bytes += suspect.attempts[1][0].output().length;
                    batch.push(suspect);
                }
            }
            search.repeat(&mut batch, &mut found.notes.obstacle)?;
            batch.iter().try_for_each(|suspect| found.settle(suspect, &search, labels))?;
            search.may_repeat &= !search.varying.is_empty();
        }
        found.excuse_ignored_places();
        Ok(found)
    }

    fn settle(
        &mut self,
        suspect: &Suspect,
        search: &NoiseSearch,
        labels: Option<&Store>,
    ) -> Result<(), Error> {
        let Suspect { entries: [old, new], attempts, evidence } = suspect;
        let name = old.name.clone();
        if !evidence.changed.is_empty() {
            let lacks_repeats =
                |side: usize| search.versions[side].can_repeat() && attempts[side].len() == 1;
            self.notes
                .not_repeated
                .extend((lacks_repeats(0) || lacks_repeats(1)).then(|| name.clone()));
            self.differences.insert(name.clone(), search.differences(attempts));
            let Some(labels) = labels else { return Ok(()) };
            let is_alike = |judged: &Behaviour| search.is_within_noise(judged, &attempts[1]);
            let effective = labels.effective_label_if_alike(
                (new, search.versions[1].store),
                can_approve,
                &is_alike,
            )?;
            self.notes
                .verdicts
                .extend(effective.current().and_then(|label| Some((name, label.mark.verdict()?))));
        } else if !evidence.has_stable_part && evidence.flaky.is_empty() {
            self.notes.flaky.insert(name.clone(), "all of its output varies".to_owned());
            self.all_noise.insert(name);
        } else {
            for place in &evidence.ignored {
                *self.notes.ignored.entry(place.clone()).or_default() += 1;
            }
            if evidence.flaky.is_empty() {
                self.same.insert(name);
            } else {
                self.notes.flaky.insert(name.clone(), search.what_varies(suspect));
                self.flaky_places.insert(name, evidence.flaky.clone());
            }
        }
        Ok(())
    }

    /// A duration may happen to be the same in all attempts at one run of the base.
    fn excuse_ignored_places(&mut self) {
        for (run, places) in std::mem::take(&mut self.flaky_places) {
            if places.iter().all(|place| self.notes.ignored.contains_key(place)) {
                self.notes.flaky.remove(&run);
                self.same.insert(run);
            }
        }
    }

    pub fn is_flaky(&self, run: &str) -> bool {
        self.notes.flaky.contains_key(run)
    }

    pub fn is_all_noise(&self, run: &str) -> bool {
        self.all_noise.contains(run)
    }

    /// Whether it differs only in noise or layout.
    pub fn is_same(&self, run: &str) -> bool {
        self.same.contains(run)
    }

    /// What the first attempts came to, in the light of the repeats.
    pub fn revised(&self, run: &str, first: Equivalence) -> Equivalence {
        if self.is_same(run) { Equivalence::Same } else { first }
    }

    /// The same change, which no longer shows noise among its differences.
    pub fn without_noise(&self, mut change: BehaviourChange) -> BehaviourChange {
        if let Some(differences) = self.differences.get(&change.run) {
            change.differences.clone_from(differences);
        }
        change
    }

    /// Adds the findings on other runs.
    pub fn extend(&mut self, other: Self) {
        let NoiseNotes { flaky, ignored, layout_only, not_repeated, obstacle, verdicts } =
            other.notes;
        ignored
            .into_iter()
            .for_each(|(place, runs)| *self.notes.ignored.entry(place).or_default() += runs);
        self.notes.flaky.extend(flaky);
        self.notes.layout_only.extend(layout_only);
        self.notes.not_repeated.extend(not_repeated);
        self.notes.obstacle = self.notes.obstacle.take().or(obstacle);
        self.notes.verdicts.extend(verdicts);
        self.same.extend(other.same);
        self.all_noise.extend(other.all_noise);
        self.differences.extend(other.differences);
    }
}

impl NoiseNotes {
    /// What to say if nothing was compared, and noise is why.
    pub fn if_unchecked(&self) -> Option<String> {
        let (run, what) = self.flaky.first_key_value()?;
        Some(format!(
            "nothing was compared, since the results vary between runs of one version; for {run}, {what}; seed what is random, or print what is not"
        ))
    }
}
