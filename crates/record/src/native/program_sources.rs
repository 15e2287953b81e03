//! Which source files a program or a shared library was made from, when it has no probes to say so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use runsayer_llvm::abi::RUNTIME_VARIABLE;

/// The files that are given to a compiler, and those that they include.
const UNITS: [&str; 10] = ["c", "cc", "cpp", "cxx", "c++", "C", "go", "f90", "zig", "pyx"];
const OTHERS: [&str; 8] = ["h", "hh", "hpp", "hxx", "inl", "inc", "def", "rs"];

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^[ \t]*#[ \t]*(if|endif|include)(ndef)?[ \t]*(?:["<]([^">\n]+))?"#)
});
static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"[\w.+-]+\.(?:{})\x00", UNITS.map(regex::escape).join("|")))
});

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("a valid pattern")
}

fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|found| extensions.iter().any(|known| found == *known))
}

pub fn is_native_source(file: &Path) -> bool {
    has_extension(file, &UNITS) || has_extension(file, &OTHERS)
}

/// Of a program, a library or an archive.
pub fn has_probes(content: &[u8]) -> bool {
    pattern(RUNTIME_VARIABLE).is_match(content)
}

pub struct NativeProgram<'p> {
    path: &'p Path,
    content: Vec<u8>,
}

impl<'p> NativeProgram<'p> {
    /// None for any other file.
    pub fn read(path: &'p Path) -> Option<Self> {
        let (mut file, mut content) = (File::open(path).ok()?, vec![0; 18]);
        file.read_exact(&mut content).ok()?;
        // Its type tells it from an object file and a core dump.
        (content.starts_with(b"\x7fELF") && matches!(content[16], 2 | 3)).then_some(())?;
        file.read_to_end(&mut content).ok()?;
        Some(Self { path, content })
    }

    pub fn has_probes(&self) -> bool {
        has_probes(&self.content)
    }

    pub fn sources_among<'f>(&self, files: &'f [PathBuf]) -> BTreeSet<&'f Path> {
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
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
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
