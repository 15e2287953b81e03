//! The ways to make an input smaller.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::json::quoted;
use crate::outline::{Kind, Node, outline};
use crate::pieces::{Span, body, is_number, pieces, separators, tokens, with_separator};
use crate::splice::Splice;

/// A long list is not cut finer than this, until it has become shorter.
const MOST_CHUNKS: usize = 64;
/// Each way to cut a JSON string is a copy of it.
const MOST_COPIED_BYTES: usize = 1 << 16;

/// Each makes it shorter, those that cut most first. The field `fixed` of a JSON object stays.
pub fn smaller(input: &[u8], fixed: Option<&str>) -> Vec<Splice> {
    let mut splices = match str::from_utf8(input) {
        Ok(text) => match outline(text, fixed) {
            Some(nodes) => nodes.iter().flat_map(|node| of_a_value(text, node)).collect(),
            None => of_a_text(body(text)),
        },
        Err(_) => chunks(input.len()).map(Splice::removal).collect(),
    };
    let mut seen = FxHashSet::default();
    splices.retain(|it| it.with.len() < it.span.len() && seen.insert(it.clone()));
    splices.sort_by_key(|it| Reverse(it.span.len() - it.with.len()));
    splices
}

/// All of so many items, each half of them, each quarter, and so on.
fn chunks(count: usize) -> impl Iterator<Item = Span> {
    let halved = |&size: &usize| (size > 1).then(|| size.div_ceil(2));
    let sizes = std::iter::successors(Some(count.max(1)), halved);
    let sizes = sizes.take_while(move |size| count / size <= MOST_CHUNKS);
    sizes.flat_map(move |size| (0..count).step_by(size).map(move |at| at..count.min(at + size)))
}

fn of_a_list(items: &[Span]) -> Vec<Splice> {
    chunks(items.len()).map(|gone| Splice::removal(with_separator(items, gone))).collect()
}

fn of_a_text(text: &str) -> Vec<Splice> {
    let lists = separators(text).into_iter().map(|separator| pieces(text, separator));
    let mut splices: Vec<_> = lists.flat_map(|items| of_a_list(&items)).collect();
    let tokens = tokens(text);
    splices.extend(of_a_list(&tokens));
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

fn of_a_value(document: &str, node: &Node) -> Vec<Splice> {
    let raw = &document[node.span.clone()];
    let whole = |new: String| Splice::new(node.span.clone(), new);
    match node.kind {
        Kind::Array | Kind::Object => of_a_list(&node.items),
        Kind::Number => {
            let shorter = of_a_text(raw).into_iter().map(|it| it.apply(raw.as_bytes()));
            let numbers = shorter.filter_map(|it| serde_json::from_slice(&it).ok());
            numbers.map(|number: serde_json::Number| whole(number.to_string())).collect()
        }
        Kind::Text => {
            let said: String = serde_json::from_str(raw).unwrap_or_default();
            let cuts = of_a_text(&said).into_iter().take((MOST_COPIED_BYTES / raw.len()).max(8));
            cuts.filter_map(|it| quoted(&it.apply(said.as_bytes()))).map(whole).collect()
        }
        Kind::Truth | Kind::Null => Vec::new(),
    }
}
