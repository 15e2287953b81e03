//! A function's fingerprint, from its instructions: they show what its macros stand for, and are
//! the same however its source is laid out.

use runsayer_trace::Imprint;

use super::plan::Plan;
use crate::debug::{own_name, without_generics};
use crate::ir::{Op, Operand, syntax};

/// How far a global's value is followed into other globals, as from a table to its strings.
const DEPTH: u8 = 2;
/// What only a failing assertion calls, with its own text and place.
const COMPLAINTS: [&str; 3] = ["__assert_fail", "panic", "assert_failed"];

struct Reader<'r, 'p, 'd> {
    plan: &'r Plan<'p, 'd>,
    imprint: Imprint,
    file_name: String,
}

pub fn of(plan: &Plan) -> Imprint {
    let file = plan.function.path().and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
    let file_name = file.unwrap_or_default();
    let mut reader = Reader { plan, imprint: Imprint::default(), file_name };
    for parameter in syntax::parts(plan.definition.parameters).filter_map(Operand::parse) {
        reader.operand(parameter);
    }
    for (label, block) in &plan.body.blocks {
        reader.imprint.local(format!("%{label}"));
        block.clone().for_each(|index| reader.instruction(index));
    }
    reader.imprint
}

impl<'d> Reader<'_, '_, 'd> {
    fn instruction(&mut self, index: usize) {
        let instruction = &self.plan.body.instructions[index];
        if matches!(instruction.op, Op::Declare { .. } | Op::Note) || instruction.is_check {
            return;
        }
        let text = &self.plan.program.module.text[instruction.span.clone()];
        let skipped = if instruction.result.is_some() { 2 } else { 0 };
        self.imprint.code(syntax::words(text).nth(skipped).unwrap_or_default());
        instruction.result.inspect(|result| self.imprint.local(result));
        instruction.targets().into_iter().for_each(|target| self.imprint.local(target));
        match &instruction.op {
            Op::Call(call) => {
                self.value(call.callee, DEPTH);
                if !self.name_of(call.callee).is_some_and(|it| COMPLAINTS.contains(&it.as_str())) {
                    let line = self.plan.lines[index];
                    call.arguments.iter().for_each(|&argument| self.argument(argument, line));
                }
            }
            // Its values come from the blocks before it, unless they are constants.
            Op::Phi => {
                let ways = text.split("[ ").skip(1);
                ways.filter_map(|way| way.split(',').next()).for_each(|it| self.value(it, DEPTH));
            }
            op => self.operation(op),
        }
    }

    fn operation(&mut self, op: &Op<'d>) {
        match op {
            Op::Load { from, .. } | Op::Cast { from, .. } | Op::Negate(from) => self.operand(*from),
            Op::Return(value) => value.iter().for_each(|&value| self.operand(value)),
            Op::Store { value, to } => [*value, *to].into_iter().for_each(|it| self.operand(it)),
            Op::Element { base, indices, .. } => {
                [base].into_iter().chain(indices).for_each(|&it| self.operand(it));
            }
            Op::Binary { name: detail, operands, .. }
            | Op::Compare { predicate: detail, operands } => {
                self.imprint.code(detail);
                operands.iter().for_each(|&it| self.operand(it));
            }
            Op::Select(operands) => operands.iter().for_each(|&it| self.operand(it)),
            Op::Extract { from, index } => {
                self.imprint.code(index);
                self.operand(*from);
            }
            Op::Branch { condition, .. } => self.value(condition, DEPTH),
            Op::Switch { key, cases, .. } => {
                self.operand(*key);
                cases.iter().for_each(|case| self.imprint.code(case.0));
            }
            _ => {}
        }
    }

    /// A number that is its own line's, and is not written there, comes from `__LINE__`.
    fn argument(&mut self, argument: Operand<'d>, line: u32) {
        if argument.value.parse() != Ok(line) || self.plan.source.has_word(line, argument.value) {
            self.operand(argument);
        }
    }

    fn operand(&mut self, operand: Operand<'d>) {
        // Any other type may have a name in it.
        if !operand.is_pointer() && operand.kind.chars().all(char::is_alphanumeric) {
            self.imprint.code(operand.kind);
        }
        self.value(operand.value, DEPTH);
    }

    fn value(&mut self, value: &'d str, depth: u8) {
        if value.starts_with('%') {
            self.imprint.local(value);
        } else if value.starts_with('@') {
            self.global(value, depth);
        } else if let Some(op) = Op::of_constant(value).filter(|_| depth == DEPTH) {
            self.operation(&op);
        } else if value.starts_with("c\"") || !value.contains(['@', '%']) {
            self.imprint.code(value);
        } else {
            // Beside its pointers, an aggregate may hold the line and column of a panic.
            let pieces = value.split([' ', ',', ')']).filter(|piece| piece.starts_with('@'));
            pieces.for_each(|global| self.global(global, depth));
        }
    }

    fn global(&mut self, global: &'d str, depth: u8) {
        let module = self.plan.program.module;
        let Some(definition) = module.globals.get(global) else {
            return self.imprint.name(&self.name_of(global).unwrap_or_default());
        };
        let symbol = syntax::symbol(global);
        if definition.starts_with("private ") {
            // It has no name of the program's.
        } else if symbol.starts_with("_ZZ") || symbol.contains('.') && !symbol.starts_with("_ZN") {
            // A function's static variable is named after the function, and renamed like a local.
            self.imprint.local(global);
        } else {
            self.imprint.name(&own_name(symbol).unwrap_or_default());
        }
        let tells_a_place = |value: &&str| {
            ["__func__", "FUNCTION__"].iter().any(|it| global.contains(it))
                || value.contains("c\"") && value.contains(&self.file_name)
        };
        let value = module.initialiser(global).map(|it| it.value);
        if let Some(value) = value.filter(|it| depth > 0 && !tells_a_place(it)) {
            self.value(value, depth - 1);
        }
    }

    fn name_of(&self, function: &str) -> Option<String> {
        let symbol = syntax::symbol(function.strip_prefix('@')?);
        let described = self.plan.program.debug.subprogram(symbol);
        match symbol.strip_prefix("llvm.") {
            Some(intrinsic) => intrinsic.split('.').next().map(str::to_owned),
            None => described.map(|it| without_generics(&it.text("name"))).or(own_name(symbol)),
        }
    }
}
