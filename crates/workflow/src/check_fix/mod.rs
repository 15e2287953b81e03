//! Whether a change to the program mends the failing runs, and nothing else.

mod examples;
mod nearby;
mod noise;
mod options;
mod reason;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use runsayer_analysis::pool::RunPool;
use runsayer_analysis::search::{FixDoubt, FixExample, FixFindings, StoredPair};
use runsayer_analysis::{judge, oracle};
use runsayer_execute::change::{self, BehaviourChange};
use runsayer_execute::labeller::{LabellerCommand, LabellerKind, StoreLabeller, UnsampledRows};
use runsayer_execute::noise::NoiseNotes;
use runsayer_execute::parts::{RowChange, is_callable};
use runsayer_execute::search::InputTests;
use runsayer_execute::side_store::{self, SideStore, VersionRuns};
use runsayer_execute::{Rerun, RerunResult};
use runsayer_files::har;
use runsayer_job::gate::{self, CheckOutcome, Gate};
use runsayer_job::labels::LabelRemarks;
use runsayer_job::{Error, Observer, runs};
use runsayer_oracle::Oracle;
use runsayer_store::{Entry, Mark, Origin, Store};
use runsayer_trace::{Behaviour, Provenance, Repetition, Split, Verdict};

use nearby::NearbyInputs;
pub use options::FixOptions;
pub use reason::{FixReason, FixVerdict};
use reason::{RunPair, has_a_view};

/// A run that bears on the ruling.
#[derive(Debug)]
pub struct FixFinding {
    pub reason: FixReason,
    /// The oracle's view of the run as it was.
    pub p_fail: Option<f64>,
    pub change: BehaviourChange,
    pub row_change: Option<RowChange>,
}

/// The ruling on a fix, with its grounds.
#[derive(Debug)]
pub struct FixCheck {
    pub ruling: FixVerdict,
    pub basis: ExpectationBasis,
    /// The gravest and most telling first.
    pub findings: Vec<FixFinding>,
    /// The other runs, which behave as they did and should.
    pub kept: Vec<String>,
    /// How many of those are labelled as passing.
    pub kept_labelled: usize,
    /// How many calls, requests or rows were not made again, of those with no label or suspicion.
    pub missed: usize,
    /// How many more the command makes, which the store lacks and nothing has checked.
    pub outside_sample: usize,
    /// The reference that was asked.
    pub reference: Option<String>,
    /// The one that gave a failing label.
    pub earlier_reference: Option<String>,
    /// Where the program ran, if that is not at or above the working folder.
    pub elsewhere: Option<PathBuf>,
    pub noise: NoiseNotes,
    /// None if the fix was not accepted without it, or if none was wanted. Its examples are among
    /// the findings.
    pub search: Option<FixFindings>,
    /// Empty unless they were asked for.
    pub tests: InputTests,
    pub gate: Gate,
}

/// The runs and labels of the store at `path` stay as they are.
pub fn check_fix(
    request: &FixOptions,
    path: &Path,
    observer: &dyn Observer,
) -> Result<FixCheck, Error> {
    let store = Store::open(path)?;
    let _lock = side_store::lock(path, observer)?;
    let mut entries = store.entries()?;
    // A property's examples are drawn anew each time, so the test's own run speaks for them.
    entries
        .retain(|entry| !matches!(entry.provenance, Provenance::Repeated(Repetition::Example, _)));
    // Nobody has looked at these, so they must not reject a fix.
    entries.retain(|entry| entry.label.current().is_none_or(|own| own.origin != Origin::Inferred));
    // The store has a deleted input's bytes, and nothing of a deleted test.
    entries.retain(|entry| !(entry.is_gone && entry.is_test()));
    // A call that its command no longer makes can only be made alone.
    entries
        .retain(|entry| !entry.is_gone || entry.provenance.part().is_none() || is_callable(entry));
    let plans = Rerun::all(&request.flags, &store, &entries, path, &request.working_folder)?;
    let Expectation { basis, p_fail } = Expectation::of(request, &store, &entries, path, observer)?;
    let rerun = |(plan, number): (&Rerun, _)| {
        plan.record(&store, SideStore::Fixed(number).within(path), observer)
    };
    let mut reruns = plans.iter().zip(0..).map(rerun).collect::<Result<Vec<_>, _>>()?;
    let mut stopped = BTreeSet::new();
    for VersionRuns { recorded, .. } in reruns.iter().map(|rerun| &rerun.version) {
        recorded.failure.iter().for_each(|failure| failure.warn(observer));
        stopped.extend(recorded.stopped.clone());
    }

    let partner = |before: &Entry| rerun_of(&reruns, before);
    let mut noise = noise::find((&plans, &reruns), &store, partner, request.noise, observer)?;
    // A run that sometimes behaves as it did when it was labelled failing still fails.
    let is_set_aside = |entry: &Entry| {
        noise.is_flaky(&entry.name)
            && !noise.is_all_noise(&entry.name)
            && entry.verdict() != Some(Verdict::Fail)
    };
    let flaky = BTreeSet::from_iter(
        entries.iter().filter(|entry| is_set_aside(entry)).map(|entry| entry.name.clone()),
    );

    let (mut observed, mut missed) = (Vec::with_capacity(entries.len()), Vec::new());
    for (plan, rerun) in plans.iter().zip(&reruns) {
        let (split, mut own) = (&plan.plan.setup.capture.split, Vec::new());
        let is_compared =
            |entry: &&Entry| !stopped.contains(&entry.name) && !flaky.contains(&entry.name);
        for before in plan.entries.iter().filter(is_compared) {
            let p_fail = p_fail.get(&before.name).copied();
            own.push(RunPair::new(
                (&store, before),
                rerun_of(&reruns, before),
                p_fail,
                split.as_ref(),
                &noise,
            )?);
        }
        // A fix changes what later calls are given, so some of them are bound to be others now.
        let may_lose =
            matches!(split, Some(Split::Calls(_))) || rerun.version.recorded.left_out() > 0;
        if may_lose && 2 * own.iter().filter(|run| run.may_be_missed()).count() < own.len() {
            missed.extend(
                own.extract_if(.., |run| run.may_be_missed()).map(|run| run.before.name.clone()),
            );
        }
        observed.append(&mut own);
    }
    observed.sort_by_key(|run| &run.before.name);
    let mut reasons = reason::for_all(&observed);
    let earlier_reference = entries.iter().find_map(|entry| {
        let label = entry.label.current()?;
        label.by.clone().filter(|_| (label.mark, label.origin) == (Mark::Fail, Origin::Reference))
    });
    let reference = request.reference(earlier_reference.as_deref());
    if let Some(reference) = &reference {
        let now_named = |run: &RunPair| Some(rerun_of(&reruns, run.before)?.1.name.clone());
        let names = Vec::from_iter(observed.iter().map(now_named));
        let open = names
            .iter()
            .zip(&reasons)
            .filter(|(_, reason)| reason.is_some_and(FixReason::needs_a_look));
        let open: BTreeSet<_> = open.filter_map(|(name, _)| name.as_deref()).collect();
        let mut verdicts = BTreeMap::new();
        for RerunResult { version, .. } in &mut reruns {
            let is_open = |name: &str| open.contains(name);
            if version.store.entries()?.iter().any(|entry| is_open(&entry.name)) {
                let labeller = StoreLabeller::new(&version.store, reference, observer)?;
                verdicts.extend(labeller.verdicts(&mut version.store, is_open)?);
            }
        }
        for ((run, name), reason) in observed.iter().zip(&names).zip(&mut reasons) {
            let name = name.as_ref().filter(|_| reason.is_some_and(FixReason::needs_a_look));
            *reason = match name.and_then(|name| verdicts.get(name)) {
                Some(Verdict::Pass) => run.has_changed.then_some(FixReason::LikeTheReference),
                Some(Verdict::Fail) => Some(FixReason::UnlikeTheReference),
                None => *reason,
            };
        }
    }

    let (mut findings, mut kept) = (Vec::new(), Vec::<&Entry>::new());
    let mut checks = Vec::from_iter(
        stopped.into_iter().map(|run| (run, CheckOutcome::Skipped("confinement stopped it"))),
    );
    checks.extend(
        missed.iter().map(|run| (run.clone(), CheckOutcome::Skipped("it was not made again"))),
    );
    checks.extend(flaky.iter().map(|run| (run.clone(), CheckOutcome::Skipped("flaky"))));
    for (run, reason) in observed.iter().zip(reasons) {
        let outcome = match reason.map(FixReason::ruling) {
            Some(FixVerdict::Rejected) => CheckOutcome::Found(gate::Finding::FixRejected),
            Some(FixVerdict::Unsure) => CheckOutcome::Found(gate::Finding::FixUnsure),
            _ if run.is_dead_on_both_sides && reason.is_none_or(FixReason::needs_a_look) => {
                CheckOutcome::Skipped("it crashed, failed or was skipped before and after")
            }
            _ => CheckOutcome::Passed,
        };
        checks.push((run.before.name.clone(), outcome));
        let Some(reason) = reason else {
            kept.push(run.before);
            continue;
        };
        let after = rerun_of(&reruns, run.before).map(|(store, entry)| store.behaviour(entry));
        let (before, after) = (store.behaviour(run.before)?, after.transpose()?);
        let plan = plans.iter().find(|plan| runs::named(&plan.entries, &run.before.name).is_some());
        let mut row_change = plan.and_then(|plan| row_change_of(plan, &before, after.as_ref()));
        let change =
            noise.without_noise(BehaviourChange::new((&store, run.before), before, after)?);
        row_change.iter_mut().for_each(|row| row.keep_columns_of(&change));
        findings.push(FixFinding { reason, p_fail: run.p_fail, change, row_change });
    }
    let mut outside_sample = 0;
    for (plan, RerunResult { version, partners, .. }) in plans.iter().zip(&reruns) {
        let Some((_, made)) = &version.recorded.parts else { continue };
        let paired = HashSet::<_>::from_iter(partners.values().map(|entry| entry.id));
        let unpaired = version.recorded.runs.iter().filter(|entry| !paired.contains(&entry.id));
        let others = made.left_out as usize + unpaired.count();
        match reference.as_ref().filter(|_| has_rows(plan) && others > 0) {
            Some(reference) => {
                let rows = UnsampledRows::compare(plan, &store, reference, observer)?;
                outside_sample += rows.not_compared;
                for change in rows.unlike {
                    let outcome = CheckOutcome::Found(gate::Finding::FixRejected);
                    checks.push((change.run.clone(), outcome));
                    let row_change = row_change_of(plan, &change.before, change.after.as_ref());
                    let reason = FixReason::UnlikeOutsideSample;
                    findings.push(FixFinding { reason, p_fail: None, change, row_change });
                }
            }
            None => outside_sample += others,
        }
    }
    findings.sort_by(|a, b| {
        let by_ruling = a.reason.ruling().cmp(&b.reason.ruling());
        by_ruling.then(b.surprise().total_cmp(&a.surprise())).then(a.reason.cmp(&b.reason))
    });
    // A new run that fails, such as a test's, or the command's own when a fixture breaks.
    for RerunResult { version, new_failures, .. } in &reruns {
        for change in new_failures.iter().map(BehaviourChange::of_command) {
            checks.push((change.run.clone(), CheckOutcome::Found(gate::Finding::FixRejected)));
            findings.insert(0, FixFinding::of_new_crash(change));
        }
        // A new call may raise an error that its caller expects.
        let is_new = |entry: &&Entry| {
            entry.exit.is_crash()
                && entry.provenance.part().is_none()
                && runs::named(&entries, entry.case()).is_none()
                && runs::named(&entries, &entry.name).is_none()
        };
        for entry in version.recorded.runs.iter().filter(is_new) {
            let behaviour = version.store.behaviour(entry)?;
            let change =
                BehaviourChange::new((&version.store, entry), behaviour.clone(), Some(behaviour))?;
            findings.insert(0, FixFinding::of_new_crash(change));
            checks.push((entry.name.clone(), CheckOutcome::Found(gate::Finding::FixRejected)));
        }
    }
    let unbuilt = reruns.iter().find_map(|rerun| rerun.version.recorded.unbuilt.as_deref());
    let is_accepted =
        findings.first().is_some_and(|own| own.reason.ruling() == FixVerdict::Accepted);
    let may_search = is_accepted && unbuilt.is_none() && !request.search.is_zero();
    let find = || NearbyInputs::find(request, (&store, path), (&plans, &reruns), observer);
    let nearby = (may_search || request.wants_tests).then(find).transpose()?.flatten();
    let pairs = Vec::from_iter(observed.iter().filter_map(|run| {
        let after = rerun_of(&reruns, run.before)?;
        Some(StoredPair { before: run.before, after, has_changed: run.has_changed })
    }));
    let mut search = match &nearby {
        _ if !may_search => None,
        Some(nearby) => Some(nearby.search(&pairs, reference.as_ref())?),
        None => Some(FixFindings::not_made("these runs cannot be made with other inputs")),
    };
    for example in search.iter_mut().flat_map(|search| search.examples.drain(..)).rev() {
        let (finding, outcome) = FixFinding::of_example(example);
        checks.push((finding.change.run.clone(), CheckOutcome::Found(outcome)));
        findings.insert(0, finding);
    }
    let tests = nearby.filter(|_| request.wants_tests).map(|nearby| {
        let findings = findings.iter().map(|finding| (finding.reason, &finding.change));
        examples::tests_of(findings, &nearby, reference.as_ref(), observer)
    });
    let gate = match findings.is_empty() {
        true => Gate::new(
            [],
            "nothing changed, and no stored run is labelled as failing or expected to fail, so no \
             fix was checked; label a run that shows the bug",
        ),
        false => Gate::new(checks, change::all_dead(&store, &entries)),
    };
    let mut folders = plans.iter().map(|rerun| &rerun.plan.setup.folder);
    noise.notes.flaky.retain(|run, _| flaky.contains(run));
    Ok(FixCheck {
        ruling: findings.first().map_or(FixVerdict::Accepted, |finding| finding.reason.ruling()),
        basis,
        search,
        tests: tests.transpose()?.unwrap_or_default(),
        findings,
        noise: noise.notes,
        gate: gate.unless_unbuilt(unbuilt),
        kept_labelled: kept.iter().filter(|entry| entry.verdict() == Some(Verdict::Pass)).count(),
        kept: kept.into_iter().map(|entry| entry.name.clone()).collect(),
        missed: missed.len(),
        outside_sample,
        reference: reference.map(|reference| reference.command),
        earlier_reference,
        elsewhere: folders.find(|folder| !request.working_folder.starts_with(folder)).cloned(),
    })
}

impl FixOptions {
    /// Only a file is taken from the store's labels, since a command there is anyone's code.
    fn reference(&self, earlier: Option<&str>) -> Option<LabellerCommand> {
        let is_traffic =
            |name: &&str| har::is_har(Path::new(name)) && self.working_folder.join(name).is_file();
        Some(LabellerCommand {
            command: self.reference.as_deref().or(earlier.filter(is_traffic))?.to_owned(),
            kind: LabellerKind::Reference(Default::default()),
            folder: self.working_folder.clone(),
            timeout: self.flags.timeout,
            jobs: self.flags.jobs,
            remarks: LabelRemarks::default(),
            unconfined: self.flags.unconfined,
        })
    }
}

fn has_rows(rerun: &Rerun) -> bool {
    matches!(rerun.plan.setup.capture.split, Some(Split::Rows(_)))
}

fn row_change_of(
    rerun: &Rerun,
    before: &Behaviour,
    after: Option<&Behaviour>,
) -> Option<RowChange> {
    let after = after.filter(|_| has_rows(rerun))?;
    Some(RowChange::new([before.output(), after.output()], &rerun.plan.setup.comparison))
}

impl FixFinding {
    fn of_new_crash(change: BehaviourChange) -> Self {
        Self { reason: FixReason::NewCrash, p_fail: None, change, row_change: None }
    }

    fn of_example(FixExample { doubt, change, p_fail }: FixExample) -> (Self, gate::Finding) {
        let (reason, outcome) = match doubt {
            FixDoubt::UnlikeTheReference => (FixReason::UnlikeNearby, gate::Finding::FixRejected),
            FixDoubt::TooNarrow => (FixReason::TooNarrow, gate::Finding::FixUnsure),
            FixDoubt::TooWide => (FixReason::TooWide, gate::Finding::FixUnsure),
        };
        (Self { reason, p_fail, change, row_change: None }, outcome)
    }

    /// How sure the oracle was of the opposite. The label of such a run changes its mind most.
    fn surprise(&self) -> f64 {
        match (self.reason, self.p_fail) {
            (FixReason::LooksUnfixed, Some(p_fail)) => p_fail,
            (FixReason::LooksBroken, Some(p_fail)) => 1.0 - p_fail,
            _ => 0.0,
        }
    }
}

/// A test that passes is not run again, so its first attempt may have to stand for a later one.
fn rerun_of<'v>(reruns: &'v [RerunResult], entry: &Entry) -> Option<(&'v Store, &'v Entry)> {
    let partner = reruns
        .iter()
        .find_map(|rerun| Some((&rerun.version.store, rerun.partners.get(&entry.name)?)));
    if partner.is_some() || entry.provenance.part().is_some() {
        return partner;
    }
    let named = |name: &str| {
        let mut stores = reruns
            .iter()
            .map(|RerunResult { version, .. }| (&version.store, &version.recorded.runs));
        stores.find_map(|(store, runs)| Some((store, runs::named(runs, name)?)))
    };
    match &entry.provenance {
        Provenance::Repeated(_, original) => named(&entry.name).or_else(|| named(original)),
        _ => named(&entry.name),
    }
}

/// What speaks for the runs that have no label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectationBasis {
    /// Rules, learned from so many labels.
    Labels(usize),
    Oracle,
    /// The failing runs that were labelled are no longer the store's, and there is no oracle.
    Nothing,
}

struct Expectation {
    basis: ExpectationBasis,
    p_fail: HashMap<String, f64>,
}

impl Expectation {
    fn of(
        request: &FixOptions,
        store: &Store,
        entries: &[Entry],
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let by_oracle = |oracle: &Oracle| {
            let judged = judge::judge(oracle, store, entries, &request.hints, observer)?;
            let viewed = judged.into_iter().filter(|run| has_a_view(&run.judgement.ruling));
            let p_fail: HashMap<_, _> =
                viewed.map(|run| (run.entry.name, run.judgement.p_fail)).collect();
            if p_fail.is_empty() {
                return Err(Error::usage(
                    "the oracle can judge none of the store's runs; `runsayer judge` says why",
                ));
            }
            Ok(Self { basis: ExpectationBasis::Oracle, p_fail })
        };
        if let Some(oracle) = &request.oracle {
            return by_oracle(oracle);
        }
        if entries.iter().any(|entry| entry.verdict() == Some(Verdict::Fail)) {
            let basis = ExpectationBasis::Labels(entries.iter().filter_map(Entry::verdict).count());
            if entries.iter().all(|entry| entry.verdict().is_some()) {
                return Ok(Self { basis, p_fail: HashMap::new() });
            }
            let pool = RunPool::new(store, entries.to_vec(), &request.hints, observer)?;
            let (posterior, names) = (pool.posterior(request.seed), &pool.index.coverage.names);
            let p_fail = names.iter().cloned().zip(posterior.p_fail().iter().copied()).collect();
            return Ok(Self { basis, p_fail });
        }
        if let Some(oracle) = oracle::load_if_any(None, path)? {
            return by_oracle(&oracle);
        }
        let mut labels = entries.iter().filter_map(|entry| entry.label.any());
        if labels.any(|label| label.mark == Mark::Fail) {
            return Ok(Self { basis: ExpectationBasis::Nothing, p_fail: HashMap::new() });
        }
        Err(Error::usage(
            "no run is labelled as failing, so nothing says what a fix must change; label one with \
             `runsayer label RUN fail`, or see what the change did with `runsayer diff --base REV`",
        ))
    }
}
