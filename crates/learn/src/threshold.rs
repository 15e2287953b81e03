//! How a measure is said to stand to a threshold.

use crate::facts::shown_number;
use crate::{Cut, Family, Literal};

/// Names that oracle files may hold and that claim too much: the family, the words, and true ones.
const FORMER_NAMES: [(&str, &str, &str); 9] = [
    ("ends", "the first time, ", "the first numeric value of "),
    ("ends", "the last time, ", "the last numeric value of "),
    ("range", "at its least, ", "the lowest value seen for "),
    ("range", "at its greatest, ", "the highest value seen for "),
    ("brink", ", the size of ", ", the least size seen for "),
    ("turns", "the most times in one call", "the most times seen in one call"),
    ("turns", " under way at once", " seen to be open at once"),
    ("amount", "\" in the ", "\" tokens seen in the "),
    ("passage", "the output's lines less", "the output's lines seen less"),
];

/// `name` is that of the literal's measure.
pub(crate) fn sentence(name: &str, literal: &Literal) -> String {
    let family = Family::of(literal.fact);
    let name = (FORMER_NAMES.iter())
        .filter(|(owner, ..)| family.is_some_and(|family| family.name == *owner))
        .fold(name.to_owned(), |name, (_, former, present)| name.replacen(former, present, 1));
    let Some(cut) = literal.cut else { return format!("{name} was measured") };
    if family.is_some_and(|family| family.unobserved.is_some()) {
        return format!("{name} was {}", counts(cut, literal.negated));
    }
    // A denial also holds in a run that has no such number, as when it never reached the site.
    let (side, bound) = match (cut, literal.negated) {
        (Cut::Above(bound), false) => (" was above", bound),
        (Cut::Below(bound), false) => (" was below", bound),
        (Cut::Above(bound), true) => (", if there was one, was at most", bound),
        (Cut::Below(bound), true) => (", if there was one, was at least", bound),
    };
    format!("{name}{side} {}", shown_number(bound))
}

/// Every run has a count, so a denial is just the other side.
fn counts(cut: Cut, negated: bool) -> String {
    let (highest_below, is_above) = match cut {
        Cut::Above(bound) => (bound.floor(), !negated),
        Cut::Below(bound) => (bound.ceil() - 1.0, negated),
    };
    match highest_below {
        _ if is_above => format!("{} or more", shown_number(highest_below + 1.0)),
        0.0 => "0".to_owned(),
        _ => format!("{} or less", shown_number(highest_below)),
    }
}
