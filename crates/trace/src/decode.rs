//! Reads the probes' records. Their process may be corrupting its own memory, so nothing is trusted.

#[cfg(test)]
mod tests;

use runsayer_wire::{OUTCOMES, SiteTally, call_end, call_stream, record, stream, tag, test_end};

use crate::{Digest, FunctionRef, Outcome, TestOutcome, TimeKind, UnitId, Value};

const DEEPEST_VALUE: usize = 16;

/// Bytes that no probe would have written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its events are malformed, as if the program had overwritten them")]
pub struct Malformed;

type Result<T> = std::result::Result<T, Malformed>;

/// One record of a segment's ring. See [`record`] for what the fields mean.
#[derive(Clone, Debug, PartialEq)]
pub enum WireRecord<'b> {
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
    Tally(SiteTally),
    TestEnd(TestOutcome),
    SharedWorkEnd,
    TestSuspension,
    Call {
        token: u64,
    },
    CallOutput {
        /// One of [`call_stream`].
        stream: usize,
        bytes: &'b [u8],
    },
    CallSites {
        unit: u64,
        site: u32,
        count: u32,
    },
    CallEnd {
        /// One of [`call_end`].
        ending: u8,
        number: u64,
    },
}

/// Takes the next record's bytes off the front of what was in the ring.
#[inline]
pub fn split_record<'b>(ring: &mut &'b [u8]) -> Result<&'b [u8]> {
    let mut reader = WireReader(ring);
    let length = u32::from_le_bytes(reader.array()?);
    let record = reader.take(length.into())?;
    *ring = reader.0;
    Ok(record)
}

#[inline]
pub fn decode_record(bytes: &[u8]) -> Result<WireRecord<'_>> {
    let mut reader = WireReader(bytes);
    Ok(match reader.byte()? {
        record::EVENT => WireRecord::Event {
            tally: reader.varint_u32()?,
            outcome: Outcome(reader.byte_below(OUTCOMES)?),
            count: reader.varint()?,
            frame: reader.varint_u32()?,
            value: reader.0,
        },
        record::FRAME => WireRecord::Frame {
            thread: reader.varint_u32()?,
            parent: reader.varint_u32()?,
            caller: (!reader.0.is_empty()).then(|| reader.function()).transpose()?,
        },
        record::TEST_BEGIN => {
            WireRecord::TestBegin { token: reader.varint()?, name: reader.text()? }
        }
        record::TEST_OUTPUT => {
            let stream = reader.byte_below(stream::COUNT)?.into();
            WireRecord::TestOutput { stream, bytes: reader.0 }
        }
        record::TALLY => WireRecord::Tally(decode_tally(reader.0)?),
        record::CALL => WireRecord::Call { token: reader.varint()? },
        record::CALL_OUTPUT => {
            let stream = reader.byte_below(call_stream::COUNT)?.into();
            WireRecord::CallOutput { stream, bytes: reader.0 }
        }
        record::CALL_SITES => WireRecord::CallSites {
            unit: reader.varint()?,
            site: reader.varint_u32()?,
            count: reader.varint_u32()?,
        },
        record::CALL_END => WireRecord::CallEnd {
            ending: reader.byte_below(usize::from(call_end::LEFT_OUT) + 1)?,
            number: reader.varint()?,
        },
        record::TEST_END => match reader.byte()? {
            test_end::PASSED => WireRecord::TestEnd(TestOutcome::Passed),
            test_end::FAILED => WireRecord::TestEnd(TestOutcome::Failed),
            test_end::SKIPPED => WireRecord::TestEnd(TestOutcome::Skipped),
            test_end::SHARED => WireRecord::SharedWorkEnd,
            test_end::SUSPENDED => WireRecord::TestSuspension,
            _ => return Err(Malformed),
        },
        _ => return Err(Malformed),
    })
}

pub fn decode_tally(bytes: &[u8]) -> Result<SiteTally> {
    let mut reader = WireReader(bytes);
    let unit = u64::from_ne_bytes(reader.array()?);
    let site = u32::from_ne_bytes(reader.array()?);
    let flags = u32::from_ne_bytes(reader.array()?);
    let mut word = || reader.array().map(u64::from_ne_bytes);
    Ok(SiteTally {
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
    let mut reader = WireReader(bytes);
    let value = reader.value(0)?;
    if reader.0.is_empty() { Ok(value) } else { Err(Malformed) }
}

struct WireReader<'b>(&'b [u8]);

impl<'b> WireReader<'b> {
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

    #[inline]
    fn byte_below(&mut self, limit: usize) -> Result<u8> {
        Some(self.byte()?).filter(|&byte| usize::from(byte) < limit).ok_or(Malformed)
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
    fn varint_u32(&mut self) -> Result<u32> {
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

    fn function(&mut self) -> Result<FunctionRef> {
        Ok(FunctionRef { unit: UnitId(Digest(self.varint()?)), index: self.varint_u32()? })
    }

    fn time(&mut self, kind: TimeKind) -> Result<Value> {
        Ok(Value::Time { kind, seconds: self.zigzag()?, nanos: self.varint_u32()? })
    }

    /// Reads items up to the next `END` or `LAST`, which it leaves.
    fn items<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !matches!(self.0.first(), Some(&(tag::END | tag::LAST))) {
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
            tag::UNREADABLE => Value::Unreadable,
            tag::NULL => Value::Null,
            tag::FALSE => Value::Bool(false),
            tag::TRUE => Value::Bool(true),
            tag::INT => Value::Int(self.zigzag()?),
            tag::BIG_INT => Value::BigInt(self.text()?),
            tag::FLOAT => Value::Float(f64::from_le_bytes(self.array()?)),
            tag::DECIMAL => Value::Decimal(self.text()?),
            tag::TEXT => Value::Text { length: self.varint()?, start: self.text()? },
            tag::BYTES => Value::Bytes { length: self.varint()?, start: self.sized()?.to_vec() },
            tag::DATE => self.time(TimeKind::Date)?,
            tag::TIME_OF_DAY => self.time(TimeKind::TimeOfDay)?,
            tag::DATE_TIME => self.time(TimeKind::DateTime)?,
            tag::DURATION => self.time(TimeKind::Duration)?,
            tag::ENUM => Value::Enum {
                type_name: self.text()?,
                name: self.text()?,
                value: Box::new(inner(self)?),
            },
            tag::SEQUENCE => Value::Sequence {
                type_name: self.text()?,
                length: self.varint()?,
                items: self.items(inner)?,
                last: self.skip(tag::LAST).then(|| inner(self).map(Box::new)).transpose()?,
            },
            tag::SET => Value::Set {
                type_name: self.text()?,
                length: self.varint()?,
                items: self.items(inner)?,
            },
            tag::MAP => Value::Map {
                type_name: self.text()?,
                length: self.varint()?,
                entries: self.items(|reader| Ok((inner(reader)?, inner(reader)?)))?,
            },
            tag::OBJECT => Value::Object {
                type_name: self.text()?,
                fields: self.items(|reader| match reader.byte()? {
                    tag::FIELD => Ok((reader.text()?, inner(reader)?)),
                    _ => Err(Malformed),
                })?,
            },
            _ => return Err(Malformed),
        };
        let has_items = matches!(tag, tag::SEQUENCE | tag::SET | tag::MAP | tag::OBJECT);
        if has_items && !self.skip(tag::END) { Err(Malformed) } else { Ok(read) }
    }
}
