//! Why one run got its verdict.

use runsayer_learn::{Literal, describe_each};
use runsayer_oracle::{Mapping, Oracle};
use runsayer_store::Store;

use super::Condition;
use crate::judge::{Judged, judge_one};
use crate::{Error, Hints, Observer, runs};

#[derive(Debug)]
pub struct RunExplanation {
    pub judged: Judged,
    /// What is true of the run and led to its `p_fail`. The examples are its own values.
    pub grounds: Vec<Condition>,
}

pub fn explain_run(
    oracle: &Oracle,
    store: &Store,
    name: &str,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<RunExplanation, Error> {
    let runs::Details { entry, run, units, .. } = runs::details(store, name)?;
    let (mapping, recording) = (Mapping::new(oracle, &units), store.recording(entry.recording)?);
    let judgement = judge_one(oracle, &run, &recording, &mapping, hints, observer)?;
    let facts: Vec<_> = judgement.because.iter().map(|literal| literal.fact).collect();
    let own = describe_each(&mapping.translated(&run), &mapping.code, &facts);
    let judged = Judged { entry, judgement };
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
    Ok(RunExplanation { judged, grounds })
}
