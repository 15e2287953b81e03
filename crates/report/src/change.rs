//! A run's behaviour before and after a change.

use runsayer_api as api;
use runsayer_execute::change::BehaviourChange;
use runsayer_execute::structure::{DifferingPart, LineMark};
use runsayer_trace::{Behaviour, Output};

use crate::excerpt::{ExcerptLimits, SCREENFUL, indented, titled};
use crate::summary::code;
use crate::{escape, text_diff, words};

const BRIEF: ExcerptLimits = ExcerptLimits { lines: 6, elsewhere: "`--json`", ..SCREENFUL };
const WIDTH: usize = 40;
/// So many characters are shown before the first one that differs.
const LEAD: usize = 14;
/// Of a diff: beside a group, and where one run is looked at.
const FEW_LINES: usize = 8;
const MANY_LINES: usize = 30;
/// So many changes get a diff in a summary.
const MOST_IN_MARKDOWN: usize = 8;

pub(crate) fn json(change: &BehaviourChange) -> api::ChangeRow {
    let side = |behaviour: &Behaviour| api::ResultExcerpt {
        output: words::lossy(&behaviour.output().start),
        length: behaviour.output().length,
        ended: words::exit(behaviour.exit),
    };
    api::ChangeRow {
        run: change.run.clone(),
        input: words::lossy(&change.input.start),
        before: side(&change.before),
        after: change.after.as_ref().map(side),
        output_from: change.skipped,
        diff: text_diff::lines(&change.differences, usize::MAX),
    }
}

/// Both sides where they first differ, as in `91.80 → 82.62`.
pub(crate) fn brief(change: &BehaviourChange) -> String {
    let BehaviourChange { before, after: Some(after), .. } = change else {
        return "not run".to_owned();
    };
    if before == after {
        return format!("still {}", text_around(&texts([before, after])[0], 0));
    }
    let first = change
        .differences
        .first()
        .filter(|_| before.exit == after.exit && changed_types([before, after]).is_none());
    let [old, new] = first.map_or_else(|| texts([before, after]), first_changed_lines);
    let equal = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    let [old, new] =
        [(old, before), (new, after)].map(|(text, side)| match before.exit == after.exit {
            true => text_around(&text, equal),
            false if text.trim().is_empty() => words::exit(side.exit),
            false => format!("{} ({})", text_around(&text, equal), words::exit(side.exit)),
        });
    let place = first.filter(|part| part.is_field).map(|part| escape::line(&part.place) + ": ");
    format!("{}{old} → {new}", place.unwrap_or_default())
}

fn first_changed_lines(part: &DifferingPart) -> [String; 2] {
    [LineMark::Before, LineMark::After].map(|side| {
        let line = part.lines.iter().find(|(mark, _)| *mark == side);
        line.map(|(_, text)| format!("{text}\n")).unwrap_or_default()
    })
}

/// A few lines of its diff, unless [`brief`] shows all that differs.
pub(crate) fn beyond_brief(change: &BehaviourChange, indent: &str) -> String {
    let is_short = |part: &DifferingPart| {
        let [old, new] = [LineMark::Before, LineMark::After].map(|side| {
            Vec::from_iter(
                part.lines.iter().filter(|(mark, _)| *mark == side).map(|(_, text)| text),
            )
        });
        [old, new]
            .iter()
            .all(|lines| lines.len() <= 1 && lines.iter().all(|text| text.chars().count() <= WIDTH))
    };
    match &change.differences[..] {
        [part] if is_short(part) => String::new(),
        parts => indented(&text_diff::lines(parts, FEW_LINES), indent),
    }
}

/// The diffs of the first few, each under its title and its run's name.
pub(crate) fn markdown<'c>(changes: impl Iterator<Item = (String, &'c BehaviourChange)>) -> String {
    let block = |(title, change): (String, &BehaviourChange)| {
        let lines = text_diff::lines(&change.differences, MANY_LINES);
        format!("\n{title}{}:\n\n{}", code(&change.run), text_diff::markdown(&lines))
    };
    changes
        .filter(|(_, change)| !change.differences.is_empty())
        .take(MOST_IN_MARKDOWN)
        .map(block)
        .collect()
}

/// The input and what differs, or else the outputs, indented.
pub(crate) fn in_full(change: &BehaviourChange) -> String {
    let input = titled("Input", &change.input.start, change.input.length, &BRIEF);
    if !change.differences.is_empty() {
        let lines = text_diff::lines(&change.differences, MANY_LINES);
        return format!("{input}  Before (-) and after (+)\n{}", indented(&lines, "    "));
    }
    let first_line = first_different_line(change);
    let side = |title: &str, side: &Behaviour| {
        let lines = side.output().start.split_inclusive(|&byte| byte == b'\n');
        let from = lines.take(first_line).map(<[u8]>::len).sum::<usize>();
        let part = if from + change.skipped > 0 { ", from where they differ" } else { "" };
        let length = side.output().length.saturating_sub((from + change.skipped) as u64);
        let title = format!("{title} ({}{part})", words::exit(side.exit));
        titled(&title, &side.output().start[from..], length, &BRIEF)
    };
    let outputs = match &change.after {
        Some(after) if *after == change.before => side("Before and after", after),
        Some(after) => side("Before", &change.before) + &side("After", after),
        None => side("Before", &change.before),
    };
    let types = change.after.as_ref().and_then(|after| changed_types([&change.before, after]));
    let types = types.iter().flatten().zip(["Type before", "Type after"]);
    let types: String =
        types.map(|(types, title)| titled(title, &types.start, types.length, &BRIEF)).collect();
    input + &outputs + &types
}

/// 0 if it would be in view anyway.
fn first_different_line(change: &BehaviourChange) -> usize {
    let before = change.before.output();
    let after = change.after.as_ref().map(Behaviour::output);
    let Some(after) = after.filter(|&after| after != before) else { return 0 };
    let equal = before.start.iter().zip(&after.start).take_while(|(old, new)| old == new);
    let line = equal.filter(|&(&byte, _)| byte == b'\n').count();
    if line >= BRIEF.lines { line } else { 0 }
}

/// The types of two results that have the same text, if they differ.
fn changed_types([before, after]: [&Behaviour; 2]) -> Option<[&Output; 2]> {
    let types = [before.result_types()?, after.result_types()?];
    (before.output() == after.output() && types[0] != types[1]).then_some(types)
}

/// The main outputs, unless only their types differ, or only stdout.
fn texts([before, after]: [&Behaviour; 2]) -> [String; 2] {
    if let Some(types) = changed_types([before, after]) {
        return types.map(|types| types.text().into_owned());
    }
    let is_stdout = before.output() == after.output() && before.stdout != after.stdout;
    let text = |side: &Behaviour| {
        words::lossy(&if is_stdout { &side.stdout } else { side.output() }.start)
    };
    [text(before), text(after)]
}

/// The part of a line around the character at `at`.
fn text_around(text: &str, at: usize) -> String {
    let characters: Vec<_> = text.chars().collect();
    let at = at.min(characters.len());
    let start = characters[..at].iter().rposition(|&c| c == '\n').map_or(0, |at| at + 1);
    let line: Vec<_> = characters[start..].iter().take_while(|&&c| c != '\n').collect();
    let skipped = if at - start > WIDTH / 2 { at - start - LEAD } else { 0 };
    let shown = escape::clipped(&String::from_iter(line[skipped..].iter().copied()), WIDTH);
    match (skipped, shown.is_empty()) {
        (0, true) if start < characters.len() => "an empty line".to_owned(),
        (0, true) => "nothing".to_owned(),
        (0, false) => shown,
        _ => format!("…{shown}"),
    }
}
