//! Decides which runs are repeated and how often, and what is then said of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use runsayer_job::{Error, Observer, runs};
use runsayer_store::{Entry, Store};
use runsayer_trace::typed_json::UNCOMPARABLE;
use runsayer_trace::{Behaviour, Comparison, Digest, Equivalence, Split, Verdict};
use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, EvidenceRules, mark_like};
use super::repeating::RepeatedVersion;
use super::tokens;
use crate::RecordingPlan;
use crate::change::{BehaviourChange, can_approve};
use crate::structure::{self, DifferingPart, Node, OutputReader, StructureOptions};

/// If none of so many differences shows any noise, the others are taken as they are.
const BATCH: usize = 500;
const BYTES_IN_A_BATCH: u64 = 64 << 20;
/// How often a difference is repeated on each side: in a program that shows no noise, in a noisy
/// one, and where it lies in a place that was seen to vary.
const ROUNDS: [usize; 3] = [2, 4, 10];
/// A test that fails half of the time would pass two rounds as a change once in 16.
const ROUNDS_FOR_AN_ENDING: usize = 4;
/// No further round begins after this: without noise, and with it.
const TIME_LIMITS: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(40)];
const TICK: Duration = Duration::from_millis(1010);

/// What the user says of noise and layout.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoiseOptions {
    pub structure: StructureOptions,
    pub never_repeats: bool,
}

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

/// A run that differed at first.
struct Suspect<'e> {
    /// The old version's and the new one's, as in the arrays below.
    entries: [&'e Entry; 2],
    attempts: [Vec<Behaviour>; 2],
    evidence: Evidence,
}

struct NoiseSearch<'s> {
    versions: [&'s RepeatedVersion<'s>; 2],
    reader: OutputReader,
    rules: EvidenceRules,
    /// Where anything was seen to vary, in any run.
    varying: BTreeSet<String>,
    may_repeat: bool,
    /// Whether the runs are the rows of a table.
    has_columns: bool,
    observer: &'s dyn Observer,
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

impl<'s> NoiseSearch<'s> {
    fn new(
        plan: &RecordingPlan,
        options: NoiseOptions,
        versions: [&'s RepeatedVersion<'s>; 2],
        observer: &'s dyn Observer,
    ) -> Result<Self, Error> {
        let rounding = Comparison::new(&[], plan.tolerance)?;
        Ok(Self {
            versions,
            reader: OutputReader {
                comparison: plan.setup.comparison.clone(),
                options: options.structure,
            },
            rules: EvidenceRules { rounding, is_unordered: options.structure.is_unordered },
            varying: BTreeSet::new(),
            may_repeat: !options.never_repeats,
            has_columns: matches!(plan.setup.capture.split, Some(Split::Rows(_))),
            observer,
        })
    }

    /// None if neither noise nor layout can matter to it.
    fn suspect<'e>(&self, entries: [&'e Entry; 2]) -> Result<Option<Suspect<'e>>, Error> {
        let [before, after] =
            [self.versions[0].behaviour(entries[0])?, self.versions[1].behaviour(entries[1])?];
        let is_partial = |side: &Behaviour| {
            side.result.as_ref().is_some_and(|result| result.text().contains(UNCOMPARABLE))
        };
        if !self.reader.comparison.differ(&before, &after)
            || is_partial(&before)
            || is_partial(&after)
        {
            return Ok(None);
        }
        // The keys of a row are a table's columns, whose order counts.
        if self.has_columns && columns(&before) != columns(&after) {
            return Ok(None);
        }
        let attempts = [vec![before], vec![after]];
        let evidence = weigh((&self.reader, &self.rules), &attempts, self.witness());
        Ok(Some(Suspect { entries, attempts, evidence }))
    }

    /// The side whose attempts show what is noise: the old version's, if that can still run.
    fn witness(&self) -> usize {
        usize::from(!self.versions[0].can_repeat())
    }

    fn repeat(
        &mut self,
        batch: &mut [Suspect],
        obstacle: &mut Option<String>,
    ) -> Result<(), Error> {
        let began = Instant::now();
        for round in (0..).take_while(|_| self.may_repeat) {
            let mut open =
                Vec::from_iter(batch.iter_mut().filter(|suspect| round < self.rounds_for(suspect)));
            // A run that could not be made again will not be.
            open.retain(|suspect| round == 0 || suspect.attempts.iter().any(|side| side.len() > 1));
            if open.is_empty()
                || round > 0 && began.elapsed() > TIME_LIMITS[usize::from(!self.varying.is_empty())]
            {
                break;
            }
            // A clock that shows whole seconds must get the time to move.
            if round == 1
                && open
                    .iter()
                    .any(|suspect| tokens::has_time(&suspect.attempts[1][0].output().text()))
            {
                std::thread::sleep(TICK.saturating_sub(began.elapsed()));
            }
            tracing::debug!(round, runs = open.len(), "repeating the runs that differ");
            self.observer.start("repeating", None);
            for (side, version) in self.versions.iter().enumerate() {
                let ids = BTreeSet::from_iter(open.iter().map(|suspect| suspect.entries[side].id));
                let made = version.repeat(&Vec::from_iter(ids), self.observer)?;
                for suspect in &mut open {
                    suspect.attempts[side]
                        .extend(made.behaviours.get(&suspect.entries[side].id).cloned());
                }
                *obstacle = obstacle.take().or(made.obstacle);
            }
            let (how, witness) = ((&self.reader, &self.rules), self.witness());
            open.par_iter_mut()
                .for_each(|suspect| suspect.evidence = weigh(how, &suspect.attempts, witness));
            for Suspect { evidence, attempts, .. } in open.iter().map(|suspect| &**suspect) {
                self.varying.extend(evidence.flaky.iter().chain(&evidence.ignored).cloned());
                // The evidence is silent on a place that varies, and in which the versions differ.
                let varies = |side: &Vec<Behaviour>| {
                    side.iter().any(|other| self.reader.comparison.differ(&side[0], other))
                };
                if evidence.flaky.is_empty()
                    && evidence.ignored.is_empty()
                    && attempts.iter().any(varies)
                {
                    self.varying.extend(evidence.changed.iter().cloned());
                }
            }
        }
        Ok(())
    }

    fn rounds_for(&self, Suspect { evidence, attempts, .. }: &Suspect) -> usize {
        match evidence.changed.is_empty() {
            true => ROUNDS[0],
            false if evidence.changed.is_subset(&self.varying) => ROUNDS[2],
            false if !self.varying.is_empty() => ROUNDS[1],
            false if attempts[0][0].exit != attempts[1][0].exit => ROUNDS_FOR_AN_ENDING,
            false => ROUNDS[0],
        }
    }

    fn differences(&self, attempts: &[Vec<Behaviour>; 2]) -> Vec<DifferingPart> {
        let trees = trees(&self.reader, attempts);
        let [mut before, after] =
            trees.each_ref().map(|side| self.rules.without_noise(&Vec::from_iter(side)));
        if !self.versions[0].can_repeat() {
            mark_like(&mut before, &after);
        }
        let differences = structure::between(&before, &after);
        if differences.is_empty() {
            structure::between(&trees[0][0], &trees[1][0])
        } else {
            differences
        }
    }

    fn is_within_noise(&self, judged: &Behaviour, attempts: &[Behaviour]) -> bool {
        let evidence =
            weigh((&self.reader, &self.rules), &[attempts.to_vec(), vec![judged.clone()]], 0);
        let has_its_columns = !self.has_columns || columns(judged) == columns(&attempts[0]);
        evidence.changed.is_empty()
            && evidence.flaky.is_empty()
            && evidence.has_stable_part
            && has_its_columns
    }

    fn what_varies(&self, Suspect { attempts, evidence, .. }: &Suspect) -> String {
        let place = match evidence.flaky.first().map(String::as_str) {
            Some("ending") => "how it ends",
            place => place.unwrap_or_default(),
        };
        let is_flaky = |side: &Vec<Behaviour>| {
            let halves = side[1..].iter().map(|other| [side[..1].to_vec(), vec![other.clone()]]);
            let mut weighed = halves.map(|halves| weigh((&self.reader, &self.rules), &halves, 0));
            weighed.any(|pair| !pair.changed.is_disjoint(&evidence.flaky))
        };
        match attempts.each_ref().map(is_flaky) {
            [true, false] => format!("{place} varies in the base"),
            [false, true] => format!("{place} varies in the new version"),
            _ => format!("{place} varies in both versions"),
        }
    }
}

fn weigh(
    (reader, rules): (&OutputReader, &EvidenceRules),
    attempts: &[Vec<Behaviour>; 2],
    witness: usize,
) -> Evidence {
    let trees = trees(reader, attempts);
    rules.weigh([&trees[witness], &trees[1 - witness]])
}

fn trees(reader: &OutputReader, attempts: &[Vec<Behaviour>; 2]) -> [Vec<Node>; 2] {
    let has_types = attempts.iter().all(|side| side[0].result_types().is_some());
    attempts.each_ref().map(|side| {
        // Confinement may be why, and a failure that it causes on both sides would hide a change.
        let only_repeats_fail =
            !side[0].exit.is_crash() && side[1..].iter().all(|repeat| repeat.exit.is_crash());
        let trusted = if only_repeats_fail { &side[..1] } else { &side[..] };
        trusted.iter().map(|attempt| reader.behaviour(attempt, has_types)).collect()
    })
}

/// Of the first row in a result.
fn columns(behaviour: &Behaviour) -> Vec<String> {
    let rows: serde_json::Value =
        serde_json::from_slice(&behaviour.output().start).unwrap_or_default();
    let first = rows.get(0).unwrap_or(&rows).as_object();
    first.into_iter().flat_map(|row| row.keys().cloned()).collect()
}
