//! What a test of one input does, whatever language it is written in.

use std::collections::BTreeSet;
use std::path::PathBuf;

use runsayer_job::Error;
use runsayer_record::{Case, Program, RecordingSetup, placeholders};
use runsayer_trace::{Behaviour, Exit, mask, words};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::secrets;

/// The types of a result that JSON shows as they are, and those that it shows as a list or a text.
const PLAIN_TYPES: [&str; 6] = ["None", "bool", "number", "str", "list", "dict"];
const NEARLY_PLAIN_TYPES: [&str; 6] = ["tuple", "Decimal", "date", "datetime", "time", "UUID"];

/// How a test runs the program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestedProgram {
    pub(super) entry: EntryPoint,
    pub(super) folder: PathBuf,
    /// What is left out of a command's output before it is compared.
    pub(super) scrub: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum EntryPoint {
    Command(Vec<String>),
    Function { module: String, name: String, id_field: Option<String>, is_compiled: bool },
}

/// An input with a result that it must have, or must not.
#[derive(Debug)]
pub struct InputTest {
    pub case: Case,
    pub known: Behaviour,
    pub is_right: bool,
    /// The start of the main output is missing.
    pub is_excerpt: bool,
    /// It is none of the user's text, so it may go into a comment.
    pub remark: &'static str,
}

pub(super) struct TestOutline<'t> {
    /// Lower-case words of ASCII, joined by `_`.
    pub name: String,
    pub test: &'t InputTest,
    pub steps: TestSteps<'t>,
}

pub(super) enum TestSteps<'t> {
    Command {
        /// With the row's fields filled in.
        words: Vec<Vec<WordPart>>,
        file_name: &'t str,
        /// What the output has in the place of the file's path, if it has that.
        shown_path: Option<&'t str>,
        reads_stdin: bool,
        /// Where the output is, if that is not stdout.
        result_file: Option<WordPart>,
        output: &'t [u8],
        /// Only a part of the output is known.
        is_partial: bool,
    },
    Call {
        arguments: Map<String, Value>,
        /// Or the type of the error.
        result: Result<Value, String>,
        /// The result equals its JSON.
        is_plain: bool,
    },
}

#[derive(Clone, PartialEq)]
pub(super) enum WordPart {
    Text(String),
    InputFile,
    OutFile,
}

impl TestedProgram {
    /// None for a function whose arguments a test would have to convert or to put in order.
    pub fn of(setup: &RecordingSetup) -> Result<Option<Self>, Error> {
        let entry = match secrets::stored_program(setup)? {
            Program::Command(words) => EntryPoint::Command(
                words.iter().map(|word| word.to_string_lossy().into()).collect(),
            ),
            Program::Call(call) if call.untyped || call.is_compiled() && !call.is_replay => {
                return Ok(None);
            }
            Program::Call(call) => EntryPoint::Function {
                is_compiled: call.is_compiled(),
                module: call.module,
                name: call.function,
                id_field: call.id_field,
            },
        };
        let scrub =
            setup.comparison.scrub_patterns().iter().map(|own| own.as_str().into()).collect();
        Ok(Some(Self { entry, folder: setup.folder.clone(), scrub }))
    }
}

impl InputTest {
    pub fn new(case: Case, known: Behaviour, is_right: bool, remark: &'static str) -> Self {
        Self { case, known, is_right, is_excerpt: false, remark }
    }
}

impl<'t> TestOutline<'t> {
    /// Less those that no test can express.
    pub fn all(program: &TestedProgram, tests: &'t [InputTest]) -> Vec<Self> {
        let mut names = BTreeSet::new();
        let outline = |test: &'t InputTest| {
            let texts = [&test.case.input, &test.known.output().start];
            if texts.iter().any(|text| mask::stands_for_a_secret_in(text))
                || test.is_right && test.known.exit == Exit::TimedOut
            {
                return None;
            }
            let steps = match &program.entry {
                EntryPoint::Command(words) => command_steps(words, test)?,
                EntryPoint::Function { id_field, .. } => call_steps(id_field.as_deref(), test)?,
            };
            let parts = test.case.name.split(|next: char| !next.is_ascii_alphanumeric());
            let name = Vec::from_iter(parts.filter(|part| !part.is_empty()).take(8))
                .join("_")
                .to_lowercase();
            let mut numbered =
                [name.clone()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
            Some(Self { name: numbered.find(|name| names.insert(name.clone()))?, test, steps })
        };
        tests.iter().filter_map(outline).collect()
    }
}

fn command_steps<'t>(words: &[String], test: &'t InputTest) -> Option<TestSteps<'t>> {
    let (case, output) = (&test.case, test.known.output());
    let is_partial = test.is_excerpt || output.is_cut();
    // That a part of a wrong output is still there shows nothing.
    if is_partial && !test.is_right {
        return None;
    }
    let names = Vec::from_iter(words.iter().flat_map(|word| placeholders(word.as_ref())));
    let is_given = |name: &Vec<u8>| {
        name.is_empty() || case.fields.iter().any(|(own, _)| own.as_bytes() == name)
    };
    let words = Vec::from_iter(words.iter().map(|word| parts_of(word, &case.fields)));
    let has_out = words.iter().flatten().any(|part| *part == WordPart::OutFile);
    let path = case.file.as_ref().map_or(Some("{}"), |file| file.to_str());
    Some(TestSteps::Command {
        words,
        file_name: case
            .file
            .as_ref()
            .and_then(|file| file.file_name()?.to_str())
            .unwrap_or("input"),
        shown_path: path
            .filter(|path| output.text().contains(path) && names.iter().any(Vec::is_empty)),
        reads_stdin: !names.iter().any(is_given),
        result_file: test
            .known
            .file
            .as_ref()
            .map(|_| if has_out { WordPart::OutFile } else { WordPart::InputFile }),
        output: &output.start,
        is_partial,
    })
}

fn parts_of(mut word: &str, fields: &[(String, String)]) -> Vec<WordPart> {
    let files =
        [("{}", WordPart::InputFile), ("@@", WordPart::InputFile), ("{out}", WordPart::OutFile)];
    let fields =
        fields.iter().map(|(name, text)| (format!("{{{name}}}"), WordPart::Text(text.clone())));
    let marks =
        Vec::from_iter(files.map(|(mark, part)| (mark.to_owned(), part)).into_iter().chain(fields));
    let mut parts = Vec::new();
    let first = |word: &str| {
        let found =
            marks.iter().filter_map(|(mark, part)| Some((word.find(mark)?, mark.len(), part)));
        found.min_by_key(|&(at, ..)| at)
    };
    while let Some((at, length, part)) = first(word) {
        parts.extend((at > 0).then(|| WordPart::Text(word[..at].into())));
        parts.push(part.clone());
        word = &word[at + length..];
    }
    parts.extend((!word.is_empty() || parts.is_empty()).then(|| WordPart::Text(word.into())));
    parts
}

fn call_steps<'t>(id_field: Option<&str>, test: &InputTest) -> Option<TestSteps<'t>> {
    let json = |text: &[u8]| serde_json::from_slice(text).ok().filter(is_plain);
    let Value::Object(mut arguments) = json(&test.case.input)? else { return None };
    arguments.retain(|name, _| Some(name.as_str()) != id_field);
    let result = json(&test.known.result.as_ref()?.start)?;
    let types =
        test.known.result_types().map(|types| types.text().into_owned()).unwrap_or_default();
    let others =
        words(&types).filter(|word| !PLAIN_TYPES.contains(word) && word.parse::<u64>().is_err());
    let others = Vec::from_iter(others);
    let result = match test.known.exit {
        Exit::Code(0) => Ok(result),
        _ => Err(result["raised"].as_str()?.to_owned()),
    };
    // JSON has made texts of any other keys.
    let is_plain =
        others.is_empty() && !types.contains("dict") && test.known.result_types().is_some();
    let is_readable = others.iter().all(|name| NEARLY_PLAIN_TYPES.contains(name));
    is_readable.then_some(TestSteps::Call { arguments, result, is_plain })
}

/// Typed JSON marks all else with a `$`.
fn is_plain(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_plain),
        Value::Object(members) => {
            members.iter().all(|(name, own)| !name.starts_with('$') && is_plain(own))
        }
        _ => true,
    }
}

/// Whether it may be written into code as it is.
pub(super) fn is_dotted_name(name: &str) -> bool {
    name.split('.').all(|part| {
        part.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && part.chars().all(|next| next.is_alphanumeric() || next == '_')
    })
}
