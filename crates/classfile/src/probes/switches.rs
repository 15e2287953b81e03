//! Probes for a switch: each arm is a branch that is true when it is reached.

use std::collections::BTreeMap;

use runsayer_trace::{Outcome, SiteKind};

use super::plan::Plan;
use crate::flow::{Shape, Term};
use crate::format::{Op, Type};

/// How far above an arm's first statement its label is looked for.
const MOST_LINES_TO_A_LABEL: u32 = 3;

pub fn add(plan: &mut Plan) {
    for index in plan.open_instructions() {
        let Op::Switch { default, cases } = plan.code.op(index) else { continue };
        let [key] = plan.flow.inputs(index);
        // A switch on strings starts with one on their hashes.
        if key.text.ends_with(".hashCode()") {
            continue;
        }
        let mut arms = BTreeMap::from([(*default, Vec::new())]);
        for (number, target) in cases.iter().filter(|case| case.1 != *default) {
            let number = Term::new(Type::Int, number.to_string()).shaped(Shape::Literal);
            arms.entry(*target).or_default().push(number.taken_as(key.kind).text);
        }
        for (target, keys) in arms {
            // Where `break` leads too, the switch has ended.
            let is_entered = |&from: &usize| {
                from == index || from + 1 == target && plan.code.op(from).falls_through()
            };
            if !plan.is_open(target) || !plan.flow.predecessors(target).iter().all(is_entered) {
                continue;
            }
            let tokens = match keys.as_slice() {
                [] => format!("{} matched no case", key.text),
                keys => format!("{} == {}", key.text, keys.join(" or ")),
            };
            let text = label(plan, index, target).unwrap_or(&tokens);
            let site = plan.site(SiteKind::Branch, target, text, tokens.as_bytes());
            plan.count_arrivals(target, (site, Outcome::TRUE));
        }
    }
}

/// Such as `case RED`. Only the source has names for the numbers.
fn label<'s>(plan: &Plan<'_, 's>, switch: usize, arm: usize) -> Option<&'s str> {
    let line = plan.code.lines[arm];
    let first = line.saturating_sub(MOST_LINES_TO_A_LABEL).max(plan.code.lines[switch] + 1);
    let mut lines = (first..=line).rev().map(|line| plan.table.source_line(line));
    let text = lines.find(|text| text.starts_with("case ") || text.starts_with("default"))?;
    let is_end = |at: usize| {
        let is_quoted = ['"', '\''].iter().any(|&quote| text[..at].matches(quote).count() % 2 == 1);
        !is_quoted && [":", "->", "=>"].iter().any(|end| text[at..].starts_with(end))
    };
    let end = text.char_indices().map(|(at, _)| at).find(|&at| is_end(at))?;
    Some(text[..end].trim_end())
}
