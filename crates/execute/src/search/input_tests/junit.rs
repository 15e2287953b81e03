//! Tests of inputs, for JUnit 5. They run in the folder that the program ran in.

use std::fmt::Write;
use std::path::Path;

use runsayer_record::{java_literal, package_of_test};
use runsayer_trace::Exit;
use serde_json::Value;

use super::outline::{EntryPoint, TestOutline, TestSteps, TestedProgram, WordPart, is_dotted_name};

/// A class has no room for a longer constant.
const LONGEST_TEXT: usize = 30_000;

const COMMAND_HEAD: &str = "\
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.*;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
";

const CALL_HEAD: &str = "\
import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;
";

const COMMAND_HELPERS: &str = "\
    @TempDir Path folder;

    private int run(File stdin, String... command) throws Exception {
        Process process = new ProcessBuilder(command).redirectInput(stdin)
                .redirectOutput(folder.resolve(\".stdout\").toFile())
                .redirectError(folder.resolve(\".stderr\").toFile()).start();
        boolean hasEnded = process.waitFor(60, TimeUnit.SECONDS);
        process.destroyForcibly();
        assertTrue(hasEnded, \"it does not end\");
        return process.exitValue();
    }

    /** With a character for each byte. */
    private static String read(Path file) throws Exception {
        return new String(Files.readAllBytes(file), ISO_8859_1);
    }
";

pub(super) fn test_file(
    program: &TestedProgram,
    tests: &[TestOutline],
    file: &Path,
) -> Option<String> {
    let class =
        file.file_stem()?.to_str().filter(|name| is_dotted_name(name) && !name.contains('.'))?;
    let mut bodies = String::new();
    for outline in tests {
        let Some(lines) = lines_of(program, outline) else { continue };
        let lines = String::from_iter(lines.iter().map(|line| format!("        {line}\n")));
        let (name, remark) = (&outline.name, outline.test.remark);
        let _ = write!(
            bodies,
            "\n    /** {remark} */\n    @Test\n    void test_{name}() throws Exception {{\n{lines}    }}\n"
        );
    }
    let (head, helpers, package) = match &program.entry {
        EntryPoint::Command(_) => (
            COMMAND_HEAD,
            format!("    {COMMAND_HELPERS}"),
            Some(package_of_test(file)).filter(|own| !own.is_empty()),
        ),
        // The method may be visible only in its own package.
        EntryPoint::Function { module, .. } => (
            CALL_HEAD,
            String::new(),
            module.rsplit_once('.').map(|(package, _)| package.to_owned()),
        ),
    };
    let package =
        package.filter(|name| is_dotted_name(name)).map(|name| format!("package {name};\n\n"));
    (!bodies.is_empty()).then(|| {
        let package = package.unwrap_or_default();
        format!("{package}{head}\n/** Inputs that show a fault or a change. */\nclass {class} {{\n{helpers}{bodies}}}\n")
    })
}

fn lines_of(
    program: &TestedProgram,
    TestOutline { test, steps, .. }: &TestOutline,
) -> Option<Vec<String>> {
    let assertion = if test.is_right { "assertEquals" } else { "assertNotEquals" };
    if test.case.input.len().max(test.known.output().start.len()) > LONGEST_TEXT {
        return None;
    }
    match (steps, &program.entry) {
        (
            TestSteps::Call { arguments, result, .. },
            EntryPoint::Function { module, name, is_compiled: true, .. },
        ) => {
            let method = name.split('(').next()?.rsplit('.').next()?;
            let callee = Some(format!("{}.{method}", module.replace('$', ".")))
                .filter(|own| is_dotted_name(own))?;
            let arguments = arguments.values().map(literal).collect::<Option<Vec<_>>>()?;
            let call = format!("{callee}({})", arguments.join(", "));
            Some(match result {
                // As text, an `int` equals a `long`.
                Ok(Value::Null | Value::Array(_) | Value::Object(_)) => return None,
                Ok(Value::Number(number)) if number.as_str().contains(['.', 'e', 'E']) => {
                    vec![format!("{assertion}({number}, Double.parseDouble(\"\" + {call}));")]
                }
                Ok(result) => {
                    let shown = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
                    vec![format!("{assertion}({}, \"\" + {call});", text(&shown))]
                }
                Err(kind) => vec![
                    "String raised = null;".into(),
                    "try {".into(),
                    format!("    {call};"),
                    "} catch (Throwable error) {".into(),
                    "    raised = error.getClass().getSimpleName();".into(),
                    "}".into(),
                    format!("{assertion}({}, raised);", text(kind.rsplit(['.', '$']).next()?)),
                ],
            })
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
                WordPart::InputFile => "file.toString()".into(),
                WordPart::OutFile => "file + \".out\"".into(),
            };
            let word = |parts: &Vec<WordPart>| Vec::from_iter(parts.iter().map(part)).join(" + ");
            let stdin = if *reads_stdin { "file.toFile()" } else { "new File(\"/dev/null\")" };
            let mut lines = vec![
                format!("Path file = folder.resolve({});", text(file_name)),
                format!("Files.write(file, {}.getBytes(ISO_8859_1));", bytes(&test.case.input)),
                format!(
                    "int status = run({stdin}, {});",
                    Vec::from_iter(words.iter().map(word)).join(", ")
                ),
            ];
            let status = match test.known.exit {
                Exit::Code(code) => code,
                Exit::Signal(signal) => 128 + signal,
                // It is enough that it ends.
                _ => return Some(lines),
            };
            let mut actual = match result_file {
                Some(WordPart::OutFile) => "read(folder.resolve(file + \".out\"))",
                Some(_) => "read(file)",
                None => "read(folder.resolve(\".stdout\"))",
            }
            .to_owned();
            actual.extend(
                shown_path
                    .map(|path| format!(".replace(file.toString(), {})", bytes(path.as_bytes()))),
            );
            let scrub = String::from_iter(
                program.scrub.iter().map(|own| format!(".replaceAll({}, \"\")", text(own))),
            );
            let known = bytes(output) + &scrub;
            lines.push(format!("String output = {actual}{scrub};"));
            lines.push(match is_partial {
                true => format!("assertTrue(status == {status} && output.contains({known}), output);"),
                false => format!("{assertion}(\"exit {status}: \" + {known}, \"exit \" + status + \": \" + output);"),
            });
            Some(lines)
        }
        _ => None,
    }
}

/// None for a container, whose Java type its JSON does not show.
fn literal(value: &Value) -> Option<String> {
    Some(match value {
        Value::Array(_) | Value::Object(_) => return None,
        Value::String(own) => text(own),
        Value::Number(number) if number.as_i64().is_some_and(|own| i32::try_from(own).is_err()) => {
            format!("{number}L")
        }
        other => other.to_string(),
    })
}

fn text(text: &str) -> String {
    java_literal(text, '"')
}

fn bytes(bytes: &[u8]) -> String {
    text(&String::from_iter(bytes.iter().copied().map(char::from)))
}
