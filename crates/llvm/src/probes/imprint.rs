//! A function's fingerprint, from its instructions: they show what its macros stand for, and are
//! the same however its source is laid out.

use runsayer_trace::Imprint;

use super::line_parameters::LineParameters;
use super::plan::Plan;
use crate::debug::{own_name, without_generics};
use crate::ir::{Op, Operand, syntax};

/// How far a global's value is followed into other globals, as from a table to its strings.
const DEPTH: u8 = 2;
/// What only a failing assertion calls, with its own text and place.
const COMPLAINTS: [&str; 3] = ["__assert_fail", "panic", "assert_failed"];

struct Reader<'r, 'p, 'd> {
    plan: &'r Plan<'p, 'd>,
    line_parameters: &'r LineParameters<'d>,
    imprint: Imprint,
    file_name: String,
}

pub fn of<'d>(plan: &Plan<'_, 'd>, line_parameters: &LineParameters<'d>) -> Imprint {
    let file = plan.function.path().and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
    let file_name = file.unwrap_or_default();
    let mut reader = Reader { plan, line_parameters, imprint: Imprint::default(), file_name };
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
                    // Beside `__FILE__` or `__func__`, the line's own number comes from `__LINE__`.
                    let is_placed = call.arguments.iter().any(|it| self.tells_a_place(it.value));
                    let line = is_placed.then_some(self.plan.lines[index]);
                    for (position, &argument) in call.arguments.iter().enumerate() {
                        let is_line = argument.value.parse().is_ok_and(|number| {
                            Some(number) == line || self.line_parameters.has(call.callee, position)
                        });
                        if !is_line {
                            self.operand(argument);
                        }
                    }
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

    /// Whether a value leads to the name of its file or function.
    fn tells_a_place(&self, value: &str) -> bool {
        let global = value.split([' ', ',', ')']).find(|piece| piece.starts_with('@'));
        global.is_some_and(|global| {
            let text = self.plan.program.module.initialiser(global).map_or("", |it| it.value);
            ["__func__", "FUNCTION__"].iter().any(|it| global.contains(it))
                || text.contains("c\"") && text.contains(&self.file_name)
        })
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
        let value = module.initialiser(global).map(|it| it.value);
        if let Some(value) = value.filter(|_| depth > 0 && !self.tells_a_place(global)) {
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
