//! A column of a frame, as a probe writes it.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use bstr::ByteSlice;
use runsayer_trace::{TimeKind, Value};
use runsayer_wire::limits::OBJECT_VALUES;
use serde::Deserialize;
use serde_json::Value as Json;

use super::keys::RowKey;

const SECOND: i128 = 1_000_000_000;

/// Where its cells are in the process's file of columns, and how to read them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Column {
    form: CellForm,
    start: u64,
    length: usize,
    /// Of an integer or a float, in bytes.
    width: usize,
    /// Lines for which the integers stand. Any other integer is null.
    labels: Option<Vec<String>>,
    /// The integers count so many nanoseconds of this kind of time. The least one is null.
    time: Option<(String, i64)>,
    nan_is_null: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
enum CellForm {
    /// Little-endian.
    Integer,
    Float,
    /// Each is empty for null; or a JSON scalar, NaN or an infinity, perhaps as an object's only
    /// field; or a kind and its content, as in `["decimal", "1.50"]`.
    Lines,
    /// Every cell is the first label.
    #[default]
    Constant,
}

/// Some or all of a column's cells.
#[derive(Default)]
pub struct ColumnCells {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl ColumnCells {
    pub fn get(&self, at: usize) -> Option<&[u8]> {
        let start = at.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before));
        self.bytes.get(*start? as usize..*self.ends.get(at)? as usize)
    }
}

impl Column {
    /// The key that such a line stands for.
    pub fn key_of_line(line: &[u8]) -> RowKey {
        Self { form: CellForm::Lines, ..Self::default() }.key(line)
    }

    /// Visits each cell. `buffer` is scratch space.
    pub fn each_cell(
        &self,
        file: &File,
        buffer: &mut Vec<u8>,
        mut visit: impl FnMut(&[u8]),
    ) -> io::Result<()> {
        if self.start.saturating_add(self.length as u64) > file.metadata()?.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        buffer.resize(self.length, 0);
        file.read_exact_at(buffer, self.start)?;
        match self.form {
            CellForm::Lines => buffer.lines().for_each(visit),
            _ => buffer.chunks_exact(self.width.max(1)).for_each(&mut visit),
        }
        Ok(())
    }

    /// The cells at these rising positions.
    pub fn cells_at(
        &self,
        positions: &[u32],
        file: &File,
        buffer: &mut Vec<u8>,
    ) -> io::Result<ColumnCells> {
        let (mut cells, mut position) = (ColumnCells::default(), 0);
        self.each_cell(file, buffer, |cell| {
            if positions.get(cells.ends.len()) == Some(&position) {
                cells.bytes.extend_from_slice(cell);
                cells.ends.push(cells.bytes.len() as u32);
            }
            position += 1;
        })?;
        Ok(cells)
    }

    /// `cell` is None past the column's end, and for a constant.
    pub fn value(&self, cell: Option<&[u8]>) -> Value {
        match (self.stored(cell), &self.time) {
            (Value::Float(float), _) if float.is_nan() && self.nan_is_null => Value::Null,
            (Value::Int(i64::MIN), Some(_)) => Value::Null,
            (Value::Int(ticks), Some((kind, unit))) => {
                time(kind, i128::from(ticks) * i128::from(*unit))
            }
            (value, _) => value,
        }
    }

    /// A time is still a count of ticks here.
    fn stored(&self, cell: Option<&[u8]>) -> Value {
        let label = |at: i64| self.labels.as_ref()?.get(usize::try_from(at).ok()?);
        let label = |at| label(at).map_or(Value::Null, |line| of_line(line.as_bytes()));
        match (self.form, cell) {
            (CellForm::Constant, _) => label(0),
            (_, None) => Value::Unreadable,
            (CellForm::Lines, Some(line)) => of_line(line),
            (CellForm::Float, Some(bytes)) => Value::Float(f64::from_bits(integer(bytes) as u64)),
            (_, Some(bytes)) if self.labels.is_some() => label(integer(bytes)),
            (_, Some(bytes)) => Value::Int(integer(bytes)),
        }
    }

    /// The key that a table would have for the cell.
    pub fn key(&self, cell: &[u8]) -> RowKey {
        let is_plain = self.form == CellForm::Lines && self.time.is_none();
        match unwrapped(cell) {
            digits if is_plain && digits.iter().all(u8::is_ascii_digit) => {
                return RowKey::of(digits);
            }
            [b'"', text @ .., b'"'] if is_plain && !text.contains(&b'\\') => {
                return RowKey::of(text);
            }
            _ => {}
        }
        let text = match self.value(Some(cell)) {
            Value::Int(int) => return RowKey::of(itoa::Buffer::new().format(int).as_bytes()),
            Value::Float(float) => float.to_string(),
            Value::Bool(truth) => truth.to_string(),
            Value::BigInt(text) | Value::Decimal(text) | Value::Text { start: text, .. } => text,
            Value::Time { seconds, .. } => {
                return RowKey::of_moment(match (self.stored(Some(cell)), &self.time) {
                    (Value::Int(ticks), Some((_, unit))) => i128::from(ticks) * i128::from(*unit),
                    // The value has whole seconds, and the line has their fraction too.
                    _ => serde_json::from_slice::<(String, f64)>(unwrapped(cell))
                        .map_or(nanoseconds(seconds as f64), |(_, exact)| nanoseconds(exact)),
                });
            }
            _ => String::new(),
        };
        RowKey::of(text.as_bytes())
    }
}

fn integer(bytes: &[u8]) -> i64 {
    let sign = -i64::from(bytes.last().is_some_and(|&last| last >= 0x80));
    bytes.iter().rev().fold(sign, |int, &byte| int << 8 | i64::from(byte))
}

fn unwrapped(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"{\"\":").and_then(|rest| rest.strip_suffix(b"}")).unwrap_or(line)
}

fn of_line(line: &[u8]) -> Value {
    let line = unwrapped(line).to_str_lossy();
    if let Ok(int) = line.parse() {
        return Value::Int(int);
    } else if let Ok(float) = line.parse() {
        let is_integer = line.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
        return if is_integer { Value::BigInt(line.into()) } else { Value::Float(float) };
    }
    match serde_json::from_str(if line.is_empty() { "null" } else { &line }) {
        Ok(Json::Null) => Value::Null,
        Ok(Json::Bool(truth)) => Value::Bool(truth),
        Ok(Json::String(text)) => {
            let start = text.chars().take(OBJECT_VALUES.characters).collect();
            Value::Text { start, length: text.chars().count() as u64 }
        }
        Ok(Json::Array(pair)) => match &pair[..] {
            [kind, Json::String(digits)] if kind == "decimal" => Value::Decimal(digits.clone()),
            [_, Json::String(name)] => {
                Value::Object { type_name: name.clone(), fields: Vec::new() }
            }
            [Json::String(kind), Json::Number(seconds)] => {
                time(kind, nanoseconds(seconds.as_f64().unwrap_or_default()))
            }
            _ => Value::Unreadable,
        },
        _ => Value::Unreadable,
    }
}

/// Python's times have microseconds.
fn nanoseconds(seconds: f64) -> i128 {
    (seconds * 1e6).round() as i128 * 1000
}

fn time(kind: &str, nanos: i128) -> Value {
    let kind = match kind {
        "date" => TimeKind::Date,
        "time" => TimeKind::TimeOfDay,
        "duration" => TimeKind::Duration,
        _ => TimeKind::DateTime,
    };
    Value::Time {
        kind,
        seconds: nanos.div_euclid(SECOND) as i64,
        nanos: nanos.rem_euclid(SECOND) as u32,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_cell_has_the_same_value_and_key_in_every_form(int: i32, text in "\\PC{0,8}") {
            let lines = Column { form: CellForm::Lines, ..Column::default() };
            let integers = Column { form: CellForm::Integer, width: 4, ..Column::default() };
            let floats = Column { form: CellForm::Float, width: 8, ..Column::default() };
            let digits = int.to_string().into_bytes();
            prop_assert_eq!(lines.value(Some(&digits)), Value::Int(int.into()));
            prop_assert_eq!(integers.value(Some(&int.to_le_bytes())), Value::Int(int.into()));
            prop_assert_eq!(integers.key(&int.to_le_bytes()), RowKey::of(&digits));
            prop_assert_eq!(floats.key(&f64::from(int).to_le_bytes()), RowKey::of(&digits));
            let line = format!("{{\"\":{}}}", Json::from(text.as_str())).into_bytes();
            prop_assert_eq!(lines.value(Some(&line)), Value::text(&text));
            prop_assert_eq!(lines.key(&line), RowKey::of(text.as_bytes()));
        }
    }
}
