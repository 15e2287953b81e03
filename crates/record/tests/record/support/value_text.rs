//! Values as tests write them: short, and with everything that was recorded.

use runsayer_trace::Value;

pub fn text_of(value: &Value) -> String {
    match value {
        Value::Unreadable => "unreadable".into(),
        Value::Null => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(int) => int.to_string(),
        Value::BigInt(digits) => format!("big {digits}"),
        Value::Float(float) => format!("{float:?}"),
        Value::Decimal(digits) => format!("decimal {digits}"),
        Value::Text { start, length } => match start.chars().count() as u64 {
            kept if kept < *length => format!("{kept} of {length} characters"),
            _ => format!("{start:?}"),
        },
        Value::Bytes { start, length } => match start.len() as u64 {
            kept if kept < *length => format!("{kept} of {length} bytes"),
            _ => format!("b\"{}\"", start.escape_ascii()),
        },
        Value::Time { kind, seconds, nanos } => format!("{kind:?} {seconds}s {nanos}ns"),
        Value::Enum { type_name, name, value } => format!("{type_name}.{name}={}", text_of(value)),
        Value::Sequence { type_name, length, items, last } => {
            container(type_name, *length, items.iter().map(text_of), last.as_deref())
        }
        Value::Set { type_name, length, items } => {
            container(type_name, *length, items.iter().map(text_of), None)
        }
        Value::Map { type_name, length, entries } => {
            let entry = |(key, value): &_| format!("{}={}", text_of(key), text_of(value));
            container(type_name, *length, entries.iter().map(entry), None)
        }
        Value::Object { type_name, fields } => {
            let fields = fields.iter().map(|(name, value)| format!("{name}={}", text_of(value)));
            format!("{type_name}{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Like `list[1, 2, +97, 100]`, where `+97` counts the items that were not read.
fn container(
    type_name: &str,
    length: u64,
    items: impl Iterator<Item = String>,
    last: Option<&Value>,
) -> String {
    let mut items: Vec<_> = items.collect();
    let unread = length - items.len() as u64 - u64::from(last.is_some());
    items.extend((unread > 0).then(|| format!("+{unread}")));
    items.extend(last.map(text_of));
    format!("{type_name}[{}]", items.join(", "))
}
