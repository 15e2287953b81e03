//! How values are taken apart, and what is worked out from them on the way.

use runsayer_trace::{SiteKind, TimeKind, Value};
use rustc_hash::FxHashSet;

use super::parts::{Atom, PartId, Parts, Step};
use super::{Context, relations, tokens};

pub(super) const LENGTH: &str = "the length";
const ELEMENT: Step = Step::Any("an element");
const ORDINALS: [&str; 6] = [
    "the first number",
    "the second number",
    "the third number",
    "the fourth number",
    "the fifth number",
    "the sixth number",
];
/// In a sequence this short, each position is likely to have a meaning of its own.
const LONGEST_RECORD: u64 = 4;
const LONGEST_KEY: usize = 24;
/// How many levels are taken apart: in the program's values, and in its input and output.
const PROGRAM_LEVELS: u8 = 2;
const DOCUMENT_LEVELS: u8 = 5;

pub(super) fn dissect<'r>(context: &Context<'r>) -> Parts<'r> {
    let mut parts = Parts::new(context.dissected);
    for document in context.documents {
        let root = parts.document(document.name, document.role);
        Dissection { parts: &mut parts, is_document: true }.value(
            root,
            document.value(),
            DOCUMENT_LEVELS,
        );
    }
    let mut dissection = Dissection { parts: &mut parts, is_document: false };
    let mut done = FxHashSet::default();
    for (step, event) in context.steps().zip(&context.run.trace.events) {
        let Some(value) = step.value.filter(|_| done.insert((event.site, event.value))) else {
            continue;
        };
        let is_raise = step.place.kind() == SiteKind::Raise;
        if let Some(place) = step.place.holder().or(is_raise.then_some(step.place))
            && let Some(root) = dissection.parts.at(place)
        {
            dissection.value(root, value, PROGRAM_LEVELS);
        }
    }
    relations::add(context, &mut parts);
    parts.finish()
}

/// The atom that stands for a value as a whole.
pub(super) fn atom(value: &Value) -> Option<Atom<'_>> {
    Some(match value {
        Value::Unreadable => return None,
        Value::Null => Atom::Null,
        Value::Bool(truth) => Atom::Bool(*truth),
        Value::Int(int) => Atom::Int(*int),
        Value::BigInt(_) | Value::Float(_) | Value::Decimal(_) => Atom::Real(value.number()?),
        Value::Text { start, .. } => Atom::Text(start),
        Value::Bytes { start, .. } => str::from_utf8(start).map_or(Atom::Type("bytes"), Atom::Text),
        Value::Enum { name, .. } => Atom::Member(name),
        Value::Time { kind: TimeKind::Duration, seconds, nanos } => {
            Atom::Real(*seconds as f64 + f64::from(*nanos) / 1e9)
        }
        Value::Time { kind: TimeKind::Date, .. } => Atom::Type("date"),
        Value::Time { kind: TimeKind::TimeOfDay, .. } => Atom::Type("time of day"),
        Value::Time { kind: TimeKind::DateTime, .. } => Atom::Type("date and time"),
        Value::Sequence { type_name, .. }
        | Value::Set { type_name, .. }
        | Value::Map { type_name, .. }
        | Value::Object { type_name, .. } => Atom::Type(type_name),
    })
}

struct Dissection<'p, 'r> {
    parts: &'p mut Parts<'r>,
    is_document: bool,
}

impl<'r> Dissection<'_, 'r> {
    fn value(&mut self, part: PartId, value: &'r Value, levels: u8) {
        let Some(whole) = atom(value) else { return };
        self.parts.add(part, whole);
        if let Some(length) = value.length() {
            self.parts.add_aspect(part, LENGTH, Atom::Int(length as i64));
        }
        match value {
            Value::Time { kind, seconds, nanos } => self.time(part, *kind, *seconds, *nanos),
            Value::Text { start, .. } if self.is_document => self.numbers_in(part, start),
            Value::Decimal(digits) => self.digits(part, digits),
            _ if levels == 0 => {}
            Value::Sequence { length, items, last, .. } => {
                self.sequence(part, (*length, items, last.as_deref()), levels);
            }
            Value::Set { items, .. } => {
                items.iter().for_each(|item| self.inner(part, ELEMENT, item, levels));
            }
            Value::Map { entries, .. } => {
                for (key, item) in entries {
                    self.inner(part, Step::Any("a key"), key, 1);
                    self.inner(part, Step::Any("a value"), item, levels.min(2));
                    if let Value::Text { start, .. } = key
                        && start.len() <= LONGEST_KEY
                    {
                        self.inner(part, Step::Key(start), item, levels);
                    }
                }
            }
            Value::Enum { name, value, .. } => match &**value {
                Value::Sequence { items, .. } if items.len() == 1 => {
                    self.inner(part, Step::Field(name), &items[0], levels)
                }
                content @ (Value::Sequence { .. } | Value::Object { .. }) => {
                    self.inner(part, Step::Field(name), content, levels)
                }
                _ => {}
            },
            Value::Object { fields, .. } => {
                for (name, field) in fields {
                    self.inner(part, Step::Field(name), field, levels);
                }
            }
            _ => {}
        }
    }

    fn inner(&mut self, whole: PartId, step: Step<'r>, value: &'r Value, levels: u8) {
        let part = self.parts.then(whole, step);
        self.value(part, value, levels - 1);
    }

    fn sequence(&mut self, part: PartId, seen: (u64, &'r [Value], Option<&'r Value>), levels: u8) {
        let (length, items, last) = seen;
        if items.len() > 1 {
            self.parts.add(part, Atom::Items(items));
        }
        items.iter().chain(last).for_each(|item| self.inner(part, ELEMENT, item, levels));
        let positions = if length <= LONGEST_RECORD { items.len() } else { 1 };
        for (index, item) in (0..).zip(items).take(positions) {
            self.inner(part, Step::Index(index), item, levels.min(2));
        }
        if let Some(last) = last.or(items.last().filter(|_| items.len() as u64 == length)) {
            self.inner(part, Step::Index(-1), last, levels.min(2));
        }
    }

    /// The fields of a date, the parts of a version, and the like.
    fn numbers_in(&mut self, part: PartId, text: &str) {
        let is_record = tokens::numbers(text).count() <= 2 * ORDINALS.len();
        for (index, written) in tokens::numbers(text).enumerate() {
            let number =
                written.parse().map(Atom::Int).or_else(|_| written.parse().map(Atom::Real));
            let Ok(number) = number else { continue };
            let any = self.parts.then(part, Step::Aspect("a number"));
            self.parts.add(any, number);
            self.digits(any, written);
            if let Some(ordinal) = ORDINALS.get(index).filter(|_| is_record) {
                self.parts.add_aspect(part, ordinal, number);
            }
        }
    }

    fn digits(&mut self, part: PartId, written: &str) {
        let mantissa = written.split(['e', 'E']).next().unwrap_or_default();
        let count = |text: &str| Atom::Int(text.bytes().filter(u8::is_ascii_digit).count() as i64);
        self.parts.add_aspect(part, "the number of digits", count(mantissa));
        if let Some((_, fraction)) = mantissa.split_once('.') {
            self.parts.add_aspect(part, "the number of decimals", count(fraction));
        }
    }

    fn time(&mut self, part: PartId, kind: TimeKind, seconds: i64, nanos: u32) {
        let epoch = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0);
        let Ok(moment) = epoch.checked_add(jiff::SignedDuration::from_secs(seconds)) else {
            return;
        };
        let mut add = |aspect, number: i64| self.parts.add_aspect(part, aspect, Atom::Int(number));
        if matches!(kind, TimeKind::Date | TimeKind::DateTime) {
            add("the year", moment.year().into());
            add("the days in the year", moment.days_in_year().into());
            add("the month", moment.month().into());
            add("the day", moment.day().into());
            add("the days left in the month", (moment.days_in_month() - moment.day()).into());
            add("the weekday", moment.weekday().to_monday_one_offset().into());
        }
        if kind != TimeKind::Date {
            add("the hour", moment.hour().into());
            add("the minute", moment.minute().into());
            add("the second", moment.second().into());
            add("the nanoseconds", nanos.into());
        }
    }
}
