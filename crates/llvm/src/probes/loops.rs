//! Probes that tell whether a loop turned never, once or more often.

use runsayer_trace::{Digest, SiteKind};

use super::decisions::ends_in_a_check;
use super::plan::FunctionPlan;
use super::stubs::{InsertRank, ProbeArg};
use crate::abi::{DEEPEST_LOOP, Probe};
use crate::debug::SourceLang;
use crate::flow::NaturalLoop;
use crate::ir::IrOp;

pub fn add(plan: &mut FunctionPlan) {
    for found in plan.graph.loops().into_iter().filter(|found| found.depth < DEEPEST_LOOP) {
        let entries = plan.graph.predecessors[found.header].iter().copied();
        let entries: Vec<_> = entries.filter(|block| !found.members.contains(block)).collect();
        let is_plain =
            |&block: &usize| matches!(plan.body.last_of(block).op, IrOp::Jump(_) | IrOp::Call(_));
        let Some(line) = line_of(plan, &found, &entries).filter(|_| entries.iter().all(is_plain))
        else {
            continue;
        };
        let text = plan.source.line(line).trim_end_matches([' ', '{']);
        let depth = [ProbeArg::constant(found.depth)];
        let site = plan.counter(SiteKind::Loop, line, text);
        plan.sites[site as usize].tokens = Digest::of(plan.source.tokens(line).as_bytes());
        for block in entries {
            plan.probe_before(plan.body.last_index(block), Probe::StartLoop, site, &depth);
        }
        let body = body_of(plan, &found, line).unwrap_or(found.header);
        plan.probe(plan.body.start_of(body), InsertRank::Arrival, Probe::TurnLoop, site, &depth);
    }
}

/// The jump into a loop, or else its first instruction, is from the line that opens it.
fn line_of(plan: &FunctionPlan, found: &NaturalLoop, entries: &[usize]) -> Option<u32> {
    let jumps = entries.iter().map(|&block| plan.lines[plan.body.last_index(block)]);
    let own = plan.probe_points_in(found.header).into_iter().map(|index| plan.lines[index]);
    let opens = |&line: &u32| {
        ["for", "while", "do", "loop"].iter().any(|word| plan.source.has_word(line, word))
    };
    let lines: Vec<_> = own.take(1).chain(jumps).filter(|&line| line > 0).collect();
    lines.iter().copied().find(opens).or(lines.first().copied())
}

/// Where a turn starts in a loop that first tests whether to turn at all.
fn body_of(plan: &FunctionPlan, found: &NaturalLoop, line: u32) -> Option<usize> {
    let mut tests = found.blocks.iter().filter_map(|&block| {
        let is_choice =
            matches!(plan.body.last_of(block).op, IrOp::Branch { .. } | IrOp::Switch { .. });
        let successors = &plan.graph.successors[block];
        let inside: Vec<_> =
            successors.iter().filter(|next| found.members.contains(next)).collect();
        let [&next] = inside[..] else { return None };
        let is_on_its_line = plan.lines[plan.body.last_index(block)] == line;
        (is_choice && is_on_its_line && !ends_in_a_check(plan, block)).then_some(next)
    });
    let is_tested_first = !plan.source.has_word(line, "do") && !plan.source.has_word(line, "loop");
    // rustc leaves the loop from each operand of `a && b`.
    let is_rust = plan.context.debug.language == SourceLang::Rust;
    let next = if is_rust { tests.next_back() } else { tests.next() };
    next.filter(|&next| is_tested_first && next != found.header)
}
