//! The types in field and method descriptors.

use super::{Error, Result};

/// The JVM's own limit.
const MOST_PARAMETERS: usize = 255;

/// As much of a type as it takes to copy a value and to show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Char,
    Int,
    Long,
    Float,
    Double,
    Object,
    /// An array of booleans, which the same instructions read as one of bytes.
    Bools,
}

impl Type {
    pub fn of(descriptor: &str) -> Self {
        match descriptor {
            "Z" => Self::Bool,
            "C" => Self::Char,
            "B" | "S" | "I" => Self::Int,
            "J" => Self::Long,
            "F" => Self::Float,
            "D" => Self::Double,
            "[Z" => Self::Bools,
            _ => Self::Object,
        }
    }

    /// How many locals or stack entries it takes.
    pub fn size(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }

    /// What instructions take it for.
    pub fn on_stack(self) -> Self {
        match self {
            Self::Bool | Self::Char => Self::Int,
            Self::Bools => Self::Object,
            other => other,
        }
    }

    /// `finer`, if that is what this type can stand for.
    pub fn refined(self, finer: Self) -> Self {
        if self.on_stack() == finer.on_stack() { finer } else { self }
    }
}

pub struct MethodType {
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
}

impl MethodType {
    pub fn of(descriptor: &str) -> Result<Self> {
        let (parameters, result) = split(descriptor.as_bytes())?;
        let kind = |part: &[u8]| str::from_utf8(part).map_or(Type::Object, Type::of);
        let parameters = parameters.into_iter().map(kind).collect();
        Ok(Self { parameters, result: (result != b"V").then(|| kind(result)) })
    }
}

/// The descriptors of a method's parameters, and of its result.
pub(super) fn split(descriptor: &[u8]) -> Result<(Vec<&[u8]>, &[u8])> {
    let mut rest = descriptor.strip_prefix(b"(").ok_or(Error::Malformed)?;
    let mut parameters = Vec::new();
    while rest.first() != Some(&b')') {
        let element = rest.iter().position(|&byte| byte != b'[').ok_or(Error::Malformed)?;
        let last = match rest[element] {
            b'L' => rest.iter().position(|&byte| byte == b';').ok_or(Error::Malformed)?,
            _ => element,
        };
        parameters.push(&rest[..=last]);
        rest = &rest[last + 1..];
    }
    if parameters.len() > MOST_PARAMETERS {
        Err(Error::Malformed)
    } else {
        Ok((parameters, &rest[1..]))
    }
}

/// The classes in a descriptor or a generic signature.
pub fn classes_in(types: &str) -> impl Iterator<Item = &str> {
    let mut pieces = types.split([';', '<']);
    pieces.next_back();
    pieces.filter_map(|piece| {
        piece.trim_start_matches(|first| "()[]+-*>BCDFIJSZ".contains(first)).strip_prefix('L')
    })
}

/// `Map$Entry` for `java/util/Map$Entry`.
pub fn simple_name(class: &str) -> &str {
    class.rsplit('/').next().unwrap_or(class).trim_end_matches(';')
}
