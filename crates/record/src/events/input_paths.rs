//! Keeps the input's own path out of a trace.
//!
//! A corpus is often sorted into folders such as `crashes/`, so a rule could learn the label from it.

use std::path::Path;

use runsayer_trace::{Flags, Range, Trace, Value};

/// A shorter file name could be in the program's data by chance.
const SHORTEST_TELLING_NAME: usize = 5;

/// Replaces each path, wherever a value holds it, with the name that stands for it.
pub fn hide_paths(trace: &mut Trace, paths: &[(String, &str)]) {
    let changed: Vec<bool> = (trace.values.iter_mut())
        .map(|value| paths.iter().fold(false, |any, (path, name)| hide(value, path, name) | any))
        .collect();
    let is_changed = |id: runsayer_trace::ValueId| changed[id.0 as usize];
    let mut tainted = vec![false; trace.summaries.len()];
    for event in trace.events.iter().filter(|event| event.value.is_some_and(is_changed)) {
        let summary = &mut trace.summaries[event.site.0 as usize];
        (summary.flags, summary.lengths) = (Flags::default(), None);
        tainted[event.site.0 as usize] = true;
    }
    // The probe counted the real path, so these summaries are made again from the sample.
    for event in trace.events.iter().filter(|event| tainted[event.site.0 as usize]) {
        let Some(value) = event.value.map(|id| &trace.values[id.0 as usize]) else { continue };
        let summary = &mut trace.summaries[event.site.0 as usize];
        summary.flags = summary.flags.with(Flags::of(value));
        let length = value.length().map(|length| Range::of(length as f64));
        summary.lengths = Range::join(summary.lengths, length);
    }
}

/// Says whether it changed anything.
fn hide(value: &mut Value, path: &str, name: &str) -> bool {
    let hide_all = |values: &mut dyn Iterator<Item = &mut Value>| {
        values.fold(false, |any, value| hide(value, path, name) | any)
    };
    match value {
        Value::Text { start, length } => hide_in_text(start, length, path, name),
        Value::Bytes { start, length } => {
            str::from_utf8(start).map(str::to_owned).is_ok_and(|mut text| {
                let has_path = text.is_ascii() && hide_in_text(&mut text, length, path, name);
                *start = text.into_bytes();
                has_path
            })
        }
        Value::Sequence { items, length, last, .. } if are_parts_of(items, path) => {
            let name = Value::Text { start: name.to_owned(), length: name.len() as u64 };
            (*items, *length, *last) = (vec![name], 1, None);
            true
        }
        Value::Sequence { items, last, .. } => {
            hide_all(&mut items.iter_mut().chain(last.as_deref_mut()))
        }
        Value::Set { items, .. } => hide_all(&mut items.iter_mut()),
        Value::Map { entries, .. } => hide_all(&mut entries.iter_mut().flat_map(|(k, v)| [k, v])),
        Value::Object { type_name, fields } => {
            let has_path = hide_all(&mut fields.iter_mut().map(|(_, field)| field));
            // What else a path object holds depends on the path.
            if has_path && type_name.ends_with("Path") {
                fields.clear();
            }
            has_path
        }
        _ => false,
    }
}

fn hide_in_text(start: &mut String, length: &mut u64, path: &str, name: &str) -> bool {
    let before = start.chars().count() as u64;
    if start.contains(path) {
        *start = start.replace(path, name);
        *length = length.saturating_sub(before) + start.chars().count() as u64;
    } else if is_part_of_path(start, *length > before, path) {
        (*start, *length) = (name.to_owned(), name.len() as u64);
    } else {
        return false;
    }
    true
}

/// Whether the text is the path's start, its folder, or an end of it that has the file's name.
fn is_part_of_path(text: &str, is_cut: bool, path: &str) -> bool {
    if is_cut {
        return path.starts_with(text);
    }
    // A folder with one name holds every input, so it tells nothing.
    let folder =
        path.rsplit_once('/').map(|(folder, _)| folder).filter(|folder| folder.contains('/'));
    let is_telling = text.len() >= SHORTEST_TELLING_NAME && text.contains(['.', '/']);
    folder.is_some_and(|folder| text.ends_with(folder))
        || is_telling && path.ends_with(text) && Path::new(path).ends_with(text)
}

/// Whether the items are the path's first folders, one by one.
fn are_parts_of(items: &[Value], path: &str) -> bool {
    let is_part = |(item, part): (&Value, &str)| matches!(item, Value::Text { start, .. } if start.trim_matches('/') == part);
    let parts = || path.trim_start_matches("./").split('/');
    items.len() > 1 && items.len() <= parts().count() && items.iter().zip(parts()).all(is_part)
}
