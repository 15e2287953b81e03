//! What went into a run and came out of it, in the terms of its kind: a call, a request, a row or a
//! whole input. The terminal and the page both show these.

use runsayer_job::crash;
use runsayer_job::runs::RunDetails;
use runsayer_store::Entry;
use runsayer_trace::typed_json::{CHANGED, DELETED, NAME, RETURNED, TYPE, VALUE, YIELDED};
use runsayer_trace::{Behaviour, Exit, Output, Split};
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::excerpt::{self, ExcerptLimits};
use crate::notation::{self, WrittenValue};
use crate::table::SmallTable;
use crate::{escape, words};

/// A row of more columns than this is unlikely to fit the screen.
const WIDE_ROW: usize = 8;
/// What clients send with every request. One that ends in a dash is the start of a name.
const ROUTINE_HEADERS: [&str; 8] = [
    "accept-charset",
    "accept-language",
    "cache-control",
    "dnt",
    "pragma",
    "sec-",
    "upgrade-insecure-requests",
    "user-agent",
];

/// The parts of a run that a person judges it by.
#[derive(Clone, Copy)]
pub(crate) struct RunContents<'r> {
    pub split: Option<&'r Split>,
    pub input: &'r [u8],
    pub behaviour: &'r Behaviour,
    pub stderr: &'r Output,
}

pub(crate) struct Section<'r> {
    pub kind: SectionKind,
    pub title: String,
    pub body: SectionBody<'r>,
}

/// Two runs' sections of one kind are compared with each other.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SectionKind {
    Input,
    Yielded,
    Output,
    Changed,
    /// Where that is not the main output.
    Stdout,
    Stderr,
}

pub(crate) enum SectionBody<'r> {
    /// `length` is that of the whole, of which `start` was kept. It has a table if it is CSV.
    Text {
        start: &'r [u8],
        length: u64,
        table: Option<SmallTable>,
    },
    /// Each after its label.
    Values(Vec<(String, WrittenValue)>),
    Rows(SmallTable),
}

impl<'r> RunContents<'r> {
    pub fn of(RunDetails { run, split, .. }: &'r RunDetails) -> Self {
        Self {
            split: split.as_ref(),
            input: &run.input,
            behaviour: &run.behaviour,
            stderr: &run.stderr,
        }
    }

    /// What is not in the form of its kind, as a result that was cut is not, stays text.
    pub fn sections(self) -> Vec<Section<'r>> {
        use SectionKind::{Input, Output, Stderr, Stdout};
        let Self { split, input, behaviour, stderr } = self;
        let is_part = split.is_some() || behaviour.result.is_some();
        let parsed = |bytes: &[u8]| is_part.then(|| serde_json::from_slice::<Json>(bytes).ok())?;
        let given = parsed(input);
        let result = behaviour.result.as_ref().and_then(|result| parsed(&result.start));
        let (given, result, exit) = (given.as_ref(), result.as_ref(), behaviour.exit);
        let rows = |kind, title: &str, json: Option<&Json>| {
            let body = match json? {
                Json::Null => {
                    SectionBody::Values(vec![(String::new(), WrittenValue::word("<no row>"))])
                }
                json => SmallTable::of_json(json).map_or_else(|| value(json), SectionBody::Rows),
            };
            Some(Section::new(kind, title, body))
        };
        let (first, outcome) = match split {
            Some(Split::Requests) => {
                (given.and_then(request), result.and_then(response).map(|one| vec![one]))
            }
            Some(Split::Rows(_)) => {
                let made_first = result.zip(given).and_then(|(row, given)| made_first(row, given));
                let output = rows(Output, "Output", made_first.as_ref().or(result));
                (rows(Input, "Input", given), output.map(|one| vec![one]))
            }
            _ => (given.and_then(arguments), result.map(|result| outcome(result, given, exit))),
        };
        let whole =
            |output: &'r runsayer_trace::Output| SectionBody::text(&output.start, output.length);
        let first = first.unwrap_or_else(|| {
            Section::new(Input, "Input", SectionBody::text(input, input.len() as u64))
        });
        let mut sections = vec![first];
        sections.extend(outcome.unwrap_or_else(|| {
            vec![Section::new(
                Output,
                &format!("Output ({})", words::exit(exit)),
                whole(behaviour.output()),
            )]
        }));
        if behaviour.stdout.length > 0 && (behaviour.result.is_some() || behaviour.file.is_some()) {
            sections.push(Section::new(
                Stdout,
                if is_part { "Printed" } else { "Stdout" },
                whole(&behaviour.stdout),
            ));
        }
        if stderr.length > 0 {
            let body =
                SectionBody::Text { start: &stderr.start, length: stderr.length, table: None };
            sections.push(Section::new(Stderr, "Stderr", body));
        }
        sections
    }

    /// The sections for a person who is asked about the run. `show` has all the headers.
    pub fn sections_to_judge(self) -> Vec<Section<'r>> {
        let mut sections = self.sections();
        if let (Some(Split::Requests), SectionBody::Values(lines)) =
            (self.split, &mut sections[0].body)
        {
            lines
                .retain(|(label, value)| !is_routine(label.trim_end_matches(": "), &value.whole()));
        }
        sections
    }

    /// What went in and what came out, each on a line of about `width` characters. None unless
    /// both are values.
    pub fn briefly(self, width: usize) -> Option<[String; 2]> {
        let mut sides = [Vec::new(), Vec::new()];
        for Section { kind, title, body } in self.sections_to_judge() {
            let values = match (kind, body) {
                (_, SectionBody::Values(values)) => values,
                (SectionKind::Stdout | SectionKind::Stderr, _) => continue,
                _ => return None,
            };
            let one =
                |(label, value): &(String, WrittenValue)| label.clone() + &value.within(width / 2);
            let text = Vec::from_iter(values.iter().map(one)).join(", ");
            let is_plain = kind == SectionKind::Input || title == "Returned";
            let text = if is_plain { text } else { format!("{} {text}", title.to_lowercase()) };
            sides[usize::from(kind != SectionKind::Input)].push(text);
        }
        Some(sides.map(|side| escape::clipped(&side.join("; "), width)))
    }

    /// Its sections, indented below a line that names it.
    pub fn text(self, sections: &[Section], limits: &ExcerptLimits) -> String {
        let one = |section: &Section| {
            if section.kind != SectionKind::Stderr {
                return section.text(limits);
            }
            let text =
                section.text(&ExcerptLimits { lines: limits.lines.div_ceil(2).max(3), ..*limits });
            // In a JVM's stack trace, the message stands neither first nor last.
            let complaint =
                crash::complaint(self.stderr).filter(|_| self.behaviour.exit.is_crash());
            let complaint = complaint.map(|line| escape::line(&line.replace('\t', "    ")));
            match complaint.filter(|line| !text.contains(line)) {
                Some(line) => format!("{text}  Last on stderr\n    {line}\n"),
                None => text,
            }
        };
        sections.iter().map(one).collect()
    }
}

impl<'r> Section<'r> {
    fn new(kind: SectionKind, title: &str, body: SectionBody<'r>) -> Self {
        Self { kind, title: title.to_owned(), body }
    }

    fn text(&self, limits: &ExcerptLimits) -> String {
        let title = &self.title;
        if let SectionBody::Text { start, length, table: None } = self.body {
            return excerpt::titled(title, start, length, limits);
        }
        let lines = self.body.lines(limits);
        let is_phrase =
            matches!(self.body, SectionBody::Values(_)) && self.kind != SectionKind::Input;
        match &lines[..] {
            [] => format!("  {title}: none\n"),
            [line] if is_phrase && title.len() + line.chars().count() < limits.columns => {
                format!("  {title} {line}\n")
            }
            _ => format!("  {title}\n{}", excerpt::indented(&lines, "    ")),
        }
    }
}

impl<'r> SectionBody<'r> {
    fn text(start: &'r [u8], length: u64) -> Self {
        let table = (start.len() as u64 == length).then(|| SmallTable::of_csv(start)).flatten();
        Self::Text { start, length, table }
    }

    /// Without limits, CSV is the text that it is, with its quotes and separators.
    pub fn lines(&self, limits: &ExcerptLimits) -> Vec<String> {
        match self {
            Self::Text { table: Some(table), .. } if limits.lines < usize::MAX => {
                table.lines(limits)
            }
            Self::Text { start, length, .. } => excerpt::lines(start, *length, limits),
            Self::Values(values) => notation::lines(values, limits),
            Self::Rows(table) => table.lines(limits),
        }
    }
}

/// How often a call, request or row was seen and where, unless there is nothing to say.
pub(crate) fn origin(entry: &Entry, split: Option<&Split>) -> Option<String> {
    let (part, noun) = (entry.provenance.part()?, split?.noun());
    let source = part.source.as_ref().map(|source| escape::clipped(source, 200));
    let count = words::grouped(part.count as usize);
    match (part.count, source) {
        (..=1, None) => None,
        (..=1, Some(source)) => Some(format!("from {source}")),
        (_, None) => Some(format!("{count} equal {noun}s")),
        (_, Some(source)) => Some(format!("{count} equal {noun}s, the first from {source}")),
    }
}

/// A wide row with its new and changed columns first, since those are the ones to be judged.
fn made_first(row: &Json, given: &Json) -> Option<Json> {
    let row = row.as_object().filter(|row| row.len() > WIDE_ROW)?;
    let mut cells = Vec::from_iter(row.clone());
    cells.sort_by_key(|(column, cell)| {
        let is_same_number = |old: &Json| old.is_number() && old.as_f64() == cell.as_f64();
        given.get(column).is_some_and(|old| old == cell || is_same_number(old))
    });
    Some(cells.into_iter().collect())
}

fn value(json: &Json) -> SectionBody<'static> {
    SectionBody::Values(vec![(String::new(), WrittenValue::of(json))])
}

fn named((name, json): (&String, &Json)) -> (String, WrittenValue) {
    (format!("{} = ", escape::line(name)), WrittenValue::of(json))
}

fn arguments(input: &Json) -> Option<Section<'static>> {
    let body = SectionBody::Values(input.as_object()?.iter().map(named).collect());
    Some(Section::new(SectionKind::Input, "Arguments", body))
}

/// What a call yielded, returned or raised, and changed.
fn outcome(result: &Json, input: Option<&Json>, exit: Exit) -> Vec<Section<'static>> {
    let returned = |json| Section::new(SectionKind::Output, "Returned", value(json));
    let Some(fields) = result.as_object() else { return vec![returned(result)] };
    // A function may return a map that looks like an exception.
    let raised = fields.get("raised").and_then(Json::as_str).filter(|_| exit != Exit::Code(0));
    let is_special = |name: &str| [RETURNED, YIELDED, CHANGED].contains(&name);
    if raised.is_none() && (fields.is_empty() || !fields.keys().all(|name| is_special(name))) {
        return vec![returned(result)];
    }
    let yielded =
        fields.get(YIELDED).map(|json| Section::new(SectionKind::Yielded, "Yielded", value(json)));
    let raised = raised.map(|kind| {
        let message = fields.get("message").and_then(Json::as_str).filter(|text| !text.is_empty());
        let error = message.map_or(kind.to_owned(), |message| format!("{kind}: {message}"));
        let rest = fields.iter().filter(|(name, _)| {
            !is_special(name) && !["raised", "message"].contains(&name.as_str())
        });
        let lines =
            [(String::new(), WrittenValue::word(&error))].into_iter().chain(rest.map(named));
        Section::new(SectionKind::Output, "Raised", SectionBody::Values(lines.collect()))
    });
    let changed = fields.get(CHANGED).map(|changes| {
        let mut lines = Vec::new();
        list_changes(String::new(), input, changes, &mut lines);
        Section::new(SectionKind::Changed, "Changed", SectionBody::Values(lines))
    });
    [yielded, fields.get(RETURNED).map(returned), raised, changed].into_iter().flatten().collect()
}

/// Of an object that was there before, `new` has only the fields that differ.
fn list_changes(
    path: String,
    old: Option<&Json>,
    new: &Json,
    lines: &mut Vec<(String, WrittenValue)>,
) {
    let is_marked = |fields: &Map<String, Json>| fields.keys().any(|name| name.starts_with('$'));
    let old = old
        .and_then(Json::as_object)
        .filter(|old| !old.contains_key(VALUE) && !old.contains_key(NAME));
    match (old, new.as_object()) {
        (_, Some(fields)) if fields.len() == 1 && fields.contains_key(DELETED) => {
            lines.push((format!("{path} "), WrittenValue::word("by deleting it")));
        }
        (Some(old), Some(fields)) if !fields.is_empty() && !is_marked(fields) => {
            for (name, field) in fields {
                let path = match (path.is_empty(), old.contains_key(TYPE)) {
                    (true, _) => escape::line(name),
                    (false, true) => format!("{path}.{}", escape::line(name)),
                    (false, false) => {
                        format!("{path}[{}]", WrittenValue::of(&name.as_str().into()).whole())
                    }
                };
                list_changes(path, old.get(name), field, lines);
            }
        }
        _ if path.is_empty() => lines.push(("its arguments to ".to_owned(), WrittenValue::of(new))),
        _ => lines.push((format!("{path} to "), WrittenValue::of(new))),
    }
}

fn request(input: &Json) -> Option<Section<'static>> {
    let text = |name| input.get(name).and_then(Json::as_str);
    let query = text("query").filter(|query| !query.is_empty()).map(|query| format!("?{query}"));
    let line = format!("{} {}{}", text("method")?, text("path")?, query.unwrap_or_default());
    let mut lines = vec![(String::new(), WrittenValue::word(&line))];
    lines.extend(message(input.as_object()?, &["method", "path", "query"]));
    Some(Section::new(SectionKind::Input, "Request", SectionBody::Values(lines)))
}

/// A client that accepts one type alone, or names another site, is asking for something.
fn is_routine(header: &str, value: &str) -> bool {
    match header {
        "accept" => value.contains("*/*"),
        "origin" | "referer" => value.starts_with("{origin}"),
        _ => ROUTINE_HEADERS
            .iter()
            .any(|own| header == *own || own.ends_with('-') && header.starts_with(own)),
    }
}

fn response(result: &Json) -> Option<Section<'static>> {
    let mut lines =
        vec![(String::new(), WrittenValue::word(&result.get("status")?.as_u64()?.to_string()))];
    lines.extend(message(result.as_object()?, &["status"]));
    Some(Section::new(SectionKind::Output, "Response", SectionBody::Values(lines)))
}

/// The headers, the body, and any field besides those of the `first` line.
fn message(fields: &Map<String, Json>, first: &[&str]) -> Vec<(String, WrittenValue)> {
    let header = |(name, value): (&String, &Json)| {
        let value = value.as_str().map_or_else(|| WrittenValue::of(value), WrittenValue::word);
        (format!("{}: ", escape::line(name)), value)
    };
    let lines = |(name, value): (&String, &Json)| match (name.as_str(), value) {
        ("headers", Json::Object(headers)) => headers.iter().map(header).collect(),
        ("body", _) => vec![(String::new(), WrittenValue::of(value))],
        _ => vec![named((name, value))],
    };
    fields.iter().filter(|(name, _)| !first.contains(&name.as_str())).flat_map(lines).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::excerpt::SCREENFUL;

    fn shown(split: Split, input: &str, result: &str, code: i32) -> String {
        let (stdout, result) = (Output::default(), Some(Output::of(result.as_bytes())));
        let behaviour = &Behaviour { stdout, file: None, result, exit: Exit::Code(code) };
        let (split, stderr) = (Some(&split), &Output::default());
        let contents = RunContents { split, input: input.as_bytes(), behaviour, stderr };
        contents.text(&contents.sections(), &SCREENFUL)
    }

    #[test]
    fn a_change_is_named_by_its_path_and_a_new_map_stays_whole() {
        let input = r#"{"self":{"$type":"Cart","total":0,"by":{"a":1},"new":null}}"#;
        let result = r#"{"raised":"KeyError","message":"'b'","$changed":{"self":{"total":12,
            "by":{"a":{"$deleted":true}},"new":{"x":1}}}}"#;
        let text = shown(Split::Calls("add".into()), input, result, 1);
        let expected = "  Raised KeyError: 'b'\n  Changed\n    self.total to 12\n    \
                        self.by[\"a\"] by deleting it\n    self.new to {\"x\": 1}\n";
        assert!(text.ends_with(expected), "{text}");
    }

    #[test]
    fn a_returned_map_that_looks_like_an_exception_is_not_one() {
        let text = shown(Split::Calls("f".into()), "{}", r#"{"raised":"X","message":"m"}"#, 0);
        assert_eq!(text, "  Arguments: none\n  Returned {\"raised\": \"X\", \"message\": \"m\"}\n");
    }

    #[test]
    fn a_request_reads_as_one_with_its_response() {
        let input = r#"{"method":"POST","path":"/orders","query":"dry=1","headers":{"accept":"*/*"},
            "body":{"qty":3}}"#;
        let text = shown(Split::Requests, input, r#"{"status":201,"body":{"total":30}}"#, 0);
        let expected = "  Request\n    POST /orders?dry=1\n    accept: */*\n    {\"qty\": 3}\n  \
                        Response\n    201\n    {\"total\": 30}\n";
        assert_eq!(text, expected);
    }

    #[test]
    fn a_row_that_was_dropped_says_so() {
        let text = shown(Split::Rows("id".into()), r#"{"id":"a"}"#, "null", 0);
        assert!(text.ends_with("  Output <no row>\n"), "{text}");
    }

    #[test]
    fn a_wide_row_starts_with_the_columns_that_the_job_made() {
        let row = |rest| format!(r#"{{"a":1,"b":2,"c":3,"d":4,"e":5,"f":6,"g":7,{rest}}}"#);
        let text = shown(Split::Rows("a".into()), &row(r#""h":8"#), &row(r#""h":0,"i":9"#), 0);
        assert!(text.contains("Output\n    h  i  a  b"), "{text}");
    }

    #[test]
    fn the_rows_of_a_key_are_tables() {
        let input = r#"[{"id":"a","qty":5},{"id":"a","qty":100}]"#;
        let text = shown(Split::Rows("id".into()), input, r#"{"id":"a","tier":null}"#, 0);
        let expected = "  Input\n    id  qty\n    a     5\n    a   100\n  Output\n    id  tier\n    a   null\n";
        assert_eq!(text, expected);
    }
}
