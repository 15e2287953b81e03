//! Writes all of a call's argument or result, as the JSON of `docs/calls.md`.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;

use runsayer_wire::limits::{WHOLE_VALUE_BYTES, WHOLE_VALUE_DEPTH};

use crate::abi::{Field, Form, PointerUse, Shape};
use crate::exception::class_name;
use crate::garbage::{self, UNSET};
use crate::json::{JsonText, UNCOMPARABLE};
use crate::lock::Locked;
use crate::memory::MemoryReader;
use crate::reading::{LONGEST, Scalar, at, float};
use crate::{blocks, collections, printing};

/// Pointers and wrappers add no depth, and could form a cycle.
const MOST_NESTED: usize = 4 * WHOLE_VALUE_DEPTH;
const NOT_SET: &str = r#"{"$type":"unset"}"#;
/// So many bytes with the pattern of unset memory are not there by chance.
const UNSET_RUN: usize = 3;

/// The fields of these hold the C library's buffers and the processor's registers.
const SYSTEM_STATE: [&str; 3] = ["_IO_FILE", "__va_list_tag", "__jmp_buf_tag"];

/// A shape, and the table that it refers to.
type Class = (&'static Shape, &'static [Shape]);

/// By name. None where different classes share one.
pub static CLASSES: Locked<BTreeMap<&'static str, Option<Class>>> = Locked::new();

/// An object may be of a class that only another module knows.
pub fn add_classes(shapes: &'static [Shape]) {
    let layout = |shape: &'static Shape, shapes: &'static [Shape]| {
        let form =
            move |field: &Field| shapes.get(field.shape as usize).map(|own| (own.form, own.size));
        shape.fields.iter().map(move |field| (&field.name, field.offset, form(field)))
    };
    CLASSES.with(|classes| {
        for shape in shapes
            .iter()
            .filter(|shape| shape.form == Form::Struct && shape.size > 0 && !shape.is_always_set)
        {
            let known = classes.entry(&shape.name).or_insert(Some((shape, shapes)));
            known.take_if(|(other, others)| !layout(other, others).eq(layout(shape, shapes)));
        }
        Some(())
    });
}

/// What is known of how many items a pointer leads to.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub usage: PointerUse,
    pub length: Option<Length>,
    /// The next parameter is its length, which is all that the function may use.
    pub has_own_length: bool,
    pub is_writable: bool,
}

/// The shape and the address of a count, or of a pointer to the end.
pub type Length = (u32, usize);

#[derive(Default)]
pub struct WholeWriter {
    pub out: Vec<u8>,
    pub memory: MemoryReader,
    pub shapes: &'static [Shape],
    /// The part of the stack that an exception has unwound.
    pub unwound: Range<usize>,
    /// A JSON pointer to what is being written.
    path: Vec<u8>,
    /// By the address and the size of each object that a pointer has led to: its place in `paths`.
    seen: BTreeMap<(usize, u64), Range<usize>>,
    paths: Vec<u8>,
    text: Vec<u8>,
    depth: usize,
    nested: usize,
    /// The length of `out` at which the value is too long.
    end: usize,
    /// Keys are written before their places are known, so nothing may refer into them.
    is_in_key: bool,
}

impl WholeWriter {
    /// Begins a document. `copies` holds the values that came in registers.
    pub fn begin(&mut self, shapes: &'static [Shape], copies: Range<usize>) {
        self.memory.forget(copies, false);
        self.shapes = shapes;
        self.out.clear();
        self.seen.clear();
        self.paths.clear();
    }

    /// Writes a result, or the argument with this name. Later ones may refer into it if it `is_shared`.
    pub fn outermost(
        &mut self,
        name: Option<&str>,
        shape: u32,
        address: usize,
        reach: Reach,
        is_shared: bool,
    ) {
        let (start, known) = (self.out.len(), self.paths.len());
        self.path.clear();
        name.inspect(|name| _ = write!(self.path, "/{name}"));
        (self.end, self.depth, self.nested) = (start + WHOLE_VALUE_BYTES, 0, 0);
        self.value(shape, address, reach);
        let is_too_long = self.out.len() > self.end;
        if is_too_long {
            self.out.truncate(start);
            self.out.uncomparable("more than 16 MB");
        }
        if (is_too_long || !is_shared) && self.paths.len() > known {
            self.seen.retain(|_, path| path.start < known);
        }
    }

    /// A small number in a register may well have the pattern of unset memory.
    pub fn small_number(&mut self, shape: u32, word: u64) -> Option<()> {
        let shape = self.shape(shape).filter(|shape| shape.size <= 4)?;
        matches!(shape.form, Form::Signed | Form::Unsigned | Form::Char).then_some(())?;
        self.scalar(shape, word.into(), shape.size as u32 * 8)
    }

    /// Writes an object of the class with this qualified name, if that is known.
    pub fn object_of_class(&mut self, name: &str, address: usize) -> Option<()> {
        let own_name = name.rsplit("::").next()?;
        let (shape, shapes) = CLASSES.with(|classes| *classes.get(own_name)?)?;
        let outer = std::mem::replace(&mut self.shapes, shapes);
        self.end = self.end.max(WHOLE_VALUE_BYTES);
        self.object(shape, address);
        self.shapes = outer;
        Some(())
    }

    fn shape(&self, number: u32) -> Option<&'static Shape> {
        let shape = self.shapes.get(number as usize)?;
        shape.whole.map_or(Some(shape), |whole| self.shapes.get(whole as usize))
    }

    fn value(&mut self, shape: u32, address: usize, reach: Reach) {
        let (start, known) = (self.out.len(), self.paths.len());
        if start > self.end {
            return;
        } else if self.depth >= WHOLE_VALUE_DEPTH || self.nested > MOST_NESTED {
            return self.out.uncomparable("nested too deeply");
        }
        self.nested += 1;
        if self.shape(shape).and_then(|shape| self.try_value(shape, address, reach)).is_none() {
            self.out.truncate(start);
            self.out.uncomparable("an address, or memory that cannot be read");
            if self.paths.len() > known {
                self.seen.retain(|_, path| path.start < known);
            }
        }
        self.nested -= 1;
    }

    /// Writes something that lies under this key or index.
    fn within(&mut self, step: impl std::fmt::Display, write: impl FnOnce(&mut Self)) {
        let outer = self.path.len();
        let _ = write!(self.path, "/{step}");
        self.depth += 1;
        write(self);
        self.depth -= 1;
        self.path.truncate(outer);
    }

    fn is_all(&mut self, address: usize, size: usize, is_wanted: impl Fn(u8) -> bool) -> bool {
        let has = |at: usize| self.memory.number(at, 1).is_some_and(|byte| is_wanted(byte as u8));
        (address..address.saturating_add(size)).all(has)
    }

    fn try_value(&mut self, shape: &'static Shape, address: usize, reach: Reach) -> Option<()> {
        let size = shape.size as usize;
        let is_unset = !shape.is_always_set
            && size > 0
            && shape.form != Form::Array
            && self.is_all(address, size, |byte| byte == UNSET)
            && (size > 1
                || shape.form == Form::Bool
                || self.memory.scalar(address, 1, false).is_none());
        match shape.form {
            _ if is_unset => self.out.raw(NOT_SET),
            Form::Hidden => return None,
            Form::Nothing => self.out.raw("null"),
            Form::Opaque | Form::Map | Form::Set => self.out.uncomparable(&shape.name),
            Form::Bool | Form::Signed | Form::Unsigned | Form::Char | Form::Enum => {
                let bits = self.memory.bits(shape, address, false)?;
                self.scalar(shape, bits, size as u32 * 8)?;
            }
            Form::Float | Form::Extended => {
                let bits = self.memory.scalar(address, size.min(10), false)?;
                self.out.real(float(bits, size));
            }
            Form::Pointer => self.pointer(shape, address, reach)?,
            Form::Struct | Form::Union if SYSTEM_STATE.contains(&&*shape.name) => {
                self.out.uncomparable(&shape.name)
            }
            Form::Union if shape.name.starts_with("pthread_") => {
                self.out.open(&shape.name);
                self.out.raw("}");
            }
            Form::Struct => self.object(shape, address),
            Form::Union => self.union(shape, address),
            Form::Wrapper => {
                let only = shape.fields.first()?;
                self.value(only.shape, at(address, only), Reach::default());
            }
            Form::Array if size == 0 && shape.is_always_set => self.out.raw("[]"),
            // It takes up the rest of its block.
            Form::Array if size == 0 => {
                self.behind(shape.item, address, Reach { usage: PointerUse::Array, ..reach })?
            }
            Form::Array => {
                let item = self.shape(shape.item)?;
                let (room, used) =
                    (shape.size / item.size.max(1), self.count(reach, address, item));
                self.items_in_use(shape.item, address, used, room)?;
            }
            Form::Span | Form::Range | Form::ShortString => {
                let (start, length) = self.memory.items(shape, self.shape(shape.item)?, address)?;
                (!self.unwound.contains(&start)).then_some(())?;
                self.items(shape.item, start, length)?;
            }
            Form::Choice | Form::Option => self.variant(shape, address)?,
            _ => self.collection(shape, address)?,
        }
        Some(())
    }

    fn scalar(&mut self, shape: &Shape, bits: u128, count: u32) -> Option<()> {
        match Scalar::of(shape, bits, count)? {
            Scalar::Bool(truth) => self.out.number(truth),
            Scalar::Signed(number) => self.out.number(number),
            Scalar::Unsigned(number) => self.out.number(number),
            Scalar::Char(character) => self.out.text(character.encode_utf8(&mut [0; 4])),
            Scalar::Constant(Some(name)) => self.out.named(&shape.name, name),
            Scalar::Constant(None) => {
                self.scalar(
                    self.shape(shape.item).filter(|item| item.form != Form::Enum)?,
                    bits,
                    count,
                )?;
            }
        }
        Some(())
    }

    fn pointer(&mut self, shape: &Shape, address: usize, reach: Reach) -> Option<()> {
        let (target, item) = (self.memory.word(address)? as usize, self.shape(shape.item)?);
        let is_empty =
            self.count(reach, target, item) == Some(0) && reach.usage == PointerUse::Array;
        if target == 0 {
            self.out.raw("null");
        } else if let Some(name) = printing::stream_name(target) {
            self.out.named("stream", name);
        } else if self.unwound.contains(&target) {
            self.out.uncomparable("a variable that the exception has ended");
        } else if item.size > 0
            && !is_empty
            && !item.is_always_set
            && garbage::is_freed(target, |at| self.memory.word(at))
        {
            self.out.raw(r#"{"$type":"freed"}"#);
        } else if !shape.name.is_empty() {
            self.one(shape.item, target)?;
        } else {
            self.behind(shape.item, target, reach)?;
        }
        Some(())
    }

    fn count(&mut self, reach: Reach, start: usize, item: &Shape) -> Option<u64> {
        let (shape, address) = reach.length?;
        let shape = self.shape(shape)?;
        let bits = self.memory.bits(shape, address, false);
        let count = match Scalar::of(
            shape,
            bits.or_else(|| self.memory.number(address, 8))?,
            shape.size as u32 * 8,
        )? {
            Scalar::Signed(count) => bits.and(count.try_into().ok()),
            Scalar::Unsigned(count) => bits.and(count.try_into().ok()),
            _ => Some(self.memory.word(address)?.checked_sub(start as u64)? / item.size.max(1)),
        };
        count.filter(|&count| count < LONGEST)
    }

    /// Writes what a pointer of C leads to, which may be one item or many.
    fn behind(&mut self, number: u32, target: usize, reach: Reach) -> Option<()> {
        let item = self.shape(number)?;
        let (count, is_text) =
            (self.count(reach, target, item), item.form == Form::Char && item.size == 1);
        let is_array = reach.usage == PointerUse::Array;
        if item.name == "void"
            && let Some(count) = count.filter(|_| is_array)
        {
            return self.read(target, count).map(|()| self.out.bytes(&self.text));
        } else if item.form == Form::Opaque
            || item.size == 0
            || item.is_polymorphic && !is_array
            || reach.usage == PointerUse::One && !is_text
        {
            return self.one(number, target);
        }
        let block = blocks::around(target, &mut self.memory);
        let block =
            block.filter(|block| block.start == target || is_array && count.is_none() && !is_text);
        let (room, rest) = block
            .map(|block| (block.end - target) as u64)
            .map_or((None, 0), |bytes| (Some(bytes / item.size.max(1)), bytes % item.size.max(1)));
        let is_struct = matches!(item.form, Form::Struct | Form::Union);
        let is_allocated = block.is_some_and(|block| block.is_on_heap);
        match (count, room) {
            (Some(count), _) if is_text && is_array && reach.is_writable => {
                self.characters(target, count)
            }
            (Some(count), _) if is_text && is_array => self.items(number, target, count),
            _ if is_text => self.c_string(target, room.unwrap_or(LONGEST) as usize),
            (Some(count), _) if is_array => {
                // Any other count may be that of something else.
                let is_exact = |&room: &u64| reach.has_own_length && (room > count || !is_struct);
                let room = room.filter(|room| !is_exact(room)).unwrap_or(count);
                self.items_in_use(number, target, Some(count.min(room)), room)
            }
            (_, Some(room))
                if is_array
                    || room > 1 && rest == 0 && (!is_struct || is_allocated || count.is_some()) =>
            {
                self.items_in_use(number, target, count, room)
            }
            _ if !is_array && (is_struct || room == Some(1)) => self.one(number, target),
            _ => self.start_of_array(number, target),
        }
    }

    /// The start tells most calls apart, and the rest cannot be compared.
    fn start_of_array(&mut self, number: u32, target: usize) -> Option<()> {
        self.out.raw(UNCOMPARABLE);
        self.out.text("an array of unknown length");
        self.out.key("$value");
        match self.shape(number)? {
            Shape { form: Form::Unsigned, size: 1, .. } => {
                self.c_string(target, LONGEST as usize)?
            }
            _ => self.within("$value", |writer| _ = writer.items(number, target, 1)),
        }
        self.out.raw("}");
        Some(())
    }

    fn one(&mut self, number: u32, target: usize) -> Option<()> {
        let item = self.shape(number)?;
        if matches!(item.form, Form::Struct | Form::Choice | Form::Wrapper)
            && item.size > 0
            && !self.is_in_key
        {
            if let Some(path) = self.seen.get(&(target, item.size)) {
                self.out.raw(r#"{"$ref":"#);
                self.out.text_or_bytes(&self.paths[path.clone()]);
                self.out.raw("}");
                return Some(());
            }
            // Each has a place of its own, even if its path is empty.
            self.paths.push(0);
            let start = self.paths.len();
            self.paths.extend_from_slice(&self.path);
            self.seen.insert((target, item.size), start..self.paths.len());
            self.paths.push(0);
        }
        if item.is_polymorphic
            && let Some((name, start)) = self.derived_class(item, target)
        {
            self.object_of_class(&name, start).unwrap_or_else(|| self.out.uncomparable(&name));
        } else if item.form == Form::Struct && item.size == 0 && !item.is_always_set {
            // This module has only its declaration.
            self.object_of_class(&item.name, target)
                .unwrap_or_else(|| self.out.uncomparable(&item.name));
        } else {
            self.value(number, target, Reach::default());
        }
        Some(())
    }

    /// The name of an object's real class, if that is another, and where the whole of it starts.
    fn derived_class(&mut self, base: &Shape, object: usize) -> Option<(String, usize)> {
        let table = self.memory.word(object)? as usize;
        let kind = self.memory.word(table.checked_sub(8)?)? as usize;
        let start = object.wrapping_add(self.memory.word(table.checked_sub(16)?)? as usize);
        let name = class_name(kind, &mut self.memory).unwrap_or("a class without RTTI".into());
        (name.rsplit("::").next() != Some(&base.name)).then_some((name, start))
    }

    fn object(&mut self, shape: &Shape, address: usize) {
        self.out.open(if shape.name == "pair" { "tuple" } else { &shape.name });
        match shape.name.as_str() {
            "pair" | "tuple" => self.tuple(&shape.fields, address),
            _ => self.fields(&shape.fields, address, |_| true),
        }
        self.out.raw("}");
    }

    fn fields(&mut self, fields: &[Field], owner: usize, is_wanted: impl Fn(usize) -> bool) {
        for (position, field) in
            fields.iter().enumerate().filter(|&(position, _)| is_wanted(position))
        {
            let is_repeated = || fields[..position].iter().any(|other| other.name == field.name);
            let numbered = (field.name.is_empty() || is_repeated())
                .then(|| format!("{}#{position}", field.name));
            let name = numbered.as_deref().unwrap_or(&field.name);
            let length = field.extent.length.and_then(|length| fields.get(length as usize));
            let length = length
                .filter(|length| length.bits == 0)
                .map(|length| (length.shape, at(owner, length)));
            let reach = Reach { usage: field.extent.usage, length, ..Reach::default() };
            self.out.key(name);
            self.within(name, |writer| writer.field(field, owner, reach));
        }
    }

    fn field(&mut self, field: &Field, owner: usize, reach: Reach) {
        if field.bits == 0 {
            return self.value(field.shape, at(owner, field), reach);
        }
        let known = self.memory.bit_field(field, owner).zip(self.shape(field.shape));
        let write = |(bits, shape)| self.scalar(shape, bits, field.bits as u32);
        known.and_then(write).unwrap_or_else(|| self.out.raw(NOT_SET));
    }

    fn tuple(&mut self, fields: &[Field], owner: usize) {
        self.out.key("$value");
        self.within("$value", |writer| {
            writer
                .list(fields.iter(), |writer, field| writer.field(field, owner, Reach::default()));
        });
    }

    fn list<T>(&mut self, items: impl Iterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.out.raw("[");
        for (index, item) in items.enumerate() {
            if self.out.len() > self.end {
                break;
            }
            self.out.separate();
            self.within(index, |writer| write(writer, item));
        }
        self.out.raw("]");
    }

    /// Which member is in use cannot be known. One with pointers is, if the union holds an address.
    fn union(&mut self, shape: &Shape, address: usize) {
        let mut words = (0..shape.size as usize / 8).map(|word| address + word * 8);
        let has_address = words.any(|at| {
            self.memory.word(at).and_then(|word| self.memory.number(word as usize, 1)).is_some()
        });
        let pointing =
            Vec::from_iter(shape.fields.iter().map(|field| self.has_pointers(field.shape, 0)));
        if has_address && pointing.iter().filter(|&&points| points).count() > 1 {
            return self.out.uncomparable("a union of pointers");
        }
        let follows = has_address && pointing.contains(&true);
        self.out.open(if shape.name.is_empty() { "union" } else { &shape.name });
        self.fields(&shape.fields, address, |position| pointing[position] == follows);
        self.out.raw("}");
    }

    fn has_pointers(&self, number: u32, depth: usize) -> bool {
        let Some(shape) = self.shape(number).filter(|_| depth < 8) else { return true };
        match shape.form {
            Form::Struct | Form::Union => {
                shape.fields.iter().any(|field| self.has_pointers(field.shape, depth + 1))
            }
            Form::Array => self.has_pointers(shape.item, depth + 1),
            Form::Bool
            | Form::Signed
            | Form::Unsigned
            | Form::Char
            | Form::Enum
            | Form::Float
            | Form::Extended => false,
            _ => true,
        }
    }

    fn variant(&mut self, shape: &Shape, address: usize) -> Option<()> {
        let chosen = self.memory.variant(shape, self.shapes, address)?;
        let (address, fields) = (at(address, chosen), &self.shape(chosen.shape)?.fields[..]);
        let is_optional = |field: &Field| {
            self.shape(field.shape)
                .is_some_and(|inner| matches!(inner.form, Form::Option | Form::Nothing))
        };
        match fields {
            [] if shape.form == Form::Option => self.out.raw("null"),
            // Otherwise `Some(None)` would read as `None`.
            [only] if shape.form == Form::Option && !is_optional(only) => {
                self.field(only, address, Reach::default())
            }
            _ => {
                self.out.typed(&shape.name, "$name");
                self.out.text(if chosen.name.is_empty() { "Some" } else { &chosen.name });
                match fields {
                    [only] if only.name == "0" || shape.form == Form::Option => {
                        self.out.key("$value");
                        self.within("$value", |writer| {
                            writer.field(only, address, Reach::default())
                        });
                    }
                    [first, ..] if first.name == "0" => self.tuple(fields, address),
                    _ => self.fields(fields, address, |_| true),
                }
                self.out.raw("}");
            }
        }
        Some(())
    }

    /// Reads bytes into `text`. None if there is an address among them.
    fn read(&mut self, start: usize, length: u64) -> Option<()> {
        self.text.clear();
        self.text.resize((length as usize).min(WHOLE_VALUE_BYTES + 1), 0);
        self.memory.read(start, &mut self.text)?;
        let (words, _) = self.text.get(start.wrapping_neg() % 8..).unwrap_or_default().as_chunks();
        words.iter().all(|&word| !garbage::holds_an_address(u64::from_le_bytes(word))).then_some(())
    }

    fn items(&mut self, number: u32, start: usize, length: u64) -> Option<()> {
        let item = self.shape(number).filter(|_| length < LONGEST)?;
        if item.size == 1 && matches!(item.form, Form::Char | Form::Unsigned) {
            self.read(start, length)?;
            let unset = self.text.iter().rev().take_while(|&&byte| byte == UNSET).count();
            if unset >= UNSET_RUN && !item.is_always_set {
                self.text.truncate(self.text.len() - unset);
            }
            match item.form {
                Form::Char => self.out.text_or_bytes(&self.text),
                _ => self.out.bytes(&self.text),
            }
        } else {
            let place = |index: u64| start.wrapping_add(index.wrapping_mul(item.size) as usize);
            self.list(0..length, |writer, index| {
                writer.value(number, place(index), Reach::default())
            });
        }
        Some(())
    }

    /// Writes an array of C with `room` items. After those that are `used`, blank ones at its end are
    /// left out; if their number is not known, only those that were never set are.
    fn items_in_use(
        &mut self,
        number: u32,
        start: usize,
        used: Option<u64>,
        room: u64,
    ) -> Option<()> {
        let item = self.shape(number)?;
        if item.is_always_set {
            return self.items(number, start, room);
        } else if item.form == Form::Char && item.size == 1 {
            return self.characters(start, room);
        }
        let (size, least) =
            (item.size as usize, used.unwrap_or(if item.size == 1 { room } else { 0 }));
        let is_blank = |byte: u8| byte == UNSET || byte == 0 && used.is_some();
        let mut length = room;
        while length > least
            && self.is_all(start.wrapping_add((length - 1) as usize * size), size, is_blank)
        {
            length -= 1;
        }
        self.items(number, start, length)
    }

    /// A buffer that holds only text ends at its first NUL, since the rest is left from earlier texts.
    fn characters(&mut self, start: usize, room: u64) -> Option<()> {
        if self.read(start, room).is_none() {
            return self.c_string(start, room as usize);
        }
        let is_blank = |byte: &u8| [0, UNSET].contains(byte);
        let is_text = |byte: &u8| *byte >= b' ' || *byte == 0 || byte.is_ascii_whitespace();
        let last = self.text.iter().rposition(|byte| !is_blank(byte)).map_or(0, |last| last + 1);
        let first_end = self.text.iter().position(|&byte| byte == 0).filter(|&end| end > 0);
        let end = match self.text.iter().all(is_text) {
            true => first_end.unwrap_or(last).min(last),
            false => self.text.iter().rposition(|&byte| byte != UNSET).map_or(0, |last| last + 1),
        };
        self.out.text_or_bytes(&self.text[..end]);
        Some(())
    }

    fn c_string(&mut self, start: usize, most: usize) -> Option<()> {
        let most = most.min(WHOLE_VALUE_BYTES + 1);
        self.text.clear();
        self.memory.number(start, 1)?;
        loop {
            self.memory.text(start + self.text.len(), most - self.text.len(), &mut self.text);
            // One byte with the pattern of unset memory is a character like any other.
            let next =
                self.memory.number(start + self.text.len(), 2).map(|next| next.to_le_bytes());
            match next.filter(|_| self.text.len() + 1 < most) {
                Some([UNSET, after, ..]) if after != UNSET => self.text.push(UNSET),
                _ => break,
            }
        }
        self.out.text_or_bytes(&self.text);
        Some(())
    }

    fn collection(&mut self, shape: &'static Shape, address: usize) -> Option<()> {
        let entries = collections::entries(shape, self.shapes, address, &mut self.memory)?;
        let [key, value] = [0, 1].map(|half| shape.fields[half].shape);
        let is_named = |ends: [&str; 2]| ends.iter().any(|end| shape.name.ends_with(end));
        let (is_map, is_set) = (is_named(["map", "Map"]), is_named(["set", "Set"]));
        if !is_map && !is_set {
            self.list(entries.into_iter(), |writer, [item, _]| {
                writer.value(key, item, Reach::default())
            });
            return Some(());
        }
        // The order of a hash table differs from run to run.
        let (start, was_in_key) = (self.out.len(), std::mem::replace(&mut self.is_in_key, true));
        self.depth += 3;
        let mut with_key = |[place, value]: collections::Entry| {
            let before = self.out.len();
            self.value(key, place, Reach::default());
            (before - start..self.out.len() - start, value)
        };
        let mut entries = Vec::from_iter(entries.into_iter().map(&mut with_key));
        (self.depth, self.is_in_key) = (self.depth - 3, was_in_key);
        (self.out.len() <= self.end).then_some(())?;
        let keys = String::from_utf8(self.out.split_off(start)).ok()?;
        if is_set || matches!(shape.form, Form::Chain | Form::Table) {
            let order = |key: &Range<usize>| {
                (keys[key.clone()].parse::<i128>().ok(), keys[key.clone()].trim_end_matches('"'))
            };
            entries.sort_by_cached_key(|(key, _)| order(key));
        }
        let entries = Vec::from_iter(entries.into_iter().map(|(key, place)| (&keys[key], place)));
        let is_plain = |(key, _): &(&str, usize)| key.starts_with('"') && !key.starts_with("\"$");
        if is_map && entries.iter().all(is_plain) && !shape.name.contains("multi") {
            self.out.raw("{");
            for (key, place) in entries {
                self.out.separate();
                self.out.raw(key);
                self.out.raw(":");
                let step = key[1..key.len() - 1].replace('~', "~0").replace('/', "~1");
                self.within(step, |writer| writer.value(value, place, Reach::default()));
            }
        } else {
            self.out.typed(if is_map { "map" } else { "set" }, "$value");
            let entry = |writer: &mut Self, (key, place): (&str, usize)| match is_map {
                true => writer.list([true, false].into_iter(), |writer, is_key| match is_key {
                    true => writer.out.raw(key),
                    false => writer.value(value, place, Reach::default()),
                }),
                false => writer.out.raw(key),
            };
            self.within("$value", |writer| writer.list(entries.into_iter(), entry));
        }
        self.out.raw("}");
        Some(())
    }
}
