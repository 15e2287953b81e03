//! Puts runsayer in the place of the C and C++ compilers that a build names.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitStatus;
use std::sync::LazyLock;
use std::{env, fs};

use regex::Regex;

use super::arguments::CcArguments;
use super::clang::{self, CDialect, Clang};
use super::gcc::Gcc;
use super::programs::{self, Shims, is_shim};
use crate::error::Result;
use crate::paths::{file_name, path_digest};
use crate::recorded::WarningSink;
use crate::setup::Environment;

const USUAL: [&str; 6] = ["cc", "gcc", "clang", "c++", "g++", "clang++"];
/// A cache would hand out objects of ordinary builds, and another machine would add no probes.
const WITHOUT_LAUNCHERS: [(&str, &str); 5] = [
    ("CCACHE_DISABLE", "1"),
    ("SCCACHE_RECACHE", "1"),
    ("BUILDCACHE_DISABLE", "true"),
    ("DISTCC_HOSTS", "localhost"),
    ("ICECC", "disable"),
];
/// A build with one of these is meant for clang, whatever it calls its compiler.
const ONLY_CLANGS: [&str; 4] = ["-fsanitize=fuzzer", "-fsanitize=memory", "-stdlib=", "-Xclang"];

/// Compilers for this machine, as in `x86_64-linux-gnu-gcc-12`.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let triple = format!(r"({}-(\w+-)?linux(-gnu)?-)?", env::consts::ARCH);
    let names = r"((g?cc|[cg]\+\+)(-[\d.]+)?|clang(\+\+)?(-(1[4-9]|[2-9]\d))?)";
    Regex::new(&format!("^{triple}{names}$")).expect("a valid pattern")
});
/// The words with which make, configure, `env` and CMake are given a compiler.
static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^((?:CC|CXX|-DCMAKE_(?:C|CXX)_COMPILER(?::\w+)?)=)(.+)$").expect("a valid pattern")
});

/// Writes a stand-in for each compiler on `PATH`, and for each of `others`. Gives the variables that
/// go with them.
pub fn stand_ins_on_path(shims: &Shims, others: &[&str]) -> Result<Environment> {
    let entries = programs::folders().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let others = others.iter().copied().map(String::from);
    for name in names.filter(|name| NAME.is_match(name)).chain(others).collect::<BTreeSet<_>>() {
        shims.stand_in(&name, name.as_ref())?;
    }
    Ok(WITHOUT_LAUNCHERS.map(|(name, value)| (name.into(), value.into())).into())
}

/// Also puts a stand-in in `CC` and `CXX`, and in each of `words` that chooses a compiler.
pub fn environment(shims: &Shims, folder: &Path, words: &mut [OsString]) -> Result<Environment> {
    let mut environment = stand_ins_on_path(shims, &USUAL)?;
    for word in words {
        let Some(choice) = word.to_str().and_then(|word| CHOICE.captures(word)) else { continue };
        if let Some(compiler) = in_place_of(&choice[2], shims, folder)? {
            *word = format!("{}{compiler}", &choice[1]).into();
        }
    }
    for (variable, usual) in [("CC", "cc"), ("CXX", "c++")] {
        let chosen = env::var(variable).ok().filter(|chosen| !chosen.trim().is_empty());
        let compiler = in_place_of(chosen.as_deref().unwrap_or(usual), shims, folder)?;
        environment.extend(compiler.map(|compiler| (variable.into(), compiler.into())));
    }
    Ok(environment)
}

/// For a value of `CC`, such as `ccache gcc -std=c99`. None for a program that is no known
/// compiler: one such as `mpicc` finds the stand-ins on `PATH`.
fn in_place_of(chosen: &str, shims: &Shims, folder: &Path) -> Result<Option<String>> {
    let name_of = |word| Path::new(word).file_name().and_then(OsStr::to_str).unwrap_or_default();
    let mut rest = chosen.trim();
    loop {
        let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let (name, path) = (name_of(word), folder.join(word));
        if NAME.is_match(name) {
            let script = if name == word {
                shims.stand_in(name, name.as_ref())?
            } else if is_shim(&path) {
                path
            } else {
                let own_folder = path_digest(&path).to_string();
                shims.stand_in(Path::new(&own_folder).join(name), path.as_os_str())?
            };
            return Ok(Some(format!("{} {after}", script.display()).trim_end().to_owned()));
        }
        if !programs::is_launcher(name.as_ref()) {
            return Ok(None);
        }
        rest = after.trim_start();
    }
}

/// Does what the compiler with this name or path would.
pub fn stand_in(name: &OsStr, words: &[OsString], warn: WarningSink) -> Result<ExitStatus> {
    let has_in_name = |program: &Path, part: &str| file_name(program).contains(part);
    let language = if has_in_name(name.as_ref(), "++") { CDialect::Cpp } else { CDialect::C };
    let arguments = CcArguments::parse(words);
    let is_for_clang = ONLY_CLANGS.iter().any(|option| arguments.has(option));
    let Some(program) = programs::find(name) else { return clang::compile(language, words, warn) };
    if program.canonicalize().is_ok_and(|target| has_in_name(&target, "clang")) {
        let program = clang::chosen()?.unwrap_or(program);
        Clang { program, language }.compile(words, warn)
    } else if is_for_clang {
        clang::compile(language, words, warn)
    } else {
        let clang = Clang { program: clang::find()?, language };
        Gcc { program, clang, words, arguments }.compile(warn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compilers_are_known_by_version_and_triple_but_not_those_for_other_machines() {
        let native = format!("{}-linux-gnu-g++-12", env::consts::ARCH);
        let redhat = format!("{}-redhat-linux-gcc", env::consts::ARCH);
        for name in ["cc", "gcc-4.9", "clang++-19", &native, &redhat] {
            assert!(NAME.is_match(name), "{name}");
        }
        for name in ["arm-none-eabi-gcc", "gcc-ar-12", "clang-format", "clang-13", "musl-gcc"] {
            assert!(!NAME.is_match(name), "{name}");
        }
    }
}
