//! The faults that were seeded, and what became of each.

use runsayer_api as api;
use runsayer_workflow::mutate::{Mutant, MutantCounts, MutateResult};

use crate::{escape, words};

pub fn json(seeded: &MutateResult) -> api::MutateDocument {
    let mutants = seeded.mutants.iter().map(|mutant| api::MutantRow {
        mutant: mutant.name.clone(),
        file: mutant.path.clone(),
        line: mutant.line,
        function: mutant.function.clone(),
        code: mutant.code.clone(),
        kind: mutant.kind.name(),
        operator: mutant.operator.clone(),
        replacement: mutant.mutation.replacement.clone(),
        runs: mutant.tally.runs,
        failing: mutant.tally.failing,
        timed_out: mutant.tally.timed_out,
    });
    let MutateResult { originals, operators, .. } = *seeded;
    api::MutateDocument { originals, operators, mutants: mutants.collect() }
}

pub fn text(seeded: &MutateResult, tool: &str) -> String {
    let MutateResult { originals, operators, mutants } = seeded;
    let column = |cell: fn(&Mutant) -> String| words::aligned(mutants.iter().map(cell), 50);
    let names = column(|mutant| mutant.name.clone());
    let outcomes = column(|mutant| outcome(mutant.tally));
    let places = column(|mutant| escape::line(&mutant.place()));
    let mut text = String::new();
    for (row, mutant) in mutants.iter().enumerate() {
        let change = escape::clipped(&mutant.change(), 100);
        text += &format!("{}  {}  {}  {change}\n", names[row], outcomes[row], places[row]);
    }
    let sum = |of: fn(&MutantCounts) -> usize| {
        mutants.iter().map(|mutant| of(&mutant.tally)).sum::<usize>()
    };
    let (failing, caught) = (sum(|tally| tally.failing), sum(|tally| (tally.failing > 0).into()));
    text += &format!(
        "\nSeeded {} among the {} that the runs reach, and {caught} changed a result.\n\
         That makes {failing} failing and {} passing runs, apart from your own.\n",
        words::count(mutants.len(), "fault"),
        words::count(*operators, "operator"),
        originals + sum(|tally| tally.runs) - failing,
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

fn outcome(tally: MutantCounts) -> String {
    match tally {
        MutantCounts { runs: 0, .. } => "did not start".to_owned(),
        MutantCounts { runs, failing, timed_out: 0 } => format!("{failing} of {runs} fail"),
        MutantCounts { runs, failing, timed_out } => {
            format!("{failing} of {runs} fail, {timed_out} hung")
        }
    }
}
