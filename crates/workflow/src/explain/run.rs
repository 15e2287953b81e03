//! Why one run got its verdict.

use runsayer_job::{Error, Observer, runs};
use runsayer_learn::{Literal, describe_each};
use runsayer_oracle::{Mapping, Model, NeuralModel, Oracle};
use runsayer_store::Store;
use runsayer_trace::{Run, Units};

use super::Condition;
use crate::Hints;
use crate::judge::{Judged, judge_one, with_labels};

#[derive(Debug)]
pub struct RunExplanation {
    pub judged: Judged,
    /// What is true of the run and led to its `p_fail`. The examples are its own values.
    pub grounds: Vec<Condition>,
    /// For a network: the calls that most move it the way that it leans, the strongest first.
    pub influences: Vec<Influence>,
    pub run: Run,
    pub units: Units,
}

#[derive(Debug)]
pub struct Influence {
    /// Its position among the run's calls.
    pub call: usize,
    /// So many calls of a loop were read as one, and this is the first.
    pub repeats: usize,
    /// What it adds to the log-odds of failure.
    pub push: f64,
}

const MOST_INFLUENCES: usize = 5;

pub fn explain_run(
    oracle: &Oracle,
    store: &Store,
    name: &str,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<RunExplanation, Error> {
    let runs::RunDetails { entry, run, units, .. } = runs::details(store, name)?;
    let (mapping, recording) = (Mapping::new(oracle, &units), store.recording(entry.recording)?);
    let judgement = judge_one(oracle, &run, &recording, &mapping, hints, observer)?;
    let facts: Vec<_> = judgement.because.iter().map(|literal| literal.fact).collect();
    let own = describe_each(&mapping.translated(&run), &mapping.code, &facts);
    let judged = with_labels(oracle, store, [(entry, judgement)])?.swap_remove(0);
    let ground = |(literal, condition): (&Literal, Condition)| match own
        .iter()
        .find(|it| it.0 == literal.fact)
    {
        Some((_, it)) => {
            Condition { example: it.example.clone(), sites: it.key.sites.clone(), ..condition }
        }
        None => Condition { example: None, ..condition },
    };
    let grounds = judged.judgement.because.iter().zip(judged.grounds(oracle)).map(ground).collect();
    let influences = match oracle.model() {
        Model::Neural(model) => influences(model, &run, &mapping, judged.judgement.p_fail),
        _ => Vec::new(),
    };
    Ok(RunExplanation { judged, grounds, influences, run, units })
}

fn influences(model: &NeuralModel, run: &Run, mapping: &Mapping, p_fail: f64) -> Vec<Influence> {
    let calls = model.calls(&mapping.translated(run), mapping);
    let way = if p_fail >= model.network.settings().threshold { 1.0 } else { -1.0 };
    let all = calls.0.iter().zip(model.network.influences(&calls)).filter(|it| way * it.1 > 0.0);
    let mut all: Vec<_> = all
        .map(|(line, push)| Influence { call: line.first, repeats: line.repeats, push })
        .collect();
    all.sort_by(|a, b| b.push.abs().total_cmp(&a.push.abs()));
    all.truncate(MOST_INFLUENCES);
    all
}
