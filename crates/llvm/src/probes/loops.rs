//! Probes that tell whether a loop turned never, once or more often.

use runsayer_trace::SiteKind;

use super::decisions::ends_in_a_check;
use super::plan::{Plan, Rank};
use super::stubs::Word;
use crate::abi::{DEEPEST_LOOP, Probe, role};
use crate::flow::Loop;
use crate::ir::Op;

pub fn add(plan: &mut Plan) {
    for found in plan.graph.loops().into_iter().filter(|it| it.depth < DEEPEST_LOOP) {
        let ways_in = plan.graph.predecessors[found.header].iter().copied();
        let ways_in: Vec<_> = ways_in.filter(|block| !found.members.contains(block)).collect();
        let is_plain =
            |&block: &usize| matches!(plan.body.last_of(block).op, Op::Jump(_) | Op::Call(_));
        let Some(line) = line_of(plan, &found, &ways_in).filter(|_| ways_in.iter().all(is_plain))
        else {
            continue;
        };
        let (text, depth) =
            (plan.source.line(line).trim_end_matches([' ', '{']), [Word::constant(found.depth)]);
        let site = plan.site(SiteKind::Loop, line, (text, ""), role::COUNTER);
        plan.sites[site as usize].tokens =
            runsayer_trace::Digest::of(plan.source.tokens(line).as_bytes());
        for block in ways_in {
            plan.probe(
                plan.body.last_of(block).span.start,
                Rank::Before,
                Probe::StartLoop,
                site,
                &depth,
            );
        }
        let body = body_of(plan, &found, line).unwrap_or(found.header);
        plan.probe(plan.body.start_of(body), Rank::Arrival, Probe::TurnLoop, site, &depth);
    }
}

/// The jump into a loop, or else its first instruction, is from the line that opens it.
fn line_of(plan: &Plan, found: &Loop, ways_in: &[usize]) -> Option<u32> {
    let jumps = ways_in.iter().map(|&block| plan.lines[plan.body.blocks[block].1.end - 1]);
    let own = plan.open_in(found.header).into_iter().map(|index| plan.lines[index]);
    let opens = |&line: &u32| {
        ["for", "while", "do", "loop"].iter().any(|it| plan.source.has_word(line, it))
    };
    let lines: Vec<_> = own.take(1).chain(jumps).filter(|&line| line > 0).collect();
    lines.iter().copied().find(opens).or(lines.first().copied())
}

/// Where a turn starts in a loop that first tests whether to turn at all.
fn body_of(plan: &Plan, found: &Loop, line: u32) -> Option<usize> {
    let mut tests = found.blocks.iter().filter_map(|&block| {
        let is_choice =
            matches!(plan.body.last_of(block).op, Op::Branch { .. } | Op::Switch { .. });
        let successors = &plan.graph.successors[block];
        let inside: Vec<_> = successors.iter().filter(|it| found.members.contains(it)).collect();
        let [&next] = inside[..] else { return None };
        let is_on_its_line = plan.lines[plan.body.blocks[block].1.end - 1] == line;
        (is_choice && is_on_its_line && !ends_in_a_check(plan, block)).then_some(next)
    });
    let is_tested_first = !plan.source.has_word(line, "do") && !plan.source.has_word(line, "loop");
    // rustc leaves the loop from each operand of `a && b`.
    let next = if plan.program.debug.language == crate::debug::Language::Rust {
        tests.next_back()
    } else {
        tests.next()
    };
    next.filter(|&next| is_tested_first && next != found.header)
}
