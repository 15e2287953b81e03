//! What `refine` made, labelled and learned, and the small failing input.

use std::path::Path;

use runsayer_analysis::labelling::SuggestedRun;
use runsayer_api as api;
use runsayer_oracle::Explanation;
use runsayer_store::Mark;
use runsayer_workflow::refine::{MinimalPair, RefineResult};

use crate::excerpt::SCREENFUL;
use crate::{conditions, escape, learn, question, runs, words};

pub const KEYS: &str = "[p]ass [f]ail [s]kip [d]etails [q]uit";
const MOST_NAMES: usize = 10;

pub fn json(refined: &RefineResult, out: Option<&Path>) -> api::RefineDocument {
    let RefineResult { trials, labelled, ran_out_of_time, learned, pair, .. } = refined;
    let sample = |run: &SuggestedRun| api::RunSample {
        run: run.entry.name.clone(),
        input: words::lossy(&run.input),
        output: run.behaviour.output().text().into(),
        label: run.entry.verdict().map(Into::into),
        p_fail: run.p_fail,
    };
    api::RefineDocument {
        tried: trials.tried,
        invalid: trials.invalid,
        kept: trials.kept,
        labelled: runs::json(labelled),
        found: refined.found().map(|entry| entry.name.clone()).collect(),
        ran_out_of_time: *ran_out_of_time,
        smallest_failing: pair.as_ref().map(|pair| sample(&pair.failing)),
        nearest_passing: pair.as_ref().and_then(|pair| pair.passing.as_ref()).map(sample),
        learned: learned.as_ref().map(|learned| learn::json(learned, out)),
    }
}

pub fn text(refined: &RefineResult, out: Option<&Path>, tool: &str) -> String {
    let RefineResult { trials, labelled, ran_out_of_time, learned, pair, .. } = refined;
    let mut text = format!(
        "Tried {}, of which {} were not valid, and kept {}.\n",
        words::count(trials.tried, "new input"),
        trials.invalid,
        trials.kept
    );
    if *ran_out_of_time {
        text += "Time was short; allow more with --time.\n";
    }
    if !labelled.is_empty() {
        let marked = |mark: Mark| {
            (labelled.iter().filter(|entry| runs::has_mark(entry, mark)).count(), mark.name())
        };
        let tally = words::tally([Mark::Fail, Mark::Pass, Mark::Skip].map(marked));
        text += &format!("Labelled {}: {tally}.\n", words::count(labelled.len(), "run"));
    }
    let found: Vec<_> = refined.found().map(|entry| escape::line(&entry.name)).collect();
    if !found.is_empty() {
        let more = if found.len() > MOST_NAMES { ", and more" } else { "" };
        let names = found[..found.len().min(MOST_NAMES)].join(", ");
        text += &format!("Of your own inputs, these fail: {names}{more}.\n");
    }
    text.extend(pair.iter().map(pair_text));
    let Some(learned) = learned else {
        let hint = match pair {
            None => "No input was shrunk, since the labels do not show it to fail.\n",
            Some(_) => "",
        };
        return format!("{text}{hint}\nNext: {tool} review\n");
    };
    if let Explanation::BestRule(rules) = learned.oracle.explain()
        && rules.pool.explained
        && !rules.best.terms.is_empty()
    {
        text += &format!("\nA run fails when {}\n", conditions::rule_line(&rules.best.terms));
    }
    format!("{text}\n{}", learn::text(learned, out, tool))
}

fn pair_text(pair: &MinimalPair) -> String {
    let one = |title: &str, run: &SuggestedRun| {
        let basis = match run.entry.verdict() {
            Some(_) => "by its label".to_owned(),
            None => format!("by the oracle alone, p_fail {:.2}", run.p_fail),
        };
        let name = escape::line(&run.entry.name);
        format!("\n{title} ({basis}): {name}\n{}", question::body(run, &SCREENFUL))
    };
    let passing = pair.passing.iter().map(|run| one("The nearest that passes", run));
    one("A small input that fails", &pair.failing) + &passing.collect::<String>()
}
