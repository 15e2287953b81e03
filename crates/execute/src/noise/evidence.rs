//! What several attempts at one run, on each of two versions, say of a change. No I/O.
//!
//! One version is the witness. A token that varies among its attempts is ignored, as long as the
//! other version's is of the same kind and varies too. Everything else must be seen on both sides.

use std::collections::{BTreeSet, HashSet};

use runsayer_trace::{Comparison, Output};

use super::ordering::{self, sort_shuffled};
use super::tokens::{self, TokenKind};
use crate::structure::{Form, Node, OutputReader, Place};

/// So many characters before a token say which one of its line it is.
const LEAD: usize = 24;

/// The witness's attempts and the other version's. On each side the first is the one asked for.
pub(super) type Attempts<'a, T> = [&'a [T]; 2];

/// What the attempts show, by place.
#[derive(Debug, Default)]
pub(super) struct Evidence {
    /// Where the two versions never agree.
    pub changed: BTreeSet<String>,
    /// Where they agree only sometimes.
    pub flaky: BTreeSet<String>,
    /// Where a token or an order varies on the witness's side.
    pub ignored: BTreeSet<String>,
    /// Whether some word or number is the same every time.
    pub has_stable_part: bool,
}

/// How attempts are compared.
pub(super) struct EvidenceRules {
    /// It has only the tolerance, since the trees are scrubbed already.
    pub rounding: Comparison,
    pub is_unordered: bool,
}

impl EvidenceRules {
    pub fn weigh(&self, attempts: Attempts<Node>) -> Evidence {
        let [witness, other] = attempts.map(Vec::from_iter);
        let against = |other: &[&Node]| {
            let mut evidence = Evidence::default();
            self.nodes([&witness, other], &Place::general(), &mut evidence);
            evidence
        };
        let mut evidence = against(&other);
        // Each place may agree in some attempt, and yet no attempt agrees in all of them.
        let is_flaky = evidence.changed.is_empty() && !evidence.flaky.is_empty();
        if is_flaky && other.chunks(1).all(|attempt| !against(attempt).changed.is_empty()) {
            evidence.changed.clone_from(&evidence.flaky);
        }
        evidence
    }

    fn nodes(&self, sides: Attempts<&Node>, place: &Place, evidence: &mut Evidence) {
        let first = sides[0][0];
        if sides.concat().iter().all(|node| *node == first) {
            evidence.has_stable_part |= has_substance(first);
            return;
        }
        let here = if first.form == Form::Run { place.then("ending") } else { place.clone() };
        for [witness, other] in common_shapes(sides, |a, b| a.has_shape_of(b), &here, evidence) {
            self.alike_nodes([&witness, &other], place, evidence);
        }
    }

    /// They all have one shape.
    fn alike_nodes(&self, sides: Attempts<&Node>, place: &Place, evidence: &mut Evidence) {
        let (first, all, witnesses) = (sides[0][0], sides.concat(), sides[0].len());
        if first.form == Form::Value {
            let [witness, other] =
                sides.map(|side| Vec::from_iter(side.iter().map(|value| tokens::of(&value.text))));
            for [witness, other] in
                common_shapes([&witness, &other], |a, b| a.len() == b.len(), place, evidence)
            {
                self.values([&witness, &other], place, evidence);
            }
            return;
        }
        evidence.has_stable_part |= first.form == Form::Run && is_verdict(first);
        for (at, field) in first.fields.iter().enumerate() {
            let (fields, had) =
                (Vec::from_iter(all.iter().map(|node| &node.fields[at])), evidence.has_stable_part);
            self.nodes(fields.split_at(witnesses).into(), &place.of_field(first, field), evidence);
            evidence.has_stable_part &= had || field.name != OutputReader::TYPES;
        }
        let (lists, has_varied) = self.items_in_line(&all, witnesses);
        if has_varied {
            evidence.ignored.insert(format!("the order in {place}"));
        }
        for (at, item) in lists[0].iter().enumerate() {
            let items = Vec::from_iter(lists.iter().map(|list| list[at]));
            let place = match first.form {
                Form::Xml | Form::Element => place.then(&item.name),
                _ => place.of_item(first, at),
            };
            self.nodes(items.split_at(witnesses).into(), &place, evidence);
        }
    }

    /// Also says whether their order has varied.
    pub fn items_in_line<'n>(
        &self,
        all: &[&'n Node],
        witnesses: usize,
    ) -> (Vec<Vec<&'n Node>>, bool) {
        let may_vary = all[..witnesses].iter().any(|list| list.items != all[0].items);
        if all[0].items.len() > 1 && (self.is_unordered || may_vary) {
            let sorted = ordering::sorted(all, witnesses);
            if self.is_unordered || sorted.has_varied {
                return (sorted.lists, sorted.has_varied && !self.is_unordered);
            }
        }
        (all.iter().map(|list| Vec::from_iter(&list.items)).collect(), false)
    }

    /// They all have as many tokens.
    fn values(&self, sides: Attempts<Vec<&str>>, place: &Place, evidence: &mut Evidence) {
        let (first, mut all, witnesses) = (&sides[0][0], sides.concat(), sides[0].len());

        if sort_shuffled(&mut all, witnesses) {
            evidence.ignored.insert(format!("the order in {place}"));
        }
        for at in 0..first.len() {
            let column = Vec::from_iter(all.iter().map(|tokens| tokens[at]));
            let [witness, other] = column.split_at(witnesses).into();
            match self.token([witness, other]) {
                TokenVerdict::Stable => {
                    evidence.has_stable_part |= column[0].contains(char::is_alphanumeric)
                }
                TokenVerdict::Ignored => {
                    _ = evidence.ignored.insert(name_of_token(place, &all[0][..at]))
                }
                TokenVerdict::Flaky => {
                    _ = evidence.flaky.insert(name_of_token(place, &all[0][..at]))
                }
                TokenVerdict::Changed => {
                    _ = evidence.changed.insert(name_of_token(place, &all[0][..at]))
                }
            }
        }
    }

    fn token(&self, [witness, other]: Attempts<&str>) -> TokenVerdict {
        let same = |a: &str, b: &str| {
            a == b
                || self.rounding.same_output(&Output::of(a.as_bytes()), &Output::of(b.as_bytes()))
        };
        let is_constant = |tokens: &[&str]| tokens.iter().all(|token| same(token, tokens[0]));
        let overlaps = witness.iter().any(|own| other.iter().any(|token| same(own, token)));
        if is_constant(witness) {
            return match (overlaps, is_constant(other)) {
                (true, true) => TokenVerdict::Stable,
                (true, false) => TokenVerdict::Flaky,
                (false, _) => TokenVerdict::Changed,
            };
        }
        let all = [witness, other].concat();
        if !all.iter().any(|token| token.contains(|digit: char| digit.is_ascii_digit()))
            && TokenKind::of(all[0]) != TokenKind::Space
        {
            // Words that come up again are results, such as `true` and `false`, and no random names.
            if overlaps {
                return TokenVerdict::Flaky;
            } else if HashSet::<_>::from_iter(&all).len() < all.len() {
                return TokenVerdict::Changed;
            }
        }
        let repeats = [witness, other].map(|side| {
            Some(&side[1..]).filter(|repeats| repeats.len() > 1 && is_constant(repeats))
        });
        let has_settled =
            repeats[1].is_some_and(|repeats| !witness.iter().any(|own| same(own, repeats[0])));
        // Only the runs that were asked for are not confined, so they alone may see the real value.
        let is_only_confined = repeats.iter().all(Option::is_some)
            && !same(other[0], other[1])
            && !same(witness[0], other[0])
            && !tokens::has_time(witness[0]);
        let keeps_kind = witness
            .iter()
            .any(|own| other.iter().any(|token| TokenKind::of(own) == TokenKind::of(token)));
        if has_settled || is_only_confined || !keeps_kind {
            TokenVerdict::Changed
        } else {
            TokenVerdict::Ignored
        }
    }
}

enum TokenVerdict {
    Stable,
    Ignored,
    Flaky,
    Changed,
}

/// The attempts of each shape that both sides have. Each of those is compared by itself, so that a
/// crash which both versions sometimes have does not hide a change to their results.
fn common_shapes<T: Clone>(
    sides: Attempts<T>,
    is_alike: impl Fn(&T, &T) -> bool,
    place: &Place,
    evidence: &mut Evidence,
) -> Vec<[Vec<T>; 2]> {
    let mut shapes = Vec::<(&T, [Vec<T>; 2])>::new();
    for (side, attempts) in sides.into_iter().enumerate() {
        for attempt in attempts {
            let at = shapes
                .iter()
                .position(|(known, _)| is_alike(known, attempt))
                .unwrap_or(shapes.len());
            shapes.extend((at == shapes.len()).then(|| (attempt, Default::default())));
            shapes[at].1[side].push(attempt.clone());
        }
    }
    let count = shapes.len();
    shapes.retain(|(_, sides)| sides.iter().all(|side| !side.is_empty()));
    // A version that sometimes crashes on both sides may still give its results in a new shape.
    let has_own = |side: usize| {
        shapes.iter().map(|(_, sides)| sides[side].len()).sum::<usize>() < sides[side].len()
    };
    if shapes.is_empty() || has_own(0) && has_own(1) && count == shapes.len() + 2 {
        evidence.changed.insert(place.to_string());
    }
    if count > 2 || count == 2 && !shapes.is_empty() {
        evidence.flaky.insert(place.to_string());
    }
    shapes.into_iter().map(|(_, sides)| sides).collect()
}

/// As in `$.id`, or `line 2, after "took "`.
fn name_of_token(place: &Place, before: &[&str]) -> String {
    let is_steady = |token: &&&str| !token.contains(|digit: char| digit.is_ascii_digit());
    let mut lead = Vec::from_iter(before.iter().rev().take_while(is_steady).copied());
    lead.reverse();
    let lead = lead.concat();
    let lead: String = lead.chars().skip(lead.chars().count().saturating_sub(LEAD)).collect();
    match lead.contains(char::is_alphabetic) {
        true => format!("{place}, after {:?}", lead.trim_start_matches('"')),
        false => place.to_string(),
    }
}

/// A test's outcome is a result by itself, which a program's ending is not.
fn is_verdict(run: &Node) -> bool {
    run.text.starts_with("test ")
}

fn has_substance(node: &Node) -> bool {
    match node.form {
        Form::Value => node.text.contains(char::is_alphanumeric),
        Form::Opaque | Form::Run => true,
        _ => node.fields.iter().chain(&node.items).any(has_substance),
    }
}
