//! A run's input and output, as text and as values with parts.

use std::borrow::Cow;
use std::cell::OnceCell;

use runsayer_trace::{Output, Run, Value, mask};
use serde_json::Value as Json;

use super::csv_text;
use super::id::TextHash;
use super::json_values::{self, list};
use super::typed_documents::{self, DocumentContents};
use super::variable::{FactVariable, VariableClass, VariableRole};

/// Only this much of each is looked at, apart from its size, its columns and typed JSON.
const MOST_BYTES: usize = 1 << 15;

pub(crate) struct RunDocument<'r> {
    pub name: &'static str,
    pub role: VariableRole,
    pub size: u64,
    /// It is the input or result of a call, request or row.
    pub(super) is_typed: bool,
    run: &'r Run,
    bytes: &'r [u8],
    /// None if it is cut short, or nested too deeply.
    typed_json: OnceCell<Option<Json>>,
    text: OnceCell<Cow<'r, str>>,
    contents: OnceCell<DocumentContents>,
}

impl<'r> RunDocument<'r> {
    /// The input, then the output: a function's result, else the `{out}` file, else stdout.
    pub fn both(run: &'r Run) -> [Self; 2] {
        let output = run.behaviour.output();
        let document = |name, role, bytes, size, is_typed| {
            let (typed_json, text, contents) = Default::default();
            Self { name, role, size, is_typed, run, bytes, typed_json, text, contents }
        };
        let has_typed_result = run.is_part() && run.behaviour.result.is_some();
        // The store gives no more than this, and a fresh run must have the same facts.
        let start = &output.start[..output.start.len().min(Output::LIMIT)];
        [
            document(
                "input",
                VariableRole::Input,
                &run.input[..],
                run.input.len() as u64,
                run.is_part(),
            ),
            document("output", VariableRole::Output, start, output.length, has_typed_result),
        ]
    }

    pub fn variable(&self) -> FactVariable<'_> {
        let class = VariableClass::of_run(self.role);
        FactVariable::along(None, &self.name, TextHash::EMPTY.then(&self.name), class)
    }

    /// Without the line break at its end. Typed JSON is without its types.
    pub fn text(&self) -> &str {
        let text = self.text.get_or_init(|| {
            if !self.is_typed || !self.start(MOST_BYTES).contains("\"$") {
                return self.start(MOST_BYTES);
            }
            let plain = self.typed_json().map(typed_documents::plain_text).unwrap_or_default();
            String::from_utf8_lossy(&plain.as_bytes()[..plain.len().min(MOST_BYTES)])
                .into_owned()
                .into()
        });
        text.strip_suffix('\n').unwrap_or(text)
    }

    /// What the text says if it is JSON, or else the text with its lines, words and columns.
    pub(super) fn contents(&self) -> &DocumentContents {
        self.contents.get_or_init(|| match self.typed_json() {
            Some(json) if self.role == VariableRole::Input => typed_documents::input(json),
            Some(json) => {
                let input = || serde_json::from_slice(&self.run.input).unwrap_or_default();
                typed_documents::result(json, self.run.behaviour.exit.is_crash(), input)
            }
            None if self.is_typed => DocumentContents::of(Value::Unreadable),
            None => match serde_json::from_str(self.text()) {
                Ok(json) => DocumentContents::of(json_values::ordinary(&json)),
                Err(_) => self.text_contents(),
            },
        })
    }

    fn text_contents(&self) -> DocumentContents {
        let text = self.text();
        let mut fields = vec![("text".to_owned(), Value::text(text))];
        let mut table = None;
        if text.contains('\n') {
            fields.push(("lines".to_owned(), list(text.split('\n'), Value::text)));
        }
        fields.push(("words".to_owned(), list(text.split_whitespace(), Value::text)));
        if let Some(layout) = csv_text::CsvLayout::find(text) {
            let is_whole = self.size <= Output::LIMIT as u64;
            table = Some(layout.read(&self.start(Output::LIMIT), is_whole));
        }
        let whole = Value::Object { type_name: "text".to_owned(), fields };
        DocumentContents { table, ..DocumentContents::of(whole) }
    }

    fn typed_json(&self) -> Option<&Json> {
        let parse = || serde_json::from_str(&self.start(usize::MAX)).ok();
        self.typed_json.get_or_init(|| self.is_typed.then(parse).flatten()).as_ref()
    }

    fn start(&self, most_bytes: usize) -> Cow<'r, str> {
        match mask::anonymous(&self.bytes[..self.bytes.len().min(most_bytes)]) {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }
}
