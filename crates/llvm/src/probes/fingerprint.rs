//! A function's fingerprint, from its instructions: they show what its macros stand for, and are
//! the same however its source is laid out.

use std::collections::BTreeSet;

use runsayer_trace::compiled::FingerprintBuilder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::FunctionPlan;
use crate::debug::{DebugInfo, own_name};
use crate::ir::{FunctionBody, IrCall, IrOp, Operand, syntax};

/// How far a global's value is followed into other globals, as from a table to its strings.
const DEPTH: u8 = 2;
/// What only a failing assertion calls, with its own text and place.
const ASSERTION_FAILURES: [&str; 3] = ["__assert_fail", "panic", "assert_failed"];

struct FunctionHasher<'r, 'p, 'd> {
    plan: &'r FunctionPlan<'p, 'd>,
    line_parameters: &'r LineParameters<'d>,
    builder: FingerprintBuilder,
    file_name: String,
}

pub fn of<'d>(plan: &FunctionPlan<'_, 'd>, lines: &LineParameters<'d>) -> FingerprintBuilder {
    let file = plan.function.path().and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
    let file_name = file.unwrap_or_default();
    let mut hasher =
        FunctionHasher { plan, line_parameters: lines, builder: Default::default(), file_name };
    for parameter in syntax::parts(plan.definition.parameters).filter_map(Operand::parse) {
        hasher.operand(parameter);
    }
    for block in &plan.body.blocks {
        hasher.builder.local(format!("%{}", block.label));
        block.range.clone().for_each(|index| hasher.instruction(index));
    }
    hasher.builder
}

impl<'d> FunctionHasher<'_, '_, 'd> {
    fn instruction(&mut self, index: usize) {
        let instruction = &self.plan.body.instructions[index];
        if matches!(instruction.op, IrOp::Declare { .. } | IrOp::Note) || instruction.is_check {
            return;
        }
        let text = &self.plan.context.module.text[instruction.span.clone()];
        let skipped = if instruction.result.is_some() { 2 } else { 0 };
        self.builder.code(syntax::words(text).nth(skipped).unwrap_or_default());
        instruction.result.inspect(|result| self.builder.local(result));
        instruction.targets().into_iter().for_each(|target| self.builder.local(target));
        match &instruction.op {
            IrOp::Call(call) => self.call(call, self.plan.lines[index]),
            // Its values come from the blocks before it, unless they are constants.
            IrOp::Phi => {
                let values = text.split("[ ").skip(1).filter_map(|edge| edge.split(',').next());
                values.for_each(|value| self.value(value, DEPTH));
            }
            op => self.operation(op),
        }
    }

    fn call(&mut self, call: &IrCall<'d>, line: u32) {
        self.value(call.callee, DEPTH);
        if self.name_of(call.callee).is_some_and(|name| ASSERTION_FAILURES.contains(&name.as_str()))
        {
            return;
        }
        // Beside `__FILE__` or `__func__`, the line's own number comes from `__LINE__`.
        let has_location =
            call.arguments.iter().any(|argument| self.names_a_location(argument.value));
        for (position, &argument) in call.arguments.iter().enumerate() {
            let is_line = argument.value.parse().is_ok_and(|number: u32| {
                has_location && number == line || self.line_parameters.has(call.callee, position)
            });
            if !is_line {
                self.operand(argument);
            }
        }
    }

    fn operation(&mut self, op: &IrOp<'d>) {
        match op {
            IrOp::Branch { condition, .. } => return self.value(condition, DEPTH),
            IrOp::Binary { name: detail, .. }
            | IrOp::Compare { predicate: detail, .. }
            | IrOp::Extract { index: detail, .. } => self.builder.code(detail),
            _ => {}
        }
        op.operands().into_iter().for_each(|operand| self.operand(operand));
        if let IrOp::Switch { cases, .. } = op {
            cases.iter().for_each(|(number, _)| self.builder.code(number));
        }
    }

    /// Whether a value leads to the name of its file or function.
    fn names_a_location(&self, value: &str) -> bool {
        let global = value.split([' ', ',', ')']).find(|piece| piece.starts_with('@'));
        global.is_some_and(|global| {
            let text = self.plan.context.module.initial_value(global).unwrap_or_default();
            ["__func__", "FUNCTION__"].iter().any(|name| global.contains(name))
                || text.contains("c\"") && text.contains(&self.file_name)
        })
    }

    fn operand(&mut self, operand: Operand<'d>) {
        // Any other type may have a name in it.
        if !operand.is_pointer() && operand.kind.chars().all(char::is_alphanumeric) {
            self.builder.code(operand.kind);
        }
        self.value(operand.value, DEPTH);
    }

    fn value(&mut self, value: &'d str, depth: u8) {
        if value.starts_with('%') {
            self.builder.local(value);
        } else if value.starts_with('@') {
            self.global(value, depth);
        } else if let Some(op) = IrOp::of_constant(value).filter(|_| depth == DEPTH) {
            self.operation(&op);
        } else if value.starts_with("c\"") || !value.contains(['@', '%']) {
            self.builder.code(value);
        } else {
            // Beside its pointers, an aggregate may hold the line and column of a panic.
            let pieces = value.split([' ', ',', ')']).filter(|piece| piece.starts_with('@'));
            pieces.for_each(|global| self.global(global, depth));
        }
    }

    fn global(&mut self, global: &'d str, depth: u8) {
        let module = self.plan.context.module;
        let Some(definition) = module.globals.get(global) else {
            return self.builder.name(&self.name_of(global).unwrap_or_default());
        };
        let symbol = syntax::symbol(global);
        if definition.starts_with("private ") {
            // It has no name of the program's.
        } else if symbol.starts_with("_ZZ") || symbol.contains('.') && !symbol.starts_with("_ZN") {
            // A function's static variable is named after the function, and renamed like a local.
            self.builder.local(global);
        } else {
            self.builder.name(&own_name(symbol).unwrap_or_default());
        }
        let value = module.initial_value(global);
        if let Some(value) = value.filter(|_| depth > 0 && !self.names_a_location(global)) {
            self.value(value, depth - 1);
        }
    }

    fn name_of(&self, function: &str) -> Option<String> {
        let symbol = syntax::symbol(function.strip_prefix('@')?);
        match symbol.strip_prefix("llvm.") {
            Some(intrinsic) => intrinsic.split('.').next().map(str::to_owned),
            None => self.plan.context.debug.function_name(symbol),
        }
    }
}

/// The parameters that are given `__LINE__`, which the compiler has turned into a number like any
/// other. Each is a callee and a position.
pub struct LineParameters<'d>(FxHashSet<(&'d str, usize)>);

/// The lines of the calls that give a parameter a number.
#[derive(Default)]
struct CallLines {
    with_own_line: BTreeSet<u64>,
    with_another_number: BTreeSet<u64>,
}

impl<'d> LineParameters<'d> {
    pub fn of(bodies: &[FunctionBody<'d>], debug: &'d DebugInfo<'d>) -> Self {
        let mut calls = FxHashMap::<_, CallLines>::default();
        for instruction in bodies.iter().flat_map(|body| &body.instructions) {
            let IrOp::Call(call) = &instruction.op else { continue };
            let line = || debug.node(instruction.location?)?.count("line");
            for (position, argument) in call.arguments.iter().enumerate() {
                if let Ok(number) = argument.value.parse::<u64>()
                    && let Some(line) = line()
                {
                    let calls = calls.entry((call.callee, position)).or_default();
                    match number == line {
                        true => calls.with_own_line.insert(line),
                        false => calls.with_another_number.insert(line),
                    };
                }
            }
        }
        // One such call may be chance. One that is spread over lines passes the last of them.
        calls.retain(|_, calls| calls.with_own_line.len() > calls.with_another_number.len().max(1));
        Self(calls.into_keys().collect())
    }

    pub fn has(&self, callee: &'d str, position: usize) -> bool {
        self.0.contains(&(callee, position))
    }
}
