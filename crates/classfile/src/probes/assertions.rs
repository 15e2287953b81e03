//! Finds the instructions that get no probes: assertions, and code that only the compiler sees.

use crate::flow::Flow;
use crate::format::{Code, Op};

/// The static field through which `assert` is switched off.
const ASSERTION_SWITCH: &str = "$assertionsDisabled";

pub fn silent_instructions(code: &Code, flow: &Flow, ignores_assertions: bool) -> Vec<bool> {
    let mut silent = vec![false; code.len()];
    // A handler that covers itself releases a lock. If a probe threw there, it would never end.
    for handler in code.handlers.iter().filter(|it| it.covers.contains(&it.start)) {
        silent[handler.start..handler.covers.end].fill(true);
    }
    for (index, op) in code.ops().filter(|&(index, _)| flow.step(index).is_some()) {
        match op {
            Op::If(..) if reads_the_switch(flow, index.saturating_sub(1)) => silent[index] = true,
            Op::Throw
                if ignores_assertions && is_assertion_error(&flow.inputs::<1>(index)[0].text) =>
            {
                silent[start_of_check(code, flow, index)..=index].fill(true);
            }
            _ => {}
        }
    }
    silent
}

fn reads_the_switch(flow: &Flow, index: usize) -> bool {
    flow.output(index).is_some_and(|term| term.text.ends_with(ASSERTION_SWITCH))
}

fn is_assertion_error(text: &str) -> bool {
    let class = text.strip_prefix("new ").and_then(|rest| rest.split('(').next());
    class.is_some_and(|class| class.contains("Assertion") && class.ends_with("Error"))
}

/// Goes back from a throw, over the conditions that only decide whether it happens.
fn start_of_check(code: &Code, flow: &Flow, throw: usize) -> usize {
    let mut start = throw;
    while start > 0 && !reads_the_switch(flow, start) {
        let is_part = match (code.op(start - 1), flow.step(start - 1)) {
            (Op::If(.., target), _) => (start..=throw + 1).contains(target),
            (_, step) => step.is_some_and(|step| !step.leaves_stack_empty),
        };
        if !is_part {
            break;
        }
        start -= 1;
    }
    start
}
