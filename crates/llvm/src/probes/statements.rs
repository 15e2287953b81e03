//! A site for each line, counted through the probes that lead to it. Only a line that follows a call,
//! or a join of edges that are not all counted, needs a counter of its own.

use runsayer_trace::compiled::Arrivals;
use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::FxHashMap;

use super::plan::FunctionPlan;
use super::stubs::{InsertRank, ProbeArg};
use crate::abi::{ENTRY_SITE, Probe, role};
use crate::ir::{Instruction, IrOp};

const MOST_COUNTERS: usize = 4;

pub fn add(plan: &mut FunctionPlan) {
    // By line: its site, and what was assigned since its counters.
    let mut statements = FxHashMap::<u32, (u32, Vec<String>)>::default();
    let mut exits: Vec<Option<Arrivals>> = vec![None; plan.body.blocks.len()];
    for block in plan.graph.order.clone() {
        let mut arrivals = arrivals_at(plan, block, &exits);
        let prologue = plan.prologue;
        for index in plan.body.range_of(block).filter(|&index| index >= prologue) {
            let (instruction, line) = (&plan.body.instructions[index], plan.lines[index]);
            if line > 0
                && is_work(instruction)
                && !statements.contains_key(&line)
                && is_statement(plan, line)
            {
                let arrivals = arrivals.get_or_insert_with(|| mark(plan, block, index));
                let site = line_site(plan, SiteKind::Statement, index, role::OFF);
                arrivals.lead_to(site, &mut plan.sites);
                statements.insert(line, (site, arrivals.assigned.clone()));
            }
            if let Some((site, too_late)) = statements.get(&line) {
                note_uses(plan, index, *site, too_late);
            }
            if let (Some(arrivals), IrOp::Store { .. }, Some(target)) =
                (&mut arrivals, &instruction.op, &plan.steps[index].output)
            {
                arrivals.assigned.push(target.text.clone());
            }
            arrivals.take_if(|_| instruction.may_not_return());
        }
        exits[block] = arrivals;
    }
}

fn arrivals_at(plan: &FunctionPlan, block: usize, exits: &[Option<Arrivals>]) -> Option<Arrivals> {
    let mut arrivals = Arrivals::default();
    arrivals.counters.extend((block == 0).then_some((ENTRY_SITE, Outcome::CALLED)));
    let mut predecessors = plan.graph.predecessors[block].clone();
    predecessors.dedup();
    for from in predecessors {
        match (plan.edges.get(&(from, block)), &plan.body.last_of(from).op) {
            (Some(&counter), _) => arrivals.counters.push(counter),
            (None, IrOp::Jump(_)) => {
                let earlier = exits[from].clone()?;
                arrivals.counters.extend(earlier.counters);
                arrivals.assigned.extend(earlier.assigned);
            }
            _ => return None,
        }
    }
    (1..=MOST_COUNTERS).contains(&arrivals.counters.len()).then_some(arrivals)
}

fn mark(plan: &mut FunctionPlan, block: usize, index: usize) -> Arrivals {
    let site = line_site(plan, SiteKind::Mark, index, role::COUNTER);
    let at = plan.body.instructions[index].span.start.max(plan.body.start_of(block));
    plan.probe(at, InsertRank::Arrival, Probe::Count, site, &[ProbeArg::constant(0)]);
    Arrivals::at_mark(site)
}

fn line_site(plan: &mut FunctionPlan, kind: SiteKind, index: usize, role: u32) -> u32 {
    let line = plan.lines[index];
    let site = plan.site(kind, line, "", &plan.source.tokens(line), role);
    plan.sites[site as usize].anchor = index as u32;
    site
}

fn is_work(instruction: &Instruction) -> bool {
    let is_note = matches!(
        instruction.op,
        IrOp::Declare { .. } | IrOp::Note | IrOp::Alloca(_) | IrOp::Phi | IrOp::LandingPad(_)
    );
    let is_cast = matches!(instruction.op, IrOp::Cast { name: "bitcast", .. });
    !is_note && !is_cast && !instruction.callee().starts_with("llvm.lifetime")
}

/// A line with nothing but brackets has the code that ends a scope.
fn is_statement(plan: &FunctionPlan, line: u32) -> bool {
    let tokens = plan.source.tokens(line);
    !["", "else", "do", "loop", "try"].contains(&tokens.trim_matches(['{', '}', ')', ';', ',']))
}

fn note_uses(plan: &mut FunctionPlan, index: usize, statement: u32, too_late: &[String]) {
    let step = &plan.steps[index];
    let read = match plan.body.instructions[index].op {
        IrOp::Load { .. } => step.output.as_slice(),
        IrOp::Store { .. } => &step.inputs[..1],
        _ => &step.inputs,
    };
    let uses = &mut plan.sites[statement as usize].uses;
    for expr in read.iter().filter(|expr| expr.is_path && expr.kind.is_some()) {
        if expr.text != "this" && !uses.contains(&expr.text) && !too_late.contains(&expr.text) {
            uses.push(expr.text.clone());
        }
    }
}
