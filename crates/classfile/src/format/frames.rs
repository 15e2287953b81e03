//! Stack map frames: the types of the locals and the stack wherever control flow joins.

use super::bytes::{ByteReader, WriteBytes};
use super::descriptor::split;
use super::{Bytecode, Error, NewConstants, Result};

const SAME_WITH_ONE_ON_STACK: u8 = 64;
const FAR_SAME_WITH_ONE_ON_STACK: u8 = 247;
const FAR_SAME: u8 = 251;
const FULL: u8 = 255;
/// Over all of a method's frames. One byte of a table can stand for all of the locals.
const MOST_LOCALS: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq)]
pub enum FrameType {
    /// One of the tags that stand alone.
    Plain(u8),
    Class(u16),
    /// Made by the `new` at this index.
    Uninitialised(usize),
}

impl FrameType {
    pub const UNUSED: Self = Self::Plain(0);
    pub const INT: Self = Self::Plain(1);
    const FLOAT: Self = Self::Plain(2);
    const DOUBLE: Self = Self::Plain(3);
    const LONG: Self = Self::Plain(4);
    pub const UNINITIALISED_THIS: Self = Self::Plain(6);

    pub fn size(self) -> usize {
        if self == Self::LONG || self == Self::DOUBLE { 2 } else { 1 }
    }

    fn read(reader: &mut ByteReader, code: &Bytecode) -> Result<Self> {
        match reader.u8()? {
            tag @ 0..=6 => Ok(Self::Plain(tag)),
            7 => reader.u16().map(Self::Class),
            8 => code.index_at(reader.u16()?.into()).map(Self::Uninitialised),
            _ => Err(Error::Malformed),
        }
    }

    fn write(self, out: &mut Vec<u8>, position_of: &impl Fn(usize) -> usize) -> Result<()> {
        let (tag, operand) = match self {
            Self::Plain(tag) => (tag, None),
            Self::Class(class) => (7, Some(class.into())),
            Self::Uninitialised(index) => (8, Some(position_of(index))),
        };
        out.push(tag);
        operand.map_or(Ok(()), |operand| out.short(operand))
    }
}

#[derive(Clone)]
pub struct StackMapFrame {
    /// The index of its instruction when it is read, and its position when it is written.
    pub at: usize,
    pub locals: Vec<FrameType>,
    pub stack: Vec<FrameType>,
}

pub type Frames = Vec<StackMapFrame>;

/// Each frame of a `StackMapTable` in full.
pub fn read(table: &[u8], code: &Bytecode, additions: &mut NewConstants) -> Result<Frames> {
    let (mut locals, mut next) = (first_locals(code, additions)?, 0);
    let most_locals = usize::from(code.max_locals);
    if usize::from(ByteReader::new(table).u16()?) * most_locals > MOST_LOCALS {
        return Err(Error::TooLarge);
    }
    ByteReader::new(table).list(|reader| {
        let item = |reader: &mut ByteReader| FrameType::read(reader, code);
        let tag = reader.u8()?;
        let distance = if tag < 128 { (tag % 64).into() } else { usize::from(reader.u16()?) };
        let mut stack = Vec::new();
        match tag {
            0..SAME_WITH_ONE_ON_STACK | FAR_SAME => {}
            SAME_WITH_ONE_ON_STACK..128 | FAR_SAME_WITH_ONE_ON_STACK => stack.push(item(reader)?),
            128..FAR_SAME_WITH_ONE_ON_STACK => return Err(Error::Malformed),
            248..FAR_SAME => locals.truncate(locals.len().saturating_sub((FAR_SAME - tag).into())),
            FULL => (locals, stack) = (reader.list(item)?, reader.list(item)?),
            _ => (FAR_SAME..tag).try_for_each(|_| item(reader).map(|local| locals.push(local)))?,
        }
        if locals.len() > most_locals {
            return Err(Error::Malformed);
        }
        next += distance + 1;
        Ok(StackMapFrame { at: code.index_at(next - 1)?, locals: locals.clone(), stack })
    })
}

fn first_locals(code: &Bytecode, additions: &mut NewConstants) -> Result<Vec<FrameType>> {
    let this = match code.method {
        method if method.is_static() => None,
        method if method.is_constructor() => Some(FrameType::UNINITIALISED_THIS),
        _ => Some(FrameType::Class(code.class.this)),
    };
    let (parameters, _) = split(code.class.pool.raw_text(code.method.descriptor_index)?)?;
    let parameters = parameters.into_iter().map(|descriptor| match descriptor {
        b"J" => FrameType::LONG,
        b"F" => FrameType::FLOAT,
        b"D" => FrameType::DOUBLE,
        [b'L', class @ .., b';'] => FrameType::Class(additions.class(class)),
        [b'[', ..] => FrameType::Class(additions.class(descriptor)),
        _ => FrameType::INT,
    });
    Ok(this.into_iter().chain(parameters).collect())
}

/// Takes the frames in order.
pub fn write(frames: &[StackMapFrame], position_of: &impl Fn(usize) -> usize) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    out.short(frames.len())?;
    let (mut next, mut previous) = (0, None);
    for StackMapFrame { at: position, locals, stack } in frames {
        let is_same = previous == Some(locals) && stack.len() <= 1;
        out.push(match stack.len() {
            0 if is_same => FAR_SAME,
            1 if is_same => FAR_SAME_WITH_ONE_ON_STACK,
            _ => FULL,
        });
        out.short(position.checked_sub(next).ok_or(Error::Malformed)?)?;
        if !is_same {
            out.short(locals.len())?;
            locals.iter().try_for_each(|item| item.write(&mut out, position_of))?;
            out.short(stack.len())?;
        }
        stack.iter().try_for_each(|item| item.write(&mut out, position_of))?;
        (next, previous) = (position + 1, Some(locals));
    }
    Ok(out)
}
