//! A run's behaviour before and after a change.

use runsayer_execute::change::BehaviourChange;
use runsayer_trace::{Behaviour, Output};
use serde_json::{Value as Json, json};

use crate::show::{Bounds, SCREENFUL, glimpse};
use crate::{escape, words};

const BRIEF: Bounds = Bounds { lines: 6, elsewhere: "`--json`", ..SCREENFUL };
const WIDTH: usize = 40;
/// So many characters are shown before the first one that differs.
const LEAD: usize = 14;

pub(crate) fn json(change: &BehaviourChange) -> Json {
    let side = |it: &Behaviour| {
        let (output, ended) = (String::from_utf8_lossy(&it.output().start), words::exit(it.exit));
        json!({"output": output, "length": it.output().length, "ended": ended})
    };
    json!({
        "run": change.run,
        "input": String::from_utf8_lossy(&change.input.start),
        "before": side(&change.before),
        "after": change.after.as_ref().map(side),
        "output_from": change.skipped,
    })
}

/// Both sides where they first differ, as in `91.80 → 82.62`.
pub(crate) fn brief(change: &BehaviourChange) -> String {
    let BehaviourChange { before, after: Some(after), .. } = change else {
        return "not run".to_owned();
    };
    if before == after {
        return format!("still {}", piece(&texts([before, after])[0], 0));
    }
    let [old, new] = texts([before, after]);
    let equal = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    let [old, new] =
        [(old, before), (new, after)].map(|(text, it)| match before.exit == after.exit {
            true => piece(&text, equal),
            false if text.trim().is_empty() => words::exit(it.exit),
            false => format!("{} ({})", piece(&text, equal), words::exit(it.exit)),
        });
    format!("{old} → {new}")
}

/// The input and both outputs, indented.
pub(crate) fn exhibit(change: &BehaviourChange) -> String {
    let first_line = first_different_line(change);
    let side = |title: &str, it: &Behaviour| {
        let lines = it.output().start.split_inclusive(|&byte| byte == b'\n');
        let from = lines.take(first_line).map(<[u8]>::len).sum::<usize>();
        let part = if from + change.skipped > 0 { ", from where they differ" } else { "" };
        let length = it.output().length.saturating_sub((from + change.skipped) as u64);
        glimpse(
            &format!("{title} ({}{part})", words::exit(it.exit)),
            &it.output().start[from..],
            length,
            &BRIEF,
        )
    };
    let outputs = match &change.after {
        Some(after) if *after == change.before => side("Before and after", after),
        Some(after) => side("Before", &change.before) + &side("After", after),
        None => side("Before", &change.before),
    };
    let types = change.after.as_ref().and_then(|after| changed_types([&change.before, after]));
    let types = types.iter().flatten().zip(["Type before", "Type after"]);
    let types: String =
        types.map(|(types, title)| glimpse(title, &types.start, types.length, &BRIEF)).collect();
    glimpse("Input", &change.input.start, change.input.length, &BRIEF) + &outputs + &types
}

/// 0 if it would be in view anyway.
fn first_different_line(change: &BehaviourChange) -> usize {
    let Some(after) = change.after.as_ref().filter(|it| it.output() != change.before.output())
    else {
        return 0;
    };
    let equal = change
        .before
        .output()
        .start
        .iter()
        .zip(&after.output().start)
        .take_while(|it| it.0 == it.1);
    Some(equal.filter(|it| *it.0 == b'\n').count()).filter(|&line| line >= BRIEF.lines).unwrap_or(0)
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
    let text = |it: &Behaviour| {
        String::from_utf8_lossy(&if is_stdout { &it.stdout } else { it.output() }.start)
            .into_owned()
    };
    [text(before), text(after)]
}

/// The part of a line around the character at `at`.
fn piece(text: &str, at: usize) -> String {
    let characters: Vec<_> = text.chars().collect();
    let at = at.min(characters.len());
    let start = characters[..at].iter().rposition(|&it| it == '\n').map_or(0, |it| it + 1);
    let line: Vec<_> = characters[start..].iter().take_while(|&&it| it != '\n').collect();
    let skipped = if at - start > WIDTH / 2 { at - start - LEAD } else { 0 };
    let shown = escape::clipped(&String::from_iter(line[skipped..].iter().copied()), WIDTH);
    match (skipped, shown.is_empty()) {
        (0, true) if start < characters.len() => "an empty line".to_owned(),
        (0, true) => "nothing".to_owned(),
        (0, false) => shown,
        _ => format!("…{shown}"),
    }
}
