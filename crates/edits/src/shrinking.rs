//! The ways to make an input smaller, for delta debugging along its structure.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::json::quoted;
use crate::spans::{
    FixedParts, JsonKind, JsonNode, Span, body, is_number, outline, pieces, separators, tokens,
    with_separator,
};
use crate::splice::Splice;

/// A long list is not cut finer than this, until it has become shorter.
const MOST_CHUNKS: usize = 64;
/// Each way to cut a JSON string is a copy of it.
const MOST_COPIED_BYTES: usize = 1 << 16;

/// Each makes it shorter, those that cut most first.
pub fn reductions(input: &[u8], fixed: &FixedParts) -> Vec<Splice> {
    let mut splices = match str::from_utf8(input) {
        Ok(text) => match outline(text, fixed) {
            Some(nodes) => nodes.iter().flat_map(|node| reduce_value(text, node)).collect(),
            None => reduce_text(body(text)),
        },
        Err(_) => chunks(input.len()).map(Splice::removal).collect(),
    };
    let mut seen = FxHashSet::default();
    splices.retain(|splice| splice.with.len() < splice.span.len() && seen.insert(splice.clone()));
    splices.sort_by_key(|splice| Reverse(splice.span.len() - splice.with.len()));
    splices
}

/// All of so many items, each half of them, each quarter, and so on.
pub(crate) fn chunks(count: usize) -> impl Iterator<Item = Span> {
    let halved = |&size: &usize| (size > 1).then(|| size.div_ceil(2));
    let sizes = std::iter::successors(Some(count.max(1)), halved);
    let sizes = sizes.take_while(move |size| count / size <= MOST_CHUNKS);
    sizes.flat_map(move |size| (0..count).step_by(size).map(move |at| at..count.min(at + size)))
}

fn reduce_list(items: &[Span]) -> Vec<Splice> {
    chunks(items.len()).map(|gone| Splice::removal(with_separator(items, gone))).collect()
}

pub(crate) fn reduce_text(text: &str) -> Vec<Splice> {
    let lists = separators(text).into_iter().map(|separator| pieces(text, separator));
    let mut splices: Vec<_> = lists.flat_map(|items| reduce_list(&items)).collect();
    let tokens = tokens(text);
    splices.extend(reduce_list(&tokens));
    for (at, span) in tokens.iter().enumerate().take(MOST_CHUNKS) {
        // A token often has to go together with its neighbour, as a sign or a bracket does.
        let ends = tokens[at + 1..].iter().take(3).map(|last| last.end);
        splices.extend(ends.map(|end| Splice::removal(span.start..end)));
        let token = &text[span.clone()];
        if is_number(token) {
            let shorter = ["0", "1", &token[..token.len().div_ceil(2)], &token[..token.len() - 1]];
            splices.extend(shorter.map(|new| Splice::new(span.clone(), new)));
        } else if let Some((middle, _)) = token.char_indices().nth(token.chars().count() / 2) {
            splices.push(Splice::removal(span.start + middle..span.end));
        }
    }
    splices
}

fn reduce_value(document: &str, node: &JsonNode) -> Vec<Splice> {
    let raw = &document[node.span.clone()];
    let whole = |new: String| Splice::new(node.span.clone(), new);
    match node.kind {
        _ if node.has_fixed_items => Vec::new(),
        JsonKind::Array | JsonKind::Object => reduce_list(&node.items),
        JsonKind::Number => {
            let shorter = reduce_text(raw).into_iter().map(|splice| splice.apply(raw.as_bytes()));
            let numbers = shorter.filter_map(|bytes| serde_json::from_slice(&bytes).ok());
            numbers.map(|number: serde_json::Number| whole(number.to_string())).collect()
        }
        JsonKind::Text => {
            let content: String = serde_json::from_str(raw).unwrap_or_default();
            let cuts =
                reduce_text(&content).into_iter().take((MOST_COPIED_BYTES / raw.len()).max(8));
            cuts.filter_map(|splice| quoted(&splice.apply(content.as_bytes()))).map(whole).collect()
        }
        JsonKind::Boolean | JsonKind::Null => Vec::new(),
    }
}
