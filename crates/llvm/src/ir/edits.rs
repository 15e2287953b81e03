//! Changes to a module's text: insertions and replacements, and taking out its debug information.

use std::fmt::Write;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::syntax::{self, node_number};

/// Insertions at one place come out in the order of their ranks, and then as they were made.
#[derive(Default)]
pub struct TextEdits(Vec<(Range<usize>, u8, String)>);

impl TextEdits {
    pub fn insert(&mut self, at: usize, rank: u8, text: String) {
        self.0.push((at..at, rank, text));
    }

    /// `slice` is a part of `whole`, which the edits will be applied to.
    pub fn replace(&mut self, whole: &str, slice: &str, text: String) {
        let start = syntax::offset(whole, slice);
        self.0.push((start..start + slice.len(), u8::MAX, text));
    }

    /// None if two of them overlap.
    pub fn apply(mut self, text: &str) -> Option<String> {
        self.0.sort_by_key(|(span, rank, _)| (span.start, *rank));
        let (mut edited, mut done) = (String::with_capacity(text.len() * 3 / 2), 0);
        for (span, _, new) in &self.0 {
            edited.push_str(text.get(done..span.start)?);
            edited.push_str(new);
            done = span.end;
        }
        Some(edited + &text[done..])
    }
}

/// For a module whose build did not ask for any.
pub fn without_debug_info(text: &str, metadata: &[&str]) -> String {
    let (mut kept, mut wanted) = (String::with_capacity(text.len() / 2), Vec::new());
    for line in text.lines() {
        let is_node = line.starts_with('!') && line[1..].starts_with(|c: char| c.is_ascii_digit());
        let instruction = line.trim_ascii_start().trim_start_matches("tail ");
        let notes = ["#dbg_", "call void @llvm.dbg.", "declare void @llvm.dbg.", "!llvm.dbg.cu "];
        if is_node || notes.iter().any(|note| instruction.starts_with(note)) {
            continue;
        }
        let start = kept.len();
        add_without_attachments(line, &mut kept);
        wanted.extend(nodes_in(&kept[start..]));
        kept.push('\n');
    }
    let mut written = FxHashSet::default();
    while let Some(number) = wanted.pop() {
        let Some(node) = metadata.get(number as usize).filter(|_| written.insert(number)) else {
            continue;
        };
        // A loop's hints begin with where it lies in the source.
        let is_list = node.trim_start_matches("distinct ").starts_with("!{");
        let node = if is_list { node } else { "!{!\"location\"}" };
        wanted.extend(nodes_in(node));
        let _ = writeln!(kept, "!{number} = {node}");
    }
    kept
}

fn add_without_attachments(line: &str, kept: &mut String) {
    let is_debug = |name: &str| ["dbg", "heapallocsite", "DIAssignID"].contains(&name);
    if line.starts_with("define ") || line.starts_with("declare ") {
        let dbg = syntax::words(line).find(|word| *word == "!dbg");
        let (before, from) =
            line.split_at(dbg.map_or(line.len(), |word| syntax::offset(line, word)));
        kept.extend([before, from.splitn(3, ' ').nth(2).unwrap_or_default()]);
        return;
    }
    let (mut bare, mut others) = (line, Vec::new());
    while let Some((rest, name, node)) = syntax::split_attachment(bare) {
        others.extend((!is_debug(name)).then_some((name, node)));
        bare = rest;
    }
    kept.push_str(bare);
    others.iter().rev().for_each(|(name, node)| _ = write!(kept, ", !{name} !{node}"));
}

/// The numbered nodes that a line mentions outside its strings.
fn nodes_in(line: &str) -> impl Iterator<Item = u32> {
    let unquoted = line.contains('!').then(|| line.split('"').step_by(2)).into_iter().flatten();
    unquoted.flat_map(|text| text.split([' ', ',', '{', '}', '(', ')'])).filter_map(node_number)
}
