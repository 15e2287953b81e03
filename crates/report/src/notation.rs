//! The typed JSON of arguments and results, as a person would write it: `Cart(total=Decimal 1.50)`.

use runsayer_trace::typed_json::{NAME, REFERENCE, TYPE, UNCOMPARABLE, VALUE};
use serde_json::{Map, Value as Json};

use crate::excerpt::{self, ExcerptLimits};
use crate::{escape, words};

/// However little room there is, a part of a value that is shown gets so many characters.
const LEAST_ROOM: usize = 24;
/// So many values are listed by name, even on a small screen.
const LEAST_LISTED: usize = 12;

/// A value that can be written in any width. All of its text is safe for a terminal.
pub(crate) struct WrittenValue {
    form: ValueForm,
    /// In characters, whole and on one line.
    size: usize,
}

enum ValueForm {
    Word(String),
    /// Its prefix and its characters, which are not escaped yet.
    Text(&'static str, String),
    /// The items stand between `open` and `close`, each after its label.
    Group {
        open: String,
        items: Vec<(String, WrittenValue)>,
        close: &'static str,
    },
}

impl WrittenValue {
    pub fn of(json: &Json) -> Self {
        match json {
            Json::String(text) => Self::text("", text),
            Json::Array(items) => Self::list("[", items, "]"),
            Json::Object(fields) => Self::object(fields),
            scalar => Self::word(&scalar.to_string()),
        }
    }

    /// Text that stands as it is, without quotes.
    pub fn word(word: &str) -> Self {
        let word = escape::line(word);
        Self { size: word.chars().count(), form: ValueForm::Word(word) }
    }

    fn text(prefix: &'static str, text: &str) -> Self {
        let size = quoted(prefix, text).chars().count();
        Self { size, form: ValueForm::Text(prefix, text.to_owned()) }
    }

    fn group(open: &str, items: Vec<(String, Self)>, close: &'static str) -> Self {
        let open = escape::line(open);
        let inside: usize =
            items.iter().map(|(label, item)| label.chars().count() + item.size + 2).sum();
        let size = open.chars().count() + inside.saturating_sub(2) + close.len();
        Self { size, form: ValueForm::Group { open, items, close } }
    }

    fn list(open: &str, items: &[Json], close: &'static str) -> Self {
        Self::group(open, items.iter().map(|item| (String::new(), Self::of(item))).collect(), close)
    }

    fn entries<'j>(entries: impl Iterator<Item = (Self, &'j Json)>) -> Self {
        let entry = |(key, value): (Self, _)| (key.whole() + ": ", Self::of(value));
        Self::group("{", entries.map(entry).collect(), "}")
    }

    fn object(fields: &Map<String, Json>) -> Self {
        let text = |key| fields.get(key).and_then(Json::as_str);
        match (text(TYPE), fields.len()) {
            (None, 1) if text(REFERENCE).is_some() => {
                let pointer = text(REFERENCE).unwrap_or_default();
                Self::word(&format!("<the same as {}>", path_of(pointer)))
            }
            (None, 1) if text(UNCOMPARABLE).is_some() => {
                Self::word(&format!("<not read: {}>", text(UNCOMPARABLE).unwrap_or_default()))
            }
            (None, _) => {
                Self::entries(fields.iter().map(|(key, value)| (Self::text("", key), value)))
            }
            (Some(kind), count) => {
                let sole = |key| fields.get(key).filter(|_| count == 2);
                let member = sole(NAME).and_then(Json::as_str).map(|name| match kind {
                    "class" | "type" | "function" | "module" => {
                        Self::word(&format!("{kind} {name}"))
                    }
                    _ => Self::word(&format!("{kind}.{name}")),
                });
                let built_in = || Self::built_in(kind, sole(VALUE)?);
                member.or_else(built_in).unwrap_or_else(|| Self::instance(kind, fields))
            }
        }
    }

    fn built_in(kind: &str, value: &Json) -> Option<Self> {
        let digits = || value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Some(match (kind, value) {
            ("tuple", Json::Array(items)) if items.len() == 1 => Self::list("(", items, ",)"),
            ("tuple", Json::Array(items)) => Self::list("(", items, ")"),
            ("set", Json::Array(items)) if items.is_empty() => Self::word("set()"),
            ("set", Json::Array(items)) => Self::list("{", items, "}"),
            ("map", Json::Array(pairs)) => {
                let entries = pairs.iter().map(|pair| match &pair.as_array()?[..] {
                    [key, value] => Some((Self::of(key), value)),
                    _ => None,
                });
                Self::entries(entries.collect::<Option<Vec<_>>>()?.into_iter())
            }
            ("bytes", Json::String(bytes)) => Self::text("b", bytes),
            (_, Json::Array(_) | Json::Object(_)) => return None,
            ("decimal", _) => Self::word(&format!("Decimal {}", digits())),
            ("duration", _) => Self::word(&format!("duration {} s", digits())),
            ("date" | "time" | "datetime" | "float", _) => {
                Self::word(&format!("{kind} {}", digits()))
            }
            _ => return None,
        })
    }

    fn instance(kind: &str, fields: &Map<String, Json>) -> Self {
        let field = |(name, value): (&String, &Json)| {
            let label = if name == VALUE { String::new() } else { escape::line(name) + "=" };
            (label, Self::of(value))
        };
        let items = fields.iter().filter(|(name, _)| *name != TYPE).map(field).collect();
        Self::group(&format!("{kind}("), items, ")")
    }

    /// On one line.
    pub fn whole(&self) -> String {
        self.within(self.size)
    }

    /// On one line of about `room` characters, with `…` for what is left out.
    pub fn within(&self, room: usize) -> String {
        let room = room.max(LEAST_ROOM);
        match &self.form {
            ValueForm::Word(word) => escape::clipped(word, room),
            ValueForm::Text(prefix, text) if self.size <= room => quoted(prefix, text),
            ValueForm::Text(prefix, text) => {
                let rest = format!(" ({} characters)", words::grouped(text.chars().count()));
                let start = String::from_iter(text.chars().take(room));
                let room = room.saturating_sub(rest.len()).max(LEAST_ROOM / 2);
                escape::clipped(&quoted(prefix, &start), room) + &rest
            }
            ValueForm::Group { open, items, close } => {
                let open = escape::clipped(open, room.saturating_sub(close.len()));
                let inside = room.saturating_sub(open.chars().count() + close.len());
                // Each field matters, but of a list's items the first stand for the rest.
                let least = if open.ends_with('[') { inside / 2 } else { 0 };
                let most =
                    if self.size <= room { room } else { fair_share(items, inside).max(least) };
                format!("{open}{}{close}", listed(items, most, inside))
            }
        }
    }

    /// Whole, between `before` and `after`, on as many lines as it takes.
    fn spread(&self, before: String, after: &str, width: usize, lines: &mut Vec<String>) {
        let indent = " ".repeat(before.len() - before.trim_start().len());
        let fits = before.chars().count() + self.size + after.len() <= width;
        match &self.form {
            ValueForm::Text(prefix, text) if !fits && text.trim_end().contains('\n') => {
                let starts = [before].into_iter().chain(std::iter::repeat(indent + "  "));
                let parts = starts.zip(text.split_inclusive('\n'));
                lines.extend(parts.map(|(start, part)| start + &quoted(prefix, part)));
                lines.last_mut().into_iter().for_each(|last| *last += after);
            }
            ValueForm::Group { open, items, close } if !fits && !items.is_empty() => {
                lines.push(before + open);
                let is_small =
                    |(label, item): &(String, Self)| label.is_empty() && item.size < LEAST_ROOM;
                let (is_packed, first) = (items.iter().all(is_small), lines.len());
                for (label, item) in items {
                    let has_room =
                        |line: &&mut String| line.chars().count() + item.size + 2 <= width;
                    match lines[first..].last_mut().filter(|_| is_packed).filter(has_room) {
                        Some(line) => *line += &format!(" {},", item.whole()),
                        None => item.spread(format!("{indent}  {label}"), ",", width, lines),
                    }
                }
                lines.push(format!("{indent}{}{after}", close.trim_start_matches(',')));
            }
            _ => lines.push(format!("{before}{}{after}", self.whole())),
        }
    }
}

/// Values after their labels, which are safe already: whole if they fit, and else shortened.
pub(crate) fn lines(values: &[(String, WrittenValue)], limits: &ExcerptLimits) -> Vec<String> {
    let room = limits.lines.saturating_mul(limits.columns);
    if values.iter().map(|(_, value)| value.size).sum::<usize>() <= room {
        let mut lines = Vec::new();
        for (label, value) in values {
            value.spread(label.clone(), "", limits.columns, &mut lines);
        }
        if excerpt::height(&lines, limits.columns) <= limits.lines.max(values.len()) {
            return lines;
        }
    }
    let most = fair_share(values, room).max(limits.columns);
    let room = |label: &String| most.saturating_sub(label.chars().count()).max(LEAST_ROOM);
    let line = |(label, value): &(String, WrittenValue)| {
        escape::clipped(label, limits.columns) + &value.within(room(label))
    };
    let listed = ExcerptLimits { lines: limits.lines.max(LEAST_LISTED), ..*limits };
    let mut lines = excerpt::abridged(values.iter().map(line).collect(), &listed);
    if values.iter().any(|(label, value)| value.size > room(label)) {
        lines.push(format!("… {} has the whole of each value", limits.elsewhere));
    }
    lines
}

/// As many items as fit in `room`, each in at `most` so many characters, and a count of the rest.
fn listed(items: &[(String, WrittenValue)], most: usize, room: usize) -> String {
    let (mut shown, mut used) = (Vec::new(), 0);
    for (label, item) in items {
        let label = escape::clipped(label, most.max(LEAST_ROOM));
        let text = label.clone() + &item.within(most.saturating_sub(label.chars().count()));
        if used + text.chars().count() > room {
            break;
        }
        used += text.chars().count() + ", ".len();
        shown.push(text);
    }
    while shown.len() < items.len() {
        let rest = match (shown.len(), items.len() - shown.len()) {
            (0, _) if !items[0].0.is_empty() => "…".to_owned(),
            (0, all) => format!("…{}", words::count(all, "item")),
            (_, more) => format!("…{more} more"),
        };
        match shown.pop_if(|_| used + rest.chars().count() > room) {
            Some(last) => used -= last.chars().count() + ", ".len(),
            None => {
                shown.push(rest);
                break;
            }
        }
    }
    shown.join(", ")
}

/// The most that one item may take, if all are to fit and the short ones stay whole.
fn fair_share(items: &[(String, WrittenValue)], mut room: usize) -> usize {
    let sizes = items.iter().map(|(label, item)| label.chars().count() + item.size);
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_unstable();
    for (done, &size) in sizes.iter().enumerate() {
        let share = (room / (sizes.len() - done)).saturating_sub(2);
        if size > share {
            return share;
        }
        room -= size + 2;
    }
    sizes.last().copied().unwrap_or(0)
}

fn quoted(prefix: &str, text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"");
    let byte = |c: char| match u8::try_from(c) {
        Ok(byte @ 0x80..) => byte.escape_ascii().to_string(),
        _ => c.to_string(),
    };
    let text = if prefix.is_empty() { text } else { text.chars().map(byte).collect() };
    format!("{prefix}\"{}\"", escape::line(&text))
}

/// `/self/items/0` as `self.items[0]`.
fn path_of(pointer: &str) -> String {
    let steps = pointer.split('/').skip(1).filter(|&step| step != VALUE);
    let step = |step: &str| match step.parse::<usize>() {
        Ok(index) => format!("[{index}]"),
        Err(_) => format!(".{}", step.replace("~1", "/").replace("~0", "~")),
    };
    let path = String::from_iter(steps.map(step));
    if path.is_empty() { "the whole".to_owned() } else { path.trim_start_matches('.').to_owned() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::excerpt::SCREENFUL;

    #[test]
    fn each_type_reads_as_a_person_would_write_it() {
        let typed = |kind: &str, value: Json| json!({"$type": kind, "$value": value});
        for (json, text) in [
            (typed("decimal", json!("1.50")), "Decimal 1.50"),
            (typed("tuple", json!([1])), "(1,)"),
            (typed("set", json!([])), "set()"),
            (typed("map", json!([[1, "a"]])), r#"{1: "a"}"#),
            (typed("bytes", json!("a\u{ff}\n")), r#"b"a\xff\n""#),
            (typed("Name", json!("x")), r#"Name("x")"#),
            (json!({"$type": "Tier", "$name": "GOLD"}), "Tier.GOLD"),
            (json!({"$ref": "/self/items/0"}), "<the same as self.items[0]>"),
            (json!({"$type": "Cart", "items": [{"a": null}]}), r#"Cart(items=[{"a": null}])"#),
        ] {
            assert_eq!(WrittenValue::of(&json).whole(), text);
        }
    }

    #[test]
    fn a_long_field_is_cut_before_a_short_one_after_it() {
        let cart = json!({"$type": "Cart", "items": Vec::from_iter(0..500), "total": 12});
        let text = WrittenValue::of(&cart).within(70);
        assert!(text.starts_with("Cart(items=[0, 1, "), "{text}");
        assert!(text.ends_with(" more], total=12)") && text.chars().count() <= 70, "{text}");
    }

    fn any_json() -> impl Strategy<Value = Json> {
        let key = prop_oneof![r"\$(type|value|name|ref)", "[a\x1b]{0,30}"];
        let text = prop_oneof!["map|set|tuple|bytes|decimal", "[x\x1b\n\u{9b}é]{0,90}"];
        let scalar = prop_oneof![any::<i64>().prop_map(Json::from), text.prop_map(Json::from)];
        scalar.prop_recursive(4, 40, 6, move |inner| {
            let fields = prop::collection::vec((key.clone(), inner.clone()), 0..5);
            let items = prop::collection::vec(inner, 0..6);
            prop_oneof![items.prop_map(Json::from), fields.prop_map(Json::from_iter)]
        })
    }

    proptest! {
        #[test]
        fn a_value_is_safe_and_bounded_and_is_cut_only_if_it_says_so(json in any_json(), rows in 1..9_usize) {
            let value = WrittenValue::of(&json);
            prop_assert_eq!(value.whole().chars().count(), value.size);
            prop_assert!(!value.whole().contains('…'));
            let limits = ExcerptLimits { lines: rows, columns: 60, ..SCREENFUL };
            let lines = lines(&[("x = ".into(), value)], &limits);
            let text = lines.concat();
            prop_assert!(!text.chars().any(char::is_control));
            prop_assert!(excerpt::height(&lines, 60) <= rows + 2, "{lines:#?}");
            prop_assert_eq!(text.contains('…'), text.contains("has the whole"), "{:#?}", lines);
        }
    }
}
