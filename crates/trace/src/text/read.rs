//! Makes a trace of text, with a unit for each function that it names.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{LONGEST_NAME, NO_CALLER};
use crate::{
    Digest, Event, Flags, Frame, FrameId, Function, FunctionRef, Outcome, Range, Site, SiteKind,
    SiteRef, Summary, SummaryId, Trace, Unit, UnitId, Units, Value, ValueId,
};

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

struct Line<'t> {
    caller: Option<&'t str>,
    callee: &'t str,
    arguments: &'t str,
    results: &'t str,
    /// The position of the first line that lies within this call, which may be its own.
    first: usize,
}

/// The units that the trace needs are added to `units`.
pub fn read(text: &str, units: &mut Units) -> Result<Trace, BadLine> {
    let mut builder = Builder::default();
    let (mut lines, mut roots) = (Vec::<Line>::new(), Vec::<usize>::new());
    for (number, text) in (1..).zip(text.lines()).filter(|it| !it.1.trim().is_empty()) {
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
        while let Some(child) = roots.pop_if(|&mut it| lines[it].caller == Some(line.callee)) {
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

fn parse(text: &str, position: usize) -> Option<Line<'_>> {
    let (names, values) = text.split_once(',').unwrap_or((text, ","));
    // A text among the arguments may have commas of its own.
    let (arguments, results) = values.rsplit_once(',')?;
    let (caller, callee) = match names.split_whitespace().take(3).collect::<Vec<_>>()[..] {
        [callee] if !text.contains(',') => (None, callee),
        [caller, callee] => (Some(caller).filter(|&it| it != NO_CALLER), callee),
        _ => return None,
    };
    Some(Line { caller, callee, arguments, results, first: position })
}

fn unit_id(function: &str) -> UnitId {
    UnitId(Digest::of_parts(["text trace 1", function]))
}

/// The function stands for a file too, so that its sites are the same in any set of traces.
fn unit(name: &str) -> Unit {
    let site = |kind, text: String| Site {
        kind,
        function: 0,
        line: 1,
        tokens: Digest::of(text.as_bytes()),
        text,
        ordinal: 0,
        parent: None,
        literal: false,
        leads_to: Vec::new(),
        uses: Vec::new(),
        anchor: 0,
    };
    let own = [site(SiteKind::Function, name.into()), site(SiteKind::Return, "result".into())];
    let arguments = (1..=MOST_VALUES).map(|number| site(SiteKind::Argument, format!("#{number}")));
    Unit {
        id: unit_id(name),
        path: name.into(),
        qualifier: String::new(),
        source: name.into(),
        functions: vec![Function {
            name: name.into(),
            line: 1,
            fingerprint: unit_id(name).0,
            names: Vec::new(),
        }],
        constants: Vec::new(),
        sites: own.into_iter().chain(arguments).collect(),
    }
}

fn value(word: &str) -> Value {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let is_number =
        digits.starts_with(|it: char| it.is_ascii_digit()) || ["NaN", "Infinity"].contains(&digits);
    let number = || word.parse().map(Value::Int).ok().or(word.parse().map(Value::Float).ok());
    word.parse().map(Value::Bool).ok().or_else(|| is_number.then(number)?).unwrap_or_else(|| {
        let start = word.chars().take(LONGEST_WORD).collect();
        Value::Text { start, length: word.chars().count() as u64 }
    })
}

#[derive(Default)]
struct Builder {
    trace: Trace,
    summaries: FxHashMap<SiteRef, SummaryId>,
    /// By the text that each was read from.
    values: FxHashMap<Digest, ValueId>,
}

impl Builder {
    /// Gives the call's frame, if it is in the sample.
    fn enter(&mut self, line: &Line, parent: Option<FrameId>) -> Option<FrameId> {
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
        for (index, word) in (RESULT + 1..).zip(line.arguments.split_whitespace().take(MOST_VALUES))
        {
            self.observe(SiteRef { unit, index }, Outcome::RAN, frame, Some((word, value(word))));
        }
        frame
    }

    fn leave(&mut self, line: &Line, frame: Option<FrameId>) {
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
        summary.counts[usize::from(outcome.0)] += 1;
        if let Some((_, value)) = &value {
            let (number, length) = (value.number().filter(|it| !it.is_nan()), value.length());
            summary.flags = summary.flags.with(Flags::of(value));
            summary.numbers = Range::join(summary.numbers, number.map(Range::of));
            summary.lengths = Range::join(summary.lengths, length.map(|it| Range::of(it as f64)));
        }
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
