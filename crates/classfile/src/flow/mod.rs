//! Follows values through a method's operand stack, to know what each instruction works on.

mod expr;

use std::collections::{BTreeMap, BTreeSet};

use expr::{ExprId, argument_list, call, element, field};
pub use expr::{ExprOrigin, JvmExpr};
use runsayer_trace::compiled::Precedence;
use rustc_hash::FxHashMap;

use crate::format::opcode::{DUP, POP, POP2, SWAP};
use crate::format::{Bytecode, Error, JumpOperands, MethodType, Op, Result, Type, simple_name};

/// The expressions that each instruction of a method takes and gives.
pub struct StackFlow {
    exprs: Vec<JvmExpr>,
    /// By instruction; none for one that never runs.
    steps: Vec<Option<StackEffect>>,
    /// By instruction: those that jump or fall to it.
    predecessors: Vec<Vec<usize>>,
}

/// What one instruction does to the operand stack.
pub struct StackEffect {
    /// What it takes from the stack, from the deepest up.
    inputs: Vec<ExprId>,
    output: Option<ExprId>,
    /// The variable, field or element that it writes.
    assigned: Option<ExprId>,
    pub leaves_stack_empty: bool,
    pub phase: InitPhase,
}

/// How far a constructor has got. Any other method is always `Ready`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InitPhase {
    BeforeSuper,
    /// The call of `super(…)` or `this(…)`, which no handler may cover.
    Delegating,
    /// Before that call, with `this` not where it started.
    Irregular,
    Ready,
}

impl StackFlow {
    pub fn of(code: &Bytecode) -> Result<Self> {
        let mut interpreter = StackInterpreter::new(code);
        let mut steps: Vec<_> = std::iter::repeat_with(|| None).take(code.len()).collect();
        let mut predecessors = vec![Vec::new(); code.len()];
        let mut waiting: Vec<Option<StackState>> = vec![None; code.len()];
        waiting[0] = Some(interpreter.first_state());
        // Lowest first, so that every forward edge has arrived before a join is passed.
        let mut pending = BTreeSet::from([0]);
        while let Some(index) = pending.pop_first() {
            let mut state = waiting[index].take().ok_or(Error::Malformed)?;
            let mut arrivals = Vec::new();
            for handler in code.handlers.iter().filter(|handler| handler.covers.contains(&index)) {
                if waiting[handler.start].is_none() && steps[handler.start].is_none() {
                    arrivals.push((handler.start, interpreter.catch(&state)));
                }
            }
            steps[index] = Some(interpreter.step(index, &mut state)?);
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
            arrivals.retain(|&(target, _)| steps[target].is_none());
            for (target, state) in arrivals {
                match &mut waiting[target] {
                    Some(earlier) => interpreter.merge(earlier, &state),
                    none => *none = Some(state),
                }
                pending.insert(target);
            }
        }
        Ok(Self { exprs: interpreter.exprs, steps, predecessors })
    }

    pub fn step(&self, index: usize) -> Option<&StackEffect> {
        self.steps.get(index)?.as_ref()
    }

    pub fn predecessors(&self, index: usize) -> &[usize] {
        &self.predecessors[index]
    }

    /// Panics unless the instruction runs and takes that many values.
    pub fn inputs<const N: usize>(&self, index: usize) -> [&JvmExpr; N] {
        let inputs = &self.step(index).expect("the instruction runs").inputs;
        std::array::from_fn(|nth| &self.exprs[inputs[inputs.len() - N + nth].0])
    }

    pub fn output(&self, index: usize) -> Option<&JvmExpr> {
        Some(&self.exprs[self.step(index)?.output?.0])
    }

    pub fn assigned(&self, index: usize) -> Option<&JvmExpr> {
        Some(&self.exprs[self.step(index)?.assigned?.0])
    }

    /// Whether control can only come to this instruction from the one before it.
    pub fn follows_directly(&self, index: usize) -> bool {
        index > 0 && self.predecessors.get(index).is_some_and(|all| *all == [index - 1])
    }
}

/// In a state, which is copied for each target of a jump.
const MOST_VALUES: usize = 1024;

#[derive(Clone)]
struct StackState {
    stack: Vec<ExprId>,
    /// The locals that hold an object whose constructor has not run.
    uninitialised: BTreeMap<u16, ExprId>,
    /// In a constructor, until it has called another.
    uninitialised_this: Option<ExprId>,
}

/// Interprets instructions on a stack of expressions.
struct StackInterpreter<'c> {
    code: &'c Bytecode<'c>,
    exprs: Vec<JvmExpr>,
    /// For locals that the debug information does not name: what they were last given.
    unnamed: FxHashMap<u16, JvmExpr>,
}

impl<'c> StackInterpreter<'c> {
    fn new(code: &'c Bytecode<'c>) -> Self {
        let this = (!code.method.is_static()).then(|| (0, Type::Object, "this".to_owned()));
        let named = |(local, kind, name)| (local, JvmExpr::path(kind, name));
        let unnamed = this.into_iter().chain(code.parameters()).map(named).collect();
        Self { code, exprs: Vec::new(), unnamed }
    }

    fn add(&mut self, expr: JvmExpr) -> ExprId {
        self.exprs.push(JvmExpr { consumer: None, ..expr });
        ExprId(self.exprs.len() - 1)
    }

    fn first_state(&mut self) -> StackState {
        let this = JvmExpr::new(Type::Object, "this").with_origin(ExprOrigin::Uninitialised);
        let uninitialised_this = self.code.method.is_constructor().then(|| self.add(this));
        let uninitialised = BTreeMap::from_iter(uninitialised_this.map(|this| (0, this)));
        StackState { stack: Vec::new(), uninitialised, uninitialised_this }
    }

    fn catch(&mut self, state: &StackState) -> StackState {
        let exception = self.add(JvmExpr::new(Type::Object, "exception"));
        StackState { stack: vec![exception], ..state.clone() }
    }

    fn merge(&mut self, into: &mut StackState, other: &StackState) {
        for (one, other) in into.stack.iter_mut().zip(&other.stack) {
            let [a, b] = [*one, *other].map(|id| &self.exprs[id.0]);
            let merged = match (a.text.as_str(), b.text.as_str()) {
                _ if !a.can_be_observed() || a.text == b.text => continue,
                ("0", "1") | ("1", "0") => JvmExpr::new(a.kind, "(…)"),
                (first, second) => JvmExpr::new(a.kind, format!("… ? {first} : {second}"))
                    .with_precedence(Precedence::Conditional),
            };
            *one = self.add(merged);
        }
    }

    fn step(&mut self, index: usize, state: &mut StackState) -> Result<StackEffect> {
        let op = self.code.op(index);
        let mut phase = match state.uninitialised_this {
            None => InitPhase::Ready,
            Some(this) if state.uninitialised.get(&0) == Some(&this) => InitPhase::BeforeSuper,
            Some(_) => InitPhase::Irregular,
        };
        let kept = state.stack.len().checked_sub(self.input_count(op)?).ok_or(Error::Malformed)?;
        let inputs = state.stack.split_off(kept);
        for input in &inputs {
            self.exprs[input.0].consumer.get_or_insert(index);
        }
        let (mut output, mut assigned) = (None, None);
        match *op {
            Op::Shuffle(opcode) => self.shuffle(opcode, &mut state.stack)?,
            Op::Store(kind, local) => {
                state.uninitialised.remove(&local);
                match self.exprs[inputs[0].0].origin {
                    ExprOrigin::Uninitialised => _ = state.uninitialised.insert(local, inputs[0]),
                    _ => self.name_local(index, kind, local, inputs[0]),
                }
                assigned = Some(self.local(index, kind, local));
            }
            Op::Increment(local, _) => assigned = Some(self.local(index, Type::Int, local)),
            Op::Load(_, local) if state.uninitialised.contains_key(&local) => {
                output = Some(state.uninitialised[&local]);
            }
            Op::Invoke { member, has_receiver: true }
                if self.exprs[inputs[0].0].origin == ExprOrigin::Uninitialised =>
            {
                if state.uninitialised_this.take_if(|this| *this == inputs[0]).is_some() {
                    phase = InitPhase::Delegating;
                }
                self.construct(member, &inputs, state)?;
            }
            _ => {
                let operands: Vec<_> = inputs.iter().map(|id| &self.exprs[id.0]).collect();
                assigned = self.assigned_member(op, &operands)?;
                output = self.result(index, &operands)?.map(|expr| self.add(expr));
            }
        }
        state.stack.extend(output);
        if state.stack.len() + state.uninitialised.len() > MOST_VALUES {
            return Err(Error::TooDeep);
        }
        let assigned = assigned.map(|expr| self.add(expr));
        let leaves_stack_empty = state.stack.is_empty();
        Ok(StackEffect { inputs, output, assigned, leaves_stack_empty, phase })
    }

    fn input_count(&self, op: &Op) -> Result<usize> {
        use Op::*;
        Ok(match *op {
            Nothing | Null | Number(..) | Constant(_) | Load(..) | Increment(..) | Shuffle(_) => 0,
            Goto(_) | Subroutine(_) | EndSubroutine | Return(None) | New(_) => 0,
            Store(..) | Negate(_) | Convert(..) | Switch { .. } | Return(Some(_)) | Throw => 1,
            ArrayLength | Cast | InstanceOf(_) | Lock | Unlock => 1,
            If(JumpOperands::IntAndZero | JumpOperands::ObjectAndNull, ..) => 1,
            LoadElement(_) | Arithmetic(..) | Compare { .. } | If(..) => 2,
            StoreElement(_) => 3,
            GetField { is_static, .. } => usize::from(!is_static),
            PutField { is_static, .. } => usize::from(!is_static) + 1,
            NewArray { dimensions } => dimensions.into(),
            Invoke { member, has_receiver } => {
                let signature = MethodType::of(self.code.class.pool.member(member)?.descriptor)?;
                signature.parameters.len() + usize::from(has_receiver)
            }
        })
    }

    /// These instructions count in words, and a long or a double is two.
    fn shuffle(&self, opcode: u8, stack: &mut Vec<ExprId>) -> Result<()> {
        let below = |words: u8| {
            let (mut at, mut left) = (stack.len(), u16::from(words));
            while left > 0 {
                at = at.checked_sub(1)?;
                left = left.checked_sub(self.exprs[stack[at].0].kind.size())?;
            }
            Some(at)
        };
        let below = |words| below(words).ok_or(Error::Malformed);
        match opcode {
            POP | POP2 => stack.truncate(below(opcode - POP + 1)?),
            SWAP => below(2).map(|at| stack[at..].reverse())?,
            _ => {
                let (copied, skipped) = ((opcode - DUP) / 3 + 1, (opcode - DUP) % 3);
                let (copy, at) = (stack[below(copied)?..].to_vec(), below(copied + skipped)?);
                stack.splice(at..at, copy);
            }
        }
        Ok(())
    }

    fn name_local(&mut self, index: usize, kind: Type, local: u16, stored: ExprId) {
        let value = &self.exprs[stored.0];
        if self.code.variable(local, index).is_some() {
            return;
        }
        let kind = kind.refined(value.kind);
        let is_parameter = |known: &JvmExpr| !known.text.starts_with("local");
        let expr = match self.code.names_its_variables() {
            false if self.unnamed.get(&local).is_some_and(is_parameter) => return,
            false => JvmExpr::path(kind, format!("local{local}")),
            // Such as the counter of a loop over an array.
            true if value.is_literal() => {
                JvmExpr::new(kind, "index").with_origin(ExprOrigin::Temporary)
            }
            true => value.clone().with_origin(ExprOrigin::Temporary),
        };
        self.unnamed.insert(local, expr);
    }

    /// What loading the local at this instruction gives.
    fn local(&self, index: usize, kind: Type, local: u16) -> JvmExpr {
        let expr = match self.code.variable(local, index) {
            Some(variable) => JvmExpr::path(variable.kind, variable.name),
            None => (self.unnamed.get(&local).cloned())
                .unwrap_or_else(|| JvmExpr::new(kind, format!("local{local}"))),
        };
        JvmExpr { kind: kind.refined(expr.kind), ..expr }
    }

    fn construct(&mut self, member: u16, inputs: &[ExprId], state: &mut StackState) -> Result<()> {
        let member = self.code.class.pool.member(member)?;
        let arguments: Vec<_> = inputs[1..].iter().map(|id| &self.exprs[id.0]).collect();
        let made = match self.exprs[inputs[0].0].text.as_str() {
            "this" => JvmExpr::path(Type::Object, "this"),
            new => JvmExpr::new(Type::Object, new.to_owned() + &argument_list(member, &arguments)?),
        };
        let made = self.add(made);
        state.stack.iter_mut().filter(|id| **id == inputs[0]).for_each(|id| *id = made);
        state.uninitialised.retain(|_, id| *id != inputs[0]);
        Ok(())
    }

    fn assigned_member(&self, op: &Op, inputs: &[&JvmExpr]) -> Result<Option<JvmExpr>> {
        Ok(match *op {
            Op::StoreElement(kind) => Some(element(kind, inputs[0], inputs[1])),
            Op::PutField { member, is_static } => {
                let owner = (!is_static).then(|| inputs[0]);
                Some(field(self.code, self.code.class.pool.member(member)?, owner))
            }
            _ => None,
        })
    }

    fn result(&self, index: usize, inputs: &[&JvmExpr]) -> Result<Option<JvmExpr>> {
        let pool = &self.code.class.pool;
        let object = |origin, text: &str| JvmExpr::new(Type::Object, text).with_origin(origin);
        let name = |class| pool.class(class).map(simple_name);
        let prefixed = |kind, prefix: &str| {
            let text = format!("{prefix}{}", inputs[0].as_operand(Precedence::Prefix));
            JvmExpr::new(kind, text).with_precedence(Precedence::Prefix)
        };
        Ok(Some(match *self.code.op(index) {
            Op::Null => JvmExpr::literal(Type::Object, "null"),
            Op::Number(kind, number) => JvmExpr::literal(kind, number.to_string()),
            Op::Constant(constant) => {
                let (kind, text) = pool.literal(constant)?;
                JvmExpr::literal(kind, text)
            }
            Op::Load(kind, local) => self.local(index, kind, local),
            Op::LoadElement(kind) => element(kind, inputs[0], inputs[1]),
            Op::Arithmetic(kind, symbol) => {
                let is_logic = inputs.iter().all(|input| input.kind == Type::Bool);
                let kind = if is_logic { kind.refined(Type::Bool) } else { kind };
                inputs[0].binary(kind, symbol, inputs[1])
            }
            Op::Negate(kind) => prefixed(kind, "-"),
            Op::Convert(kind, Some(name)) => prefixed(kind, &format!("({name}) ")),
            Op::Convert(kind, None) => JvmExpr { kind, ..inputs[0].clone() },
            Op::Cast => inputs[0].clone(),
            Op::Compare { .. } => {
                JvmExpr::new(Type::Int, format!("compare({}, {})", inputs[0].text, inputs[1].text))
            }
            Op::Subroutine(_) => object(ExprOrigin::ReturnAddress, ""),
            Op::GetField { member, .. } => {
                field(self.code, pool.member(member)?, inputs.first().copied())
            }
            Op::Invoke { member, .. } => return call(self.code, pool.member(member)?, inputs),
            Op::New(class) => object(ExprOrigin::Uninitialised, &format!("new {}", name(class)?)),
            Op::NewArray { .. } => object(ExprOrigin::FreshArray, "new […]"),
            Op::ArrayLength => inputs[0].followed_by(Type::Int, ".length"),
            Op::InstanceOf(class) => inputs[0].binary(
                Type::Bool,
                "instanceof",
                &JvmExpr::new(Type::Object, name(class)?),
            ),
            _ => return Ok(None),
        }))
    }
}
