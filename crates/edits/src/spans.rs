//! Where the parts of an input are: tokens, the pieces between separators, and JSON values.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use serde_json::value::RawValue;

/// Values below this depth are taken whole.
const DEEPEST: usize = 32;

pub(crate) type Span = Range<usize>;

/// Runs of letters, runs of digits, and every other character alone.
pub(crate) fn tokens(text: &str) -> Vec<Span> {
    let sort = |character: char| {
        (character.is_ascii_digit(), character.is_alphabetic() || character == '_')
    };
    let (mut tokens, mut last) = (Vec::<Span>::new(), (false, false));
    for (at, character) in text.char_indices() {
        let end = at + character.len_utf8();
        match tokens.last_mut() {
            Some(token) if last != (false, false) && sort(character) == last => token.end = end,
            _ => tokens.push(at..end),
        }
        last = sort(character);
    }
    tokens
}

pub(crate) fn is_number(token: &str) -> bool {
    !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn is_word(token: &str) -> bool {
    token.starts_with(char::is_alphabetic)
}

/// Those that the text has, of the marks that commonly stand between the items of a list.
pub(crate) fn separators(text: &str) -> Vec<&'static str> {
    let all = ["\n\n", "\n", ";", ", ", ",", " ", "\t", "/", "|", "&", ".", ":", "-"];
    all.into_iter().filter(|separator| text.contains(separator)).collect()
}

pub(crate) fn pieces(text: &str, separator: &str) -> Vec<Span> {
    let mut start = 0;
    let span = |piece: &str| {
        let span = start..start + piece.len();
        start = span.end + separator.len();
        span
    };
    text.split(separator).map(span).collect()
}

/// What to cut out so that a list loses these items, and one separator for each.
pub(crate) fn with_separator(items: &[Span], gone: Range<usize>) -> Span {
    match (items[..gone.start].last(), items.get(gone.end)) {
        (_, Some(next)) => items[gone.start].start..next.start,
        (Some(before), None) => before.end..items[gone.end - 1].end,
        (None, None) => items[0].start..items[gone.end - 1].end,
    }
}

/// The text less the line breaks at its end, which edits leave alone.
pub(crate) fn body(text: &str) -> &str {
    text.trim_end_matches(['\r', '\n'])
}

/// The same for values that play the same part, in any document: their keys, and no index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PathHash(u64);

impl PathHash {
    pub fn then(self, step: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one((self.0, 1_u8, step)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum JsonKind {
    Object,
    Array,
    Text,
    Number,
    Boolean,
    Null,
}

/// What stays as it is in a JSON input.
#[derive(Clone, Debug, PartialEq)]
pub enum FixedParts {
    None,
    /// The value of this field of the root.
    Field(String),
    /// The input is a call's, in typed JSON. Its parameters stay, and so do the types and fields of
    /// its objects, the lengths of its tuples, and its names and references.
    Types,
}

pub(crate) struct JsonNode {
    pub kind: JsonKind,
    pub span: Span,
    pub path: PathHash,
    /// An array's elements, or an object's members with their keys.
    pub items: Vec<Span>,
    /// Its items may be edited, but none added, dropped or moved.
    pub has_fixed_items: bool,
}

impl JsonNode {
    /// The elements of one array may be of several kinds, each with a part of its own.
    pub fn role(&self) -> PathHash {
        self.path.then(self.kind)
    }
}

/// The root comes first. None unless the text is a JSON object or array. Fixed values are left out.
pub(crate) fn outline(text: &str, fixed: &FixedParts) -> Option<Vec<JsonNode>> {
    let root: &RawValue = serde_json::from_str(text).ok()?;
    let mut outliner = JsonOutliner { text, fixed, nodes: Vec::new() };
    root.get().starts_with(['{', '[']).then(|| {
        outliner.add(root, PathHash::default(), 0, ItemRule::Free);
        outliner.nodes
    })
}

/// What the value above an array asks of its items.
#[derive(Clone, Copy, PartialEq)]
enum ItemRule {
    Free,
    Fixed,
    /// Each is a key and its value.
    Pairs,
}

struct JsonOutliner<'t> {
    text: &'t str,
    fixed: &'t FixedParts,
    nodes: Vec<JsonNode>,
}

impl JsonOutliner<'_> {
    fn span(&self, value: &RawValue) -> Span {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        start..start + value.get().len()
    }

    fn add(&mut self, value: &RawValue, path: PathHash, depth: usize, rule: ItemRule) {
        let (raw, span, at) = (value.get(), self.span(value), self.nodes.len());
        let kind = match raw.as_bytes()[0] {
            b'{' => JsonKind::Object,
            b'[' => JsonKind::Array,
            b'"' => JsonKind::Text,
            b't' | b'f' => JsonKind::Boolean,
            b'n' => JsonKind::Null,
            _ => JsonKind::Number,
        };
        let mut children: Vec<(String, &RawValue)> = match kind {
            JsonKind::Object | JsonKind::Array if depth == DEEPEST => return,
            JsonKind::Object => match serde_json::from_str::<BTreeMap<_, _>>(raw) {
                Ok(members) => members.into_iter().collect(),
                // A key holds half of a surrogate pair.
                Err(_) => return,
            },
            JsonKind::Array => {
                let elements: Vec<_> = serde_json::from_str(raw).unwrap_or_default();
                elements.into_iter().map(|element| (String::new(), element)).collect()
            }
            _ => Vec::new(),
        };
        children.sort_by_key(|(_, child)| self.span(child).start);
        let mut end = span.start + 1;
        let is_typed = *self.fixed == FixedParts::Types;
        let has_fixed_items = rule == ItemRule::Fixed
            || is_typed && (depth == 0 || children.iter().any(|(key, _)| key.starts_with('$')));
        let own_type =
            children.iter().find(|(key, _)| is_typed && key == "$type").map(|(_, name)| name.get());
        self.nodes.push(JsonNode { kind, span, path, items: Vec::new(), has_fixed_items });
        for (key, child) in children {
            let item = self.text[end..].trim_start_matches([' ', '\t', '\r', '\n', ',']);
            end = self.span(child).end;
            self.nodes[at].items.push(self.text.len() - item.len()..end);
            let is_fixed = match self.fixed {
                FixedParts::None => false,
                FixedParts::Field(field) => depth == 0 && *field == key,
                FixedParts::Types => key.starts_with('$') && key != "$value",
            };
            let rule = match (rule, own_type) {
                (ItemRule::Pairs, _) | (_, Some("\"tuple\"")) => ItemRule::Fixed,
                (_, Some("\"map\"")) => ItemRule::Pairs,
                _ => ItemRule::Free,
            };
            if !is_fixed {
                self.add(child, path.then(&key), depth + 1, rule);
            }
        }
    }
}
