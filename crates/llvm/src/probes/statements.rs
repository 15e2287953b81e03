//! A site for each line, counted through the probes that lead to it. Only a line that follows a call,
//! or a join of ways that are not all counted, needs a counter of its own.

use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::FxHashMap;

use super::plan::{Counter, Plan, Rank};
use super::stubs::Word;
use crate::abi::{ENTRY_SITE, Probe, role};
use crate::ir::{Instruction, Op};

const MOST_COUNTERS: usize = 4;

/// The counters that add up to how often control passes a point.
#[derive(Clone)]
struct Ways {
    counters: Vec<Counter>,
    /// Assigned after those counters, which is too late for them to announce a use.
    assigned: Vec<String>,
}

pub fn add(plan: &mut Plan) {
    // By line: its site, and what was assigned since its counters.
    let mut statements = FxHashMap::<u32, (u32, Vec<String>)>::default();
    let mut at_ends: Vec<Option<Ways>> = vec![None; plan.body.blocks.len()];
    for block in plan.graph.order.clone() {
        let mut ways = ways_into(plan, block, &at_ends);
        for index in plan.body.blocks[block]
            .1
            .clone()
            .filter(|&index| index >= plan.prologue)
            .collect::<Vec<_>>()
        {
            let (instruction, line) = (&plan.body.instructions[index], plan.lines[index]);
            if line > 0
                && is_work(instruction)
                && !statements.contains_key(&line)
                && is_statement(plan, line)
            {
                let ways = ways.get_or_insert_with(|| mark(plan, block, index));
                let site = plan.site(
                    SiteKind::Statement,
                    line,
                    ("", &plan.source.tokens(line)),
                    role::OFF,
                );
                plan.sites[site as usize].anchor = index as u32;
                for &(counter, outcome) in &ways.counters {
                    plan.sites[counter as usize].leads_to.push((outcome, site));
                }
                statements.insert(line, (site, ways.assigned.clone()));
            }
            if let Some((site, too_late)) = statements.get(&line) {
                note_uses(plan, index, *site, too_late);
            }
            if let (Some(ways), Op::Store { .. }, Some(target)) =
                (&mut ways, &instruction.op, &plan.steps[index].output)
            {
                ways.assigned.push(target.text.clone());
            }
            ways.take_if(|_| may_not_return(instruction));
        }
        at_ends[block] = ways;
    }
}

fn ways_into(plan: &Plan, block: usize, at_ends: &[Option<Ways>]) -> Option<Ways> {
    let mut ways = Ways { counters: Vec::new(), assigned: Vec::new() };
    ways.counters.extend((block == 0).then_some((ENTRY_SITE, Outcome::CALLED)));
    let mut predecessors = plan.graph.predecessors[block].clone();
    predecessors.dedup();
    for from in predecessors {
        match (plan.ways.get(&(from, block)), &plan.body.last_of(from).op) {
            (Some(&counter), _) => ways.counters.push(counter),
            (None, Op::Jump(_)) => {
                let earlier = at_ends[from].clone()?;
                ways.counters.extend(earlier.counters);
                ways.assigned.extend(earlier.assigned);
            }
            _ => return None,
        }
    }
    (1..=MOST_COUNTERS).contains(&ways.counters.len()).then_some(ways)
}

fn mark(plan: &mut Plan, block: usize, index: usize) -> Ways {
    let line = plan.lines[index];
    let site = plan.site(SiteKind::Mark, line, ("", &plan.source.tokens(line)), role::COUNTER);
    plan.sites[site as usize].anchor = index as u32;
    let at = plan.body.instructions[index].span.start.max(plan.body.start_of(block));
    plan.probe(at, Rank::Arrival, Probe::Count, site, &[Word::constant(0)]);
    Ways { counters: vec![(site, Outcome::RAN)], assigned: Vec::new() }
}

pub fn may_not_return(instruction: &Instruction) -> bool {
    instruction.call().is_some() && !instruction.callee().starts_with("llvm.")
}

fn is_work(instruction: &Instruction) -> bool {
    let is_note = matches!(
        instruction.op,
        Op::Declare { .. } | Op::Note | Op::Alloca(_) | Op::Phi | Op::LandingPad(_)
    );
    let is_cast = matches!(instruction.op, Op::Cast { name: "bitcast", .. });
    !is_note && !is_cast && !instruction.callee().starts_with("llvm.lifetime")
}

/// A line with nothing but brackets has the code that ends a scope.
fn is_statement(plan: &Plan, line: u32) -> bool {
    let tokens = plan.source.tokens(line);
    !["", "else", "do", "loop", "try"].contains(&tokens.trim_matches(['{', '}', ')', ';', ',']))
}

fn note_uses(plan: &mut Plan, index: usize, statement: u32, too_late: &[String]) {
    let step = &plan.steps[index];
    let read = match plan.body.instructions[index].op {
        Op::Load { .. } => step.output.as_slice(),
        Op::Store { .. } => &step.inputs[..1],
        _ => &step.inputs,
    };
    let uses = &mut plan.sites[statement as usize].uses;
    for term in
        read.iter().filter(|term| term.is_path && term.kind.is_some() && term.text != "this")
    {
        if !uses.contains(&term.text) && !too_late.contains(&term.text) {
            uses.push(term.text.clone());
        }
    }
}
