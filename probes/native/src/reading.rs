//! What the bytes of a shape mean, whether a sample takes some of the value or a call all of it.

use crate::abi::{Field, Form, Shape};
use crate::garbage;
use crate::memory::MemoryReader;

/// No real length is greater, so one that is must be garbage.
pub const LONGEST: u64 = 1 << 40;

pub enum Scalar<'s> {
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    Char(char),
    /// Of an enum, with its name if it has one.
    Constant(Option<&'s str>),
}

impl<'s> Scalar<'s> {
    /// The lowest `count` bits are the value's.
    pub fn of(shape: &'s Shape, bits: u128, count: u32) -> Option<Self> {
        let spare = 128u32.checked_sub(count).filter(|&spare| spare < 128)?;
        let (signed, unsigned) = ((bits << spare) as i128 >> spare, bits << spare >> spare);
        let has_tag = |constant: &&Field| {
            constant.tag.is_some_and(|tag| (u128::from(tag) ^ bits) << spare.max(64) == 0)
        };
        Some(match shape.form {
            Form::Bool => Self::Bool((unsigned < 2).then_some(unsigned == 1)?),
            Form::Signed => Self::Signed(signed),
            Form::Unsigned => Self::Unsigned(unsigned),
            Form::Char => {
                Self::Char(char::from_u32(unsigned as u32).unwrap_or(char::REPLACEMENT_CHARACTER))
            }
            _ => Self::Constant(shape.fields.iter().find(has_tag).map(|constant| &*constant.name)),
        })
    }
}

impl MemoryReader {
    /// Those of a [`Scalar`]. None if they are garbage.
    pub fn bits(&mut self, shape: &Shape, address: usize, has_neighbour: bool) -> Option<u128> {
        match shape.size as usize {
            size @ ..8 if shape.is_always_set => self.number(address, size),
            size => self.scalar(address, size, has_neighbour),
        }
    }

    pub fn bit_field(&mut self, field: &Field, owner: usize) -> Option<u128> {
        let shift = field.offset % 8;
        let storage =
            self.scalar(at(owner, field), (shift + field.bits).div_ceil(8) as usize, false)?;
        (!garbage::is_unset_bit_field(storage, shift, field.bits)).then_some(storage >> shift)
    }

    /// Where the items of a span, a range or a short string start, and how many there are.
    pub fn items(&mut self, shape: &Shape, item: &Shape, address: usize) -> Option<(usize, u64)> {
        if shape.form == Form::ShortString {
            return Some(match self.word(address)? {
                first if first & 1 == 0 => (address + 1, first >> 1 & 0x7f),
                _ => (self.word(address + 16)? as usize, self.word(address + 8)?),
            });
        }
        let mut end = |index: usize| self.word(at(address, shape.fields.get(index)?));
        let (start, other) = (end(0)?, end(1)?);
        let length = match shape.form {
            Form::Span => other,
            _ => other.checked_sub(start)? / item.size.max(1),
        };
        (start != u64::from_ne_bytes([garbage::UNSET; 8])).then_some(())?;
        Some((
            shape.fields.get(2).map_or(start as usize, |skipped| at(start as usize, skipped)),
            length,
        ))
    }

    pub fn variant<'s>(
        &mut self,
        shape: &'s Shape,
        shapes: &[Shape],
        address: usize,
    ) -> Option<&'s Field> {
        let (selector, variants) = shape.fields.split_first()?;
        let size = shapes.get(selector.shape as usize)?.size.min(8) as usize;
        // A tag may share its place with a pointer, which is no garbage here.
        let found = self.number(at(address, selector), size)?;
        let has_tag = |tag: u64| tag.to_le_bytes()[..size] == found.to_le_bytes()[..size];
        let chosen = variants.iter().find(|variant| variant.tag.is_some_and(has_tag));
        chosen.or_else(|| variants.iter().find(|variant| variant.tag.is_none()))
    }
}

pub fn at(owner: usize, field: &Field) -> usize {
    owner.wrapping_add(field.offset as usize / 8)
}

pub fn float(bits: u128, size: usize) -> f64 {
    let (fraction, exponent) = (bits as u64, (bits >> 64) as i32 & 0x7fff);
    let magnitude = match (size, exponent) {
        (4, _) => return f32::from_bits(bits as u32).into(),
        (8, _) => return f64::from_bits(bits as u64),
        (_, 0x7fff) if fraction << 1 != 0 => f64::NAN,
        _ => fraction as f64 / (1u64 << 63) as f64 * 2f64.powi(exponent - 16383),
    };
    if bits >> 79 & 1 == 0 { magnitude } else { -magnitude }
}
