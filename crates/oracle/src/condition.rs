//! A literal as one line of an oracle file: `NAME`, `not NAME`, `NAME > 2.5` or `not NAME < 1`.

use std::collections::BTreeMap;

use runsayer_learn::{Cut, FactId, FactKey, Literal};

use crate::BadOracle;

/// It depends on nothing but the fact, so learning again leaves the unchanged lines of a file alone.
pub(crate) fn name(key: &FactKey) -> String {
    format!("{}-{:012x}", key.family, key.id().shuffled(0) >> 16)
}

pub(crate) fn write(literal: &Literal, name: &str) -> String {
    let not = if literal.negated { "not " } else { "" };
    match literal.cut {
        None => format!("{not}{name}"),
        Some(Cut::Above(bound)) => format!("{not}{name} > {bound:?}"),
        Some(Cut::Below(bound)) => format!("{not}{name} < {bound:?}"),
    }
}

pub(crate) fn read(text: &str, facts: &BTreeMap<String, FactId>) -> Result<Literal, BadOracle> {
    let damaged = |how: &str| BadOracle::Damaged(format!("the condition {text:?} {how}"));
    let bound = |word: &str| {
        let number = word.parse().ok().filter(|number: &f64| !number.is_nan());
        number.ok_or_else(|| damaged("has no number for its threshold"))
    };
    let words: Vec<_> = text.split_whitespace().collect();
    let affirmed = words.strip_prefix(&["not"]);
    let (name, cut) = match *affirmed.unwrap_or(&words) {
        [name] => (name, None),
        [name, ">", number] => (name, Some(Cut::Above(bound(number)?))),
        [name, "<", number] => (name, Some(Cut::Below(bound(number)?))),
        _ => return Err(damaged("is not of the form [not] FACT [> NUMBER | < NUMBER]")),
    };
    let fact = *facts.get(name).ok_or_else(|| damaged("names no fact of the file"))?;
    Ok(Literal { fact, cut, negated: affirmed.is_some() })
}
