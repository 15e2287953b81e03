//! The faults that were seeded, and what became of each.

use runsayer_workflow::mutate::{Mutant, Seeded, Tally};
use serde_json::{Value as Json, json};

use crate::{escape, words};

pub fn json(seeded: &Seeded) -> Json {
    let mutant = |it: &Mutant| {
        json!({
            "mutant": it.name,
            "file": it.path,
            "line": it.line,
            "function": it.function,
            "code": it.code,
            "kind": it.kind.name(),
            "operator": it.operator,
            "replacement": it.mutation.replacement,
            "runs": it.tally.runs,
            "failing": it.tally.failing,
            "timed_out": it.tally.timed_out,
        })
    };
    json!({
        "originals": seeded.originals,
        "operators": seeded.operators,
        "mutants": seeded.mutants.iter().map(mutant).collect::<Json>(),
    })
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(seeded: &Seeded, tool: &str) -> String {
    let Seeded { originals, operators, mutants } = seeded;
    let cells = |it: &Mutant| [it.name.clone(), fate(it.tally), escape::line(&it.place())];
    let rows: Vec<_> = mutants.iter().map(cells).collect();
    let [names, fates, places] = [0, 1, 2]
        .map(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0).min(50));
    let mut text = String::new();
    for ([name, fate, place], mutant) in rows.iter().zip(mutants) {
        let change = escape::clipped(&mutant.change(), 100);
        text += &format!("{name:names$}  {fate:fates$}  {place:places$}  {change}\n");
    }
    let sum = |of: fn(&Tally) -> usize| mutants.iter().map(|it| of(&it.tally)).sum::<usize>();
    let (failing, caught) = (sum(|it| it.failing), sum(|it| (it.failing > 0).into()));
    text += &format!(
        "\nSeeded {} among the {} that the runs reach, and {caught} changed a result.\n\
         That makes {failing} failing and {} passing runs, apart from your own.\n",
        words::count(mutants.len(), "fault"),
        words::count(*operators, "operator"),
        originals + sum(|it| it.runs) - failing,
    );
    text + &match failing {
        0 => "To get a failing one, give a higher --count or --runs.\n".to_owned(),
        _ if caught < 2 => format!("\nNext: {tool} learn --mutants\n"),
        _ => format!(
            "\nNext:\n  {tool} eval --by-mutant  # see how well that would find other faults\n  \
             {tool} learn --mutants   # learn an oracle from them\n"
        ),
    }
}

fn fate(tally: Tally) -> String {
    match tally {
        Tally { runs: 0, .. } => "did not start".to_owned(),
        Tally { runs, failing, timed_out: 0 } => format!("{failing} of {runs} fail"),
        Tally { runs, failing, timed_out } => format!("{failing} of {runs} fail, {timed_out} hung"),
    }
}
