//! Decides what is observed in a class, and adds the calls that observe it.

mod calls;
mod decisions;
mod fingerprint;
mod jacoco;
mod loops;
mod mutations;
mod plan;
mod runs;
mod statements;
mod values;

pub(crate) use calls::ranges;
use jacoco::CoveredCode;
pub use jacoco::{has_coverage, is_covered_copy};
use plan::{ClassTables, MethodPlan, SLOT_STEP};
use runsayer_trace::{Function, Mutation, Operator, Site, assign_ordinals};
use serde::{Deserialize, Serialize};

use crate::flow::StackFlow;
use crate::format::{Bytecode, ClassFile, Error, MethodInfo, NewConstants, Result, simple_name};

/// What is to be observed in a class.
pub struct ClassOptions<'a> {
    /// The file that the class was compiled from; empty if it was not found.
    pub source: &'a str,
    /// Whether a function, named as in [`ProbedClass::functions`], gets probes.
    pub traces: &'a dyn Fn(&str) -> bool,
    /// Whether its outermost calls become runs. It then gets probes in any case.
    pub splits_at: &'a dyn Fn(&str) -> bool,
    pub ignores_assertions: bool,
    /// Whether what static initialisers do is recorded.
    pub traces_initialisers: bool,
    /// It names one of [`ProbedClass::operators`].
    pub fault: Option<&'a Mutation>,
}

/// How much of a method is observed. A method that would grow too large gets less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ProbeDetail {
    Nothing,
    Calls,
    Decisions,
    Values,
}

/// A class with probes, and what they observe.
#[derive(Default, Serialize, Deserialize)]
pub struct ProbedClass {
    bytes: Vec<u8>,
    /// Where in `bytes` the probes' constants lie.
    slots: Vec<usize>,
    pub functions: Vec<Function>,
    pub sites: Vec<Site>,
    pub constants: Vec<Function>,
    pub operators: Vec<Operator>,
    /// By site: what the probes' Java side must know about it.
    pub traits: Vec<u8>,
    pub methods: Vec<TracedMethod>,
    /// The functions that got less than everything.
    pub reduced: Vec<(String, ProbeDetail)>,
}

/// What it takes to know a function in a stack trace.
#[derive(Serialize, Deserialize)]
pub struct TracedMethod {
    pub name: String,
    pub function: u32,
    pub entry_site: u32,
    pub first_line: u32,
    pub last_line: u32,
}

impl ProbedClass {
    /// The class file, with its first site in this slot and the others after it.
    pub fn placed_at(&self, first_slot: u32) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for &at in &self.slots {
            let constant = bytes[at..].first_chunk_mut().expect("a constant lies there");
            *constant = (u32::from_be_bytes(*constant) + first_slot * SLOT_STEP).to_be_bytes();
        }
        bytes
    }
}

pub fn instrument(class: &ClassFile, options: &ClassOptions) -> Result<ProbedClass> {
    instrument_into(None, class, options)
}

/// With JaCoCo's copy of the class, the same probes go into that. See [`is_covered_copy`].
pub fn instrument_into(
    covered: Option<&ClassFile>,
    class: &ClassFile,
    options: &ClassOptions,
) -> Result<ProbedClass> {
    let written = covered.unwrap_or(class);
    let mut table =
        ClassTables::new(NewConstants::to(&written.pool), options.source, options.fault);
    let (mut out, mut codes) = (ProbedClass::default(), vec![None; written.methods.len()]);
    for (position, method) in class.methods.iter().enumerate() {
        let Some(code) = Bytecode::of(class, method)?.filter(is_worth_probes) else { continue };
        let copy = covered.map(|covered| CoveredCode::find(covered, &code)).transpose()?;
        let new_code = &mut codes[copy.as_ref().map_or(position, |copy| copy.position)];
        let (name, function) = (function_name(class, method), out.functions.len() as u32);
        let lines = || code.lines.iter().copied().filter(|&line| line > 0);
        let (first_line, last_line) = (lines().min().unwrap_or(0), lines().max().unwrap_or(0));
        if method.is_initialiser() {
            out.constants = fingerprint::of_constants(&code);
        }
        if method.is_initialiser() && !options.traces_initialisers {
            let code = copy.as_ref().map_or(&code, |copy| &copy.code);
            *new_code = calls::pause_throughout(code, &mut table.additions);
            continue;
        }
        let (flow, entry_site) = (StackFlow::of(&code)?, table.sites.len() as u32);
        if (options.splits_at)(&name) || (options.traces)(&name) {
            let (detail, probed) =
                add_probes(&code, copy.as_ref(), &flow, function, options, &mut table)?;
            out.reduced.extend((detail < ProbeDetail::Values).then(|| (name.clone(), detail)));
            if probed.is_some() {
                let name = method.name.clone();
                let traced = TracedMethod { name, function, entry_site, first_line, last_line };
                out.methods.push(traced);
            }
            *new_code = probed;
        }
        let line = table.declaration(&code, first_line);
        out.functions.push(fingerprint::of_method(&code).finish(name, line));
    }
    let ClassTables { additions, mut sites, traits, operators, .. } = table;
    assign_ordinals(&mut sites, &out.functions);
    let (bytes, slots) = written.write(&additions, &codes);
    Ok(ProbedClass { bytes, slots, sites, operators, traits, ..out })
}

fn add_probes(
    code: &Bytecode,
    copy: Option<&CoveredCode>,
    flow: &StackFlow,
    function: u32,
    options: &ClassOptions,
    table: &mut ClassTables,
) -> Result<(ProbeDetail, Option<Vec<u8>>)> {
    let is_split = (options.splits_at)(&function_name(code.class, code.method));
    for detail in [ProbeDetail::Values, ProbeDetail::Decisions, ProbeDetail::Calls] {
        let (constants, sites) = (table.additions.checkpoint(), table.sites.len());
        let mut plan = MethodPlan::new(code, flow, function, options.ignores_assertions, table);
        let run = is_split.then(|| runs::begin(&mut plan));
        let entry = calls::enter(&mut plan);
        if detail >= ProbeDetail::Decisions {
            loops::add(&mut plan);
            decisions::add_jumps(&mut plan, detail == ProbeDetail::Values);
            decisions::add_switches(&mut plan);
            mutations::of_arithmetic(&mut plan);
            if detail == ProbeDetail::Values {
                values::add(&mut plan);
            }
            statements::add(&mut plan, entry);
        }
        calls::leave(&mut plan, entry);
        run.into_iter().for_each(|token| runs::end(&mut plan, token));
        let probed = match copy {
            Some(copy) => copy.apply(code, &plan.edits, &mut plan.table.additions),
            None => plan.edits.apply(code, &mut plan.table.additions),
        };
        match probed {
            Err(Error::TooLarge) => table.restore(constants, sites, function),
            probed => return Ok((detail, Some(probed?))),
        }
    }
    Ok((ProbeDetail::Nothing, None))
}

/// Where a class has line numbers, a method without any was made by the compiler.
fn is_worth_probes(code: &Bytecode) -> bool {
    let has_lines = code.lines.last().is_some_and(|&line| line > 0);
    !code.method.is_generated()
        && (has_lines || !code.class.has_lines() || code.method.is_initialiser())
}

/// Such as `Cart.total`, and `Cart.total.<lambda>` for a lambda in it.
pub(crate) fn function_name(class: &ClassFile, method: &MethodInfo) -> String {
    let (class, name) = (simple_name(class.name()), method.name.as_str());
    let java_or_scala = name.strip_prefix("lambda$").or_else(|| name.strip_prefix("$anonfun$"));
    let around = java_or_scala.or_else(|| name.contains("$lambda").then_some(name));
    match around.and_then(|name| name.split('$').next()) {
        Some(around) => format!("{class}.{around}.<lambda>"),
        None => format!("{class}.{name}"),
    }
}
