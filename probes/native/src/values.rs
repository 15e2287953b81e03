//! Writes a value to the wire, by its shape.

use std::io::Write;

use runsayer_wire::limits::{NATIVE_LEAN_PARTS, NATIVE_PARTS, NATIVE_VALUES, ValueLimits};
use runsayer_wire::{Encode, tag};

use crate::abi::{Field, Form, Shape};
use crate::garbage;
use crate::memory::{LONGEST_TEXT, MemoryReader};
use crate::reading::{LONGEST, Scalar, at, float};
use crate::state::ProcessState;

/// Wrappers and references add no depth, and could form a cycle.
const MOST_NESTED: usize = 14;

/// Appends one value to the record that is being built.
pub struct ValueWriter<'r> {
    out: &'r mut Vec<u8>,
    memory: &'r mut MemoryReader,
    text: &'r mut Vec<u8>,
    shapes: &'r [Shape],
    parts_left: usize,
}

/// Where in the whole value a part is.
#[derive(Clone, Copy)]
struct Nesting {
    limits: &'static ValueLimits,
    /// Wrappers and references count too.
    depth: usize,
    is_behind_a_pointer: bool,
    /// Another field or item has the upper half of the word that this one starts in.
    has_neighbour: bool,
}

const TOP: Nesting =
    Nesting { limits: &NATIVE_VALUES, depth: 0, is_behind_a_pointer: false, has_neighbour: false };

impl Nesting {
    fn inner(self, has_neighbour: bool) -> Self {
        Self { limits: self.limits.deeper(), has_neighbour, ..self }
    }
}

impl<'r> ValueWriter<'r> {
    pub fn new(state: &'r mut ProcessState, shapes: &'r [Shape]) -> Self {
        let parts_left = if state.is_lean() { NATIVE_LEAN_PARTS } else { NATIVE_PARTS };
        let ProcessState { record: out, memory, text, .. } = state;
        Self { out, memory, text, shapes, parts_left }
    }

    pub fn word(&mut self, shape: u32, word: u64) {
        let address = (&raw const word).expose_provenance();
        match self.shapes.get(shape as usize) {
            // A byte in a register may well be the pattern of unset memory.
            Some(Shape { form: Form::Signed | Form::Unsigned, size: 1 | 2, .. }) => {
                self.integer((word as i64).into())
            }
            _ => self.outermost(shape, address, false),
        }
    }

    pub fn variable(&mut self, shape: u32, address: usize) {
        self.outermost(shape, address, true);
    }

    fn outermost(&mut self, shape: u32, address: usize, is_the_programs: bool) {
        let size = self.shapes.get(shape as usize).map_or(0, |shape| shape.size as usize);
        self.memory.forget(address..address + size, is_the_programs);
        self.value(shape, address, TOP);
    }

    fn value(&mut self, shape: u32, address: usize, level: Nesting) {
        let (start, level) = (self.out.len(), Nesting { depth: level.depth + 1, ..level });
        self.parts_left = self.parts_left.saturating_sub(1);
        let shape = self.shapes.get(shape as usize).filter(|_| level.depth <= MOST_NESTED);
        if shape.and_then(|shape| self.try_value(shape, address, level)).is_none() {
            self.out.truncate(start);
            self.out.push(tag::UNREADABLE);
        }
    }

    fn try_value(&mut self, shape: &'r Shape, address: usize, level: Nesting) -> Option<()> {
        let size = shape.size as usize;
        let part = |index: usize| Some(at(address, shape.fields.get(index)?));
        match shape.form {
            Form::Hidden => return None,
            Form::Nothing => self.out.push(tag::NULL),
            Form::Opaque | Form::Union => self.object(&shape.name, &[], 0, level),
            Form::Bool | Form::Signed | Form::Unsigned | Form::Char | Form::Enum => {
                let bits = self.memory.bits(shape, address, level.has_neighbour)?;
                self.scalar(shape, bits, size as u32 * 8)?;
            }
            Form::Float | Form::Extended => {
                let bits = self.memory.scalar(address, size.min(10), level.has_neighbour)?;
                self.out.float(float(bits, size));
            }
            Form::Pointer => self.pointer(shape, address, level)?,
            Form::Struct => self.object(&shape.name, &shape.fields, address, level),
            Form::Wrapper => self.value(shape.fields.first()?.shape, part(0)?, level),
            Form::Array => match self.item(shape)? {
                _ if size == 0 => self.object(&shape.name, &[], 0, level),
                Shape { form: Form::Char, size: 1, .. } => self.c_string(address, size, level)?,
                item => self.items(shape, address, shape.size / item.size.max(1), level)?,
            },
            Form::Span | Form::Range | Form::ShortString => {
                let (start, length) = self.memory.items(shape, self.item(shape)?, address)?;
                self.items(shape, start, length, level)?;
            }
            Form::Map | Form::Set => {
                let length = self.memory.word(part(0)?).filter(|&length| length < LONGEST)?;
                let tag = if shape.form == Form::Map { tag::MAP } else { tag::SET };
                self.out.container(tag, shape.name.as_bytes(), length);
                self.out.push(tag::END);
            }
            Form::Choice | Form::Option => self.variant(shape, address, level)?,
            _ => return None,
        }
        Some(())
    }

    fn item(&self, shape: &Shape) -> Option<&'r Shape> {
        self.shapes.get(shape.item as usize)
    }

    fn integer(&mut self, number: i128) {
        match i64::try_from(number) {
            Ok(small) => self.out.int(small),
            Err(_) => self.digits(number),
        }
    }

    fn digits(&mut self, number: impl std::fmt::Display) {
        self.text.clear();
        let _ = write!(self.text, "{number}");
        self.out.tagged(tag::BIG_INT, self.text);
    }

    fn scalar(&mut self, shape: &Shape, bits: u128, count: u32) -> Option<()> {
        match Scalar::of(shape, bits, count)? {
            Scalar::Bool(truth) => self.out.push(if truth { tag::TRUE } else { tag::FALSE }),
            Scalar::Signed(number) => self.integer(number),
            Scalar::Unsigned(number) if number > i128::MAX as u128 => self.digits(number),
            Scalar::Unsigned(number) => self.integer(number as i128),
            Scalar::Char(character) => {
                self.out.string(tag::TEXT, 1, character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            Scalar::Constant(name) => {
                if let Some(name) = name {
                    self.out.tagged(tag::ENUM, shape.name.as_bytes());
                    self.out.sized(name.as_bytes());
                }
                self.scalar(self.item(shape).filter(|item| item.form != Form::Enum)?, bits, count)?;
            }
        }
        Some(())
    }

    /// One pointer is followed, and any number of references.
    fn pointer(&mut self, shape: &Shape, address: usize, level: Nesting) -> Option<()> {
        let (target, item) = (self.memory.word(address)? as usize, self.item(shape)?);
        let is_reference = shape.name == "&";
        let is_text = matches!(item, Shape { form: Form::Char, size: 1, .. }) && !is_reference;
        if target == 0 {
            self.out.push(tag::NULL);
        } else if target >> 56 == usize::from(garbage::UNSET) {
            return None;
        } else if matches!(item.form, Form::Opaque | Form::Union)
            || level.is_behind_a_pointer && !is_reference && !is_text
        {
            self.object(if item.name.is_empty() { "pointer" } else { &item.name }, &[], 0, level);
        } else if item.size > 0
            && (self.memory.word(target / 8 * 8).is_none()
                || garbage::is_freed(target, |at| self.memory.word(at)))
        {
            return None;
        } else if is_text {
            self.c_string(target, usize::MAX, level)?;
        } else {
            let level = Nesting { is_behind_a_pointer: true, has_neighbour: false, ..level };
            self.value(shape.item, target, level);
        }
        Some(())
    }

    fn object(&mut self, name: &str, fields: &[Field], address: usize, level: Nesting) {
        self.out.tagged(tag::OBJECT, name.as_bytes());
        for field in fields.iter().filter(|field| !field.name.is_empty()).take(level.limits.fields)
        {
            if self.parts_left > 0 {
                self.out.tagged(tag::FIELD, field.name.as_bytes());
                let upper_half = at(address, field) / 8 * 8 + 4;
                let has_neighbour = fields.iter().any(|other| at(address, other) == upper_half);
                self.field(field, address, level.inner(has_neighbour));
            }
        }
        self.out.push(tag::END);
    }

    fn field(&mut self, field: &Field, owner: usize, level: Nesting) {
        if field.bits == 0 {
            return self.value(field.shape, at(owner, field), level);
        }
        let start = self.out.len();
        let known = self.memory.bit_field(field, owner).zip(self.shapes.get(field.shape as usize));
        let write = |(bits, shape)| self.scalar(shape, bits, field.bits as u32);
        if known.and_then(write).is_none() {
            self.out.truncate(start);
            self.out.push(tag::UNREADABLE);
        }
    }

    fn variant(&mut self, shape: &Shape, address: usize, level: Nesting) -> Option<()> {
        let chosen = self.memory.variant(shape, self.shapes, address)?;
        if shape.form == Form::Choice {
            self.out.tagged(tag::ENUM, shape.name.as_bytes());
            self.out.sized(chosen.name.as_bytes());
        }
        let address = at(address, chosen);
        match &self.shapes.get(chosen.shape as usize)?.fields[..] {
            [] => self.out.push(tag::NULL),
            [only] if shape.form == Form::Option => self.field(only, address, level),
            fields @ [first, ..] if first.name == "0" => {
                self.out.container(tag::SEQUENCE, b"tuple", fields.len() as u64);
                let inner = if fields.len() == 1 { level } else { level.inner(false) };
                fields.iter().for_each(|field| self.field(field, address, inner));
                self.out.push(tag::END);
            }
            fields => self.object(&chosen.name, fields, address, level),
        }
        Some(())
    }

    fn items(&mut self, shape: &Shape, start: usize, length: u64, level: Nesting) -> Option<()> {
        let item = self.item(shape).filter(|_| length < LONGEST)?;
        let is_filled = shape.form != Form::Array;
        if item.size == 1 && (item.form == Form::Char || item.form == Form::Unsigned && is_filled) {
            let most = if item.form == Form::Char { LONGEST_TEXT } else { level.limits.characters };
            self.text.clear();
            self.text.resize(most.min(length as usize), 0);
            self.memory.read(start, self.text)?;
            self.characters(length, item.form == Form::Char, level);
            return Some(());
        }
        self.out.container(tag::SEQUENCE, shape.name.as_bytes(), length);
        let place = |index: u64| start.wrapping_add(index.wrapping_mul(item.size) as usize);
        let mut count = 0;
        while count < length.min(level.limits.items as u64) && self.parts_left > 0 {
            let has_neighbour = count + 4 / item.size.max(1) < length;
            self.value(shape.item, place(count), level.inner(has_neighbour));
            count += 1;
        }
        if (1..length).contains(&count) {
            self.out.push(tag::LAST);
            self.value(shape.item, place(length - 1), level.inner(false));
        }
        self.out.push(tag::END);
        Some(())
    }

    fn c_string(&mut self, start: usize, most: usize, level: Nesting) -> Option<()> {
        self.text.clear();
        self.memory.text(start, most.min(LONGEST_TEXT), self.text)?;
        self.characters(self.text.len() as u64, true, level);
        Some(())
    }

    /// Writes what has been read of so many bytes: as a text if it may be one, and is UTF-8.
    fn characters(&mut self, length: u64, may_be_text: bool, level: Nesting) {
        let most = level.limits.characters;
        let text = match str::from_utf8(self.text) {
            Err(error) if error.error_len().is_none() && length > self.text.len() as u64 => {
                str::from_utf8(&self.text[..error.valid_up_to()]).ok()
            }
            whole => whole.ok(),
        };
        if let Some(text) = text.filter(|_| may_be_text) {
            let length = length - text.len() as u64 + text.chars().count() as u64;
            let end = text.char_indices().nth(most).map_or(text.len(), |(at, _)| at);
            self.out.string(tag::TEXT, length, &self.text[..end]);
        } else {
            self.out.string(tag::BYTES, length, &self.text[..most.min(self.text.len())]);
        }
    }
}
