//! Runs the program as it is, twice: for its operators, its pace, and the runs that mutants are
//! held to.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use runsayer_execute::parts::of_latest_split;
use runsayer_execute::{RecordingPlan, StoppedRuns, run};
use runsayer_job::{Error, NameList, Observer, Warning};
use runsayer_record::Recorded;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, Operator, Run, StartMode, TestOutcome, UnitId, Verdict};

use super::mutants::{MutantStore, ORIGINAL};

/// A mutant's run may take this many times as long as the slowest original, and the grace on top.
const SLOWER: u32 = 5;
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct OriginalRuns {
    /// By the name of the case or the test.
    pub by_name: BTreeMap<String, Entry>,
    pub operators: BTreeMap<UnitId, Vec<Operator>>,
    /// By the name of a call, request or row: that of the input whose work it is part of.
    sources: HashMap<String, String>,
}

impl OriginalRuns {
    /// The names of the inputs that make the chosen runs.
    pub fn inputs(&self, is_chosen: impl Fn(&str) -> bool) -> HashSet<&str> {
        let chosen = self.by_name.keys().filter(|name| is_chosen(name));
        chosen.map(|name| self.sources.get(name).unwrap_or(name).as_str()).collect()
    }
}

/// It also gives the plan the mutants' timeout. Runs that are labelled failing in `own` are left
/// out.
pub(super) fn run_original(
    plan: &mut RecordingPlan,
    own: &Store,
    mutant_store: &mut MutantStore,
    observer: &dyn Observer,
) -> Result<OriginalRuns, Error> {
    let failing = of_latest_split(own, own.entries()?)?
        .into_iter()
        .filter(|entry| entry.verdict() == Some(Verdict::Fail));
    let failing: HashSet<_> = failing.map(|entry| entry.name).collect();
    let (mut originals, count) =
        (OriginalRuns::default(), plan.inputs.as_ref().map(|inputs| inputs.count()));
    let (is_wanted, mut has_kept) = (|name: &str| !failing.contains(name), false);
    let mut stopped = StoppedRuns::default();
    observer.start("running the original", count);
    run(plan, &is_wanted, observer.stop(), &mut |recorded| {
        match recorded {
            Recorded::Unit(unit) => mutant_store.add_unit(&unit)?,
            Recorded::Operators(unit, operators) => _ = originals.operators.insert(unit, operators),
            Recorded::Run(run) => {
                has_kept = is_wanted(&run.name) && may_be_right(&run);
                if has_kept {
                    let name = run.name.clone();
                    let source = run.provenance.part().and_then(|part| part.source.clone());
                    originals.sources.extend(source.map(|source| (name.clone(), source)));
                    originals.by_name.insert(name, mutant_store.add_run(ORIGINAL, *run)?);
                }
                observer.advance();
            }
            Recorded::Rerun(rerun) if has_kept => mutant_store.add_rerun(ORIGINAL, *rerun)?,
            Recorded::Stopped { run, refusal } => stopped.add(run, refusal),
            Recorded::Warning(warning) => observer.warn(&Warning::Recorder(warning)),
            _ => {}
        }
        Ok(())
    })?;
    if originals.by_name.is_empty() {
        let problem =
            "every run fails or times out without a seeded fault; mutants need one that passes";
        return Err(stopped.error().unwrap_or_else(|| Error::usage(problem)));
    }
    stopped.warn(observer);
    confirm(plan, &mut originals, &mutant_store.store, observer)?;
    let passing: Vec<_> =
        originals.by_name.values().map(|entry| (entry.clone(), Verdict::Pass)).collect();
    mutant_store.label(&passing, None).map(|()| originals)
}

fn may_be_right(run: &Run) -> bool {
    run.complete && matches!(run.behaviour.exit, Exit::Code(_) | Exit::Test(TestOutcome::Passed))
}

/// Keeps the runs that come out the same again. This time nothing is rewritten or built, so the
/// pace is true.
fn confirm(
    plan: &mut RecordingPlan,
    originals: &mut OriginalRuns,
    store: &Store,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let (began, mut pace, mut steady) = (Instant::now(), None, HashSet::new());
    observer.start("running it again", Some(originals.by_name.len()));
    let inputs = originals.inputs(|_| true);
    run(plan, &|name| inputs.contains(name), observer.stop(), &mut |recorded| {
        match recorded {
            Recorded::Pace { slowest, may_fork } => pace = Some((slowest, may_fork)),
            Recorded::Run(run) => {
                if let Some(entry) = originals.by_name.get(&run.name)
                    && plan.setup.comparison.same(&store.behaviour(entry)?, &run.behaviour)
                {
                    steady.insert(run.name);
                }
                observer.advance();
            }
            _ => {}
        }
        Ok(())
    })?;
    let (slowest, may_fork) = pace.unwrap_or((began.elapsed(), false));
    let setup = &mut plan.setup;
    setup.timeout = Some((slowest * SLOWER + GRACE).min(setup.timeout.unwrap_or(Duration::MAX)));
    if !may_fork {
        setup.start_mode = StartMode::Fresh;
    }

    let unsteady: Vec<_> =
        originals.by_name.keys().filter(|name| !steady.contains(*name)).cloned().collect();
    originals.by_name.retain(|name, _| steady.contains(name));
    if steady.is_empty() {
        return Err(Error::usage(
            "no run behaved the same twice, so a fault could not be told from chance; if only a \
             time or rounding differs, give --scrub or --tolerance, and give stdin through \
             --inputs",
        ));
    }
    NameList(unsteady).warn(observer, |runs| Warning::RunsUnsteady { runs });
    Ok(())
}
