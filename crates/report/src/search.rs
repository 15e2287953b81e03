//! What a diff's search found, what it left unreached, and which new tests tell the versions apart.

use runsayer_api as api;
use runsayer_execute::diff::Diff;
use runsayer_execute::search::{FoundExample, NewTests, SearchFindings, UnreachedLines};

use crate::{escape, search_inputs, words};

const MOST_NAMED: usize = 5;
const LINE_WIDTH: usize = 160;
/// So many characters are shown before the first one that differs.
const LEAD: usize = 40;

/// As in "`Cart.total` returns something else".
pub(crate) fn title(example: &FoundExample) -> String {
    format!("`{}` {}", escape::line(&example.function()), example.kind.words().1)
}

/// The call, and then its two results as the lines of a diff.
pub(crate) fn example_lines(example: &FoundExample) -> Vec<String> {
    let [before, after] = [0, 1].map(|side| example.shown(side));
    let marked = |mark: char, own: &str, other: &str| {
        let others = other.lines().chain(std::iter::repeat(""));
        Vec::from_iter(
            own.lines()
                .zip(others)
                .map(|(line, other)| format!("{mark} {}", near_difference(line, other))),
        )
    };
    let source = example.source.lines().map(|line| format!("  {}", escape::line(line)));
    source.chain(marked('-', &before, &after)).chain(marked('+', &after, &before)).collect()
}

fn near_difference(line: &str, other: &str) -> String {
    let equal = line.chars().zip(other.chars()).take_while(|(own, other)| own == other).count();
    let skipped = if equal + LEAD > LINE_WIDTH { equal - LEAD } else { 0 };
    let shown = escape::clipped(&String::from_iter(line.chars().skip(skipped)), LINE_WIDTH);
    if skipped > 0 { format!("…{shown}") } else { shown }
}

fn listed<'n>(names: impl IntoIterator<Item = &'n String>) -> String {
    let names = Vec::from_iter(names);
    let shown =
        Vec::from_iter(names.iter().take(MOST_NAMED).map(|name| escape::line(name))).join(", ");
    match names.len().saturating_sub(MOST_NAMED) {
        0 => shown,
        more => format!("{shown} and {} more", words::grouped(more)),
    }
}

pub(crate) fn set_apart(diff: &Diff) -> impl Iterator<Item = (String, &FoundExample)> {
    let examples = diff.search.iter().flat_map(|search| search.examples.values());
    examples.filter_map(|example| {
        let reason = example.set_apart?.words().1;
        Some((format!("Set apart, since {reason}: {}.", title(example)), example))
    })
}

pub(crate) fn reservation(search: &SearchFindings) -> Option<&'static str> {
    let was_tried = search.obstacle.is_some() || !search.language.is_empty();
    if was_tried && search.compared + search.inputs_compared == 0 {
        Some("the changed code could not be searched")
    } else {
        (!search.unreached.is_empty()).then_some("some changed lines never ran")
    }
}

pub(crate) fn notes(search: &SearchFindings) -> String {
    let mut notes = Vec::new();
    let functions = words::count(search.changed_functions.len(), "changed function");
    match &search.obstacle {
        Some(cause) => notes.push(format!("There was no search, since {}.", escape::line(cause))),
        None if search.compared > 0 => notes.push(format!(
            "Searched {functions}, starting from {}.",
            words::count(search.seeds, "call")
        )),
        None if !search.language.is_empty() => {
            notes.push(format!("No call through the {functions} could be made on both versions, so there was no search."));
        }
        None => {}
    }
    let unreached = Vec::from_iter(search.unreached.iter().map(place));
    let NewTests { fail_on_base, pass_on_base, not_run_on_base } = &search.new_tests;
    let lists = [
        ("Nothing reached these changed lines", Vec::from_iter(&unreached)),
        ("Not compared, since it varies from run to run", Vec::from_iter(&search.flaky)),
        ("Not searched, since confinement stopped it", Vec::from_iter(&search.stopped)),
        ("New tests that fail on the base, and so show the change", Vec::from_iter(fail_on_base)),
        ("New tests that pass on the base too", Vec::from_iter(pass_on_base)),
        ("New tests that cannot run on the base", Vec::from_iter(not_run_on_base)),
    ];
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    notes.extend(lists.map(|(what, names)| format!("{what}: {}.", listed(names))));
    search_inputs::notes(search) + &String::from_iter(notes.into_iter().map(|note| note + "\n"))
}

fn place(UnreachedLines { path, lines }: &UnreachedLines) -> String {
    if lines.is_empty() {
        format!("{path} (never loaded)")
    } else {
        format!("{path}:{}", words::ranges(lines).replace(", ", ","))
    }
}

pub(crate) fn json(search: &SearchFindings) -> api::DiffSearchSummary {
    let example = |(run, example): (&String, &FoundExample)| api::FoundExampleRow {
        run: run.clone(),
        function: example.call.step.function.clone(),
        kind: example.kind.words().0,
        code: example.source.clone(),
        before: example.shown(0),
        after: example.shown(1),
        through: example.through.clone(),
        set_apart: example.set_apart.map(|reason| reason.words().0),
    };
    let (set_apart, examples) = search
        .examples
        .iter()
        .map(example)
        .chain(search_inputs::rows(search))
        .partition(|row| row.set_apart.is_some());
    api::DiffSearchSummary {
        changed_functions: search.changed_functions.clone(),
        searched: search.compared + search.inputs_compared > 0,
        examples,
        set_apart,
        flaky: search.flaky.clone(),
        stopped: search.stopped.clone(),
        obstacle: search.obstacle.clone(),
        unreached: search
            .unreached
            .iter()
            .map(|own| (own.path.clone(), own.lines.clone()))
            .collect(),
        new_tests_failing_on_base: search.new_tests.fail_on_base.clone(),
        new_tests_passing_on_base: search.new_tests.pass_on_base.clone(),
        new_tests_not_run_on_base: search.new_tests.not_run_on_base.clone(),
    }
}
