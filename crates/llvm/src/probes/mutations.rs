//! Finds a function's operators, and compiles each fault of them in beside the original.

use std::collections::BTreeMap;
use std::fmt::Write;

use runsayer_trace::{Digest, Mutation, Operator};
use rustc_hash::FxHashMap;

use super::decisions::compilers_checks;
use super::plan::FunctionPlan;
use crate::abi::PROBES;
use crate::ir::{
    BINARIES, Instruction, IrOp, Operand, RELATIONS, binary_operator, relation_symbol,
};

/// In an alternative: whether its switch is on.
const IS_ON: &str = "%runsayer.on";
/// In an alternative: the result of the step before.
const LAST: &str = "%runsayer.last";

#[derive(Default)]
struct SwitchedOp {
    kind: String,
    /// Each with its switch. The last of its steps gives the result.
    alternatives: Vec<(u64, Vec<String>)>,
}

/// The register that has what the instruction itself gives.
fn original(index: usize) -> String {
    format!("%runsayer.original.{index}")
}

/// Mutant schemata: gives instructions other results while a fault's switch is on. Each keeps the
/// name of its result, so the probes after it see what the program goes on with.
struct MutantSchemata<'f, 'p, 'd> {
    plan: &'f FunctionPlan<'p, 'd>,
    operators: Vec<Operator>,
    /// By line and symbol: how many operators there were so far.
    occurrences: FxHashMap<(u32, String), u64>,
    /// By instruction.
    switched: BTreeMap<usize, SwitchedOp>,
}

pub fn add(plan: &mut FunctionPlan) -> Vec<Operator> {
    let checks = compilers_checks(plan);
    let (operators, occurrences, switched) = Default::default();
    let mut mutants = MutantSchemata { plan, operators, occurrences, switched };
    let mut compared = None;
    for (block, index) in plan.probe_points() {
        match plan.body.instructions[index].op {
            _ if checks.contains(&index) || plan.assertion_lines.contains(&plan.lines[index]) => {}
            IrOp::Binary { name, flags, operands } if !flags.contains("exact") => {
                let check = checks.contains(&(index + 1)).then_some(index + 1);
                mutants.binary(index, name, operands, flags.contains("nsw"), check);
            }
            IrOp::Extract { from, index: "0" } => _ = mutants.checked(index, from),
            IrOp::Compare { predicate, operands } => {
                compared = mutants.comparison(index, predicate, operands).map(|()| index);
            }
            IrOp::Branch { .. } => {
                if compared != index.checked_sub(1) {
                    mutants.negation(block);
                }
                mutants.logical(block);
            }
            _ => {}
        }
    }
    let MutantSchemata { operators, switched, .. } = mutants;
    switched.into_iter().for_each(|(index, switched)| switched.emit(index, plan));
    operators
}

impl<'f> MutantSchemata<'f, '_, '_> {
    fn line(&self, index: usize) -> &'f str {
        self.plan.source.line(self.plan.lines[index])
    }

    /// Its line, where the instruction has no words of its own.
    fn text(&self, index: usize) -> &'f str {
        let expr = self.plan.steps[index].output.as_ref().filter(|expr| expr.is_known());
        expr.map_or(self.line(index), |expr| &expr.text)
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
        let expr = self.plan.steps[index].output.as_ref().filter(|expr| !expr.is_address)?;
        let is_complement = name == "xor" && ["true", "-1"].contains(&right.value);
        (!kind.starts_with('<') && !is_complement && expr.bits.is_none()).then_some(())?;
        let (symbol, names) = binary_operator(name)?;
        let is_signed = match names[0] == names[1] {
            true => is_signed || expr.kind.is_some_and(|kind| kind.is_signed()),
            false => name == names[0],
        };
        let column = if name.starts_with('f') { 2 } else { usize::from(!is_signed) };
        // clang makes `x + -1` of `x--`.
        let (symbol, right) = match (*symbol, right.value) {
            ("+", "-1") if self.line(index).contains("--") => ("-", "1"),
            other => other,
        };
        let mut uses =
            instructions[index + 1..].iter().filter(|next| !matches!(next.op, IrOp::Cast { .. }));
        let is_stored =
            !matches!(uses.next()?.op, IrOp::Binary { .. } | IrOp::Load { .. } | IrOp::Call(_));
        let written = Operator::as_written(symbol, self.line(index), is_stored)?;
        for (replacement, switch) in self.add_operator(index, &written, self.text(index)) {
            let bare = Mutation::bare(&replacement);
            let name = BINARIES.iter().find(|&&(known, _)| known == bare)?.1[column];
            let steps = match name {
                // While it is off, it must not divide by zero.
                "sdiv" | "udiv" | "srem" | "urem" => vec![
                    format!("select i1 {IS_ON}, {kind} {right}, {kind} 1"),
                    format!("{name} {kind} {}, {LAST}", left.value),
                ],
                _ => vec![format!("{name} {kind} {}, {right}", left.value)],
            };
            self.add_mutant((index, kind), switch, steps);
            let is_of_result = |&at: &usize| match instructions[at].op {
                IrOp::Compare { predicate: "ult", operands: [left, _] } => {
                    Some(left.value) == instructions[index].result
                }
                _ => false,
            };
            if let Some(check) = check.filter(is_of_result) {
                self.add_mutant((check, "i1"), switch, vec!["or i1 false, false".into()]);
            }
        }
        Some(())
    }

    /// The result of a call such as `llvm.sadd.with.overflow`.
    fn checked(&mut self, index: usize, pair: Operand) -> Option<()> {
        let mut earlier = self.plan.body.instructions[..index].iter().rev().take(2);
        let call = earlier.find(|call| call.result == Some(pair.value))?;
        let name = call.callee().strip_prefix("llvm.")?.split_once(".with.overflow")?.0;
        let ((sign, name), operands) = (name.split_at_checked(1)?, &call.call()?.arguments);
        self.binary(index, name, *operands.first_chunk()?, sign == "s", None)
    }

    fn comparison(&mut self, index: usize, predicate: &str, operands: [Operand; 2]) -> Option<()> {
        let [left, right] = operands;
        let bare = predicate.trim_start_matches(['s', 'u', 'o']);
        let symbol = relation_symbol(bare)?;
        let is_a_truth = self.plan.steps[index].inputs[0].truth.is_some();
        (self.line(index).contains(symbol) && !left.kind.starts_with('<') && !is_a_truth)
            .then_some(())?;
        let is_float = !left.is_pointer() && !left.kind.starts_with('i');
        for (replacement, switch) in self.add_operator(index, symbol, self.text(index)) {
            let &(_, relation) = RELATIONS.iter().find(|&&(known, _)| known == replacement)?;
            let instruction = match (is_float, relation) {
                (true, "ne") => "fcmp u".to_owned(),
                (true, _) => "fcmp o".to_owned(),
                (false, _) => format!("icmp {}", &predicate[..predicate.len() - bare.len()]),
            };
            let step =
                format!("{instruction}{relation} {} {}, {}", left.kind, left.value, right.value);
            self.add_mutant((index, "i1"), switch, vec![step]);
        }
        Some(())
    }

    /// The instruction that makes a block's condition, if that is for its branch alone.
    fn condition(&self, block: usize) -> Option<usize> {
        let IrOp::Branch { condition, .. } = self.plan.body.last_of(block).op else { return None };
        let index = self.plan.body.range_of(block).rev().nth(1)?;
        let instruction = &self.plan.body.instructions[index];
        (instruction.result == Some(condition) && instruction.op != IrOp::Phi).then_some(index)
    }

    fn negation(&mut self, block: usize) -> Option<()> {
        let index = self.condition(block)?;
        let expr = self.plan.steps[index + 1].inputs.first().filter(|expr| expr.is_named())?;
        for (_, switch) in self.add_operator(index + 1, Operator::CONDITION, &expr.text) {
            let step = format!("xor i1 {}, true", original(index));
            self.add_mutant((index, "i1"), switch, vec![step]);
        }
        Some(())
    }

    /// Swaps `&&` and `||`: the first operand always goes on to the second, and the edge that it
    /// could have short-circuited to is taken only if both lead there.
    fn logical(&mut self, block: usize) -> Option<()> {
        let (graph, first) = (&self.plan.graph, self.condition(block)?);
        let [yes, no] = graph.successors[block][..] else { return None };
        let edges = [(yes, no, false), (no, yes, true)];
        let mut edges = edges.into_iter().filter(|&(next, ..)| graph.predecessors[next].len() == 1);
        let found = edges.find_map(|(next, short, on)| {
            let last = self.plan.body.range_of(next).rfind(|&at| self.plan.lines[at] > 0)?;
            let lines = [first, first + 1, last].map(|index| self.line(index)).concat();
            let symbol = Operator::logical(if on { "||" } else { "&&" }, &lines)?;
            Some((on, symbol, self.second_operand(next, short, symbol)?))
        });
        let (cuts_short_on, symbol, (second, leads_there_on)) = found?;
        let text = format!("{} {symbol} {}", self.text(first), self.text(second));
        for (_, switch) in self.add_operator(first + 1, symbol, &text) {
            let step = format!("xor i1 {cuts_short_on}, true");
            self.add_mutant((first, "i1"), switch, vec![step]);
            let steps = vec![
                format!("icmp eq i1 {}, {cuts_short_on}", original(first)),
                format!("select i1 {LAST}, i1 {}, i1 {}", original(second), !leads_there_on),
            ];
            self.add_mutant((second, "i1"), switch, steps);
        }
        Some(())
    }

    /// Its instruction in the block `next`, and for which truth it does what the edge to `short` does.
    fn second_operand(&self, next: usize, short: usize, symbol: &str) -> Option<(usize, bool)> {
        let (body, successors) = (self.plan.body, &self.plan.graph.successors);
        let beyond = |block: usize| match (body.code_of(block), &successors[block][..]) {
            ([_], &[only]) => only,
            _ => block,
        };
        if let [yes, no] = successors[next][..] {
            let at = [no, yes].iter().position(|&edge| beyond(edge) == beyond(short))?;
            return Some((self.condition(next)?, at == 1));
        }
        // The operator's value is wanted: clang joins the edges with a phi, and rustc stores on each.
        let stores_constant = |store: &Instruction| matches!(store.op, IrOp::Store { value, .. } if !value.value.starts_with('%'));
        let is_joined = match body.code_of(short) {
            [first, _] if stores_constant(first) => successors[short] == successors[next],
            instructions => instructions[0].op == IrOp::Phi && successors[next] == [short],
        };
        let is_a_step = |&at: &usize| {
            let op = &body.instructions[at].op;
            !matches!(op, IrOp::Jump(_) | IrOp::Store { .. } | IrOp::Cast { name: "zext", .. })
        };
        let last = body.range_of(next).rfind(is_a_step)?;
        let is_a_truth = match &body.instructions[last].op {
            IrOp::Compare { .. } | IrOp::Cast { to: "i1", .. } => true,
            IrOp::Binary { operands, .. } => operands[0].kind == "i1",
            IrOp::Call(_) => self.plan.context.module.text[body.instructions[last].span.clone()]
                .contains(" i1 @"),
            _ => false,
        };
        (is_joined && is_a_truth).then_some((last, symbol == "||"))
    }

    /// Lists an operator, and gives each of its replacements with the switch for it. Every copy of
    /// an inline or generic function gets the same switches.
    fn add_operator(&mut self, index: usize, symbol: &str, text: &str) -> Vec<(String, u64)> {
        let (line, path) = (self.plan.lines[index], self.plan.function.path().unwrap_or_default());
        let nth = self.occurrences.entry((line, symbol.to_owned())).or_default();
        *nth += 1;
        let path = path.canonicalize().unwrap_or(path);
        let number = Digest::of(format!("{} {line} {symbol} {nth}", path.display()).as_bytes()).0;
        let (symbol, text) = (symbol.to_owned(), text.to_owned());
        let replacements =
            Operator::faults(&symbol).map(|(_, symbols)| symbols).unwrap_or_default();
        self.operators.push(Operator { number, function: 0, line, symbol, text });
        replacements.into_iter().map(|new| (new.clone(), Mutation::switch(number, &new))).collect()
    }

    /// `kind` is the type of the instruction's result.
    fn add_mutant(&mut self, (index, kind): (usize, &str), switch: u64, steps: Vec<String>) {
        let switched = self.switched.entry(index).or_default();
        switched.kind = kind.to_owned();
        switched.alternatives.push((switch, steps));
    }
}

impl SwitchedOp {
    fn emit(self, index: usize, plan: &mut FunctionPlan) {
        let Self { kind, alternatives } = self;
        let (module, stubs) = (plan.context.module.text, &mut plan.emitter.stubs);
        let instruction = &plan.body.instructions[index];
        let Some(result) = instruction.result else { return };
        let own = &module[instruction.span.clone()];
        let (mut value, chosen) = (original(index), stubs.register());
        let mut text = own.replacen(result, &value, 1) + &stubs.load_slot(&chosen, PROBES);
        for (at, (switch, steps)) in alternatives.iter().enumerate() {
            let (is_on, mut last) = (stubs.register(), String::new());
            let _ = writeln!(text, "  {is_on} = icmp eq i64 {chosen}, {switch}");
            for step in steps {
                let step = step.replace(IS_ON, &is_on).replace(LAST, &last);
                last = stubs.register();
                let _ = writeln!(text, "  {last} = {step}");
            }
            let next = if at + 1 == alternatives.len() { result.into() } else { stubs.register() };
            let _ = writeln!(text, "  {next} = select i1 {is_on}, {kind} {last}, {kind} {value}");
            value = next;
        }
        plan.emitter.edits.replace(module, own, text);
    }
}
