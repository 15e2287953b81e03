//! Probes for loops, which are found by their backward jumps.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use runsayer_trace::SiteKind;

use super::fingerprint;
use super::plan::MethodPlan;
use crate::format::{Op, Snippet, Type};

pub fn add(plan: &mut MethodPlan) {
    let mut ends = BTreeMap::new();
    for index in plan.probe_points() {
        if let Op::If(.., head) | Op::Goto(head) = *plan.code.op(index)
            && head <= index
            && plan.can_probe(head)
        {
            ends.insert(head, index);
        }
    }
    let loops: Vec<_> = ends.into_iter().map(|(head, end)| head..=end).collect();
    // Loops that do not overlap share a local for their turns.
    let mut busy_until = BTreeMap::new();
    for body in &loops {
        let free = busy_until.iter().find(|&(_, end)| end < body.start());
        let turns = free.map_or_else(|| plan.new_local(), |(&local, _)| local);
        busy_until.insert(turns, *body.end());
        plan.is_in_loop[body.clone()].fill(true);
        add_loop(plan, body, turns);
    }
}

fn add_loop(plan: &mut MethodPlan, body: &RangeInclusive<usize>, turns: u16) {
    let head = *body.start();
    // Some compilers put the condition last, and jump to it first.
    let jump_in = head.checked_sub(1).filter(|&before| {
        plan.can_probe(before)
            && matches!(plan.code.op(before), Op::Goto(to) if body.contains(to) && *to > head)
    });
    let turn_at = if jump_in.is_some() { head } else { after_condition(plan, body) };
    let first = jump_in.unwrap_or(head);
    let tokens = fingerprint::of_site(plan.code, plan.flow, head..turn_at).to_bytes();
    let site = plan.site(SiteKind::Loop, first, &text(plan, first), &tokens);

    let pushed = plan.push_site(Snippet::default(), site, 0);
    let start = plan.call(pushed, ("startLoop", "(I)I")).store(Type::Int, turns).0;
    match jump_in {
        Some(jump) => plan.edits.at[jump].before.extend(start),
        None => plan.edits.at[head].from_above.extend(start),
    }
    let pushed = plan.push_site(Snippet::default().load(Type::Int, turns), site, 0);
    let turn = plan.call(pushed, ("turn", "(II)I")).store(Type::Int, turns).0;
    plan.edits.at[turn_at].on_arrival.extend(turn);
}

/// Where a turn starts: after the last jump out of the loop that comes before any statement.
fn after_condition(plan: &MethodPlan, body: &RangeInclusive<usize>) -> usize {
    let mut start = *body.start();
    for index in (*body.start()..*body.end()).take_while(|&index| plan.can_probe(index + 1)) {
        match (plan.code.op(index), plan.flow.step(index)) {
            (Op::If(.., target), _) if !body.contains(target) => start = index + 1,
            (Op::If(..), _) => {}
            (_, Some(step)) if !step.leaves_stack_empty => {}
            _ => break,
        }
    }
    start
}

fn text(plan: &MethodPlan, index: usize) -> String {
    match plan.source_at(index).trim_end_matches('{').trim_end() {
        "" => format!("at line {}", plan.code.lines[index]),
        source => source.to_owned(),
    }
}
