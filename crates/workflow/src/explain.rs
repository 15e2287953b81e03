//! `explain RUN`: why one run got its verdict.

use runsayer_analysis::Hints;
use runsayer_analysis::judge::{JudgedRun, judge_one, with_labels};
use runsayer_job::{Error, Observer, runs};
use runsayer_learn::describe_each;
use runsayer_oracle::{CallInfluence, Condition, Oracle};
use runsayer_store::Store;
use runsayer_trace::{Run, Units};

/// A judged run, with the grounds for its verdict.
#[derive(Debug)]
pub struct RunExplanation {
    pub judged: JudgedRun,
    /// What is true of the run and led to its `p_fail`. The examples are its own values.
    pub grounds: Vec<Condition>,
    /// For a network: the calls that most move it the way that it leans, the strongest first.
    pub influences: Vec<CallInfluence>,
    pub run: Run,
    pub units: Units,
}

pub fn explain_run(
    oracle: &Oracle,
    store: &Store,
    name: &str,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<RunExplanation, Error> {
    let runs::RunDetails { entry, run, units, .. } = runs::details(store, name)?;
    let (mapping, recording) = (oracle.map_onto(&units), store.recording(entry.recording)?);
    let judgement = judge_one(oracle, &run, &recording, &mapping, hints, observer)?;
    let facts: Vec<_> = judgement.because.iter().map(|literal| literal.fact).collect();
    let own = describe_each(&mapping.translated(&run), &mapping.code, &facts);
    let judged = with_labels(oracle, store, [(entry, judgement)])?.swap_remove(0);
    let mut grounds = judged.grounds(oracle);
    for ground in &mut grounds {
        ground.example = None;
        if let Some((_, description)) = own.iter().find(|(fact, _)| *fact == ground.literal.fact) {
            ground.example.clone_from(&description.example);
            ground.sites.clone_from(&description.key.sites);
        }
    }
    let influences = oracle.model().influences(&run, &mapping, judged.judgement.p_fail);
    Ok(RunExplanation { judged, grounds, influences, run, units })
}
