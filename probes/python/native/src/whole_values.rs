//! Writes a call's arguments and result whole, in the JSON of `docs/calls.md`.
//!
//! It knows the basic types and objects that are just a dict. `_runsayer/whole_values.py` takes the
//! others apart. Neither runs the program's code.

use std::io::Write;
use std::ops::Range;

use runsayer_wire::limits::{WHOLE_VALUE_BYTES, WHOLE_VALUE_DEPTH};

use crate::api::{self, Object, Owned, type_flag};
use crate::frames::ByAddress;
use crate::intercept::call_unseen;
use crate::{interpreter, state};

pub const TOO_LARGE: &[u8] = br#"{"$uncomparable":"too large"}"#;
const TOO_DEEP: &[u8] = br#"{"$uncomparable":"too deep"}"#;
const UNREADABLE: &[u8] = br#"{"$uncomparable":"unreadable"}"#;
/// A set's items are sorted by this many of their levels.
const LEVELS_TO_SORT_BY: usize = 4;
/// In bytes.
const LARGEST_COPY: usize = 4096;

/// Where a value stands in the document.
#[derive(Clone)]
struct Place {
    /// Among the writer's places.
    parent: usize,
    step: Step,
    depth: usize,
}

#[derive(Clone)]
enum Step {
    Root,
    Index(usize),
    /// As it was written.
    Key(Range<usize>),
}

const ROOT: Place = Place { parent: 0, step: Step::Root, depth: 0 };

pub struct WholeWriter {
    pub out: Vec<u8>,
    /// Whether it has met anything that a call could change.
    pub has_mutable: bool,
    describe_type: Object,
    /// Those of the containers.
    places: Vec<Place>,
    /// The objects that appear only once, with their places. They are kept alive meanwhile.
    seen: ByAddress<(Owned, usize)>,
    /// How many it has written.
    references: usize,
    /// At this length of `out`, the value at hand is too large.
    end: usize,
}

impl WholeWriter {
    pub fn new(describe_type: Object) -> Self {
        let (out, places, seen) = Default::default();
        Self { out, has_mutable: false, describe_type, places, seen, references: 0, end: 0 }
    }

    pub fn clear(&mut self) {
        self.out.clear();
        self.out.shrink_to(1 << 16);
        self.has_mutable = false;
        self.begin_document();
    }

    fn begin_document(&mut self) {
        self.places.clear();
        if !self.seen.is_empty() {
            self.seen.clear();
            self.seen.shrink_to(64);
        }
    }

    /// An object of them by name. A name may have its stars.
    pub fn arguments(
        &mut self,
        names: &[Object],
        values: impl Iterator<Item = Object>,
    ) -> Option<()> {
        self.begin_document();
        let own = self.open(b'{', ROOT);
        for (&name, value) in names.iter().zip(values) {
            let stars = name.characters().take_while(|&first| first == '*').count();
            let place = self.key(own, |out| push_text(out, name, stars));
            self.bounded(|writer| match stars {
                1 => writer.items(value.tuple_items(), place),
                _ => writer.value(value, place),
            })?;
        }
        self.out.push(b'}');
        Some(())
    }

    pub fn whole(&mut self, value: Object) -> Option<()> {
        self.begin_document();
        self.bounded(|writer| writer.value(value, ROOT))
    }

    /// The same for what the Python half has made of a value.
    pub fn described(&mut self, description: Option<Owned>) -> Option<()> {
        self.begin_document();
        self.bounded(|writer| writer.description(description, ROOT))
    }

    fn bounded(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let (start, places) = (self.out.len(), self.places.len());
        self.end = start + WHOLE_VALUE_BYTES;
        write(self)?;
        if self.is_full() {
            self.out.truncate(start);
            self.out.extend(TOO_LARGE);
            self.seen.retain(|_, (_, place)| *place < places);
        }
        Some(())
    }

    fn is_full(&self) -> bool {
        self.out.len() > self.end
    }

    fn value(&mut self, value: Object, place: Place) -> Option<()> {
        let kind = value.kind();
        if push_scalar(&mut self.out, value) {
            return Some(());
        }
        if place.depth >= WHOLE_VALUE_DEPTH {
            self.out.extend(TOO_DEEP);
        } else if kind.is(&api::PyTuple_Type) {
            let inner = self.typed(b"tuple", place);
            self.items(value.tuple_items(), inner)?;
            self.out.push(b'}');
        } else if let Some(&(_, first)) = self.seen.get(&value) {
            self.references += 1;
            self.out.extend(br#"{"$ref":""#);
            self.pointer(first);
            self.out.extend(br#""}"#);
        } else {
            self.has_mutable = true;
            self.seen.insert(value, (Owned::of(value), self.places.len()));
            self.mutable(value, place)?;
        }
        Some(())
    }

    /// Its place must be the next that is opened.
    fn mutable(&mut self, value: Object, place: Place) -> Option<()> {
        let kind = value.kind();
        if kind.is(&api::PyList_Type) {
            return self.items(Owned::new(api::PySequence_Tuple(value))?.tuple_items(), place);
        } else if kind.is(&api::PyDict_Type) {
            return self.map(value, place);
        } else if kind.is(&api::PySet_Type) {
            return self.set(b"set", value, place);
        }
        let Some(description) = self.description_of(kind.0)? else {
            self.seen.remove(&value);
            return self.description(None, place);
        };
        let &[name, reader, is_value] = description.tuple_items() else { return Some(()) };
        let (places, start, references) = (self.places.len(), self.out.len(), self.references);
        if kind.is(&api::PyFrozenSet_Type) {
            self.set(b"frozenset", value, place)?;
        } else if reader != Object::none() {
            self.description(call_unseen(reader, value, name)?, place)?;
        } else {
            let own = self.open(b'{', place);
            self.out.extend(br#""$type":"#);
            push_text(&mut self.out, name, 0);
            value.instance_dict().iter().try_for_each(|fields| self.fields(**fields, own))?;
            self.out.push(b'}');
        }
        // Whether two equal values are one object is chance, so a small one is written again. The
        // nodes of a graph would be written once for each way to them.
        let is_small = self.references == references && self.out.len() - start <= LARGEST_COPY;
        if is_value == Object::bool(true) && is_small || self.places.len() == places {
            self.seen.remove(&value);
        }
        Some(())
    }

    /// Its name, its reader if it needs one, and whether its instances are only values.
    fn description_of(&self, kind: Object) -> Option<Option<Object>> {
        if let Some(known) = state::with(|state| state.type_descriptions.get(&kind).copied()) {
            return Some(Some(known));
        }
        let description = call_unseen(self.describe_type, kind, Object::none())?;
        // Neither is ever freed, so that no other type can take this address.
        let (kind, description) = (kind.returned()?, description.and_then(Owned::into_returned));
        state::with(|state| state.type_descriptions.extend(description.map(|new| (kind, new))));
        Some(description)
    }

    /// A dict's keys are written as they are, and anything else stands in the value's place.
    fn description(&mut self, description: Option<Owned>, place: Place) -> Option<()> {
        match description {
            None => self.out.extend(UNREADABLE),
            Some(fields) if fields.kind().is(&api::PyDict_Type) => {
                let own = self.open(b'{', place);
                self.fields(*fields, own)?;
                self.out.push(b'}');
            }
            Some(other) => self.value(*other, Place { depth: place.depth + 1, ..place })?,
        }
        Some(())
    }

    fn open(&mut self, bracket: u8, place: Place) -> usize {
        self.out.push(bracket);
        self.places.push(place);
        self.places.len() - 1
    }

    fn next_place(&mut self, parent: usize, step: Step) -> Place {
        Place { parent, step, depth: self.places[parent].depth + 1 }
    }

    fn key(&mut self, parent: usize, write: impl FnOnce(&mut Vec<u8>) -> bool) -> Place {
        self.out.extend((self.out.last() != Some(&b'{')).then_some(b','));
        let start = self.out.len();
        write(&mut self.out);
        self.out.push(b':');
        self.next_place(parent, Step::Key(start + 1..self.out.len() - 2))
    }

    fn index(&mut self, parent: usize, index: usize) -> Place {
        self.out.extend((index > 0).then_some(b','));
        self.next_place(parent, Step::Index(index))
    }

    /// Begins an object of this type, and gives the place of its value.
    fn typed(&mut self, name: &[u8], place: Place) -> Place {
        let own = self.open(b'{', place);
        [br#""$type":""#, name, b"\""].into_iter().for_each(|piece| self.out.extend(piece));
        self.key(own, |out| out.write_all(br#""$value""#).is_ok())
    }

    fn items(&mut self, items: &[Object], place: Place) -> Option<()> {
        let own = self.open(b'[', place);
        for (index, &item) in items.iter().enumerate() {
            if self.is_full() {
                break;
            }
            let place = self.index(own, index);
            self.value(item, place)?;
        }
        self.out.push(b']');
        Some(())
    }

    fn fields(&mut self, dict: Object, own: usize) -> Option<()> {
        for (name, field) in entries(dict)? {
            if name.kind().has(type_flag::STR) && !self.is_full() {
                let place = self.key(own, |out| push_text(out, *name, 0));
                self.value(*field, place)?;
            }
        }
        Some(())
    }

    fn map(&mut self, dict: Object, place: Place) -> Option<()> {
        let is_name = |key: &Owned| {
            key.kind().is(&api::PyUnicode_Type) && key.characters().next() != Some('$')
        };
        if entries(dict)?.all(|(key, _)| is_name(&key)) {
            return self.description(Some(Owned::of(dict)), place);
        }
        let pairs = self.typed(b"map", place);
        let own = self.open(b'[', pairs);
        for (index, (key, item)) in entries(dict)?.enumerate() {
            if !self.is_full() {
                let place = self.index(own, index);
                self.items(&[*key, *item], place)?;
            }
        }
        self.out.extend(b"]}");
        Some(())
    }

    /// In an order that does not depend on hashes.
    fn set(&mut self, name: &[u8], set: Object, place: Place) -> Option<()> {
        let items = Owned::new(api::PySequence_Tuple(set))?;
        let depth = (WHOLE_VALUE_DEPTH - LEVELS_TO_SORT_BY).max(place.depth + 2);
        let mut writer = Self { end: WHOLE_VALUE_BYTES, ..Self::new(self.describe_type) };
        let mut sorted = Vec::new();
        for &item in items.tuple_items() {
            writer.value(item, Place { depth, ..ROOT })?;
            // Numbers, by their length first.
            let length =
                if writer.out.iter().all(u8::is_ascii_digit) { writer.out.len() } else { 0 };
            sorted.push(((length, writer.out.clone()), item));
            writer.clear();
        }
        sorted.sort_by(|(a, _), (b, _)| a.cmp(b));
        let inner = self.typed(name, place);
        self.items(&Vec::from_iter(sorted.into_iter().map(|(_, item)| item)), inner)?;
        self.out.push(b'}');
        Some(())
    }

    fn pointer(&mut self, place: usize) {
        let Some(Place { parent, step, .. }) = self.places.get(place).cloned() else { return };
        if matches!(step, Step::Root) {
            return;
        }
        self.pointer(parent);
        self.out.push(b'/');
        match step {
            Step::Index(index) => push_integer(&mut self.out, index as i64),
            Step::Key(written) => written.for_each(|at| match self.out[at] {
                b'~' => self.out.extend(b"~0"),
                b'/' => self.out.extend(b"~1"),
                byte => self.out.push(byte),
            }),
            Step::Root => {}
        }
    }
}

/// They stay alive, though another thread may change the dict meanwhile.
fn entries(dict: Object) -> Option<impl Iterator<Item = (Owned, Owned)>> {
    let dict = match interpreter::get().free_threaded {
        true => Owned::new(api::PyDict_Copy(dict))?,
        false => Owned::of(dict),
    };
    Some(dict.dict_entries().map(move |(key, item)| {
        let _alive = &dict;
        (Owned::of(key), Owned::of(item))
    }))
}

/// False unless JSON has such a value.
#[inline]
pub fn push_scalar(out: &mut Vec<u8>, value: Object) -> bool {
    let kind = value.kind();
    if kind.is(&api::PyLong_Type) {
        let mut overflow = 0;
        let small = api::PyLong_AsLongLongAndOverflow(value, &mut overflow);
        if overflow == 0 {
            push_integer(out, small);
            return true;
        }
        let digits = Owned::quiet(api::PyNumber_ToBase(value, 10));
        digits.is_some_and(|digits| digits.ascii().inspect(|text| out.extend(*text)).is_some())
    } else if kind.is(&api::PyUnicode_Type) {
        let start = out.len();
        let is_exact = push_text(out, value, 0);
        out.truncate(if is_exact { out.len() } else { start });
        is_exact
    } else if kind.is(&api::PyFloat_Type) {
        let number = api::PyFloat_AsDouble(value);
        number.is_finite() && write!(out, "{number:?}").is_ok()
    } else {
        let constants = [Object::none(), Object::bool(true), Object::bool(false)];
        let position = constants.iter().position(|&constant| constant == value);
        position.inspect(|&at| out.extend(["null", "true", "false"][at].as_bytes())).is_some()
    }
}

fn push_integer(out: &mut Vec<u8>, number: i64) {
    let (mut digits, mut first, mut rest) = ([0; 20], 20, number.unsigned_abs());
    while first == digits.len() || rest > 0 {
        first -= 1;
        (digits[first], rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    out.extend((number < 0).then_some(b'-'));
    out.extend_from_slice(&digits[first..]);
}

/// In quotes, less its first characters. False if it has a lone surrogate, which UTF-8 lacks.
fn push_text(out: &mut Vec<u8>, text: Object, skipped: usize) -> bool {
    let is_plain = |byte: &u8| *byte >= b' ' && !b"\"\\".contains(byte);
    let mut is_exact = true;
    out.push(b'"');
    match text.ascii().map(|bytes| &bytes[skipped..]).filter(|bytes| bytes.iter().all(is_plain)) {
        Some(bytes) => out.extend_from_slice(bytes),
        None => {
            for index in skipped as isize..api::PyUnicode_GetLength(text) {
                let character = char::from_u32(api::PyUnicode_ReadChar(text, index));
                is_exact &= character.is_some();
                match character.unwrap_or(char::REPLACEMENT_CHARACTER) {
                    escaped @ ('"' | '\\') => out.extend([b'\\', escaped as u8]),
                    '\n' => out.extend(b"\\n"),
                    '\r' => out.extend(b"\\r"),
                    '\t' => out.extend(b"\\t"),
                    control @ ..' ' => _ = write!(out, "\\u{:04x}", control as u32),
                    other => out.extend(other.encode_utf8(&mut [0; 4]).as_bytes()),
                }
            }
        }
    }
    out.push(b'"');
    is_exact
}
