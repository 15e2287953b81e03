//! A recorded value as text or JSON.

use jiff::Timestamp;
use runsayer_api::{OrderedMap, ValueContents, ValueJson};
use runsayer_trace::table::{ColumnView, TableView};
use runsayer_trace::{TimeKind, Value};

use crate::escape;

/// One line that is safe for a terminal, cut to `width` characters. `…` stands for what was not read.
pub fn short(value: &Value, width: usize) -> String {
    let text = plain(value);
    // Every column's name tells more than the start of the first column.
    let wide_frame =
        TableView::of(value).filter(|table| table.width.is_some() && text.chars().count() > width);
    let names = wide_frame.map(|table| {
        table_with(table, table.columns().map(|(label, _)| label_text(label)).collect(), ", ")
    });
    escape::clipped(&names.unwrap_or(text), width)
}

fn plain(value: &Value) -> String {
    if let Some(table) = TableView::of(value) {
        return plain_table(table);
    }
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
            let entries =
                entries.iter().map(|(key, value)| format!("{}: {}", plain(key), plain(value)));
            format!("{{{}}}", listed(entries.collect(), *length, None))
        }
        Value::Object { type_name, fields } if fields.is_empty() => format!("<{type_name}>"),
        Value::Object { type_name, fields } => {
            let fields = fields.iter().map(|(name, value)| format!("{name}={}", plain(value)));
            format!("{type_name}({})", fields.collect::<Vec<_>>().join(", "))
        }
    }
}

/// As in `DataFrame 500×2 (qty: int64 1 to 120, 3 nulls; name: str ["Ann", "Bo", …])`.
fn plain_table(table: TableView) -> String {
    let labelled = |label: &str, column: Option<ColumnView>| {
        let column =
            column.map_or("<unreadable>".to_owned(), |column| plain_column(column, table.rows));
        if label.is_empty() { column } else { format!("{label}: {column}") }
    };
    let columns = table.columns().map(|(label, column)| labelled(&label_text(label), column));
    let index = table
        .index()
        .map(|(name, level)| labelled(format!("index {}", label_text(name)).trim_end(), level));
    table_with(table, columns.chain(index).collect(), "; ")
}

/// `parts` begin with one for each column that was read.
fn table_with(table: TableView, mut parts: Vec<String>, separator: &str) -> String {
    let TableView { type_name, rows, width, .. } = table;
    let read = table.columns().len();
    let unread = width.unwrap_or(0).saturating_sub(read as u64);
    if unread > 0 && read > 0 {
        parts.insert(read / 2, format!("…{unread} more"));
    }
    let shape = width.map_or(format!("of {rows}"), |width| format!("{rows}×{width}"));
    match parts.is_empty() {
        true => format!("{type_name} {shape}"),
        false => format!("{type_name} {shape} ({})", parts.join(separator)),
    }
}

fn plain_column(column: ColumnView, rows: u64) -> String {
    let mut text = column.type_name.to_owned();
    let is_cut = (column.first_cells.len() as u64) < rows;
    match column.range.filter(|_| is_cut) {
        Some([least, greatest]) => text += &format!(" {} to {}", plain(least), plain(greatest)),
        None if column.first_cells.is_empty() => {}
        None => {
            let cells = column.first_cells.iter().map(plain).chain(is_cut.then(|| "…".to_owned()));
            text += &format!(" [{}]", Vec::from_iter(cells).join(", "));
        }
    }
    let counted = |count: Option<u64>, noun: &str| {
        let count = count.filter(|&count| count > 0 && is_cut)?;
        Some(format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
    };
    let counts = [counted(column.nulls_read, "null"), counted(Some(column.nans), "NaN")];
    let in_rows_read = Vec::from_iter(counts.into_iter().flatten());
    if !in_rows_read.is_empty() {
        text += &format!(" with {}", in_rows_read.join(" and "));
    }
    if let Some(read) =
        column.rows_read.filter(|_| column.range.is_some() || !in_rows_read.is_empty())
    {
        text += &format!(" in the first {read} rows");
    }
    text.extend(counted(column.nulls, "null").map(|nulls| format!(", {nulls}")));
    text
}

fn label_text(label: &Value) -> String {
    match label {
        Value::Null => String::new(),
        Value::Text { start, .. } => start.clone(),
        other => plain(other),
    }
}

/// Its columns are a list, since two may have one label.
fn table_json(table: TableView) -> ValueJson {
    let object = |type_name: &str, fields: Vec<(&str, Option<ValueJson>)>| {
        let known = fields.into_iter().filter_map(|(name, field)| Some((name.to_owned(), field?)));
        let contents = ValueContents::Object { fields: OrderedMap(known.collect()) };
        ValueJson::Typed { r#type: type_name.to_owned(), contents: Some(Box::new(contents)) }
    };
    let number = |count: Option<u64>| count.map(|count| ValueJson::Number(count.into()));
    let column_json = |(label, column): (&Value, Option<ColumnView>)| {
        let mut fields = vec![("name", Some(json(label)))];
        let Some(column) = column else { return object("unreadable", fields) };
        fields.extend([
            ("first", Some(ValueJson::List(column.first_cells.iter().map(json).collect()))),
            ("nulls", number(column.nulls)),
            ("rows_read", number(column.rows_read)),
            ("nulls_read", number(column.nulls_read)),
            ("nans", number(Some(column.nans).filter(|&nans| nans > 0))),
            ("min", column.range.map(|[least, _]| json(least))),
            ("max", column.range.map(|[_, greatest]| json(greatest))),
        ]);
        object(column.type_name, fields)
    };
    let columns = table.columns().map(column_json);
    let index = Vec::from_iter(table.index().map(column_json));
    let fields = vec![
        ("rows", number(Some(table.rows))),
        ("width", number(table.width)),
        ("columns", Some(ValueJson::List(columns.collect()))),
        ("index", (!index.is_empty()).then_some(ValueJson::List(index))),
    ];
    object(table.type_name, fields)
}

/// Text that was cut stays a string; [`is_cut_text`] tells.
pub fn json(value: &Value) -> ValueJson {
    if let Some(table) = TableView::of(value) {
        return table_json(table);
    }
    let each = |items: &[Value]| items.iter().map(json).collect();
    let typed = |type_name: &str, contents| ValueJson::Typed {
        r#type: type_name.to_owned(),
        contents: Some(Box::new(contents)),
    };
    let number = |digits: &str, type_name| match digits.parse() {
        Ok(number) => ValueJson::Number(number),
        Err(_) => typed(type_name, ValueContents::Written { value: digits.to_owned() }),
    };
    match *value {
        Value::Unreadable => ValueJson::Typed { r#type: "unreadable".into(), contents: None },
        Value::Null => ValueJson::Null,
        Value::Bool(truth) => ValueJson::Bool(truth),
        Value::Int(int) => ValueJson::Number(int.into()),
        Value::BigInt(ref digits) => number(digits, "int"),
        Value::Decimal(ref digits) => number(digits, "decimal"),
        Value::Float(float) => number(&format!("{float:?}"), "float"),
        Value::Text { ref start, .. } => ValueJson::Text(start.clone()),
        Value::Bytes { ref start, length } => {
            typed("bytes", ValueContents::Bytes { length, start: start.escape_ascii().to_string() })
        }
        Value::Time { kind, seconds, nanos } => {
            let type_name = match kind {
                TimeKind::Date => "date",
                TimeKind::TimeOfDay => "time",
                TimeKind::DateTime => "datetime",
                TimeKind::Duration => "duration",
            };
            typed(type_name, ValueContents::Written { value: time(kind, seconds, nanos) })
        }
        Value::Enum { ref type_name, ref name, ref value } => {
            typed(type_name, ValueContents::Variant { name: name.clone(), value: json(value) })
        }
        Value::Sequence { length, ref items, .. } if items.len() as u64 == length => {
            ValueJson::List(each(items))
        }
        Value::Sequence { ref type_name, length, ref items, ref last } => {
            let last = Some(last.as_deref().map_or(ValueJson::Null, json));
            typed(type_name, ValueContents::Items { length, items: each(items), last })
        }
        Value::Set { ref type_name, length, ref items } => {
            typed(type_name, ValueContents::Items { length, items: each(items), last: None })
        }
        Value::Map { ref type_name, length, ref entries } => {
            let entries = entries.iter().map(|(key, value)| [json(key), json(value)]).collect();
            typed(type_name, ValueContents::Entries { length, entries })
        }
        Value::Object { ref type_name, ref fields } => {
            let fields = fields.iter().map(|(name, value)| (name.clone(), json(value)));
            typed(type_name, ValueContents::Object { fields: OrderedMap(fields.collect()) })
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

    fn printed(value: &Value) -> String {
        escape::json(&json(value))
    }

    #[test]
    fn numbers_keep_their_digits_in_json_and_those_that_json_lacks_are_not_null() {
        let big = "123456789012345678901234567890";
        assert_eq!(printed(&Value::BigInt(big.into())), big);
        assert_eq!(printed(&Value::Decimal("1.10".into())), "1.10");
        assert_eq!(printed(&Value::Float(2.0)), "2.0");
        assert_eq!(printed(&Value::Float(f64::NAN)), r#"{"type":"float","value":"NaN"}"#);
    }

    #[test]
    fn text_says_what_was_not_read_and_cannot_act_on_a_terminal() {
        let items = vec![Value::Text { start: "\x1b\"".into(), length: 9 }];
        let last = Some(Box::new(Value::Int(7)));
        let list = Value::Sequence { type_name: "list".into(), length: 5, items, last };
        assert_eq!(short(&list, 80), r#"["\x1b\""…, …3 more, 7]"#);
        assert!(printed(&list).contains(r#""length":5,"#));
    }

    #[test]
    fn times_read_as_dates_and_one_out_of_range_as_seconds() {
        assert_eq!(time(TimeKind::Date, -86_400, 0), "1969-12-31");
        assert_eq!(time(TimeKind::DateTime, 90, 500_000_000), "1970-01-01T00:01:30.5");
        assert_eq!(time(TimeKind::TimeOfDay, 3600, 0), "01:00:00");
        assert_eq!(time(TimeKind::Date, 1 << 50, 0), "1125899906842624 s");
    }
}
