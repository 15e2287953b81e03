//! A class's constant pool.

use std::borrow::Cow;

use super::bytes::Reader;
use super::{Error, Result, Type, simple_name};

pub(super) mod tag {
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

enum Constant<'a> {
    /// The JVM's encoding is not quite UTF-8, so what is written back comes from the bytes.
    Text(Cow<'a, str>, &'a [u8]),
    Number(Type, String),
    Class(u16),
    String(u16),
    Member {
        class: u16,
        name_and_type: u16,
    },
    Dynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
    NameAndType(u16, u16),
    Other,
}

pub struct Pool<'a>(Vec<Constant<'a>>);

/// A field or method that code refers to. What is linked dynamically has no class.
#[derive(Clone, Copy)]
pub struct Member<'p> {
    pub class: &'p str,
    pub name: &'p str,
    pub descriptor: &'p str,
}

impl Member<'_> {
    /// Source code does not show these calls.
    pub fn is_boxing(self) -> bool {
        let Self { class, name, descriptor } = self;
        match class.strip_prefix("java/lang/") {
            Some("String") => false,
            Some(_) if name == "valueOf" => !descriptor.starts_with("(L"),
            Some(_) => {
                name.ends_with("Value") && descriptor.starts_with("()") && descriptor.len() == 3
            }
            None => class == "scala/runtime/BoxesRunTime" && name.contains("boxTo"),
        }
    }
}

impl<'a> Pool<'a> {
    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let mut constants = vec![Constant::Other];
        while constants.len() < count {
            let constant = Constant::read(reader)?;
            let is_wide = matches!(constant, Constant::Number(kind, _) if kind.size() == 2);
            constants.push(constant);
            constants.extend(is_wide.then_some(Constant::Other));
        }
        if constants.len() == count { Ok(Self(constants)) } else { Err(Error::Malformed) }
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    fn get(&self, index: u16) -> &Constant<'a> {
        self.0.get(usize::from(index)).unwrap_or(&Constant::Other)
    }

    pub fn text(&self, index: u16) -> Result<&str> {
        if let Constant::Text(text, _) = self.get(index) { Ok(text) } else { Err(Error::Malformed) }
    }

    pub(super) fn raw_text(&self, index: u16) -> Result<&'a [u8]> {
        if let Constant::Text(_, raw) = self.get(index) { Ok(raw) } else { Err(Error::Malformed) }
    }

    pub fn class(&self, index: u16) -> Result<&str> {
        if let Constant::Class(name) = *self.get(index) {
            self.text(name)
        } else {
            Err(Error::Malformed)
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.0.len() as u16).filter_map(|index| self.text(index).ok())
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = &str> {
        (0..self.0.len() as u16).filter_map(|index| self.class(index).ok())
    }

    pub fn member(&self, index: u16) -> Result<Member<'_>> {
        let (class, name_and_type) = match *self.get(index) {
            Constant::Member { class, name_and_type } => (self.class(class)?, name_and_type),
            Constant::Dynamic { name_and_type, .. } => ("", name_and_type),
            _ => return Err(Error::Malformed),
        };
        let Constant::NameAndType(name, descriptor) = *self.get(name_and_type) else {
            return Err(Error::Malformed);
        };
        Ok(Member { class, name: self.text(name)?, descriptor: self.text(descriptor)? })
    }

    pub(super) fn bootstrap(&self, index: u16) -> Option<u16> {
        if let Constant::Dynamic { bootstrap, .. } = *self.get(index) {
            Some(bootstrap)
        } else {
            None
        }
    }

    /// What `ldc` loads, as source code would write it.
    pub fn literal(&self, index: u16) -> Result<(Type, String)> {
        Ok(match self.get(index) {
            Constant::Number(kind, text) => (*kind, text.clone()),
            Constant::String(text) => (Type::Object, format!("{:?}", self.text(*text)?)),
            Constant::Class(_) => {
                (Type::Object, format!("{}.class", simple_name(self.class(index)?)))
            }
            Constant::Dynamic { .. } => {
                let member = self.member(index)?;
                (Type::of(member.descriptor), member.name.to_owned())
            }
            _ => (Type::Object, "…".to_owned()),
        })
    }
}

impl<'a> Constant<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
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
