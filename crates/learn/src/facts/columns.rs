//! The columns of a table in an input or output, each with the cells that stand for all of its own.

use runsayer_trace::{Digest, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{form, tokens};

pub(super) const MOST_COLUMNS: usize = 64;
/// Of each column: so many of its distinct cells, and so many that are the first of their sort.
const FIRST_CELLS: usize = 256;
const MOST_SORTS: usize = 32;
/// A text's sort is the form of so many of its tokens.
const TOKENS_OF_A_SORT: usize = 6;

pub(super) struct DocumentTable {
    /// None if only its start was read, and then the columns' counts say nothing either.
    pub rows: Option<u64>,
    pub columns: Vec<DocumentColumn>,
}

pub(super) struct DocumentColumn {
    pub name: String,
    /// The most unusual first, since their own parts have room for fewer.
    pub cells: Vec<Value>,
    pub nulls: u64,
    /// How many cells, nulls aside, equal an earlier one.
    pub repeats: u64,
}

#[derive(Default)]
pub(super) struct ColumnSampler {
    /// Digests of the cells so far, each with whether it is null.
    seen: FxHashMap<Digest, bool>,
    sorts: FxHashSet<String>,
    first_of_sorts: Vec<Value>,
    first: Vec<Value>,
    /// The least and the greatest: of numbers, of times, and of texts by length.
    extremes: [Option<[(f64, Value); 2]>; 3],
    nulls: u64,
    repeats: u64,
}

impl ColumnSampler {
    /// `value` is asked for only if no earlier cell had this `text`.
    pub fn add(&mut self, text: &str, value: impl FnOnce() -> Value) {
        let digest = Digest::of(text.as_bytes());
        if let Some(&is_null) = self.seen.get(&digest) {
            *(if is_null { &mut self.nulls } else { &mut self.repeats }) += 1;
            return;
        }
        let value = value();
        self.seen.insert(digest, value == Value::Null);
        self.nulls += u64::from(value == Value::Null);
        if let Some((scale, size)) = size_of_cell(&value).filter(|(_, size)| !size.is_nan()) {
            let ends =
                self.extremes[scale].get_or_insert_with(|| [0, 1].map(|_| (size, value.clone())));
            if size < ends[0].0 || size > ends[1].0 {
                ends[usize::from(size > ends[1].0)] = (size, value.clone());
            }
        }
        if self.sorts.len() < MOST_SORTS && self.sorts.insert(sort_of_cell(text, &value)) {
            self.first_of_sorts.push(value);
        } else if self.first.len() < FIRST_CELLS {
            self.first.push(value);
        }
    }

    pub fn finish(self, name: &str) -> DocumentColumn {
        let extremes = self.extremes.into_iter().flatten().flatten().map(|(_, value)| value);
        let cells = extremes.chain(self.first_of_sorts).chain(self.first).collect();
        DocumentColumn { name: name.to_owned(), cells, nulls: self.nulls, repeats: self.repeats }
    }
}

/// A position in [`ColumnSampler::extremes`], and the size to compare there.
fn size_of_cell(value: &Value) -> Option<(usize, f64)> {
    match value {
        Value::Time { seconds, .. } => Some((1, *seconds as f64)),
        Value::Text { length, .. } => Some((2, *length as f64)),
        _ => Some((0, value.number()?)),
    }
}

fn sort_of_cell(text: &str, value: &Value) -> String {
    let mut sort: String = tokens(text).take(TOKENS_OF_A_SORT).map(form).collect();
    let traits =
        [value.number() == Some(0.0), text.is_ascii(), text.starts_with(char::is_uppercase)];
    sort.extend(traits.map(|holds| if holds { '+' } else { '-' }));
    sort
}
