//! Says why a Python program cannot be, or was not, traced.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use which::which;

use crate::code_registry::CodeRegistry;
use crate::error::{Error, Result};
use crate::paths::is_named;
use crate::sources::{SourcePlace, SourceRoots};

/// Debian's and Ubuntu's interpreters come with such files.
const LOADED_AT_EVERY_START: [&str; 3] =
    ["sitecustomize.py", "usercustomize.py", "apport_python_hook.py"];

/// Refuses the interpreter flags that keep the probe out.
pub fn check_flags(words: &[OsString], folder: &Path) -> Result<()> {
    let command: Vec<_> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let program = Some(folder.join(&words[0])).filter(|file| file.is_file());
    let script = program.or_else(|| which(&words[0]).ok()).and_then(|path| shebang(&path));
    match defeating_flag(&command).or_else(|| defeating_flag(&script?)) {
        None => Ok(()),
        Some(flag) => Err(Error::NothingTraced {
            cause: format!(
                "Python's -{flag} flag keeps the recorder out, which gets in through PYTHONPATH \
                 and the site module; run the command without -{flag}"
            ),
        }),
    }
}

fn shebang(program: &Path) -> Option<Vec<String>> {
    let mut line = String::new();
    BufReader::new(File::open(program).ok()?.take(256)).read_line(&mut line).ok()?;
    Some(line.strip_prefix("#!")?.split_whitespace().map(str::to_owned).collect())
}

pub(super) fn defeating_flag(command: &[String]) -> Option<char> {
    let is_python =
        |word: &&String| word.rsplit('/').next().is_some_and(|name| name.starts_with("python"));
    let mut words = command.iter().skip_while(|word| !is_python(word)).skip(1);
    while let Some(flags) = words.next()?.strip_prefix('-') {
        for (at, flag) in flags.char_indices() {
            match flag {
                'I' | 'E' | 'S' => return Some(flag),
                'c' | 'm' => return None,
                'W' | 'X' if at + 1 == flags.len() => drop(words.next()),
                'W' | 'X' | '-' => break,
                _ => {}
            }
        }
    }
    None
}

/// `has_failed` when the program ended with an error, which is then the likelier cause.
pub fn why_nothing_was_traced(registry: &CodeRegistry, has_failed: bool) -> String {
    let (sources, loaded) = (&registry.sources, registry.loaded(|_| true));
    let first = |wanted: fn(&SourcePlace) -> bool| registry.loaded(wanted).into_iter().next();
    let traced = first(SourcePlace::is_traced);
    let has_only_started = loaded.iter().all(|file| is_named(file, &LOADED_AT_EVERY_START));
    if has_failed && (has_only_started || traced.is_some()) {
        "the program ended with an error before any code in --source ran; correct the command \
         or the inputs"
            .to_owned()
    } else if loaded.is_empty() {
        "the command loaded no Python file or JVM class that the recorder could see; it must start \
         CPython 3.9 to 3.15 (without -I, -E or -S, keeping RUNSAYER_*), a JVM (keeping \
         JAVA_TOOL_OPTIONS) or a program from `runsayer build`; record any other program with --black-box"
            .to_owned()
    } else if let Some(file) = traced {
        format!(
            "{} was loaded, but no code in --source ran after its import; check that the program \
             gets that far, or add --imports to record what runs during imports",
            file.display()
        )
    } else if let Some(copy) = loaded.iter().find(|file| is_copy_of_a_source(file, sources)) {
        format!(
            "the program loaded {}, not the copy in --source {sources}; name that folder with \
             --source, or put yours first on PYTHONPATH",
            copy.display()
        )
    } else {
        let remedy = if has_failed { "mend the failure, or name" } else { "name" };
        let mut cause =
            format!("no file in --source {sources} ran; {remedy} the code that the program runs");
        if let Some(file) = first(|place| matches!(place, SourcePlace::LeftOut)) {
            cause += &format!(
                " (tests and dependencies, such as {}, are traced only when named themselves)",
                file.display()
            );
        }
        cause
    }
}

/// Whether the file is a top-level module or package that a source also has.
fn is_copy_of_a_source(file: &Path, sources: &SourceRoots) -> bool {
    let module = if file.ends_with("__init__.py") { file.parent().unwrap_or(file) } else { file };
    let is_top_level = !module.with_file_name("__init__.py").exists();
    let is_installed = file.iter().any(|part| part == "site-packages");
    let is_elsewhere = |root: &&PathBuf| !file.starts_with(root) || is_installed;
    module.file_name().filter(|_| is_top_level).is_some_and(|name| {
        let mut roots = sources.roots().iter().filter(is_elsewhere);
        roots.any(|root| root.ends_with(name) || root.join(name).exists())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_interpreters_own_flags_count() {
        let flag = |command: &str| {
            defeating_flag(&command.split(' ').map(str::to_owned).collect::<Vec<_>>())
        };
        assert_eq!(flag("/usr/bin/python3.12 -I a.py"), Some('I'));
        assert_eq!(flag("uv run python -W error -uS a.py"), Some('S'));
        assert_eq!(flag("python a.py -I"), None);
        assert_eq!(flag("python -m pytest -E"), None);
        assert_eq!(flag("python -Wignore::ImportWarning a.py"), None);
        assert_eq!(flag("env -S python a.py"), None);
    }
}
