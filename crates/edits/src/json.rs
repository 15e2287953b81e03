//! Edits of one value of a JSON document, which leave it a JSON document.

use fastrand::Rng;
use serde_json::value::RawValue;

use crate::dictionary::EditDictionary;
use crate::spans::{JsonKind, JsonNode, with_separator};
use crate::splice::{Edit, Splice};
use crate::text::{edit_number, edit_text};

/// A long string has more to edit than a number has.
pub(crate) fn weight(node: &JsonNode) -> usize {
    match node.kind {
        JsonKind::Text => 2 + node.span.len().min(120) / 6,
        JsonKind::Number | JsonKind::Array => 3,
        JsonKind::Object => 2,
        JsonKind::Boolean | JsonKind::Null => 1,
    }
}

/// None when the edit that was drawn does not apply.
pub(crate) fn edit(
    document: &str,
    node: &JsonNode,
    dict: &EditDictionary,
    random: &mut Rng,
) -> Option<Edit> {
    let (raw, is_root) = (&document[node.span.clone()], node.path == Default::default());
    let whole = |operator, new: &str| Some((operator, Splice::new(node.span.clone(), new)));
    match (random.u8(..16), node.kind) {
        (0 | 1, _) if !is_root => whole("known value", dict.value(node.role(), random)?),
        (2, _) if !is_root && random.bool() => {
            whole("any known value", dict.value(node.path, random)?)
        }
        (_, JsonKind::Boolean) => whole("truth", if raw == "true" { "false" } else { "true" }),
        (_, JsonKind::Null) => whole("fill", random.choice(["0", "1", "-1", "2"])?),
        (_, JsonKind::Number) => {
            let (operator, splice) = edit_number(raw, &dict.numbers, random)?;
            serde_json::from_slice::<&RawValue>(&splice.apply(raw.as_bytes())).ok()?;
            Some((operator, splice.shifted(node.span.start)))
        }
        (_, JsonKind::Text) => {
            let content: String = serde_json::from_str(raw).ok()?;
            let donor = dict.text(node.role(), random).filter(|_| random.u8(..4) > 0);
            let (operator, splice) = edit_text(&content, donor.unwrap_or(&content), dict, random)?;
            whole(operator, &quoted(&splice.apply(content.as_bytes()))?)
        }
        _ if node.has_fixed_items => None,
        (_, JsonKind::Array | JsonKind::Object) => edit_items(document, node, dict, random),
    }
}

pub(crate) fn quoted(content: &[u8]) -> Option<String> {
    serde_json::to_string(str::from_utf8(content).ok()?).ok()
}

fn edit_items(
    document: &str,
    node: &JsonNode,
    dict: &EditDictionary,
    random: &mut Rng,
) -> Option<Edit> {
    let (items, is_array) = (&node.items, node.kind == JsonKind::Array);
    let separator = match &items[..] {
        [first, second, ..] => &document[first.end..second.start],
        _ if document.contains(", ") => ", ",
        _ => ",",
    };
    let option = random.choice(&dict.options).filter(|_| !is_array && random.bool());
    let (add, known) = match option {
        Some(option) => ("add an option", Some(option.as_str())),
        None => ("add an item", dict.item(node.role(), random)),
    };
    let is_new = |member: &&str| {
        let key = |member: &str| member.split_once(':').map(|(name, _)| name.trim().to_owned());
        is_array || items.iter().all(|item| key(&document[item.clone()]) != key(member))
    };
    let Some(at) = random.choice(0..items.len()) else {
        return Some((add, Splice::insertion(node.span.start + 1, known?)));
    };
    let (span, item) = (items[at].clone(), &document[items[at].clone()]);
    let other = &document[random.choice(items)?.clone()];
    Some(match random.u8(..if is_array { 10 } else { 4 }) {
        0 | 3 | 4 => ("drop an item", Splice::removal(with_separator(items, at..at + 1))),
        1 => (add, Splice::insertion(span.end, [separator, known.filter(is_new)?].concat())),
        2 => (add, Splice::insertion(span.start, [known.filter(is_new)?, separator].concat())),
        5 => ("drop the rest", Splice::removal(with_separator(items, at..items.len()))),
        6 | 7 => ("repeat an item", Splice::insertion(span.end, [separator, other].concat())),
        8 => ("copy an item", Splice::new(span, other)),
        _ => {
            let next = items.get(at + 1)?.clone();
            let swapped = [&document[next.clone()], separator, item].concat();
            ("swap items", Splice::new(span.start..next.end, swapped))
        }
    })
}
