//! Blanks out what varies, so that a diff shows only what has changed.

use super::evidence::EvidenceRules;
use super::ordering::sort_shuffled;
use super::tokens::{self, TokenKind};
use crate::structure::{Form, Node};

/// Stands for a token that varies, where a difference is shown.
const VARIES: &str = "<varies>";

/// The first of these attempts on one version, with a mark for each token that varies.
pub(super) fn marked(rules: &EvidenceRules, attempts: &[&Node]) -> Node {
    let first = attempts[0];
    let alike = Vec::from_iter(attempts.iter().copied().filter(|node| node.has_shape_of(first)));
    if alike.iter().all(|node| *node == first) {
        return if rules.is_unordered { first.clone().sorted() } else { first.clone() };
    }
    let mut text = first.text.clone();
    if first.form == Form::Value {
        let mut all = Vec::from_iter(alike.iter().map(|value| tokens::of(&value.text)));
        let length = all[0].len();
        all.retain(|tokens| tokens.len() == length);
        let witnesses = all.len();
        sort_shuffled(&mut all, witnesses);
        let shown = |at: usize| {
            if all.iter().all(|tokens| tokens[at] == all[0][at]) { all[0][at] } else { VARIES }
        };
        text = (0..length).map(shown).collect();
    }
    let field =
        |at: usize| marked(rules, &Vec::from_iter(alike.iter().map(|node| &node.fields[at])));
    let (lists, has_varied) = rules.items_in_line(&alike, alike.len());
    let item = |at: usize| marked(rules, &Vec::from_iter(lists.iter().map(|list| list[at])));
    let mut items = Vec::from_iter((0..first.items.len()).map(item));
    if has_varied || rules.is_unordered {
        items.sort();
    }
    Node {
        form: first.form,
        name: first.name.clone(),
        text,
        fields: (0..first.fields.len()).map(field).collect(),
        items,
    }
}

/// Gives a tree the marks of the other version's, wherever the rest of a value agrees. With
/// `only_numbers`, that is for a duration or the like which happened to be the same every time.
pub(super) fn mark_like(own: &mut Node, other: &Node, only_numbers: bool) {
    if other.text.contains(VARIES) {
        let [own_text, other_text] =
            [&own.text, &other.text].map(|text| text.replace(VARIES, "\0"));
        let [own_tokens, other_tokens] = [&own_text, &other_text].map(|text| tokens::of(text));
        let fits = |(own, other): (&&str, &&str)| {
            own == other
                || *other == "\0" && (!only_numbers || TokenKind::of(own) == TokenKind::Number)
        };
        if own_tokens.len() == other_tokens.len() && own_tokens.iter().zip(&other_tokens).all(fits)
        {
            own.text.clone_from(&other.text);
        }
    }
    for field in &mut own.fields {
        let partner = other.fields.binary_search_by(|other| other.name.cmp(&field.name));
        partner.into_iter().for_each(|at| mark_like(field, &other.fields[at], only_numbers));
    }
    own.items
        .iter_mut()
        .zip(&other.items)
        .for_each(|(item, other)| mark_like(item, other, only_numbers));
}
