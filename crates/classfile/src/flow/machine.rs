//! Runs one instruction on a stack of terms.

use rustc_hash::FxHashMap;

use super::members::{argument_list, call, element, field};
use super::{Phase, Precedence, Shape, Step, Term, TermId};
use crate::format::opcode::{DUP, POP, POP2, SWAP};
use crate::format::{Code, Error, Member, Op, Operands, Result, Signature, Type, simple_name};

/// In a state, which is copied for each target of a jump.
const MOST_VALUES: usize = 1024;

#[derive(Clone)]
pub struct State {
    pub stack: Vec<TermId>,
    /// The locals that hold an object whose constructor has not run.
    uninitialised: Vec<(u16, TermId)>,
    /// In a constructor, until it has called another.
    unready_this: Option<TermId>,
}

pub struct Machine<'c> {
    code: &'c Code<'c>,
    pub terms: Vec<Term>,
    /// For locals that the debug information does not name: what they were last given.
    unnamed: FxHashMap<u16, Term>,
}

impl<'c> Machine<'c> {
    pub fn new(code: &'c Code<'c>) -> Self {
        let this = (!code.method.is_static()).then(|| (0, Type::Object, "this".to_owned()));
        let named = |(local, kind, name)| (local, Term::new(kind, name).shaped(Shape::Path));
        let unnamed = this.into_iter().chain(code.parameters()).map(named).collect();
        Self { code, terms: Vec::new(), unnamed }
    }

    fn add(&mut self, term: Term) -> TermId {
        self.terms.push(Term { consumer: None, ..term });
        TermId(self.terms.len() - 1)
    }

    pub fn first_state(&mut self) -> State {
        let this = Term::new(Type::Object, "this").shaped(Shape::Uninitialised);
        let unready_this = self.code.method.is_constructor().then(|| self.add(this));
        let uninitialised = Vec::from_iter(unready_this.map(|this| (0, this)));
        State { stack: Vec::new(), uninitialised, unready_this }
    }

    pub fn catch(&mut self, state: &State) -> State {
        State { stack: vec![self.add(Term::new(Type::Object, "exception"))], ..state.clone() }
    }

    pub fn merge(&mut self, into: &mut State, other: &State) {
        for (one, other) in into.stack.iter_mut().zip(&other.stack).filter(|it| it.0 != it.1) {
            let [a, b] = [*one, *other].map(|id| &self.terms[id.0]);
            let merged = match (a.text.as_str(), b.text.as_str()) {
                _ if !a.can_be_observed() || a.text == b.text => continue,
                ("0", "1") | ("1", "0") => Term::new(a.kind, "(…)"),
                (first, second) => {
                    Term::new(a.kind, format!("… ? {first} : {second}")).binding(Precedence::Choice)
                }
            };
            *one = self.add(merged);
        }
    }

    pub fn step(&mut self, index: usize, state: &mut State) -> Result<Step> {
        let op = self.code.op(index);
        let mut phase = match state.unready_this {
            None => Phase::Ready,
            Some(this) if state.uninitialised.contains(&(0, this)) => Phase::BeforeSuper,
            Some(_) => Phase::Irregular,
        };
        let kept = state.stack.len().checked_sub(self.input_count(op)?).ok_or(Error::Malformed)?;
        let inputs = state.stack.split_off(kept);
        for input in &inputs {
            self.terms[input.0].consumer.get_or_insert(index);
        }
        let (mut output, mut assigned) = (None, None);
        match *op {
            Op::Shuffle(opcode) => self.shuffle(opcode, &mut state.stack)?,
            Op::Store(kind, local) => {
                self.store(index, (kind, local), inputs[0], state);
                assigned = Some(self.local(index, kind, local));
            }
            Op::Increment(local, _) => assigned = Some(self.local(index, Type::Int, local)),
            Op::Load(_, local) if state.uninitialised.iter().any(|it| it.0 == local) => {
                output = state.uninitialised.iter().find(|it| it.0 == local).map(|it| it.1);
            }
            Op::Invoke { member, has_receiver: true }
                if self.terms[inputs[0].0].shape == Shape::Uninitialised =>
            {
                if state.unready_this.take_if(|this| *this == inputs[0]).is_some() {
                    phase = Phase::Delegating;
                }
                self.construct(self.code.class.pool.member(member)?, &inputs, state)?;
            }
            _ => {
                let operands: Vec<_> = inputs.iter().map(|id| &self.terms[id.0]).collect();
                assigned = self.assigned_member(op, &operands)?;
                output = self.result(index, &operands)?.map(|term| self.add(term));
            }
        }
        state.stack.extend(output);
        if state.stack.len() + state.uninitialised.len() > MOST_VALUES {
            return Err(Error::TooDeep);
        }
        let assigned = assigned.map(|term| self.add(term));
        Ok(Step { inputs, output, assigned, leaves_stack_empty: state.stack.is_empty(), phase })
    }

    fn input_count(&self, op: &Op) -> Result<usize> {
        use Op::*;
        Ok(match *op {
            Nothing | Null | Number(..) | Constant(_) | Load(..) | Increment(..) | Shuffle(_) => 0,
            Goto(_) | Subroutine(_) | EndSubroutine | Return(None) | New(_) => 0,
            Store(..) | Negate(_) | Convert(..) | Switch { .. } | Return(Some(_)) | Throw => 1,
            ArrayLength | Cast | InstanceOf(_) | Lock | Unlock => 1,
            If(Operands::IntAndZero | Operands::ObjectAndNull, ..) => 1,
            LoadElement(_) | Arithmetic(..) | Compare { .. } | If(..) => 2,
            StoreElement(_) => 3,
            GetField { is_static, .. } => usize::from(!is_static),
            PutField { is_static, .. } => usize::from(!is_static) + 1,
            NewArray { dimensions } => dimensions.into(),
            Invoke { member, has_receiver } => {
                let signature = Signature::of(self.code.class.pool.member(member)?.descriptor)?;
                signature.parameters.len() + usize::from(has_receiver)
            }
        })
    }

    /// These instructions count in words, and a long or a double is two.
    fn shuffle(&self, opcode: u8, stack: &mut Vec<TermId>) -> Result<()> {
        let below = |words: u8| {
            let (mut at, mut left) = (stack.len(), u16::from(words));
            while left > 0 {
                at = at.checked_sub(1)?;
                left = left.checked_sub(self.terms[stack[at].0].kind.size())?;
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

    fn store(&mut self, index: usize, (kind, local): (Type, u16), id: TermId, state: &mut State) {
        let value = &self.terms[id.0];
        state.uninitialised.retain(|it| it.0 != local);
        if value.shape == Shape::Uninitialised {
            return state.uninitialised.push((local, id));
        }
        if self.code.variable(local, index).is_some() {
            return;
        }
        let kind = kind.refined(value.kind);
        if !self.code.names_its_variables() {
            let is_parameter =
                self.unnamed.get(&local).is_some_and(|it| !it.text.starts_with("local"));
            if !is_parameter {
                self.unnamed
                    .insert(local, Term::new(kind, format!("local{local}")).shaped(Shape::Path));
            }
        } else if value.is_literal() {
            // Such as the counter of a loop over an array.
            self.unnamed.insert(local, Term::new(kind, "index").shaped(Shape::Temporary));
        } else {
            self.unnamed.insert(local, value.clone().shaped(Shape::Temporary));
        }
    }

    /// What loading the local at this instruction gives.
    fn local(&self, index: usize, kind: Type, local: u16) -> Term {
        let term = match self.code.variable(local, index) {
            Some(variable) => Term::new(variable.kind, variable.name).shaped(Shape::Path),
            None => (self.unnamed.get(&local).cloned())
                .unwrap_or_else(|| Term::new(kind, format!("local{local}"))),
        };
        Term { kind: kind.refined(term.kind), ..term }
    }

    fn construct(&mut self, member: Member, inputs: &[TermId], state: &mut State) -> Result<()> {
        let arguments: Vec<_> = inputs[1..].iter().map(|id| &self.terms[id.0]).collect();
        let made = match self.terms[inputs[0].0].text.as_str() {
            "this" => Term::new(Type::Object, "this").shaped(Shape::Path),
            new => Term::new(Type::Object, new.to_owned() + &argument_list(member, &arguments)?),
        };
        let made = self.add(made);
        state.stack.iter_mut().filter(|id| **id == inputs[0]).for_each(|id| *id = made);
        state.uninitialised.retain(|it| it.1 != inputs[0]);
        Ok(())
    }

    fn assigned_member(&self, op: &Op, inputs: &[&Term]) -> Result<Option<Term>> {
        Ok(match *op {
            Op::StoreElement(kind) => Some(element(kind, inputs[0], inputs[1])),
            Op::PutField { member, is_static } => {
                let owner = (!is_static).then(|| inputs[0]);
                Some(field(self.code, self.code.class.pool.member(member)?, owner))
            }
            _ => None,
        })
    }

    fn result(&self, index: usize, inputs: &[&Term]) -> Result<Option<Term>> {
        let pool = &self.code.class.pool;
        let literal = |kind, text: String| Term::new(kind, text).shaped(Shape::Literal);
        let prefixed = |kind, prefix: &str| {
            let text = format!("{prefix}{}", inputs[0].within(Precedence::Prefix));
            Term::new(kind, text).binding(Precedence::Prefix)
        };
        Ok(Some(match *self.code.op(index) {
            Op::Null => literal(Type::Object, "null".into()),
            Op::Number(kind, number) => literal(kind, number.to_string()),
            Op::Constant(constant) => pool.literal(constant).map(|it| literal(it.0, it.1))?,
            Op::Load(kind, local) => self.local(index, kind, local),
            Op::LoadElement(kind) => element(kind, inputs[0], inputs[1]),
            Op::Arithmetic(kind, symbol) => {
                let is_logic = inputs.iter().all(|it| it.kind == Type::Bool);
                inputs[0].binary(
                    if is_logic { kind.refined(Type::Bool) } else { kind },
                    symbol,
                    inputs[1],
                )
            }
            Op::Negate(kind) => prefixed(kind, "-"),
            Op::Convert(kind, Some(name)) => prefixed(kind, &format!("({name}) ")),
            Op::Convert(kind, None) => Term { kind, ..inputs[0].clone() },
            Op::Cast => inputs[0].clone(),
            Op::Compare { .. } => {
                Term::new(Type::Int, format!("compare({}, {})", inputs[0].text, inputs[1].text))
            }
            Op::Subroutine(_) => Term::new(Type::Object, "").shaped(Shape::ReturnAddress),
            Op::GetField { member, .. } => {
                field(self.code, pool.member(member)?, inputs.first().copied())
            }
            Op::Invoke { member, has_receiver } => {
                return call(self.code, pool.member(member)?, has_receiver, inputs);
            }
            Op::New(class) => {
                let text = format!("new {}", simple_name(pool.class(class)?));
                Term::new(Type::Object, text).shaped(Shape::Uninitialised)
            }
            Op::NewArray { .. } => Term::new(Type::Object, "new […]").shaped(Shape::FreshArray),
            Op::ArrayLength => inputs[0].followed_by(Type::Int, ".length"),
            Op::InstanceOf(class) => {
                let class = Term::new(Type::Object, simple_name(pool.class(class)?));
                inputs[0].binary(Type::Bool, "instanceof", &class)
            }
            _ => return Ok(None),
        }))
    }
}
