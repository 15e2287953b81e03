//! A value as a sequence of 64-bit vectors.

use runsayer_trace::{Digest, Ending, Value};

use crate::NetworkDesign;

pub(crate) const BITS: usize = 64;
/// How many vectors stand for one value, and for all of a call's arguments.
const MOST_OF_A_VALUE: usize = 16;
const MOST_OF_ARGUMENTS: usize = 48;
/// The bits of a small number's word that a hash of it may fill.
const SPARE_BITS: u64 = !0 << 40;

/// One input of the LSTM that reads values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BitVector {
    Bits(u64),
    /// For each bit, in how many 255ths of some words it was set.
    Mean(Box<[u8; BITS]>),
}

impl BitVector {
    /// Small numbers tend to be states, codes or characters, where 6 is no more like 7 than like 0.
    fn new(bits: u64, design: NetworkDesign) -> Self {
        match design {
            NetworkDesign::Tuned if bits < 256 => {
                Self::Bits(bits | Digest::of(&bits.to_le_bytes()).0 & SPARE_BITS)
            }
            _ => Self::Bits(bits),
        }
    }

    pub fn levels(&self) -> [f32; BITS] {
        match self {
            Self::Bits(bits) => std::array::from_fn(|at| (bits >> at & 1) as f32),
            Self::Mean(shares) => shares.map(|share| f32::from(share) / 255.0),
        }
    }

    /// Place by place; a sequence that has ended counts as zeros.
    pub(crate) fn means(sequences: &[&[Self]]) -> Vec<Self> {
        let mean = |at: usize| {
            let words = || sequences.iter().map(|words| words.get(at));
            let is_in_all = |&first: &&Self| words().all(|word| word == Some(first));
            if let Some(first) = sequences[0].get(at).filter(is_in_all) {
                return first.clone();
            }
            let mut sums = [0.0; BITS];
            for word in words().flatten() {
                sums.iter_mut().zip(word.levels()).for_each(|(sum, level)| *sum += level);
            }
            Self::Mean(sums.map(|sum| (255.0 * sum / sequences.len() as f32).round() as u8).into())
        };
        (0..sequences.iter().map(|words| words.len()).max().unwrap_or(0)).map(mean).collect()
    }

    pub(crate) fn of_arguments<'v>(
        values: impl Iterator<Item = &'v Value>,
        design: NetworkDesign,
    ) -> Vec<Self> {
        let bits = values.flat_map(primitives).take(MOST_OF_ARGUMENTS);
        bits.map(|bits| Self::new(bits, design)).collect()
    }

    pub(crate) fn of_ending(ending: Ending, design: NetworkDesign) -> Vec<Self> {
        let bits = match ending {
            Ending::Returned(value) => primitives(value),
            Ending::Raised(exception) => [vec![hashed("raised")], primitives(exception)].concat(),
            Ending::Abandoned => vec![hashed("abandoned")],
            Ending::Unfinished => vec![hashed("unfinished")],
        };
        bits.into_iter().map(|bits| Self::new(bits, design)).collect()
    }
}

/// For what has no bits of its own.
fn hashed(name: &str) -> u64 {
    Digest::of(name.as_bytes()).0
}

fn primitives(value: &Value) -> Vec<u64> {
    let mut bits = Vec::new();
    decompose(value, &mut bits);
    bits.truncate(MOST_OF_A_VALUE);
    bits
}

/// Depth first. A container starts with its length, and an object with its type.
fn decompose(value: &Value, bits: &mut Vec<u64>) {
    if bits.len() >= MOST_OF_A_VALUE {
        return;
    }
    let as_float = || value.number().map(f64::to_bits);
    bits.extend(value.length());
    match value {
        Value::Unreadable => bits.push(hashed("unreadable")),
        Value::Null => bits.push(hashed("null")),
        Value::Bool(truth) => bits.push((*truth).into()),
        Value::Int(int) | Value::Time { seconds: int, .. } => bits.push(*int as u64),
        Value::BigInt(digits) => bits.extend(digits.parse().ok().or_else(as_float)),
        Value::Float(_) | Value::Decimal(_) => bits.extend(as_float()),
        Value::Text { start, .. } => {
            bits.extend(start.chars().take(MOST_OF_A_VALUE).map(u64::from))
        }
        Value::Bytes { start, .. } => {
            bits.extend(start.iter().take(MOST_OF_A_VALUE).map(|&byte| u64::from(byte)));
        }
        Value::Enum { name, .. } => bits.push(hashed(name)),
        Value::Sequence { items, .. } | Value::Set { items, .. } => {
            items.iter().for_each(|item| decompose(item, bits));
        }
        Value::Map { entries, .. } => {
            let parts = entries.iter().flat_map(|(key, entry)| [key, entry]);
            parts.for_each(|part| decompose(part, bits));
        }
        Value::Object { type_name, fields } => {
            bits.push(hashed(type_name));
            fields.iter().for_each(|(_, field)| decompose(field, bits));
        }
    }
}
