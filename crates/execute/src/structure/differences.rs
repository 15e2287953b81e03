//! The parts in which two outputs differ, cut to what a person would read.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use runsayer_trace::Output;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use super::node::{Form, Node, Place};
use super::reading::OutputReader;
use super::{json, xml};

pub(crate) const MOST_PARTS: usize = 20;
/// Of each side of each run of changed lines.
const MOST_LINES: usize = 12;
const CONTEXT: usize = 1;
const WIDTH: usize = 160;
/// So many characters of a long line are kept before its first difference.
const LEAD: usize = 40;
/// After this, the diff of two long outputs is true but not the shortest.
const TIME_TO_ALIGN: Duration = Duration::from_millis(200);

/// A value, a cell, an element or some lines of text, before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DifferingPart {
    /// Such as `$.items[2].price`, `row 3, total`, `/order/@id` or `line 4`.
    pub place: String,
    /// Whether a path leads to it, and not only a line's number.
    pub is_field: bool,
    pub lines: Vec<(LineMark, String)>,
}

/// Which versions have a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineMark {
    Both,
    Before,
    After,
}

/// The first parts that differ. JSON, tables and XML are compared by structure, unless they differ
/// only in layout.
pub fn between_texts(before: &str, after: &str) -> Vec<DifferingPart> {
    let mut reader = OutputReader::default();
    let mut parts = |is_layout_strict| {
        reader.options.is_layout_strict = is_layout_strict;
        let [before, after] =
            [before, after].map(|text| reader.output(&Output::of(text.as_bytes())));
        between(&before, &after)
    };
    Some(parts(false)).filter(|parts| !parts.is_empty()).unwrap_or_else(|| parts(true))
}

pub(crate) fn between(before: &Node, after: &Node) -> Vec<DifferingPart> {
    let mut finder = PartFinder { parts: Vec::new(), deadline: Instant::now() + TIME_TO_ALIGN };
    finder.compare(before, after, &Place::default());
    finder.parts.truncate(MOST_PARTS);
    finder.parts
}

struct PartFinder {
    parts: Vec<DifferingPart>,
    deadline: Instant,
}

impl PartFinder {
    fn is_full(&self) -> bool {
        self.parts.len() >= MOST_PARTS
    }

    fn compare(&mut self, before: &Node, after: &Node, place: &Place) {
        // A digest would show nothing, so the bytes are left to whoever shows the outputs.
        if before == after || self.is_full() || [before.form, after.form].contains(&Form::Opaque) {
            return;
        } else if (before.form, &before.name) != (after.form, &after.name) {
            return self.replace(Some(before), Some(after), place);
        }
        match before.form {
            Form::Value => return self.compare_values(before, after, place),
            Form::Text => {
                let [before, after] = [before, after]
                    .map(|text| Vec::from_iter(text.items.iter().map(|line| &*line.text)));
                return self.compare_lines([&before, &after], place);
            }
            _ if before.text != after.text => {
                let what = match before.form {
                    Form::Run => place.then("ending"),
                    Form::Table => place.then("header"),
                    _ => place.clone(),
                };
                self.replace(
                    Some(&Node::value(&before.text)),
                    Some(&Node::value(&after.text)),
                    &what,
                );
            }
            _ => {}
        }
        let fields = before.fields.iter().chain(&after.fields);
        for name in BTreeSet::from_iter(fields.map(|field| &field.name)) {
            // Other values mostly have other types too, which would only repeat the difference.
            if before.form == Form::Run && name == OutputReader::TYPES && !self.parts.is_empty() {
                continue;
            }
            let [old, new] = [before, after].map(|node| {
                Some(
                    &node.fields
                        [node.fields.binary_search_by(|field| field.name.cmp(name)).ok()?],
                )
            });
            let place = place.of_field(before, old.or(new).expect("one of them has it"));
            match old.zip(new) {
                Some((old, new)) => self.compare(old, new, &place),
                None => self.replace(old, new, &place),
            }
        }
        self.compare_items(before, after, place);
    }

    fn compare_items(&mut self, before: &Node, after: &Node, place: &Place) {
        let steps = self.align(&before.items, &after.items);
        let changed =
            steps.iter().map(DiffOp::as_tag_tuple).filter(|step| step.0 != DiffTag::Equal);
        for (_, mut old, mut new) in changed {
            while !self.is_full() {
                match (old.next(), new.next()) {
                    (Some(old), Some(new)) => self.compare(
                        &before.items[old],
                        &after.items[new],
                        &place.of_item(after, new),
                    ),
                    (Some(old), None) => {
                        self.replace(before.items.get(old), None, &place.of_item(before, old))
                    }
                    (None, Some(new)) => {
                        self.replace(None, after.items.get(new), &place.of_item(after, new))
                    }
                    (None, None) => break,
                }
            }
        }
    }

    fn compare_values(&mut self, before: &Node, after: &Node, place: &Place) {
        let texts = [before, after].map(|value| {
            let text = serde_json::from_str(&value.text).unwrap_or_else(|_| value.text.clone());
            Some(text).filter(|text: &String| text.trim_end().contains('\n'))
        });
        match texts {
            [Some(old), Some(new)] if old != new => {
                let [old, new] =
                    [&old, &new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
                self.compare_lines([&old, &new], &place.then(", "));
            }
            _ => self.replace(Some(before), Some(after), place),
        }
    }

    fn compare_lines(&mut self, [before, after]: [&[&str]; 2], place: &Place) {
        for hunk in group_diff_ops(self.align(before, after), CONTEXT).iter().take(MOST_PARTS) {
            let (mut lines, mut first) = (Vec::new(), None);
            for (tag, old, new) in hunk.iter().map(DiffOp::as_tag_tuple) {
                if tag == DiffTag::Equal {
                    lines.extend(
                        before[old]
                            .iter()
                            .map(|line| (LineMark::Both, around(without_ending(line), ""))),
                    );
                } else {
                    first.get_or_insert(new.start + 1);
                    lines.extend(changed_lines(
                        LineMark::Before,
                        &before[old.clone()],
                        &after[new.clone()],
                    ));
                    lines.extend(changed_lines(LineMark::After, &after[new], &before[old]));
                }
            }
            lines.truncate(4 * MOST_LINES);
            let place = place.then(&format!("line {}", first.unwrap_or(1))).to_string();
            self.parts.push(DifferingPart { place, is_field: false, lines });
        }
    }

    fn replace(&mut self, before: Option<&Node>, after: Option<&Node>, place: &Place) {
        let [old, new] = [before, after].map(|node| node.map(written));
        let line = |mark, own: &Option<String>, other: &Option<String>| {
            Some((mark, around(own.as_ref()?, other.as_deref().unwrap_or_default())))
        };
        let lines = [line(LineMark::Before, &old, &new), line(LineMark::After, &new, &old)];
        let (is_field, lines) = (!place.is_whole(), lines.into_iter().flatten().collect());
        self.parts.push(DifferingPart { place: place.to_string(), is_field, lines });
    }

    fn align<T: Ord + std::hash::Hash>(&self, before: &[T], after: &[T]) -> Vec<DiffOp> {
        capture_diff_slices_deadline(Algorithm::Myers, before, after, Some(self.deadline))
    }
}

/// `others` are the lines that the other version has in their place.
fn changed_lines(mark: LineMark, lines: &[&str], others: &[&str]) -> Vec<(LineMark, String)> {
    let shown = |(at, line): (usize, &&str)| {
        let other = others.get(at).copied().unwrap_or_default();
        // An ending is shown only where nothing else would tell the two apart.
        let is_its_ending = line.trim_end() == other.trim_end() && at < others.len();
        match is_its_ending {
            true => (mark, around(line, other)),
            false => (mark, around(without_ending(line), other)),
        }
    };
    let mut shown = Vec::from_iter(lines.iter().enumerate().take(MOST_LINES).map(shown));
    shown.extend(
        (lines.len() > MOST_LINES).then(|| (mark, format!("… {} more", lines.len() - MOST_LINES))),
    );
    shown
}

fn without_ending(line: &str) -> &str {
    line.strip_suffix('\n').unwrap_or(line)
}

/// As much of a long text as shows where it first differs from the other.
fn around(text: &str, other: &str) -> String {
    let length = text.chars().count();
    let equal = text.chars().zip(other.chars()).take_while(|(own, other)| own == other).count();
    let start = if equal + LEAD > WIDTH { equal - LEAD } else { 0 };
    let Range { start, end } =
        if length.max(other.chars().count()) > WIDTH { start..start + WIDTH } else { 0..length };
    let gap = |is_cut| if is_cut { "…" } else { "" };
    let kept: String = text.chars().take(end).skip(start).collect();
    format!("{}{kept}{}", gap(start > 0), gap(end < length))
}

/// On one line, in its own format.
fn written(node: &Node) -> String {
    let items = |separator| Vec::from_iter(node.items.iter().map(written)).join(separator);
    let fields = |separator, write: fn(&Node) -> String| {
        Vec::from_iter(node.fields.iter().map(write)).join(separator)
    };
    match node.form {
        Form::Value if node.text.is_empty() => "\"\"".to_owned(),
        Form::Value | Form::Opaque | Form::Run => node.text.clone(),
        Form::Text if node.items.is_empty() => "nothing".to_owned(),
        Form::Text | Form::Xml => without_ending(&items("")).to_owned(),
        Form::Documents => items("\n"),
        Form::List => format!("[{}]", items(", ")),
        Form::Object => format!(
            "{{{}}}",
            fields(", ", |field| format!("{}: {}", json::key_of(&field.name), written(field)))
        ),
        Form::Table => format!("a table of {}", node.text),
        Form::Row => fields(", ", |cell| format!("{}={}", cell.name, cell.text)),
        Form::Element => {
            let attributes = fields("", |field| format!(" {}={:?}", &field.name[2..], field.text));
            let child = |item: &Node| match item.form == Form::Element || item.name == xml::TEXT {
                true => written(item),
                false => format!("<!--{}-->", item.text),
            };
            let (name, children) =
                (&node.name[1..], String::from_iter(node.items.iter().map(child)));
            format!("<{name}{attributes}>{children}</{name}>")
        }
    }
}
