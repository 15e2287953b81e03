//! Reads records. They come from a process that may be corrupting its own memory, so nothing is trusted.

use super::format::{OUTCOMES, Tally, record, stream, value};
use crate::{Digest, FunctionRef, Outcome, TestOutcome, TimeKind, UnitId, Value};

const DEEPEST_VALUE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its events are malformed, as if the program had overwritten them")]
pub struct Malformed;

type Result<T> = std::result::Result<T, Malformed>;

/// See [`record`] for what the fields mean.
#[derive(Clone, Debug, PartialEq)]
pub enum Record<'b> {
    /// `value` is empty or for [`decode_value`]; most values repeat, and need decoding only once.
    Event {
        tally: u32,
        outcome: Outcome,
        count: u64,
        frame: u32,
        value: &'b [u8],
    },
    Frame {
        thread: u32,
        parent: u32,
        caller: Option<FunctionRef>,
    },
    TestBegin {
        token: u64,
        name: String,
    },
    TestOutput {
        /// One of [`stream`].
        stream: usize,
        bytes: &'b [u8],
    },
    Tally(Tally),
    TestEnd(TestOutcome),
    SharedWorkEnd,
    TestSuspension,
}

/// Takes the next record's bytes off the front of what was in the ring.
#[inline]
pub fn split_record<'b>(ring: &mut &'b [u8]) -> Result<&'b [u8]> {
    let mut reader = Reader(ring);
    let length = u32::from_le_bytes(reader.array()?);
    let record = reader.take(length.into())?;
    *ring = reader.0;
    Ok(record)
}

#[inline]
pub fn decode_record(bytes: &[u8]) -> Result<Record<'_>> {
    let mut reader = Reader(bytes);
    Ok(match reader.byte()? {
        record::EVENT => Record::Event {
            tally: reader.small()?,
            outcome: Some(reader.byte()?)
                .filter(|&outcome| usize::from(outcome) < OUTCOMES)
                .map(Outcome)
                .ok_or(Malformed)?,
            count: reader.varint()?,
            frame: reader.small()?,
            value: reader.0,
        },
        record::FRAME => Record::Frame {
            thread: reader.small()?,
            parent: reader.small()?,
            caller: match reader.0 {
                [] => None,
                _ => {
                    let unit = UnitId(Digest(reader.varint()?));
                    Some(FunctionRef { unit, index: reader.small()? })
                }
            },
        },
        record::TEST_BEGIN => Record::TestBegin { token: reader.varint()?, name: reader.text()? },
        record::TEST_OUTPUT => match reader.byte()? {
            number if usize::from(number) < stream::COUNT => {
                Record::TestOutput { stream: number.into(), bytes: reader.0 }
            }
            _ => return Err(Malformed),
        },
        record::TALLY => Record::Tally(decode_tally(reader.0)?),
        record::TEST_END => match reader.byte()? {
            0 => Record::TestEnd(TestOutcome::Passed),
            1 => Record::TestEnd(TestOutcome::Failed),
            2 => Record::TestEnd(TestOutcome::Skipped),
            record::SHARED => Record::SharedWorkEnd,
            record::SUSPENDED => Record::TestSuspension,
            _ => return Err(Malformed),
        },
        _ => return Err(Malformed),
    })
}

pub fn decode_tally(bytes: &[u8]) -> Result<Tally> {
    let mut reader = Reader(bytes);
    let unit = u64::from_ne_bytes(reader.array()?);
    let site = u32::from_ne_bytes(reader.array()?);
    let flags = u32::from_ne_bytes(reader.array()?);
    let mut word = || reader.array().map(u64::from_ne_bytes);
    Ok(Tally {
        unit,
        site,
        flags,
        counts: [word()?, word()?, word()?],
        min: f64::from_bits(word()?),
        max: f64::from_bits(word()?),
        last: f64::from_bits(word()?),
        shortest: word()?,
        longest: word()?,
        last_length: word()?,
    })
}

pub fn decode_value(bytes: &[u8]) -> Result<Value> {
    let mut reader = Reader(bytes);
    let value = reader.value(0)?;
    if reader.0.is_empty() { Ok(value) } else { Err(Malformed) }
}

struct Reader<'b>(&'b [u8]);

impl<'b> Reader<'b> {
    #[inline]
    fn take(&mut self, length: u64) -> Result<&'b [u8]> {
        let length = usize::try_from(length).map_err(|_| Malformed)?;
        self.0.split_off(..length).ok_or(Malformed)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N as u64)?.try_into().map_err(|_| Malformed)
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        self.0.split_off_first().copied().ok_or(Malformed)
    }

    /// Takes `tag` if it comes next.
    fn skip(&mut self, tag: u8) -> bool {
        self.0.first() == Some(&tag) && self.byte().is_ok()
    }

    #[inline]
    fn varint(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Malformed)
    }

    #[inline]
    fn small(&mut self) -> Result<u32> {
        self.varint()?.try_into().map_err(|_| Malformed)
    }

    fn zigzag(&mut self) -> Result<i64> {
        let number = self.varint()?;
        Ok((number >> 1) as i64 ^ -((number & 1) as i64))
    }

    #[inline]
    fn sized(&mut self) -> Result<&'b [u8]> {
        let length = self.varint()?;
        self.take(length)
    }

    fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.sized()?).into_owned())
    }

    fn time(&mut self, kind: TimeKind) -> Result<Value> {
        Ok(Value::Time { kind, seconds: self.zigzag()?, nanos: self.small()? })
    }

    /// Reads items up to the next `END` or `LAST`, which it leaves.
    fn items<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !matches!(self.0.first(), Some(&(value::END | value::LAST))) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        if depth > DEEPEST_VALUE {
            return Err(Malformed);
        }
        let inner = |reader: &mut Self| reader.value(depth + 1);
        let tag = self.byte()?;
        let read = match tag {
            value::UNREADABLE => Value::Unreadable,
            value::NULL => Value::Null,
            value::FALSE => Value::Bool(false),
            value::TRUE => Value::Bool(true),
            value::INT => Value::Int(self.zigzag()?),
            value::BIG_INT => Value::BigInt(self.text()?),
            value::FLOAT => Value::Float(f64::from_le_bytes(self.array()?)),
            value::DECIMAL => Value::Decimal(self.text()?),
            value::TEXT => Value::Text { length: self.varint()?, start: self.text()? },
            value::BYTES => Value::Bytes { length: self.varint()?, start: self.sized()?.to_vec() },
            value::DATE => self.time(TimeKind::Date)?,
            value::TIME_OF_DAY => self.time(TimeKind::TimeOfDay)?,
            value::DATE_TIME => self.time(TimeKind::DateTime)?,
            value::DURATION => self.time(TimeKind::Duration)?,
            value::ENUM => Value::Enum {
                type_name: self.text()?,
                name: self.text()?,
                value: Box::new(inner(self)?),
            },
            value::SEQUENCE => Value::Sequence {
                type_name: self.text()?,
                length: self.varint()?,
                items: self.items(inner)?,
                last: self.skip(value::LAST).then(|| inner(self).map(Box::new)).transpose()?,
            },
            value::SET => Value::Set {
                type_name: self.text()?,
                length: self.varint()?,
                items: self.items(inner)?,
            },
            value::MAP => Value::Map {
                type_name: self.text()?,
                length: self.varint()?,
                entries: self.items(|reader| Ok((inner(reader)?, inner(reader)?)))?,
            },
            value::OBJECT => Value::Object {
                type_name: self.text()?,
                fields: self.items(|reader| match reader.byte()? {
                    value::FIELD => Ok((reader.text()?, inner(reader)?)),
                    _ => Err(Malformed),
                })?,
            },
            _ => return Err(Malformed),
        };
        let has_items = matches!(tag, value::SEQUENCE | value::SET | value::MAP | value::OBJECT);
        if has_items && !self.skip(value::END) { Err(Malformed) } else { Ok(read) }
    }
}
