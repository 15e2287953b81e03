//! Tests of inputs, for pytest.

use std::path::Path;

use runsayer_record::python_literal;
use runsayer_trace::Exit;
use serde_json::Value;

use super::outline::{EntryPoint, TestOutline, TestSteps, TestedProgram, WordPart, is_dotted_name};

/// `way` leads from the file's folder to the one that the program runs in.
pub(super) fn test_file(
    program: &TestedProgram,
    tests: &[TestOutline],
    way: &Path,
) -> Option<String> {
    let way = way.iter().map(|part| format!(" / {}", text(&part.to_string_lossy())));
    let folder = format!("FOLDER = Path(__file__).resolve().parent{}\n", String::from_iter(way));
    let bodies = String::from_iter(tests.iter().map(|outline| {
        let lines = String::from_iter(
            lines_of(program, outline).iter().map(|line| format!("    {line}\n")),
        );
        let fixtures = if let TestSteps::Command { .. } = outline.steps { "tmp_path" } else { "" };
        format!(
            "\n\ndef test_{}({fixtures}):\n    \"\"\"{}\"\"\"\n{lines}",
            outline.name, outline.test.remark
        )
    }));
    let head = match &program.entry {
        _ if tests.is_empty() => return None,
        EntryPoint::Command(_) if program.scrub.is_empty() => {
            format!("import subprocess\nfrom pathlib import Path\n\n{folder}")
        }
        EntryPoint::Command(_) => format!(
            "import re\nimport subprocess\nfrom pathlib import Path\n\n{folder}\n\n\
             def scrubbed(output):\n    for pattern in [{}]:\n        \
             output = re.sub(pattern, b\"\", output)\n    return output\n",
            joined(program.scrub.iter().map(|pattern| bytes(pattern.as_bytes())))
        ),
        EntryPoint::Function { module, name, is_compiled: false, .. }
            if is_dotted_name(module) && is_dotted_name(name) =>
        {
            let needs = |is_needed: fn(&Result<Value, String>, bool) -> bool, line| {
                let has_it = tests.iter().any(|outline| {
                    matches!(&outline.steps, TestSteps::Call { result, is_plain, .. } if is_needed(result, *is_plain))
                });
                if has_it { line } else { "" }
            };
            let json = needs(|result, is_plain| result.is_ok() && !is_plain, "import json\n\n");
            format!("{json}import {module}\n")
        }
        EntryPoint::Function { .. } => return None,
    };
    Some(format!("\"\"\"Inputs that show a fault or a change.\"\"\"\n\n{head}{bodies}"))
}

fn lines_of(program: &TestedProgram, TestOutline { test, steps, .. }: &TestOutline) -> Vec<String> {
    let relation = if test.is_right { "==" } else { "!=" };
    match (steps, &program.entry) {
        (
            TestSteps::Call { arguments, result, is_plain },
            EntryPoint::Function { module, name, .. },
        ) => {
            let arguments = literal(&Value::Object(arguments.clone()));
            let call = format!("{module}.{name}(**{arguments})");
            match result {
                Ok(result) => {
                    let subject = if *is_plain {
                        "result"
                    } else {
                        "json.loads(json.dumps(result, default=str))"
                    };
                    vec![
                        format!("result = {call}"),
                        format!("assert {subject} {relation} {}", literal(result)),
                    ]
                }
                Err(kind) => vec![
                    "raised = None".into(),
                    "try:".into(),
                    format!("    {call}"),
                    "except Exception as error:".into(),
                    "    raised = type(error).__name__".into(),
                    format!("assert raised {relation} {}", text(kind)),
                ],
            }
        }
        (
            TestSteps::Command {
                words,
                file_name,
                shown_path,
                reads_stdin,
                result_file,
                output,
                is_partial,
            },
            _,
        ) => {
            let part = |part: &WordPart| match part {
                WordPart::Text(own) => text(own),
                WordPart::InputFile => "str(file)".into(),
                WordPart::OutFile => "str(out)".into(),
            };
            let word = |parts: &Vec<WordPart>| Vec::from_iter(parts.iter().map(part)).join(" + ");
            let mut lines = vec![
                format!("file = tmp_path / {}", text(file_name)),
                format!("file.write_bytes({})", bytes(&test.case.input)),
            ];
            if words.iter().flatten().any(|part| *part == WordPart::OutFile) {
                lines.push("out = file.with_name(file.name + \".out\")".into());
            }
            let stdin = if *reads_stdin { "file.read_bytes()" } else { "b\"\"" };
            lines.push(format!("command = [{}]", joined(words.iter().map(word))));
            lines.push(format!("ran = subprocess.run(command, input={stdin}, cwd=FOLDER, capture_output=True, timeout=60)"));
            let status = match test.known.exit {
                Exit::Code(code) => code,
                Exit::Signal(signal) => -signal,
                // It is enough that it ends.
                _ => return lines,
            };
            let mut actual = match result_file {
                Some(WordPart::OutFile) => "out.read_bytes()",
                Some(_) => "file.read_bytes()",
                None => "ran.stdout",
            }
            .to_owned();
            actual.extend(
                shown_path.map(|path| format!(".replace(bytes(file), {})", bytes(path.as_bytes()))),
            );
            let [actual, known] = [actual, bytes(output)]
                .map(|own| if program.scrub.is_empty() { own } else { format!("scrubbed({own})") });
            lines.push(format!("output = {actual}"));
            lines.push(match is_partial {
                true => format!("assert ran.returncode == {status} and {known} in output"),
                false => format!("assert (ran.returncode, output) {relation} ({status}, {known})"),
            });
            lines
        }
        _ => unreachable!("the steps were made for this entry point"),
    }
}

fn joined(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn text(text: &str) -> String {
    python_literal(text, false)
}

fn bytes(bytes: &[u8]) -> String {
    format!("b{}", python_literal(&String::from_iter(bytes.iter().copied().map(char::from)), true))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(own) => text(own),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(literal))),
        Value::Object(members) => {
            let member = |(name, own): (&String, _)| format!("{}: {}", text(name), literal(own));
            format!("{{{}}}", joined(members.iter().map(member)))
        }
    }
}
