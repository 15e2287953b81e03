//! What a diff's search near its inputs found.

use runsayer_api as api;
use runsayer_execute::search::{InputExample, SearchFindings};
use runsayer_trace::Behaviour;

use crate::{change, escape, excerpt, words};

const INPUT_LINES: usize = 8;
const LINE_WIDTH: usize = 160;

/// As in "`total` returns something else".
pub(crate) fn title(example: &InputExample) -> String {
    let names = example.through.iter().filter_map(|name| runsayer_trace::words(name).next_back());
    let names = Vec::from_iter(names.take(3).map(|name| format!("`{}`", escape::line(name))));
    format!("a new input through {} {}", names.join(", "), example.words())
}

/// The input, and then where its two results differ.
pub(crate) fn example_lines(example: &InputExample) -> Vec<String> {
    let input = example.change.input.text();
    let shown = input.lines().take(INPUT_LINES).map(|line| escape::clipped(line, LINE_WIDTH));
    let more = (input.lines().count() > INPUT_LINES).then(|| "…".to_owned());
    let mut lines = Vec::from_iter(shown.chain(more).map(|line| format!("  {line}")));
    lines.push(change::brief(&example.change));
    lines
}

/// The examples that are set apart, and how far the search went.
pub(crate) fn notes(search: &SearchFindings) -> String {
    let apart = search.input_examples.values().filter_map(|example| {
        let (reason, lines) = (example.set_apart?.words().1, example_lines(example));
        Some(format!(
            "Set apart, since {reason}: {}.\n{}",
            title(example),
            excerpt::indented(&lines, "  ")
        ))
    });
    let extent = format!("Searched near {}.\n", words::count(search.seeds, "input"));
    let extent = (search.inputs_compared > 0).then_some(extent);
    apart.chain(extent).collect()
}

pub(crate) fn rows(search: &SearchFindings) -> impl Iterator<Item = api::FoundExampleRow> {
    let shown = |side: &Behaviour| words::lossy(&side.output().start);
    search.input_examples.iter().map(move |(run, example)| api::FoundExampleRow {
        run: run.clone(),
        function: example.through.first().cloned().unwrap_or_default(),
        kind: example.kind.words().0,
        code: words::lossy(&example.change.input.start),
        before: shown(&example.change.before),
        after: example.change.after.as_ref().map(shown).unwrap_or_default(),
        through: example.through.clone(),
        set_apart: example.set_apart.map(|reason| reason.words().0),
    })
}
