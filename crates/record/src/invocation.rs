//! A program's command line for one case, with its private files.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use runsayer_trace::{Behaviour, Digest, Exit, Output};

use crate::error::{Error, IoContext, Result};
use crate::events::{CallBatch, FinishedCall, hide_paths};
use crate::input_copies::{InputCopies, InputCopy};
use crate::process::OutputCapture;
use crate::setup::{Case, Program};

/// A program as words, in which a case has yet to be put.
pub struct CommandTemplate {
    pub words: Vec<OsString>,
    /// What the program writes to `{out}` is a function's result.
    is_call: bool,
    /// The most bytes of its output that are kept whole.
    pub output_limit: usize,
}

pub struct Invocation<'c> {
    pub words: Vec<OsString>,
    pub stdin: PathBuf,
    /// Paths that differ from run to run without being part of the input, and what stands for them.
    pub paths: Vec<(String, &'static str)>,
    /// Texts of ours that the program may print, and what each stands for.
    private_texts: Vec<[PathBuf; 2]>,
    /// The path of the input's copy, and that of the input as the user wrote it.
    copy_and_original: Option<[PathBuf; 2]>,
    /// The file from which the program reads its input.
    pub input: PathBuf,
    /// With the digest of the input.
    copy: Option<(InputCopy<'c>, Digest)>,
    private_input: Option<PathBuf>,
    out: Option<PathBuf>,
    is_call: bool,
    output_limit: usize,
}

impl CommandTemplate {
    pub fn new(program: &Program, sources: &[PathBuf]) -> Result<Self> {
        let (words, is_call) = match program {
            Program::Command(words) => (words.clone(), false),
            Program::Call(call) => (call.command(sources, false)?, true),
        };
        if words.is_empty() {
            let cause = "there is no command to run; give one after `--`".to_owned();
            return Err(Error::BadCommand { cause });
        }
        Ok(Self { words, is_call, output_limit: Output::WHOLE_LIMIT })
    }

    /// The program runs in `folder`. `private` is an empty folder for as long as the invocation
    /// lives.
    pub fn invoke<'c>(
        &self,
        case: Option<&Case>,
        folder: &Path,
        private: &Path,
        copies: &'c InputCopies,
    ) -> Result<Invocation<'c>> {
        let names: Vec<_> = self.words.iter().flat_map(|word| placeholders(word)).collect();
        let field = |name: &[u8]| case?.fields.iter().find(|(field, _)| field.as_bytes() == name);
        let takes_file = names.iter().any(Vec::is_empty);
        let takes_field = names.iter().any(|name| name != b"out" && field(name).is_some());
        let out = names.iter().any(|name| name == b"out").then(|| private.join("out"));

        let original = case.and_then(|case| Some((case.file.as_deref()?, &case.input)));
        let copy = |(file, input): (&Path, &Vec<u8>)| copies.copy(&folder.join(file), input);
        let copy = original.filter(|_| takes_file).map(copy).transpose()?;
        let mut private_input = None;
        if let Some(case) = case.filter(|_| copy.is_none()) {
            let path = private_input.insert(private.join("input"));
            fs::write(path, &case.input).during("write an input to a temporary file")?;
        }
        let file = copy.as_ref().map(|copy| &copy.path).or(private_input.as_ref());
        let mut fill = |name: &[u8]| match name {
            b"out" => Some(out.as_ref()?.as_os_str().as_bytes()),
            b"" => Some(file?.as_os_str().as_bytes()),
            _ => Some(field(name)?.1.as_bytes()),
        };
        let words = self.words.iter().map(|word| substitute(word, &mut fill)).collect();

        let paths = [(file.filter(|_| takes_file), "{}"), (out.as_ref(), "{out}")];
        let paths = paths.iter().filter_map(|&(path, name)| Some((path?.to_str()?.into(), name)));
        let copied = copy.as_ref().zip(original).map(|(copy, (file, _))| (copy, file));
        let spellings = copied.iter().flat_map(|(copy, file)| copy.spellings(file, folder));
        let others = [(&private_input, "{}"), (&out, "{out}")];
        let others = others.iter().filter_map(|&(path, name)| Some([path.clone()?, name.into()]));
        let stdin = file.filter(|_| !takes_file && !takes_field);
        Ok(Invocation {
            words,
            stdin: stdin.map_or("/dev/null".into(), Into::into),
            paths: paths.collect(),
            private_texts: spellings.chain(others).collect(),
            copy_and_original: copied.map(|(copy, file)| [copy.path.clone(), file.into()]),
            input: file.cloned().unwrap_or_default(),
            copy: copy.zip(case.map(|case| Digest::of(&case.input))),
            private_input,
            out,
            is_call: self.is_call,
            output_limit: self.output_limit,
        })
    }
}

/// What stands between each pair of braces in a word. `@@` gives an empty name.
pub fn placeholders(word: &OsStr) -> Vec<Vec<u8>> {
    let mut names = Vec::new();
    substitute(word, &mut |name| {
        names.push(name.to_vec());
        None
    });
    names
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

impl Invocation<'_> {
    pub fn behaviour(&self, stdout: Output, exit: Exit) -> Behaviour {
        let read = |path| OutputCapture::of_file(path, self.output_limit).ok();
        let written = self.out.as_deref().and_then(read);
        // A formatter's result is what it makes of its input.
        let rewritten = || {
            let (copy, before) =
                self.copy.as_ref().filter(|_| self.out.is_none() && stdout.length == 0)?;
            read(&copy.path).filter(|now| now.digest != *before)
        };
        let written = written.or_else(rewritten).map(|output| self.without_private_paths(output));
        let (file, result) = if self.is_call { types_and_result(written) } else { (written, None) };
        Behaviour { stdout: self.without_private_paths(stdout), file, result, exit }
    }

    /// A call that is given a path of ours would otherwise never have the same input twice.
    pub fn hide_private_paths(&self, batch: &mut CallBatch) {
        for FinishedCall { input, behaviour, stderr, builder, .. } in &mut batch.calls {
            for output in behaviour.outputs_mut().chain([stderr]) {
                *output = self.without_private_paths(std::mem::take(output));
            }
            *input = self.without_private_paths(Output::of(input)).start;
            hide_paths(&mut builder.trace, &self.paths);
        }
    }

    /// A program that prints a path of ours would otherwise never behave the same twice.
    pub fn without_private_paths(&self, output: Output) -> Output {
        let output = self.copy_and_original.iter().fold(output, without_shortened_path);
        self.private_texts.iter().fold(output, |output, texts| {
            let [ours, shown] = texts.each_ref().map(|text| text.as_os_str().as_bytes());
            output.replacing(ours, shown)
        })
    }
}

/// The types and the JSON of a result, which the program writes as two lines. An error has no types.
fn types_and_result(written: Option<Output>) -> (Option<Output>, Option<Output>) {
    let lines = written.as_ref().filter(|written| !written.is_cut()).and_then(|written| {
        let end = written.start.iter().position(|&byte| byte == b'\n')?;
        Some((Output::of(&written.start[end + 1..]), Output::of(&written.start[..end])))
    });
    lines.map_or((None, written), |(types, result)| (Some(types), Some(result)))
}

/// A program may print only the end of a long path, after dots. It had room for the user's own path
/// if that is no longer than what it printed.
fn without_shortened_path(output: Output, paths: &[PathBuf; 2]) -> Output {
    let [copy, own] = paths.each_ref().map(|path| path.as_os_str().as_bytes());
    let is_printed = |end: &[u8]| output.start.contains_str(end);
    let ends = (own.len() + 1..copy.len()).map(|length| &copy[copy.len() - length..]);
    let printed: Vec<_> = ends.take_while(|end| is_printed(end)).collect();
    printed.iter().fold(output, |output, end| output.replacing(&[b"...", *end].concat(), own))
}

impl Drop for Invocation<'_> {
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
        let case = Case { file: Some("in/a".into()), fields, ..Case::default() };
        let (template, copies) =
            (CommandTemplate::new(&program, &[]).unwrap(), InputCopies::new().unwrap());
        let invocation =
            template.invoke(Some(&case), Path::new("/nowhere"), copies.folder(), &copies).unwrap();
        let shown = |word: &OsStr| {
            invocation.without_private_paths(Output::of(word.as_bytes())).text().into_owned()
        };
        let words = invocation.words.iter().map(|word| shown(word)).collect();
        (words, shown(invocation.stdin.as_os_str()))
    }

    #[test]
    fn placeholders_are_filled_once_and_other_braces_stay() {
        let (words, stdin) = invoke(&["p", "--in={}", "@@", "{out}.png", "{qty}", "{x{qty}}", "{"]);
        let filled = ["p", "--in=in/a", "in/a", "{out}.png", "{out} 3", "{x{out} 3}", "{"];
        assert_eq!((words, stdin.as_str()), (filled.map(String::from).to_vec(), "/dev/null"));
    }

    #[test]
    fn the_end_of_the_copys_path_reads_as_the_users_path() {
        let paths = ["/shm/xyz/home/in/a", "in/a"].map(PathBuf::from);
        let shown = |text: &str| without_shortened_path(Output::of(text.as_bytes()), &paths);
        assert_eq!(shown("...yz/home/in/a:1 and ...me/in/a:2").text(), "in/a:1 and in/a:2");
        assert_eq!(shown("...n/a:1, ...in/a, /home/in/a").text(), "...n/a:1, ...in/a, /home/in/a");
    }

    #[test]
    fn without_a_placeholder_the_input_is_stdin() {
        assert_eq!(invoke(&["p", "{out}"]).1, "{}");
    }
}
