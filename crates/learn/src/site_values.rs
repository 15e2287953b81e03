//! What one run had at the site that a fact is about.

use runsayer_trace::{Event, Outcome, Run, SiteKind, SiteRef, Summary, Trace, Units, Value};

use crate::FactDescription;
use crate::facts::shown;

/// Of the different values at one site.
const MOST_VALUES: usize = 3;

/// A piece of code, and what it did in one run.
#[derive(Clone, Debug, PartialEq)]
pub struct SiteValues {
    pub path: String,
    pub line: u32,
    /// In the program's words, such as `item.price` or `qty > 100`.
    pub code: String,
    pub seen: SiteObservation,
    /// Where in the run's sample it first comes.
    pub position: usize,
    /// It is an argument or the result of a call that no traced function made.
    pub is_outermost: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SiteObservation {
    /// A few different ones, and whether there were others.
    Values(Vec<Value>, bool),
    /// Likewise, of a function's results.
    Results(Vec<Value>, bool),
    /// How often it was true and false, and the operands of one such comparison.
    Decision { times: [u64; 2], operands: Option<[Value; 2]> },
}

impl SiteValues {
    /// At the first of the fact's sites that the run has a value or a decision for. If the
    /// description is of this run, the value that is its example comes first.
    pub fn of(fact: &FactDescription, run: &Run, units: &Units) -> Option<Self> {
        fact.key.sites.iter().find_map(|location| {
            let is_it = |summary: &&Summary| {
                units.site(summary.site).tokens == location.tokens
                    && units.key(summary.site) == location.key()
            };
            let summary = run.trace.summaries.iter().find(is_it)?;
            SiteReader { fact: Some(fact), trace: &run.trace, units, summary }.read()
        })
    }

    /// At every site that has a value or a decision, in the order in which they came up.
    pub fn all(run: &Run, units: &Units) -> Vec<Self> {
        let read = |summary| SiteReader { fact: None, trace: &run.trace, units, summary }.read();
        // A comparison shows its own operands.
        let is_own = |summary: &&Summary| {
            !matches!(units.site(summary.site).kind, SiteKind::Left | SiteKind::Right)
        };
        let mut all = Vec::from_iter(run.trace.summaries.iter().filter(is_own).filter_map(read));
        all.sort_by_key(|values| values.position);
        all.dedup_by(|a, b| (a.line, &a.code, &a.seen) == (b.line, &b.code, &b.seen));
        all
    }
}

struct SiteReader<'r> {
    fact: Option<&'r FactDescription>,
    trace: &'r Trace,
    units: &'r Units,
    summary: &'r Summary,
}

impl<'r> SiteReader<'r> {
    fn read(&self) -> Option<SiteValues> {
        use SiteKind::*;
        let (at, trace) = (self.summary.site, self.trace);
        let (unit, site) = (self.units.unit(at.unit), self.units.site(at));
        let (position, first) = self.events(|other| other == at).next()?;
        let (code, seen) = match site.kind {
            Branch | Condition => (site.text.clone(), self.decision()?),
            Function | Return | Yield => {
                let is_result = |other| {
                    self.units.function_of(other) == self.units.function_of(at)
                        && matches!(self.units.site(other).kind, Return | Yield)
                };
                let (values, has_more) = self.few(self.values(is_result))?;
                (unit.function_of(site).name.clone(), SiteObservation::Results(values, has_more))
            }
            Argument | Local | Global | Field | Left | Right | Division | Expression => {
                let path = self.fact.map_or("", |fact| &fact.key.path);
                let (steps, values) = narrowed(path, self.values(|other| other == at));
                let (values, has_more) = self.few(values).filter(|_| !site.literal)?;
                (format!("{}{steps}", site.text), SiteObservation::Values(values, has_more))
            }
            Statement | Mark | Raise | Loop | Overflow => return None,
        };
        let is_outermost = matches!(site.kind, Argument | Function | Return | Yield)
            && first.frame.is_some_and(|frame| trace.frame(frame).caller.is_none());
        let (path, line) = (unit.path.clone(), site.line);
        (!code.is_empty()).then_some(SiteValues { path, line, code, seen, position, is_outermost })
    }

    fn events(
        &self,
        is_wanted: impl Fn(SiteRef) -> bool,
    ) -> impl Iterator<Item = (usize, &'r Event)> {
        let trace = self.trace;
        let wanted = Vec::from_iter(trace.summaries.iter().map(|summary| is_wanted(summary.site)));
        trace.events.iter().enumerate().filter(move |(_, event)| wanted[event.site.0 as usize])
    }

    fn values(&self, is_wanted: impl Fn(SiteRef) -> bool) -> Vec<&'r Value> {
        self.events(is_wanted)
            .filter_map(|(_, event)| Some(self.trace.value(event.value?)))
            .collect()
    }

    /// None if they say nothing.
    fn few(&self, mut values: Vec<&Value>) -> Option<(Vec<Value>, bool)> {
        values.retain(|value| match value {
            Value::Object { fields, .. } => !fields.is_empty(),
            _ => **value != Value::Unreadable,
        });
        let example = values.iter().find(|value| self.is_example(value));
        let mut few = Vec::<&Value>::new();
        for value in example.into_iter().chain(&values) {
            // A NaN equals nothing, so it is told by its text.
            let is_same =
                |known: &&Value| known == value || shown(known) == "NaN" && shown(value) == "NaN";
            if few.len() <= MOST_VALUES && !few.iter().any(is_same) {
                few.push(value);
            }
        }
        let has_more = few.len() > MOST_VALUES;
        (!few.is_empty()).then(|| (few.into_iter().take(MOST_VALUES).cloned().collect(), has_more))
    }

    fn is_example(&self, value: &Value) -> bool {
        let number = value.number().or(value.length().map(|length| length as f64));
        let mut examples = self
            .fact
            .iter()
            .flat_map(|fact| &fact.example)
            .flat_map(|example| example.split(" and "));
        examples.any(|example| {
            example == shown(value) || number.is_some() && example.parse().ok() == number
        })
    }

    fn decision(&self) -> Option<SiteObservation> {
        let at = self.summary.site;
        let site = self.units.site(at);
        // The branch of a loop over items has no condition, and bears the loop's text.
        let mut sites = self.units.unit(at.unit).sites.iter();
        if sites.any(|other| {
            other.kind == SiteKind::Loop && (other.line, &other.text) == (site.line, &site.text)
        }) {
            return None;
        }
        let side = |kind| {
            self.values(move |other| {
                let operand = self.units.site(other);
                (other.unit, operand.parent, operand.kind) == (at.unit, Some(at.index), kind)
            })
        };
        let (left, right) = (side(SiteKind::Left), side(SiteKind::Right));
        let pairs = || left.iter().zip(&right).filter(|_| left.len() == right.len());
        let pair = pairs().find(|(left, right)| self.is_example(left) && self.is_example(right));
        let operands = pair.or(pairs().next()).map(|(&left, &right)| [left.clone(), right.clone()]);
        let times = [Outcome::TRUE, Outcome::FALSE].map(|outcome| self.summary.count(outcome));
        // A fact about how often it ran says nothing of a decision that always went one way.
        let is_routine = times.contains(&0)
            && times.iter().any(|&count| count > 1)
            && self.fact.is_some_and(|fact| {
                !["branch", "condition", "boundary"].contains(&fact.key.family.as_str())
            });
        (times != [0, 0] && !is_routine).then_some(SiteObservation::Decision { times, operands })
    }
}

/// Follows a fact's path into the values, as far as it names fields, keys and positions that they
/// have. Gives that part of the path, and what is there.
fn narrowed<'p, 'v>(path: &'p str, mut values: Vec<&'v Value>) -> (&'p str, Vec<&'v Value>) {
    let mut rest = path;
    loop {
        let steps = Vec::from_iter(values.iter().filter_map(|value| step(rest, value)));
        let Some(&(after, _)) = steps.first() else {
            return (&path[..path.len() - rest.len()], values);
        };
        values = steps.into_iter().filter(|step| step.0 == after).map(|(_, part)| part).collect();
        rest = after;
    }
}

/// The rest of the path after its first step, and the part that this leads to.
fn step<'p, 'v>(path: &'p str, value: &'v Value) -> Option<(&'p str, &'v Value)> {
    let after = |step: String, part: &'v Value| {
        let rest = path.strip_prefix(&step)?;
        (rest.is_empty() || rest.starts_with(['.', '[', '/', ' '])).then_some((rest, part))
    };
    match value {
        Value::Object { fields, .. } => {
            fields.iter().find_map(|(name, field)| after(format!(".{name}"), field))
        }
        Value::Map { entries, .. } => entries
            .iter()
            .find_map(|(key, entry)| after(format!("[\"{}\"]", key.as_text()?), entry)),
        Value::Sequence { items, .. } => {
            items.iter().enumerate().find_map(|(index, item)| after(format!("[{index}]"), item))
        }
        _ => None,
    }
}
