//! Takes the values of named variables out of a trace.

use std::sync::atomic::{AtomicBool, Ordering};

use regex::Regex;

use crate::{Flags, Range, Summary, Trace, Units, Value, ValueId, words};

/// A shorter text, or a number of fewer digits, would be found in much that is no copy of it.
const SHORTEST_SECRET: usize = 4;
/// A text is looked for by its start, since a probe may have cut it anywhere after that.
const TELLING_START: usize = 16;

#[derive(Debug)]
pub struct Redaction {
    any: Regex,
    /// Those without `*`, and whether each was met.
    plain_names: Vec<(String, AtomicBool)>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "cannot redact {0:?}; give the bare name of a variable or field, like password or '*_token'"
)]
pub struct BadName(String);

/// What the named variables held, as text.
#[derive(Default)]
struct Secrets(Vec<Vec<u8>>);

impl Redaction {
    /// None without names. Letter case is ignored, and `*` stands for any characters.
    pub fn new(names: &[String]) -> Result<Option<Self>, BadName> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_*".contains(it))
        };
        if let Some(bad) = names.iter().find(|name| !is_name(name)) {
            return Err(BadName(bad.clone()));
        }
        let any = names.join("|").replace('*', ".*");
        let regex = Regex::new(&format!("(?i)^(?:{any})$")).map_err(|_| BadName(any))?;
        let plain = names.iter().filter(|name| !name.contains('*'));
        let plain_names = plain.map(|name| (name.clone(), false.into())).collect();
        Ok((!names.is_empty()).then_some(Self { any: regex, plain_names }))
    }

    /// The names that no trace so far had, and that may be misspelt.
    pub fn unmet(&self) -> impl Iterator<Item = &str> {
        self.plain_names.iter().filter(|it| !it.1.load(Ordering::Relaxed)).map(|it| it.0.as_str())
    }

    /// The first word of the text that is one of the names.
    pub fn first_in<'t>(&self, text: &'t str) -> Option<&'t str> {
        words(text).find(|word| self.any.is_match(word))
    }

    fn is_named_in(&self, text: &str) -> bool {
        let named: Vec<_> = words(text).filter(|word| self.any.is_match(word)).collect();
        for word in named.iter().map(|word| word.to_lowercase()) {
            let met = self.plain_names.iter().filter(|it| it.0.to_lowercase() == word);
            met.for_each(|it| it.1.store(true, Ordering::Relaxed));
        }
        !named.is_empty()
    }

    /// Whether the code stands for the variable itself, as `user.password` does.
    fn is_the_variable(&self, code: &str) -> bool {
        !code.contains(['(', ' '])
            && words(code).next_back().is_some_and(|it| self.any.is_match(it))
    }

    /// Makes unreadable what code that mentions a name gave, the fields and entries of those
    /// names, and every other value of the run that holds a copy of one.
    pub fn apply(&self, trace: &mut Trace, units: &Units) {
        let code = |summary: &Summary| units.site(summary.site).text.as_str();
        let mentions: Vec<_> =
            trace.summaries.iter().map(|it| self.is_named_in(code(it))).collect();
        let mut secrets = Secrets::default();
        let hidden = ValueId(trace.values.len() as u32);
        trace.values.push(Value::Unreadable);
        for event in trace.events.iter_mut().filter(|it| mentions[it.site.0 as usize]) {
            let Some(id) = &mut event.value else { continue };
            if self.is_the_variable(code(&trace.summaries[event.site.0 as usize])) {
                secrets.add(&mut trace.values[id.0 as usize]);
            }
            *id = hidden;
        }
        trace.values.iter_mut().for_each(|value| self.hide_fields(value, &mut secrets));
        secrets.0.sort_unstable();
        secrets.0.dedup();
        trace.values.iter_mut().for_each(|value| secrets.hide_copies(value));
        for (summary, is_mentioned) in trace.summaries.iter_mut().zip(mentions) {
            if is_mentioned {
                (summary.numbers, summary.lengths, summary.flags) = (None, None, Flags::default());
            } else if summary.numbers.is_some_and(|range| secrets.show_in(range)) {
                summary.numbers = None;
            }
        }
        trace.drop_unused_values();
    }

    fn hide_fields(&self, value: &mut Value, secrets: &mut Secrets) {
        let named: Vec<&mut Value> = match value {
            Value::Object { fields, .. } => {
                fields.iter_mut().filter(|it| self.is_named_in(&it.0)).map(|it| &mut it.1).collect()
            }
            Value::Map { entries, .. } => (entries.iter_mut())
                .filter(|it| matches!(&it.0, Value::Text { start, .. } if self.is_named_in(start)))
                .map(|it| &mut it.1)
                .collect(),
            _ => Vec::new(),
        };
        for field in named {
            secrets.add(&mut std::mem::replace(field, Value::Unreadable));
        }
        parts(value).into_iter().for_each(|part| self.hide_fields(part, secrets));
    }
}

impl Secrets {
    fn add(&mut self, value: &mut Value) {
        if let Some(mut text) = spelled(value).filter(|text| text.len() >= SHORTEST_SECRET) {
            text.truncate(TELLING_START);
            self.0.push(text);
        }
        parts(value).into_iter().for_each(|part| self.add(part));
    }

    fn are_in(&self, text: &[u8]) -> bool {
        self.0.iter().any(|secret| text.windows(secret.len()).any(|window| window == secret))
    }

    fn show_in(&self, Range { min, max, first, last }: Range) -> bool {
        // Past 15 digits a float is no exact copy, and still gives most of one away.
        let is_near = |number: f64| {
            let mut numbers = self.0.iter().filter_map(|it| str::from_utf8(it).ok());
            numbers
                .any(|secret| secret.get(..12).is_some_and(|it| number.to_string().starts_with(it)))
        };
        [min, max, first, last]
            .iter()
            .any(|&it| self.are_in(it.to_string().as_bytes()) || is_near(it))
    }

    fn hide_copies(&self, value: &mut Value) {
        if spelled(value).is_some_and(|text| self.are_in(&text)) {
            *value = Value::Unreadable;
        }
        parts(value).into_iter().for_each(|part| self.hide_copies(part));
    }
}

fn spelled(value: &Value) -> Option<Vec<u8>> {
    match value {
        Value::Int(number) => Some(number.to_string().into()),
        Value::Float(number) => Some(number.to_string().into()),
        Value::BigInt(text) | Value::Decimal(text) | Value::Text { start: text, .. } => {
            Some(text.clone().into())
        }
        Value::Bytes { start, .. } => Some(start.clone()),
        _ => None,
    }
}

fn parts(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Enum { value, .. } => vec![value],
        Value::Sequence { items, last, .. } => {
            items.iter_mut().chain(last.as_deref_mut()).collect()
        }
        Value::Set { items, .. } => items.iter_mut().collect(),
        Value::Map { entries, .. } => entries.iter_mut().flat_map(|(a, b)| [a, b]).collect(),
        Value::Object { fields, .. } => fields.iter_mut().map(|it| &mut it.1).collect(),
        _ => Vec::new(),
    }
}
