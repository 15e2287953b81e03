//! Finds the functions whose calls would make good runs, in the traces of a whole recording.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use runsayer_job::Error;
use runsayer_record::FunctionName;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Digest, Ending, FunctionRef, Outcome, SiteKind, Trace, Units, Value};

use crate::RecordedRuns;

const MOST_SUGGESTIONS: usize = 3;

/// No further run is read past either of these.
const MOST_RUNS: usize = 40;
const MOST_EVENTS: usize = 200_000;
/// So many calls of a function in each run show its arguments and results.
const MOST_EXAMPLES: usize = 32;

/// The mean number of calls, in a run that has any, that counts as several.
const SEVERAL_CALLS: f64 = 1.3;
/// A function that makes fewer observations in a call is a helper, unless it does much of the work.
const LEAST_WORK_OF_A_CALL: f64 = 10.0;
const MUCH_OF_THE_WORK: f64 = 1.0 / 3.0;
const LEAST_SHARE: f64 = 0.01;
/// Arguments of up to so many characters are read at a glance.
const READABLE_SIZE: f64 = 200.0;
/// At most so many traced functions lie between a program's start and the one that takes an item.
const DEEPEST_ITEM: f64 = 2.0;

/// A function for `--each`.
#[derive(Clone, Debug, PartialEq)]
pub struct SuggestedFunction {
    /// As `--each` takes it.
    pub name: String,
    /// Its outermost calls in the whole recording.
    pub calls: u64,
    /// False if that number is an estimate.
    pub is_exact: bool,
    /// The share of all that was traced which happened inside its calls.
    pub work: f64,
}

/// The best first. Unless the user asked, there are none for a test suite, nor for inputs that are
/// one item each.
pub fn suggest_functions(
    recorded: &RecordedRuns,
    store: &Path,
    is_asked: bool,
) -> Result<Vec<SuggestedFunction>, Error> {
    let runs = &recorded.runs;
    let has_tests = runs.iter().any(Entry::is_test);
    let is_unwanted = !is_asked && (has_tests || recorded.failure.is_some());
    if runs.is_empty() || recorded.parts.is_some() || is_unwanted {
        return Ok(Vec::new());
    }
    let store = Store::open(store)?;
    // Neighbours by name are often alike.
    let mut sample = Vec::from_iter(runs);
    sample.sort_by_cached_key(|entry| Digest::of(entry.name.as_bytes()));
    sample.truncate(MOST_RUNS);
    let (units, mut profile) = (store.units(sample.iter().copied())?, CallProfile::default());
    for entry in sample {
        if profile.events > MOST_EVENTS {
            break;
        }
        // Other commands report a damaged run.
        store.run(entry, &units).iter().for_each(|run| profile.add(&run.trace, &units));
    }

    let best = profile.best(&units, has_tests);
    let is_one_command = runs.iter().all(|entry| entry.case() == runs[0].case());
    let takes_items = |(_, usage): &(String, &FunctionUsage)| usage.takes_items(profile.work);
    if !is_asked && !is_one_command && !best.iter().any(takes_items) {
        return Ok(Vec::new());
    }
    let suggestion = |(name, usage): (String, &FunctionUsage)| SuggestedFunction {
        name,
        calls: (usage.calls * runs.len() as f64 / profile.runs as f64).round() as u64,
        is_exact: profile.runs == runs.len() && !usage.is_estimated,
        work: usage.work / profile.work,
    };
    Ok(best.into_iter().map(suggestion).collect())
}

/// How some runs used their functions.
#[derive(Default)]
struct CallProfile {
    functions: BTreeMap<FunctionRef, FunctionUsage>,
    runs: usize,
    events: usize,
    /// The number of observations, sampled or not.
    work: f64,
}

/// Of a function's outermost calls.
#[derive(Default)]
struct FunctionUsage {
    runs: usize,
    calls: f64,
    /// In one run.
    most_calls: f64,
    is_estimated: bool,
    /// With that of the functions that it called.
    work: f64,
    /// The following are of the examples.
    examples: usize,
    depths: usize,
    /// By function: how many were made inside a call of it.
    enclosing: BTreeMap<FunctionRef, usize>,
    arguments: BTreeSet<Digest>,
    argument_sizes: u64,
    /// How many had an argument that shows nothing, such as a file or an iterator.
    opaque: usize,
    endings: BTreeSet<Digest>,
    has_result: bool,
}

/// A call in a trace's sample.
#[derive(Clone, Copy, Default)]
struct CallNode {
    function: Option<FunctionRef>,
    /// An earlier node.
    parent: Option<usize>,
    work: f64,
}

/// What one run did in one function.
#[derive(Default)]
struct FunctionCounts {
    calls: u64,
    /// Without that of the functions that it called.
    work: f64,
    sampled: usize,
    outermost: usize,
    latest_node: Option<usize>,
}

impl CallProfile {
    fn add(&mut self, trace: &Trace, units: &Units) {
        self.runs += 1;
        self.events += trace.events.len();
        let mut counts = BTreeMap::<_, FunctionCounts>::new();
        for summary in &trace.summaries {
            let counts = counts.entry(units.function_of(summary.site)).or_default();
            counts.work += summary.total() as f64;
            if units.site(summary.site).kind == SiteKind::Function {
                counts.calls = counts.calls.saturating_add(summary.count(Outcome::CALLED));
            }
        }
        self.work += counts.values().map(|counts| counts.work).sum::<f64>();

        let mut calls = trace.calls(units);
        calls.sort_by_key(|call| call.frame);
        calls.iter().for_each(|call| counts.entry(call.callee).or_default().sampled += 1);
        let mut nodes = vec![CallNode::default(); trace.frames.len()];
        for call in &calls {
            let at = call.frame.0 as usize;
            // Where the caller's own call is not in the sample, another stands for it.
            let parent = trace.frame(call.frame).parent.map(|parent| parent.0 as usize);
            let parent = parent.filter(|&parent| parent < at && nodes[parent].function.is_some());
            let parent = parent.or_else(|| counts.get(&call.caller?)?.latest_node);
            let counts = counts.entry(call.callee).or_default();
            counts.latest_node = Some(at);
            let (parent, work) =
                (parent.filter(|&parent| parent < at), counts.work / counts.sampled as f64);
            nodes[at] = CallNode { function: Some(call.callee), parent, work };
        }
        for at in (0..nodes.len()).rev() {
            if let CallNode { parent: Some(parent), work, .. } = nodes[at] {
                nodes[parent].work += work;
            }
        }

        for call in &calls {
            let node = &nodes[call.frame.0 as usize];
            let parent_of = |node: &CallNode| Some(&nodes[node.parent?]);
            let outer = std::iter::successors(parent_of(node), |node| parent_of(node));
            let outer = outer.filter_map(|node| node.function);
            if outer.clone().any(|function| function == call.callee) {
                continue;
            }
            let usage = self.functions.entry(call.callee).or_default();
            let counts = counts.entry(call.callee).or_default();
            usage.work += node.work;
            counts.outermost += 1;
            if counts.outermost <= MOST_EXAMPLES {
                let arguments = Vec::from_iter(call.arguments.iter().map(|&(_, value)| value));
                usage.add_example(&arguments, call.ending, outer.collect());
            }
        }
        for (function, counts) in counts.iter().filter(|(_, counts)| counts.outermost > 0) {
            let usage = self.functions.entry(*function).or_default();
            usage.runs += 1;
            let calls = counts.calls as f64 * counts.outermost as f64 / counts.sampled as f64;
            (usage.calls, usage.most_calls) = (usage.calls + calls, usage.most_calls.max(calls));
            usage.is_estimated |=
                counts.outermost < counts.sampled && (counts.sampled as u64) < counts.calls;
        }
    }

    /// Each with its name.
    fn best(&self, units: &Units, has_tests: bool) -> Vec<(String, &FunctionUsage)> {
        let mut candidates = Vec::new();
        for (&function, usage) in &self.functions {
            let Some(name) = FunctionName::of(units, function) else { continue };
            let own_name = name.rsplit([':', '.']).next().unwrap_or_default();
            let is_repeated =
                usage.calls_in_a_run() >= SEVERAL_CALLS || has_tests && usage.runs > 1;
            let share = usage.work / self.work;
            let is_helper = share < LEAST_SHARE
                || usage.work < LEAST_WORK_OF_A_CALL * usage.calls && share < MUCH_OF_THE_WORK;
            if is_repeated && !is_helper && own_name != "main" {
                let is_private = own_name.starts_with('_') && !own_name.ends_with("__");
                let score = share.sqrt() * usage.quality() * if is_private { 0.5 } else { 1.0 };
                candidates.push((score, function, name, usage));
            }
        }
        candidates.retain(|&(score, ..)| score > 0.0);

        let mut best: Vec<(String, &FunctionUsage)> = Vec::new();
        while best.len() < MOST_SUGGESTIONS {
            candidates.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| b.2.cmp(&a.2)));
            let Some((_, function, name, usage)) = candidates.pop() else { break };
            // Overloads share a name. What runs inside a suggested function adds less to the choice.
            candidates.retain(|(_, _, other, _)| *other != name);
            for (score, _, _, other) in &mut candidates {
                *score *= 1.0 - 0.75 * other.share_inside(function);
            }
            best.push((name, usage));
        }
        best
    }
}

impl FunctionUsage {
    fn add_example(&mut self, arguments: &[&Value], ending: Ending, outer: BTreeSet<FunctionRef>) {
        self.examples += 1;
        self.depths += outer.len();
        outer.into_iter().for_each(|function| *self.enclosing.entry(function).or_default() += 1);
        if self.arguments.len() < 2 {
            self.arguments.insert(Digest::of(format!("{arguments:?}").as_bytes()));
        }
        let size = arguments.iter().map(|value| written_size(value)).fold(0, u64::saturating_add);
        self.argument_sizes = self.argument_sizes.saturating_add(size);
        self.opaque += usize::from(arguments.iter().any(|value| is_opaque(value)));
        if self.endings.len() < 2 {
            self.endings.insert(Digest::of(format!("{ending:?}").as_bytes()));
        }
        self.has_result |= matches!(ending, Ending::Returned(value) if *value != Value::Null);
    }

    fn calls_in_a_run(&self) -> f64 {
        self.calls / self.runs as f64
    }

    fn share_inside(&self, function: FunctionRef) -> f64 {
        self.enclosing.get(&function).map_or(0.0, |&count| count as f64 / self.examples as f64)
    }

    fn depth(&self) -> f64 {
        self.depths as f64 / self.examples as f64
    }

    /// Whether it is what a program calls for each item of its input. One that is called just
    /// twice in every run is rather a step of the work.
    fn takes_items(&self, all_work: f64) -> bool {
        let is_a_step = self.most_calls == 2.0 && self.calls_in_a_run() == 2.0;
        self.depth() <= DEEPEST_ITEM && self.work >= MUCH_OF_THE_WORK * all_work && !is_a_step
    }

    /// From 0 to 1: how well a person can judge one of its calls.
    fn quality(&self) -> f64 {
        let variety = match (self.arguments.len() > 1, self.endings.len() > 1) {
            (true, true) => 1.0,
            // It may print, or change its receiver.
            (true, false) if !self.has_result => 0.6,
            // What varies lies deeper than the trace shows, or outside the call.
            (true, false) | (false, true) => 0.4,
            (false, false) => 0.0,
        };
        let examples = self.examples as f64;
        let brevity = (READABLE_SIZE * examples / self.argument_sizes.max(1) as f64).sqrt();
        let clarity = 1.0 - 0.5 * self.opaque as f64 / examples;
        variety * brevity.clamp(0.1, 1.0) * clarity / (1.0 + self.depth()).sqrt()
    }
}

fn is_opaque(value: &Value) -> bool {
    match value {
        Value::Object { fields, .. } => fields.is_empty(),
        other => *other == Value::Unreadable,
    }
}

/// About how many characters the whole value takes, going by what was read of it.
fn written_size(value: &Value) -> u64 {
    const SCALAR: u64 = 6;
    let scaled = |length: u64, sizes: Vec<u64>| {
        let sum = sizes.iter().copied().fold(0, u64::saturating_add);
        length.saturating_mul(sum.checked_div(sizes.len() as u64).unwrap_or(SCALAR).max(1))
    };
    match value {
        Value::Text { length, .. } | Value::Bytes { length, .. } => *length,
        Value::Sequence { length, items, .. } | Value::Set { length, items, .. } => {
            scaled(*length, items.iter().map(written_size).collect())
        }
        Value::Map { length, entries, .. } => {
            let size = |(key, value): &_| written_size(key).saturating_add(written_size(value));
            scaled(*length, entries.iter().map(size).collect())
        }
        Value::Object { fields, .. } => {
            fields.iter().map(|(_, value)| written_size(value)).fold(SCALAR, u64::saturating_add)
        }
        _ => SCALAR,
    }
}
