//! Where each value of a JSON document is in its text.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use serde_json::value::RawValue;

use crate::pieces::Span;

/// Values below this depth are taken whole.
const DEEPEST: usize = 32;

/// The same for values that play the same part, in any document: their keys, and no index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Place(u64);

impl Place {
    pub fn then(self, step: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one((self.0, 1_u8, step)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Object,
    Array,
    Text,
    Number,
    Truth,
    Null,
}

pub(crate) struct Node {
    pub kind: Kind,
    pub span: Span,
    pub place: Place,
    /// An array's elements, or an object's members with their keys.
    pub items: Vec<Span>,
}

impl Node {
    /// The elements of one array may be of several kinds, each with a part of its own.
    pub fn role(&self) -> Place {
        self.place.then(self.kind)
    }
}

/// The root comes first. None unless the text is a JSON object or array. The value of the root's
/// `fixed` key is left out.
pub(crate) fn outline(text: &str, fixed: Option<&str>) -> Option<Vec<Node>> {
    let root: &RawValue = serde_json::from_str(text).ok()?;
    let mut outliner = Outliner { text, fixed, nodes: Vec::new() };
    root.get().starts_with(['{', '[']).then(|| {
        outliner.add(root, Place::default(), 0);
        outliner.nodes
    })
}

struct Outliner<'t> {
    text: &'t str,
    fixed: Option<&'t str>,
    nodes: Vec<Node>,
}

impl Outliner<'_> {
    fn span(&self, value: &RawValue) -> Span {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        start..start + value.get().len()
    }

    fn add(&mut self, value: &RawValue, place: Place, depth: usize) {
        let (raw, span, at) = (value.get(), self.span(value), self.nodes.len());
        let kind = match raw.as_bytes()[0] {
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b'"' => Kind::Text,
            b't' | b'f' => Kind::Truth,
            b'n' => Kind::Null,
            _ => Kind::Number,
        };
        let mut children: Vec<(String, &RawValue)> = match kind {
            Kind::Object | Kind::Array if depth == DEEPEST => return,
            Kind::Object => match serde_json::from_str::<BTreeMap<_, _>>(raw) {
                Ok(members) => members.into_iter().collect(),
                // A key holds half of a surrogate pair.
                Err(_) => return,
            },
            Kind::Array => {
                let elements: Vec<_> = serde_json::from_str(raw).unwrap_or_default();
                elements.into_iter().map(|element| (String::new(), element)).collect()
            }
            _ => Vec::new(),
        };
        children.sort_by_key(|(_, child)| self.span(child).start);
        let mut end = span.start + 1;
        self.nodes.push(Node { kind, span, place, items: Vec::new() });
        for (key, child) in children {
            let item = self.text[end..].trim_start_matches([' ', '\t', '\r', '\n', ',']);
            end = self.span(child).end;
            self.nodes[at].items.push(self.text.len() - item.len()..end);
            if depth > 0 || self.fixed != Some(&key) {
                self.add(child, place.then(&key), depth + 1);
            }
        }
    }
}
