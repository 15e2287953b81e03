//! What `refine` made, labelled and learned, and the small failing input.

use std::path::Path;

use runsayer_analysis::labelling::SuggestedRun;
use runsayer_oracle::Explanation;
use runsayer_store::Mark;
use runsayer_workflow::refine::{Pair, Refined, Trials};
use serde_json::{Value as Json, json};

use crate::show::SCREENFUL;
use crate::{escape, explain as explanation, learn, next, runs, words};

pub const KEYS: &str = "[p]ass [f]ail [s]kip [d]etails [q]uit";
const MOST_NAMES: usize = 10;

pub fn json(refined: &Refined, out: Option<&Path>) -> Json {
    let Refined {
        trials: Trials { tried, invalid, kept },
        labelled,
        ran_out_of_time,
        learned,
        pair,
    } = refined;
    let specimen = |it: &SuggestedRun| {
        json!({
            "run": it.entry.name,
            "input": String::from_utf8_lossy(&it.input),
            "output": it.behaviour.output().text(),
            "label": it.entry.verdict(),
            "p_fail": it.p_fail,
        })
    };
    json!({
        "tried": tried,
        "invalid": invalid,
        "kept": kept,
        "labelled": runs::json(labelled),
        "found": Vec::from_iter(refined.found().map(|entry| &entry.name)),
        "ran_out_of_time": ran_out_of_time,
        "smallest_failing": pair.as_ref().map(|it| specimen(&it.failing)),
        "nearest_passing": pair.as_ref().and_then(|it| it.passing.as_ref()).map(specimen),
        "learned": learned.as_ref().map(|it| learn::json(it, out)),
    })
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(refined: &Refined, out: Option<&Path>, tool: &str) -> String {
    let Refined { trials, labelled, ran_out_of_time, learned, pair } = refined;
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
            (labelled.iter().filter(|it| runs::has_mark(it, mark)).count(), mark.name())
        };
        let tally = words::tally([Mark::Fail, Mark::Pass, Mark::Skip].map(marked));
        text += &format!("Labelled {}: {tally}.\n", words::count(labelled.len(), "run"));
    }
    let found: Vec<_> = refined.found().map(|entry| escape::line(&entry.name)).collect();
    if !found.is_empty() {
        let more = if found.len() > MOST_NAMES { ", and more" } else { "" };
        text += &format!(
            "Of your own inputs, these fail: {}{more}.\n",
            found[..found.len().min(MOST_NAMES)].join(", ")
        );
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
        text += &format!("\nA run fails when {}\n", explanation::rule_line(&rules.best.terms));
    }
    format!("{text}\n{}", learn::text(learned, out, tool))
}

fn pair_text(pair: &Pair) -> String {
    let one = |title: &str, it: &SuggestedRun| {
        let basis = match it.entry.verdict() {
            Some(_) => "by its label".to_owned(),
            None => format!("by the oracle alone, p_fail {:.2}", it.p_fail),
        };
        format!(
            "\n{title} ({basis}): {}\n{}",
            escape::line(&it.entry.name),
            next::exhibit(it, &SCREENFUL)
        )
    };
    let passing = pair.passing.iter().map(|it| one("The nearest that passes", it));
    one("A small input that fails", &pair.failing) + &passing.collect::<String>()
}
