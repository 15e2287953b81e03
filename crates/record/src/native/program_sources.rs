//! Which source files a program or a shared library was made from, where it has no probes to say so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use runsayer_llvm::abi::RUNTIME_VARIABLE;

use crate::language::{CompiledCode, CompiledSource, ListProjectFiles};
use crate::paths::{file_name, has_extension, is_executable, is_newer};

/// Of C, C++ and Rust.
pub const EXTENSIONS: [&str; 12] =
    ["c", "h", "cc", "cpp", "cxx", "c++", "C", "hh", "hpp", "hxx", "inl", "rs"];
/// The files that are given to a compiler, and those that they include.
const UNITS: [&str; 10] = ["c", "cc", "cpp", "cxx", "c++", "C", "go", "f90", "zig", "pyx"];
const OTHERS: [&str; 8] = ["h", "hh", "hpp", "hxx", "inl", "inc", "def", "rs"];

const SECTION_BYTES: usize = 64;
const SYMBOL_BYTES: usize = 24;
const SYMBOL_TABLE: usize = 2;
const FILE_SYMBOL: u8 = 4;
const LARGEST_TABLE: usize = 256 << 20;

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^[ \t]*#[ \t]*(if|endif|include)(ndef)?[ \t]*(?:["<]([^">\n]+))?"#)
});
static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"[\w.+-]+\.(?:{})\x00", UNITS.map(regex::escape).join("|")))
});

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("a valid pattern")
}

pub fn is_compiled(file: &Path) -> bool {
    has_extension(file, &EXTENSIONS)
}

/// Of a program, a library or an archive.
pub fn has_probes(content: &[u8]) -> bool {
    pattern(RUNTIME_VARIABLE).is_match(content)
}

pub struct CompiledPrograms {
    /// Then a program with probes answers for itself.
    pub is_traced: bool,
    /// The project's source files, once they are needed.
    pub candidates: Option<Vec<PathBuf>>,
}

impl CompiledCode for CompiledPrograms {
    fn may_be_compiled(&self, file: &Path, about: &Metadata) -> bool {
        has_extension(file, &["so"]) || is_executable(about)
    }

    fn sources_of(&mut self, file: &Path, project: ListProjectFiles) -> Vec<CompiledSource> {
        let is_silent = |program: &NativeProgram| !(self.is_traced && has_probes(&program.content));
        let Some(program) = NativeProgram::read(file).filter(is_silent) else { return Vec::new() };
        let is_source =
            |file: &PathBuf| has_extension(file, &UNITS) || has_extension(file, &OTHERS);
        let list = || project().into_iter().filter(is_source).collect();
        let sources = program.sources_among(self.candidates.get_or_insert_with(list));
        let source =
            |path: &Path| CompiledSource { path: path.into(), is_unbuilt: is_newer(path, file) };
        sources.into_iter().map(source).collect()
    }
}

struct NativeProgram<'p> {
    path: &'p Path,
    content: Vec<u8>,
}

impl<'p> NativeProgram<'p> {
    /// None for any other file.
    fn read(path: &'p Path) -> Option<Self> {
        let (mut file, mut content) = (File::open(path).ok()?, vec![0; 18]);
        file.read_exact(&mut content).ok()?;
        // Its type tells it from an object file and a core dump.
        (content.starts_with(b"\x7fELF") && matches!(content[16], 2 | 3)).then_some(())?;
        file.read_to_end(&mut content).ok()?;
        Some(Self { path, content })
    }

    fn sources_among<'f>(&self, files: &'f [PathBuf]) -> BTreeSet<&'f Path> {
        let listed = self.listed_by_the_build(files);
        let mut pending = if listed.is_empty() { self.units(files) } else { listed };
        let mut sources = BTreeSet::new();
        while let Some(file) = pending.pop() {
            if sources.insert(file) {
                pending.extend(included_by(file, files));
            }
        }
        sources
    }

    /// cargo writes a make rule beside each program.
    fn listed_by_the_build<'f>(&self, files: &'f [PathBuf]) -> Vec<&'f Path> {
        let rules = fs::read_to_string(self.path.with_extension("d")).unwrap_or_default();
        let rule = rules.lines().next().and_then(|rule| rule.split_once(": "));
        let rule =
            rule.filter(|(target, _)| Path::new(target).file_name() == self.path.file_name());
        let words = rule.and_then(|(_, words)| shell_words::split(words).ok()).unwrap_or_default();
        let paths: BTreeSet<_> = words.iter().map(Path::new).collect();
        files.iter().map(PathBuf::as_path).filter(|file| paths.contains(file)).collect()
    }

    /// The symbol table has the name of each, without its folder.
    fn units<'f>(&self, files: &'f [PathBuf]) -> Vec<&'f Path> {
        let units = files.iter().map(PathBuf::as_path).filter(|file| has_extension(file, &UNITS));
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for unit in units {
            let name = unit.file_name().unwrap_or_default().as_encoded_bytes();
            by_name.entry([name, b"\0"].concat()).or_default().push(unit);
        }
        let named: BTreeSet<_> =
            FILE_NAME.find_iter(&self.content).map(|name| name.as_bytes()).collect();
        if by_name.keys().any(|name| named.contains(name.as_slice())) {
            by_name.retain(|name, _| named.contains(name.as_slice()));
            by_name.into_values().flat_map(|namesakes| nearest(namesakes, self.path)).collect()
        } else if pattern(r"\.symtab\x00").is_match(&self.content) {
            Vec::new()
        } else {
            self.guess(by_name.into_values().flatten().collect())
        }
    }

    /// For stripped code: the files with its name, and for a program those that start no other.
    fn guess<'f>(&self, mut units: Vec<&'f Path>) -> Vec<&'f Path> {
        let name = file_name(self.path);
        let stem = name.split('.').next().unwrap_or_default();
        let is_namesake = |unit: &&Path| {
            let stems = [stem, stem.trim_start_matches("lib")];
            unit.file_stem().is_some_and(|own| stems.iter().any(|stem| own == *stem))
        };
        let main = pattern(r"\bmain\s*\(");
        let has_main = |unit: &Path| fs::read(unit).is_ok_and(|text| main.is_match(&text));
        if name.contains(".so") {
            units.retain(is_namesake);
        } else if units.iter().any(is_namesake) {
            units.retain(|unit| is_namesake(unit) || !has_main(unit));
        }
        units
    }
}

/// Those whose folders have the most names in common with `path`.
fn nearest<'f>(mut files: Vec<&'f Path>, path: &Path) -> Vec<&'f Path> {
    let shared = |file: &&Path| {
        let folders = file.parent().into_iter().flatten();
        folders.filter(|folder| path.iter().any(|part| part == *folder)).count()
    };
    let most = files.iter().map(shared).max();
    files.retain(|file| Some(shared(file)) == most);
    files
}

/// Less those under a condition, which may not have held.
fn included_by<'f>(file: &Path, files: &'f [PathBuf]) -> Vec<&'f Path> {
    let text = fs::read(file).unwrap_or_default();
    let (mut conditions, mut included) = (0, Vec::new());
    for (at, directive) in DIRECTIVE.captures_iter(&text).enumerate() {
        let is_include_guard = at == 0 && directive.get(2).is_some();
        match (&directive[1], directive.get(3)) {
            (b"if", _) if !is_include_guard => conditions += 1,
            (b"endif", _) => conditions -= 1,
            (b"include", Some(name)) if conditions <= 0 => {
                let name = String::from_utf8_lossy(name.as_bytes());
                let ending = name.rsplit("./").next().unwrap_or_default();
                let all = files.iter().map(PathBuf::as_path);
                included.extend(nearest(all.filter(|path| path.ends_with(ending)).collect(), file));
            }
            _ => {}
        }
    }
    included
}

/// The C and C++ files that were compiled without probes, by the names in the symbol table. A name
/// that a file with probes has too is left out.
pub fn files_without_probes(program: &File) -> Option<BTreeSet<String>> {
    let read = |start: usize, length: usize| {
        let mut bytes = vec![0; (length <= LARGEST_TABLE).then_some(length)?];
        program.read_exact_at(&mut bytes, start as u64).ok().map(|()| bytes)
    };
    let header = read(0, 64).filter(|header| header.starts_with(b"\x7fELF\x02\x01"))?;
    let sections = read(number(&header[40..48]), number(&header[60..62]) * SECTION_BYTES)?;
    let sections: Vec<_> = sections.chunks_exact(SECTION_BYTES).collect();
    let table = sections.iter().find(|section| number(&section[4..8]) == SYMBOL_TABLE)?;
    let names = sections.get(number(&table[40..44]))?;
    let names = read(number(&names[24..32]), number(&names[32..40]))?;
    // The local symbols come first, each after the name of its file.
    let locals = read(number(&table[24..32]), number(&table[44..48]) * SYMBOL_BYTES)?;

    let (mut all, mut with_probes, mut file) = (BTreeSet::new(), BTreeSet::new(), &b""[..]);
    for symbol in locals.chunks_exact(SYMBOL_BYTES) {
        let name = names.get(number(&symbol[..4])..)?;
        if symbol[4] & 15 == FILE_SYMBOL {
            file = name.split(|&byte| byte == 0).next()?.rsplit(|&byte| byte == b'/').next()?;
            all.insert(file);
        } else if name.starts_with(b"runsayer.") {
            with_probes.insert(file);
        }
    }
    Some(all.difference(&with_probes).map(|name| String::from_utf8_lossy(name).into()).collect())
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A program with one table, in which only `a.c` has probes.
    fn program() -> Vec<u8> {
        let mut bytes = vec![0; 64 + 2 * SECTION_BYTES + 3 * SYMBOL_BYTES];
        let names = b"a.c\0runsayer.start\0b.c\0";
        let fields = [(40, 64), (60, 2), (68, 2), (88, 192), (104, 1), (108, 3), (160, 23)];
        let symbols = [(196, FILE_SYMBOL), (216, 4), (240, 19), (244, FILE_SYMBOL)];
        bytes[..6].copy_from_slice(b"\x7fELF\x02\x01");
        bytes[152..154].copy_from_slice(&264u16.to_le_bytes());
        fields.into_iter().chain(symbols).for_each(|(at, value)| bytes[at] = value);
        [&bytes, &names[..]].concat()
    }

    fn read(bytes: &[u8]) -> Option<BTreeSet<String>> {
        let file = tempfile::tempfile().unwrap();
        file.write_all_at(bytes, 0).unwrap();
        files_without_probes(&file)
    }

    proptest! {
        #[test]
        fn a_damaged_table_names_no_more_files_than_it_has(at in 0..program().len(), byte: u8) {
            let mut bytes = program();
            prop_assert_eq!(read(&bytes), Some(["b.c".to_owned()].into()));
            bytes[at] = byte;
            prop_assert!(read(&bytes).is_none_or(|names| names.len() <= 4));
        }
    }
}
