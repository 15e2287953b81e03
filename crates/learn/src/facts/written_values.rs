//! Numbers, times and the like that are written as text.

use jiff::civil::{Date, DateTime, Time};
use runsayer_trace::{TimeKind, Value};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// None unless the text is that of a number, of bytes or of a time.
pub(super) fn written(type_name: &str, text: &str) -> Option<Value> {
    let since_1970 = |kind, moment: DateTime| {
        let seconds =
            moment.with().subsec_nanosecond(0).build().ok()?.duration_since(EPOCH).as_secs();
        Some(Value::Time { kind, seconds, nanos: moment.subsec_nanosecond() as u32 })
    };
    // A time is read on its own clock, so its offset does not count.
    let local = text.strip_suffix('Z').unwrap_or(text);
    match type_name {
        "decimal" => Some(Value::Decimal(text.to_owned())),
        "float" => text.parse().ok().map(Value::Float),
        "bytes" => {
            let start = Vec::from_iter(text.chars().map(|character| character as u8));
            Some(Value::Bytes { length: start.len() as u64, start })
        }
        "date" => since_1970(TimeKind::Date, text.parse::<Date>().ok()?.into()),
        "datetime" => since_1970(TimeKind::DateTime, local.parse().ok()?),
        "time" => {
            since_1970(TimeKind::TimeOfDay, EPOCH.date().to_datetime(local.parse::<Time>().ok()?))
        }
        "duration" => {
            let seconds = text.parse().ok().filter(|seconds: &f64| seconds.is_finite())?;
            let nanos = (((seconds - seconds.floor()) * 1e9).round() as u32).min(999_999_999);
            Some(Value::Time { kind: TimeKind::Duration, seconds: seconds.floor() as i64, nanos })
        }
        _ => date_or_moment(text),
    }
}

/// None unless the text is in the form of ISO 8601, with dashes.
fn date_or_moment(text: &str) -> Option<Value> {
    match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] => written("date", text),
        [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', ..] => written("datetime", text),
        _ => None,
    }
}

/// What a text stands for where nothing has a type. Digits with a leading zero are a code.
pub(super) fn cell_value(text: &str) -> Value {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let typed = match digits {
        [] if text.is_empty() => Some(Value::Null),
        [_, _, _, _, b'-', _, _, b'-', ..] => date_or_moment(text),
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9', ..] => (text.parse().ok().map(Value::Int))
            .or_else(|| text.parse::<f64>().is_ok().then(|| Value::Decimal(text.to_owned()))),
        _ if text.eq_ignore_ascii_case("true") => Some(Value::Bool(true)),
        _ if text.eq_ignore_ascii_case("false") => Some(Value::Bool(false)),
        _ if ["nan", "NaN", "inf", "-inf"].contains(&text) => written("float", text),
        _ => None,
    };
    typed.unwrap_or_else(|| Value::text(text))
}
