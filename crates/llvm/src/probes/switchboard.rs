//! Gives instructions other results while a fault's switch is on.
//!
//! Each keeps the name of its result, so the probes after it see what the program goes on with.

use std::collections::BTreeMap;
use std::fmt::Write;

use runsayer_trace::{Digest, Mutation, Operator};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::abi::PROBES;

/// In an alternative: whether its switch is on.
pub const IS_ON: &str = "%runsayer.on";
/// In an alternative: the result of the step before.
pub const LAST: &str = "%runsayer.last";

#[derive(Default)]
pub struct Switchboard {
    pub operators: Vec<Operator>,
    /// By line and symbol.
    namesakes: FxHashMap<(u32, String), u64>,
    /// By instruction.
    switched: BTreeMap<usize, Switched>,
}

#[derive(Default)]
struct Switched {
    kind: String,
    /// Each with its switch. The last of its steps gives the result.
    alternatives: Vec<(u64, Vec<String>)>,
}

/// The register that has what the instruction itself gives.
pub fn original(index: usize) -> String {
    format!("%runsayer.original.{index}")
}

impl Switchboard {
    /// Lists an operator, and gives each of its replacements with the switch for it. Every copy of
    /// an inline or generic function gets the same switches.
    pub fn list(
        &mut self,
        plan: &Plan,
        index: usize,
        symbol: &str,
        text: &str,
    ) -> Vec<(String, u64)> {
        let (line, path) = (plan.lines[index], plan.function.path().unwrap_or_default());
        let nth = self.namesakes.entry((line, symbol.to_owned())).or_default();
        *nth += 1;
        let path = path.canonicalize().unwrap_or(path);
        let number = Digest::of(format!("{} {line} {symbol} {nth}", path.display()).as_bytes()).0;
        let (symbol, text) = (symbol.to_owned(), text.to_owned());
        let replacements = Operator::faults(&symbol).map(|it| it.1).unwrap_or_default();
        self.operators.push(Operator { number, function: 0, line, symbol, text });
        replacements.into_iter().map(|it| (it.clone(), Mutation::switch(number, &it))).collect()
    }

    /// `kind` is the type of the instruction's result.
    pub fn connect(&mut self, (index, kind): (usize, &str), switch: u64, steps: Vec<String>) {
        let switched = self.switched.entry(index).or_default();
        switched.kind = kind.to_owned();
        switched.alternatives.push((switch, steps));
    }

    pub fn finish(self, plan: &mut Plan) -> Vec<Operator> {
        let (module, stubs) = (plan.program.module.text, &mut plan.shared.stubs);
        for (index, Switched { kind, alternatives }) in self.switched {
            let instruction = &plan.body.instructions[index];
            let (own, Some(result)) = (&module[instruction.span.clone()], instruction.result)
            else {
                continue;
            };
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
                let next =
                    if at + 1 == alternatives.len() { result.into() } else { stubs.register() };
                let _ =
                    writeln!(text, "  {next} = select i1 {is_on}, {kind} {last}, {kind} {value}");
                value = next;
            }
            plan.shared.edits.replace(module, own, text);
        }
        self.operators
    }
}
