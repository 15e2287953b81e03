//! What two versions did with the same cases, and what a store keeps of that.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use runsayer_job::gate::{CheckOutcome, Finding, Gate};
use runsayer_job::{Error, runs};
use runsayer_store::{EffectiveLabel, Entry, Label, LabelSubject, Mark, Store};
use runsayer_trace::{Behaviour, Digest, Verdict};
use serde::{Deserialize, Serialize};

use crate::UpgradedPackage;
use crate::change::{BehaviourChange, can_approve};
use crate::noise::NoiseNotes;
use crate::parts::rows::RowNotes;
use crate::search::{FoundExample, InputExample, SearchFindings};
use crate::side_store::SideStore;

/// Raise it when [`Diff`] changes.
const CACHE_LAYOUT: u64 = 8;

/// The result of comparing a base with the working tree.
#[derive(Debug, Serialize, Deserialize)]
pub struct Diff {
    pub commit: Option<String>,
    /// Whether the base did not have to run.
    pub is_base_cached: bool,
    pub changed: BTreeMap<String, BehaviourChange>,
    pub unchanged: Vec<String>,
    /// Those of them that crashed, failed or were skipped.
    pub dead: BTreeSet<String>,
    /// The runs that are neither changed nor unchanged, each with the reason.
    pub not_compared: BTreeMap<String, String>,
    /// Those of them that timed out on both sides.
    pub timed_out: BTreeSet<String>,
    pub noise: NoiseNotes,
    /// The dependencies that were traced because they differ.
    pub upgrades: Vec<UpgradedPackage>,
    pub groups: Vec<ChangeGroup>,
    pub unexplained: Vec<String>,
    /// For the runs that need approval, and have it or were rejected.
    pub verdicts: BTreeMap<String, Verdict>,
    /// The changed runs whose old behaviour is labelled as failing, and whose new one is not
    /// labelled.
    pub used_to_fail: BTreeSet<String>,
    /// The runs, such as tests, that only the new version made, and only the base.
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Those of the first that fail, and those of the second that are no mere repetition.
    pub new_failures: BTreeSet<String>,
    pub vanished: BTreeSet<String>,
    pub held_out: BTreeSet<String>,
    /// A source file that is newer than the working tree's program.
    pub unbuilt: Option<String>,
    /// What to say if nothing was compared.
    pub if_unchecked: String,
    /// If the runs are calls, requests or rows.
    pub parts: Option<PartNotes>,
    /// If traced code has changed. Its examples are among the changed runs, each in a group.
    pub search: Option<SearchFindings>,
}

/// What a diff of calls, requests or rows knows besides its runs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PartNotes {
    /// What one of them is called.
    pub noun: String,
    /// How many the samples of the base and of the new version left out.
    pub left_out: [u64; 2],
    /// The calls that only one version's command made, and that were then made on the other.
    pub made_alone: usize,
    /// The calls of a server that could not be made without it.
    pub not_made: usize,
    /// The commands that fail only in the new version, or were cut short, with what each said.
    pub failures: BTreeMap<String, String>,
    /// What the command itself printed is not the same, which may be only a time.
    pub has_other_output: bool,
    pub rows: Option<RowNotes>,
}

impl Diff {
    pub fn rows(&self) -> Option<&RowNotes> {
        self.parts.as_ref()?.rows.as_ref()
    }

    /// The example that the search found, if this changed run is one.
    pub fn found(&self, run: &str) -> Option<&FoundExample> {
        self.search.as_ref()?.examples.get(run)
    }

    /// The same, for the search near a corpus.
    pub fn found_input(&self, run: &str) -> Option<&InputExample> {
        self.search.as_ref()?.input_examples.get(run)
    }

    fn subject_of_found(&self, run: &str) -> Option<LabelSubject> {
        self.search.as_ref()?.subject(run)
    }

    pub fn is_approved(&self, run: &str) -> bool {
        self.verdicts.get(run) == Some(&Verdict::Pass)
    }

    /// The runs that need approval, and are in no group.
    pub fn others(&self) -> impl Iterator<Item = (&String, Finding)> {
        let not_compared = self.not_compared.keys().filter(|run| !self.timed_out.contains(*run));
        (self.new_failures.iter().map(|run| (run, Finding::NewAndFailing)))
            .chain(self.vanished.iter().map(|run| (run, Finding::Vanished)))
            .chain(not_compared.map(|run| (run, Finding::NotCompared)))
    }

    /// Reads what `store` says of the runs that need approval. `entries` are the new version's,
    /// in `owner`.
    pub fn read_verdicts(
        &mut self,
        store: &Store,
        owner: &Store,
        entries: &[Entry],
    ) -> Result<(), Error> {
        let (names, mut verdicts) = (store.names_by_input()?, self.noise.verdicts.clone());
        for run in self.changed.keys().chain(self.others().map(|(run, _)| run)) {
            let label = match runs::named(entries, run) {
                Some(entry) => {
                    // What was said of the old result does not approve of a new type for it.
                    let behaviour = owner.behaviour(entry)?;
                    let counts = |label: &Label| {
                        let is_other = |types| store.judged_other_types(label, run, types);
                        can_approve(label) && !behaviour.result_types().is_some_and(is_other)
                    };
                    match store.effective_label_among(entry, owner, counts)?.current() {
                        Some(own) => Some(own.clone()),
                        None => runs::label_of_same(store, &names, (entry, owner), counts)?,
                    }
                }
                None => store.label_without_run(
                    run,
                    self.subject_of_found(run).unwrap_or(LabelSubject::ABSENCE),
                )?,
            };
            verdicts.extend(label.and_then(|label| Some((run.clone(), label.mark.verdict()?))));
        }
        self.verdicts = verdicts;
        Ok(())
    }

    /// Equal for diffs that show a person the same results.
    fn digest(&self) -> Digest {
        let results = self.changed.values().flat_map(|change| {
            [change.input.digest, change.after.as_ref().map(Behaviour::digest).unwrap_or_default()]
        });
        let grouped = self.groups.iter().flat_map(|group| &group.runs).chain(&self.unexplained);
        let names = grouped.chain(self.others().map(|(run, _)| run));
        let names = names.map(|run| Digest::of(run.as_bytes()));
        Digest::of_parts(results.chain(names).map(Digest::to_bytes))
    }

    pub fn gate(&self) -> Gate {
        let open = self.changed.keys().map(|run| (run, Finding::Changed)).chain(self.others());
        let open = open.map(|(run, finding)| match self.is_approved(run) {
            true => (run, CheckOutcome::Passed),
            false => (run, CheckOutcome::Found(finding)),
        });
        let open =
            open.chain(self.noise.flaky.keys().map(|run| (run, CheckOutcome::Skipped("flaky"))));
        let same = self.unchanged.iter().map(|run| match self.dead.contains(run) {
            true => (run, CheckOutcome::Skipped("it crashed, failed or was skipped on both sides")),
            false => (run, CheckOutcome::Passed),
        });
        let skipped = |reason| move |run| (run, CheckOutcome::Skipped(reason));
        let added = self.added.iter().filter(|run| !self.new_failures.contains(*run));
        let added = added.map(skipped("the base has no such run"));
        let removed = self.removed.iter().filter(|run| !self.vanished.contains(*run));
        let removed = removed.map(skipped("only the base has it"));
        let timed_out = self.timed_out.iter().map(skipped("it timed out on both sides"));
        let failed = self.parts.iter().flat_map(|parts| parts.failures.keys());
        let failed = failed.map(|command| (command, CheckOutcome::Found(Finding::CommandFailed)));
        let more_rows = self.rows().filter(|rows| rows.not_kept > 0);
        let more_rows = more_rows.map(|rows| format!("{} more rows", rows.not_kept));
        let failed = failed
            .chain(more_rows.iter().map(|rows| (rows, CheckOutcome::Found(Finding::Changed))));
        let checks = open.chain(same).chain(added).chain(removed).chain(timed_out).chain(failed);
        Gate::new(checks.map(|(run, outcome)| (run.clone(), outcome)), &self.if_unchecked)
            .unless_unbuilt(self.unbuilt.as_deref())
    }
}

/// Changed runs, with the rule that tells them from the unchanged ones.
#[derive(Debug, Serialize, Deserialize)]
pub struct ChangeGroup {
    /// The sentences that all hold. With none, the rule holds in every run.
    pub when: Vec<String>,
    pub places: Vec<RuleLine>,
    /// The changed runs that no earlier group has.
    pub runs: Vec<String>,
    /// The rule holds in these too.
    pub unchanged: Vec<String>,
}

/// A line that a rule is about.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleLine {
    pub path: String,
    pub line: u32,
    /// The text of that line.
    pub source: String,
    /// The new version has no such code, so the line is the base's.
    pub is_gone: bool,
}

/// What `approve` needs of the latest diff. It is part of the store's format.
#[derive(Serialize, Deserialize)]
pub struct LatestDiff {
    digest: Digest,
    /// The runs that need approval: those of each group, those of none, and those that did not change
    /// but are new failures, not comparable or no longer run.
    pub groups: Vec<Vec<String>>,
    pub unexplained: Vec<String>,
    pub others: Vec<String>,
    /// Those of the others that are no longer run.
    pub vanished: BTreeSet<String>,
    /// The digests that an approval of each example of the search is about. Those have no run.
    #[serde(default)]
    pub found: BTreeMap<String, (Digest, Digest)>,
    /// The digests of the input and the new behaviour of every run, changed or not.
    shown: BTreeMap<String, (Digest, Digest)>,
    /// Whether those runs are the store's own by now.
    pub is_adopted: bool,
    /// The names that some of them got there, since their own belonged to labelled runs.
    pub new_names: HashMap<String, String>,
}

impl LatestDiff {
    /// The whole diff is only cached, for a report.
    pub fn keep(store: &Store, diff: &Diff, new: &[Entry], is_adopted: bool) -> Result<(), Error> {
        let found = |run: &String| {
            diff.subject_of_found(run)
                .map(|subject| (run.clone(), (subject.input, subject.behaviour)))
        };
        let latest = Self {
            digest: diff.digest(),
            groups: diff.groups.iter().map(|group| group.runs.clone()).collect(),
            unexplained: diff.unexplained.clone(),
            others: diff.others().map(|(run, _)| run.clone()).collect(),
            vanished: diff.vanished.clone(),
            found: diff.changed.keys().filter_map(found).collect(),
            shown: new.iter().map(|run| (run.name.clone(), (run.input, run.behaviour))).collect(),
            is_adopted,
            new_names: HashMap::new(),
        };
        store.cache("diff", latest.cache_key(), diff);
        latest.save(store)
    }

    pub fn save(&self, store: &Store) -> Result<(), Error> {
        Ok(store.set_latest_diff(Some(&serde_json::to_string(self).expect("it is plain data")))?)
    }

    pub fn load(store: &Store) -> Result<Option<Self>, Error> {
        let damaged = |cause| runsayer_store::Error::damaged("the latest diff", cause);
        let Some(text) = store.latest_diff()? else { return Ok(None) };
        Ok(Some(serde_json::from_str(&text).map_err(damaged)?))
    }

    /// With the whole diff. None also once the cache has been dropped.
    pub fn load_whole(store: &Store) -> Result<Option<(Self, Diff)>, Error> {
        let Some(latest) = Self::load(store)? else { return Ok(None) };
        Ok(store.cached("diff", latest.cache_key()).map(|diff| (latest, diff)))
    }

    fn cache_key(&self) -> Digest {
        Digest(self.digest.0 ^ CACHE_LAYOUT)
    }

    pub fn is_same_as(&self, diff: &Diff) -> bool {
        self.digest == diff.digest()
    }

    /// The store of the new version's runs, and those of them that are still as the diff showed
    /// them.
    pub fn new_runs(&self, path: &Path) -> Result<(Store, Vec<Entry>), Error> {
        let changed = SideStore::Changed.within(path);
        let store = Store::open(if self.is_adopted { path } else { &changed })?;
        let mut entries = store.entries()?;
        let own_names: HashMap<_, _> = self.new_names.iter().map(|(own, new)| (new, own)).collect();
        if !own_names.is_empty() {
            entries.retain(|entry| !self.new_names.contains_key(&entry.name));
            for entry in &mut entries {
                own_names.get(&entry.name).into_iter().for_each(|own| entry.name.clone_from(own));
            }
            entries.sort_by(|a, b| a.name.cmp(&b.name));
        }
        entries.retain(|run| self.shown.get(&run.name) == Some(&(run.input, run.behaviour)));
        Ok((store, entries))
    }
}

/// Whether the same input has a failing label for another behaviour, and this one has none.
pub fn used_to_fail(entry: &Entry, effective: &EffectiveLabel) -> bool {
    effective
        .stale()
        .is_some_and(|label| label.mark == Mark::Fail && label.subject.input == entry.input)
}
