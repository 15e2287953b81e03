//! A site for each line, counted through the probes that lead to it. Only a line that follows
//! something that may throw needs a counter of its own.

use std::ops::Range;

use runsayer_trace::compiled::Arrivals;
use runsayer_trace::{Digest, Outcome, SiteKind};
use rustc_hash::FxHashMap;

use super::fingerprint;
use super::plan::MethodPlan;
use crate::flow::{ExprOrigin, JvmExpr};
use crate::format::{Op, Type};

/// A line that is further than this from its counters gets its own.
const MOST_STEPS_BACK: usize = 400;

struct StatementLine {
    site: u32,
    tokens: Digest,
    /// A `finally` block is compiled more than once.
    starts: Vec<usize>,
}

pub fn add(plan: &mut MethodPlan, entry: u32) {
    let lines = lines(plan);
    // Lines in straight code first: their counters often serve the joins after them too.
    let mut starts: Vec<_> =
        lines.iter().flat_map(|line| line.starts.iter().map(move |&at| (at, line))).collect();
    starts.sort_by_key(|&(at, _)| (!plan.flow.follows_directly(at), at));
    for (start, line) in starts {
        let arrivals = arrivals_at(plan, start, entry).unwrap_or_else(|| {
            let mark = plan.site(SiteKind::Mark, start, "", &line.tokens.to_bytes());
            plan.count_arrivals(start, (mark, Outcome::RAN));
            Arrivals::at_mark(mark)
        });
        arrivals.lead_to(line.site, &mut plan.table.sites);
        let uses = &mut plan.table.sites[line.site as usize].uses;
        uses.retain(|name| !arrivals.assigned.contains(name));
    }
}

fn lines(plan: &mut MethodPlan) -> Vec<StatementLine> {
    let (mut lines, mut positions) = (Vec::<StatementLine>::new(), FxHashMap::default());
    let (code, mut start) = (plan.code, 0);
    for run in code.lines.chunk_by(PartialEq::eq) {
        let (number, span) = (run[0], start..start + run.len());
        start = span.end;
        let is_work =
            |&index: &usize| plan.can_probe(index) && !matches!(code.op(index), Op::Goto(_));
        let Some(first) = span.clone().find(is_work).filter(|_| number > 0) else { continue };
        let span = first..span.end;
        let tokens = fingerprint::of_site(code, plan.flow, span.clone());
        let position = *positions.entry(number).or_insert(lines.len());
        if position == lines.len() {
            let text = plan.table.source_line(number);
            let site = plan.site(SiteKind::Statement, first, text, &tokens.to_bytes());
            lines.push(StatementLine { site, tokens, starts: Vec::new() });
        }
        let line = &mut lines[position];
        let opening =
            |start| fingerprint::of_site(code, plan.flow, start..start + span.len().min(3));
        let is_copy = |&original: &usize| span.len() >= 3 && opening(original) == opening(first);
        if line.starts.first().is_none_or(is_copy) {
            line.starts.push(first);
            note_uses(plan, line.site, span);
        }
    }
    lines
}

fn note_uses(plan: &mut MethodPlan, statement: u32, span: Range<usize>) {
    let uses = &mut plan.table.sites[statement as usize].uses;
    for index in span {
        let read = match plan.code.op(index) {
            Op::Load(..) | Op::GetField { .. } => plan.flow.output(index),
            Op::Increment(..) => plan.flow.assigned(index),
            _ => None,
        };
        let is_new = |name: &String| name != "this" && !uses.contains(name);
        let name = read.filter(|expr| expr.origin == ExprOrigin::Path).map(|expr| &expr.text);
        if let Some(name) = name.filter(|name| is_new(name)) {
            uses.push(name.clone());
        }
    }
}

/// None unless the counters add up to the number of arrivals.
fn arrivals_at(plan: &MethodPlan, start: usize, entry: u32) -> Option<Arrivals> {
    let (mut arrivals, mut pending) = (Arrivals::default(), vec![start]);
    for _ in 0..MOST_STEPS_BACK {
        let Some(index) = pending.pop() else { return Some(arrivals) };
        if let Some(&counter) = plan.arrivals.get(&index) {
            arrivals.counters.push(counter);
            continue;
        }
        if plan.code.handlers.iter().any(|handler| handler.start == index) {
            return None;
        }
        arrivals.counters.extend((index == 0).then_some((entry, Outcome::CALLED)));
        for &from in plan.flow.predecessors(index) {
            match plan.code.op(from) {
                Op::If(.., target) if *target != from + 1 => {
                    arrivals.counters.push(plan.jumps.get(&from)?[usize::from(*target != index)]);
                }
                _ if may_divert(plan, from) => return None,
                _ => {
                    let assigned = plan.flow.assigned(from);
                    arrivals.assigned.extend(assigned.map(|expr| expr.text.clone()));
                    pending.push(from);
                }
            }
        }
    }
    None
}

/// In a loop, a counter after each array access would cost more than the loop itself.
fn may_divert(plan: &MethodPlan, index: usize) -> bool {
    let is_in_loop = plan.is_in_loop[index];
    use Op::*;
    let may_be_null = |owner: &JvmExpr| !is_in_loop && owner.text != "this";
    match plan.code.op(index) {
        Invoke { .. } | If(..) | Switch { .. } | Subroutine(_) | Lock => true,
        LoadElement(_) | StoreElement(_) | ArrayLength | NewArray { .. } | Cast => !is_in_loop,
        Arithmetic(Type::Int | Type::Long, "/" | "%") => !is_in_loop,
        GetField { is_static: false, .. } => may_be_null(plan.flow.inputs::<1>(index)[0]),
        PutField { is_static: false, .. } => may_be_null(plan.flow.inputs::<2>(index)[0]),
        _ => false,
    }
}
