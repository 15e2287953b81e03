//! Decides how often each run that differs is repeated, and weighs the attempts.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use runsayer_job::{Error, Observer};
use runsayer_store::Entry;
use runsayer_trace::typed_json::UNCOMPARABLE;
use runsayer_trace::{Behaviour, Comparison, Split};

use super::evidence::{Evidence, EvidenceRules};
use super::marks::{mark_like, marked};
use super::repeating::RepeatedVersion;
use super::tokens;
use crate::RecordingPlan;
use crate::structure::{self, DifferingPart, Node, OutputReader, StructureOptions};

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

/// A run that differed at first.
pub(super) struct Suspect<'e> {
    /// The old version's and the new one's, as in the arrays below.
    pub entries: [&'e Entry; 2],
    pub attempts: [Vec<Behaviour>; 2],
    pub evidence: Evidence,
}

/// Repeats runs, and keeps what it has seen vary.
pub(super) struct NoiseSearch<'s> {
    pub versions: [&'s RepeatedVersion<'s>; 2],
    reader: OutputReader,
    rules: EvidenceRules,
    /// Where anything was seen to vary, in any run.
    pub varying: BTreeSet<String>,
    pub may_repeat: bool,
    /// Whether the runs are the rows of a table.
    has_columns: bool,
    observer: &'s dyn Observer,
}

impl<'s> NoiseSearch<'s> {
    pub fn new(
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
    pub fn suspect<'e>(&self, entries: [&'e Entry; 2]) -> Result<Option<Suspect<'e>>, Error> {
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

    pub fn repeat(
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

    pub fn differences(&self, attempts: &[Vec<Behaviour>; 2]) -> Vec<DifferingPart> {
        let trees = trees(&self.reader, attempts);
        let apart = trees.each_ref().map(|side| marked(&self.rules, &Vec::from_iter(side)));
        let [mut before, mut after] = apart.clone();
        mark_like(&mut before, &apart[1], self.versions[0].can_repeat());
        mark_like(&mut after, &apart[0], true);
        // The marks may cover the very change, as when a number has stopped varying.
        let pairs = [[&before, &after], [&apart[0], &apart[1]], [&trees[0][0], &trees[1][0]]];
        let mut differences =
            pairs.into_iter().map(|[before, after]| structure::between(before, after));
        differences.find(|parts| !parts.is_empty()).unwrap_or_default()
    }

    pub fn is_within_noise(&self, judged: &Behaviour, attempts: &[Behaviour]) -> bool {
        let evidence =
            weigh((&self.reader, &self.rules), &[attempts.to_vec(), vec![judged.clone()]], 0);
        let has_its_columns = !self.has_columns || columns(judged) == columns(&attempts[0]);
        evidence.changed.is_empty()
            && evidence.flaky.is_empty()
            && evidence.has_stable_part
            && has_its_columns
    }

    pub fn what_varies(&self, Suspect { attempts, evidence, .. }: &Suspect) -> String {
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
