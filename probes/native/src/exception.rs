//! Reads an exception of C++, or a panic of Rust, from what the unwinder hands to a handler.

use runsayer_wire::{Encode, tag};

use crate::memory::MemoryReader;

/// The ABI of C++ puts the exception's type so far before the unwinder's header, and its object after.
const TYPE_BEFORE: usize = 80;
const HEADER_BYTES: usize = 32;
/// Where a panic's payload lies, by the size that versions of Rust give the header.
const PAYLOAD_OFFSETS: [usize; 2] = [40, 72];
const DEEPEST_BASE: usize = 6;
const LONGEST: usize = 1024;
const LONGEST_WHOLE: usize = 120_000;

/// An exception's type and message, kept inline so that it can be copied.
#[derive(Clone, Copy)]
pub struct Exception {
    name: InlineText,
    message: InlineText,
    /// The start and length of all of a panic's message.
    whole: (usize, usize),
    /// The address of what C++ has thrown, or 0.
    pub object: usize,
}

#[derive(Clone, Copy)]
struct InlineText {
    bytes: [u8; LONGEST],
    length: usize,
}

impl InlineText {
    const EMPTY: Self = Self { bytes: [0; LONGEST], length: 0 };

    fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    fn push(&mut self, more: &[u8]) {
        let end = LONGEST.min(self.length + more.len());
        self.bytes[self.length..end].copy_from_slice(&more[..end - self.length]);
        self.length = end;
    }

    fn of_c_string(address: u64, memory: &mut MemoryReader) -> Self {
        let (mut text, mut byte) = (Self::EMPTY, [0]);
        while text.length < LONGEST
            && memory.read(address as usize + text.length, &mut byte).is_some()
            && byte != [0]
        {
            text.push(&byte);
        }
        text
    }
}

impl Exception {
    fn named(name: &[u8]) -> Self {
        let mut thrown =
            Self { name: InlineText::EMPTY, message: InlineText::EMPTY, whole: (0, 0), object: 0 };
        thrown.name.push(name);
        thrown
    }

    pub fn at(header: usize, memory: &mut MemoryReader) -> Self {
        memory.forget(0..0, true);
        let class = memory.word(header).unwrap_or(0).to_be_bytes();
        if [b"MOZ\0RUST", b"TSUR\0ZOM"].contains(&&class) {
            let mut panic = Self::named(b"panic");
            PAYLOAD_OFFSETS.iter().find_map(|offset| panic.read_panic(header + offset, memory));
            return panic;
        }
        let mut of_cpp = || {
            class[4..].starts_with(b"C++").then_some(())?;
            let mut object = header + HEADER_BYTES;
            // `rethrow_exception` throws a stand-in that points to the object.
            if class == *b"GNUCC++\x01" {
                object = memory.word(header - TYPE_BEFORE)? as usize;
            }
            let kind = memory.word(object.checked_sub(HEADER_BYTES + TYPE_BEFORE)?)?;
            Self::of_type(kind as usize, object, memory)
        };
        of_cpp().unwrap_or_else(|| Self::named(b"exception"))
    }

    /// The payload is a `&str` or a `String`, which its size tells apart.
    fn read_panic(&mut self, payload: usize, memory: &mut MemoryReader) -> Option<()> {
        let (data, table) = (memory.word(payload)? as usize, memory.word(payload + 8)? as usize);
        let size =
            memory.word(table.checked_add(8)?).filter(|size| [16, 24].contains(size))? as usize;
        let (start, length) = (memory.word(data + size - 16)?, memory.word(data + size - 8)?);
        self.whole = (start as usize, LONGEST_WHOLE.min(length as usize));
        let length = LONGEST.min(length as usize);
        memory.read(start as usize, &mut self.message.bytes[..length])?;
        self.message.length = length;
        Some(())
    }

    /// A test may expect any part of a panic's message.
    pub fn whole_message(&self, memory: &mut MemoryReader) -> Vec<u8> {
        let mut message = vec![0; self.whole.1];
        memory.read(self.whole.0, &mut message).map(|()| message).unwrap_or_default()
    }

    pub fn of_type(kind: usize, object: usize, memory: &mut MemoryReader) -> Option<Self> {
        memory.forget(0..0, true);
        let mut thrown = Self { name: type_name(kind, memory)?, object, ..Self::named(b"") };
        // The `type_info` of a class with one base has that base's after its name.
        let mut class = Some(kind);
        let has_message = (0..DEEPEST_BASE).any(|_| {
            let name =
                class.and_then(|class| type_name(class, memory)).unwrap_or(InlineText::EMPTY);
            class = class.and_then(|class| Some(memory.word(class.checked_add(16)?)? as usize));
            let ends = [&b"_error"[..], b"_argument", b"_range"];
            name.bytes().starts_with(b"std::") && ends.iter().any(|end| name.bytes().ends_with(end))
        });
        if has_message {
            thrown.message = InlineText::of_c_string(memory.word(object + 8).unwrap_or(0), memory);
        }
        Some(thrown)
    }

    pub fn name(&self) -> &[u8] {
        self.name.bytes()
    }

    /// Its start.
    pub fn message(&self) -> &[u8] {
        self.message.bytes()
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.tagged(tag::OBJECT, self.name.bytes());
        if let Some(chunk) = self.message.bytes().utf8_chunks().next() {
            out.tagged(tag::FIELD, b"message");
            out.string(tag::TEXT, chunk.valid().chars().count() as u64, chunk.valid().as_bytes());
        }
        out.push(tag::END);
    }
}

fn type_name(kind: usize, memory: &mut MemoryReader) -> Option<InlineText> {
    let (mut name, code) = (InlineText::EMPTY, memory.word(kind.checked_add(8)?)?);
    demangle(InlineText::of_c_string(code, memory).bytes(), &mut name);
    Some(name)
}

/// The qualified name of the class that has this `type_info`.
pub fn class_name(kind: usize, memory: &mut MemoryReader) -> Option<String> {
    String::from_utf8(type_name(kind, memory)?.bytes().to_vec()).ok()
}

/// A class's qualified name, without template arguments. Any other type keeps its code.
fn demangle(code: &[u8], name: &mut InlineText) {
    let mut rest = code.strip_prefix(b"*").unwrap_or(code);
    rest = rest.strip_prefix(b"N").unwrap_or(rest);
    if let Some(after) = rest.strip_prefix(b"St") {
        name.push(b"std");
        rest = after;
    }
    loop {
        let (digits, after) =
            rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let length = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
        let Some((part, after)) = length.and_then(|length| after.split_at_checked(length)) else {
            break;
        };
        if !part.starts_with(b"_GLOBAL__N") && !part.starts_with(b"__") {
            name.push(if name.length == 0 { b"" } else { b"::" });
            name.push(part);
        }
        rest = after;
    }
    match code {
        _ if name.length > 0 => {}
        b"i" => name.push(b"int"),
        b"PKc" => name.push(b"const char*"),
        _ => name.push(code),
    }
}
