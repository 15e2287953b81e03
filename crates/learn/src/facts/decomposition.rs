//! How values are taken apart, and the derived variables (as Daikon has them) that are added.

use runsayer_trace::table::{ColumnView, TableView};
use runsayer_trace::{Event, SiteKind, TimeKind, Value, typed_json};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{SiteFilter, TraceStep};
use super::columns::DocumentTable;
use super::documents::RunDocument;
use super::json_values::is_identifier;
use super::parts::{Atom, CHANGE, GROWTH, LENGTH, NULLS, PartId, PathStep, ValueParts};
use super::tokens;

const ELEMENT: PathStep = PathStep::Any("an element");
const ANY_KEY: &str = "a key";
const ANY_VALUE: &str = "a value";
const CELL: PathStep = PathStep::Aspect("a cell");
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
/// In typed JSON, a key may be the name of a column.
const LONGEST_NAME: usize = 64;
/// How many levels are taken apart: in the program's values, and in its input and output.
const PROGRAM_LEVELS: u8 = 2;
const DOCUMENT_LEVELS: u8 = 5;

/// `steps` is the whole sample, and `frames` the same one call at a time.
pub(super) fn decompose<'r: 's, 's>(
    documents: &'r [RunDocument],
    wanted: &'r SiteFilter,
    steps: impl Iterator<Item = (TraceStep<'r>, &'r Event)>,
    frames: impl Iterator<Item = &'s [TraceStep<'r>]>,
) -> ValueParts<'r> {
    let mut parts = ValueParts::new(wanted);
    for document in documents {
        let root = parts.document(document.name, document.role);
        let contents = document.contents();
        let source = match contents.table {
            _ if document.is_typed => ValueSource::TypedJson,
            Some(_) => ValueSource::Csv,
            None => ValueSource::Text,
        };
        let mut decomposer = Decomposer { parts: &mut parts, source };
        decomposer.value(root, &contents.whole, DOCUMENT_LEVELS);
        for (name, value) in &contents.named {
            decomposer.inner(root, PathStep::Named(name), value, DOCUMENT_LEVELS);
        }
        contents.table.iter().for_each(|table| decomposer.document_table(root, table));
    }
    let mut decomposer = Decomposer { parts: &mut parts, source: ValueSource::Program };
    let mut done = FxHashSet::default();
    for (step, event) in steps {
        let Some(value) = step.value.filter(|_| done.insert((event.site, event.value))) else {
            continue;
        };
        let is_raise = step.place.kind() == SiteKind::Raise;
        if let Some(place) = step.place.value_source().or(is_raise.then_some(step.place))
            && let Some(root) = decomposer.parts.at(place)
        {
            decomposer.value(root, value, PROGRAM_LEVELS);
        }
    }
    add_derived(frames, &mut parts);
    parts.finish()
}

/// The atom that stands for a value as a whole.
fn atom(value: &Value) -> Option<Atom<'_>> {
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

/// In typed JSON, a field may have any name.
fn typed_field(name: &str) -> PathStep<'_> {
    if is_identifier(name) { PathStep::Field(name) } else { PathStep::Key(name) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueSource {
    Program,
    /// An input or output that is ordinary JSON, or any other text.
    Text,
    Csv,
    /// The input or result of a call, request or row.
    TypedJson,
}

struct Decomposer<'p, 'r> {
    parts: &'p mut ValueParts<'r>,
    source: ValueSource,
}

impl<'r> Decomposer<'_, 'r> {
    fn value(&mut self, part: PartId, value: &'r Value, levels: u8) {
        let Some(whole) = atom(value) else { return };
        self.parts.add(part, whole);
        if let Some(length) = value.length() {
            self.parts.add_aspect(part, LENGTH, Atom::Int(length as i64));
        }
        if let Some(table) = TableView::of(value) {
            return self.table(part, table, levels);
        }
        let is_typed = self.source == ValueSource::TypedJson;
        match value {
            Value::Time { kind, seconds, nanos } => self.time(part, *kind, *seconds, *nanos),
            Value::Text { start, .. } if self.source != ValueSource::Program => {
                self.numbers_in(part, start)
            }
            Value::Decimal(digits) => self.digits(part, digits),
            _ if levels == 0 => {}
            Value::Sequence { length, items, last, .. } => {
                self.sequence(part, (*length, items, last.as_deref()), levels);
            }
            Value::Set { items, .. } => {
                items.iter().for_each(|item| self.inner(part, ELEMENT, item, levels));
            }
            Value::Map { entries, .. } => {
                let longest = if is_typed { LONGEST_NAME } else { LONGEST_KEY };
                for (key, item) in entries {
                    self.inner(part, PathStep::Any(ANY_KEY), key, 1);
                    self.inner(part, PathStep::Any(ANY_VALUE), item, levels.min(2));
                    if let Some(key) = key.as_text().filter(|key| key.len() <= longest) {
                        self.inner(part, PathStep::Key(key), item, levels);
                    }
                }
            }
            Value::Enum { name, value, .. } => {
                let content = match &**value {
                    Value::Sequence { items, .. } if items.len() == 1 => &items[0],
                    content @ (Value::Sequence { .. } | Value::Object { .. }) => content,
                    _ => return,
                };
                self.inner(part, PathStep::Field(name), content, levels);
            }
            Value::Object { fields, .. } => {
                for (name, field) in fields {
                    if is_typed && name == typed_json::VALUE {
                        self.value(part, field, levels);
                        continue;
                    }
                    let step = if is_typed { typed_field(name) } else { PathStep::Field(name) };
                    self.inner(part, step, field, levels);
                }
            }
            _ => {}
        }
    }

    fn inner(&mut self, whole: PartId, step: PathStep<'r>, value: &'r Value, levels: u8) {
        // Where a name says the same, a sentence should have the name.
        let is_vague = matches!(
            (self.source, step),
            (ValueSource::TypedJson, PathStep::Any(ANY_KEY | ANY_VALUE))
                | (ValueSource::Csv, PathStep::Field(_))
        );
        let part = self.parts.then_down(whole, step, 1 + u8::from(is_vague));
        self.value(part, value, levels - 1);
    }

    fn table(&mut self, part: PartId, table: TableView<'r>, levels: u8) {
        if let Some(width) = table.width {
            self.parts.add_aspect(part, "the number of columns", Atom::Int(width as i64));
        }
        for (label, column) in table.columns().filter(|_| levels > 0) {
            let step = match *label {
                _ if table.width.is_none() => None,
                Value::Text { ref start, .. } => Some(PathStep::Key(start)),
                Value::Int(number) => Some(PathStep::Index(number)),
                _ => Some(PathStep::Any("a column")),
            };
            let whole = step.map_or(part, |step| self.parts.then(part, step));
            column.into_iter().for_each(|column| self.column(whole, column));
        }
        for index in table.index().filter_map(|(_, level)| level).filter(|_| levels > 0) {
            let whole = self.parts.then(part, PathStep::Field("index"));
            self.column(whole, index);
        }
    }

    fn column(&mut self, part: PartId, column: ColumnView<'r>) {
        self.parts.add(part, Atom::Type(column.type_name));
        if let Some(nulls) = column.nulls {
            self.parts.add_aspect(part, NULLS, Atom::Int(nulls as i64));
        }
        let cell = self.parts.then(part, CELL);
        if column.nulls.or(column.nulls_read).is_some_and(|nulls| nulls > 0) {
            self.parts.add(cell, Atom::Null);
        }
        if column.nans > 0 {
            self.parts.add(cell, Atom::Real(f64::NAN));
        }
        if let Some([least, greatest]) = column.range.filter(|_| column.rows_read.is_none()) {
            for (aspect, end) in [("the least value", least), ("the greatest value", greatest)] {
                let part = self.parts.then(part, PathStep::Aspect(aspect));
                self.value(part, end, 0);
            }
        }
        if self.source != ValueSource::Program {
            self.parts.make_room(cell, column.first_cells.len());
        }
        let cells = column.range.into_iter().flatten().chain(column.first_cells);
        cells.for_each(|value| self.value(cell, value, 0));
    }

    fn document_table(&mut self, part: PartId, table: &'r DocumentTable) {
        if let Some(rows) = table.rows {
            self.parts.add_aspect(part, "the number of rows", Atom::Int(rows as i64));
        }
        for column in &table.columns {
            // The rows of a key have the same parts, whether they are one or several.
            let is_typed = self.source == ValueSource::TypedJson;
            let step =
                if is_typed { typed_field(&column.name) } else { PathStep::Key(&column.name) };
            let whole = self.parts.then(part, step);
            let cell = if is_typed { whole } else { self.parts.then(whole, CELL) };
            self.parts.make_room(cell, column.cells.len());
            column.cells.iter().for_each(|value| self.value(cell, value, PROGRAM_LEVELS));
            if table.rows.is_some() {
                self.parts.add_aspect(whole, NULLS, Atom::Int(column.nulls as i64));
                let repeats = Atom::Int(column.repeats as i64);
                self.parts.add_aspect(whole, "the number of repeated cells", repeats);
            }
        }
    }

    fn sequence(&mut self, part: PartId, seen: (u64, &'r [Value], Option<&'r Value>), levels: u8) {
        let (length, items, last) = seen;
        if items.len() > 1 {
            self.parts.add(part, Atom::Items(items));
        }
        items.iter().chain(last).for_each(|item| self.inner(part, ELEMENT, item, levels));
        let positions = if length <= LONGEST_RECORD { items.len() } else { 1 };
        for (index, item) in (0..).zip(items).take(positions) {
            self.inner(part, PathStep::Index(index), item, levels.min(2));
        }
        if let Some(last) = last.or(items.last().filter(|_| items.len() as u64 == length)) {
            self.inner(part, PathStep::Index(-1), last, levels.min(2));
        }
    }

    /// The fields of a date, the parts of a version, and the like.
    fn numbers_in(&mut self, part: PartId, text: &str) {
        let is_record = tokens::numbers(text).count() <= 2 * ORDINALS.len();
        for (index, written) in tokens::numbers(text).enumerate() {
            let number =
                written.parse().map(Atom::Int).or_else(|_| written.parse().map(Atom::Real));
            let Ok(number) = number else { continue };
            let any = self.parts.then(part, PathStep::Aspect("a number"));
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

/// Adds the parts that are derived from two values: a remainder, a difference, a change.
fn add_derived<'r: 's, 's>(
    frames: impl Iterator<Item = &'s [TraceStep<'r>]>,
    parts: &mut ValueParts<'r>,
) {
    let mut previous = FxHashMap::default();
    for frame in frames {
        previous.clear();
        for (index, step) in frame.iter().enumerate() {
            let Some(value) = step.value else { continue };
            match step.place.kind() {
                SiteKind::Right => operands(parts, index.checked_sub(1).map(|at| &frame[at]), step),
                SiteKind::Return => result(parts, frame, step),
                _ => {}
            }
            if let Some(old) = step.place.defines().and_then(|name| previous.insert(name, value))
                && let Some(change) = difference(value, old)
                && let Some(part) = parts.at(step.place)
            {
                let aspect = if value.length().is_some() { GROWTH } else { CHANGE };
                parts.add_aspect(part, aspect, change);
            }
        }
    }
}

/// Of two numbers, two times or two lengths.
fn difference<'r>(a: &Value, b: &Value) -> Option<Atom<'r>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b))
        | (Value::Time { seconds: a, .. }, Value::Time { seconds: b, .. }) => {
            Some(Atom::Int(a.saturating_sub(*b)))
        }
        _ => match a.length().zip(b.length()) {
            Some((a, b)) => Some(Atom::Int((a as i64).saturating_sub(b as i64))),
            None => Some(Atom::Real(a.number()? - b.number()?)),
        },
    }
}

fn operands<'r>(parts: &mut ValueParts<'r>, left: Option<&TraceStep<'r>>, right: &TraceStep<'r>) {
    let Some(left) = left.filter(|left| left.place.kind() == SiteKind::Left) else { return };
    let (Some(whole), Some(a), Some(b)) = (right.place.parent(), left.value, right.value) else {
        return;
    };
    let Some(part) = parts.at(whole) else { return };
    if whole.kind() == SiteKind::Division {
        // With the sign of the quotient, it is negative just where rounding down and to zero
        // differ.
        let remainder = match (a, b) {
            (Value::Int(a), Value::Int(b)) => {
                a.checked_rem(*b).map(|remainder| Atom::Int(remainder * b.signum()))
            }
            _ => a.number().zip(b.number()).map(|(a, b)| Atom::Real(a % b * b.signum())),
        };
        if let Some(remainder) = remainder {
            parts.add_aspect(part, "the remainder", remainder);
        }
    } else if a.length().is_none() {
        let gap = difference(a, b).filter(|_| ![a, b].contains(&&Value::Int(0)));
        gap.into_iter().for_each(|gap| parts.add_aspect(part, "the gap between the sides", gap));
    } else if !left.place.site().literal && !right.place.site().literal {
        first_difference(parts, part, a, b);
    }
}

/// The elements that decide a comparison of two sequences.
fn first_difference<'r>(parts: &mut ValueParts<'r>, part: PartId, a: &'r Value, b: &'r Value) {
    let position = match (a, b) {
        (Value::Sequence { items: left, .. }, Value::Sequence { items: right, .. }) => {
            let position = left.iter().zip(right).position(|(a, b)| a != b);
            if let Some((a, b)) = position.map(|at| (&left[at], &right[at])) {
                if matches!((a, b), (Value::Sequence { .. }, Value::Sequence { .. })) {
                    return first_difference(parts, part, a, b);
                }
                let sides = [("the deciding left element", a), ("the deciding right element", b)];
                for (aspect, side) in sides {
                    if let Some(element) = atom(side) {
                        parts.add_aspect(part, aspect, element);
                    }
                }
                let is_alike = std::mem::discriminant(a) == std::mem::discriminant(b);
                let aspect = "the likeness in type of the deciding elements";
                parts.add_aspect(part, aspect, Atom::Bool(is_alike));
            }
            position
        }
        (Value::Text { start: left, .. }, Value::Text { start: right, .. }) => {
            left.chars().zip(right.chars()).position(|(a, b)| a != b)
        }
        _ => return,
    };
    match (position, difference(a, b)) {
        (Some(at), _) => parts.add_aspect(part, "the deciding position", Atom::Int(at as i64)),
        (None, Some(gap)) => parts.add_aspect(part, "the deciding gap in length", gap),
        (None, None) => {}
    }
}

/// What a call did to its first argument of the same sort as its result.
fn result<'r>(parts: &mut ValueParts<'r>, frame: &[TraceStep<'r>], step: &TraceStep<'r>) {
    let arguments = TraceStep::arguments(frame);
    let change = arguments.filter_map(|argument| difference(step.value?, argument.value?)).next();
    if let Some((change, place)) = change.zip(step.place.value_source())
        && let Some(part) = parts.at(place)
    {
        parts.add_aspect(part, "the excess over the argument", change);
    }
}
