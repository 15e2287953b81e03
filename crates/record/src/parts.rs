//! Chooses, counts and names the calls, requests or rows that become runs.

use std::collections::BTreeMap;

use runsayer_trace::{Digest, Exit, FunctionRef, Part, Provenance, Run, SiteKind, Trace, Units};
use runsayer_wire::{PartSampler, SampleDecision, hash};
use rustc_hash::FxHashMap;

use crate::events::FinishedCall;
use crate::recorded::{PartsSummary, SourceFailure};
use crate::rows::RowDigests;
use crate::setup::Case;

/// A call, request or row that may become a run.
pub struct FinishedPart {
    /// It may still hold secrets. A call or request has no name yet, since that is made of its input.
    pub run: Run,
    pub damage: Option<String>,
    /// Equal for equal parts.
    pub digest: u64,
    /// Its size, and what it did, for [`PartSampler::decide`].
    pub bytes: usize,
    pub features: Vec<u64>,
}

impl FinishedPart {
    /// `source` names the input of its command. A call that never ended gets that command's `exit`,
    /// if it is known by now.
    pub fn of_call(call: FinishedCall, source: Option<&str>, exit: Option<Exit>) -> Self {
        let FinishedCall { input, mut behaviour, stderr, digest, bytes, features, builder } = call;
        if let (None, Some(exit)) = (digest, exit.filter(|exit| exit.is_crash())) {
            behaviour.exit = exit;
        }
        let complete = digest.is_some() && builder.damage.is_none();
        let digest = digest.unwrap_or_else(|| hash(behaviour.digest().0, &input));
        let part = Part { source: source.map(str::to_owned), count: 1, is_repeatable: false };
        let case = Case { input, provenance: Provenance::Part(part), ..Case::default() };
        let run = Run { complete, trace: builder.trace, ..case.into_run(behaviour, stderr) };
        Self { run, damage: builder.damage, digest, bytes, features }
    }
}

/// The first traced function that was called.
pub fn outermost_function(trace: &Trace, units: &Units) -> Option<FunctionRef> {
    let sites = trace.events.iter().map(|event| trace.summary(event.site).site);
    let mut sites = sites.chain(trace.summaries.iter().map(|summary| summary.site));
    sites
        .find(|&site| units.site(site).kind == SiteKind::Function)
        .map(|site| units.function_of(site))
}

/// The same in any recording, so that labels and other versions find it. The input has its masks.
pub fn name_of_call(run: &Run, units: &Units) -> String {
    let function = outermost_function(&run.trace, units).map(|called| units.function(called));
    let function = function.map_or("call", |function| &function.name);
    format!("{function}/{:010x}", Digest::of(&run.input).0 >> 24)
}

/// Keeps count of the parts of one recording.
pub struct PartLedger {
    sampler: PartSampler,
    /// The names of the runs, each with how many parts it stands for.
    runs: Vec<(String, u64)>,
    /// Positions in `runs`: by a part's own digest, and by a name and the digests of a stored run.
    by_digest: FxHashMap<u64, usize>,
    by_content: FxHashMap<(String, Digest, Digest), usize>,
    /// By name: how many different runs have it.
    namesakes: FxHashMap<String, usize>,
    /// By digest. A repeat may be heard of before the part that it repeats.
    repeats: FxHashMap<u64, u64>,
    total: u64,
    pub failures: Vec<SourceFailure>,
    pub behaviours: BTreeMap<Option<String>, Digest>,
    pub rows: RowDigests,
}

impl PartLedger {
    pub fn new(most: u64) -> Self {
        let (runs, by_digest, by_content, namesakes, repeats, total, failures) = Default::default();
        let sampler = PartSampler::new(most);
        Self {
            sampler,
            runs,
            by_digest,
            by_content,
            namesakes,
            repeats,
            total,
            failures,
            behaviours: BTreeMap::new(),
            rows: RowDigests::new(),
        }
    }

    pub fn count_left_out(&mut self, count: u64) {
        self.total = self.total.saturating_add(count);
    }

    pub fn count_repeats(&mut self, digest: u64, count: u64) {
        *self.repeats.entry(digest).or_default() += count;
        self.total += count;
    }

    /// Counts the part, and says whether it is to become a run. One that never ended always does.
    pub fn admits(&mut self, part: &FinishedPart) -> bool {
        let (input, features) = (hash(0, &part.run.input), part.features.iter().copied());
        let decision = self.sampler.decide(input, part.digest, part.bytes, features);
        if decision == SampleDecision::Repeat {
            self.count_repeats(part.digest, 1);
            return false;
        }
        self.total += 1;
        decision == SampleDecision::Keep || !part.run.complete
    }

    /// The same for a row, which has no equal, before any work is spent on it.
    pub fn admits_row(&mut self, identity: u64, bytes: usize, features: &[u64]) -> bool {
        self.total += 1;
        let features = features.iter().copied();
        self.sampler.decide(identity, identity, bytes, features) != SampleDecision::LeaveOut
    }

    /// Numbers a run whose name an earlier one has. False if that is equal, and so stands for both.
    pub fn enter(&mut self, run: &mut Run, digest: u64) -> bool {
        let content = (run.name.clone(), Digest::of(&run.input), run.behaviour.digest());
        let position = *self.by_content.entry(content).or_insert(self.runs.len());
        self.by_digest.insert(digest, position);
        if let Some((_, count)) = self.runs.get_mut(position) {
            *count += 1;
            return false;
        }
        let number = self.namesakes.entry(run.name.clone()).or_default();
        *number += 1;
        if *number > 1 {
            run.name += &format!("#{number}");
        }
        self.runs.push((run.name.clone(), 1));
        true
    }

    pub fn finish(mut self) -> PartsSummary {
        for (digest, count) in &self.repeats {
            self.by_digest.get(digest).into_iter().for_each(|&at| self.runs[at].1 += count);
        }
        let kept: u64 = self.runs.iter().map(|(_, count)| count).sum();
        PartsSummary {
            total: self.total,
            left_out: self.total.saturating_sub(kept),
            counts: self.runs.into_iter().filter(|&(_, count)| count > 1).collect(),
            failures: self.failures,
            behaviours: self.behaviours,
            rows: self.rows,
        }
    }
}
