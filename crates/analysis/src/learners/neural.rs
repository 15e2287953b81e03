//! Training a network on the labelled runs' calls.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer, Warning};
use runsayer_neural::{
    CallSequence, NameVocabulary, Network, NetworkSettings, TrainingResult, TrainingSchedule,
};
use runsayer_oracle::{InfluentialCall, Model, NeuralModel, Oracle};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, FunctionRef, Run, Units, Verdict};

use crate::learner::{LearnedOracle, Validation, require_both, unusable};
use crate::pool::{comparable, shuffle_by_name};

/// Past this many runs with one verdict, a sample stands for them.
const MOST_RUNS: usize = 2500;
/// So many failing runs are asked which calls moved them, and so many of those are kept.
const TELLING: [usize; 2] = [32, 10];
/// Above this loss, a network has not even fitted its labels.
const POOR: f64 = 0.35;
/// With fewer labels of a verdict, a network mostly learns them by heart.
const FEW: usize = 10;

pub type Example<'e> = (&'e CallSequence, Verdict, Exit);

pub fn calls_of(run: &Run, units: &Units, settings: &NetworkSettings) -> CallSequence {
    CallSequence::new(&run.trace.calls(units), |at| &units.function(at).name, settings)
}

/// `on_step` is called after each step of training.
pub fn train(
    examples: &[Example],
    options: (&NetworkSettings, &TrainingSchedule),
    seed: u64,
    observer: &dyn Observer,
    on_step: impl Fn(),
) -> Result<(NeuralModel, TrainingResult), Error> {
    if examples.iter().all(|it| it.0.0.is_empty()) {
        return Err(Error::usage(
            "a network reads calls, and the labelled runs have none; record them with a --source \
             that has functions, or drop --learner",
        ));
    }
    let labelled: Vec<_> = examples.iter().map(|it| (it.0, it.1)).collect();
    let go_on = || {
        on_step();
        !observer.stop().load(Ordering::Relaxed)
    };
    let (network, fit) = Network::train(&labelled, options, seed, go_on)
        .ok_or_else(|| Error::Interrupted { kept: "nothing was changed".into() })?;
    let count = |verdict| examples.iter().filter(|it| it.1 == verdict).count() as u32;
    let (failing, passing) = (count(Verdict::Fail), count(Verdict::Pass));
    let endings = NeuralModel::endings(examples.iter().map(|it| it.2));
    Ok((NeuralModel { network, failing, passing, endings, telling: Vec::new() }, fit))
}

pub fn learn(
    store: &Store,
    entries: Vec<Entry>,
    options @ (settings, schedule): (&NetworkSettings, &TrainingSchedule),
    seed: u64,
    observer: &dyn Observer,
) -> Result<(LearnedOracle, Option<Warning>), Error> {
    let (mut entries, capture) = comparable(store, entries, observer)?;
    shuffle_by_name(&mut entries);
    let with =
        |verdict| entries.iter().filter(move |it| it.verdict() == Some(verdict)).take(MOST_RUNS);
    let entries: Vec<_> = with(Verdict::Fail).chain(with(Verdict::Pass)).cloned().collect();
    let (units, mut rows, mut entered) = (store.units(&entries)?, Vec::new(), BTreeSet::new());
    let read = |_: &Entry, run: &Run| {
        Ok((calls_of(run, &units, settings), BTreeSet::from_iter(run.trace.functions(&units))))
    };
    observer.start("reading runs", Some(entries.len()));
    each_run(store, &entries, &units, observer, read, |entry, read| {
        if let Some((calls, functions)) = read {
            rows.push((entry, calls));
            entered.extend(functions);
        }
    })?;
    require_both(rows.iter().map(|it| it.0))?;
    check_size(settings, &NameVocabulary::of(rows.iter().map(|it| &it.1), schedule.rare))?;

    let examples: Vec<_> = rows
        .iter()
        .filter_map(|(entry, calls)| Some((calls, entry.verdict()?, entry.exit)))
        .collect();
    observer.start("training, which may stop early", Some(schedule.most_steps(examples.len())));
    let (mut model, fit) = train(&examples, options, seed, observer, || observer.advance())?;
    model.telling = telling(&model.network, &examples, &units, &entered);
    let strangers = examples.iter().filter(|it| model.is_mostly_unknown(it.0)).count();
    let (failing, passing) = (model.failing as usize, model.passing as usize);
    let files = entered.iter().map(|it| units.unit(it.unit).path.clone()).collect();
    let oracle = Oracle::new(Model::Neural(model.into()), Vec::new(), capture, files);
    let oracle = oracle.map_err(unusable)?.learned_on(&units, &entered);
    let learned = LearnedOracle { oracle, failing, passing, check: Validation::Trained(fit) };
    Ok((learned, weakness(fit, failing.min(passing), 2 * strangers > examples.len())))
}

/// Base64 makes weights a third larger, and the rest of the file needs room too.
fn check_size(settings: &NetworkSettings, vocabulary: &NameVocabulary) -> Result<(), Error> {
    let (megabytes, most) =
        (Network::bytes(settings, vocabulary) >> 20, Oracle::MAX_MEGABYTES * 2 / 3);
    if megabytes as u64 >= most {
        return Err(Error::usage(format!(
            "the weights would take {megabytes} MB, and an oracle has room for less than {most}; give a \
             smaller --trace-size, --value-size or --layers, or a higher --rare"
        )));
    }
    Ok(())
}

fn telling(
    network: &Network,
    examples: &[Example],
    units: &Units,
    entered: &BTreeSet<FunctionRef>,
) -> Vec<InfluentialCall> {
    let failing: Vec<_> =
        examples.iter().filter(|it| it.1 == Verdict::Fail).take(TELLING[0]).collect();
    let influences: Vec<_> = failing.par_iter().map(|it| network.influences(it.0)).collect();
    let mut pushes = BTreeMap::<_, f64>::new();
    for (line, push) in failing.iter().flat_map(|it| &it.0.0).zip(influences.concat()) {
        *pushes.entry((&*line.caller, &*line.callee)).or_default() += push;
    }
    let mut pushes: Vec<_> = pushes.into_iter().filter(|it| it.1 > 0.0).collect();
    pushes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f64 = pushes.iter().map(|it| it.1).sum();
    let call = |&((caller, callee), push): &((&str, &str), f64)| {
        let &at = entered.iter().find(|&&it| units.function(it).name == callee)?;
        let (unit, line) = (units.unit(at.unit), units.function(at).line);
        let (path, source) = (unit.path.clone(), unit.line(line).chars().take(160).collect());
        let share = (1000.0 * push / total).round() / 1000.0;
        Some(InfluentialCall {
            caller: caller.into(),
            callee: callee.into(),
            path,
            line,
            source,
            share,
        })
    };
    pushes.iter().filter_map(call).take(TELLING[1]).collect()
}

fn weakness(fit: TrainingResult, rarer_labels: usize, lacks_names: bool) -> Option<Warning> {
    let cause = if lacks_names {
        "most calls are of functions too rare to be known, so most verdicts are unsure; lower --rare"
            .to_owned()
    } else if fit.loss > POOR {
        "the network could not fit its own labels; check them, and that --source covers the faulty \
         code and --without does not hide it, or give it more --epochs"
            .to_owned()
    } else if rarer_labels < FEW {
        format!(
            "with fewer than {FEW} labels of each verdict a network mostly learns them by heart; \
             label more, or drop --learner"
        )
    } else {
        return None;
    };
    Some(Warning::PoorOracle { cause })
}
