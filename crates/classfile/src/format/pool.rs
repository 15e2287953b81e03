//! A class's constant pool, and additions to it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::bytes::{ByteReader, WriteBytes};
use super::{Error, Result, Type, simple_name};

mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

enum PoolEntry<'a> {
    Text(Cow<'a, str>, &'a [u8]), // With its bytes, which are not quite UTF-8.
    Number(Type, String),
    Class(u16),
    String(u16),
    Member { class: u16, name_and_type: u16 },
    Dynamic { bootstrap: u16, name_and_type: u16 },
    NameAndType(u16, u16),
    Other,
}

pub struct ConstantPool<'a>(Vec<PoolEntry<'a>>);

/// A field or method that code refers to. What is linked dynamically has no class.
#[derive(Clone, Copy)]
pub struct MemberRef<'p> {
    pub class: &'p str,
    pub name: &'p str,
    pub descriptor: &'p str,
}

impl MemberRef<'_> {
    /// Source code does not show these calls.
    pub fn is_boxing(self) -> bool {
        let Self { class, name, descriptor } = self;
        match class.strip_prefix("java/lang/") {
            Some("String") => false,
            Some(_) if name == "valueOf" => !descriptor.starts_with("(L"),
            Some(_) => name.ends_with("Value") && matches!(descriptor.as_bytes(), [b'(', b')', _]),
            None => class == "scala/runtime/BoxesRunTime" && name.contains("boxTo"),
        }
    }
}

impl<'a> ConstantPool<'a> {
    pub(super) fn read(reader: &mut ByteReader<'a>) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let mut constants = vec![PoolEntry::Other];
        while constants.len() < count {
            let constant = PoolEntry::read(reader)?;
            let is_wide = matches!(constant, PoolEntry::Number(kind, _) if kind.size() == 2);
            constants.push(constant);
            constants.extend(is_wide.then_some(PoolEntry::Other));
        }
        if constants.len() == count { Ok(Self(constants)) } else { Err(Error::Malformed) }
    }

    fn get(&self, index: u16) -> &PoolEntry<'a> {
        self.0.get(usize::from(index)).unwrap_or(&PoolEntry::Other)
    }

    pub fn text(&self, index: u16) -> Result<&str> {
        let PoolEntry::Text(text, _) = self.get(index) else { return Err(Error::Malformed) };
        Ok(text)
    }

    pub(super) fn raw_text(&self, index: u16) -> Result<&'a [u8]> {
        if let PoolEntry::Text(_, raw) = self.get(index) { Ok(raw) } else { Err(Error::Malformed) }
    }

    pub fn class(&self, index: u16) -> Result<&str> {
        let PoolEntry::Class(name) = *self.get(index) else { return Err(Error::Malformed) };
        self.text(name)
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.0.len() as u16).filter_map(|index| self.text(index).ok())
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = &str> {
        (0..self.0.len() as u16).filter_map(|index| self.class(index).ok())
    }

    pub fn member(&self, index: u16) -> Result<MemberRef<'_>> {
        let (class, name_and_type) = match *self.get(index) {
            PoolEntry::Member { class, name_and_type } => (self.class(class)?, name_and_type),
            PoolEntry::Dynamic { name_and_type, .. } => ("", name_and_type),
            _ => return Err(Error::Malformed),
        };
        let PoolEntry::NameAndType(name, descriptor) = *self.get(name_and_type) else {
            return Err(Error::Malformed);
        };
        Ok(MemberRef { class, name: self.text(name)?, descriptor: self.text(descriptor)? })
    }

    pub(super) fn bootstrap(&self, index: u16) -> Option<u16> {
        let PoolEntry::Dynamic { bootstrap, .. } = *self.get(index) else { return None };
        Some(bootstrap)
    }

    /// The text of [`Self::literal`]; empty if the constant is damaged.
    pub fn literal_text(&self, index: u16) -> String {
        self.literal(index).map(|(_, text)| text).unwrap_or_default()
    }

    /// What `ldc` loads, as source code would write it.
    pub fn literal(&self, index: u16) -> Result<(Type, String)> {
        Ok(match self.get(index) {
            PoolEntry::Number(kind, text) => (*kind, text.clone()),
            PoolEntry::String(text) => (Type::Object, format!("{:?}", self.text(*text)?)),
            PoolEntry::Class(_) => {
                (Type::Object, format!("{}.class", simple_name(self.class(index)?)))
            }
            PoolEntry::Dynamic { .. } => {
                let member = self.member(index)?;
                (Type::of(member.descriptor), member.name.to_owned())
            }
            _ => (Type::Object, "…".to_owned()),
        })
    }
}

impl<'a> PoolEntry<'a> {
    fn read(reader: &mut ByteReader<'a>) -> Result<Self> {
        Ok(match reader.u8()? {
            tag::UTF8 => {
                let length = reader.u16()?;
                let raw = reader.take(length.into())?;
                Self::Text(String::from_utf8_lossy(raw), raw)
            }
            tag::INTEGER => Self::Number(Type::Int, reader.i32()?.to_string()),
            tag::LONG => Self::Number(Type::Long, i64::from_be_bytes(reader.array()?).to_string()),
            tag::FLOAT => {
                Self::Number(Type::Float, format!("{:?}", f32::from_be_bytes(reader.array()?)))
            }
            tag::DOUBLE => {
                Self::Number(Type::Double, format!("{:?}", f64::from_be_bytes(reader.array()?)))
            }
            tag::CLASS => Self::Class(reader.u16()?),
            tag::STRING => Self::String(reader.u16()?),
            tag::FIELD | tag::METHOD | tag::INTERFACE_METHOD => {
                Self::Member { class: reader.u16()?, name_and_type: reader.u16()? }
            }
            tag::NAME_AND_TYPE => Self::NameAndType(reader.u16()?, reader.u16()?),
            tag::DYNAMIC | tag::INVOKE_DYNAMIC => {
                Self::Dynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? }
            }
            tag::METHOD_HANDLE => reader.take(3).map(|_| Self::Other)?,
            tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => reader.u16().map(|_| Self::Other)?,
            _ => return Err(Error::Malformed),
        })
    }
}

/// Constants that go at the end of a class's pool, so that no index in the class changes.
pub struct NewConstants {
    /// The size of the whole pool. It may pass the limit; [`Self::check`] says so.
    pub(super) count: usize,
    pub(super) bytes: Vec<u8>,
    indices: FxHashMap<Vec<u8>, usize>,
    /// Where in `bytes` each integer lies.
    pub(super) integers: Vec<usize>,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub struct PoolCheckpoint {
    count: usize,
    bytes: usize,
}

impl NewConstants {
    pub fn to(pool: &ConstantPool) -> Self {
        let indices = FxHashMap::default();
        Self { count: pool.0.len(), bytes: Vec::new(), indices, integers: Vec::new() }
    }

    pub fn checkpoint(&self) -> PoolCheckpoint {
        PoolCheckpoint { count: self.count, bytes: self.bytes.len() }
    }

    pub fn restore(&mut self, PoolCheckpoint { count, bytes }: PoolCheckpoint) {
        self.count = count;
        self.bytes.truncate(bytes);
        self.indices.retain(|_, index| *index < count);
        self.integers.retain(|&at| at < bytes);
    }

    pub(super) fn check(&self) -> Result<()> {
        u16::try_from(self.count).map(drop).map_err(|_| Error::TooLarge)
    }

    fn push(&mut self, constant: &[u8]) -> usize {
        self.bytes.extend_from_slice(constant);
        self.count += 1;
        self.count - 1
    }

    fn intern(&mut self, constant: Vec<u8>) -> u16 {
        if let Some(&index) = self.indices.get(&constant) {
            return index as u16;
        }
        let index = self.push(&constant);
        self.indices.insert(constant, index);
        index as u16
    }

    fn compound(&mut self, tag: u8, parts: &[u16]) -> u16 {
        let mut constant = vec![tag];
        parts.iter().for_each(|&part| constant.u16(part));
        self.intern(constant)
    }

    pub(super) fn text(&mut self, text: &[u8]) -> u16 {
        let mut constant = vec![tag::UTF8];
        constant.u16(text.len() as u16);
        constant.extend_from_slice(text);
        self.intern(constant)
    }

    pub(super) fn class(&mut self, name: &[u8]) -> u16 {
        let name = self.text(name);
        self.compound(tag::CLASS, &[name])
    }

    pub fn string(&mut self, text: &str) -> u16 {
        let text = self.text(text.as_bytes());
        self.compound(tag::STRING, &[text])
    }

    pub fn method(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        let parts = [name, descriptor].map(|text| self.text(text.as_bytes()));
        let parts = [self.class(class.as_bytes()), self.compound(tag::NAME_AND_TYPE, &parts)];
        self.compound(tag::METHOD, &parts)
    }

    /// An integer whose place in the written class is reported, so that it can be changed there.
    pub fn integer(&mut self, value: u32) -> u16 {
        let [a, b, c, d] = value.to_be_bytes();
        self.integers.push(self.bytes.len() + 1);
        self.push(&[tag::INTEGER, a, b, c, d]) as u16
    }
}
