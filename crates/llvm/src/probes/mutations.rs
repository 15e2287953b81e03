//! Finds a function's operators, and compiles each fault of them in beside the original.

use runsayer_trace::{Mutation, Operator};

use super::plan::Plan;
use super::switchboard::{IS_ON, LAST, Switchboard, original};
use crate::ir::{Op, Operand};

/// Each symbol's instruction for signed integers, unsigned ones and floats.
const BINARIES: [(&str, [&str; 3]); 10] = [
    ("+", ["add", "add", "fadd"]),
    ("-", ["sub", "sub", "fsub"]),
    ("*", ["mul", "mul", "fmul"]),
    ("/", ["sdiv", "udiv", "fdiv"]),
    ("%", ["srem", "urem", "frem"]),
    ("<<", ["shl", "shl", ""]),
    (">>", ["ashr", "lshr", ""]),
    ("&", ["and", "and", ""]),
    ("|", ["or", "or", ""]),
    ("^", ["xor", "xor", ""]),
];
const RELATIONS: [(&str, &str); 6] =
    [("==", "eq"), ("!=", "ne"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")];

struct Finder<'f, 'p, 'd> {
    plan: &'f Plan<'p, 'd>,
    board: Switchboard,
}

pub fn add(plan: &mut Plan) -> Vec<Operator> {
    let checks = super::decisions::compilers_checks(plan);
    let (mut finder, mut compared) = (Finder { plan, board: Switchboard::default() }, None);
    for (block, index) in plan.open_instructions() {
        match plan.body.instructions[index].op {
            _ if checks.contains(&index) || plan.assertion_lines.contains(&plan.lines[index]) => {}
            Op::Binary { name, flags, operands } if !flags.contains("exact") => {
                let check = checks.contains(&(index + 1)).then_some(index + 1);
                finder.binary(index, name, operands, flags.contains("nsw"), check);
            }
            Op::Extract { from, index: "0" } => _ = finder.checked(index, from),
            Op::Compare { predicate, operands } => {
                compared = finder.comparison(index, predicate, operands).map(|()| index);
            }
            Op::Branch { .. } => {
                if compared != index.checked_sub(1) {
                    finder.negation(block);
                }
                finder.connector(block);
            }
            _ => {}
        }
    }
    finder.board.finish(plan)
}

impl<'f> Finder<'f, '_, '_> {
    fn line(&self, index: usize) -> &'f str {
        self.plan.source.line(self.plan.lines[index])
    }

    /// Its line, where the instruction has no words of its own.
    fn text(&self, index: usize) -> &'f str {
        let term = self.plan.steps[index].output.as_ref().filter(|it| it.is_known());
        term.map_or(self.line(index), |it| &it.text)
    }

    /// rustc may `check` the result for overflow, as only the original needs.
    fn binary(
        &mut self,
        index: usize,
        name: &str,
        [left, right]: [Operand; 2],
        is_signed: bool,
        check: Option<usize>,
    ) -> Option<()> {
        let (instructions, kind) = (&self.plan.body.instructions, left.kind);
        let term = self.plan.steps[index].output.as_ref().filter(|it| !it.is_address)?;
        let is_complement = name == "xor" && ["true", "-1"].contains(&right.value);
        (!kind.starts_with('<') && !is_complement && term.bits.is_none()).then_some(())?;
        let (symbol, names) = BINARIES.iter().find(|it| it.1.contains(&name))?;
        let is_signed = match names[0] == names[1] {
            true => is_signed || term.kind.is_some_and(|it| it.is_signed()),
            false => name == names[0],
        };
        let column = if name.starts_with('f') { 2 } else { usize::from(!is_signed) };
        // clang makes `x + -1` of `x--`.
        let (symbol, right) = match (*symbol, right.value) {
            ("+", "-1") if self.line(index).contains("--") => ("-", "1"),
            other => other,
        };
        let mut uses =
            instructions[index + 1..].iter().filter(|it| !matches!(it.op, Op::Cast { .. }));
        let is_stored =
            !matches!(uses.next()?.op, Op::Binary { .. } | Op::Load { .. } | Op::Call(_));
        let written = Operator::as_written(symbol, self.line(index), is_stored)?;
        for (replacement, switch) in self.board.list(self.plan, index, &written, self.text(index)) {
            let name = BINARIES.iter().find(|it| it.0 == Mutation::bare(&replacement))?.1[column];
            let steps = match name {
                // While it is off, it must not divide by zero.
                "sdiv" | "udiv" | "srem" | "urem" => vec![
                    format!("select i1 {IS_ON}, {kind} {right}, {kind} 1"),
                    format!("{name} {kind} {}, {LAST}", left.value),
                ],
                _ => vec![format!("{name} {kind} {}, {right}", left.value)],
            };
            self.board.connect((index, kind), switch, steps);
            let is_of_result = |&at: &usize| matches!(instructions[at].op, Op::Compare { predicate: "ult", operands } if Some(operands[0].value) == instructions[index].result);
            if let Some(check) = check.filter(is_of_result) {
                self.board.connect((check, "i1"), switch, vec!["or i1 false, false".into()]);
            }
        }
        Some(())
    }

    /// The result of a call such as `llvm.sadd.with.overflow`.
    fn checked(&mut self, index: usize, pair: Operand) -> Option<()> {
        let mut earlier = self.plan.body.instructions[..index].iter().rev().take(2);
        let call = earlier.find(|it| it.result == Some(pair.value))?;
        let name = call.callee().strip_prefix("llvm.")?.split_once(".with.overflow")?.0;
        let ((sign, name), operands) = (name.split_at_checked(1)?, &call.call()?.arguments);
        self.binary(index, name, *operands.first_chunk()?, sign == "s", None)
    }

    fn comparison(
        &mut self,
        index: usize,
        predicate: &str,
        [left, right]: [Operand; 2],
    ) -> Option<()> {
        let bare = predicate.trim_start_matches(['s', 'u', 'o']);
        let (symbol, _) = RELATIONS.iter().find(|it| it.1 == bare)?;
        let is_a_truth = self.plan.steps[index].inputs[0].truth.is_some();
        (self.line(index).contains(symbol) && !left.kind.starts_with('<') && !is_a_truth)
            .then_some(())?;
        let is_float = !left.is_pointer() && !left.kind.starts_with('i');
        for (replacement, switch) in self.board.list(self.plan, index, symbol, self.text(index)) {
            let relation = RELATIONS.iter().find(|it| it.0 == replacement)?.1;
            let instruction = match (is_float, relation) {
                (true, "ne") => "fcmp u".to_owned(),
                (true, _) => "fcmp o".to_owned(),
                (false, _) => format!("icmp {}", &predicate[..predicate.len() - bare.len()]),
            };
            let step =
                format!("{instruction}{relation} {} {}, {}", left.kind, left.value, right.value);
            self.board.connect((index, "i1"), switch, vec![step]);
        }
        Some(())
    }

    /// The instruction that makes a block's condition, if that is for its branch alone.
    fn condition(&self, block: usize) -> Option<usize> {
        let Op::Branch { condition, .. } = self.plan.body.last_of(block).op else { return None };
        let index = self.plan.body.blocks[block].1.clone().rev().nth(1)?;
        let instruction = &self.plan.body.instructions[index];
        (instruction.result == Some(condition) && instruction.op != Op::Phi).then_some(index)
    }

    fn negation(&mut self, block: usize) -> Option<()> {
        let index = self.condition(block)?;
        let term = self.plan.steps[index + 1].inputs.first().filter(|it| it.is_telling())?;
        for (_, switch) in self.board.list(self.plan, index + 1, Operator::CONDITION, &term.text) {
            self.board.connect(
                (index, "i1"),
                switch,
                vec![format!("xor i1 {}, true", original(index))],
            );
        }
        Some(())
    }

    /// With the other connector, the first operand always goes on to the second. The way that it
    /// could have cut short is then taken only if both lead there.
    fn connector(&mut self, block: usize) -> Option<()> {
        let (graph, first) = (&self.plan.graph, self.condition(block)?);
        let [yes, no] = graph.successors[block][..] else { return None };
        let ways = [(yes, no, false), (no, yes, true)];
        let mut ways = ways.into_iter().filter(|way| graph.predecessors[way.0].len() == 1);
        let (cuts_short_on, symbol, (second, leads_there_on)) =
            ways.find_map(|(next, short, on)| {
                let last = self.plan.body.blocks[next]
                    .1
                    .clone()
                    .rev()
                    .find(|&it| self.plan.lines[it] > 0)?;
                let lines = [first, first + 1, last].map(|it| self.line(it)).concat();
                let symbol = Operator::connector(if on { "||" } else { "&&" }, &lines)?;
                Some((on, symbol, self.second_operand(next, short, symbol)?))
            })?;
        let text = format!("{} {symbol} {}", self.text(first), self.text(second));
        for (_, switch) in self.board.list(self.plan, first + 1, symbol, &text) {
            self.board.connect(
                (first, "i1"),
                switch,
                vec![format!("xor i1 {cuts_short_on}, true")],
            );
            let steps = vec![
                format!("icmp eq i1 {}, {cuts_short_on}", original(first)),
                format!("select i1 {LAST}, i1 {}, i1 {}", original(second), !leads_there_on),
            ];
            self.board.connect((second, "i1"), switch, steps);
        }
        Some(())
    }

    /// Its instruction in the block `next`, and for which truth it does what the way `short` does.
    fn second_operand(&self, next: usize, short: usize, symbol: &str) -> Option<(usize, bool)> {
        let (body, successors) = (self.plan.body, &self.plan.graph.successors);
        let code = |block: usize| &body.instructions[body.blocks[block].1.clone()];
        let beyond = |block: usize| match (code(block), &successors[block][..]) {
            ([_], &[only]) => only,
            _ => block,
        };
        if let [yes, no] = successors[next][..] {
            let at = [no, yes].iter().position(|&it| beyond(it) == beyond(short))?;
            return Some((self.condition(next)?, at == 1));
        }
        // The connector's value is wanted: clang joins the ways with a phi, and rustc stores on each.
        let is_joined = match code(short) {
            [store, _] if matches!(store.op, Op::Store { value, .. } if !value.value.starts_with('%')) => {
                successors[short] == successors[next]
            }
            instructions => instructions[0].op == Op::Phi && successors[next] == [short],
        };
        let is_a_step = |&at: &usize| {
            !matches!(
                body.instructions[at].op,
                Op::Jump(_) | Op::Store { .. } | Op::Cast { name: "zext", .. }
            )
        };
        let last = body.blocks[next].1.clone().rev().find(is_a_step)?;
        let is_a_truth = match &body.instructions[last].op {
            Op::Compare { .. } | Op::Cast { to: "i1", .. } => true,
            Op::Binary { operands, .. } => operands[0].kind == "i1",
            Op::Call(_) => self.plan.program.module.text[body.instructions[last].span.clone()]
                .contains(" i1 @"),
            _ => false,
        };
        (is_joined && is_a_truth).then_some((last, symbol == "||"))
    }
}
