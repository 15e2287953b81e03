//! Why one run got its verdict.

use runsayer_analysis::Hints;
use runsayer_analysis::judge::{JudgedRun, judge_one, with_labels};
use runsayer_job::{Error, Observer, runs};
use runsayer_learn::{Literal, describe_each};
use runsayer_oracle::{CallInfluence, CodeMapping, Condition, Model, NeuralModel, Oracle};
use runsayer_store::Store;
use runsayer_trace::{Run, Units};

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

const MOST_INFLUENCES: usize = 5;

pub fn explain_run(
    oracle: &Oracle,
    store: &Store,
    name: &str,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<RunExplanation, Error> {
    let runs::RunDetails { entry, run, units, .. } = runs::details(store, name)?;
    let (mapping, recording) =
        (CodeMapping::new(oracle, &units), store.recording(entry.recording)?);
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

fn influences(
    model: &NeuralModel,
    run: &Run,
    mapping: &CodeMapping,
    p_fail: f64,
) -> Vec<CallInfluence> {
    let calls = model.calls(&mapping.translated(run), mapping);
    let way = if p_fail >= model.network.settings().threshold { 1.0 } else { -1.0 };
    let all = calls.0.iter().zip(model.network.influences(&calls)).filter(|it| way * it.1 > 0.0);
    let mut all: Vec<_> = all
        .map(|(line, push)| CallInfluence { call: line.first, repeats: line.repeats, push })
        .collect();
    all.sort_by(|a, b| b.push.abs().total_cmp(&a.push.abs()));
    all.truncate(MOST_INFLUENCES);
    all
}
