//! Follows values through a method's operand stack, to know what each instruction works on.

mod machine;
mod members;
mod term;

use std::collections::BTreeSet;

use machine::{Machine, State};
pub use runsayer_trace::notation::Precedence;
pub use term::{Shape, Term, TermId};

use crate::format::{Code, Error, Op, Result};

pub struct Flow {
    terms: Vec<Term>,
    /// By instruction; none for one that never runs.
    steps: Vec<Option<Step>>,
    /// By instruction: those that jump or fall to it.
    predecessors: Vec<Vec<usize>>,
}

pub struct Step {
    /// What it takes from the stack, from the deepest up.
    pub inputs: Vec<TermId>,
    pub output: Option<TermId>,
    /// The variable, field or element that it writes.
    pub assigned: Option<TermId>,
    pub leaves_stack_empty: bool,
    pub phase: Phase,
}

/// How far a constructor has got. Any other method is always `Ready`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    BeforeSuper,
    /// The call of `super(…)` or `this(…)`, which no handler may cover.
    Delegating,
    /// Before that call, with `this` not where it started.
    Irregular,
    Ready,
}

impl Flow {
    pub fn of(code: &Code) -> Result<Self> {
        let mut machine = Machine::new(code);
        let mut steps: Vec<_> = std::iter::repeat_with(|| None).take(code.len()).collect();
        let mut predecessors = vec![Vec::new(); code.len()];
        let mut waiting: Vec<Option<State>> = vec![None; code.len()];
        waiting[0] = Some(machine.first_state());
        // Lowest first, so that every forward edge has arrived before a join is passed.
        let mut pending = BTreeSet::from([0]);
        while let Some(index) = pending.pop_first() {
            let mut state = waiting[index].take().ok_or(Error::Malformed)?;
            let mut arrivals = Vec::new();
            for handler in code.handlers.iter().filter(|it| it.covers.contains(&index)) {
                if waiting[handler.start].is_none() && steps[handler.start].is_none() {
                    arrivals.push((handler.start, machine.catch(&state)));
                }
            }
            steps[index] = Some(machine.step(index, &mut state)?);
            let op = code.op(index);
            for target in op.targets() {
                if predecessors[target].last() != Some(&index) {
                    predecessors[target].push(index);
                    arrivals.push((target, state.clone()));
                }
            }
            if op.falls_through() {
                predecessors[index + 1].push(index);
                if let Op::Subroutine(_) = op {
                    state.stack.pop();
                }
                arrivals.push((index + 1, state));
            }
            for (target, state) in arrivals.into_iter().filter(|it| steps[it.0].is_none()) {
                match &mut waiting[target] {
                    Some(earlier) => machine.merge(earlier, &state),
                    none => *none = Some(state),
                }
                pending.insert(target);
            }
        }
        Ok(Self { terms: machine.terms, steps, predecessors })
    }

    pub fn step(&self, index: usize) -> Option<&Step> {
        self.steps.get(index)?.as_ref()
    }

    pub fn predecessors(&self, index: usize) -> &[usize] {
        &self.predecessors[index]
    }

    /// Panics unless the instruction runs and takes that many values.
    pub fn inputs<const N: usize>(&self, index: usize) -> [&Term; N] {
        let inputs = &self.step(index).expect("the instruction runs").inputs;
        std::array::from_fn(|nth| &self.terms[inputs[inputs.len() - N + nth].0])
    }

    pub fn output(&self, index: usize) -> Option<&Term> {
        Some(&self.terms[self.step(index)?.output?.0])
    }

    pub fn assigned(&self, index: usize) -> Option<&Term> {
        Some(&self.terms[self.step(index)?.assigned?.0])
    }

    /// Whether control can only come to this instruction from the one before it.
    pub fn follows_directly(&self, index: usize) -> bool {
        index > 0 && self.predecessors.get(index).is_some_and(|all| *all == [index - 1])
    }
}
