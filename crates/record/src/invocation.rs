//! A program's command line for one case, with its private files.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use runsayer_trace::{Behaviour, Exit, Output};

use crate::error::{During, Error, Result};
use crate::process::Capturing;
use crate::python;
use crate::setup::{Case, Program};

/// A program as words, in which a case has yet to be put.
pub struct Template {
    pub words: Vec<OsString>,
    /// What the program writes to `{out}` is a function's result.
    is_call: bool,
}

pub struct Invocation {
    pub words: Vec<OsString>,
    pub stdin: PathBuf,
    /// Paths that differ from run to run without being part of the input, and what stands for them.
    pub paths: Vec<(String, &'static str)>,
    private_input: Option<PathBuf>,
    out: Option<PathBuf>,
    is_call: bool,
}

impl Template {
    pub fn new(program: &Program, sources: &[PathBuf]) -> Result<Self> {
        let (words, is_call) = match program {
            Program::Command(words) => (words.clone(), false),
            Program::Call(call) => (python::call_command(call, sources)?, true),
        };
        if words.is_empty() {
            let cause = "there is no command to run; give one after `--`".to_owned();
            return Err(Error::BadCommand { cause });
        }
        Ok(Self { words, is_call })
    }

    /// `private` is an empty folder for as long as the invocation lives.
    pub fn invoke(&self, case: Option<&Case>, private: &Path) -> Result<Invocation> {
        let (out, copy) = (private.join("out"), private.join("input"));
        let file = case.map(|case| case.file.as_ref().unwrap_or(&copy));
        let (mut takes_file, mut takes_field, mut writes_out) = (false, false, false);
        let mut fill = |name: &[u8]| -> Option<&[u8]> {
            if name == b"out" {
                writes_out = true;
                return Some(out.as_os_str().as_bytes());
            }
            if name.is_empty() {
                takes_file = true;
                return Some(file?.as_os_str().as_bytes());
            }
            let (_, text) = case?.fields.iter().find(|(field, _)| field.as_bytes() == name)?;
            takes_field = true;
            Some(text.as_bytes())
        };
        let words = self.words.iter().map(|word| substitute(word, &mut fill)).collect();

        let private_input = case.filter(|case| case.file.is_none()).map(|case| &case.input);
        if let Some(input) = private_input {
            fs::write(&copy, input).during("write an input to a temporary file")?;
        }
        let paths = [(file.filter(|_| takes_file), "{}"), (writes_out.then_some(&out), "{out}")];
        let paths = paths.iter().filter_map(|&(path, name)| Some((path?.to_str()?.into(), name)));
        Ok(Invocation {
            words,
            stdin: file
                .filter(|_| !takes_file && !takes_field)
                .map_or("/dev/null".into(), Into::into),
            paths: paths.collect(),
            private_input: private_input.map(|_| copy.clone()),
            out: writes_out.then_some(out),
            is_call: self.is_call,
        })
    }
}

/// Replaces each `{NAME}` that `fill` knows. `@@` is `{}`, as fuzzers write it.
fn substitute<'v>(word: &OsStr, fill: &mut impl FnMut(&[u8]) -> Option<&'v [u8]>) -> OsString {
    let (mut rest, mut filled) = (word.as_bytes(), Vec::new());
    while let [first, after @ ..] = rest {
        let name = match (first, after) {
            (b'@', [b'@', ..]) => Some(&after[..0]),
            (b'{', _) => after.iter().position(|&byte| byte == b'}').map(|end| &after[..end]),
            _ => None,
        };
        if let Some((name, text)) = name.and_then(|name| Some((name, fill(name)?))) {
            filled.extend_from_slice(text);
            rest = &rest[name.len() + 2..];
        } else {
            filled.push(*first);
            rest = after;
        }
    }
    OsString::from_vec(filled)
}

/// The command, in a process group of its own so that all of it can be stopped.
pub fn command_of(words: &[OsString], folder: &Path) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(folder).process_group(0);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

impl Invocation {
    pub fn command(&self, folder: &Path) -> Result<Command> {
        let stdin = File::open(folder.join(&self.stdin));
        let mut command = command_of(&self.words, folder);
        command.stdin(stdin.during(&format!("open {}", self.stdin.display()))?);
        Ok(command)
    }

    pub fn behaviour(&self, stdout: Output, exit: Exit) -> Behaviour {
        let written = self.out.as_ref().and_then(|out| Capturing::of_file(out).ok());
        let written = written.map(|output| self.without_private_paths(output));
        let (file, result) = if self.is_call { (None, written) } else { (written, None) };
        Behaviour { stdout: self.without_private_paths(stdout), file, result, exit }
    }

    /// A program that prints a path of ours would otherwise never behave the same twice.
    pub fn without_private_paths(&self, mut output: Output) -> Output {
        for (path, name) in [(&self.private_input, "{}"), (&self.out, "{out}")] {
            if let Some(path) = path.as_ref().and_then(|path| path.to_str())
                && let Ok(text) = str::from_utf8(&output.start)
                && !output.is_cut()
                && text.contains(path)
            {
                output = Output::of(text.replace(path, name).as_bytes());
            }
        }
        output
    }
}

impl Drop for Invocation {
    fn drop(&mut self) {
        for path in [&self.private_input, &self.out].into_iter().flatten() {
            // The program may have written nothing, or made a folder.
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invoke(words: &[&str]) -> (Vec<String>, String) {
        let program = Program::Command(words.iter().map(OsString::from).collect());
        let fields = vec![("qty".to_owned(), "{out} 3".to_owned())];
        let case = Case { name: "a".into(), input: vec![], file: Some("in/a".into()), fields };
        let template = Template::new(&program, &[]).unwrap();
        let invocation = template.invoke(Some(&case), Path::new("/nowhere")).unwrap();
        let words = invocation.words.iter().map(|word| word.display().to_string());
        (words.collect(), invocation.stdin.display().to_string())
    }

    #[test]
    fn placeholders_are_filled_once_and_other_braces_stay() {
        let (words, stdin) = invoke(&["p", "--in={}", "@@", "{out}.png", "{qty}", "{x{qty}}", "{"]);
        let filled = ["p", "--in=in/a", "in/a", "/nowhere/out.png", "{out} 3", "{x{out} 3}", "{"];
        assert_eq!((words, stdin.as_str()), (filled.map(String::from).to_vec(), "/dev/null"));
    }

    #[test]
    fn without_a_placeholder_the_input_is_stdin() {
        assert_eq!(invoke(&["p", "{out}"]).1, "in/a");
    }
}
