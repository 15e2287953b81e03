//! Edits of one value of a JSON document, which leave it a JSON document.

use fastrand::Rng;
use serde_json::value::RawValue;

use crate::outline::{Kind, Node};
use crate::pieces::with_separator;
use crate::splice::{Edit, Splice};
use crate::stock::Stock;
use crate::{numbers, text};

/// A long string has more to edit than a number has.
pub(crate) fn weight(node: &Node) -> usize {
    match node.kind {
        Kind::Text => 2 + node.span.len().min(120) / 6,
        Kind::Number | Kind::Array => 3,
        Kind::Object => 2,
        Kind::Truth | Kind::Null => 1,
    }
}

/// None when the edit that was drawn does not apply.
pub(crate) fn edit(document: &str, node: &Node, stock: &Stock, random: &mut Rng) -> Option<Edit> {
    let (raw, is_root) = (&document[node.span.clone()], node.place == Default::default());
    let whole = |way, new: &str| Some((way, Splice::new(node.span.clone(), new)));
    match (random.u8(..16), node.kind) {
        (0 | 1, _) if !is_root => whole("known value", stock.value(node.role(), random)?),
        (2, _) if !is_root && random.bool() => {
            whole("any known value", stock.value(node.place, random)?)
        }
        (_, Kind::Truth) => whole("truth", if raw == "true" { "false" } else { "true" }),
        (_, Kind::Null) => whole("fill", random.choice(["0", "1", "-1", "2"])?),
        (_, Kind::Number) => {
            let (way, splice) = numbers::edit(raw, &stock.numbers, random)?;
            serde_json::from_slice::<&RawValue>(&splice.apply(raw.as_bytes())).ok()?;
            Some((way, splice.shifted(node.span.start)))
        }
        (_, Kind::Text) => {
            let said: String = serde_json::from_str(raw).ok()?;
            let donor = stock.text(node.role(), random).filter(|_| random.u8(..4) > 0);
            let (way, splice) = text::edit(&said, donor.unwrap_or(&said), stock, random)?;
            whole(way, &quoted(&splice.apply(said.as_bytes()))?)
        }
        (_, Kind::Array | Kind::Object) => of_items(document, node, stock, random),
    }
}

pub(crate) fn quoted(said: &[u8]) -> Option<String> {
    serde_json::to_string(str::from_utf8(said).ok()?).ok()
}

fn of_items(document: &str, node: &Node, stock: &Stock, random: &mut Rng) -> Option<Edit> {
    let (items, is_array) = (&node.items, node.kind == Kind::Array);
    let separator = match &items[..] {
        [first, second, ..] => &document[first.end..second.start],
        _ if document.contains(", ") => ", ",
        _ => ",",
    };
    let option = random.choice(&stock.options).filter(|_| !is_array && random.bool());
    let (add, known) = match option {
        Some(option) => ("add an option", Some(option.as_str())),
        None => ("add an item", stock.item(node.role(), random)),
    };
    let is_new = |member: &&str| {
        let key = |member: &str| member.split_once(':').map(|it| it.0.trim().to_owned());
        is_array || items.iter().all(|item| key(&document[item.clone()]) != key(member))
    };
    let Some(at) = random.choice(0..items.len()) else {
        return Some((add, Splice::insertion(node.span.start + 1, known?)));
    };
    let (span, item) = (items[at].clone(), &document[items[at].clone()]);
    let other = &document[random.choice(items)?.clone()];
    Some(match random.u8(..if is_array { 10 } else { 4 }) {
        0 => ("drop an item", Splice::removal(with_separator(items, at..at + 1))),
        1 => (add, Splice::insertion(span.end, [separator, known.filter(is_new)?].concat())),
        2 => (add, Splice::insertion(span.start, [known.filter(is_new)?, separator].concat())),
        3 | 4 => ("drop an item", Splice::removal(with_separator(items, at..at + 1))),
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
