//! A recorded value as text or JSON.

use jiff::Timestamp;
use runsayer_trace::{TimeKind, Value};
use serde_json::{Number, Value as Json, json};

use crate::escape;

/// One line, safe for a terminal. `…` stands for what was not read.
pub fn text(value: &Value) -> String {
    escape::line(&plain(value))
}

/// Like [`text`], cut to `width` characters.
pub fn short(value: &Value, width: usize) -> String {
    escape::clipped(&plain(value), width)
}

fn plain(value: &Value) -> String {
    let rest = |read: usize, length: u64| (read as u64) < length;
    let listed = |mut parts: Vec<String>, length: u64, last: Option<&Value>| {
        let missing = length.saturating_sub((parts.len() + usize::from(last.is_some())) as u64);
        parts.extend((missing > 0).then(|| format!("…{missing} more")));
        parts.extend(last.map(plain));
        parts.join(", ")
    };
    let each = |items: &[Value]| items.iter().map(plain).collect();
    match value {
        Value::Unreadable => "<unreadable>".into(),
        Value::Null => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(int) => int.to_string(),
        Value::BigInt(digits) | Value::Decimal(digits) => digits.clone(),
        Value::Float(float) => format!("{float:?}"),
        Value::Text { start, length } => {
            let quoted = start.replace('\\', "\\\\").replace('"', "\\\"");
            format!("\"{quoted}\"{}", if rest(start.chars().count(), *length) { "…" } else { "" })
        }
        Value::Bytes { start, length } => {
            let more = if rest(start.len(), *length) { "…" } else { "" };
            format!("b\"{}\"{more}", start.escape_ascii())
        }
        Value::Time { kind, seconds, nanos } => time(*kind, *seconds, *nanos),
        Value::Enum { type_name, name, value } => match &**value {
            Value::Sequence { length, items, last, .. } => {
                format!("{type_name}.{name}({})", listed(each(items), *length, last.as_deref()))
            }
            Value::Object { type_name: own, .. } if own == name => {
                format!("{type_name}.{}", plain(value))
            }
            _ => format!("{type_name}.{name}"),
        },
        Value::Sequence { length, items, last, .. } => {
            format!("[{}]", listed(each(items), *length, last.as_deref()))
        }
        Value::Set { length, items, .. } => format!("{{{}}}", listed(each(items), *length, None)),
        Value::Map { length, entries, .. } => {
            let entries = entries.iter().map(|(key, it)| format!("{}: {}", plain(key), plain(it)));
            format!("{{{}}}", listed(entries.collect(), *length, None))
        }
        Value::Object { type_name, fields } if fields.is_empty() => format!("<{type_name}>"),
        Value::Object { type_name, fields } => {
            let fields = fields.iter().map(|(name, it)| format!("{name}={}", plain(it)));
            format!("{type_name}({})", fields.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Plain JSON where that is exact, and else an object with a `type`. Text that was cut stays a
/// string; [`is_cut_text`] tells.
pub fn json(value: &Value) -> Json {
    let each = |items: &[Value]| items.iter().map(json).collect::<Json>();
    let number = |digits: &str, type_name| {
        let number = digits.parse::<Number>();
        number.map_or_else(|_| json!({"type": type_name, "value": digits}), Json::Number)
    };
    match value {
        Value::Unreadable => json!({"type": "unreadable"}),
        Value::Null => Json::Null,
        Value::Bool(truth) => json!(truth),
        Value::Int(int) => json!(int),
        Value::BigInt(digits) => number(digits, "int"),
        Value::Decimal(digits) => number(digits, "decimal"),
        Value::Float(float) => number(&format!("{float:?}"), "float"),
        Value::Text { start, .. } => json!(start),
        Value::Bytes { start, length } => {
            json!({"type": "bytes", "length": length, "start": start.escape_ascii().to_string()})
        }
        Value::Time { kind, seconds, nanos } => {
            let type_name = match kind {
                TimeKind::Date => "date",
                TimeKind::TimeOfDay => "time",
                TimeKind::DateTime => "datetime",
                TimeKind::Duration => "duration",
            };
            json!({"type": type_name, "value": time(*kind, *seconds, *nanos)})
        }
        Value::Enum { type_name, name, value } => {
            json!({"type": type_name, "name": name, "value": json(value)})
        }
        Value::Sequence { length, items, .. } if items.len() as u64 == *length => each(items),
        Value::Sequence { type_name, length, items, last } => {
            let last = last.as_deref().map(json);
            json!({"type": type_name, "length": length, "items": each(items), "last": last})
        }
        Value::Set { type_name, length, items } => {
            json!({"type": type_name, "length": length, "items": each(items)})
        }
        Value::Map { type_name, length, entries } => {
            let entries: Json =
                entries.iter().map(|(key, it)| json!([json(key), json(it)])).collect();
            json!({"type": type_name, "length": length, "entries": entries})
        }
        Value::Object { type_name, fields } => {
            let fields: Json = fields.iter().map(|(name, it)| (name.clone(), json(it))).collect();
            json!({"type": type_name, "fields": fields})
        }
    }
}

/// Whether the value is a string of which only the start was read.
pub fn is_cut_text(value: &Value) -> bool {
    matches!(value, Value::Text { start, length } if (start.chars().count() as u64) < *length)
}

fn time(kind: TimeKind, seconds: i64, nanos: u32) -> String {
    let format = match kind {
        TimeKind::Date => Some("%F"),
        TimeKind::TimeOfDay => Some("%T%.f"),
        TimeKind::DateTime => Some("%FT%T%.f"),
        TimeKind::Duration => None,
    };
    let moment = i32::try_from(nanos).ok().and_then(|nanos| Timestamp::new(seconds, nanos).ok());
    match format.zip(moment) {
        Some((format, moment)) => moment.strftime(format).to_string(),
        None => format!("{} s", seconds as f64 + f64::from(nanos) / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_digits_in_json_and_those_that_json_lacks_are_not_null() {
        let big = "123456789012345678901234567890";
        assert_eq!(json(&Value::BigInt(big.into())).to_string(), big);
        assert_eq!(json(&Value::Decimal("1.10".into())).to_string(), "1.10");
        assert_eq!(json(&Value::Float(2.0)).to_string(), "2.0");
        assert_eq!(json(&Value::Float(f64::NAN)), json!({"type": "float", "value": "NaN"}));
    }

    #[test]
    fn text_says_what_was_not_read_and_cannot_act_on_a_terminal() {
        let items = vec![Value::Text { start: "\x1b\"".into(), length: 9 }];
        let last = Some(Box::new(Value::Int(7)));
        let list = Value::Sequence { type_name: "list".into(), length: 5, items, last };
        assert_eq!(text(&list), r#"["\x1b\""…, …3 more, 7]"#);
        assert_eq!(json(&list)["length"], 5);
    }

    #[test]
    fn times_read_as_dates_and_one_out_of_range_as_seconds() {
        assert_eq!(time(TimeKind::Date, -86_400, 0), "1969-12-31");
        assert_eq!(time(TimeKind::DateTime, 90, 500_000_000), "1970-01-01T00:01:30.5");
        assert_eq!(time(TimeKind::TimeOfDay, 3600, 0), "01:00:00");
        assert_eq!(time(TimeKind::Date, 1 << 50, 0), "1125899906842624 s");
    }
}
