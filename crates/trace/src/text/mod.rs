//! Rooijackers's text traces: a line `caller callee, arguments, results` as each call returns.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{
    Call, Digest, Ending, Event, Frame, FrameId, Function, FunctionRef, Outcome, Site, SiteKind,
    SiteRef, Summary, SummaryId, Trace, Unit, UnitId, Units, Value, ValueId,
};

/// In place of a caller that was not traced, such as a test.
const NO_CALLER: &str = "-";
/// In characters. A longer name is cut when it is written, and refused when it is read.
const LONGEST_NAME: usize = 1024;

/// Of one call; further ones are passed over.
const MOST_VALUES: usize = 32;
const LONGEST_WORD: usize = 512;
const MOST_FUNCTIONS: usize = 20_000;
/// Later calls count in the summaries alone.
const SAMPLED_CALLS_OF_A_FUNCTION: u64 = 64;
const MOST_SAMPLED_CALLS: usize = 20_000;

/// The sites of every unit. The arguments follow.
const ENTRY: u32 = 0;
const RESULT: u32 = 1;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{problem}")]
pub struct BadLine {
    /// From 1.
    pub line: u64,
    pub problem: &'static str,
}

struct CallLine<'t> {
    caller: Option<&'t str>,
    callee: &'t str,
    arguments: &'t str,
    results: &'t str,
    /// The position of the first line that lies within this call, which may be its own.
    first: usize,
}

/// Makes a trace of text. A unit for each function that it names is added to `units`.
pub fn read(text: &str, units: &mut Units) -> Result<Trace, BadLine> {
    let mut builder = TraceBuilder::default();
    let (mut lines, mut roots) = (Vec::<CallLine>::new(), Vec::<usize>::new());
    for (number, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        let bad = |problem| BadLine { line: number, problem };
        let mut line = parse(text, lines.len()).ok_or(bad(
            "this is neither `caller callee, arguments, results` nor a function's name alone",
        ))?;
        for name in line.caller.into_iter().chain([line.callee]) {
            if name.chars().nth(LONGEST_NAME).is_some() {
                return Err(bad("a name has more than 1,024 characters; is this a text trace?"));
            }
            if units.get(unit_id(name)).is_none() {
                units.insert(Arc::new(unit(name)));
            }
        }
        if units.count() > MOST_FUNCTIONS {
            return Err(bad("the traces name more than 20,000 functions; is this one of them?"));
        }
        // Calls return before their caller does, so a call's own are the last that have no parent.
        while let Some(child) = roots.pop_if(|&mut root| lines[root].caller == Some(line.callee)) {
            line.first = lines[child].first;
        }
        roots.push(lines.len());
        lines.push(line);
    }

    let mut by_entry = Vec::from_iter(0..lines.len());
    by_entry.sort_unstable_by_key(|&at| (lines[at].first, std::cmp::Reverse(at)));
    let (mut by_entry, mut stack) = (by_entry.into_iter().peekable(), Vec::new());
    for (at, line) in lines.iter().enumerate() {
        while let Some(next) = by_entry.next_if(|&next| lines[next].first == at) {
            stack.push(builder.enter(&lines[next], stack.last().copied().flatten()));
        }
        builder.leave(line, stack.pop().flatten());
    }
    Ok(builder.trace)
}

fn parse(text: &str, position: usize) -> Option<CallLine<'_>> {
    let (names, values) = text.split_once(',').unwrap_or((text, ","));
    // A text among the arguments may have commas of its own.
    let (arguments, results) = values.rsplit_once(',')?;
    let (caller, callee) = match names.split_whitespace().take(3).collect::<Vec<_>>()[..] {
        [callee] if !text.contains(',') => (None, callee),
        [caller, callee] => (Some(caller).filter(|&name| name != NO_CALLER), callee),
        _ => return None,
    };
    Some(CallLine { caller, callee, arguments, results, first: position })
}

fn unit_id(function: &str) -> UnitId {
    UnitId(Digest::of_parts(["text trace 1", function]))
}

/// The function stands for a file too, so that its sites are the same in any set of traces.
fn unit(name: &str) -> Unit {
    let site = |kind, text: &str| Site::new(kind, 0, 1, text.into(), Digest::of(text.as_bytes()));
    let own = [site(SiteKind::Function, name), site(SiteKind::Return, "result")];
    let arguments = (1..=MOST_VALUES).map(|number| site(SiteKind::Argument, &format!("#{number}")));
    let (id, names) = (unit_id(name), Vec::new());
    Unit {
        id,
        path: name.into(),
        qualifier: String::new(),
        source: name.into(),
        functions: vec![Function { name: name.into(), line: 1, fingerprint: id.0, names }],
        constants: Vec::new(),
        sites: own.into_iter().chain(arguments).collect(),
    }
}

fn value(word: &str) -> Value {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let is_number =
        digits.starts_with(|c: char| c.is_ascii_digit()) || ["NaN", "Infinity"].contains(&digits);
    let number = || word.parse().map(Value::Int).ok().or(word.parse().map(Value::Float).ok());
    word.parse().map(Value::Bool).ok().or_else(|| is_number.then(number)?).unwrap_or_else(|| {
        let start = word.chars().take(LONGEST_WORD).collect();
        Value::Text { start, length: word.chars().count() as u64 }
    })
}

#[derive(Default)]
struct TraceBuilder {
    trace: Trace,
    summaries: FxHashMap<SiteRef, SummaryId>,
    /// By the text that each was read from.
    values: FxHashMap<Digest, ValueId>,
}

impl TraceBuilder {
    /// Gives the call's frame, if it is in the sample.
    fn enter(&mut self, line: &CallLine, parent: Option<FrameId>) -> Option<FrameId> {
        let unit = unit_id(line.callee);
        let entry = self.summary(SiteRef { unit, index: ENTRY });
        let is_sampled = self.trace.frames.len() < MOST_SAMPLED_CALLS
            && self.trace.summary(entry).count(Outcome::CALLED) < SAMPLED_CALLS_OF_A_FUNCTION;
        let frame = is_sampled.then(|| {
            let caller = line.caller.map(|name| FunctionRef { unit: unit_id(name), index: 0 });
            self.trace.frames.push(Frame { thread: 0, caller, parent });
            FrameId(self.trace.frames.len() as u32 - 1)
        });
        self.observe(SiteRef { unit, index: ENTRY }, Outcome::CALLED, frame, None);
        let arguments = line.arguments.split_whitespace().take(MOST_VALUES);
        for (index, word) in (RESULT + 1..).zip(arguments) {
            self.observe(SiteRef { unit, index }, Outcome::RAN, frame, Some((word, value(word))));
        }
        frame
    }

    fn leave(&mut self, line: &CallLine, frame: Option<FrameId>) {
        let (unit, words) = (unit_id(line.callee), line.results.split_whitespace());
        let mut items: Vec<_> = words.clone().take(MOST_VALUES).map(value).collect();
        let result = match words.count() as u64 {
            0 | 1 => items.pop().unwrap_or(Value::Null),
            length => Value::Sequence { type_name: "values".into(), length, items, last: None },
        };
        let result = Some((line.results.trim(), result));
        self.observe(SiteRef { unit, index: RESULT }, Outcome::RAN, frame, result);
        self.observe(SiteRef { unit, index: ENTRY }, Outcome::LEFT, frame, None);
    }

    fn summary(&mut self, site: SiteRef) -> SummaryId {
        *self.summaries.entry(site).or_insert_with(|| {
            self.trace.summaries.push(Summary::new(site));
            SummaryId(self.trace.summaries.len() as u32 - 1)
        })
    }

    fn observe(
        &mut self,
        site: SiteRef,
        outcome: Outcome,
        frame: Option<FrameId>,
        value: Option<(&str, Value)>,
    ) {
        let (site, trace) = (self.summary(site), &mut self.trace);
        let summary = &mut trace.summaries[site.0 as usize];
        summary.add(outcome, value.as_ref().map(|(_, value)| value));
        if frame.is_none() {
            summary.sampled_from.get_or_insert(trace.events.len() as u32);
            return;
        }
        let value = value.map(|(text, value)| {
            *self.values.entry(Digest::of(text.as_bytes())).or_insert_with(|| {
                trace.values.push(value);
                ValueId(trace.values.len() as u32 - 1)
            })
        });
        trace.events.push(Event { site, outcome, frame, value });
    }
}

/// How calls are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// Texts become their bytes, and integers one or two words of 32 bits without a sign.
    Unsigned,
    /// Only the name of each function, as it is entered.
    Visited,
}

/// A line for each call of the sample.
pub fn write(trace: &Trace, units: &Units, style: Style) -> Vec<String> {
    let name = |function: FunctionRef| {
        let whole = units.qualified_name(function);
        let inert = |c: char| if c == ',' || c.is_whitespace() { '_' } else { c };
        whole.chars().take(LONGEST_NAME).map(inert).collect::<String>()
    };
    if style == Style::Visited {
        let entries = trace.events.iter().filter(|event| event.outcome == Outcome::CALLED);
        let sites = entries.map(|event| trace.summary(event.site).site);
        let functions = sites.filter(|&site| units.site(site).kind == SiteKind::Function);
        return functions.map(|site| name(units.function_of(site))).collect();
    }
    let line = |call: Call| {
        let (mut arguments, mut results) = (Vec::new(), Vec::new());
        call.arguments.iter().for_each(|(_, value)| flatten(value, style, &mut arguments));
        if let Ending::Returned(value) = call.ending {
            flatten(value, style, &mut results);
        }
        let (caller, callee) = (call.caller.map_or(NO_CALLER.to_owned(), name), name(call.callee));
        format!("{caller} {callee}, {}, {}", arguments.join(" "), results.join(" "))
    };
    trace.calls(units).into_iter().map(line).collect()
}

/// Containers and objects become their parts, and a null nothing.
fn flatten(value: &Value, style: Style, words: &mut Vec<String>) {
    let is_unsigned = style == Style::Unsigned;
    let decimal = |byte: u8| byte.to_string();
    let mut add = |part: &Value| flatten(part, style, words);
    match value {
        Value::Unreadable | Value::Null => {}
        Value::Bool(truth) if is_unsigned => words.push(u8::from(*truth).to_string()),
        Value::Bool(truth) => words.push(truth.to_string()),
        &Value::Int(int) if is_unsigned => {
            let high = i32::try_from(int).is_err().then_some(int >> 32);
            words.extend(high.into_iter().chain([int]).map(|half| (half as u32).to_string()));
        }
        Value::Int(int) => words.push(int.to_string()),
        Value::BigInt(digits) | Value::Decimal(digits) => words.push(digits.clone()),
        // Java's spelling.
        Value::Float(float) => words.push(format!("{float:?}").replace("inf", "Infinity")),
        Value::Text { start, .. } if is_unsigned => words.extend(start.bytes().map(decimal)),
        Value::Text { start, .. } => {
            // The format has no quoting, so nothing in a text may end its line or its part.
            let text = start.replace(['\n', '\r'], "").replace(',', ";");
            words.extend(text.split_whitespace().map(str::to_owned));
        }
        Value::Bytes { start, .. } => words.extend(start.iter().copied().map(decimal)),
        Value::Time { seconds, .. } => add(&Value::Int(*seconds)),
        Value::Enum { name, .. } => add(&Value::text(name)),
        Value::Sequence { items, last, .. } => items.iter().chain(last.as_deref()).for_each(add),
        Value::Set { items, .. } => items.iter().for_each(add),
        Value::Map { entries, .. } => {
            entries.iter().flat_map(|(key, entry)| [key, entry]).for_each(add)
        }
        Value::Object { fields, .. } => fields.iter().for_each(|(_, field)| add(field)),
    }
}
