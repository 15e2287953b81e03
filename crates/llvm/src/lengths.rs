//! Finds, by their names and types, the field or parameter that says how long a C array is.

use crate::abi::{Extent, PointerUse};
use crate::debug::{DiNode, TypeClass};

/// A field or a parameter: its name and its type.
pub type Declared<'n, 'd> = (&'n str, DiNode<'d>);

const LENGTHS: [&str; 4] = ["len", "length", "size", "sz"];
const COUNTS: [&str; 9] = ["n", "count", "cnt", "num", "nb", "nmemb", "used", "argc", "nitems"];
const CAPACITIES: [&str; 3] = ["cap", "capacity", "max"];
/// A pointer with such a name leads to whatever its neighbour counts.
const BUFFERS: [&str; 17] = [
    "data", "buf", "buffer", "ptr", "p", "s", "str", "src", "dst", "dest", "in", "input", "out",
    "base", "arr", "array", "argv",
];

/// Whether the name is that of several things.
pub fn is_plural(name: &str) -> bool {
    let name = name.trim_end_matches('_').to_lowercase();
    let is_singular = ["ss", "us", "options", "opts", "params", "stats", "settings"];
    name.len() > 1 && name.ends_with('s') && !is_singular.iter().any(|end| name.ends_with(end))
        || ["arr", "array", "argv"].contains(&name.as_str())
}

pub fn of_field(fields: &[Declared], position: usize) -> Extent {
    let (name, kind) = fields[position];
    let Some(item) = item_of(kind) else { return Extent::default() };
    let length = find(fields, position, true);
    let is_array = length.is_some() && (item.class() != TypeClass::Struct || is_plural(name));
    Extent { usage: if is_array { PointerUse::Array } else { PointerUse::Unknown }, length }
}

fn item_of(kind: DiNode) -> Option<DiNode> {
    matches!(kind.class(), TypeClass::Pointer | TypeClass::Array).then(|| kind.target())?
}

/// The position of the length or the end of the pointer at `position`. Unless it `may_be_far`, only
/// a neighbour or a name such as `items_len` will do.
pub fn find(all: &[Declared], position: usize, may_be_far: bool) -> Option<u32> {
    let (pointer, kind) = all[position];
    let (pointer, item) = (pointer.trim_matches('_').to_lowercase(), item_of(kind));
    let is_text = item.is_some_and(|item| item.class() == TypeClass::Char);
    // How well the other one fits; the least is the best.
    let rank = |other: usize| {
        let (name, kind) = (all[other].0.trim_matches('_').to_lowercase(), all[other].1);
        let is_next = other == position + 1;
        if let Some(other_item) = item_of(kind).and_then(DiNode::plain) {
            let is_end = is_next && ["end", "last"].contains(&name.as_str());
            let is_start = ["begin", "first", "start"].contains(&pointer.as_str());
            return (is_end && is_start && item?.is_type(other_item)).then_some(0);
        }
        matches!(kind.class(), TypeClass::Signed | TypeClass::Unsigned).then_some(())?;
        let stems = [pointer.as_str(), pointer.trim_end_matches('s')];
        let own = stems.iter().find_map(|stem| name.strip_prefix(stem).or(name.strip_suffix(stem)));
        let is_length = |word: &str| LENGTHS.contains(&word) || COUNTS.contains(&word);
        if own.is_some_and(|word| is_length(word.trim_matches('_'))) {
            return Some(0);
        }
        // The `size` or `count` beside a file's `name` is not that of the name.
        let is_of_text = is_next && name.starts_with("len")
            || is_next && BUFFERS.contains(&pointer.as_str()) && kind.size() == 8;
        match name.as_str() {
            _ if is_text && !is_of_text => None,
            // In `data, len, out`, it is that of `data`.
            _ if (1..position).contains(&other) && item_of(all[other - 1].1).is_some() => None,
            word if is_length(word) && is_next => Some(1),
            word if is_length(word) && (may_be_far || other + 1 == position) => Some(2),
            word if CAPACITIES.contains(&word) && is_next => Some(3),
            _ => None,
        }
    };
    let ranked =
        (0..all.len()).filter_map(|other| Some((rank(other)?, other.abs_diff(position), other)));
    ranked.min().map(|(_, _, other)| other as u32)
}
