//! Tells scripts and compiled code from data.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use runsayer_record::has_extension;

const SCRIPTS: [&str; 13] =
    ["py", "js", "mjs", "cjs", "ts", "sh", "bash", "rb", "pl", "php", "lua", "R", "jl"];
const JVM_SOURCES: [&str; 4] = ["java", "kt", "scala", "groovy"];
const NATIVE_SOURCES: [&str; 10] = ["c", "cc", "cpp", "cxx", "rs", "go", "pyx", "f90", "zig", "hs"];
const COMPILED: [&str; 7] = ["jar", "war", "pyc", "pyz", "whl", "dll", "beam"];
/// ELF, a class file, a static library and WebAssembly.
const COMPILED_STARTS: [&[u8]; 4] = [b"\x7fELF", b"\xca\xfe\xba\xbe", b"!<arch>", b"\0asm"];
const BUILD_FOLDERS: [&str; 8] =
    ["build", "_build", "dist", "target", "out", "bin", "obj", "classes"];

fn start_of(file: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    // Opening a pipe would wait.
    if file.is_file() {
        let _ = File::open(file).and_then(|file| file.take(8).read_to_end(&mut start));
    }
    start
}

pub(super) fn is_script(file: &Path) -> bool {
    has_extension(file, &SCRIPTS) || start_of(file).starts_with(b"#!")
}

pub(super) fn is_compiled(file: &Path) -> bool {
    let start = start_of(file);
    has_extension(file, &COMPILED) || COMPILED_STARTS.iter().any(|known| start.starts_with(known))
}

pub(super) fn needs_compiling(file: &Path) -> bool {
    has_extension(file, &JVM_SOURCES) || has_extension(file, &NATIVE_SOURCES)
}

/// Whether a folder that git ignores has a name that builds give to their output.
pub(super) fn is_build_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    BUILD_FOLDERS.contains(&&*name) || name.starts_with("cmake-build-")
}

/// Whether the file is a jar with no class that comes from one of `sources`.
pub(super) fn is_library_jar(file: &Path, sources: &BTreeSet<PathBuf>) -> bool {
    // A zip file has its entries' names in plain text.
    static CLASS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)([\w/]+?)(?:Kt)?\.class").expect("it is valid"));
    if !has_extension(file, &["jar"]) {
        return false;
    }
    let own = sources.iter().filter(|source| has_extension(source, &JVM_SOURCES));
    let own: Vec<_> = own.map(|source| source.with_extension("")).collect();
    let is_own = |class: &str| own.iter().any(|source| source.ends_with(class));
    fs::read(file).is_ok_and(|jar| {
        !CLASS.captures_iter(&jar).any(|found| is_own(&String::from_utf8_lossy(&found[1])))
    })
}

/// Empty for a file too large to be written by hand.
pub(super) fn text_of(file: &Path) -> String {
    let is_small = fs::metadata(file).is_ok_and(|about| about.is_file() && about.len() < 1 << 20);
    let content = is_small.then(|| fs::read(file).ok()).flatten();
    String::from_utf8_lossy(&content.unwrap_or_default()).into_owned()
}

/// The pieces of a text that could be paths.
pub(super) fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|next: char| !next.is_alphanumeric() && !"_-./".contains(next));
    pieces.map(|piece| piece.trim_end_matches('.')).filter(|piece| !piece.is_empty())
}
