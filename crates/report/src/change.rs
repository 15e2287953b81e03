//! A run's behaviour before and after a change.

use runsayer_api as api;
use runsayer_execute::change::BehaviourChange;
use runsayer_trace::{Behaviour, Output};

use crate::excerpt::{ExcerptLimits, SCREENFUL, titled};
use crate::{escape, words};

const BRIEF: ExcerptLimits = ExcerptLimits { lines: 6, elsewhere: "`--json`", ..SCREENFUL };
const WIDTH: usize = 40;
/// So many characters are shown before the first one that differs.
const LEAD: usize = 14;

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
    let [old, new] = texts([before, after]);
    let equal = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    let [old, new] =
        [(old, before), (new, after)].map(|(text, side)| match before.exit == after.exit {
            true => text_around(&text, equal),
            false if text.trim().is_empty() => words::exit(side.exit),
            false => format!("{} ({})", text_around(&text, equal), words::exit(side.exit)),
        });
    format!("{old} → {new}")
}

/// The input and both outputs, indented.
pub(crate) fn in_full(change: &BehaviourChange) -> String {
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
    titled("Input", &change.input.start, change.input.length, &BRIEF) + &outputs + &types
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
